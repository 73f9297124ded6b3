from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible
from tests.support.store import SHADE, add
from tests.support.varieties import RABBINIC


def test_a_documents_own_variety_overrules_the_projects(page, space):
    add(space, SHADE, "shade"), add(space, RABBINIC, "tree")
    page.goto(f"{HOME}/")
    shown = page.locator("td.variety")
    expect(shown).to_have_text(["Rabbinic", "Modern"])
    page.get_by_role("button", name="Edit").first.click()
    choice = page.get_by_label("Variety of Hebrew")
    expect(choice.locator("option:checked")).to_have_text("By its words: Rabbinic")
    assert_accessible(page)
    choice.select_option("modern")
    page.get_by_role("button", name="Save").click()
    expect(shown).to_have_text(["Modern", "Modern"])

    page.goto(f"{HOME}/settings")
    page.get_by_label("Read every document as").select_option("biblical")
    page.get_by_role("button", name="Save").first.click()
    expect(page.get_by_text("Saved and applied")).to_be_visible()
    page.goto(f"{HOME}/")
    expect(shown).to_have_text(["Modern", "Biblical"])


def test_an_upload_and_a_paste_state_their_variety(page):
    page.goto(f"{HOME}/")
    shown, choice = page.locator("td.variety"), page.locator("#about").get_by_label("Variety")
    choice.select_option("biblical")
    page.set_input_files("#files", {"name": "a.txt", "mimeType": "text/plain", "buffer": SHADE.encode()})
    expect(shown).to_have_text(["Biblical"])
    choice.select_option("modern")
    page.get_by_label("Or paste Hebrew text").fill(RABBINIC)
    page.get_by_role("button", name="Add", exact=True).click()
    expect(shown).to_have_text(["Modern", "Biblical"])
    assert_accessible(page)
