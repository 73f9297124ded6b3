from playwright.sync_api import expect

from duckseg.formats.reading import read_paths
from duckseg.languages import HEBREW
from tests.support.pages import HOME, assert_accessible, press_in_hebrew, wait_until_saved
from tests.support.store import add, import_all, verdicts_of


def review(page, query=""):
    page.goto(f"{HOME}/review{query}")
    expect(page.locator("#candidates li").first).to_be_visible()


def skip_to(page, word):
    while page.locator("#occurrences .pieces").first.text_content() != word:
        page.keyboard.press("ArrowLeft")
        expect(page.locator("#item")).to_be_visible()


def test_each_key_decides_the_group_that_was_on_screen(page, space, server):
    import_all(space, read_paths([HEBREW / "sample"]))
    review(page)
    assert_accessible(page)
    outlook = page.locator("#outlook").inner_text()
    meant = {}
    for _ in range(30):
        expect(page.locator("#item")).to_be_visible()
        place = page.locator("#item").get_attribute("data-place")
        assert place not in meant
        meant[place] = page.locator("#candidates li").nth(1).get_attribute("data-pieces")
        page.keyboard.press("Shift+Digit2")
    wait_until_saved(page)
    for place, reading in meant.items():
        document, start = map(int, place.split(":"))
        assert verdicts_of(space, document)[start] == reading
    expect(page.locator("#outlook")).not_to_have_text(outlook)


def test_one_occurrence_is_set_apart_and_decided_alone(page, space):
    document = add(space, "ישבנו בצל העץ.\n" * 3)
    review(page)
    skip_to(page, "בצל")
    first, second = (page.locator("#candidates li").nth(n).get_attribute("data-pieces") for n in (0, 1))
    for key in ("ArrowDown", "Space", "Enter", "Digit2"):
        page.keyboard.press(key)
    wait_until_saved(page)
    assert sorted(verdicts_of(space, document).values()) == sorted([first, first, second])


def test_undo_brings_the_group_back_and_the_queue_ends(page, space):
    document = add(space, "גשם בצל")
    review(page)
    place = page.locator("#item").get_attribute("data-place")
    page.keyboard.press("Enter")
    press_in_hebrew(page, "KeyZ", "ז")
    expect(page.locator("#toast")).to_contain_text("Undid")
    expect(page.locator("#item")).to_have_attribute("data-place", place)
    assert verdicts_of(space, document) == {}
    page.keyboard.press("Enter")
    expect(page.locator("#item")).not_to_have_attribute("data-place", place)
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing more to review")).to_be_visible()
    wait_until_saved(page)
    assert len(verdicts_of(space, document)) == 2


def test_what_is_marked_unsure_has_a_queue_of_its_own(page, space):
    document = add(space, "ישבנו בצל העץ")
    review(page)
    word = page.locator("#occurrences .pieces").text_content()
    page.keyboard.press("u")
    page.keyboard.press("Enter")
    wait_until_saved(page)
    page.get_by_label("Which tokens").select_option("unsure")
    page.wait_for_url("**only=unsure")
    expect(page.locator("#occurrences .pieces")).to_have_text(word)
    page.keyboard.press("Enter")
    wait_until_saved(page)
    assert [reading.replace("|", "") for reading in verdicts_of(space, document).values()] == [word]
