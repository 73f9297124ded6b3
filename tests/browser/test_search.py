import re

import pytest
from playwright.sync_api import expect

from tests.support.pages import HOME, assert_accessible, press, press_in_hebrew, wait_until_saved
from tests.support.store import ONION, SHADE


@pytest.fixture
def api(server):
    client = server.client()
    client.add(ONION, title="מרק", category="בישול")
    client.add(SHADE, title="צל", category="טיולים")
    return client


def gold(api):
    return ["|".join(hit["pieces"]) for hit in api.get("search?status=gold")["items"]]


def expect_states(page, *states):
    rows = page.locator("#occurrences > li")
    expect(rows).to_have_count(len(states))
    for index, state in enumerate(states):
        expect(rows.nth(index)).to_have_attribute("data-state", state)


def test_hits_are_decided_in_bulk_and_undone_at_once(page, api, store):
    page.set_viewport_size({"width": 1024, "height": 700})
    page.goto(f"{HOME}/search")
    assert_accessible(page)
    press(page, "Tab")
    page.keyboard.insert_text("בצל")
    press(page, "Enter")
    expect_states(page, *["machine"] * 4)
    shown = page.locator("#occurrences .pieces").evaluate_all(
        "all => all.map(word => [...word.children].map(piece => piece.textContent).join('|'))"
    )
    press(page, "ArrowDown", "Space", "Enter")
    expect_states(page, "gold", "machine", "gold", "gold")
    wait_until_saved(page)
    assert gold(api) == [shown[0], *shown[2:]]
    assert store.db.rows("SELECT count(DISTINCT action), how FROM log GROUP BY how") == [(1, "bulk")]
    assert_accessible(page)
    press_in_hebrew(page, "KeyZ", "ז")
    expect_states(page, *["machine"] * 4)
    assert gold(api) == []


def test_what_could_be_read_so_is_cut_as_searched(page, api):
    page.goto(f"{HOME}/search?stem=בצל&prefix=ו&reading=possible")
    expect_states(page, "machine")
    press_in_hebrew(page, "KeyM", "צ")
    wait_until_saved(page)
    assert gold(api) == ["ו|בצל"]


def test_one_hit_is_cut_freely_marked_unsure_and_opened(page, api):
    page.goto(f"{HOME}/search?form=בצל&category=טיולים")
    expect_states(page, "machine", "machine")
    second = page.locator("#candidates li").nth(1).get_attribute("data-pieces")
    press(page, "Digit2", "KeyU", "Enter")
    expect_states(page, "gold", "unsure")
    wait_until_saved(page)
    assert gold(api) == [second]
    press(page, "KeyR")
    expect(page).to_have_url(re.compile(rf"/documents/2\?at={SHADE.rindex('בצל')}$"))


def test_no_hit_is_skipped_when_decided_ones_leave_the_search(page, api):
    page.goto(f"{HOME}/search?form=בצל&status=machine&limit=2")
    expect_states(page, "machine", "machine")
    press(page, "Space", "Enter", "ArrowLeft")
    expect(page).to_have_url(re.compile("offset=1"))
    expect(page.locator("#occurrences a")).to_have_text(["צל", "צל"])


def test_a_refused_choice_does_not_stay_on_screen(page, api):
    page.goto(f"{HOME}/search?form=בצל&category=טיולים")
    expect_states(page, "machine", "machine")
    api.post("decisions", {"document": 2, "spans": [[6, 9]], "pieces": ["בצ", "ל"]})
    press(page, "Enter")
    expect(page.locator("#alerts")).to_contain_text("decided elsewhere")
    expect_states(page, "gold", "machine")


def test_a_frequency_list_leads_to_its_hits(page, api):
    page.goto(f"{HOME}/search/frequencies")
    assert_accessible(page)
    page.get_by_role("link", name="בצל", exact=True).press("Enter")
    expect_states(page, *["machine"] * 4)
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").press("Enter")
    assert len(download.value.path().read_text("utf-8-sig").splitlines()) == 5


def test_enter_after_a_download_confirms_the_hits(page, api):
    page.goto(f"{HOME}/search?form=בצל")
    with page.expect_download():
        page.get_by_role("link", name="Download CSV").click()
    press(page, "Enter")
    expect_states(page, *["gold"] * 4)


def test_a_line_of_a_filtered_list_opens_its_own_tokens_and_can_be_taken_off(page, api):
    api.add("ובבית ובגן ולגן בגן", title="גן", category="גן")
    page.goto(f"{HOME}/search/frequencies?of=prefixes&prefix=ו&category=גן")
    page.get_by_role("link", name="ב", exact=True).click()
    expect(page.locator("#occurrences .pieces")).to_have_text(["ובבית", "ובגן"])
    assert_accessible(page)
    page.get_by_label("Prefixes: only").click()
    expect(page.locator("#occurrences .pieces")).to_have_text(["ובבית", "ובגן", "ולגן"])
