"""Runs jobs, and follows the log to keep the queue in order. It works in steps, most urgent first."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from filelock import Timeout

from webapp.corpus.library import filing, importing, rebuilding, uploads
from webapp.corpus.quality import rejections, releasing, sampling
from webapp.corpus.review import rescoring
from webapp.corpus.scoring import refits
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import LOCAL_PERSON, Workspace, workspace_by_id
from webapp.corpus.team import assignments, blindness
from webapp.errors import NotFound, UserError

_logger = logging.getLogger(__name__)
_FOLLOWED_AT_ONCE = 500
_REFIT_EVERY = 100

Steps = Iterator[float]
"""A job as it runs, yielding the share done."""


def _in_one_step(work: Callable[[Workspace], str | None]) -> Callable[[Workspace, Job], Steps]:
    def steps(space: Workspace, job: Job) -> Steps:
        job.result["message"] = work(space)
        # It ends in the same step, or a crash before its next turn would have it all done again.
        yield from ()

    return steps


_JOBS: dict[str, Callable[[Workspace, Job], Steps]] = {
    "import": uploads.run,
    "lift": blindness.run,
    "assign": assignments.run,
    "erase": _in_one_step(filing.erase_traces),
    "rebuild": lambda space, _: rebuilding.apply_settings(space),
    "lint": lambda space, _: rejections.check(space),
    "audit": sampling.draw,
    "release": releasing.make,
    "rescore": lambda space, job: rescoring.rescore_project(space, job.progress),
    "refit-weights": _in_one_step(refits.refit_weights),
    "refit-model": _in_one_step(refits.refit_model),
    "self-train": _in_one_step(refits.self_train),
}


class Worker:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._running: dict[int, tuple[Job, Steps]] = {}
        self._following: Iterator[None] | None = None
        self._followed_last = False

    def recover(self, retry_failed: bool = True) -> None:
        """Clears up, and queues what a crash or an upgrade left undone. It waits for no import."""
        uploads.discard_abandoned(self.db)
        with suppress(Timeout), self.db.store.bulk_lock().acquire(blocking=False):
            for project in self.db.column("SELECT id FROM projects"):
                space = workspace_by_id(self.db, project)
                importing.sweep_staged(space)
                kind = "rebuild" if rebuilding.stale_documents(space) else "rescore"
                last = jobs.last_finished(space, kind)
                is_hopeless = last is not None and last.state == "failed" and not retry_failed
                if not is_hopeless and (kind == "rebuild" or rescoring.has_unscored(space)):
                    jobs.enqueue_once(space, kind)

    def step(self, now: float | None = None) -> bool:
        """Does a little work. False if there was none."""
        job = jobs.most_urgent(self.db, time.time() if now is None else now)
        # Uploads go first; other jobs take turns with following the log.
        may_follow = job is None or (job.kind != "import" and not self._followed_last)
        self._followed_last = may_follow and self._follow()
        if job and not self._followed_last:
            self._advance(job)
        return self._followed_last or job is not None

    def finish(self) -> None:
        """Works until nothing is left, jobs that are not due yet included."""
        while self.step(math.inf):
            pass

    def _advance(self, job: Job) -> None:
        try:
            if job.id not in self._running:
                job.state = "running"
                space = workspace_by_id(self.db, job.project, job.payload.get("person", LOCAL_PERSON))
                self._running[job.id] = job, _JOBS[job.kind](space, job)
            job, steps = self._running[job.id]
            jobs.save(self.db, job)
            progress = next(steps, None)
            if progress is None:
                job.state = (
                    "failed" if job.result.get("errors") and not job.result.get("documents") else "done"
                )
            job.progress = 1 if progress is None else progress
            jobs.save(self.db, job)
        except Exception as error:
            self._running.pop(job.id, None)
            self._give_up(job, error)
        if job.finished:
            self._running.pop(job.id, None)
            uploads.discard(self.db, job)

    def _give_up(self, job: Job, error: Exception) -> None:
        known = error if isinstance(error, UserError) else self.db.store.explain(error)
        if known is None:
            _logger.exception("%s failed", job.title)
        # What a rolled-back transaction had added to the result never happened.
        job.result = jobs.stored_result(self.db, job.id)
        jobs.fail(self.db, job, str(known or f"{job.title} failed unexpectedly: {error!r}"))

    def _follow(self) -> bool:
        if self._following is None:
            project = self.db.value(
                "SELECT id FROM projects"
                " WHERE followed < (SELECT max(id) FROM log WHERE project = projects.id)"
                " ORDER BY followed"
            )
            if project is None:
                return False
            self._following = _catch_up(workspace_by_id(self.db, project))
        steps, self._following = self._following, None
        with suppress(NotFound):
            if next(steps, StopIteration) is not StopIteration:
                self._following = steps
        return True


def _catch_up(space: Workspace) -> Iterator[None]:
    db = space.db
    followed = db.value("SELECT followed FROM projects WHERE id = ?", space.project)
    entries = log.select(
        db, "log WHERE project = ? AND id > ? ORDER BY id LIMIT ?", space.project, followed, _FOLLOWED_AT_ONCE
    )
    if not entries:
        return
    try:
        yield from rescoring.follow(space, [entry for entry in entries if entry.how != "imported"])
    except Exception as error:
        if db.store.explain(error):
            raise
        # Stored scores may lag, but one bad entry must not stop the worker for good.
        _logger.exception("Rescoring after a decision failed")
    with db.write():
        db.run("UPDATE projects SET followed = ? WHERE id = ?", entries[-1].id, space.project)
        if entries[-1].id // _REFIT_EVERY > followed // _REFIT_EVERY:
            # The weights have drifted for every form, and there is new gold to learn from.
            jobs.enqueue_once(
                space, "refit-model" if space.settings.method == "best" else "rescore", jobs.REFIT_DELAY
            )
