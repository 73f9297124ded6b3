import re

import pytest
from playwright.sync_api import expect

from tests.support.gold import gold_document
from tests.support.pages import HOME, assert_accessible, press_in_hebrew
from tests.support.store import ONION, SHADE, add, import_all
from webapp.corpus import effect
from webapp.corpus.text.copies import open_copy


def activate(page, role, name):
    """Tabs to a control and presses Enter."""
    control = page.get_by_role(role, name=name).first
    expect(control).to_be_visible()
    for _ in range(80):
        if control.evaluate("control => control === document.activeElement"):
            return page.keyboard.press("Enter")
        page.keyboard.press("Tab")
    return pytest.fail(f"Tab never reaches {name}")


def verdict(page, side):
    return page.locator(".effect-verdict").nth(side).locator(".pieces > span")


def test_a_witness_flips_the_word_and_one_key_resets_it(page):
    page.goto(f"{HOME}/effect/playground")
    box = page.get_by_label("Text of In the kitchen")
    start = box.input_value()
    expect(verdict(page, 0)).to_have_text(["ב", "צל"])
    page.keyboard.press("a")
    expect(verdict(page, 0)).to_have_text(["בצל"])
    expect(verdict(page, 1)).to_have_text(["ב", "צל"])
    expect(page.locator("[data-lit]")).to_have_text(["הבצל"])
    page.keyboard.press("Shift+A")
    expect(page.locator("[data-lit='2']")).to_have_text(["הצל"])
    box.focus()
    page.keyboard.insert_text(" הצל, לצל ומהצל ")
    expect(verdict(page, 0)).to_have_text(["ב", "צל"])
    page.keyboard.press("Escape")
    expect(box).to_have_value(start)
    expect(page.locator("[data-lit]")).to_have_count(0)
    page.keyboard.press("a")
    expect(verdict(page, 0)).to_have_text(["בצל"])
    page.reload()
    expect(box).to_have_value(start)


def test_closing_the_list_of_keys_does_not_reset_the_playground(page):
    page.goto(f"{HOME}/effect/playground")
    for key in ("a", "?", "Escape"):
        page.keyboard.press(key)
    expect(page.locator("#keys")).to_be_hidden()
    expect(page.get_by_label("Text of In the kitchen")).to_have_value(re.compile("הבצל"))


def test_one_key_leads_from_read_to_the_ladder_and_back_under_a_hebrew_layout(page, space):
    document = add(space, ONION)
    page.goto(f"{HOME}/documents/{document}?at=6")
    expect(page.locator("#evidence").get_by_text("Context ladder")).to_be_attached()
    press_in_hebrew(page, "KeyL", "ך")
    expect(page.locator("mark")).to_have_text("בצל")
    expect(page.locator("[data-level=document]")).to_contain_text("Pr(בצל) = 3 / (3 + 1) = 75%")
    page.wait_for_load_state()
    page.keyboard.press("ArrowLeft")
    expect(page.locator("mark")).to_have_text("בשוק")
    page.wait_for_load_state()
    press_in_hebrew(page, "KeyL", "ך")
    expect(page.locator(".token.focus")).to_have_text("בשוק")


def test_a_chart_downloads_and_an_exception_opens_in_read(page, space):
    import_all(space, [gold_document("דג בצל ה|בצל בצל ב|צל")])
    page.goto(f"{HOME}/effect")
    with page.expect_download() as download:
        activate(page, "link", "Download SVG")
    assert download.value.path().read_text("utf-8").startswith("<svg")
    activate(page, "link", re.compile("^דג"))
    expect(page.locator(".token.focus")).to_have_text("בצל")


@pytest.mark.parametrize(("width", "scheme"), [(1024, "light"), (1920, "dark")])
def test_every_tab_is_accessible_empty_and_full(open_page, space, width, scheme):
    page = open_page(viewport={"width": width, "height": 768}, color_scheme=scheme)

    def visit_tabs():
        page.goto(f"{HOME}/effect")
        assert_accessible(page)
        for tab in ("Playground", "Context ladder", "Accuracy by level"):
            activate(page, "link", tab)
            expect(page.locator(".tabs [aria-current]")).to_have_text(tab)
            expect(page.locator(".job")).to_have_count(0)
            assert_accessible(page)

    visit_tabs()
    add(space, SHADE, "shade")
    import_all(space, [gold_document("בצל ה|בצל בצל ב|צל", "one"), gold_document("ב|צל ה|צל ב|צל", "two")])
    visit_tabs()
    expect(page.locator(".effect-source")).to_contain_text("2 fully labelled documents")


def test_the_lectures_two_sample_documents_read_the_word_differently(page):
    page.goto(f"{HOME}/")
    activate(page, "button", "Try the sample corpus")
    for title, pieces in (("מרק הבצל של סבתא", ["בצל"]), ("צהריים במדבר", ["ב", "צל"])):
        activate(page, "link", title)
        expect(page.locator("#evidence").get_by_text("Context ladder")).to_be_attached()
        page.keyboard.press("l")
        page.get_by_label("A word in this document").fill("בצל")
        page.keyboard.press("Enter")
        expect(page.locator("mark")).to_have_text("בצל")
        expect(page.locator("[data-level=none] .effect-best .pieces > span")).to_have_text(["ב", "צל"])
        expect(page.locator("[data-level=document] .effect-best .pieces > span")).to_have_text(pieces)
        activate(page, "link", "Documents")


def test_the_ladder_names_the_texts_own_witnesses_and_those_that_count_against(page, space):
    document = add(space, "בצל הצל כשהצל ומהבצל ומהבצל")
    steps = effect.ladder_for(space, open_copy(space, document), 0).steps
    [found] = [step.witnesses for step in steps if step.level == "document"]
    against = [each.form for own in found for each in own if each.term < 0]
    page.goto(f"{HOME}/effect/ladder?document={document}&at=0")
    level = page.locator('[data-level="document"]')
    assert sorted(level.locator(".witness").all_text_contents()) == ["הצל", "ומהבצל×2", "כשהצל"]
    shown = level.locator('[data-witnesses="against"] .witness').all_text_contents()
    assert [each.split("×")[0] for each in shown] == against != []
    assert_accessible(page)
