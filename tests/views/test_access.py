"""Walks every route as each kind of visitor. A new route fails here until someone decides who may use it."""

import re

import pytest

from tests.support.store import ONION, add
from tests.support.team import Team, bearer, join, signed_in
from webapp.corpus.library import projects
from webapp.corpus.team import roles
from webapp.views.app import create_app

# Each visitor may use the routes listed for them, and all those above.
ROUTES = {
    "nobody": "static account.sign_in_form account.sign_in",
    "outsider": """
        projects.home account.index account.change_password account.make_token account.revoke_token
        account.sign_out
    """,
    "annotator": """
        api.job api.list_documents api.get_document api.get_queue api.decide api.remark api.edit
        api.undo_decision api.undo_last api.get_weights api.export
        documents.index read.resume read.resume_sweep read.read read.sweep read.evidence read.examples
        review.index
        search.index search.frequencies
        search_api.search search_api.search_csv search_api.frequency_list search_api.frequency_csv
        weights.index weights.export learning_api.get_learning
        effect.index effect.recurrence_svg effect.recurrence_csv effect.exceptions_csv effect.accuracy
        effect.accuracy_svg effect.accuracy_csv effect.ladder effect.ladder_svg effect.ladder_csv
        effect.play effect.replay
        lint.index rulings.index audit.index audit.drawing releases.index agreement.index
        quality_api.dismiss quality_api.answer quality_api.list_releases
        work.index work.resume work.mark guidelines.index
        versions.index versions.text versions_api.earlier sheets_api.upload sheets_api.preview
        sheets_api.apply sheets.index sheets.upload sheets.preview sheets.apply sheets.take_back
        practice.index practice.step practice.answers team_api.practise
    """,
    "adjudicator": """
        rulings.save rulings.withdraw quality_api.get_release guidelines.edit guidelines.save
        work.overview work.assign work.lift work.take_back work.take_back_unstarted
        adjudication.index adjudication.withdrawal adjudication.withdraw adjudication.reinstate
        team_api.resolve practice.add practice.remove
    """,
    "owner": """
        projects.create api.add_documents api.model
        documents.upload documents.paste documents.sample documents.job documents.dismiss
        documents.details documents.describe
        documents.delete documents.bin_ documents.restore documents.empty_bin
        weights.reset weights.refit settings.index settings.save settings.preview settings.delete_project
        weights.model weights.detach weights.change_affix learning_api.change_affix
        audit.start audit.finish audit.discard releases.make releases.delete quality_api.make_release
        versions.go_back versions_api.mend versions_api.go_back
        people.index people.add people.set_role transfer.export
    """,
    "administrator": """
        account.first_form account.make_first people.reset_password people.remove people.restore
        transfer.import_
    """,
}
NAMES = {
    "outsider": "Zara",
    "annotator": "Avi",
    "adjudicator": "Dayan",
    "owner": "Omer",
    "administrator": "Orna",
}
ANSWERED = "The view was reached."


def routes_of(visitor):
    return set(" ".join(list(ROUTES.values())[: list(ROUTES).index(visitor) + 1]).split())


@pytest.fixture
def app(store, space, team):
    join(space, "Omer", "owner")
    join(space, "Zara", None)
    return create_app(store)


def test_the_table_names_every_route_once(app):
    assert sorted(" ".join(ROUTES.values()).split()) == sorted(app.view_functions)


@pytest.mark.parametrize("visitor", ROUTES)
def test_each_visitor_reaches_just_their_routes(app, visitor):
    client = signed_in(app, NAMES[visitor]) if visitor in NAMES else app.test_client()
    reached = []
    # Stopping at the door keeps one route from changing what the next one sees.
    app.dispatch_request = lambda: ANSWERED
    for rule in app.url_map.iter_rules():
        path = re.sub("<[^>]+>", "1", rule.rule.replace("<project>", "default"))
        for method in rule.methods - {"HEAD", "OPTIONS"}:
            response = client.open(path, method=method)
            if response.text == ANSWERED:
                reached.append(rule.endpoint)
            elif visitor != "nobody":
                assert response.status_code == 403, rule
            elif path.startswith("/api/"):
                assert (response.status_code, list(response.json)) == (401, ["error"]), rule
            else:
                assert response.location.startswith("/sign-in"), rule
    assert set(reached) == routes_of(visitor)


@pytest.mark.parametrize("role", roles.ROLES)
def test_no_page_offers_what_the_role_cannot_use(app, team, role):
    team.make_blind(add(team.owner, ONION))
    client, match = signed_in(app, NAMES[role]), app.url_map.bind("localhost").match
    waiting, seen = ["/projects/default/"], set()
    while waiting:
        response = client.get(path := waiting.pop(), follow_redirects=True)
        assert response.status_code == 200, path
        links = re.findall(r'(href|hx-get|hx-post|hx-delete)="(/[^"?#]*)', response.text)
        for attribute, target in links:
            method = attribute.replace("href", "hx-get").removeprefix("hx-").upper()
            endpoint, _ = match(target, method)
            assert endpoint in routes_of(role), (path, target)
            if method == "GET" and endpoint not in seen and endpoint != "static" and "." not in target:
                seen.add(endpoint)
                waiting.append(target)
    assert len(seen) > 15


def test_a_role_holds_in_one_project_and_ends_at_once(app, team):
    projects.create(team.owner.db, "secret")
    client, token = signed_in(app, "Avi"), bearer(team.avi)
    assert "secret" not in client.get("/projects/default/").text
    assert [client.get(f"/projects/{name}/").status_code for name in ("secret", "missing")] == [403, 403]
    assert app.test_client().get("/api/projects/default/weights", headers=token).status_code == 200
    roles.grant(team.owner, team.avi.person, None)
    assert client.get("/projects/default/").status_code == 403
    assert app.test_client().get("/api/projects/default/weights", headers=token).status_code == 403
    assert "no role in any project" in client.get("/", follow_redirects=True).text


def test_whoever_makes_a_project_owns_it(app):
    client = signed_in(app, "Omer")
    assert client.post("/projects", data={"name": "mine"}).status_code == 303
    assert client.get("/projects/mine/people").status_code == 200


def test_only_an_adjudicator_adjudicates(app, team):
    body = {"document": add(team.owner, ONION), "spans": [[6, 9]], "pieces": ["בצל"], "how": "adjudicated"}
    answers = [
        app.test_client().post("/api/projects/default/decisions", json=body, headers=bearer(space))
        for space in (team.avi, team.judge)
    ]
    assert [answer.status_code for answer in answers] == [403, 201]


def test_one_person_alone_sees_one_quiet_way_in(client, space):
    for screen in ("", "review", "lint", "settings"):
        page = client.get(f"/projects/default/{screen}")
        assert not re.search("/(work|people|agreement|adjudication|account|sign-in)", page.text)
        assert ("/first-account" in page.text) == (screen == "settings")
        assert "Set-Cookie" not in page.headers
    assert client.get("/projects/default/work").status_code == 404
    Team.of(space)
    assert client.get("/projects/default/").status_code == 303
