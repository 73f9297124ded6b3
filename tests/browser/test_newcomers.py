"""Meanings, the tour and practice, by keyboard alone."""

import pytest
from playwright.sync_api import expect

from tests.support.gold import gold_document
from tests.support.pages import HOME, assert_accessible, press, sign_in, wait_until_saved
from tests.support.store import ONION, SHADE, add, choose, import_all, verdicts_of
from webapp.corpus.quality import rulings


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_each_candidate_says_what_it_means_with_details_and_examples_a_key_away(open_page, space, scheme):
    choose(space, add(space, ONION, "onions"), "בצל")
    page = open_page(color_scheme=scheme)
    page.goto(f"{HOME}/documents/{add(space, SHADE)}?at=6")
    whole, cut = (page.locator(f'#candidates li[data-pieces="{each}"]') for each in ("בצל", "ב|צל"))
    expect(cut.locator(".gloss:visible")).to_have_text(["ב in, with", "צֵל noun"])
    expect(cut).to_contain_text("Bible 12 of 12")
    expect(whole).to_contain_text("Decided so in 1 other document.")
    expect(cut.get_by_text("related words alone")).to_be_hidden()
    press(page, "KeyI")
    expect(cut.get_by_text("related words alone")).to_be_visible()
    assert_accessible(page)
    press(page, "KeyC")
    expect(page.locator("#examples li")).to_contain_text(["קניתי בצל בשוק"])
    assert_accessible(page)
    press(page, "Escape")
    expect(page.locator(".token.focus")).to_have_attribute("data-start", "6")


def test_the_tour_follows_the_keys_and_leaves_no_gold(page, space):
    page.goto(f"{HOME}/")
    page.get_by_role("button", name="Try the sample corpus").press("Enter")
    page.get_by_role("link", name="two-minute tour").first.press("Enter")
    expect(page.locator("#candidates li").first).to_be_visible()
    step = page.locator("#tour li:visible")
    press(page, "KeyI", "KeyI")
    for key in ("←", "→", "1", "Z", "Enter", "Z", "I", "C", "E", "G"):
        expect(step.locator("kbd").first).to_have_text(key)
        press(page, {"←": "ArrowLeft", "→": "ArrowRight"}.get(key, key.lower() if len(key) == 1 else key))
        if key in "CEG":
            expect(page.locator("dialog[open]")).to_be_visible()
            press(page, "Escape")
    expect(step).to_contain_text("That is all you need")
    assert_accessible(page)
    wait_until_saved(page)
    assert space.db.value("SELECT count(*) FROM log WHERE kind = 'choice'") == 2
    assert not space.db.value("SELECT count(*) FROM gold")
    page.get_by_role("button", name="End the tour").press("Enter")
    expect(page.locator("#tour")).to_be_hidden()


def test_the_tour_asks_for_an_undo_only_after_a_choice_and_takes_the_mouse(page, space):
    add(space, SHADE)
    page.goto(f"{HOME}/review#tour")
    for name in ("Next", "Previous"):
        page.locator("#item").get_by_role("button", name=name).click()
    step = page.locator("#tour li:visible")
    press(page, "Digit9")
    expect(page.locator("#toast")).to_have_text("There is no candidate 9.")
    expect(step).to_contain_text("press the digit")
    page.locator(".candidate").first.click()
    expect(step).to_contain_text("to undo it")
    press(page, "z")
    expect(page.locator("#toast")).to_contain_text("Undid")
    press(page, "Enter")
    assert not page.locator("#toast").text_content()


def test_a_newcomer_practises_and_the_lead_sees_the_score(open_page, team):
    [document] = import_all(team.owner, [gold_document("על ב|צל ה|עץ", "צל")]).documents
    rulings.rule(team.judge, "ב|צל", "No onions here")
    gold = verdicts_of(team.owner, document)
    lead, avi = (sign_in(open_page(), name) for name in ("Dayan", "Avi"))
    lead.goto(f"{HOME}/practice")
    lead.get_by_role("button", name="Set it for practice").press("Enter")
    expect(lead.locator("#exercises")).to_contain_text("Not begun")

    avi.goto(f"{HOME}/work")
    expect(avi.get_by_role("link", name="two-minute tour", exact=True)).to_be_visible()
    expect(avi.locator("#projects")).to_have_count(0)
    avi.get_by_role("link", name="Practice").press("Enter")
    avi.get_by_role("link", name="Practise").press("Enter")
    expect(avi.locator(".token.focus")).to_have_text("בצל")
    avi.wait_for_load_state()
    assert_accessible(avi)
    press(avi, "1", "2")
    expect(avi.locator("#outcome")).to_contain_text("The gold is")
    expect(avi.locator(".ruling")).to_contain_text("No onions here")
    assert_accessible(avi)
    press(avi, "Enter")
    expect(avi.locator(".token.focus")).to_have_text("העץ")
    press(avi, "2")
    expect(avi.locator("#outcome")).to_contain_text("Right")
    press(avi, "Enter")
    expect(avi.locator("#result")).to_have_text("1 of 2 right")

    lead.reload()
    assert_accessible(lead)
    lead.get_by_role("link", name="1 of 2 right").press("Enter")
    expect(lead.locator("#mistakes mark")).to_have_text(["בצל"])
    assert verdicts_of(team.owner, document) == gold
