"""The cuts that a file brought. They are not gold, and stand in exports until a person decides."""

from typing import NamedTuple

from duckseg.text.document import Cuts, Document, Span
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.text.documents import Header


class FileCuts(NamedTuple):
    name: str
    """The file's; empty if the release that imported it did not keep it."""
    cuts: dict[Span, Cuts | None]
    """As `Document.own_cuts`."""


def store(db: Database, document: int, source: Document) -> None:
    if not source.own_cuts:
        return
    name = source.origin.replace("\\", "/").rpartition("/")[2]
    file = db.insert("cut_files", document=document, name=name)
    rows = [
        (file, *span, None if cuts is None else cuts_text(cuts)) for span, cuts in source.own_cuts.items()
    ]
    db.run_in_batches("INSERT INTO file_cuts (file, start, end, cuts) VALUES (?, ?, ?, ?)", rows)


def load(db: Database, header: Header, within: Span = (0, 2**31)) -> FileCuts:
    """Those of the document's own file, for the tokens that start within the span."""
    file = db.row("SELECT id, name FROM cut_files WHERE document = ? ORDER BY id LIMIT 1", header.id)
    if not file or (header.blind and _was_taken_as_gold(db, header)):
        return FileCuts("", {})
    rows = db.rows(
        "SELECT start, end, cuts FROM file_cuts WHERE file = ? AND start >= ? AND start < ?", file[0], *within
    )
    return FileCuts(
        file[1], {(start, end): None if cuts is None else parse_cuts(cuts) for start, end, cuts in rows}
    )


def _was_taken_as_gold(db: Database, header: Header) -> bool:
    """Then the cuts would give away what a blind document hides."""
    sql = "SELECT 1 FROM log WHERE document = ? AND kind = 'choice' AND how = 'imported'"
    return bool(db.value(sql, header.id))
