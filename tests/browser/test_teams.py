"""A team's whole way, in Chromium."""

import subprocess
import sys
from pathlib import Path

from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible, press_in_hebrew, sign_in, wait_until_saved
from tests.support.quality import unzipped
from tests.support.server import run_duck
from tests.support.store import ONION, SHADE, add, choose, verdicts_of
from tests.support.team import PASSWORD
from webapp.corpus.quality import rulings
from webapp.corpus.review import decisions
from webapp.corpus.team import credentials, guidelines


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).first.press("Enter")


def choose_in_read(page, document, at, reading):
    page.goto(f"{HOME}/documents/{document}?at={at}")
    digit = page.locator(f'#candidates [data-pieces="{reading}"] kbd').inner_text()
    page.keyboard.press(f"Digit{digit[0]}")
    wait_until_saved(page)


def sweep(page, document, sentences):
    page.goto(f"{HOME}/documents/{document}/sweep?at=0")
    expect(page.locator(".token.focus")).to_be_visible()
    for _ in range(sentences):
        page.keyboard.press("Enter")
    wait_until_saved(page)


def gold_lines(conllu):
    """The text, and each token and piece."""
    rows = (line.split("\t")[:2] for line in conllu.splitlines())
    return sorted(row for row in rows if len(row) == 2 or row[0].startswith("# text"))


def test_three_accounts_go_from_assignment_to_a_release(open_page, space, tmp_path):
    onion, shade = add(space, ONION, "מרק בצל"), add(space, SHADE, "בצל העץ")
    lead = open_page()
    lead.goto(f"{HOME}/settings")
    press(lead, "Work with others", "link")
    lead.get_by_label("Your name").fill("Orna")
    for field in lead.locator("[type=password]").all():
        field.fill(PASSWORD)
    assert_accessible(lead)
    lead.keyboard.press("Enter")
    for name in ("Avi", "בתיה"):
        lead.get_by_label("Name", exact=True).fill(name)
        lead.get_by_label("A first password").fill(PASSWORD)
        lead.keyboard.press("Enter")
        expect(lead.get_by_role("rowheader", name=name)).to_be_visible()
    assert_accessible(lead)

    press(lead, "Assignments", "link")
    lead.get_by_label("Percentage").fill("100")
    lead.keyboard.press("Enter")
    expect(lead.locator(".tag", has_text="blind")).to_have_count(2)
    assert_accessible(lead)

    for name, reading in (("Avi", "בצל"), ("בתיה", "ב|צל")):
        page = sign_in(open_page(), name)
        assert_accessible(page)
        page.keyboard.press("Enter")
        expect(page.get_by_text("only you see your choices")).to_be_visible()
        expect(page.locator('.token[data-state="gold"]')).to_have_count(0)
        for document in (onion, shade):
            choose_in_read(page, document, 6, reading)
            if name == "Avi" and document == shade:
                page.goto(f"{HOME}/documents/{shade}?at={SHADE.index('ולא')}")
                expect(page.locator(".token.focus")).to_be_visible()
                page.keyboard.press("KeyB")
                wait_until_saved(page)
            sweep(page, document, 4)
        page.goto(f"{HOME}/work")
        for finished in (1, 2):
            press(page, "Finish")
            expect(page.get_by_role("button", name="Reopen")).to_have_count(finished)
    expect(page.locator(".tag", has_text="blind")).to_have_count(0)

    lead.goto(f"{HOME}/agreement")
    expect(lead.locator("#agreement")).to_contain_text("Avi and בתיה")
    expect(lead.locator("#agreement")).to_contain_text("Where a sentence starts")
    assert_accessible(lead)
    before = lead.locator("#agreement").inner_text()

    press(lead, "Adjudication", "link")
    expect(lead.locator('.dispute[aria-current="true"]')).to_contain_text("Cut differently")
    assert_accessible(lead)
    lead.keyboard.press("Digit2")
    wait_until_saved(lead)
    assert verdicts_of(space, onion)[6] == "ב|צל"
    press_in_hebrew(lead, "KeyZ", "ז")
    expect(lead.locator('.side[aria-pressed="true"]')).to_have_count(0)
    assert verdicts_of(space, onion)[6] == "disputed"
    lead.keyboard.press("Digit1")
    for _ in range(lead.locator(".dispute").count() - 1):
        lead.keyboard.press("Digit2")
    expect(lead.get_by_text("Nothing to resolve")).to_be_visible()
    assert [verdicts_of(space, document)[6] for document in (onion, shade)] == ["בצל", "ב|צל"]
    press(lead, "Agreement", "link")
    expect(lead.locator("#agreement")).to_have_text(before, use_inner_text=True)

    press(lead, "Releases", "link")
    lead.get_by_label("Name", exact=True).fill("v1")
    lead.keyboard.press("Enter")
    with lead.expect_download() as download:
        press(lead, "Download", "link")
    files = unzipped(download.value.path().read_bytes())
    assert any("Avi and בתיה" in text for name, text in files.items() if name.endswith(".md"))
    released = "".join(text for name, text in files.items() if name.endswith(".conllu"))
    assert released.count("# text = ") == 6
    treebank, again = tmp_path / "released.conllu", tmp_path / "again"
    treebank.write_text(released, "utf-8")
    subprocess.run([Path(sys.executable).with_name("udvalidate"), "--lang", "he", treebank], check=True)
    assert run_duck("import", treebank, "--gold", "--data", again).returncode == 0
    assert gold_lines(
        run_duck("export", "--format", "conllu", "--gold-only", "--data", again).stdout
    ) == gold_lines(released)


def test_the_guidelines_open_over_the_text_and_leave_the_place_alone(page, space):
    guidelines.save(space, "חותכים את **במהלך**.", guidelines.version(space))
    page.goto(f"{HOME}/documents/{add(space, ONION)}?at=10")
    expect(page.locator(".token.focus")).to_have_text("בשוק")
    press_in_hebrew(page, "KeyG", "ע")
    expect(page.locator("#guidelines p")).to_have_css("direction", "rtl")
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.keyboard.press("Enter")
    wait_until_saved(page)
    assert list(verdicts_of(space, 1)) == [10]


def test_a_choice_made_while_signed_out_waits_for_the_same_person(page, team):
    document = add(team.owner, ONION)
    sign_in(page, "Avi").goto(f"{HOME}/documents/{document}?at=10")
    expect(page.locator(".token.focus")).to_be_visible()
    credentials.revoke_all(team.avi.db, team.avi.person)
    page.keyboard.press("Enter")
    expect(page.locator("#save-status")).to_contain_text("Not saved")
    other = sign_in(page.context.new_page(), "Bat")
    with page.expect_response("**/decisions") as retry:
        pass
    assert (retry.value.status, verdicts_of(team.avi, document)) == (401, {})
    other.get_by_label("Your account").press("Enter")
    press(other, "Sign out")
    other.wait_for_url("**/sign-in")
    other.close()
    wait_until_saved(sign_in(page, "Avi"))
    assert list(verdicts_of(team.avi, document)) == [10]


def test_an_adjudicator_withdraws_a_morning_of_decisions(page, team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ב|צל")
    choose(team.bat, document, "בצל")
    rulings.rule(team.judge, "בצל", "An onion, in recipes.")
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication")
    expect(page.locator(".dispute")).to_contain_text("An onion, in recipes.")
    press(page, "Withdraw someone's decisions…")
    page.get_by_label("From").fill("2020-01-01T00:00")
    page.get_by_label("Person").select_option(label="Avi")
    assert_accessible(page)
    press(page, "Withdraw 1 decision")
    expect(page.get_by_text("Nothing to resolve")).to_be_visible()
    assert verdicts_of(team.owner, document) == {6: "בצל"}
    page.locator("dialog[open]").get_by_role("button", name="Undo").click()
    expect(page.locator(".dispute")).to_be_visible()
    assert verdicts_of(team.owner, document) == {6: "disputed"}


def test_z_undoes_a_withdrawal_before_the_adjudication_that_preceded_it(page, team):
    document = add(team.owner, ONION)
    choose(team.avi, document, "ה|בצל")
    decisions.remark(team.bat, "unsure", document, [(10, 14)], "")
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication")
    page.keyboard.press("Digit1")
    expect(page.get_by_text("Nothing to resolve")).to_be_visible()
    before = verdicts_of(team.owner, document)
    press(page, "Withdraw someone's decisions…")
    page.get_by_label("From").fill("2020-01-01T00:00")
    page.get_by_label("Person").select_option(label="Avi")
    press(page, "Withdraw 1 decision")
    expect(page.get_by_text("Withdrew 1 decision.")).to_be_visible()
    press(page, "Close")
    page.keyboard.press("KeyZ")
    expect(page.locator("#toast")).to_contain_text("Undid the withdrawal")
    assert verdicts_of(team.owner, document) == before


def test_an_adjudicator_cuts_an_unsure_token_in_a_way_of_their_own(page, team):
    document = add(team.owner, ONION)
    decisions.remark(team.avi, "unsure", document, [(10, 14)], "<b>a name?</b>")
    sign_in(page, "Dayan").goto(f"{HOME}/adjudication")
    expect(page.locator('.dispute[aria-current="true"]')).to_contain_text("Avi: <b>a name?</b>")
    for key in ("KeyE", "Digit2", "Enter"):
        page.keyboard.press(key)
    expect(page.get_by_text("Nothing to resolve")).to_be_visible()
    assert verdicts_of(team.owner, document)[10].endswith("ש|וק")


def test_a_refused_download_is_explained_on_a_page(page, team):
    team.make_blind(add(team.owner, ONION), hidden_from=2)
    sign_in(page, "Avi").goto(f"{HOME}/")
    page.get_by_text("Export", exact=True).click()
    press(page, "Download")
    expect(page.locator("main")).to_contain_text("Export gold only")
