"""Changing a text, and going through a spreadsheet, as people do it."""

from playwright.sync_api import expect

from tests.corpus.library.test_sheets import edited
from tests.corpus.library.test_versions import MENDED
from tests.support.pages import HOME, assert_accessible, wait_until_saved
from tests.support.store import SHADE, add, choose, verdicts_of
from webapp.corpus.text import documents


def as_file(name, data):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": data}


def test_a_changed_file_is_offered_as_a_new_version_and_one_can_go_back(page, space):
    old = add(space, SHADE, "צל")
    choose(space, old, "ב|צל")
    choose(space, old, "מ|ה|צל")
    page.goto("/")
    page.set_input_files("#files", as_file("צל.txt", MENDED.encode()))
    offer = page.get_by_role("button", name="Take 1 file as a new version")
    expect(offer).to_be_visible()
    assert_accessible(page)
    offer.press("Enter")
    page.get_by_role("link", name="See what moved").click()
    expect(page.locator("#versions tbody")).to_contain_text("מ|ה|צל")
    assert_accessible(page)
    page.get_by_role("button", name="Go back to it").click()
    expect(page.locator("#versions section")).to_have_count(2)
    [header] = documents.live(space)
    assert list(verdicts_of(space, header.id).values()) == ["ב|צל", "מ|ה|צל"]


def test_a_typo_is_mended_in_read_and_the_choice_before_it_is_kept(page, space):
    page.goto(f"{HOME}/documents/{add(space, SHADE.replace('העץ', 'העצ'))}?at=6")
    expect(page.locator("#candidates li").first).to_be_visible()
    page.keyboard.press("Enter")
    page.keyboard.press("Shift+KeyT")
    expect(page.locator("#prompt input")).to_have_value("העצ")
    page.keyboard.insert_text("העץ")
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Versions")).to_be_visible()
    expect(page.locator(".token.focus")).to_have_text("העץ")
    [header] = documents.live(space)
    assert (documents.text_of(space.db, header.id), list(verdicts_of(space, header.id))) == (SHADE, [6])
    page.keyboard.press("KeyZ")
    expect(page.locator("#toast")).to_contain_text("Undid")
    wait_until_saved(page)
    assert verdicts_of(space, header.id) == {}


def test_a_spreadsheet_goes_out_and_comes_back_after_a_preview(page, space):
    document = add(space, SHADE, "צל")
    page.goto("/")
    page.locator("summary", has_text="Export").click()
    page.get_by_label("Format").select_option("xlsx")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download").click()
    data = edited(download.value.path().read_bytes(), העץ="העץ", הכלב="הכ|לב", הערב="הע|רב", שכב="ש|כך")
    choose(space, document, "ה|ערב")
    page.locator("summary", has_text="Export").click()
    page.get_by_role("link", name="Upload an edited spreadsheet").click()
    page.get_by_label("The edited file").set_input_files(as_file("ערוך.xlsx", data))
    assert_accessible(page)
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#sheet")).to_contain_text("you chose ה|ערב")
    assert_accessible(page)
    page.get_by_role("button", name="Make 2 decisions").press("Enter")
    expect(page.locator("#sheet")).to_contain_text("2 decisions were made")
    assert list(verdicts_of(space, document).values()) == ["העץ", "ה|ערב", "הכ|לב"]
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#sheet")).to_contain_text("were undone")
    assert list(verdicts_of(space, document).values()) == ["ה|ערב"]
