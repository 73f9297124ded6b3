"""Disputes, withdrawals and people, in Chromium."""

import re

from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible, press, sign_in, slow_double_click, wait_until_saved
from tests.support.store import ONION, add, await_worker, choose, probability, spans_of, verdicts_of
from tests.support.team import PASSWORD, join, withdraw_all
from webapp.corpus.library import projects
from webapp.corpus.review import edits
from webapp.corpus.team import disputes, people, roles
from webapp.corpus.text.copies import open_copy
from webapp.views.layout import percent

AT = ONION.index("ובצל")


def disagree_on_a_sentence(team):
    document = team.make_blind(add(team.owner, ONION))
    edits.edit(team.avi, "split-sentence", document, spans_of(team.avi, document, "ובצל"))
    choose(team.bat, document, "ו|בצל")
    team.finish(document)
    return document


def sentences(team, document):
    return len(open_copy(team.owner, document).table.tokens.sentences())


def test_a_digit_gives_ones_cut_with_the_others_sentence(page, team):
    document = disagree_on_a_sentence(team)
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication")
    expect(page.locator(".dispute-said")).to_have_text(
        ["Avi: a sentence starts here", "Bat: chose ובצל; no sentence starts here"]
    )
    expect(page.locator(".side b:not(:empty)")).to_have_text(["Bat"])
    assert_accessible(page)
    cut = page.locator(".side", has=page.locator(".pieces > :last-child", has_text=re.compile("^בצל$")))
    press(page, f"Digit{cut.filter(has_text='starts a sentence').locator('kbd').text_content()}")
    expect(page.get_by_text("Nothing to resolve")).to_be_visible()
    assert (verdicts_of(team.owner, document), sentences(team, document)) == ({AT: "ו|בצל"}, 4)


def test_a_cut_of_ones_own_still_asks_about_the_sentence(page, team):
    document = disagree_on_a_sentence(team)
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication")
    expect(page.locator('.dispute[aria-current="true"]')).to_be_visible()
    press(page, "KeyE", "Digit2", "Enter")
    expect(page.locator(".side small")).to_have_text(["continues the sentence", "starts a sentence"])
    press(page, "Digit2")
    expect(page.get_by_text("Nothing to resolve")).to_be_visible()
    assert (verdicts_of(team.owner, document), sentences(team, document)) == ({AT: "ו|ב|צל"}, 4)


def test_an_annotators_exclusion_of_an_adjudicated_word_comes_back_to_the_adjudicator(open_page, team):
    document = add(team.owner, ONION)
    choose(team.judge, document, "ב|שוק", how="adjudicated")
    page = sign_in(open_page(), "Avi")
    page.goto(f"{HOME}/documents/{document}?at=10")
    expect(page.locator(".token.focus")).to_have_text("בשוק")
    press(page, "KeyX")
    expect(page.locator(".token.focus")).to_have_attribute("data-state", "disputed")
    page = sign_in(open_page(), "Dayan")
    page.goto(f"{HOME}/adjudication")
    page.locator(".side", has_text="excluded from the corpus").filter(has_text="Avi").click()
    expect(page.get_by_text("Nothing to resolve")).to_be_visible()
    assert open_copy(team.owner, document).table.excluded.nonzero()[0].tolist() == [2]


def test_a_double_click_resolves_one_dispute(page, team):
    document = add(team.owner, ONION)
    for reading in ("ב|צל", "ב|שוק"):
        choose(team.avi, document, reading)
        choose(team.bat, document, reading.replace("|", ""))
    # From the last dispute the page starts over, which brings the first under the pointer.
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication?document={document}&at=10")
    slow_double_click(page, page.locator(".side").first, page.locator("mark", has_text="בצל"))
    assert verdicts_of(team.owner, document) == {6: "disputed", 10: "ב|שוק"}


def test_an_adjudicators_digit_in_read_resolves_the_dispute(page, team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ב|צל")
    choose(team.bat, document, "בצל")
    sign_in(page, "Dayan").goto(f"{HOME}/documents/{document}?at=6")
    expect(page.locator(".token.focus")).to_have_attribute("data-state", "disputed")
    press(page, "Digit1")
    wait_until_saved(page)
    assert (disputes.waiting(team.judge), team.owner.db.column("SELECT how FROM gold")) == (
        {},
        ["adjudicated"],
    )


def test_a_colleague_finds_a_withdrawal_and_undoes_it(page, team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ב|צל")
    withdraw_all(team, team.avi)
    sign_in(page, "Orna").goto(f"{HOME}/adjudication")
    expect(page.locator("#withdrawals tbody tr")).to_contain_text(re.compile(r"Avi\s+1 decision.*\s+Dayan"))
    assert_accessible(page)
    page.get_by_role("button", name="Bring back").press("Enter")
    expect(page.get_by_text("Brought back")).to_be_visible()
    assert verdicts_of(team.owner, document) == {6: "ב|צל"}


def test_a_removed_person_is_marked_and_comes_back_only_on_purpose(page, team):
    team.make_blind(add(team.owner, ONION))
    people.remove(team.owner.db, team.avi.person)
    sign_in(page, "Orna").goto(f"{HOME}/assignments")
    expect(page.get_by_text("no longer in the project")).to_have_count(2)
    page.goto(f"{HOME}/people")
    page.get_by_label("Name", exact=True).fill("Avi")
    page.get_by_label("A first password").fill(PASSWORD)
    press(page, "Enter")
    expect(page.get_by_text("is the name of a removed account")).to_be_visible()
    assert people.with_password(team.owner.db, "Avi", PASSWORD) is None
    row = page.get_by_role("row", name="Removed")
    row.get_by_text("Restore", exact=True).press("Enter")
    row.get_by_label("New password").fill(PASSWORD)
    assert_accessible(page)
    press(page, "Enter")
    expect(page.get_by_label("Role of Avi", exact=True)).to_have_value("annotator")
    assert people.with_password(team.owner.db, "Avi", PASSWORD).id == team.avi.person


def test_an_arrow_key_in_the_role_list_changes_no_role(page, team):
    roles.grant(team.owner, team.avi.person, "owner")
    sign_in(page, "Avi").goto(f"{HOME}/people")
    sent, asked = [], []
    page.on("request", lambda request: request.method == "POST" and sent.append(request.post_data))
    page.on("dialog", lambda dialog: asked.append(dialog.message))
    page.get_by_label("Role of Avi", exact=True).focus()
    press(page, "ArrowUp", "ArrowUp", "ArrowDown", "Tab", "Enter")
    expect(page.get_by_text("is now an adjudicator")).to_be_visible()
    assert (sent, "your own role" in asked[0]) == (["name=Avi&role=adjudicator"], True)


def test_a_person_and_a_project_with_quotes_in_their_names_can_work(page, team):
    name = 'תנ"ך'
    person = join(projects.create(team.owner.db, name), "ג'ורג' מהתנ\"ך")
    document = add(person, ONION)
    sign_in(page, "ג'ורג' מהתנ\"ך").goto(f"/projects/{name}/documents/{document}?at=10")
    expect(page.locator(".token.focus")).to_have_text("בשוק")
    press(page, "Enter")
    wait_until_saved(page)
    assert list(verdicts_of(person, document)) == [10]


def test_the_machines_odds_follow_the_unlearning_of_an_undone_adjudication(page, team):
    document = add(team.owner, "בצל")
    choose(team.avi, document, "בצל")
    choose(team.bat, document, "ב|צל")
    choose(team.judge, document, "ב|צל", how="adjudicated")
    report = {"behind": True}
    page.route("**/learning", lambda route: route.fulfill(json=report))
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication")
    press(page, "z")
    odds = page.locator(".side-odds").first
    odds.evaluate("odds => (odds.textContent = 'out of date')")
    await_worker(team.owner)
    report["behind"] = False
    expect(odds).to_have_text(f"machine {percent(probability(team.owner, document, 'בצל'))}")
