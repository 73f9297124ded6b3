from playwright.sync_api import expect

from tests.corpus.library.test_second_opinions import ONION_CUT, tsv
from tests.support.pages import HOME, assert_accessible, wait_until_saved
from tests.support.store import ONION


def upload(page, name, content):
    page.goto("/")
    page.set_input_files("#files", [{"name": name, "mimeType": "text/plain", "buffer": content.encode()}])


def test_a_tools_output_is_attached_reviewed_and_removed(page):
    upload(page, "onion.txt", ONION)
    expect(page.locator("#jobs")).to_contain_text("Added 1 document")
    upload(page, "<b>tool.tsv", tsv(ONION_CUT.replace("ב|שוק", "בשוק")))
    expect(page.locator("#jobs")).to_contain_text("1 document took the file's cuts")

    page.goto(f"{HOME}/review")
    page.get_by_label("Which tokens").select_option("disagreements")
    page.wait_for_url("**only=disagreements")
    expect(page.locator("#candidates .from-file")).to_have_text("As in <b>tool.tsv")
    while "בשוק" not in page.locator("#occurrences .pieces").first.inner_text().replace("\n", ""):
        place = page.locator("#item").get_attribute("data-place")
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#item")).not_to_have_attribute("data-place", place)
    expect(page.locator('#candidates [data-pieces="בשוק"] .from-file')).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Enter")
    wait_until_saved(page)

    page.goto(f"{HOME}/weights")
    expect(page.locator("#second-opinions td.number")).to_have_text(["1", "1", "0", "1", "Remove"])
    assert_accessible(page)
    page.get_by_role("button", name="Remove").click()
    expect(page.locator("#second-opinions")).to_have_count(0)


def test_a_files_cuts_are_confirmed_in_search_and_changes_are_listed(page, server):
    upload(page, "a.tsv", tsv("הילדים ישבו ב|בית הי|לדים"))
    expect(page.locator("#jobs")).to_contain_text("has cuts of its own")
    page.goto(f"{HOME}/search?form=ה*ים")
    expect(page.locator("#occurrences small")).to_have_text(["file", "file"])
    expect(page.locator("#candidates .from-file")).to_have_text("As in a.tsv")
    page.keyboard.press("1")
    page.keyboard.press("Enter")
    expect(page.locator("#occurrences small")).to_have_text(["gold", "gold"])
    wait_until_saved(page)
    assert server.client().get("documents/1")["tokens"][3]["gold"] == ["הי", "לדים"]

    page.goto("/")
    page.get_by_text("Export", exact=True).click()
    page.get_by_label("Format").select_option("changes")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    [_, row] = download.value.path().read_text("utf-8-sig").splitlines()
    assert '"cuts","הילדים","ה|ילדים"' in row
