"""A label is what one standing entry says of one token. Each annotator has their own."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from duckseg.text.document import Cuts, Span
from duckseg.util.arrays import Ints
from webapp.corpus.storage.database import Database, values_of
from webapp.corpus.storage.log import LABEL_KINDS, Entry
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

NO_ONE = 0
"""The person on a label that stands for a dispute over tokens."""
_REACH = 200
"""A label that starts further than this before a token is not looked at as overlapping it."""


class Label(NamedTuple):
    start: int
    end: int
    entry: int
    person: int
    how: str
    cuts: Cuts | None
    """None for "unsure"."""


class LabelRow(NamedTuple):
    """A row of `labels`."""

    document: int
    start: int
    end: int
    entry: int
    person: int
    how: str
    cuts: str | None


def opinions(labels: Sequence[Label]) -> list[Label]:
    """Of the labels that overlap a token, oldest first, those that count: each person's last.

    An adjudication sets aside all that came before it, and imported gold yields to whoever looks again.
    """
    latest: dict[int, Label] = {}
    for label in labels:
        if label.how == "adjudicated":
            latest.clear()
        elif label.how != "imported":
            latest = {person: old for person, old in latest.items() if old.how != "imported"}
        latest[label.person] = label
    return list(latest.values())


def label_rows(entries: Iterable[Entry]) -> Iterator[LabelRow]:
    for entry in entries:
        if entry.kind in LABEL_KINDS:
            # A dispute over tokens is no one's opinion, so only an adjudication sets it aside.
            person = NO_ONE if entry.kind == "dispute" else entry.person
            cuts = {said.start: cuts_text(said.cuts) for said in entry.choices}
            for start, end in entry.spans:
                yield LabelRow(entry.document, start, end, entry.id, person, entry.how, cuts.get(start))


def add_labels(db: Database, entries: Iterable[Entry]) -> None:
    db.run_in_batches(
        f"INSERT OR REPLACE INTO labels {values_of(LabelRow._fields)}", list(label_rows(entries))
    )


def labels_on(
    db: Database, document: int, spans: Sequence[Span], author: int | None = None
) -> list[list[Label]]:
    """The labels that overlap each of the ascending spans, oldest first: everyone's, or one author's."""
    windows: list[list[int]] = []
    for start, end in spans:
        if windows and start - _REACH <= windows[-1][1]:
            windows[-1][1] = end
        else:
            windows.append([start - _REACH, end])
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    found: list[list[Label]] = [[] for _ in spans]
    for window in windows:
        for start, end, entry, person, how, cuts in db.rows(
            "SELECT start, end, entry, person, how, cuts FROM labels"
            " WHERE document = ? AND start >= ? AND start < ? AND coalesce(person = ?, 1)"
            " ORDER BY entry, start",
            *(document, *window, author),
        ):
            label = Label(start, end, entry, person, how, None if cuts is None else parse_cuts(cuts))
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                found[index].append(label)
    return found


def labelled_tokens(db: Database, copy: Copy) -> Ints:
    return copy.tokens_under(db.rows("SELECT start, end FROM labels WHERE document = ?", copy.id))


def decided_by_another(space: Workspace, labels: Sequence[Label]) -> bool:
    """Imported gold is no one's decision."""
    return any(label.person != space.person and label.how != "imported" for label in opinions(labels))
