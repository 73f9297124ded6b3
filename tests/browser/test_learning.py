import json
import re

import pytest
from playwright.sync_api import expect

from duckseg.formats.reading import read_paths
from duckseg.languages import HEBREW
from tests.support.pages import HOME, assert_accessible, open_from_menu, press, wait_until_saved
from tests.support.store import add, choose, import_all, probability, spans_of, verdicts_of
from tests.support.varieties import all_modern
from webapp.views.layout import percent

RANGE = re.compile(r"\d+–\d+")


@pytest.fixture
def space(space):
    return all_modern(space)


def word_in_review(page):
    expect(page.locator("#item")).to_be_visible()
    return page.locator("#occurrences .pieces").first.text_content()


def offered(page):
    return page.locator("#candidates li").evaluate_all("rows => rows.map((row) => row.dataset.pieces)")


def caught_up(page):
    page.goto(f"{HOME}/weights")
    expect(page.get_by_text("Learning from the latest changes")).to_have_count(0)


def test_two_free_cuts_teach_an_affix_which_can_be_taken_back(page, space, server):
    document = add(space, "דלא דמלכא דגברא")
    page.goto(f"{HOME}/review")
    for _ in range(3):
        word = word_in_review(page)
        if word == "דגברא":
            press(page, "ArrowLeft")
        else:
            press(page, "KeyE", "Digit1", "Enter")
    wait_until_saved(page)
    assert sorted(verdicts_of(space, document).values()) == ["ד|לא", "ד|מלכא"]
    expect(page.locator("#toast")).to_contain_text(re.compile("learnt a new affix.*ד־"))
    page.reload()
    assert word_in_review(page) == "דגברא"
    expect(page.locator('#candidates [data-pieces="ד|גברא"] .origin')).to_contain_text("has learnt")
    expect(page.locator("#toast")).to_be_empty()

    open_from_menu(page, "Learning")
    row = page.locator("#new-affixes tr", has_text="ד־")
    expect(row.locator(".pieces")).to_have_text(["דלא", "דמלכא"])
    assert_accessible(page)
    for button, then, is_offered in (("Take back", "No: taken back", False), ("Allow again", "Yes", True)):
        row.get_by_role("button", name=button).click()
        expect(row).to_contain_text(then)
        caught_up(page)
        page.goto(f"{HOME}/review")
        assert word_in_review(page) == "דגברא"
        assert ("ד|גברא" in offered(page)) == is_offered
        caught_up(page)


def test_the_group_on_screen_gains_a_learnt_candidate_and_keeps_its_digits(page, space, server):
    taught, other = add(space, "דלא דמלכא", "taught"), add(space, "דגברא בצל", "other")
    page.goto(f"{HOME}/review?document={other}")
    if word_in_review(page) == "דגברא":
        press(page, "ArrowLeft")
    choose(space, taught, "ד|לא")
    choose(space, taught, "ד|מלכא")
    press(page, "Enter")
    page.get_by_role("button", name="Previous").locator("visible=true").wait_for()
    while not page.locator("#item").is_visible() or word_in_review(page) != "דגברא":
        press(page, "ArrowRight")
    expect(page.locator("#candidates li")).to_have_count(2)
    assert offered(page) == ["דגברא", "ד|גברא"]


def test_a_word_with_one_candidate_is_not_shown_as_certain(page, space, server):
    document = add(space, "על דלא")
    hint = page.locator("#only-candidate")
    page.goto(f"{HOME}/search?form=דלא")
    expect(page.locator("#occurrences small")).to_have_text("machine")
    expect(hint).to_be_visible()
    page.goto(f"{HOME}/documents/{document}?at=0")
    expect(page.locator("#token-state")).to_have_text("Settled: no cut is conceivable")
    expect(hint).to_be_hidden()
    press(page, "ArrowLeft")
    expect(page.locator(".token.focus")).to_have_text("דלא")
    page.goto(f"{HOME}/review")
    expect(hint).to_be_visible()
    expect(page.locator("#candidates")).not_to_contain_text("%")
    assert_accessible(page)
    hint.get_by_role("button", name="Cut it by hand").click()
    press(page, "Digit1", "Enter")
    wait_until_saved(page)
    assert verdicts_of(space, document) == {spans_of(space, document, "דלא")[0][0]: "ד|לא"}


def test_spot_checks_are_marked_and_the_curve_and_the_ranges_follow(open_page, space, server):
    document = import_all(space, read_paths([HEBREW / "sample"])).documents[0]
    page, marked = open_page(color_scheme="dark"), 0
    caught_up(page)
    expect(page.locator("#curve")).to_contain_text("After some twenty decisions")
    assert_accessible(page)
    page.goto(f"{HOME}/review")
    expect(page.locator("#outlook b").first).to_have_text(RANGE)
    for _ in range(42):
        expect(page.locator("#item")).to_be_visible()
        marked += page.locator("#spot-check").is_visible()
        press(page, "Enter")
    wait_until_saved(page)
    assert 1 <= marked <= 10
    caught_up(open_page())
    expect(page.locator("#estimate[hx-get]")).to_have_count(0)
    low, high = server.client().get("documents")["totals"]["errors_range"]
    shown = re.compile(rf"^{int(low)}–({int(high)}|{int(high) + 1})$")
    expect(page.locator("#outlook b").first).to_have_text(shown)
    page.goto(f"{HOME}/")
    expect(page.locator("#list-figures b").last).to_have_text(shown)
    page.goto(f"{HOME}/documents/{document}")
    expect(page.locator("#errors-left b")).to_have_text(RANGE)
    caught_up(page)
    expect(page.locator("#curve").get_by_role("img")).to_be_visible()
    page.get_by_text("The curve as a table").click()
    expect(page.locator("#curve th[scope=row]")).to_have_text(["1–21", "22–42"])
    assert_accessible(page)


def test_pages_that_were_drawn_before_the_learning_catch_up_by_themselves(request, client, space):
    document = add(space, "דלא דמלכא דגברא בצל")
    choose(space, document, "ד|לא")
    choose(space, document, "ד|מלכא")
    paths = [f"{HOME}/{path}" for path in ("", "review", f"documents/{document}", "weights")]
    # They are drawn before the server, and so the worker, has started.
    early = {path: RANGE.sub("out of date", client.get(path).text) for path in paths}
    page = request.getfixturevalue("page")
    for path, html in early.items():
        assert "out of date" in html or "Learning from the latest" in html
        page.route(
            f"**{path}",
            lambda route, _, html=html: route.fulfill(body=html, content_type="text/html"),
            times=1,
        )
        page.goto(path)
        expect(page.locator("main")).not_to_contain_text(re.compile("out of date|Learning from the latest"))
    expect(page.get_by_role("button", name="Take back")).to_be_visible()


@pytest.mark.parametrize("screen", ["review?document={}", "documents/{}?at=0", "documents/{}/sweep"])
def test_an_undo_shows_the_digits_and_odds_from_before_the_choice(page, space, server, screen):
    document = add(space, "בצל")
    page.goto(f"{HOME}/{screen.format(document)}")
    odds = page.locator("#candidates .odds")
    expect(odds).to_have_count(2)
    before = offered(page), odds.all_inner_texts()
    press(page, "Digit2")
    wait_until_saved(page)
    stale = [(reading.split("|"), p) for reading, p in zip(before[0][::-1], (0.77, 0.23), strict=True)]

    def not_yet_unlearnt(route):
        """The worker may win the race, so the answer is made to be that of a server that still lags."""
        answer = route.fetch()
        if "/queue?" in route.request.url:
            body = answer.json()
            body["items"][0]["candidates"] = [{"pieces": pieces, "p": p} for pieces, p in stale]
            route.fulfill(json=body)
        else:
            candidates = f"data-candidates='{json.dumps(stale, ensure_ascii=False)}'"
            route.fulfill(response=answer, body=re.sub("data-candidates='.*?'", candidates, answer.text()))

    redrawing = re.compile(rf"queue\?.*tokens=|/{document}(/sweep)?\?at=")
    page.route(redrawing, not_yet_unlearnt)
    page.route("**/learning", lambda route: route.fulfill(json={"behind": True}))
    with page.expect_response(redrawing):
        press(page, "z")
    expect(page.locator("#toast")).to_contain_text("Undid")
    page.wait_for_timeout(600)  # For the refresh that follows a saved action.
    assert (offered(page), odds.all_inner_texts()) == before
    page.unroute_all(behavior="wait")
    press(page, "Digit1")
    wait_until_saved(page)
    assert verdicts_of(space, document) == {0: before[0][0]}


@pytest.mark.parametrize("screen", ["review", "documents/{}?at=0", "search?form=בצל"])
def test_after_an_undo_the_odds_of_other_words_follow_the_unlearning(page, space, screen):
    document = add(space, "בצל של")
    choose(space, document, "של")
    page.goto(f"{HOME}/{screen.format(document)}")
    odds = page.locator('#candidates [data-pieces="ב|צל"] .odds')
    expect(odds).to_be_visible()
    report = {"behind": True}
    page.route("**/learning", lambda route: route.fulfill(json=report))
    with page.expect_response("**/learning"):
        press(page, "z")
    expect(page.locator("#toast")).to_contain_text("Undid")
    if "search" not in screen:
        press(page, "ArrowLeft" if screen == "review" else "ArrowRight")
    digits, stale = offered(page), odds.inner_text()

    # Stands for the unlearning: the server's odds change after the page has fetched them.
    other = add(space, "בצל בצל בצל", "other")
    for occurrence in range(3):
        choose(space, other, digits[1], occurrence)
    caught_up(page.context.new_page())
    fresh = percent(probability(space, document, "ב|צל"))
    assert fresh != stale
    report["behind"] = False
    expect(odds).to_have_text(fresh)
    assert offered(page) == digits
