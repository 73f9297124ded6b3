"""The table of background jobs."""

import json
import time
from dataclasses import dataclass
from typing import Any

from duckseg.errors import NotFound
from duckseg.messages import Message, packed, unpacked
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace

KINDS = {
    "correct": Message("Changing the text"),
    "sheet": Message("Reading the sheet"),
    "import": Message("Importing"),
    "import-project": Message("Importing a project"),
    "lift": Message("Opening blind documents"),
    "assign": Message("Assigning documents"),
    "erase": Message("Emptying the bin"),
    "rebuild": Message("Bringing documents up to date"),
    "lint": Message("Checking the gold"),
    "audit": Message("Drawing the sample"),
    "release": Message("Making the release"),
    "refit-weights": Message("Refitting the weights"),
    "self-train": Message("Self-training"),
    "rescore": Message("Reordering the queue"),
    "reread": Message("Rereading doubtful words"),
}
"""Most urgent first, each with what the page calls it."""
REFIT_DELAY = 20
"""Seconds that an automatic refit waits, so that one serves a run of changes."""
MOST_CRASHES = 20
"""In a row, with no progress between them."""
UNFINISHED = "state IN ('queued', 'running')"
_REPORT_SECONDS = 30 * 24 * 3600
_MOST_REPORTS = 10
_COLUMNS = "id, project, kind, state, progress, payload, result"


@dataclass
class Job:
    """A row of `jobs`. Its `state` is queued, running, done or failed."""

    id: int
    project: int
    kind: str
    state: str
    progress: float
    payload: dict[str, Any]
    result: dict[str, Any]
    """What it has done so far, which is also where it resumes."""

    @property
    def title(self) -> str:
        return KINDS[self.kind]

    @property
    def finished(self) -> bool:
        return self.state in ("done", "failed")


def _select(db: Database, clauses: str, *parameters: object) -> list[Job]:
    rows = db.rows(f"SELECT {_COLUMNS} FROM jobs WHERE {clauses}", *parameters)
    return [Job(*[*row[:5], json.loads(row[5]), json.loads(row[6], object_hook=unpacked)]) for row in rows]


def enqueue(space: Workspace, kind: str, payload: dict[str, Any] | None = None, delay: float = 0) -> int:
    """Adds a job that is due in `delay` seconds, and returns its id."""
    stored = to_json({"person": space.person, **(payload or {})})
    return space.db.insert("jobs", project=space.project, kind=kind, due=time.time() + delay, payload=stored)


def enqueue_once(space: Workspace, kind: str, delay: float = 0) -> int:
    """Like `enqueue`, but reuses a job of this kind that has not started yet."""
    with space.db.write():
        waiting: int | None = space.db.value(
            "SELECT id FROM jobs WHERE state = 'queued' AND project = ? AND kind = ?", space.project, kind
        )
        if waiting is None:
            return enqueue(space, kind, delay=delay)
        space.db.run("UPDATE jobs SET due = min(due, ?) WHERE id = ?", time.time() + delay, waiting)
        return waiting


def get(space: Workspace, job: int) -> Job:
    found = _select(space.db, "id = ? AND project = ?", min(job, 2**62), space.project)
    if not found:
        raise NotFound(Message("There is no job {job}.", job=job))
    return found[0]


def under_way(space: Workspace) -> list[Job]:
    """The project's jobs that are running or due, oldest first."""
    return _select(
        space.db, f"{UNFINISHED} AND project = ? AND due <= ? ORDER BY id", space.project, time.time()
    )


def is_under_way(space: Workspace, kind: str) -> bool:
    sql = f"SELECT 1 FROM jobs WHERE {UNFINISHED} AND project = ? AND kind = ? AND due <= ?"
    return bool(space.db.value(sql, space.project, kind, time.time()))


def last_finished(space: Workspace, kind: str, since: float = 0) -> Job | None:
    """The latest job of this kind that succeeded or failed at or after the time `since`."""
    clauses = (
        "state IN ('done', 'failed') AND project = ? AND kind = ? AND stepped >= ? ORDER BY id DESC LIMIT 1"
    )
    return next(iter(_select(space.db, clauses, space.project, kind, since)), None)


def unread_reports(space: Workspace, kind: str) -> list[Job]:
    """The latest finished jobs with errors or notes that nobody has dismissed, newest first."""
    clauses = (
        "state IN ('done', 'failed') AND project = ? AND kind = ? AND stepped >= ?"
        " AND json_extract(result, '$.dismissed') IS NULL"
        " AND (json_array_length(result, '$.errors') OR json_array_length(result, '$.notes'))"
        " ORDER BY id DESC LIMIT ?"
    )
    return _select(space.db, clauses, space.project, kind, time.time() - _REPORT_SECONDS, _MOST_REPORTS)


def dismiss(space: Workspace, job: int) -> None:
    """Hides a finished job's report."""
    space.db.run(
        "UPDATE jobs SET result = json_set(result, '$.dismissed', 1) WHERE id = ?", get(space, job).id
    )


def most_urgent(db: Database, now: float) -> Job | None:
    """The job to work on next, by the order of `KINDS`.

    Imports take turns, so that a small upload overtakes a large one. So do projects with the encoder.
    """
    order = "ORDER BY iif(kind IN ('import', 'reread'), stepped, 0), id"
    rows = db.rows(f"SELECT id, kind FROM jobs WHERE {UNFINISHED} AND due <= ? {order}", now)
    if not rows:
        return None
    job, _ = min(rows, key=lambda row: list(KINDS).index(row[1]))
    return next(iter(_select(db, "id = ?", job)), None)


def save(db: Database, job: Job) -> None:
    """Stores the job's state. Progress never goes back, and a gain resets the count of crashes."""
    db.run(
        "UPDATE jobs SET state = ?1, progress = max(progress, ?2), result = ?3, stepped = ?4,"
        " crashes = crashes * (?2 <= progress) WHERE id = ?5",
        *(job.state, job.progress, to_json(packed(job.result)), time.time(), job.id),
    )


def stored_result(db: Database, job: int) -> dict[str, Any]:
    stored = db.value("SELECT result FROM jobs WHERE id = ?", job) or "{}"
    result: dict[str, Any] = json.loads(stored, object_hook=unpacked)
    return result


def blame_crash(db: Database) -> None:
    """Counts a crash of the worker against the running job, which fails at `MOST_CRASHES`."""
    running = _select(db, "state = 'running' ORDER BY stepped DESC LIMIT 1")
    with db.write():
        for job in running:
            crashes = db.value("UPDATE jobs SET crashes = crashes + 1 WHERE id = ? RETURNING crashes", job.id)
            if crashes >= MOST_CRASHES:
                fail(
                    db,
                    job,
                    Message("The work crashed again and again; a file may be too much for this machine."),
                )


def fail(db: Database, job: Job, message: str) -> None:
    job.state = "failed"
    job.result.setdefault("errors", []).append(message)
    save(db, job)
