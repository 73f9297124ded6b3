"""A data folder made by commit 8982c9c opens whole. `make_8982c9c.py` says what people did in it."""

import json
import shutil
import sqlite3
import tarfile
import time
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.server import run_duck
from tests.support.team import signed_in
from webapp.corpus.learned.labels import COLUMNS, label_rows
from webapp.corpus.library.projects import open_project
from webapp.corpus.scoring import learning_report
from webapp.corpus.storage import log
from webapp.corpus.storage.database import FILE_NAME, Store
from webapp.corpus.team import disputes, people, withdrawals
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker
from webapp.views.app import create_app

API, PAGES = "/api/projects/default", "/projects/default"
PRECIOUS = (
    *("assignments", "audit_items", "audits", "checkpoints", "comparisons", "credentials", "documents"),
    *("guidelines", "log", "people", "release_parts", "released_documents", "released_sentences"),
    *("releases", "roles", "rulings", "secret", "texts"),
)
SHADE, BINNED, OPENED, GOLD_TREEBANK, PLAIN_TREEBANK, UNDER_WAY = 2, 4, 5, 6, 7, 8
DISPUTED_START, ADJUDICATED_START = 26, 96


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(Path(__file__).with_name("8982c9c.tar.xz")) as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(folder)
    return folder


@pytest.fixture(scope="module")
def answers(released):
    """What that release answered, but for one change: no sentence starts where that is in dispute."""
    found = json.loads((released / "answers.json").read_text("utf-8"))
    for seen in found["documents"]:
        if seen["path"] == f"{API}/documents/{OPENED}":
            next(token for token in seen["document"]["tokens"] if token["start"] == DISPUTED_START).pop(
                "opens"
            )
    return found


@pytest.fixture
def old(released):
    with closing(sqlite3.connect(released / "data" / FILE_NAME)) as connection:
        yield connection


@pytest.fixture
def store(released, tmp_path):
    """As the server leaves it soon after it has started."""
    store = Store(shutil.copytree(released / "data", tmp_path / "data"))
    worker = Worker(store.db)
    worker.recover()
    worker.finish()
    return store


@pytest.fixture
def ask(client, answers):
    """Sends a request with the API token that the person had then."""

    def asked(person, path, method="GET", **body):
        answer = client.open(path, method=method, json=body or None, headers=answers["headers"][person])
        assert answer.status_code < 400, (path, answer.text)
        return answer

    return asked


def work_in(document):
    tokens = [
        (token["start"], token["end"], token.get("opens"), token["gold"], token["status"] == "excluded")
        for token in document["tokens"]
    ]
    return [document[field] for field in ("name", "title", "category", "date", "text")], tokens


def assert_work_is_kept(ask, answers):
    for seen in answers["documents"]:
        assert work_in(ask(seen["person"], seen["path"]).json) == work_in(seen["document"]), seen["path"]


def gold_of(ask, document, person="Orna"):
    tokens = ask(person, f"{API}/documents/{document}").json["tokens"]
    return ["|".join(token["gold"]) for token in tokens if token["gold"]]


def test_every_precious_row_is_kept(store, old):
    for table in PRECIOUS:
        rows = old.execute(f"SELECT * FROM {table}")
        columns = ", ".join(f"[{column[0]}]" for column in rows.description)
        assert set() < set(rows) <= set(store.db.rows(f"SELECT {columns} FROM {table}")), table


def test_everyone_sees_the_same_tokens_sentences_exclusions_and_gold(ask, answers):
    assert len(answers["documents"]) > 30
    assert_work_is_kept(ask, answers)


def test_the_weights_are_kept_and_the_model_is_learnt_again(ask, answers, store):
    for project, weights in answers["weights"].items():
        assert ask("Orna", f"/api/projects/{project}/weights").json == weights
    Worker(store.db).finish()
    assert learning_report.load(open_project(store.db)).gold_tokens > 0


def test_check_finds_nothing_to_mend_and_changes_no_work(store, ask, answers):
    checked = run_duck("check", "--data", store.folder)
    assert checked.stdout == "default: ok\nשני: ok\n", checked.stderr
    assert_work_is_kept(ask, answers)


def test_the_release_has_the_same_bytes(ask, old):
    parts = old.execute("SELECT content FROM release_parts ORDER BY number")
    assert ask("Orna", f"{API}/releases/v1").data == b"".join(part for (part,) in parts)


def test_people_sign_in_and_every_screen_shows_their_work(store):
    browser = signed_in(create_app(store), "Orna")
    shown = {
        "": ["onion", "under way", "waiting"],
        "adjudication": ["בצל", "שלוםעולם", "אולי שם עצם?"],
        "agreement": ["Avi", "Bat"],
        "assignments": ["opened", "under way"],
        "audit": ["Dayan"],
        "bin": ["binned"],
        f"documents/{SHADE}": ["ונרדמה"],
        "guidelines": ["ה הידיעה נחתכת תמיד."],
        "releases": ["v1"],
        "rulings": ["הצל של העץ"],
        **{path: [] for path in ("effect", "lint", "review", "search", "settings", "weights", "work")},
    }
    for path, texts in shown.items():
        page = browser.get(f"{PAGES}/{path}")
        assert page.status_code == 200, path
        assert [text for text in texts if text not in page.text and json.dumps(text) not in page.text] == []


def test_treebanks_keep_their_columns(ask):
    for document, noun in (GOLD_TREEBANK, "חתול"), (PLAIN_TREEBANK, "תינוק"):
        assert f"\t{noun}\t{noun}\tNOUN\t" in ask("Orna", f"{API}/export?document={document}").text
    assert gold_of(ask, PLAIN_TREEBANK) == []


def test_review_goes_on_and_old_actions_can_be_undone(ask, old):
    [item] = ask("Orna", f"{API}/queue?limit=1&document={SHADE}").json["items"]
    before, pieces = gold_of(ask, SHADE), item["candidates"][0]["pieces"]
    ask("Orna", f"{API}/decisions", "POST", document=SHADE, spans=item["spans"], pieces=pieces)
    assert set(gold_of(ask, SHADE)) == {*before, "|".join(pieces)}
    ask("Orna", f"{API}/undo", "POST", document=SHADE)
    assert gold_of(ask, SHADE) == before == ["מ|ה|צל", "ה|ערב"]

    [(withdrawal,)] = old.execute("SELECT action FROM log WHERE how = 'withdrawal'")
    ask("Dayan", f"{API}/decisions/{withdrawal}", "DELETE")
    assert gold_of(ask, SHADE) == ["י|שבנו", *before]
    assert "ו|הנדסה" in gold_of(ask, OPENED)
    ask("Dayan", f"{API}/undo", "POST", document=OPENED)
    assert "ו|הנדסה" not in gold_of(ask, OPENED)


def test_the_blind_document_can_be_finished_and_the_binned_one_restored(ask, store):
    assert (gold_of(ask, UNDER_WAY, "Avi"), gold_of(ask, UNDER_WAY)) == (["ב|ערב"], [])
    app = create_app(store)
    signed_in(app, "Bat").post(f"{PAGES}/work/{UNDER_WAY}", data={"finished": "1"})
    signed_in(app, "Orna").post(f"{PAGES}/bin/{BINNED}/restore")
    Worker(store.db).finish()
    assert gold_of(ask, UNDER_WAY) == ["ל|כפר"]
    assert gold_of(ask, BINNED) == ["ל|פח"]


def test_old_edits_are_labels_before_the_worker_has_run(released, tmp_path):
    db = Store(shutil.copytree(released / "data", tmp_path / "data")).db
    stored = db.rows(f"SELECT {', '.join(COLUMNS)} FROM labels")
    assert set(stored) == set(label_rows(log.select(db, "standing")))
    assert {row[COLUMNS.index("kind")] for row in stored} == set(log.LABEL_KINDS)


def test_an_old_adjudication_outlives_a_withdrawal_and_old_disputes_do_not(store):
    space = open_project(store.db)

    def questions():
        return [each.kinds for each in disputes.page(space, 20) if each.copy.id == OPENED]

    assert questions() == [["cuts"], ["sentence"], ["tokens"]]
    withdrawals.withdraw(space, withdrawals.Period(people.find(store.db, "Bat").id, 0, time.time() + 1))
    copy = open_copy(space, OPENED)
    starts = copy.sentence_starts(copy.tokens_under([(0, len(copy.text))]))
    assert (questions(), DISPUTED_START in starts, ADJUDICATED_START in starts) == ([], False, True)
