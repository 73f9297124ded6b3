"""Runs jobs, and follows the log to keep the queue in order. It works in steps, most urgent first."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import suppress

from filelock import Timeout

from duckseg.errors import UserError
from duckseg.messages import Message, message_of
from webapp.corpus.library import corrections, filing, importing, projects, rebuilding, sheets, uploads
from webapp.corpus.quality import rejections, sampling
from webapp.corpus.quality.release import making
from webapp.corpus.review import rescoring
from webapp.corpus.review.rereading import job as rereading
from webapp.corpus.scoring import refits
from webapp.corpus.storage import jobs, log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.workspace import LOCAL_PERSON, Workspace, workspace_by_id
from webapp.corpus.team import assignments, blindness
from webapp.corpus.transfer import importing as project_import
from webapp.corpus.worker import following

_logger = logging.getLogger(__name__)
_REST = 0.25
"""Seconds between two rounds of following the log. A quick run of decisions then shares one round, and
seldom waits for its writes."""
_REST_WHILE_PEOPLE_WORK, _LONGEST_REST = 4, 2.5
"""If decisions came in during a round, the rest is this many times as long, up to these seconds."""

Steps = Iterator[float]
"""A job as it runs, yielding the share done."""


_IN_STEPS: dict[str, Callable[[Workspace, Job], Steps]] = {
    "correct": corrections.run,
    "sheet": sheets.run,
    "import": uploads.run,
    "import-project": project_import.run,
    "lift": blindness.run,
    "assign": assignments.run,
    "rebuild": lambda space, job: rebuilding.bring_up_to_date(space, job.progress),
    "lint": lambda space, _: rejections.check(space),
    "audit": sampling.draw,
    "release": making.make,
    "rescore": lambda space, job: rescoring.rescore_project(space, job.progress),
    "reread": lambda space, _: rereading.run(space),
}
_AT_ONCE: dict[str, Callable[[Workspace], str | None]] = {
    "erase": filing.erase_traces,
    "refit-weights": refits.refit_weights,
    "self-train": refits.self_train,
}
"""Each returns what to tell the user, and ends in the step that does its work."""


def _steps(space: Workspace, job: Job) -> Steps:
    if job.kind in _AT_ONCE:
        job.result["message"] = _AT_ONCE[job.kind](space)
    else:
        yield from _IN_STEPS[job.kind](space, job)


class Worker:
    def __init__(self, db: Database) -> None:
        self.db = db
        self._running: dict[int, tuple[Job, Steps]] = {}
        self._following: Iterator[None] | None = None
        self._followed_last = False
        self._rested_at = 0.0
        self._round = 0.0, 0
        """When the current round of following began, and the log's head then."""
        self._idle_at: tuple[int, int] | None = None
        self._recovered_at: int | None = None

    def recover(self) -> None:
        """Clears up, and queues what a crash or an upgrade left undone. It waits for no import."""
        uploads.discard_abandoned(self.db)
        following.request_rereading(self.db)  # The encoder may have been set up meanwhile.
        # This changes whenever another connection commits, and nothing else can leave work behind.
        version, is_first = self.db.value("PRAGMA data_version"), self._recovered_at is None
        if version == self._recovered_at:
            return
        with suppress(Timeout), self.db.store.bulk_lock.acquire(blocking=False):
            projects.sweep_unfinished(self.db)
            for project in self.db.column("SELECT id FROM projects"):
                space = workspace_by_id(self.db, project)
                importing.sweep_staged(space)
                last = jobs.last_finished(space, "rebuild")
                # What has failed is tried once more after each start, and not over and over.
                if (is_first or last is None or last.state != "failed") and rebuilding.outdated(space):
                    jobs.enqueue_once(space, "rebuild")
            self._recovered_at = version

    def step(self, now: float | None = None) -> bool:
        """Does a little work. False if there was none."""
        now = time.time() if now is None else now
        job = jobs.most_urgent(self.db, now)
        # Uploads go first and the encoder last; other jobs take turns with following the log.
        may_follow = job is None or job.kind == "reread" or (job.kind != "import" and not self._followed_last)
        self._followed_last = may_follow and now >= self._rested_at and self._follow()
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
                self._running[job.id] = job, _steps(space, job)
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
        jobs.fail(
            self.db,
            job,
            message_of(
                known or Message("{title} failed unexpectedly: {error!r}", title=job.title, error=error)
            ),
        )

    def _follow(self) -> bool:
        steps, self._following = self._following, None
        is_new = steps is None
        # With no write since a round that found nothing to do, another would find nothing too.
        writes = self.db.value("PRAGMA data_version"), self.db.conn.total_changes
        if is_new and writes == self._idle_at:
            return False
        if is_new:
            self._round = time.time(), log.head(self.db)
        steps = steps or following.keep_up(self.db)
        if next(steps, StopIteration) is not StopIteration:
            self._following = steps
        elif is_new:
            self._idle_at = writes
            return False
        else:
            began, head = self._round
            rest = _REST_WHILE_PEOPLE_WORK * (time.time() - began) * (log.head(self.db) != head)
            self._rested_at = time.time() + min(max(_REST, rest), _LONGEST_REST)
        return True
