"""Brings a document's labels, verdicts and deltas in line with the log, while people go on working.

It looks for differences in a snapshot and writes only those, in short transactions that each look again.
"""

from more_itertools import chunked

from duckseg.text.document import Span
from webapp.corpus.learned import gold, weights
from webapp.corpus.learned.gold import VerdictRow
from webapp.corpus.learned.labels import COLUMNS, add_labels, label_rows, labelled_tokens, labels_on
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy, copy_of

_ENTRIES_AT_ONCE = 50


def mend(space: Workspace, document: int) -> None:
    """Rewrites the document's labels, verdicts and deltas wherever they differ from the log."""
    db = space.db
    for entry in _wrongly_labelled(db, document):
        with db.write():
            db.run("DELETE FROM labels WHERE entry = ? AND document = ?", entry, document)
            add_labels(db, log.select(db, "standing WHERE id = ?", entry))
    with db.snapshot():
        wrong = {copy.annotator: _wrong_verdicts(space, copy) for copy in _copies(space, document)}
    for annotator, spans in wrong.items():
        for batch in chunked(spans, gold.BATCH):
            with db.write():
                _update_verdicts(space, document, annotator, batch)
    for entries in chunked(gold.choices_in(db, document), _ENTRIES_AT_ONCE):
        weights.reconcile(space, entries)


def _copies(space: Workspace, document: int) -> list[Copy]:
    """The document's copies as they are now: none once it is deleted."""
    return [
        copy_of(space, header, annotator)
        for header in documents.live_among(space, [document])
        for annotator in documents.annotators(space.db, header)
    ]


def _wrongly_labelled(db: Database, document: int) -> set[int]:
    with db.snapshot():
        due = set(label_rows(log.standing(db, document, log.LABEL_KINDS)))
        stored = db.rows(f"SELECT {', '.join(COLUMNS)} FROM labels WHERE document = ?", document)
    return {row[COLUMNS.index("entry")] for row in due.symmetric_difference(stored)}


def _wrong_verdicts(space: Workspace, copy: Copy) -> list[Span]:
    tokens = labelled_tokens(space.db, copy)
    labels = labels_on(space.db, copy.id, copy.spans(tokens), copy.author)
    due = set(gold.verdict_rows(space, copy, tokens, labels))
    stored = space.db.rows(
        f"SELECT {', '.join(VerdictRow._fields)} FROM verdicts WHERE document = ? AND annotator = ?",
        *(copy.id, copy.annotator),
    )
    return sorted({(row.start, row.end) for row in due.symmetric_difference(map(VerdictRow._make, stored))})


def _update_verdicts(space: Workspace, document: int, annotator: int, spans: list[Span]) -> None:
    for copy in _copies(space, document):
        if copy.annotator == annotator:
            # A verdict that lies between tokens is out of the reach of updating theirs.
            space.db.run_many(
                "DELETE FROM verdicts WHERE document = ? AND annotator = ? AND start = ?",
                [(document, annotator, start) for start, _ in spans],
            )
            gold.update_verdicts(space, copy, copy.tokens_under(spans))
