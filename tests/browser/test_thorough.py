"""The server has no encoder here. The test rereads with a tiny one, as the server's worker would."""

import pytest
from playwright.sync_api import expect

from tests.support.encoder import HOMOGRAPHS
from tests.support.pages import HOME, assert_accessible, press, wait_until_saved
from tests.support.server import Server
from tests.support.store import add, verdicts_of
from webapp.corpus.review.rereading import job, status


@pytest.fixture
def server(store, no_encoder):
    with Server(store.folder) as running:
        yield running


def offered(page):
    return page.locator("#candidates li").evaluate_all("rows => rows.map((row) => row.dataset.pieces)")


def test_the_group_on_screen_stays_as_it_is_while_the_encoder_rereads(page, space, server, request):
    document = add(space, HOMOGRAPHS)
    page.goto(f"{HOME}/settings")
    page.get_by_role("radio", name="thorough:").check()
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator("#rereading")).to_contain_text("this machine has no encoder")
    expect(page.get_by_text("Saved and applied")).to_be_visible()
    assert_accessible(page)
    server.client().wait_for_all()

    page.goto(f"{HOME}/review")
    expect(page.locator("#item")).to_be_visible()
    before = offered(page)
    request.getfixturevalue("tiny_encoder")
    list(job.run(space))
    assert status.of(space.reopened()).share == 1
    assert offered(page) == before
    press(page, "Digit1")
    wait_until_saved(page)
    assert set(verdicts_of(space, document).values()) == {before[0]}
