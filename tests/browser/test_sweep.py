from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible, wait_until_saved
from tests.support.store import SHADE, add, verdicts_of

CURRENT = '.sentence[data-distance="0"]'


def test_a_document_becomes_gold_a_sentence_at_a_time(open_page, space, server):
    document = add(space, SHADE)
    page = open_page(viewport={"width": 1920, "height": 1080})
    page.goto(f"{HOME}/documents/{document}/sweep")
    expect(page.locator(CURRENT)).to_contain_text("ישבנו")
    assert_accessible(page)
    start = int(page.locator(".token.focus").get_attribute("data-start"))
    fixed = page.locator("#candidates li").nth(1).get_attribute("data-pieces")
    page.keyboard.press("Digit2")
    page.keyboard.press("Enter")
    wait_until_saved(page)
    assert verdicts_of(space, document)[start] == fixed
    assert len(verdicts_of(space, document)) == 4

    page.goto(f"{HOME}/sweep")
    expect(page.locator(CURRENT)).to_contain_text("קריר")
    start = page.locator(".token.focus").get_attribute("data-start")
    assert page.locator("#to-read").get_attribute("href").endswith(f"?at={start}")
    page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#progress")).to_have_text("20 of 20 tokens decided")
    exported = server.client().get("export?format=tsv&gold_only=1")
    assert (exported.count("Provenance=sweep"), exported.count("Provenance=single")) == (19, 1)


def test_enter_leaves_unsure_and_excluded_tokens_alone(page, space):
    document = add(space, "משה לוי:\nישבנו בצל.")
    page.goto(f"{HOME}/documents/{document}/sweep")
    expect(page.locator(CURRENT)).to_contain_text("משה")
    page.keyboard.press("Shift+X")
    expect(page.locator(".token[data-state=excluded]")).to_have_count(3)
    for key in ("Enter", "u", "Enter", "Enter"):
        page.keyboard.press(key)
    wait_until_saved(page)
    verdicts = verdicts_of(space, document)
    assert (sorted(verdicts), list(verdicts.values()).count("unsure")) == ([9, 15, 18], 1)
