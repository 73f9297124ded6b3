"""Upload, review by keyboard, see the weights move, restart, and download the gold."""

import json

from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible, open_from_menu, wait_until_saved

FOCUSED = """() => {
  const token = document.querySelector('.token.focus');
  return [Number(token.dataset.start), JSON.parse(token.dataset.candidates).map(([pieces]) => pieces)];
}"""


def test_ten_articles_from_upload_to_gold(page, server, shared):
    files = sorted((shared / "data/raw/wikipedia_articles").iterdir())[:10]
    page.goto("/")
    page.get_by_label("Category").fill("ויקיפדיה")
    page.set_input_files("#files", files)
    expect(page.locator("#jobs")).to_contain_text("Added 10 documents", timeout=60_000)
    expect(page.locator("#document-list tbody tr")).to_have_count(10)
    assert_accessible(page)
    weights = server.client().get("weights")

    page.get_by_role("link", name="Read the first").click()
    expect(page.locator(".token.focus")).to_be_visible()
    meant, digits = {}, [2, 1, 1, 2, 1]
    while digits:
        start, candidates = page.evaluate(FOCUSED)
        # A word with one candidate moves no weight, so the last choice must be another's.
        digit = digits.pop() if len(candidates) > 1 else 1
        meant[start] = candidates[digit - 1]
        page.keyboard.press(f"Digit{digit}")
    wait_until_saved(page)
    expect(page.locator("#last-choice")).to_contain_text("1 occurrence")
    assert server.client().get("weights") != weights
    open_from_menu(page, "Learning")
    expect(page.locator(".cards .up, .cards .down").first).to_be_visible()
    assert_accessible(page)

    server.stop()
    server.start()
    page.goto(f"{HOME}/")
    page.get_by_text("Export", exact=True).click()
    page.get_by_label("Format").select_option("jsonl")
    page.get_by_label("Gold only").check()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    documents = [json.loads(line) for line in download.value.path().read_text("utf-8").splitlines()]
    assert {
        token["start"]: token["gold"] for each in documents for token in each["tokens"] if token["gold"]
    } == meant


def test_a_new_user_reviews_a_token_of_the_sample(page, server):
    page.goto("/")
    assert_accessible(page)
    page.get_by_role("button", name="Try the sample corpus").click()
    expect(page.locator("#jobs")).to_contain_text("Added 14 documents")
    page.locator("#document-list").get_by_role("link", name="Review").click()
    expect(page.locator("#candidates li").first).to_be_visible()
    page.keyboard.press("Enter")
    wait_until_saved(page)
    assert any(server.client().gold(document) for document in range(1, 15))
