import pytest
from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible, press_in_hebrew, slow_double_click, wait_until_saved
from tests.support.quality import sweep, unzipped
from tests.support.store import ONION, add, choose, spans_of, verdicts_of
from tests.support.team import PASSWORD, Team
from webapp.corpus.quality import rulings

SHADY = "ישבנו בצל העץ. הצל היה קריר. הכלב שכב בצל הגדר, והחתול נרדם בצל הבית."


@pytest.fixture
def document(space):
    """Has בצל cut twice and, the third time, whole."""
    document = add(space, SHADY, "בגינה")
    for occurrence, reading in enumerate(("ב|צל", "ב|צל", "בצל")):
        choose(space, document, reading, occurrence)
    return document


def readings(space, document):
    found = verdicts_of(space, document)
    return [found[start] for start, _ in spans_of(space, document, "בצל")]


def test_a_finding_is_fixed_or_dismissed_with_one_key_and_both_are_undone(page, space, document):
    page.goto(f"{HOME}/lint?kind=inconsistent")
    found, clean = page.get_by_text("is cut in more than one way"), page.locator("#step .empty")
    expect(found).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Enter")
    expect(clean).to_be_visible()
    assert readings(space, document) == ["ב|צל"] * 3
    page.keyboard.press("z")
    expect(found).to_be_visible()
    press_in_hebrew(page, "KeyK", "ל")
    expect(clean).to_be_visible()
    page.reload()
    assert_accessible(page)
    page.keyboard.press("z")
    expect(found).to_be_visible()
    assert readings(space, document) == ["ב|צל", "ב|צל", "בצל"]


def test_the_models_check_is_seen_to_end_while_a_finding_stays(page, document):
    assert "The model is checking" in page.goto(f"{HOME}/lint?kind=inconsistent").text()
    expect(page.get_by_text("The model is checking")).to_be_hidden()
    expect(page.get_by_text("is cut in more than one way")).to_be_visible()


def test_any_shown_occurrence_takes_any_cut(page, space, document):
    page.goto(f"{HOME}/lint?kind=inconsistent")
    for key in ("ArrowDown", "ArrowDown", "2"):
        page.keyboard.press(key)
    expect(page.locator("[data-state=suspect] .pieces > span")).to_have_text(["ב", "צל"])
    assert readings(space, document) == ["ב|צל", "בצל", "בצל"]
    page.keyboard.press("Shift+Digit1")
    expect(page.locator("#step .empty")).to_be_visible()
    assert readings(space, document) == ["בצל"] * 3


@pytest.mark.parametrize(("name", "outcome"), [("Dayan", "ב|צל"), ("Avi", "disputed")])
def test_only_an_adjudicator_overrules_a_colleagues_gold(page, space, document, name, outcome):
    Team.of(space)
    page.goto(f"{HOME}/lint?kind=inconsistent")
    page.locator("[name=name]").fill(name)
    page.locator("[name=password]").fill(PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")
    page.keyboard.press("Enter")
    expect(page.locator("#step .empty")).to_be_visible()
    assert readings(space, document)[2] == outcome


def test_the_models_findings_arrive_without_a_reload(page, space):
    choose(space, add(space, "ראש הממשלה דיבר על ממשלה חדשה."), "הממשל|ה")
    page.goto(f"{HOME}/lint")
    expect(page.get_by_text("sure of another cut")).to_be_visible()


def test_a_ruling_made_from_the_lint_queues_the_gold_against_it(page, space, document):
    page.goto(f"{HOME}/lint?kind=inconsistent")
    page.keyboard.press("w")
    expect(page.get_by_label("The word, with")).to_be_focused()
    page.wait_for_load_state()
    for text in ("<b>Always</b> an onion", "קניתי בצל"):
        page.keyboard.press("Tab")
        page.keyboard.type(text)
    page.keyboard.press("Enter")
    expect(page.get_by_role("cell", name="<b>Always</b> an onion")).to_be_visible()
    assert_accessible(page)
    page.get_by_role("link", name="2 tokens").press("Enter")
    expect(page.get_by_text("goes against the ruling")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("Enter")
    wait_until_saved(page)
    assert readings(space, document) == ["בצל"] * 3


@pytest.mark.parametrize("screen", ["documents/1", "documents/1/sweep", "review"])
def test_a_ruling_shows_beside_the_candidates(page, space, screen):
    add(space, "בצל")
    rulings.rule(space, "ב|צל", "Shade, in this corpus")
    page.goto(f"{HOME}/{screen}")
    expect(page.locator(".panel .ruling")).to_contain_text("Shade, in this corpus")
    assert_accessible(page)


def test_an_audit_from_the_draw_to_a_release(page, space):
    sweep(space, add(space, ONION))
    page.goto(f"{HOME}/audit")
    assert_accessible(page)
    page.get_by_label("Tokens in the sample").press("Enter")
    expect(page.locator("#progress")).to_have_text("0 of 17 tokens answered")
    page.wait_for_load_state()
    assert_accessible(page)
    assert "%" not in page.locator("main").inner_text()
    first = page.locator(".token.focus").inner_text()
    for key in ("Enter", "1", "1"):
        page.keyboard.press(key)
    expect(page.locator("#progress")).to_have_text("2 of 17 tokens answered")
    for key in "zz":
        page.keyboard.press(key)
    expect(page.locator("#progress")).to_have_text("0 of 17 tokens answered")
    expect(page.locator(".token.focus")).to_have_text(first)
    for key in ["e", "Enter", *"1" * 16]:
        page.keyboard.press(key)
    expect(page.get_by_text("The whole sample is answered")).to_be_visible()
    page.keyboard.press("Enter")
    figure = page.locator(".audit-figures strong").inner_text()
    assert_accessible(page)

    page.goto(f"{HOME}/releases")
    page.get_by_label("Name", exact=True).focus()
    page.keyboard.type("גרסה-1\n")
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").press("Enter")
    assert_accessible(page)
    assert download.value.suggested_filename == "גרסה-1.zip"
    assert f"Accuracy of the gold: {figure}" in unzipped(download.value.path().read_bytes())["README.md"]


def test_a_double_click_fixes_one_finding(page, space, document):
    other = add(space, f"{SHADY} ושוב.", "שוב")
    for occurrence, reading in enumerate(("ב|צל", "ב|צל", "בצל")):
        choose(space, other, reading, occurrence)
    page.goto(f"{HOME}/lint?kind=inconsistent")
    slow_double_click(
        page, page.locator('[data-action="fix"]'), page.locator(f'#step[data-document="{other}"]')
    )
    assert [readings(space, each)[2] for each in (document, other)] == ["ב|צל", "בצל"]


def test_a_double_click_answers_one_token_of_an_audit(page, space):
    sweep(space, add(space, ONION))
    page.goto(f"{HOME}/audit")
    page.get_by_label("Tokens in the sample").press("Enter")
    expect(page.locator("#progress")).to_have_text("0 of 17 tokens answered")
    page.wait_for_load_state()
    slow_double_click(page, page.locator(".candidate").first, page.get_by_text("1 of 17 tokens answered"))
    assert space.db.value("SELECT count(answer) FROM audit_items") == 1


def test_a_new_ruling_does_not_replace_one_and_kept_gold_still_counts_against_it(page, space, document):
    rulings.rule(space, "ב|צל", "Shade")
    page.goto(f"{HOME}/lint?kind=ruling")
    page.keyboard.press("k")
    expect(page.locator("#step .empty")).to_be_visible()
    page.goto(f"{HOME}/rulings")
    expect(page.get_by_role("cell", name="1 token kept in the lint")).to_be_visible()
    page.get_by_label("The word, with").fill("בצל")
    page.get_by_label("Reason").fill("Onion")
    page.get_by_role("button", name="Save the ruling").click()
    expect(page.get_by_text("has already ruled")).to_be_visible()
    assert rulings.for_word(space, "בצל").reason == "Shade"
    page.get_by_role("link", name="Edit").click()
    expect(page.get_by_role("heading", name="Change the ruling")).to_be_visible()
    page.get_by_label("The word, with").fill("בצל")
    page.get_by_role("button", name="Save the ruling").click()
    expect(page.get_by_role("link", name="2 tokens")).to_be_visible()
