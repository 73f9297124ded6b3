"""How far people are with their assignments. It counts decisions, and never tells what they were."""

import threading
from collections.abc import Hashable
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from cachetools import LRUCache, cached
from more_itertools import map_reduce

from webapp.corpus.library.listing import DocumentList
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import token_tables
from webapp.corpus.text.documents import SHARED

_TASKS = """
    FROM assignments
    CROSS JOIN documents ON documents.id = assignments.document
    CROSS JOIN token_tables INDEXED BY token_table_sizes
        ON token_tables.document = documents.id AND token_tables.annotator = iif(blind, person, 0)
    LEFT JOIN queue ON queue.document = documents.id AND queue.annotator = token_tables.annotator
    WHERE documents.project = ? AND state = 'live'
"""
_WAS_BLIND = "NOT blind AND (SELECT count(*) FROM assignments AS pair WHERE pair.document = documents.id) > 1"
_OUT_OF_QUEUE = "ambiguous - coalesce(open, ambiguous)"
_CACHED_TASKS = 100_000


class Task(NamedTuple):
    """One person's assignment to one document. `ambiguous` counts the tokens that need a choice."""

    document: int
    title: str
    blind: bool
    person: int
    finished: bool
    ambiguous: int
    decided: int


class Load(NamedTuple):
    """The sums of one person's tasks."""

    person: int
    documents: int
    finished: int
    ambiguous: int
    decided: int


def _tasks(space: Workspace, clauses: str, *parameters: object) -> list[Task]:
    columns = f"documents.id, title, blind, person, finished, ambiguous, {_OUT_OF_QUEUE}, {_WAS_BLIND}"
    with space.db.snapshot():
        rows = space.db.rows(f"SELECT {columns} {_TASKS} {clauses}", space.project, *parameters)
        unresolved = cache(lambda person: DocumentList(replace(space, person=person)).unresolved())
        tasks = []
        for *fields, was_blind in rows:
            task = Task._make(fields)
            if was_blind:
                decided = _decided_by(space.db, task.document, task.person)
            else:
                decided = max(task.decided - unresolved(task.person)[task.document], 0)
            tasks.append(task._replace(decided=decided))
        return tasks


def _state(db: Database, document: int, person: int) -> Hashable:
    logged = db.value("SELECT max(id) FROM log WHERE document = ?", document)
    return token_tables.stamp(db, document, SHARED), logged, person


@cached(LRUCache(_CACHED_TASKS), key=_state, lock=threading.Lock())
def _decided_by(db: Database, document: int, person: int) -> int:
    """Once two people's copies are merged, each has done the ambiguous tokens that they last cut."""
    table = token_tables.load(db, document, SHARED)
    labelled = db.rows(
        "SELECT start, end FROM labels WHERE document = ? AND person = ? AND how != 'imported'"
        " AND kind IN ('choice', 'unsure') GROUP BY start, end"
        " HAVING max(entry) = max(entry) FILTER (WHERE kind = 'choice')",
        *(document, person),
    )
    starts, ends = table.tokens.starts[table.needs_choice], table.tokens.ends[table.needs_choice]
    return len(set(labelled).intersection(zip(starts.tolist(), ends.tolist(), strict=True)))


def own_tasks(space: Workspace, limit: int, offset: int = 0) -> list[Task]:
    """This person's tasks: the unfinished first, and of those the one last worked on."""
    latest = "(SELECT max(id) FROM log WHERE log.document = documents.id AND +log.person = ?2)"
    order = f"ORDER BY finished, {latest} DESC, documents.id"
    return _tasks(space, f"AND person = ?2 {order} LIMIT ? OFFSET ?", space.person, limit, offset)


def tasks_by_document(space: Workspace, limit: int, offset: int = 0) -> list[list[Task]]:
    """The tasks of each document that is blind, unfinished or undecided, nearest to done first."""
    wanted = space.db.column(
        "SELECT id FROM assignments CROSS JOIN documents ON id = document"
        " WHERE project = ? AND state = 'live' GROUP BY id HAVING blind OR NOT min(finished)"
        " OR (SELECT open FROM queue WHERE queue.document = id AND annotator = 0)"
        " ORDER BY sum(finished) DESC, id LIMIT ? OFFSET ?",
        *(space.project, limit, offset),
    )
    tasks = _tasks(space, "AND assignments.document IN (SELECT value FROM json_each(?))", to_json(wanted))
    grouped = ([task for task in tasks if task.document == document] for document in wanted)
    return list(filter(None, grouped))


def loads(space: Workspace, person: int | None = None) -> list[Load]:
    """The load of everyone who has assignments, or of one person."""
    tasks = _tasks(space, "AND coalesce(person = ?, 1) ORDER BY person", person)
    counts = map_reduce(
        tasks, lambda task: task.person, lambda task: (1, task.finished, task.ambiguous, task.decided)
    )
    return [Load(each, *map(sum, zip(*own, strict=True))) for each, own in counts.items()]


def is_to_do(space: Workspace, document: int) -> bool:
    """Whether the document is assigned to this person and not finished."""
    sql = "SELECT NOT finished FROM assignments WHERE document = ? AND person = ?"
    return bool(space.db.value(sql, document, space.person))


def hides_suggestion(space: Workspace, document: int | None = None) -> bool:
    """Whether the model's suggestion is hidden from this person: in that document, or in any."""
    return bool(
        space.db.value(
            "SELECT 1 FROM blind_annotators CROSS JOIN documents ON id = document"
            " WHERE person = ? AND project = ?"
            " AND state = 'live' AND coalesce(document = ?, 1) AND json_extract(model, '$.hide')",
            *(space.person, space.project, document),
        )
    )
