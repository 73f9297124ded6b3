"""Finding a project's documents and their text."""

import json
import re
from collections.abc import Iterable
from typing import NamedTuple

from duckseg.errors import NotFound
from duckseg.messages import Message
from duckseg.text.document import Document, Tokens
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.packing import pack, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import references

SHARED = 0
"""The annotator of the copy that everyone works in, unless the document is blind."""
NOBODY = -1
AS_ADDED = "coalesce((SELECT min(document) FROM old_versions WHERE current = id), id)"
"""An order in which a new version keeps its document's place."""
_OWN_TOKENS = ("<i4", "<i4", "i1")


class Header(NamedTuple):
    """All about a document but its text."""

    id: int
    name: str
    title: str
    category: str
    date: str
    wrapped: bool
    blind: bool
    state: str

    def context(self, level: str) -> str:
        """The name of its category, period or corpus."""
        return {"category": self.category, "period": self.date[:4], "corpus": ""}[level]

    def author(self, annotator: int) -> int | None:
        """Whose entries an annotator's copy shows: a person's, `NOBODY`'s, or None for everyone's.

        This one rule keeps blind work apart.
        """
        if annotator != SHARED:
            return annotator
        return NOBODY if self.blind else None


def select(db: Database, clauses: str, *parameters: object) -> list[Header]:
    """The headers of documents, given the SQL that follows WHERE."""
    rows = db.rows(f"SELECT {', '.join(Header._fields)} FROM documents WHERE {clauses}", *parameters)
    return list(map(Header._make, rows))


def live(space: Workspace) -> list[Header]:
    """The project's documents, oldest first, without those in the bin or still being imported."""
    return select(space.db, f"project = ? AND state = 'live' ORDER BY {AS_ADDED}", space.project)


def live_among(space: Workspace, ids: Iterable[int]) -> list[Header]:
    """Those of the ids that are live documents of this project, oldest first."""
    clauses = "id IN (SELECT value FROM json_each(?)) AND +project = ? AND +state = 'live'"
    return select(space.db, f"{clauses} ORDER BY {AS_ADDED}", to_json(list(ids)), space.project)


def find(space: Workspace, document: int, state: str = "live") -> Header:
    found = select(
        space.db, "id = ? AND project = ? AND state = ?", min(document, 2**62), space.project, state
    )
    if not found:
        replaced = "SELECT 1 FROM old_versions JOIN documents ON id = document WHERE id = ? AND project = ?"
        if space.db.value(replaced, min(document, 2**62), space.project):
            raise NotFound(
                Message("This document's text has a new version now. Reload the page to work in that.")
            )
        raise NotFound(Message("There is no document {document} in this project.", document=document))
    return found[0]


def name_for(source: Document) -> str:
    """The document's id in the project, unless another has it."""
    return re.sub(r"\s+", "_", source.id or source.title) or "document"


def ids_of(name: str) -> set[str]:
    """The ids under which a document's file may come again: with or without its folder, or a `~2`."""
    own = re.sub(r"~\d+$", "", name)
    return {name, own, own.rpartition("/")[2]}


def categories(space: Workspace) -> list[str]:
    return space.db.column(
        "SELECT name FROM counts WHERE project = ? AND level = 'category' AND name != '' ORDER BY name",
        space.project,
    )


def annotators(db: Database, header: Header) -> list[int]:
    """The annotators that name the document's copies: `SHARED`, then any who work on it blind."""
    if not header.blind:
        return [SHARED]
    return [
        SHARED,
        *db.column("SELECT person FROM blind_annotators WHERE document = ? ORDER BY person", header.id),
    ]


def annotator_for(space: Workspace, header: Header) -> int:
    """Which copy this person sees: their own if they annotate the document blind, else `SHARED`."""
    return space.person if space.person in annotators(space.db, header) else SHARED


def store_text(db: Database, document: int, source: Document) -> None:
    """Stores the text, with all that its file brought but cuts."""
    tokens = source.tokens
    db.insert(
        "texts",
        document=document,
        text=source.text,
        own_tokens=None if tokens is None else pack(_OWN_TOKENS, tokens.starts, tokens.ends, tokens.breaks),
        links=to_json([[*span, length] for span, length in source.links.items()]) if source.links else None,
        excluded=to_json(source.excluded) if source.excluded else None,
        treebank=None if source.treebank is None else to_json(source.treebank),
        markup=source.markup,
    )
    references.store(db, document, source.references)


def text_of(db: Database, document: int) -> str:
    text: str = db.value("SELECT text FROM texts WHERE document = ?", document)
    return text


def own_variety(db: Database, document: int) -> str:
    """The variety that someone gave the document, or nothing."""
    variety: str = db.value("SELECT variety FROM documents WHERE id = ?", document)
    return variety


def source_of(db: Database, header: Header) -> Document:
    """The document as it was read, without its gold, which is in the log."""
    text, tokens, excluded, links, treebank, markup = db.row(
        "SELECT text, own_tokens, excluded, links, treebank, markup FROM texts WHERE document = ?", header.id
    )
    return Document(
        id=header.name,
        text=text,
        title=header.title,
        category=header.category,
        date=header.date,
        wrapped=bool(header.wrapped),
        tokens=tokens and Tokens(*unpack(_OWN_TOKENS, tokens)),
        excluded=[(start, end) for start, end in json.loads(excluded or "[]")],
        links={(start, end): length for start, end, length in json.loads(links or "[]")},
        treebank=treebank and json.loads(treebank),
        variety=own_variety(db, header.id),
        references=references.load(db, header.id),
        markup=markup,
    )
