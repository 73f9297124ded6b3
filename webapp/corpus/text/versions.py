"""A document's earlier versions. Each is a document of its own, out of use like one in the bin."""

from typing import NamedTuple

import msgspec

from duckseg.errors import NotFound
from duckseg.messages import Message
from duckseg.text.document import Document
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.documents import Header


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


def earlier(db: Database, document: int, most: int = -1) -> list[Version]:
    """The document's earlier versions, newest first."""
    rows = db.rows(
        "SELECT document, time, name, moved, unmoved FROM old_versions JOIN people ON people.id = person"
        " WHERE current = ? ORDER BY document DESC LIMIT ?",
        *(document, most),
    )
    return [
        Version(id, time, name, moved, msgspec.json.decode(unmoved, type=list[Unmoved]))
        for id, time, name, moved, unmoved in rows
    ]


def current(db: Database, document: int) -> int:
    """The id of the document's latest version, which is its own unless it was replaced."""
    return db.value("SELECT current FROM old_versions WHERE document = ?", min(document, 2**62)) or document


def had_digest(db: Database, document: int, digest: bytes) -> bool:
    """Whether an earlier version has this digest."""
    sql = "SELECT 1 FROM old_versions JOIN documents ON id = document WHERE current = ? AND digest = ?"
    return bool(db.value(sql, document, digest))


def source_of(space: Workspace, header: Header, version: int) -> Document:
    """One of the document's earlier versions, as it was read."""
    if version == header.id or current(space.db, version) != header.id:
        raise NotFound(
            Message("“{title}” has no earlier version {version}.", title=header.title, version=version)
        )
    return documents.source_of(space.db, documents.find(space, version, "binned"))
