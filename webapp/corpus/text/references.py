"""A stored document's references: chapter and verse, folio, and the like."""

from duckseg.text.document import Span
from duckseg.text.references import Reference, labels_at
from webapp.corpus.storage.database import Database, to_json


def store(db: Database, document: int, references: list[Reference]) -> None:
    if references:
        sql = "INSERT INTO text_references (document, start, label) VALUES (?, ?, ?)"
        db.run_many(sql, [(document, *each) for each in references])


def load(db: Database, document: int, within: Span = (0, 2**31)) -> list[Reference]:
    """Those that start within the span."""
    sql = "SELECT start, label FROM text_references WHERE document = ? AND start >= ? AND start < ?"
    return db.rows(f"{sql} ORDER BY start", document, *within)


def at(db: Database, document: int, offsets: list[int]) -> list[str]:
    """The label in force at each offset; empty where there is none."""
    return db.column(
        "SELECT coalesce((SELECT label FROM text_references WHERE document = ? AND start <= value"
        " ORDER BY start DESC LIMIT 1), '') FROM json_each(?) ORDER BY key",
        *(document, to_json(offsets)),
    )


def changes(db: Database, document: int, starts: list[int]) -> dict[int, str]:
    """Of these ascending offsets, the first and those where the label changes, each with its label."""
    known = [(0, at(db, document, starts[:1])[0]), *load(db, document, (starts[0], starts[-1] + 1))]
    labels = labels_at(known, starts)
    return {
        start: label
        for start, label, before in zip(starts, labels, ["", *labels], strict=False)
        if label and label != before
    }
