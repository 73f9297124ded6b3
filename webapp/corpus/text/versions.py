"""A document's earlier versions. Each is a document of its own, out of use like one in the bin."""

import re
from typing import NamedTuple

import msgspec
from rapidfuzz.distance import Postfix, Prefix

from duckseg.errors import NotFound
from duckseg.messages import Message
from duckseg.text.document import Document
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.documents import Header

# Policies.
_MOST_COMPARED = 200
_LONGEST_CORRECTION = 200

_TO_NEXT_WORD = re.compile(r"\S*\s*\S*")


class Unmoved(NamedTuple):
    """Something that a person did, which stayed with an old version because its token changed."""

    text: str
    kind: str
    said: str
    """A choice's pieces or a remark's text."""
    person: str
    at: int
    """Where the change is in the version that followed."""


class Version(NamedTuple):
    """An earlier version, and when and by whom it was replaced."""

    id: int
    time: float
    person: str
    moved: int
    """How many decisions, marks and edits moved on to the next version."""
    unmoved: list[Unmoved]


def record(space: Workspace, old: int, new: int, time: float, moved: int, unmoved: list[Unmoved]) -> None:
    space.db.run("UPDATE old_versions SET current = ? WHERE current = ?", new, old)
    space.db.run(
        "INSERT INTO old_versions (document, current, time, person, moved, unmoved)"
        " VALUES (?, ?, ?, ?, ?, ?)",
        *(old, new, time, space.person, moved, to_json(unmoved)),
    )


def earlier(db: Database, header: Header, limit: int = -1, offset: int = 0) -> list[Version]:
    """The document's earlier versions, newest first. While it is blind, they show no one's work."""
    rows = db.rows(
        "SELECT document, time, name, moved, unmoved FROM old_versions JOIN people ON people.id = person"
        " WHERE current = ? ORDER BY document DESC LIMIT ? OFFSET ?",
        *(header.id, limit, offset),
    )
    return [
        Version(
            id, time, name, moved, msgspec.json.decode("[]" if header.blind else unmoved, type=list[Unmoved])
        )
        for id, time, name, moved, unmoved in rows
    ]


def count(db: Database, document: int) -> int:
    """How many earlier versions the document has."""
    found: int = db.value("SELECT count(*) FROM old_versions WHERE current = ?", document)
    return found


def current(db: Database, document: int) -> int:
    """The id of the document's latest version, which is its own unless it was replaced."""
    return db.value("SELECT current FROM old_versions WHERE document = ?", min(document, 2**62)) or document


def had_digest(db: Database, document: int, digest: bytes) -> bool:
    """Whether an earlier version has this digest."""
    sql = "SELECT 1 FROM old_versions JOIN documents ON id = document WHERE current = ? AND digest = ?"
    return bool(db.value(sql, document, digest))


def undone_by(db: Database, header: Header, text: str) -> list[tuple[str, str]]:
    """The corrections that this text would undo, each with its neighbours: as it was, and as corrected."""
    present = after = documents.text_of(db, header.id)
    found = []
    for version in earlier(db, header, _MOST_COMPARED):
        before = documents.text_of(db, version.id)
        start = Prefix.similarity(before, after)
        rest = Postfix.similarity(before[start:], after[start:])
        if max(len(before), len(after)) - start - rest <= _LONGEST_CORRECTION:
            old, new = (_with_neighbours(each, start, len(each) - rest) for each in (before, after))
            if text.count(old) > present.count(old):
                found.append((" ".join(old.split()), " ".join(new.split())))
        after = before
    return found[::-1]


def _with_neighbours(text: str, start: int, end: int) -> str:
    """The span's whole words, and one more on each side."""
    head, tail = text[max(start - _LONGEST_CORRECTION, 0) : start], text[end : end + _LONGEST_CORRECTION]
    left, right = (_TO_NEXT_WORD.findall(side)[0] for side in (head[::-1], tail))
    return text[start - len(left) : end + len(right)]


def key_of(db: Database, document: int, text: str) -> str:
    """Names a text in a file that will come back. Unlike an id, it holds in another data folder too."""
    digest: bytes = db.value("SELECT digest FROM documents WHERE id = ?", document)
    return f"{digest[:5].hex()}.{len(text)}"


def with_key(space: Workspace, key: str) -> tuple[int, str] | None:
    """The id and text of the live document, or else of its earlier version, that has this `key_of`."""
    prefix = bytes.fromhex(key.partition(".")[0])
    for document in space.db.column(
        "SELECT id FROM documents WHERE project = ? AND digest BETWEEN ? AND ?"
        " ORDER BY state != 'live', id DESC",
        *(space.project, prefix, prefix + b"\xff" * 16),
    ):
        if documents.live_among(space, [current(space.db, document)]):
            text = documents.text_of(space.db, document)
            if key_of(space.db, document, text) == key:
                return document, text
    return None


def source_of(space: Workspace, header: Header, version: int) -> Document:
    """One of the document's earlier versions, as it was read."""
    if version == header.id or current(space.db, version) != header.id:
        raise NotFound(
            Message("“{title}” has no earlier version {version}.", title=header.title, version=version)
        )
    return documents.source_of(space.db, documents.find(space, version, "binned"))
