import pytest
from playwright.sync_api import expect

from duckseg.formats.reading import read_paths
from duckseg.languages import HEBREW
from tests.support.pages import HOME, assert_accessible, press, press_in_hebrew, wait_until_saved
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
        digit = min(2, page.locator("#candidates li").count())
        meant[place] = page.locator("#candidates li").nth(digit - 1).get_attribute("data-pieces")
        page.keyboard.press(f"Shift+Digit{digit}")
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
    page.keyboard.insert_text("ask <Dana>")
    page.keyboard.press("Enter")
    wait_until_saved(page)
    page.get_by_label("Which tokens").select_option("unsure")
    page.wait_for_url("**only=unsure")
    expect(page.locator("#occurrences .pieces")).to_have_text(word)
    expect(page.locator("#token-remarks")).to_have_text("unsure: ask <Dana>")
    page.keyboard.press("Enter")
    wait_until_saved(page)
    assert [reading.replace("|", "") for reading in verdicts_of(space, document).values()] == [word]


@pytest.fixture
def shade(page, space):
    """Review stands on three occurrences of בצל, and has another group to go on to."""
    document = add(space, "בצל\n" * 3)
    add(space, "בספר", "other")
    review(page)
    skip_to(page, "בצל")
    return document


def readings(page):
    return page.locator("#candidates li").evaluate_all("rows => rows.map(row => row.dataset.pieces)")


def expect_gold(page, reading):
    expect(page.locator('#occurrences [data-state="gold"]')).to_have_count(3)
    expect(page.locator("#occurrences .pieces").first.locator("span")).to_have_text(reading.split("|"))


def test_a_refused_choice_gives_way_to_the_other_tabs_and_can_be_made_again(page, open_page, space, shade):
    first, second = readings(page)
    other = open_page()
    review(other, f"?document={shade}")
    press(other, "Enter")
    wait_until_saved(other)
    with page.expect_response("**/queue?tokens=*"):
        press(page, "Shift+Digit2")
    expect(page.locator("#alerts")).to_contain_text("decided elsewhere")
    expect(page.locator("#save-status")).to_contain_text("Refused")
    press(page, "Escape", "ArrowRight")
    expect_gold(page, first)
    assert readings(page) == [first, second]
    press(page, "Shift+Digit2")
    wait_until_saved(page)
    assert list(verdicts_of(space, shade).values()) == [second] * 3


@pytest.mark.parametrize("reloads", [False, True])
def test_undoing_a_second_choice_returns_to_the_group_with_the_first(page, space, shade, reloads):
    first, second = readings(page)
    press(page, "Enter", "ArrowRight", "Shift+Digit2")
    wait_until_saved(page)
    if reloads:
        review(page)
    press(page, "z")
    expect(page.locator("#toast")).to_contain_text("Undid")
    expect_gold(page, first)
    press(page, f"Digit{readings(page).index(second) + 1}")
    wait_until_saved(page)
    assert sorted(verdicts_of(space, shade).values()) == sorted([first, first, second])


def test_space_sets_an_occurrence_apart_in_a_decided_group(page, space, shade):
    first, second = readings(page)
    press(page, "Enter", "ArrowRight", "Space")
    expect(page.locator("#occurrences .apart")).to_have_count(1)
    press(page, "Shift+Digit2")
    wait_until_saved(page)
    assert sorted(verdicts_of(space, shade).values()) == sorted([first, second, second])


def test_undo_shows_at_once_while_the_server_is_down(page, space, server, shade):
    _, second = readings(page)
    server.stop()
    press(page, "Enter", "z")
    expect(page.locator('#occurrences [data-state="machine"] .pieces')).to_have_text(["בצל"] * 3)
    expect(page.locator("#toast")).to_contain_text("waiting for the server")
    press(page, "Shift+Digit2")
    server.start()
    wait_until_saved(page)
    assert list(verdicts_of(space, shade).values()) == [second] * 3


def test_a_free_cut_is_picked_by_the_digit_that_it_is_listed_under(page, space, shade):
    press(page, "e")
    page.locator("#cutter .gap").nth(1).click()
    press(page, "Shift+Enter", "ArrowRight")
    press(page, f"Digit{len(readings(page))}")
    expect(page.locator("#toast")).not_to_contain_text("no candidate")
    wait_until_saved(page)
    assert space.db.value("SELECT count(*) FROM standing WHERE kind = 'choice'") == 2


def test_the_menu_takes_little_of_a_phones_screen_and_shows_where_one_is(open_page, space):
    page = open_page(viewport={"width": 360, "height": 640})
    page.goto(f"{HOME}/search")
    assert page.locator("header.top").bounding_box()["height"] < 100
    expect(page.locator(".top nav [aria-current]")).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Review", exact=True).click()
    page.wait_for_url("**/review")
    assert_accessible(page)
