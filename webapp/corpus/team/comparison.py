"""Sets two people's copies of a document side by side, letter by letter."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from duckseg.candidates.affixes import SUFFIX_MARK, Affixes
from duckseg.text.document import Break, Cuts, Span
from duckseg.text.forms import form_of, letter_offsets
from webapp.corpus.learned import gold
from webapp.corpus.scoring.scorers import scorer_for
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

SCOPES = ("all", "ambiguous")


class Boundary(IntEnum):
    """What a person puts before a letter."""

    NONE = 0
    CUT = 1
    TOKEN = 2
    SENTENCE = 3


class Word(NamedTuple):
    """A token as one person left it."""

    start: int
    end: int
    cuts: Cuts | None
    """None if they gave no answer."""
    opens: bool
    """Whether it starts a sentence."""
    ambiguous: bool
    unsure: bool


class Stretch(NamedTuple):
    """The shortest run of text at whose ends both people have a token's edge: nearly always one token."""

    first: list[Word]
    second: list[Word]

    @property
    def span(self) -> Span:
        return min(side[0].start for side in self), max(side[-1].end for side in self)

    @property
    def differs_in_tokens(self) -> bool:
        """Whether the two people differ on token edges or sentence starts here."""
        first, second = ([(word.start, word.end, word.opens) for word in side] for side in self)
        return first != second


@dataclass
class Tally:
    """The agreement counts of one document. Lists by scope follow `SCOPES`."""

    tokens: list[int] = field(default_factory=lambda: [0] * len(SCOPES))
    agreed: list[int] = field(default_factory=lambda: [0] * len(SCOPES))
    boundaries: list[list[list[int]]] = field(default_factory=list)
    """By scope, the first person's `Boundary` and the second's."""
    unsure: int = 0
    disagreements: list[tuple[str, str, str]] = field(default_factory=list)
    """The kind, the affix if there is one, and the form."""
    pull: list[tuple[bool, int, int]] = field(default_factory=list)
    """For each person: whether the suggestion was hidden, their choices that match it, and all of them."""


def words_of(space: Workspace, copy: Copy) -> list[Word]:
    """The copy's tokens with this person's answers, without the excluded ones.

    An undecided token with one candidate counts as answered only in a sentence that they have dealt with.
    """
    table, verdicts = copy.table, gold.verdicts(space.db, copy)
    spans, ambiguous = table.tokens.spans(), table.ambiguous.tolist()
    opens = (table.tokens.breaks >= Break.SENTENCE).tolist()
    words = []
    for sentence in table.tokens.sentences():
        is_done = any(token in verdicts for token in sentence) and all(
            token in verdicts for token in sentence if ambiguous[token]
        )
        for token in sentence:
            if table.excluded[token]:
                continue
            (start, end), verdict = spans[token], verdicts.get(token)
            cuts = verdict.cuts if verdict else None
            if verdict is None and is_done:
                [cuts] = space.affixes.options(copy.text[start:end])
            words.append(
                Word(start, end, cuts, opens[token], ambiguous[token], bool(verdict) and cuts is None)
            )
    return words


def stretches(first: Sequence[Word], second: Sequence[Word]) -> Iterator[Stretch]:
    """Aligns two people's tokens. Text that either excluded is left out."""
    ordered = sorted(
        [(word, 0) for word in first] + [(word, 1) for word in second], key=lambda pair: pair[0].start
    )
    found, end = list[Stretch](), 0
    for word, side in ordered:
        if word.start >= end:
            found.append(Stretch([], []))
        found[-1][side].append(word)
        end = max(end, word.end)
    return filter(all, found)


def tally(space: Workspace, copies: Sequence[Copy], shared: Sequence[Stretch]) -> Tally:
    """Counts the agreement of two copies over their aligned stretches."""
    text, counted = copies[0].text, Tally(pull=[_pull(space, copy) for copy in copies])
    cells = Counter[tuple[int, int, int]]()
    for stretch in shared:
        words = stretch.first + stretch.second
        counted.unsure += any(word.unsure for word in words)
        if any(word.cuts is None for word in words):
            continue
        start, end = stretch.span
        letters = [start, *(start + offset for offset in letter_offsets(text[start:end])[1:])]
        first, second = (_boundaries(side, letters) for side in stretch)
        for scope in range(1 + any(word.ambiguous for word in words)):
            counted.tokens[scope] += 1
            counted.agreed[scope] += first == second
            cells.update((scope, *pair) for pair in zip(first, second, strict=True))
        if first != second:
            form = form_of(text[start:end])
            counted.disagreements.append((*_kind(form, first, second, space.affixes), form))
    counted.boundaries = [
        [[cells[scope, a, b] for b in Boundary] for a in Boundary] for scope in range(len(SCOPES))
    ]
    return counted


def _boundaries(side: Sequence[Word], letters: Sequence[int]) -> list[Boundary]:
    marks = {word.start + cut: Boundary.CUT for word in side for cut in word.cuts or ()}
    # Both start a token at the stretch's first letter by construction, so that earns no credit.
    marks |= {word.start: Boundary.TOKEN for word in side[1:]}
    marks |= {word.start: Boundary.SENTENCE for word in side if word.opens}
    return [marks.get(letter, Boundary.NONE) for letter in letters]


def _kind(form: str, first: list[Boundary], second: list[Boundary], affixes: Affixes) -> tuple[str, str]:
    """Named after the largest boundary in dispute, and among cuts after the first."""
    disputed = {
        at: max(pair) for at, pair in enumerate(zip(first, second, strict=True)) if len(set(pair)) > 1
    }
    at = max(disputed, key=disputed.__getitem__)
    if disputed[at] > Boundary.CUT:
        return disputed[at].name.lower(), ""
    side = first if first[at] else second
    cuts = tuple(letter for letter, boundary in enumerate(side) if boundary == Boundary.CUT)
    if cuts not in affixes.pattern(form).cuts:
        return "stem", ""
    prefixes, _, suffix = affixes.analyse(form, cuts)
    piece = cuts.index(at)
    return ("prefix", prefixes[piece]) if piece < len(prefixes) else ("suffix", SUFFIX_MARK + suffix)


def _pull(space: Workspace, copy: Copy) -> tuple[bool, int, int]:
    followed = {
        (said.start, said.end): said.cuts == said.guess
        for entry in copy.shaping_entries(space)
        for said in entry.choices
    }
    ambiguous = copy.spans(np.flatnonzero(copy.table.ambiguous))
    matches = [followed[span] for span in ambiguous if span in followed]
    return scorer_for(space, copy).hides_suggestion, sum(matches), len(matches)
