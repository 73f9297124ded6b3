"""The cuts that files brought. They are not gold.

Those that a document came with stand in exports until a person decides. Those of an *attached* file, which
came later, are only a second opinion.
"""

from collections.abc import Callable, Mapping
from typing import NamedTuple

from duckseg.text.document import Cuts, Document, Span
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.text.documents import Header


class FileCuts(NamedTuple):
    """The cuts that one imported file gave a document's tokens."""

    name: str
    """The file's; empty if the release that imported it did not keep it."""
    cuts: dict[Span, Cuts | None]
    """As `Document.own_cuts`."""


def store(db: Database, document: int, source: Document) -> None:
    """Keeps the cuts that the document's file brought, if any."""
    if not source.own_cuts:
        return
    file = db.insert("cut_files", document=document, name=name_of(source), logged=log.head(db))
    _insert(db, file, source.own_cuts)


def name_of(source: Document) -> str:
    """The name of the document's file, without its folder."""
    return source.origin.replace("\\", "/").rpartition("/")[2]


def attach(db: Database, document: int, name: str, cuts: Mapping[Span, Cuts]) -> bool:
    """Adds a second opinion, in place of any of the same name. False if the document has these cuts."""
    if any(
        _cuts(db, file) == cuts
        for file in db.column("SELECT id FROM cut_files WHERE document = ? AND attached", document)
    ):
        return False
    db.run("DELETE FROM cut_files WHERE document = ? AND name = ? AND attached", document, name)
    _insert(
        db, db.insert("cut_files", document=document, name=name, attached=True, logged=log.head(db)), cuts
    )
    return True


def _insert(db: Database, file: int, cuts: Mapping[Span, Cuts | None]) -> None:
    rows = [(file, *span, None if each is None else cuts_text(each)) for span, each in cuts.items()]
    db.run_in_batches("INSERT INTO file_cuts (file, start, end, cuts) VALUES (?, ?, ?, ?)", rows)


def carry(db: Database, old: int, new: int, moved: Callable[[Span], Span | None]) -> None:
    """Copies files' cuts to a new version's unchanged tokens. Its own file replaces the old version's."""
    present = db.column("SELECT iif(attached, name, NULL) FROM cut_files WHERE document = ?", new)
    sql = "SELECT id, name, attached, logged FROM cut_files WHERE document = ? ORDER BY id"
    for file, name, attached, logged in db.rows(sql, old):
        if (name if attached else None) not in present:
            copy = db.insert("cut_files", document=new, name=name, attached=attached, logged=logged)
            _insert(
                db, copy, {there: cuts for span, cuts in _cuts(db, file).items() if (there := moved(span))}
            )


def own_name(db: Database, document: int) -> str | None:
    """The name of the file whose cuts the document came with, if it did."""
    name: str | None = db.value("SELECT name FROM cut_files WHERE document = ? AND NOT attached", document)
    return name


def load(db: Database, header: Header) -> FileCuts:
    """The cuts that the document came with."""
    file = db.row("SELECT id, name FROM cut_files WHERE document = ? AND NOT attached", header.id)
    if not file or (header.blind and _was_taken_as_gold(db, header)):
        return FileCuts("", {})
    return FileCuts(file[1], _cuts(db, file[0]))


def _cuts(db: Database, file: int) -> dict[Span, Cuts | None]:
    rows = db.rows("SELECT start, end, cuts FROM file_cuts WHERE file = ?", file)
    return {(start, end): None if cuts is None else parse_cuts(cuts) for start, end, cuts in rows}


def _was_taken_as_gold(db: Database, header: Header) -> bool:
    """Then the cuts would give away what a blind document hides."""
    sql = "SELECT 1 FROM log WHERE document = ? AND kind = 'choice' AND how = 'imported'"
    return bool(db.value(sql, header.id))
