import re
import time

import pytest

from tests.support.store import ONION, add, choose
from tests.support.team import PASSWORD, bearer, signed_in
from webapp.corpus.team import credentials, guidelines, people
from webapp.views.app import create_app

API = "/api/projects/default/weights"


@pytest.fixture
def app(store, team):
    return create_app(store)


def attempt(client, password, address="127.0.0.1", name="Orna"):
    form = {"name": name, "password": password}
    return client.post("/sign-in", data=form, environ_base={"REMOTE_ADDR": address}).status_code


def test_the_first_account_takes_over_the_decisions_so_far(client, space):
    action = choose(space, add(space, ONION), "בצל")
    form = {"name": "נועה", "password": PASSWORD, "again": PASSWORD}
    assert client.post("/first-account", data={**form, "again": "other"}).status_code == 400
    assert client.post("/first-account", data=form, follow_redirects=True).status_code == 200
    assert client.delete(f"/api/projects/default/decisions/{action}").status_code == 200
    assert client.post("/first-account", data={**form, "name": "second"}).status_code == 409
    assert PASSWORD not in space.db.value("SELECT password FROM people")


def test_a_session_outlives_a_restart_but_not_signing_out(app, store):
    client, name = signed_in(app, "avi"), app.config["SESSION_COOKIE_NAME"]
    cookie = client.get_cookie(name)
    assert cookie.http_only and cookie.same_site == "Lax"
    copied = create_app(store).test_client()
    copied.set_cookie(name, cookie.value)
    assert copied.get(API).status_code == 200
    client.post("/account/sign-out")
    assert copied.get(API).status_code == 401


def test_a_new_password_ends_other_sessions_and_tokens(app, team):
    here, there, token = signed_in(app, "Avi"), signed_in(app, "Avi"), bearer(team.avi)
    form = {"current": PASSWORD, "password": "a new one!", "again": "a new one!"}
    assert here.post("/account/password", data={**form, "current": "wrong"}).status_code == 400
    assert here.post("/account/password", data=form).status_code == 303
    assert [here.get(API).status_code, there.get(API, headers=token).status_code] == [200, 401]
    assert attempt(there, PASSWORD, name="Avi") == 403


def test_a_token_is_shown_once_opens_only_the_api_and_can_be_revoked(app, team):
    browser, script = signed_in(app, "Avi"), app.test_client()
    secret = re.search(r"duck_[\w-]+", browser.post("/account/tokens", data={"label": "mine"}).text)[0]
    header = {"Authorization": f"Bearer {secret}"}
    assert secret not in browser.get("/account").text + "".join(team.avi.db.conn.iterdump())
    assert script.get(API, headers=header).status_code == 200
    assert script.get("/account", headers=header).status_code == 303
    [token] = credentials.tokens(team.avi.db, team.avi.person)
    assert signed_in(app, "Bat").delete(f"/account/tokens/{token.id}").status_code == 404
    browser.delete(f"/account/tokens/{token.id}")
    assert script.get(API, headers=header).status_code == 401


def test_wrong_passwords_are_slowed_without_locking_the_owner_out(app, monkeypatch):
    stranger = app.test_client()
    assert [attempt(stranger, "guess") for _ in range(6)] == [403] * 5 + [429]
    assert attempt(stranger, PASSWORD) == 429
    assert attempt(app.test_client(), PASSWORD, "127.0.0.2") == 303
    later = time.time() + 61
    monkeypatch.setattr(time, "time", lambda: later)
    assert attempt(stranger, PASSWORD) == 303


def test_guesses_from_many_addresses_stop_but_a_known_browser_gets_in(app):
    own = signed_in(app, "Orna")
    own.post("/account/sign-out")
    answers = [attempt(app.test_client(), "guess", f"127.0.1.{number}") for number in range(105)]
    assert answers[-5:] == [429] * 5
    assert attempt(own, PASSWORD) == 303


@pytest.mark.parametrize(
    ("wanted", "reached"),
    [
        ("/projects/default/review?mine=1", None),
        ("//example.org", "/"),
        ("/\\example.org", "/"),
        ("/\t/x", "/"),
    ],
)
def test_signing_in_leads_back_only_to_this_site(app, wanted, reached):
    form = {"name": "Avi", "password": PASSWORD}
    response = app.test_client().post("/sign-in", query_string={"next": wanted}, data=form)
    assert response.location == (reached or wanted)


def test_other_host_names_work_with_accounts_and_other_sites_do_not(app):
    client = app.test_client()
    assert client.get(API, headers={"Host": "duck.example.org"}).status_code == 401
    form = {"name": "Avi", "password": PASSWORD}
    assert client.post("/sign-in", data=form, headers={"Sec-Fetch-Site": "cross-site"}).status_code == 403


def test_the_owner_adds_promotes_and_removes_people(app, team):
    owner, url = signed_in(app, "Orna"), "/projects/default/people"
    new = {"name": "Gil", "password": PASSWORD, "role": "annotator"}
    for wrong in ({"password": "short"}, {"role": "king"}, {"name": "<b>"}, {"name": "avi"}):
        assert owner.post(url, data=new | wrong).status_code in (400, 409)
    owner.post(url, data=new)
    gil = signed_in(app, "Gil")
    owner.post(f"{url}/role", data={"name": "Gil", "role": "owner"})
    assert gil.post(f"{url}/role", data={"name": "Orna", "role": ""}).status_code == 400
    owner.post(f"{url}/remove", data={"name": "Avi"})
    assert gil.post(url, data=new | {"name": "Avi"}).status_code == 409
    owner.post(f"{url}/remove", data={"name": "Gil"})
    assert gil.get(API).status_code == 401
    assert owner.post(f"{url}/remove", data={"name": "Orna"}).status_code == 400
    assert [account.name for account in people.accounts(team.owner.db)] == ["Bat", "Dayan", "Orna"]


def test_guidelines_keep_text_as_text_and_catch_a_stale_editor(client, space):
    url = "/projects/default/guidelines"
    text = "# Rules\n\nחותכים **ב|מהלך**\n\n<script>x</script> [a](javascript:x) ![b](/c.png)"
    assert all(heading in client.get(url).text for heading in ("Frozen expressions", "ביטויים קפואים"))
    first = guidelines.version(space)
    assert client.post(url, data={"text": text, "version": first}).status_code == 303
    page = client.get(url, headers={"HX-Request": "true"}).text
    assert '<p dir="auto">חותכים <strong>' in page
    assert not re.search('<script|<img|href="javascript', page)
    assert client.post(url, data={"text": "stale", "version": first}).status_code == 409
    assert guidelines.text(space) == text
