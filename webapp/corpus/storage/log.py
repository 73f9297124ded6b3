"""The append-only log of what people did. Entries name offsets and cuts, never derived rows."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace

Delta = dict[str, dict[str, int]]
"""A weight update by level and affix, in `WEIGHT_UNIT`s."""

LABEL_KINDS = ("choice", "unsure", "dispute")
EXCLUSION_KINDS = ("exclude", "include")
LAYOUT_KINDS = ("tokens", "break", *EXCLUSION_KINDS)
BY_HAND = "how != 'imported' AND kind != 'dispute'"
"""SQL for the entries that their person made as a decision of their own."""
HOWS = ("adjudicated", "single", "imported", "group", "bulk", "sweep")
"""How a label came about, most deliberate first."""


@dataclass(frozen=True)
class Draft:
    """An entry before it is written. The body of each kind:

    choice: {"tokens": [[start, end, cuts, the model's cuts, their probability], ...]}
    unsure, typo, note: {"spans": [[start, end], ...], "text": ...}
    tokens, exclude, include: {"spans": [[start, end], ...]}
    dismiss: {"spans": [[start, end, the gold's cuts, the ruling's cuts], ...]}
    dispute: {"spans": ..., "sides": [[person, starts a sentence, [[start, end, cuts], ...]], ...]}
    break: {"at": a token's start, "break": a `Break`}
    """

    document: int
    kind: str
    body: dict[str, Any]
    how: str = "single"
    delta: Delta | None = None
    undoes: int | None = None


@dataclass(frozen=True)
class Request:
    """What makes an action safe to repeat, and to send from a page that has grown old."""

    key: str | None = None
    """An action whose key was seen before is not done again."""
    revision: int | None = None
    """The log's `head` when the sender last saw these tokens."""
    tab: str | None = None
    """The sender's own earlier actions do not make it stale."""


NO_REQUEST = Request()


class Entry(NamedTuple):
    id: int
    action: int
    document: int
    person: int
    time: float
    kind: str
    how: str
    body: dict[str, Any]

    @property
    def spans(self) -> list[tuple[int, int]]:
        return [(span[0], span[1]) for span in self.body.get("tokens") or self.body.get("spans", ())]


def head(db: Database) -> int:
    return db.value("SELECT seq FROM sqlite_sequence WHERE name = 'log'") or 0


def action_with_key(space: Workspace, key: str | None) -> int | None:
    action: int | None = space.db.value(
        "SELECT action FROM log WHERE project = ? AND person = ? AND key = ?",
        space.project,
        space.person,
        key,
    )
    return action


def append(space: Workspace, drafts: Sequence[Draft], request: Request = NO_REQUEST) -> list[Entry]:
    """Writes the drafts as one action. Call it inside the transaction that derives from them."""
    action, now = head(space.db) + 1, time.time()
    entries = [
        Entry(action + index, action, draft.document, space.person, now, draft.kind, draft.how, draft.body)
        for index, draft in enumerate(drafts)
    ]
    space.db.run_many(
        "INSERT INTO log"
        " (id, action, document, person, time, kind, how, project, undoes, key, tab, body, delta)"
        " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        [
            (
                *entry[:7],
                space.project,
                draft.undoes,
                (request.key or None) if entry.id == action else None,
                request.tab,
                to_json(draft.body),
                None if draft.delta is None else to_json(draft.delta),
            )
            for entry, draft in zip(entries, drafts, strict=True)
        ],
    )
    return entries


def select(db: Database, source: str, *parameters: object) -> list[Entry]:
    """Entries from `log` or `standing`, given the SQL that follows FROM."""
    rows = db.rows(f"SELECT id, action, document, person, time, kind, how, body FROM {source}", *parameters)
    return [Entry._make((*row[:7], json.loads(row[7]))) for row in rows]


def standing(db: Database, document: int, kinds: Iterable[str], person: int | None = None) -> list[Entry]:
    """A document's entries that were not undone, oldest first: everyone's, or one person's."""
    return select(
        db,
        "standing WHERE document = ?1 AND kind IN (SELECT value FROM json_each(?2))"
        " AND coalesce(person = ?3, 1) ORDER BY id",
        *(document, to_json(list(kinds)), person),
    )


def latest_by_hand(space: Workspace, table: str, document: int | None) -> list[Entry]:
    """This person's latest entry, if any, in `log` or `standing`: in one live document, or in any."""
    scope = "project = ?" if document is None else "+project = ? AND document = ?"
    return select(
        space.db,
        f"{table} WHERE person = ? AND {scope} AND {BY_HAND}"
        " AND (SELECT state FROM documents WHERE documents.id = document) = 'live' ORDER BY id DESC LIMIT 1",
        *(space.person, space.project, *([] if document is None else [document])),
    )
