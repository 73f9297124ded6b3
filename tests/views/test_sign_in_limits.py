"""What takes hours or weeks, on a clock that the test moves."""

import time

import pytest

from tests.support.team import PASSWORD, bearer, signed_in
from webapp.views.app import create_app

API = "/api/projects/default/weights"
MINUTE, HOUR, DAY = 60, 3600, 86400


@pytest.fixture
def app(store, team):
    return create_app(store)


@pytest.fixture
def wait(monkeypatch):
    now = [time.time()]
    monkeypatch.setattr(time, "time", lambda: now[0])
    return lambda seconds: now.__setitem__(0, now[0] + seconds)


def attempt(app, password, address="127.0.0.1", name="Orna"):
    form = {"name": name, "password": password}
    return app.test_client().post("/sign-in", data=form, environ_base={"REMOTE_ADDR": address})


def test_a_sign_in_lasts_thirty_days_however_much_it_is_used_and_a_token_lasts(app, team, wait):
    client, token = signed_in(app, "Avi"), bearer(team.avi)
    wait(30 * DAY - MINUTE)
    assert client.get(API).status_code == 200
    wait(2 * MINUTE)
    assert client.get(API).status_code == 401
    assert client.get("/projects/default/review").location.startswith("/sign-in?next=")
    assert client.get(API, headers=token).status_code == 200
    assert signed_in(app, "Avi").get(API).status_code == 200
    assert team.avi.db.value("SELECT count(*) FROM credentials WHERE kind = 'session'") == 1


def test_a_cookie_that_is_signed_afresh_does_not_prolong_the_sign_in(app, wait):
    client = signed_in(app, "Avi")
    wait(29 * DAY)
    with client.session_transaction() as session:
        session.modified = True
    assert client.get(API).status_code == 200
    wait(2 * DAY)
    assert client.get(API).status_code == 401


def test_twenty_guesses_an_hour_for_a_name_from_one_address(app, wait):
    for _ in range(20):
        assert attempt(app, "guess").status_code == 403
        wait(MINUTE)
    refusal = attempt(app, PASSWORD)
    assert refusal.status_code == 429 and "Try again in 40 minutes" in refusal.text
    assert attempt(app, PASSWORD, "127.0.0.2").status_code == 303
    assert attempt(app, PASSWORD, name="Avi").status_code == 303
    wait(39 * MINUTE)
    assert attempt(app, PASSWORD).status_code == 429
    wait(MINUTE + 1)
    assert attempt(app, PASSWORD).status_code == 303


def test_a_hundred_guesses_an_hour_for_a_name_from_anywhere(app, wait):
    assert {attempt(app, "guess", f"127.0.1.{number}").status_code for number in range(100)} == {403}
    wait(HOUR - MINUTE)
    assert attempt(app, PASSWORD, "127.0.0.2", "ORNA").status_code == 429
    assert attempt(app, PASSWORD, "127.0.0.2", "Avi").status_code == 303
    wait(MINUTE + 1)
    assert attempt(app, PASSWORD, "127.0.0.2").status_code == 303
