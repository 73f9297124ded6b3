"""A page that starts a background job shows it until it ends."""

from markupsafe import escape

from tests.support.pages import HOME
from tests.support.store import ONION, add
from webapp.corpus.library import filing
from webapp.corpus.storage import jobs
from webapp.corpus.worker.runner import Worker


def assert_shown_until_done(client, space, response, title):
    assert f"{title}…" in client.get(response.location).text
    assert "hx-trigger" in client.get(response.location).text
    Worker(space.db).finish()
    assert f"{title}…" not in client.get(response.location).text


def test_emptying_the_bin(client, space):
    filing.delete(space, add(space, ONION))
    assert_shown_until_done(client, space, client.delete(f"{HOME}/bin"), "Emptying the bin")


def test_resetting_the_weights(client, space):
    add(space, ONION)
    response = client.post(f"{HOME}/weights/reset", data={"to": "untrained"})
    assert_shown_until_done(client, space, response, "Reordering the queue")


def test_a_reset_clears_what_the_last_refit_reported(client, space):
    client.post(f"{HOME}/weights/refit")
    Worker(space.db).finish()
    report = escape(jobs.last_finished(space, "refit-weights").result["message"])
    assert report in client.get(f"{HOME}/weights").text
    client.post(f"{HOME}/weights/reset", data={"to": "untrained"})
    Worker(space.db).finish()
    assert report not in client.get(f"{HOME}/weights").text
