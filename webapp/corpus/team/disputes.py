"""What waits for an adjudicator: disputed and unsure tokens, with what each person said."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from duckseg.text.document import Break, Cuts, Span, pieces_of
from webapp.corpus.learned.labels import NO_ONE, Label, labels_on, opinions
from webapp.corpus.review import decisions
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage import log
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import people
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED

_WAITING = f"FROM verdicts WHERE project = ? AND state != 'gold' AND annotator = {SHARED}"
_CONTEXT_TOKENS = 14
_MOST_OPTIONS = 5


class Reading(NamedTuple):
    tokens: tuple[tuple[str, ...], ...]
    """The pieces of each."""
    opens: bool
    """Whether a sentence starts at the first."""


@dataclass
class Option:
    reading: Reading
    people: list[str] = field(default_factory=list)
    probability: float | None = None


@dataclass(frozen=True)
class Dispute:
    copy: Copy
    span: Span
    context: tuple[str, str]
    options: list[Option]
    """What people chose, then the machine's likeliest other candidates."""
    unsure: list[str]
    notes: list[tuple[str, str]]
    """Who wrote each, and what."""

    @property
    def word(self) -> str:
        return self.copy.text[slice(*self.span)]

    @property
    def kind(self) -> str:
        readings = [option.reading for option in self.options if option.people]
        if len({tuple(map("".join, reading.tokens)) for reading in readings}) > 1:
            return "tokens"
        if len({reading.opens for reading in readings}) > 1:
            return "sentence"
        return "unsure" if self.unsure else "cuts"


def waiting(space: Workspace) -> dict[str, int]:
    """How many tokens are "disputed" and "unsure"."""
    return dict(space.db.rows(f"SELECT state, count(*) {_WAITING} GROUP BY state", space.project))


def page(space: Workspace, limit: int, place: tuple[int, int] = (0, 0)) -> list[Dispute]:
    """In reading order from a document and an offset. Blind documents have none until they are opened."""
    rows = space.db.rows(
        f"SELECT document, start, end {_WAITING} AND (document, end) > (?, ?)"
        " ORDER BY document, start LIMIT ?",
        *(space.project, *place, limit),
    )
    names, found = people.names(space.db), list[Dispute]()
    for document, own in groupby(rows, lambda row: row[0]):
        copy = copy_of(space, documents.find(space, document))
        remarks, reached = decisions.remarks(space, copy), 0
        for _, start, end in own:
            if start >= reached:
                found.append(_dispute(space, copy, (start, end), names, remarks))
                reached = found[-1].span[1]
    return found


def _dispute(
    space: Workspace, copy: Copy, span: Span, names: dict[int, str], remarks: dict[Span, list[log.Entry]]
) -> Dispute:
    span, labels = _whole_stretch(space, copy, span)
    tokens = copy.tokens_under([span])
    opens = bool(copy.table.tokens.breaks[tokens[0]] >= Break.SENTENCE)
    options: dict[Reading, Option] = {}
    for person, reading in _readings(space, copy, span, labels, opens).items():
        options.setdefault(reading, Option(reading)).people.append(names[person])
    if len(tokens) == 1:
        for cuts, probability in score(space, copy, tokens).ranked([0]):
            reading = Reading((tuple(pieces_of(copy.text[slice(*span)], cuts)),), opens)
            if reading in options or len(options) < _MOST_OPTIONS:
                options.setdefault(reading, Option(reading)).probability = probability
    return Dispute(
        copy,
        span,
        (copy.around(tokens[0], _CONTEXT_TOKENS)[0], copy.around(tokens[-1], _CONTEXT_TOKENS)[1]),
        list(options.values()),
        sorted({names[label.person] for label in labels if label.cuts is None and label.person != NO_ONE}),
        [
            (names[entry.person], entry.body["text"])
            for (start, end), entries in remarks.items()
            if start < span[1] and end > span[0]
            for entry in entries
        ],
    )


def _whole_stretch(space: Workspace, copy: Copy, span: Span) -> tuple[Span, list[Label]]:
    """Widens the span until no token and no label that counts sticks out of it."""
    while True:
        spans = copy.spans(copy.tokens_under([span]))
        held = {label for said in labels_on(space.db, copy.id, spans) for label in opinions(said)}
        spans += [(label.start, label.end) for label in held]
        spans += [each for entry in _marks(space, held) for each in entry.spans]
        edges = [edge for each in spans for edge in each]
        if (min(edges), max(edges)) == span:
            return span, sorted(held, key=lambda label: label.entry)
        span = min(edges), max(edges)


def _marks(space: Workspace, labels: Iterable[Label]) -> list[log.Entry]:
    """The entries that keep each side of a dispute over tokens or sentences."""
    wanted = sorted({label.entry for label in labels if label.person == NO_ONE})
    return [entry for each in wanted for entry in log.select(space.db, "log WHERE id = ?", each)]


def _readings(
    space: Workspace, copy: Copy, span: Span, labels: list[Label], opens: bool
) -> dict[int, Reading]:
    """By person. What someone left undecided in the stretch is shown uncut."""
    said: dict[int, dict[Span, Cuts]] = {}
    own_opens: dict[int, bool] = {}
    for mark in _marks(space, labels):
        for person, opened, words in mark.body["sides"]:
            own_opens[person] = opened
            said[person] = {(start, end): tuple(cuts or ()) for start, end, cuts in words}
    for label in labels:
        own = said.get(label.person, {})
        if label.cuts is not None and (label.person not in own_opens or (label.start, label.end) in own):
            said[label.person] = {**own, (label.start, label.end): label.cuts}
    return {
        person: Reading(_tokens(copy.text, span, own), own_opens.get(person, opens))
        for person, own in sorted(said.items())
    }


def _tokens(text: str, span: Span, cuts: dict[Span, Cuts]) -> tuple[tuple[str, ...], ...]:
    edges = sorted({*span, *(edge for each in cuts for edge in each)})
    return tuple(
        tuple(pieces_of(text[start:end], cuts.get((start, end), ()))) for start, end in pairwise(edges)
    )
