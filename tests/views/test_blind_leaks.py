"""Whatever a colleague does in a blind document, every answer that others get stays the same."""

import re

import pytest

from tests.support.store import ONION, SHADE, add, choose, spans_of
from tests.support.team import join, signed_in
from webapp.corpus.library import maintenance
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.team import blindness
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

QUERIES = (
    "",
    "document={}&at=6",
    "document={}&at=10&format=jsonl",
    "format=tsv&limit=200",
    "format=jsonl&gold_only=1",
    "only=unsure",
    "stem=צל",
    "prefix=ב&status=gold",
    "form=שוק&of=stem",
)
# The log's head tells that someone did something, somewhere: never what.
REVISION = re.compile(r'revision"?[=:]"?\d+')


def answers(client, document):
    found = {}
    for rule in client.application.url_map.iter_rules():
        if "GET" in rule.methods and rule.endpoint != "static":
            path = rule.rule.replace("<project>", "default").replace("<int:document>", str(document))
            for query in QUERIES:
                url = f"{re.sub('<[^>]+>', '1', path.replace('<kind>', 'all'))}?{query.format(document)}"
                for headers in ({}, {"HX-Request": "true"})[: 1 if "/api/" in url else 2]:
                    response = client.get(url, headers=headers)
                    assert response.status_code < 500, url
                    found[url, bool(headers)] = response.status_code, REVISION.sub("", response.text)
    return found


def colleague_works(bat, document):
    def at(word):
        return spans_of(bat, document, word)[:1]

    for reading, occurrence in (("ב|צל", 0), ("ב|צל", 1), ("הב|צל", 0), ("ו|ב|צל", 0), ("ב|ש|מן", 0)):
        choose(bat, document, reading, occurrence)
    undo.undo_last(bat)
    for kind in ("unsure", "note", "typo"):
        decisions.remark(bat, kind, document, at("חריף"), "a secret")
    edits.edit(bat, "split", document, at("בשוק"), ["ב", "שוק"])
    edits.edit(bat, "split-sentence", document, at("ובצל"))
    edits.edit(bat, "exclude", document, at("למרק"))


@pytest.mark.parametrize("watcher", ["Avi", "Gil"])
def test_no_answer_changes_until_the_document_is_opened(store, team, watcher):
    join(team.owner, "Gil")
    choose(team.owner, add(team.owner, SHADE, "open"), "ב|צל")
    document, worker = team.make_blind(add(team.owner, ONION)), Worker(store.db)
    choose(team.avi, document, "בצל")
    client = signed_in(create_app(store), watcher)

    def catch_up():
        # Deriving everything again puts all copies through the model together.
        maintenance.rebuild_project(team.owner.reopened(), lambda _: None)
        client.get("/projects/default/lint")
        worker.finish()

    catch_up()
    before = answers(client, document)
    assert sum(status == 200 for status, _ in before.values()) > 300

    def changed():
        return [url for url, answer in answers(client, document).items() if answer != before[url]]

    colleague_works(team.bat, document)
    worker.finish()
    assert not changed()
    catch_up()
    assert not changed()

    blindness.lift(team.judge, document)
    assert len(changed()) > 50


def test_a_colleagues_choice_causes_no_conflict_and_cannot_be_undone(store, team):
    document, client = team.make_blind(add(team.owner, ONION)), signed_in(create_app(store), "Avi")
    theirs = choose(team.bat, document, "ב|צל")
    body = {"document": document, "spans": [[6, 9]], "pieces": ["בצל"], "revision": 0}
    response = client.post("/api/projects/default/decisions", json=body)
    assert (response.status_code, response.json["moved"]) == (201, [])
    assert client.delete(f"/api/projects/default/decisions/{theirs}").status_code == 404


def test_a_hidden_suggestion_shows_nowhere(store, team):
    document = team.make_blind(add(team.owner, ONION), hidden_from=1)
    hidden, shown = (signed_in(create_app(store), name) for name in ("Avi", "Bat"))
    api = "/api/projects/default"
    for client, is_even in ((hidden, True), (shown, False)):
        tokens = client.get(f"{api}/documents/{document}").json["tokens"]
        items = client.get(f"{api}/queue").json["items"]
        assert all(len({one["p"] for one in each["candidates"]}) == 1 for each in tokens + items) == is_even
        assert client.get(f"{api}/export").status_code == (403 if is_even else 200)
    assert not hidden.get(f"{api}/search?prefix=ב").json["items"]
