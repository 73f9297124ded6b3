from dataclasses import replace

import pytest
from playwright.sync_api import expect

from duckseg.languages import HEBREW
from tests.support.pages import HOME, assert_accessible, delay, press, press_in_hebrew, wait_until_saved
from tests.support.store import SHADE, add, choose, verdicts_of
from webapp.corpus.library import projects
from webapp.corpus.review.groups import MOST_SHOWN
from webapp.corpus.text.copies import open_copy

SAMPLE = "\n".join(path.read_text("utf-8") for path in sorted((HEBREW / "sample").rglob("*.txt")))


def read(page, document, at=None):
    page.goto(f"{HOME}/documents/{document}" + ("" if at is None else f"?at={at}"))
    expect(page.locator(".token.focus")).to_be_visible()


def digit_for(page, reading):
    return "Digit" + page.locator(f'#candidates li[data-pieces="{reading}"] kbd').inner_text()


@pytest.fixture
def shade(space, page):
    document = add(space, SHADE)
    read(page, document, 6)
    return document


def test_thirty_keys_in_a_second_each_land_on_their_token_across_parts(page, space, server):
    document = add(space, SAMPLE)
    read(page, document)
    boundary = int(page.locator("#passage").get_attribute("data-next"))
    tokens = [
        each for each in server.client().get(f"documents/{document}")["tokens"] if each["status"] == "machine"
    ]
    first = sum(each["start"] < boundary for each in tokens) - 20
    read(page, document, tokens[first]["start"])
    page.wait_for_load_state("networkidle")
    digits = [
        min(1 + (n % 3 == 0), len(token["candidates"])) for n, token in enumerate(tokens[first : first + 30])
    ]
    # The events are timed inside the page, so that a busy machine cannot slow the typist.
    page.evaluate(
        """digits => Promise.all(digits.map((digit, n) => new Promise(done => setTimeout(() => done(
            document.body.dispatchEvent(new KeyboardEvent('keydown', {code: 'Digit' + digit, bubbles: true}))
        ), n * 30))))""",
        digits,
    )
    wait_until_saved(page)
    meant = {
        (token["start"], token["end"]): token["candidates"][digit - 1]["pieces"]
        for token, digit in zip(tokens[first : first + 30], digits, strict=True)
    }
    assert server.client().gold(document) == meant


def test_the_witnesses_light_up(page, shade):
    expect(page.locator(".token[data-lit]")).to_have_text(["הצל", "מהצל"])
    expect(page.locator("#candidates")).to_contain_text("The same word seems to be in this document as")
    assert_accessible(page)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_it_fits_a_small_screen_in_both_schemes(open_page, space, scheme):
    page = open_page(viewport={"width": 1024, "height": 700}, color_scheme=scheme)
    read(page, add(space, SAMPLE))
    press(page, "Enter", "Digit2")
    wait_until_saved(page)
    assert_accessible(page)
    press(page, "?")
    expect(page.locator("#keys")).to_be_visible()
    assert_accessible(page)


def test_a_group_with_one_set_apart_and_undo_after_a_reload(page, space):
    document = add(space, "ישבנו בצל העץ.\n" * 3)
    read(page, document, 6)
    expect(page.locator("#occurrences li")).to_have_count(3)
    press(page, "ArrowDown", "Space", "ArrowDown", "Shift+" + digit_for(page, "ב|צל"))
    wait_until_saved(page)
    assert verdicts_of(space, document) == {6: "ב|צל", 36: "ב|צל"}
    page.reload()
    expect(page.locator(".token.focus")).to_be_visible()
    press(page, "z")
    expect(page.locator("#toast")).to_contain_text("Undid")
    assert verdicts_of(space, document) == {}


def test_a_group_stops_at_its_limit_and_at_other_vowel_points(page, space):
    document = add(space, "ישבנו בצל העץ.\n" * 2 * MOST_SHOWN + "ישבנו בְּצל העץ.")
    read(page, document, 6)
    expect(page.locator("#occurrences .pieces")).to_have_text(["בצל"] * MOST_SHOWN)
    press(page, "Shift+Enter")
    wait_until_saved(page)
    assert len(verdicts_of(space, document)) == MOST_SHOWN
    page.locator(".token", has_text="בְּצל").click()
    expect(page.locator("#group")).to_be_hidden()


def test_a_key_right_after_undo_lands_on_the_undone_token(page, space, shade):
    press(page, "Digit1", "z", "e")
    expect(page.locator("#toast")).to_contain_text("Undid")
    expect(page.locator("#cutter .letters")).to_have_text("ב1צ2ל")


def test_keys_meant_for_a_dialog_never_reach_the_page_under_it(page, space, shade):
    release = delay(page, "undo")
    press(page, "Digit1", "z", "e", "Digit2")
    release()
    expect(page.locator("#alerts")).to_contain_text("did nothing")
    assert verdicts_of(space, shade) == {}


def test_undoing_a_refused_choice_spares_the_one_before(page, space, shade):
    choose(space, shade, "ב|צל")
    press(page, "Digit2")
    expect(page.locator("#alerts")).to_contain_text("decided elsewhere")
    press(page, "z")
    expect(page.locator("#alerts")).to_contain_text("never saved")
    assert verdicts_of(space, shade) == {6: "ב|צל"}


def test_an_unsent_choice_still_shows_after_turning_the_page_and_back(page, space):
    read(page, add(space, SAMPLE))
    start = page.locator(".token.focus").get_attribute("data-start")
    token = page.locator(f'.token[data-start="{start}"]')
    release = delay(page, "decisions")
    press(page, "Digit2", "PageDown")
    expect(token).to_have_count(0)
    press(page, "PageUp")
    expect(token).to_have_attribute("data-state", "gold")
    release()
    wait_until_saved(page)


def test_free_cuts_unsure_and_undo_under_a_hebrew_layout(page, space, shade):
    press_in_hebrew(page, "KeyE", "ק")
    for gap in page.locator("#cutter .gap[aria-pressed=false]").all_inner_texts():
        press(page, f"Digit{gap}")
    assert_accessible(page)
    press(page, "Enter")
    press_in_hebrew(page, "KeyU", "ו")
    page.keyboard.insert_text("לשאול")
    press(page, "Enter")
    wait_until_saved(page)
    assert verdicts_of(space, shade) == {6: "ב|צ|ל", 10: "unsure"}
    expect(page.locator('.token[data-start="10"]')).to_have_attribute("data-remarks", "unsure: לשאול")
    press_in_hebrew(page, "KeyZ", "ז")
    expect(page.locator("#toast")).to_contain_text("Undid the unsure mark")
    assert verdicts_of(space, shade) == {6: "ב|צ|ל"}


def test_the_mouse_decides_too(page, space, shade):
    page.locator(".token", has_text="מהצל").click()
    page.locator('#candidates li[data-pieces="מ|ה|צל"] .candidate').click()
    wait_until_saved(page)
    assert list(verdicts_of(space, shade).values()) == ["מ|ה|צל"]


def test_the_page_shows_which_other_tokens_changed(page, space):
    read(page, add(space, "דיברנו במהלך הערב. צחקנו במהלך הארוחה."), 7)
    press(page, "Digit2")
    expect(page.locator("#changes")).to_contain_text("is now")


@pytest.mark.parametrize("method", ["best", "duck"])
def test_weights_are_said_to_move_only_where_they_decide(page, space, method):
    space = projects.configure(space, replace(space.settings, method=method))
    read(page, add(space, SHADE), 6)
    page.locator('#candidates li[data-pieces="בצל"] .candidate').click()
    expect(page.locator("#last-choice")).to_have_text("בצל 1 occurrence")
    expect(page.get_by_text("Weights moved")).to_be_visible(visible=method == "duck")
    expect(page.locator("#moves .up").first).to_be_visible(visible=method == "duck")


def test_split_join_break_typo_and_exclude(page, space):
    document = add(space, "משה לוי:\nקנינו פלזמהקפואה בתל-אביב היומ")
    read(page, document, 15)
    press(page, "e")
    for gap in page.locator("#cutter .gap[aria-pressed=true]").all_inner_texts():
        press(page, f"Digit{gap}")
    press(page, "Digit5", "s", "Shift+ArrowLeft", "Shift+ArrowLeft", "j", "j", "b", "Shift+ArrowLeft", "t")
    expect(page.locator("#prompt input")).to_have_value("היומ")
    page.keyboard.insert_text("היום")
    press(page, "Enter", "p")
    press(page, "Enter")
    expect(page.locator(".token[data-state=excluded]")).to_have_count(3)
    copy = open_copy(space, document)
    assert copy.table.tokens.words(copy.text)[3:] == ["קנינו", "פלזמה", "קפואה", "בתל-אביב", "היומ"]
    assert copy.table.tokens.sentences() == [range(3), range(3, 6), range(6, 8)]
    expect(page.locator(".token").last).to_have_attribute("data-remarks", "typo: היום")
    expect(page.locator("[data-runs-on]")).to_have_text(["קפואה"])


def test_the_stale_tab_is_told_and_overwrites_nothing(page, open_page, space, shade):
    other = open_page()
    read(other, shade, 6)
    stale_key = digit_for(other, "בצל")
    press(page, digit_for(page, "ב|צל"))
    wait_until_saved(page)
    press(other, stale_key)
    expect(other.locator("#alerts")).to_contain_text("decided elsewhere")
    expect(other.locator('.token[data-start="6"] span')).to_have_text(["ב", "צל"])
    assert verdicts_of(space, shade) == {6: "ב|צל"}


def test_with_the_server_down_choices_wait_and_survive_a_reload(page, space, server, shade):
    server.stop(kill=True)
    press(page, "Enter", "Enter")
    expect(page.locator("#save-status")).to_contain_text("Not saved: 2 actions")
    expect(page.locator(".token.unsaved")).to_have_count(2)
    server.start()
    wait_until_saved(page)
    server.stop(kill=True)
    press(page, "Enter")
    expect(page.locator("#save-status")).to_contain_text("Not saved")
    page.goto("about:blank")
    server.start()
    read(page, shade)
    wait_until_saved(page)
    assert len(verdicts_of(space, shade)) == 3


def test_a_long_document_opens_a_part_at_a_time(page, space):
    document = add(space, SAMPLE * 90)
    assert len(open_copy(space, document)) > 100_000
    read(page, document)
    assert page.locator(".token").count() < 800
    press(page, "PageDown")
    expect(page.get_by_label("Part", exact=True)).to_have_value("2")
    page.get_by_label("Part", exact=True).fill("200")
    press(page, "Enter")
    page.wait_for_url("**/*?at=*")
    expect(page.get_by_label("Part", exact=True)).to_have_value("200")


def test_a_gold_cut_outside_the_affix_lists_is_picked_by_its_digit(page, space):
    document = add(space, "דג")
    choose(space, document, "ד|ג")
    read(page, document, 0)
    assert digit_for(page, "ד|ג") == "Digit2"
    with page.expect_response("**/decisions") as sent:
        press(page, "Digit2")
    assert (sent.value.status, sent.value.request.post_data_json["choices"][0]["pieces"]) == (201, ["ד", "ג"])


def test_an_unsure_token_is_shown_as_left_to_decide(page, space):
    read(page, add(space, "בצל"))
    press(page, "u", "Enter")
    expect(page.locator("#unresolved")).to_have_text("1 unsure or disputed")
    expect(page.locator("#progress")).to_contain_text("0 of 1")
    page.goto(HOME)
    expect(page.get_by_role("cell").filter(has=page.get_by_role("progressbar"))).to_have_text("0%")


@pytest.mark.parametrize("summary", ["Tokens, sentences and exclusions", "Export"])
def test_enter_after_a_click_on_a_disclosure_decides_the_token(page, space, shade, summary):
    page.locator("summary", has_text=summary).click()
    press(page, "Enter")
    wait_until_saved(page)
    assert list(verdicts_of(space, shade)) == [6]


def test_enter_after_a_dialog_opened_by_a_click_does_not_open_it_again(page, space, shade):
    page.get_by_role("button", name="Edit cuts").click()
    press(page, "Escape", "Enter")
    wait_until_saved(page)
    assert list(verdicts_of(space, shade)) == [6]


def test_an_undo_says_that_it_waits_while_the_server_is_down(page, space, server, shade):
    server.stop()
    press(page, "Enter", "z")
    expect(page.locator("#toast")).to_contain_text("waiting for the server")
    server.start()
    expect(page.locator("#toast")).to_contain_text("Undid")
    expect(page.locator(".token.focus")).to_have_attribute("data-start", "6")
    assert verdicts_of(space, shade) == {}


def test_a_witness_that_counts_against_is_named_so_and_not_lit(page, space):
    read(page, add(space, "בצל הצל כשהצל"), 0)
    expect(page.locator(".witness.against")).to_have_text("כשהצל")
    expect(page.locator(".token[data-lit]")).to_have_text("הצל")
