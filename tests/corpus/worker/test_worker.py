import io
import time

import pytest

from tests.support.store import ONION, SHADE, add, choose
from webapp.corpus.library import uploads
from webapp.corpus.storage import jobs
from webapp.corpus.storage.database import Database
from webapp.corpus.text import documents
from webapp.corpus.worker.runner import Worker


@pytest.fixture
def one_document_a_batch(monkeypatch):
    monkeypatch.setattr("webapp.corpus.library.uploads.SHORT_BATCH", 1)


def submit(space, texts):
    return uploads.submit_files(
        space, [(f"{n}.txt", io.BytesIO(text.encode())) for n, text in enumerate(texts)]
    )


def test_an_interrupted_import_resumes_where_it_was(space, store, one_document_a_batch):
    job = submit(space, [ONION, "", SHADE])
    Worker(space.db).step()
    assert len(documents.live(space)) == 1
    Worker(space.db).finish()
    finished = jobs.get(space, job)
    assert (finished.state, len(finished.result["documents"]), len(finished.result["errors"])) == (
        "done",
        2,
        1,
    )
    assert not list((store.folder / "uploads").iterdir())


def test_a_small_upload_overtakes_a_large_one(space, one_document_a_batch):
    large = submit(space, [f"מסמך מספר {n}" for n in range(9)])
    worker = Worker(space.db)
    worker.step()
    small = uploads.submit_text(space, SHADE)
    while not jobs.get(space, small).finished:
        worker.step()
    assert not jobs.get(space, large).finished


def test_a_failure_while_staging_shows_no_document_and_spares_later_jobs(space, monkeypatch):
    job = submit(space, [ONION])
    with monkeypatch.context() as patch:
        patch.setattr("webapp.corpus.text.counts.apply", lambda *_: 1 / 0)
        Worker(space.db).finish()
    assert (jobs.get(space, job).state, documents.live(space)) == ("failed", [])
    submit(space, [ONION])
    Worker(space.db).finish()
    assert space.db.column("SELECT state FROM documents") == ["live"]


def test_a_job_that_keeps_crashing_the_worker_is_given_up(space, one_document_a_batch):
    job = submit(space, [ONION, SHADE])
    Worker(space.db).step()
    for _ in range(jobs.MOST_CRASHES):
        assert not jobs.get(space, job).finished
        jobs.blame_crash(space.db)
    assert jobs.get(space, job).state == "failed"


def test_a_rebuild_that_gains_between_crashes_is_never_given_up(space, monkeypatch):
    monkeypatch.setattr("webapp.corpus.review.rescoring.BATCH_TOKENS", 1)
    monkeypatch.setattr(jobs, "MOST_CRASHES", 2)
    for number in range(6):
        add(space, f"{SHADE} {number}")
    space.db.run("DELETE FROM search_rows")
    job = jobs.enqueue(space, "rebuild")
    while not jobs.get(space, job).finished:
        Worker(space.db).step()
        jobs.blame_crash(space.db)
    assert jobs.get(space, job).state == "done"
    assert space.db.value("SELECT count(*) FROM search_rows") == 6


def test_an_idle_worker_looks_for_undone_work_only_after_someone_has_written(space, store):
    add(space, SHADE)
    worker, statements = Worker(Database(store)), []
    worker.recover()
    with worker.db.tracer(lambda sql, _: statements.append(sql)):
        worker.recover()
    assert not any("token_tables" in sql for sql in statements)
    space.db.run("DELETE FROM search_rows")
    worker.recover()
    assert [job.kind for job in jobs.under_way(space)] == ["rebuild"]


def test_the_worker_rests_after_following_the_log_and_then_takes_in_all_that_came(space):
    document, worker = add(space, SHADE), Worker(space.db)
    choose(space, document, "בצל")
    before = time.time()
    while worker.step(before):
        pass
    choose(space, document, "ה|צל")
    last = choose(space, document, "ב|צל", 1)
    assert not worker.step(before)
    worker.finish()
    assert space.db.value("SELECT followed FROM projects") == last
