"""The stored labels: those of every standing entry, indexed by their place in the text."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from duckseg.text.document import Span
from duckseg.util.arrays import Ints
from webapp.corpus.storage.database import Database, values_of
from webapp.corpus.storage.log import Entry
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.opinions import LONGEST, Label, by_span, labels_of

COLUMNS = ("document", *Label._fields)


def label_rows(entries: Iterable[Entry]) -> Iterator[tuple[Any, ...]]:
    """The entries' labels as rows of the table `labels`, under `COLUMNS`."""
    for entry in entries:
        for *fields, cuts, opens in labels_of(entry):
            yield entry.document, *fields, None if cuts is None else cuts_text(cuts), opens


def add_labels(db: Database, entries: Iterable[Entry]) -> None:
    db.run_in_batches(f"INSERT OR REPLACE INTO labels {values_of(COLUMNS)}", list(label_rows(entries)))


def labels_on(
    db: Database, document: int, spans: Sequence[Span], author: int | None = None
) -> list[list[Label]]:
    """The labels that overlap each of the ascending spans, oldest first: everyone's, or one author's."""
    windows: list[list[int]] = []
    for start, end in spans:
        if windows and start - LONGEST <= windows[-1][1]:
            windows[-1][1] = end
        else:
            windows.append([start - LONGEST, end])
    labels = (
        Label(
            *(start, end, entry, person, how, kind),
            None if cuts is None else parse_cuts(cuts),
            None if opens is None else bool(opens),
        )
        for window in windows
        for start, end, entry, person, how, kind, cuts, opens in db.rows(
            f"SELECT {', '.join(Label._fields)} FROM labels"
            " WHERE document = ? AND start >= ? AND start < ? AND coalesce(person = ?, 1)"
            " ORDER BY entry, start",
            *(document, *window, author),
        )
    )
    return by_span(labels, spans)


def labelled_tokens(db: Database, copy: Copy) -> Ints:
    """The tokens that anyone's label overlaps."""
    return copy.tokens_under(db.rows("SELECT start, end FROM labels WHERE document = ?", copy.id))


def any_by_another(space: Workspace, labels: Iterable[Label]) -> bool:
    """Whether a colleague made any of the labels. Imported gold counts as nobody's."""
    return any(label.person != space.person and label.how != "imported" for label in labels)
