"""Makes a project from its file. It is built under a name that nobody can ask for, and shows when whole."""

from collections.abc import Callable, Iterator, Mapping
from typing import IO, Any

import sqlite_utils
from more_itertools import constrained_batches

from duckseg.errors import Conflict, UserError
from duckseg.messages import Message, joined, message_of
from webapp.corpus.learned import weights
from webapp.corpus.library import projects, rebuilding, uploads
from webapp.corpus.review import rescoring
from webapp.corpus.scoring import learning
from webapp.corpus.storage import log, names
from webapp.corpus.storage.database import Database, StorageFault
from webapp.corpus.storage.jobs import Job
from webapp.corpus.storage.settings import Settings
from webapp.corpus.storage.workspace import Workspace, workspace_by_id
from webapp.corpus.text import batches, documents
from webapp.corpus.transfer import archive, checks
from webapp.corpus.transfer.tables import Table, tables_of

JOB = "import-project"
_CHARACTERS_AT_ONCE = 5 * rescoring.LONG_BATCH_TOKENS
_BYTES_AT_ONCE, _ROWS_AT_ONCE = 1_000_000, 500
_Ids = dict[str, dict[int, int]]
"""By table, each id of the file with the one that it has here."""


def submit(space: Workspace, file_name: str, file: IO[bytes], name: str) -> int:
    """Queues the import as a job of this project, and returns its id."""
    return uploads.submit(space, JOB, [(file_name, file)], {"name": name and _free_name(space.db, name)})


def run(space: Workspace, job: Job) -> Iterator[float]:
    """The job, in one step: the worker's other jobs could enter the lock that it holds."""
    [(file_name, _)] = job.payload["files"]
    made, message = import_project(space.db, file_name, uploads.content(space.db, job), job.payload["name"])
    job.result |= {"project": made.name, "message": message}
    yield from ()


def import_project(
    db: Database,
    file_name: str,
    data: bytes,
    name: str = "",
    renamed: Mapping[str, str] | None = None,
    on_progress: Callable[[float], None] = lambda _: None,
) -> tuple[Workspace, str]:
    """Returns the project, and what to tell the user. By default it keeps its name, and so do its people."""
    with db.store.bulk_lock:
        projects.sweep_unfinished(db)
        last_person = db.value("SELECT max(id) FROM people")
        try:
            with archive.opened(data) as source:
                checks.check(source)
                name = _free_name(db, name or source.execute("SELECT name FROM projects").fetchone()[0])
                people = _people(db, source, renamed or {})
                space = workspace_by_id(db, _copy(db, source, people))
            _derive(space, on_progress)
            with db.write():
                name = _free_name(db, name)
                db.run("DELETE FROM projects WHERE name = ?", name)
                db.run("UPDATE projects SET name = ? WHERE id = ?", name, space.project)
        except BaseException as error:
            projects.sweep_unfinished(db)
            db.run("DELETE FROM people WHERE id > ? AND password IS NULL", last_person)
            if not isinstance(error, Exception) or isinstance(error, Conflict | StorageFault):
                raise
            raise db.store.explain(error) or _refusal(file_name, error) from error
    return space.reopened(), _message(db, name, people, last_person)


def _refusal(file_name: str, error: Exception) -> UserError:
    """A file can be wrong in any way, and then any kind of error may come of it."""
    cause = message_of(error)
    if not isinstance(error, UserError):
        cause = Message("it is damaged ({error})", error=cause if len(cause) <= 200 else cause[:200])
    return UserError(Message("{file}: {cause}", file=file_name, cause=cause))


def _free_name(db: Database, name: str) -> str:
    """The default project exists by itself, so it may be replaced while nothing was ever put in it."""
    name = projects.DEFAULT if name.lower() == projects.DEFAULT else names.checked(name)
    taken = projects.id_of(db, name)
    used = (
        f"SELECT 1 FROM {table} WHERE project = ?"
        for table in ("documents", "releases", "rulings", "roles", "jobs")
    )
    if taken and (
        name != projects.DEFAULT
        or workspace_by_id(db, taken).settings != Settings()
        or db.value("SELECT model FROM projects WHERE id = ?", taken)
        or db.value("SELECT text FROM guidelines WHERE project = ?", taken)
        not in (None, projects.starting_guidelines())
        or any(db.value(sql, taken) for sql in used)
    ):
        raise Conflict(
            Message("There is already a project '{name}'. Give the new one another name.", name=name)
        )
    return name


def _people(db: Database, source: sqlite_utils.Database, renamed: Mapping[str, str]) -> dict[int, int]:
    """A name that is known here is that person. Anyone else comes with no password, as if removed."""
    theirs = dict(source.execute("SELECT id, name FROM people"))
    if unknown := set(renamed) - set(theirs.values()):
        raise UserError(
            Message(
                "nobody in it is called '{unknown}'; it has {names}",
                unknown=min(unknown),
                names=", ".join(theirs.values()),
            )
        )
    found: dict[int, int] = {}
    with db.write():
        for id, name in theirs.items():
            name = names.checked(renamed.get(name, name))
            person = db.value("SELECT id FROM people WHERE name = ?", name) or db.insert("people", name=name)
            if person in found.values():
                raise UserError(Message("two of its people would both be '{name}'", name=name))
            found[id] = person
    return found


def _copy(db: Database, source: sqlite_utils.Database, people: dict[int, int]) -> int:
    """Copies the rows under new ids, in short transactions. Returns the project's id."""
    tables, [project] = tables_of(source), source.execute("SELECT id FROM projects").fetchone()
    ids: _Ids = {"people": people, "log": _reserve_entries(db, source, tables), "adaptations": {0: 0}}
    db.run_many("INSERT OR IGNORE INTO models VALUES (?, ?)", source.execute("SELECT * FROM models"))
    fixed: dict[str, dict[str, object]] = {
        # The worker is to find nothing to do in it yet.
        "projects": {
            "name": projects.UNFINISHED,
            "followed": log.head(db),
            "changes": 0,
            "changes_learnt": 0,
        },
        "releases": {"job": 0},
    }
    for table in (table for name, table in tables.items() if name not in ("people", "models")):
        rows = source.execute(table.select(), [project])
        for batch in constrained_batches(rows, _BYTES_AT_ONCE, _ROWS_AT_ONCE, _size, strict=False):
            with db.write():
                for row in batch:
                    _insert(
                        db, table, dict(zip(table.columns, row, strict=True)) | fixed.get(table.name, {}), ids
                    )
    return ids["projects"][project]


def _size(row: tuple[Any, ...]) -> int:
    return sum(len(value) for value in row if isinstance(value, str | bytes))


def _insert(db: Database, table: Table, row: dict[str, Any], ids: _Ids) -> None:
    for column, parent in table.parents.items():
        if row[column] is not None:
            row[column] = ids[parent][row[column]]
    old = row["id"] if table.columns.get("id") is int else None
    if old is not None:
        row["id"] = ids["log"][old] if table.name == "log" else None
    new = db.conn.execute(table.insert(), list(row.values())).lastrowid
    if old is not None and new:
        ids.setdefault(table.name, {})[old] = new


def _reserve_entries(db: Database, source: sqlite_utils.Database, tables: dict[str, Table]) -> dict[int, int]:
    """New log ids in the same order, also for entries that are only named, such as an erased action's."""
    named = [
        f'SELECT "{column}" FROM {table.name} WHERE "{column}" NOT NULL'
        for table in tables.values()
        for column, parent in table.parents.items()
        if parent == "log"
    ]
    old = [id for (id,) in source.execute(" UNION ".join(["SELECT id FROM log", *named]) + " ORDER BY 1")]
    with db.write():
        head = log.head(db)
        db.run("DELETE FROM sqlite_sequence WHERE name = 'log'")
        db.run("INSERT INTO sqlite_sequence VALUES ('log', ?)", head + len(old))
    return {id: new for new, id in enumerate(old, head + 1)} | {0: 0}


def _derive(space: Workspace, on_progress: Callable[[float], None]) -> None:
    def length(header: documents.Header) -> int:
        return len(documents.text_of(space.db, header.id))

    weights.recompute(space)
    headers, done = documents.live(space), 0
    for batch in batches.by_size(headers, length, _CHARACTERS_AT_ONCE):
        rebuilding.rebuild(space, batch)
        done += len(batch)
        on_progress(0.6 * done / len(headers))
    learning.learn(space.reopened())
    for share in rescoring.rescore_project(space.reopened(), batch=rescoring.LONG_BATCH_TOKENS):
        on_progress(0.6 + 0.4 * share)


def _message(db: Database, name: str, people: dict[int, int], last_person: int) -> str:
    def listed(ids: list[int]) -> str:
        return ", ".join(sorted(db.value("SELECT name FROM people WHERE id = ?", id) for id in ids))

    parts = [Message("Made the project '{name}'.", name=name)]
    if known := [id for id in people.values() if id <= last_person]:
        parts.append(Message("Taken to be the people of these names here: {names}.", names=listed(known)))
    if new := [id for id in people.values() if id > last_person]:
        parts.append(
            Message(
                "New here, with no password until their accounts are restored: {names}.", names=listed(new)
            )
        )
    return joined(" ", parts)
