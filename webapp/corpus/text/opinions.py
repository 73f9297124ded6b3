"""What people say of a token, and whose word counts.

A token raises four questions: its edges, whether a sentence starts at it, whether it is in the corpus,
and its cuts. `opinions` answers each by the same rule, and a question whose opinions differ is in dispute.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from duckseg.text.document import Break, Cuts, Span
from webapp.corpus.storage.log import CUT_KINDS, EXCLUSION_KINDS, KEPT, LABEL_KINDS, UPHELD, Entry

LONGEST = 200
"""A label that starts further than this before a token is not looked at as overlapping it."""


class Label(NamedTuple):
    """What one standing entry says of one token, or of a run of text that it excludes or includes."""

    start: int
    end: int
    entry: int
    person: int
    how: str
    kind: str
    """The entry's."""
    cuts: Cuts | None = None
    """Of a choice."""
    opens: bool | None = None
    """Whether a sentence starts here, if the entry says."""

    @property
    def span(self) -> Span:
        return self.start, self.end


def labels_of(entry: Entry) -> Iterator[Label]:
    """What an entry says, token by token. Notes, dismissals and undos say nothing."""
    how = "adjudicated" if entry.how == UPHELD else entry.how

    def label(start: int, end: int, cuts: Cuts | None = None, opens: bool | None = None) -> Label:
        return Label(start, end, entry.id, entry.person, how, entry.kind, cuts, opens)

    if entry.kind == "choice":
        opening = set(entry.body["opens"]) if "opens" in entry.body else None
        for start, end, cuts, *_ in entry.body["tokens"]:
            yield label(start, end, tuple(cuts), None if opening is None else start in opening)
    elif entry.kind == "break":
        yield label(*entry.spans[0], opens=entry.body["break"] >= Break.SENTENCE)
    elif entry.kind in EXCLUSION_KINDS:
        runs = {
            at: min(at + LONGEST, end)
            for start, end in sorted(entry.spans)
            for at in range(start, end, LONGEST)
        }
        yield from (label(*run) for run in runs.items())
    elif entry.kind in LABEL_KINDS:
        yield from (label(*span) for span in entry.spans)


def by_span(labels: Iterable[Label], spans: Sequence[Span]) -> list[list[Label]]:
    """The labels that overlap each of the ascending spans, in the order given."""
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    found: list[list[Label]] = [[] for _ in spans]
    for label in labels:
        for index in range(bisect_right(ends, label.start), bisect_left(starts, label.end)):
            found[index].append(label)
    return found


def opinions(labels: Iterable[Label]) -> list[Label]:
    """Of the labels on one question, oldest first, those that count: each person's last.

    An adjudication sets aside all that came before it, and imported gold yields to whoever looks again.
    What a blind annotator kept as it came is their first word, though it is written at the opening.
    """
    latest: dict[int, Label] = {}
    for label in sorted(labels, key=lambda label: label.how != KEPT):
        if label.how == "adjudicated":
            latest.clear()
        elif label.how != "imported":
            latest = {person: old for person, old in latest.items() if old.how != "imported"}
        latest[label.person] = label
    return list(latest.values())


def on_cuts(labels: Iterable[Label]) -> list[Label]:
    """The labels that count on how a token is cut."""
    return opinions(label for label in labels if label.kind in CUT_KINDS)


def on_edges(start: int, labels: Iterable[Label]) -> list[Label]:
    """The labels that count on where the token at `start` begins and ends.

    A choice implies that its span is a token, and a sentence edit that a token starts at its place.
    """
    return opinions(
        label
        for label in labels
        if label.kind in ("choice", "tokens") or (label.kind == "break" and label.start > start)
    )


def on_sentence(start: int, labels: Iterable[Label]) -> list[Label]:
    """The labels that count on whether a sentence starts at `start`.

    An adjudicated choice is always one, though those of the first release did not record their answer.
    """
    return opinions(
        label
        for label in labels
        if label.start == start
        and (label.opens is not None or (label.kind, label.how) == ("choice", "adjudicated"))
    )


def on_exclusion(start: int, labels: Iterable[Label]) -> list[Label]:
    """The labels that count on whether a token is excluded. A choice or an unsure mark says it is not."""
    return opinions(
        label
        for label in labels
        if label.kind in CUT_KINDS or (label.kind in EXCLUSION_KINDS and label.start <= start)
    )


def are_all_on_cuts(span: Span, labels: Iterable[Label]) -> bool:
    """Whether the labels speak only of this token's cuts, as nearly all do."""
    return all(
        label.kind in CUT_KINDS and label.span == span and label.how != "adjudicated" for label in labels
    )


def disputed_edits(start: int, labels: Sequence[Label]) -> list[str]:
    """Which of "tokens", "sentence" and "exclusion" people differ on, at the token that starts here."""
    answers: dict[str, set[object]] = {
        "tokens": {label.span for label in on_edges(start, labels)},
        "sentence": {label.opens for label in on_sentence(start, labels)},
        "exclusion": {label.kind == "exclude" for label in on_exclusion(start, labels)},
    }
    return [question for question, given in answers.items() if len(given) > 1]
