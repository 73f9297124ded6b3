"""The append-only log of what people did. Entries name offsets and cuts, never derived rows."""

import json
import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from duckseg.text.document import Cuts, Span
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace

Delta = dict[str, dict[str, int]]
"""A weight update by level and affix, in `WEIGHT_UNIT`s."""

CUT_KINDS = ("choice", "unsure")
EXCLUSION_KINDS = ("exclude", "include")
TOKEN_KINDS = ("tokens", "break", *EXCLUSION_KINDS)
LABEL_KINDS = (*CUT_KINDS, *TOKEN_KINDS)
KEPT = "kept"
"""The `how` of a token or a sentence start that a blind annotator left as it came, and the other changed."""
UPHELD = "upheld"
"""The `how` of a sentence edit that the upgrade added to an adjudication of the first release."""
BY_HAND = f"how NOT IN ('imported', '{KEPT}', '{UPHELD}') AND kind != 'dispute'"
"""SQL for the entries that their person made as a decision of their own."""
HOWS = ("adjudicated", "single", "imported", "group", "bulk", "sweep")
"""How a label came about, most deliberate first."""
WITHDRAWAL, REINSTATEMENT = "withdrawal", "reinstatement"
"""The `how` of an undo of anyone's work, which unlike other undos can be undone; and of the undo of that."""
_COLUMNS = "id, action, person, time, document, kind, body, how, undoes"


class Said(NamedTuple):
    """What a choice says of one token. The log keeps it as a JSON array, in this order."""

    start: int
    end: int
    cuts: Cuts
    guess: Cuts | None = None
    """The model's cuts, if it proposed any."""
    sureness: float = 0
    """Their probability."""


@dataclass(frozen=True)
class Step:
    """Something done in one document. The body of each kind:

    choice: {"tokens": [a `Said`, ...]}, and in an adjudication "opens": [each start of a sentence, ...]
    unsure, typo, note: {"spans": [[start, end], ...], "text": ...}
    tokens, exclude, include: {"spans": [[start, end], ...]}
    break: {"at": a token's start, "break": a `Break`}
    dismiss: {"spans": [[start, end, the gold's cuts, the ruling's cuts], ...]}
    dispute: only in logs of the first release. The upgrade wrote what it says as `KEPT` entries.
    undo: {"spans": those of the undone entry, "reshapes": whether tokens or exclusions may have changed}
    """

    document: int
    kind: str
    body: dict[str, Any]
    how: str = "single"
    undoes: int | None = None
    """The action that an undo takes back."""

    @property
    def spans(self) -> list[Span]:
        """The spans of text that it concerns."""
        if self.kind == "break":
            return [(self.body["at"], self.body["at"] + 1)]
        return [(span[0], span[1]) for span in self.body.get("tokens") or self.body.get("spans", ())]

    @property
    def choices(self) -> list[Said]:
        """What a choice says of each token. Empty for other kinds."""
        return [
            Said(start, end, tuple(cuts), None if guess is None else tuple(guess), sureness)
            for start, end, cuts, guess, sureness in self.body.get("tokens", ())
        ]

    @property
    def reshapes(self) -> bool:
        """Whether it may change the document's tokens, sentences or exclusions."""
        return self.kind in TOKEN_KINDS or bool(self.body.get("reshapes"))


@dataclass(frozen=True)
class Draft(Step):
    """A step that is yet to be written."""

    delta: Delta | None = None


@dataclass(frozen=True, kw_only=True)
class Entry(Step):
    """A step in the log."""

    id: int
    action: int
    person: int
    time: float


@dataclass(frozen=True)
class Request:
    """What a client sends with an action so that a retry is harmless and a stale page is refused."""

    key: str | None = None
    """An action whose key was seen before is not done again."""
    revision: int | None = None
    """The log's `head` when the sender last saw these tokens."""
    tab: str | None = None
    """The sender's own earlier actions do not make it stale."""


NO_REQUEST = Request()


def head(db: Database) -> int:
    """The id of the latest entry ever written, in any project. The API calls it the revision."""
    return db.value("SELECT seq FROM sqlite_sequence WHERE name = 'log'") or 0


def actions_of(db: Database, entries: set[int]) -> dict[int, int]:
    """By entry, the action that it is a part or a copy of."""
    sql = "SELECT log.id, action FROM json_each(?) CROSS JOIN log ON log.id = value"
    return dict(db.rows(sql, to_json(sorted(entries)))) if entries else {}


def action_with_key(space: Workspace, key: str | None) -> int | None:
    """The action that this person has already sent with that key, if any."""
    sql = "SELECT action FROM log WHERE project = ? AND person = ? AND key = ?"
    action: int | None = space.db.value(sql, space.project, space.person, key)
    return action


def as_entries(space: Workspace, drafts: Sequence[Draft]) -> list[Entry]:
    """The entries that the drafts would be if they were written now."""
    action, now = head(space.db) + 1, time.time()
    return [
        Entry(
            *(draft.document, draft.kind, draft.body, draft.how, draft.undoes),
            id=id,
            action=action,
            person=space.person,
            time=now,
        )
        for id, draft in enumerate(drafts, action)
    ]


def append(space: Workspace, drafts: Sequence[Draft], request: Request = NO_REQUEST) -> list[Entry]:
    """Writes the drafts as one action. Call it inside the transaction that derives from them."""
    entries = as_entries(space, drafts)
    for entry, draft in zip(entries, drafts, strict=True):
        key = (request.key or None) if entry.id == entry.action else None
        delta = None if draft.delta is None else to_json(draft.delta)
        space.db.run(
            f"INSERT INTO log ({_COLUMNS}, project, key, tab, delta)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
            *(entry.id, entry.action, entry.person, entry.time),
            *(draft.document, draft.kind, to_json(draft.body), draft.how, draft.undoes),
            *(space.project, key, request.tab, delta),
        )
    return entries


def select(db: Database, source: str, *parameters: object) -> list[Entry]:
    """Entries from `log` or `standing`, given the SQL that follows FROM."""
    return [
        Entry(document, kind, json.loads(body), how, undoes, id=id, action=action, person=person, time=when)
        for id, action, person, when, document, kind, body, how, undoes in db.rows(
            f"SELECT {_COLUMNS} FROM {source}", *parameters
        )
    ]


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
    source = (
        f"{table} WHERE person = ? AND {scope} AND {BY_HAND}"
        " AND (SELECT state FROM documents WHERE documents.id = document) = 'live'"
    )
    parameters = space.person, space.project, *([] if document is None else [document])
    found = select(space.db, f"{source} ORDER BY id DESC LIMIT 1", *parameters)
    if not found or found[0].id == found[0].action:
        return found
    # It may be a copy in a text's new version, written after actions that are more recent than its own.
    latest = f"{source} AND id >= ? ORDER BY +action DESC, id DESC LIMIT 1"
    return select(space.db, latest, *parameters, found[0].action)
