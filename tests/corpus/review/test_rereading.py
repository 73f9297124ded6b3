"""`thorough` in a project."""

import io
import threading
from dataclasses import replace

import numpy as np
import pytest
from click.testing import CliRunner

from duckseg.methods.thorough import loading
from duckseg.model import Model
from duckseg.pipeline import segment
from duckseg.text.document import Document
from tests.support.encoder import HOMOGRAPHS
from tests.support.store import ONION, SHADE, add, choose, spans_of
from webapp.cli import duck
from webapp.corpus.library import corrections, filing, maintenance, projects, uploads
from webapp.corpus.library.model_export import model_bytes
from webapp.corpus.review import edits, rescoring
from webapp.corpus.review.rereading import job, status
from webapp.corpus.scoring import learning_report
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage import jobs
from webapp.corpus.text import documents
from webapp.corpus.text.copies import open_copy
from webapp.corpus.worker.runner import Worker

NEVER_RESTING = float("inf")


def configured(space, **changes):
    return projects.configure(space.reopened(), replace(space.reopened().settings, **changes))


def finish(space):
    Worker(space.db).finish()


@pytest.fixture
def asked(tiny_encoder, monkeypatch):
    """Every passage that the encoder is asked about. Each step of the worker reads one."""
    ask, found = loading.load(tiny_encoder), []
    monkeypatch.setattr(loading, "load", lambda _: lambda passages: found.extend(passages) or ask(passages))
    monkeypatch.setattr(job, "_FEWEST_PASSAGES", 1)
    monkeypatch.setattr(job, "_MOST_PASSAGES", 1)
    return found


@pytest.fixture
def project(space, asked):
    return configured(space, method="thorough")


def probabilities(space, document):
    copy = open_copy(space.reopened(), document)
    return score(space.reopened(), copy, np.arange(len(copy))).probabilities


def read_a_little(space, asked, passages=1):
    worker, wanted = Worker(space.db), len(asked) + passages
    while len(asked) < wanted:
        assert worker.step(NEVER_RESTING)
    return worker


def errors_left(space):
    return space.db.value("SELECT total(errors) FROM queue")


def assert_the_queue_is_current(space):
    stored = errors_left(space)
    list(rescoring.rescore_project(space.reopened()))
    assert stored == pytest.approx(errors_left(space), abs=1e-3)


@pytest.mark.parametrize("suffixes", [True, False])
def test_once_done_the_project_cuts_as_its_exported_model_does(project, suffixes):
    project = configured(project, suffixes=suffixes)
    texts = [Document("a", HOMOGRAPHS), Document("b", SHADE), Document("c", ONION, variety="rabbinic")]
    ids = [add(project, each.text, each.id, variety=each.variety) for each in texts]
    before = probabilities(project, ids[0])
    choose(project, ids[1], "ב|צל")
    finish(project)
    model = Model.load(io.BytesIO(model_bytes(project.reopened())))
    assert model.method == "thorough" and len(model.reranker.keys)
    results = list(segment(texts, model=model))
    for number in (0, 2):
        assert probabilities(project, ids[number]) == pytest.approx(results[number].probabilities, abs=0.005)
    assert np.abs(before - results[0].probabilities).max() > 0.3
    assert status.of(project.reopened()).share == 1 and not jobs.under_way(project)


def test_the_greatest_doubts_come_first_and_the_queue_follows_each_step(project, asked):
    add(project, SHADE), add(project, HOMOGRAPHS)
    job.plan_all(project)
    unread, tops = errors_left(project), []
    for _ in job.run(project):
        tops.append(project.db.value("SELECT max(top) FROM rereadings"))
        assert_the_queue_is_current(project)
    assert len(tops) == len(asked) > 4 and tops[-1] == 0
    assert len(set(tops)) == len(tops) and tops == sorted(tops, reverse=True)
    assert abs(errors_left(project) - unread) > 0.1


def test_it_resumes_after_a_crash_and_reads_nothing_twice(project, asked, monkeypatch):
    add(project, HOMOGRAPHS)
    read_a_little(project, asked)
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(rescoring, "rescore", lambda *_: 1 / 0)
        next(job.run(project))
    assert 0 < status.of(project).share < 1
    next(job.run(project))
    assert_the_queue_is_current(project)
    finish(project)
    assert status.of(project).share == 1
    assert len(asked) == len({each.key() for each in asked})


def test_uploads_and_learning_go_first(project, asked):
    document = add(project, HOMOGRAPHS)
    worker = read_a_little(project, asked)
    upload = uploads.submit_text(project, SHADE)
    choose(project, document, "ב|צל")
    while not jobs.get(project, upload).finished or learning_report.is_behind(project):
        worker.step(NEVER_RESTING)
    assert len(asked) == 1 and status.of(project).is_under_way


def test_an_upload_does_not_wait_for_the_encoder_to_load(project, asked, monkeypatch):
    load, started, may_end = loading.load, threading.Event(), threading.Event()
    monkeypatch.setattr(
        loading, "load", lambda adapter: started.set() or (may_end.wait(60) and load(adapter))
    )
    monkeypatch.setattr(job, "_STEP_SECONDS", 0.01)
    add(project, HOMOGRAPHS)
    worker = Worker(project.db)
    while not started.is_set():
        assert worker.step(NEVER_RESTING)
    upload = uploads.submit_text(project, SHADE)
    while not jobs.get(project, upload).finished:
        worker.step(NEVER_RESTING)
    assert not asked
    may_end.set()
    worker.finish()
    assert status.of(project).share == 1


def test_a_check_the_bin_and_a_spell_as_best_lose_no_answer(space, asked):
    document = add(space, HOMOGRAPHS)
    as_best, best_errors = probabilities(space, document), errors_left(space)
    project = configured(space, method="thorough")
    finish(project)
    reread, count = probabilities(project, document), len(asked)
    assert maintenance.rebuild_project(project, lambda _: None) == []
    assert_the_queue_is_current(project)
    filing.delete(project, document)
    finish(project)
    filing.restore(project, document)
    finish(configured(project, method="best"))
    assert np.array_equal(probabilities(project, document), as_best)
    assert errors_left(project) == pytest.approx(best_errors)
    finish(configured(project, method="thorough"))
    assert np.array_equal(probabilities(project, document), reread) and len(asked) == count


def test_switching_to_best_stops_the_encoder(project, asked):
    add(project, HOMOGRAPHS)
    worker = read_a_little(project, asked)
    configured(project, method="best")
    worker.finish()
    assert len(asked) == 1 and not jobs.under_way(project)


def test_an_edit_has_only_its_own_sentence_read_again(project, asked):
    document = add(project, HOMOGRAPHS)
    finish(project)
    count = len(asked)
    edits.edit(project, "join", document, spans_of(project, document, "קרים"))
    assert np.isfinite(probabilities(project, document)).all()
    finish(project)
    assert 0 < len(asked) - count < count / 2 and any("קרים." in each.forms for each in asked[count:])
    kept = probabilities(project, document)
    project.db.run("DELETE FROM rereadings")
    finish(project)
    assert probabilities(project, document) == pytest.approx(kept, abs=1e-4)


def test_a_new_version_has_only_its_changed_sentence_read_again(project, asked):
    document = add(project, HOMOGRAPHS)
    finish(project)
    count = len(asked)
    corrections.mend(project, document, spans_of(project, document, "קרים")[0], "צוננים")
    finish(project)
    assert 0 < len(asked) - count < count / 2
    [header] = documents.live(project)
    kept = probabilities(project, header.id)
    assert_the_queue_is_current(project)
    project.db.run("DELETE FROM rereadings")
    finish(project)
    assert probabilities(project, header.id) == pytest.approx(kept, abs=1e-4)


def test_answers_for_other_lists_never_count(project):
    document = add(project, HOMOGRAPHS)
    finish(project)
    project = configured(project, suffixes=False)
    [best] = segment([Document("", HOMOGRAPHS)], "best", affixes=project.affixes)
    assert probabilities(project, document) == pytest.approx(best.probabilities, abs=0.005)


def test_blind_copies_keep_the_answers_that_they_started_with(project, team, asked):
    document = add(project, HOMOGRAPHS)
    unread = probabilities(project, document)
    read_a_little(project, asked, 2)
    at_the_start = probabilities(project, document)
    assert np.abs(unread - at_the_start).max() > 0.05
    team.make_blind(document)
    finish(project)
    reread = probabilities(project, document)
    maintenance.rebuild_project(project, lambda _: None)
    for annotator in (team.avi, team.bat):
        assert probabilities(annotator, document) == pytest.approx(at_the_start, abs=1e-4)
    team.finish(document)
    assert not documents.find(project, document).blind
    assert np.array_equal(probabilities(team.avi, document), reread)
    assert project.db.column("SELECT annotator FROM rereadings") == [0]


def test_without_the_encoder_it_says_so_and_goes_on_as_best_until_there_is_one(
    project, client, asked, monkeypatch, tmp_path
):
    with monkeypatch.context() as patch:
        patch.setenv("DUCK_ENCODER", str(tmp_path / "nothing"))
        document, worker = add(project, HOMOGRAPHS), Worker(project.db)
        worker.finish()
        worker.recover()
        [best] = segment([Document("", HOMOGRAPHS)], "best")
        assert probabilities(project, document) == pytest.approx(best.probabilities, abs=0.005)
        for page in ("", "settings"):
            assert "goes on as best" in client.get(f"/projects/default/{page}").text
    worker.recover()
    worker.finish()
    assert "has reread all" in client.get("/projects/default/").text


def test_a_failure_is_shown_and_is_tried_again_later(project, client, monkeypatch):
    add(project, HOMOGRAPHS)
    with monkeypatch.context() as patch:
        patch.setattr(loading, "load", lambda _: bytearray(2**60))
        finish(project)
    assert "MemoryError" in client.get("/projects/default/settings").text
    finish(project)
    assert status.of(project).done == 0
    project.db.run("UPDATE jobs SET stepped = stepped - 3600")
    finish(project)
    assert status.of(project).share == 1


def test_the_import_command_rereads_where_no_server_does(project, store, tmp_path):
    (tmp_path / "a.txt").write_text(HOMOGRAPHS, "utf-8")
    result = CliRunner().invoke(duck, ["import", str(tmp_path / "a.txt"), "--data", str(store.folder)])
    assert result.exit_code == 0 and status.of(project).share == 1
