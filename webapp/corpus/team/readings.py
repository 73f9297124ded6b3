"""What each person said of a disputed stretch of text, and the readings that an adjudicator can pick."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise, product
from typing import NamedTuple

from more_itertools import interleave_longest

from duckseg.text.document import Break, Cuts, Span, pieces_of
from duckseg.util.arrays import Ints
from webapp.corpus.scoring.scored import score
from webapp.corpus.storage.log import KEPT
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import opinions
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.opinions import Label

_MOST_OPTIONS = 9
"""One for each digit. What people chose is listed even beyond that."""
_MOST_CANDIDATES = 5

Spans = tuple[Span, ...]


class Reading(NamedTuple):
    """An answer to every question about a stretch."""

    tokens: tuple[tuple[str, ...], ...]
    """The pieces of each."""
    opens: tuple[bool, ...]
    """Whether a sentence starts at each."""
    excluded: bool = False


@dataclass
class Option:
    """A reading that an adjudicator can pick, with who gave it and the model's probability."""

    reading: Reading
    people: list[str] = field(default_factory=list)
    """Those who gave the whole of it."""
    probability: float | None = None


@dataclass
class Statement:
    """What one person said, which may answer only some of the questions."""

    name: str
    spans: Spans = ()
    """Their tokens, if they drew or accepted any."""
    cuts: dict[Span, Cuts] = field(default_factory=dict)
    opens: dict[int, bool | None] = field(default_factory=dict)
    """By offset. None where an adjudication did not record it."""
    excludes: bool | None = None
    by_hand: bool = False
    """False if they only kept the text as it came."""

    def pieces(self, text: str) -> list[list[str]]:
        """The pieces of each token that they cut, or chose to leave whole."""
        return [pieces_of(text[slice(*span)], cuts) for span, cuts in self.cuts.items()]


def edges_by_letter(span: Span, labels: Sequence[Label]) -> list[list[Label]]:
    """For each character of the span, everyone's last word on the token that it belongs to."""
    letters = list(pairwise(range(span[0], span[1] + 1)))
    return [opinions.on_edges(span[1], said) for said in opinions.by_span(labels, letters)]


def statements(
    copy: Copy, shown: Sequence[Span], labels: Sequence[Label], names: dict[int, str]
) -> list[Statement]:
    """What each person said of a stretch, given its tokens as they are shown and the labels on it."""
    first, last = shown[0][0], shown[-1][1]
    found: dict[int, Statement] = {}

    def statement(label: Label) -> Statement:
        own = found.setdefault(label.person, Statement(names[label.person]))
        own.by_hand |= label.how != KEPT
        return own

    token_at: dict[int, dict[int, Span]] = defaultdict(dict)
    for at, held in enumerate(edges_by_letter((first, last), labels), first):
        for label in held:
            statement(label)
            token_at[label.person][at] = label.span
        for label in opinions.on_sentence(at, labels):
            statement(label).opens[at] = label.opens
    inner: dict[int, set[int]] = defaultdict(set)
    for (start, _), said in zip(shown, opinions.by_span(labels, shown), strict=True):
        for label in opinions.on_edges(start, said):
            if label.kind == "break":
                statement(label)
                inner[label.person].add(label.start)
        for label in opinions.on_exclusion(start, said):
            if label.kind != "unsure":
                own = statement(label)
                own.excludes = own.excludes or label.kind == "exclude"
    shown_at = {at: span for span in shown for at in range(*span)}
    for person in token_at.keys() | inner.keys():
        own, theirs = found[person], shown_at | token_at[person]
        changes = (at for at in range(first + 1, last) if theirs[at] != theirs[at - 1])
        own.spans = tuple(pairwise(sorted({first, last, *changes, *inner[person]})))
        for span, said in zip(own.spans, opinions.by_span(labels, own.spans), strict=True):
            for label in opinions.on_cuts(said):
                if (label.person, label.span) == (person, span) and label.cuts is not None:
                    own.cuts[span] = label.cuts
    return [found[person] for person in sorted(found)]


def options(space: Workspace, copy: Copy, tokens: Ints, said: Sequence[Statement]) -> list[Option]:
    """People's own cuts, then the machine's likeliest others, each with every sentence start proposed."""
    stretch = _Stretch(space, copy, tokens, said)
    found: dict[Reading, Option] = {}
    for own in sorted(said, key=lambda own: not own.cuts):
        spans = own.spans or stretch.shown
        if own.excludes:
            readings = stretch.readings(stretch.shown, [()] * len(stretch.shown), excluded=True)
        else:
            readings = stretch.readings(spans, next(stretch.cuttings(spans, own.cuts)))
        for reading in readings:
            option = found.setdefault(reading, Option(reading))
            if stretch.gave(own, reading):
                option.people.append(own.name)
    splits = dict.fromkeys([*(own.spans for own in said if own.spans), stretch.shown])
    for spans, cuts in interleave_longest(
        *(
            [(spans, cuts) for cuts in islice(stretch.cuttings(spans, {}), _MOST_CANDIDATES)]
            for spans in splits
        )
    ):
        for reading in stretch.readings(spans, cuts):
            if reading in found or len(found) < _MOST_OPTIONS:
                option = found.setdefault(reading, Option(reading))
                # A lone candidate's 100% would claim more than the model knows.
                rivals = stretch.candidates(spans[0]) if len(spans) == 1 else {}
                option.probability = rivals.get(cuts[0]) if len(rivals) > 1 else None
    order = {own.name: place for place, own in enumerate(said)}
    return sorted(
        found.values(), key=lambda option: min(map(order.__getitem__, option.people), default=len(said))
    )


class _Stretch:
    def __init__(self, space: Workspace, copy: Copy, tokens: Ints, said: Sequence[Statement]) -> None:
        self.text, self.affixes, self.shown = copy.text, space.affixes, tuple(copy.spans(tokens))
        scored = score(space, copy, tokens)
        self._ranked = {span: scored.ranked([place]) for place, span in enumerate(self.shown)}
        opening = (copy.table.tokens.breaks[tokens] >= Break.SENTENCE).tolist()
        self._opens = {start: {opens} for (start, _), opens in zip(self.shown, opening, strict=True)}
        for own in said:
            for at, opens in own.opens.items():
                self._opens.setdefault(at, set())
                if opens is not None:
                    self._opens[at].add(opens)
                elif sum(at in other.opens for other in said) > 1:
                    self._opens[at] |= {True, False}

    def candidates(self, span: Span) -> dict[Cuts, float | None]:
        """Best first. The model has scored only the tokens that are shown."""
        if span in self._ranked:
            return dict(self._ranked[span])
        return dict.fromkeys(self.affixes.options(self.text[slice(*span)]))

    def cuttings(self, spans: Spans, given: dict[Span, Cuts]) -> Iterator[tuple[Cuts, ...]]:
        return product(*([given[span]] if span in given else self.candidates(span) for span in spans))

    def readings(self, spans: Spans, cuts: Sequence[Cuts], excluded: bool = False) -> Iterator[Reading]:
        pieces = (pieces_of(self.text[slice(*span)], each) for span, each in zip(spans, cuts, strict=True))
        tokens = tuple(map(tuple, pieces))
        for opens in product(*(sorted(self._opens.get(start) or {False}) for start, _ in spans)):
            yield Reading(tokens, opens, excluded)

    def gave(self, own: Statement, reading: Reading) -> bool:
        """Whether this reading, made from their statement, has nothing in it that they left open."""
        spans = self.shown if own.excludes else own.spans or self.shown
        return all(
            (own.excludes or span in own.cuts or len(self.candidates(span)) == 1)
            and (len(self._opens.get(span[0], ())) < 2 or own.opens.get(span[0]) == opens)
            for span, opens in zip(spans, reading.opens, strict=True)
        )
