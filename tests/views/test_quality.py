import hashlib

import pytest

from duckseg.errors import Conflict
from tests.support.pages import HOME
from tests.support.quality import findings, release, sweep, unzipped
from tests.support.store import ONION, SHADE, add, choose, spans_of
from tests.support.team import Team, signed_in
from webapp.corpus.library import filing, projects
from webapp.corpus.quality import audits, rulings
from webapp.corpus.storage.settings import Settings
from webapp.corpus.worker.runner import Worker

API = "/api/projects/default"


def test_a_release_is_made_listed_and_downloaded_through_the_api(server, space):
    sweep(space, add(space, ONION))
    client = server.client()
    started = client.post("releases", {"name": "גרסה-1"})
    assert client.wait_for(started["job"])["state"] == "done"
    [item] = client.get("releases")["items"]
    assert (item["url"], item["sizes"]["train"]["sentences"]) == (started["url"], 3)
    client.connection.request("GET", item["url"])
    assert hashlib.sha256(client.connection.getresponse().read()).hexdigest() == item["sha256"]
    assert client.request("POST", "releases", {"name": "גרסה-1"})[0] == 409


@pytest.mark.parametrize(
    ("path", "body"),
    [
        (f"{HOME}/lint?at=1:2", None),
        (f"{HOME}/lint?document=99", None),
        (f"{API}/releases/none", None),
        (f"{API}/releases", {"name": 1}),
        (f"{API}/dismissals", {"document": 1, "spans": []}),
        (f"{API}/dismissals", {"document": 1, "spans": [[1, 2]]}),
        (f"{API}/audit-answers", {"audit": 7, "position": 0, "pieces": ["x"]}),
        (f"{API}/audit-answers", {"audit": 1, "position": 0, "pieces": ["x"]}),
        (f"{API}/audit-answers", {"audit": 1, "position": 999, "pieces": None}),
        (f"{HOME}/audit/{10**30}/finish", {}),
    ],
)
def test_bad_requests_are_refused(client, space, path, body):
    add(space, ONION)
    audits.start(space, 20)
    Worker(space.db).finish()
    response = client.get(path) if body is None else client.post(path, json=body)
    assert 400 <= response.status_code < 500


@pytest.mark.parametrize(
    ("path", "form", "refused", "allowed"),
    [
        ("rulings", {"cut": "ב|צל", "reason": "Shade"}, "Avi", "Dayan"),
        ("rulings/withdraw", {"word": "בצל"}, "Avi", "Dayan"),
        ("audit", {"size": "20"}, "Dayan", "Orna"),
        ("releases", {"name": "v1"}, "Dayan", "Orna"),
    ],
)
def test_each_change_needs_its_role(client, space, path, form, refused, allowed):
    Team.of(space)
    people = [signed_in(client.application, name) for name in (refused, allowed)]
    assert [each.post(f"{HOME}/{path}", data=form).status_code for each in people] == [403, 303]


def test_blind_work_is_in_no_finding_audit_or_release_until_it_is_opened(space):
    team = Team.of(space)
    sweep(team.owner, add(space, "עץ גדול.", "open"))
    blind = team.make_blind(add(space, SHADE, "blind"))
    rulings.rule(space, "בצל", "Onion")
    for person in (team.avi, team.bat):
        sweep(person, blind)
        choose(person, blind, "ב|צל")
    assert not findings(team.bat)
    assert "קריר" not in "".join(unzipped(release(space, "v1")).values())
    audits.start(space, 20)
    Worker(space.db).finish()
    assert audits.progress(space, audits.under_way(space)) == (0, 2)

    team.finish(blind)
    assert findings(team.bat, "ruling")
    files = unzipped(release(space, "v2"))
    assert "Annotator=Avi,Bat" in "".join(files.values())
    assert "| Avi and Bat | 1 | all |" in files["README.md"]


def test_a_dismissal_through_the_api_leaves_the_page_and_the_count(client, space):
    document = add(space, SHADE)
    choose(space, document, "ב|צל")
    rulings.rule(space, "בצל", "<script>")
    assert "1 token<" in client.get(f"{HOME}/rulings").text
    assert "&lt;script&gt;" in client.get(f"{HOME}/lint").text
    body = {"document": document, "spans": spans_of(space, document, "בצל")[:1]}
    assert client.post(f"{API}/dismissals", json=body).status_code == 201
    page = client.get(f"{HOME}/rulings").text
    assert ("1 token<" in page, "1 token kept" in page, ">none<" in page) == (False, True, False)
    assert "Finding 1" not in client.get(f"{HOME}/lint").text


def test_the_lint_waits_for_new_exclusions_to_be_applied(client, space):
    choose(space, add(space, SHADE), "ב|צל")
    rulings.rule(space, "בצל", "Onion")
    projects.configure(space, Settings(excluded_lines=["בצל"]))
    assert "Nothing found so far" in client.get(f"{HOME}/lint").text
    Worker(space.db).finish()
    assert "No gold needs a second look" in client.get(f"{HOME}/lint").text


def test_a_project_is_not_deleted_with_its_releases(space):
    other = projects.create(space.db, "other")
    document = add(other, ONION)
    sweep(other, document)
    release(other, "v1")
    filing.delete(other, document)
    with pytest.raises(Conflict, match="releases"):
        projects.delete(other)
