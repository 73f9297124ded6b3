"""Counts the word types that recur in a document, and those of them that are cut in two ways there."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.evaluation.effect.shares import Share
from duckseg.messages import Message
from duckseg.text.document import Cuts, Document, Span, pieces_of
from duckseg.text.forms import form_cuts, form_of, has_hebrew
from duckseg.util.arrays import Ints, firsts

PAPER = Share.of(59, 9_774)
"""Gabay, Ben-Eliahu and Elhadad's count on articles from Haaretz."""
SHUFFLES = 200
KINDS_OF_TYPE = {
    "all": Message("All word types"),
    "ambiguous": Message("Ambiguous types"),
    "variable": Message("Types cut two ways in this gold"),
}
_CONTEXT_CHARACTERS = 70

Group = dict[Cuts, list[Span]]
"""The labelled occurrences of a form in one document, by their cuts in the form."""


@dataclass(frozen=True)
class Rates:
    """Of the types that recur in a document, those with two segmentations there."""

    observed: Share
    shuffled: Share
    """The mean over the shuffles, and the range of the middle 95% of them."""


@dataclass(frozen=True)
class Recurrence:
    """How often, in a body of gold, a word that recurs in a document is cut in two ways there."""

    documents: int
    tokens: int
    """Labelled tokens with Hebrew letters."""
    types: dict[str, Rates]
    """By the keys of `KINDS_OF_TYPE`."""

    @property
    def recurring(self) -> int:
        """How many types recur in a document."""
        return self.types["all"].observed.total


@dataclass(frozen=True)
class Occurrence:
    """A token with its pieces, and the text on either side."""

    start: int
    before: str
    pieces: list[str]
    after: str


@dataclass(frozen=True)
class Inconsistency:
    """An exception: a form with several segmentations in one document."""

    document: str
    title: str
    form: str
    readings: list[list[Occurrence]]
    """The occurrences of each segmentation, the commonest segmentation first."""


class GoldByForm:
    """The gold of some documents by form and document. Forms with no Hebrew letter are left out."""

    def __init__(self, documents: Sequence[Document]) -> None:
        self.documents = documents
        self.by_form: dict[str, dict[int, Group]] = defaultdict(dict)
        plain = cache(lambda word, cuts: has_hebrew(word) and (form_of(word), form_cuts(word, cuts)))
        for number, document in enumerate(documents):
            for span, cuts in sorted(document.gold.items()):
                if found := plain(document.text[span[0] : span[1]], cuts):
                    self.by_form[found[0]].setdefault(number, {}).setdefault(found[1], []).append(span)

    def recurrence(self, affixes: Affixes) -> Recurrence:
        recurring, inconsistent, tokens = Counter[str](), Counter[str](), 0
        variable: dict[bool, list[list[Group]]] = {False: [], True: []}
        for form, by_document in self.by_form.items():
            groups = list(by_document.values())
            sizes = list(map(_size, groups))
            tokens += sum(sizes)
            if max(sizes) == 1:
                continue
            is_ambiguous = len(affixes.pattern(form).cuts) > 1
            varies = len(set().union(*groups)) > 1
            if varies:
                variable[is_ambiguous].append(groups)
            for kind, belongs in zip(KINDS_OF_TYPE, (True, is_ambiguous, varies), strict=True):
                if belongs:
                    recurring[kind] += sum(size > 1 for size in sizes)
                    inconsistent[kind] += sum(len(group) > 1 for group in groups)
        ambiguous = _permutation_counts(variable[True])
        every = ambiguous + _permutation_counts(variable[False])
        types = {
            kind: Rates(
                Share.of(inconsistent[kind], recurring[kind]), _mean_and_range(counts, recurring[kind])
            )
            for kind, counts in zip(KINDS_OF_TYPE, (every, ambiguous, every), strict=True)
        }
        return Recurrence(len(set().union(*self.by_form.values())), tokens, types)

    def inconsistencies(self) -> list[Inconsistency]:
        """Those with the most dissenting occurrences first: a lone dissenter is more often a slip."""
        found = [
            Inconsistency(
                document.id,
                document.title or document.id,
                form,
                sorted((list(_occurrences(document, spans)) for spans in group.values()), key=len)[::-1],
            )
            for form, by_document in self.by_form.items()
            for number, group in by_document.items()
            if len(group) > 1
            for document in [self.documents[number]]
        ]
        return sorted(found, key=lambda each: (-len(each.readings[1]), len(each.readings[0]), each.form))


def _size(group: Group) -> int:
    return sum(map(len, group.values()))


def _permutation_counts(forms: list[list[Group]]) -> Ints:
    """For each shuffle, how many groups have two segmentations.

    A token changes places only with tokens of its own form, so every group keeps its size and the
    denominator stays as observed. A form that is always cut alike cannot differ, and need not be given.
    """
    if not forms:
        return np.zeros(SHUFFLES, np.int64)
    numbers: dict[Cuts, int] = {}
    rows = [
        (form, numbers.setdefault(cuts, len(numbers)), len(spans))
        for form, groups in enumerate(forms)
        for group in groups
        for cuts, spans in group.items()
    ]
    table = np.array(rows)
    form, reading = np.repeat(table[:, :2], table[:, 2], axis=0).T
    first = firsts(np.array([_size(group) for groups in forms for group in groups]))[:-1]
    random = np.random.default_rng(0)
    permuted = (reading[np.argsort(form + random.random(len(form)))] for _ in range(SHUFFLES))
    return np.array(
        [(np.minimum.reduceat(each, first) != np.maximum.reduceat(each, first)).sum() for each in permuted]
    )


def _mean_and_range(counts: Ints, total: int) -> Share:
    low, high = (np.percentile(counts, [2.5, 97.5]) / max(total, 1)).round(6).tolist()
    return Share(round(float(counts.mean()), 1), total, low, high)


def _occurrences(document: Document, spans: list[Span]) -> Iterator[Occurrence]:
    text = document.text
    for start, end in spans:
        yield Occurrence(
            start,
            text[max(0, start - _CONTEXT_CHARACTERS) : start].replace("\n", " "),
            pieces_of(text[start:end], document.gold[start, end]),
            text[end : end + _CONTEXT_CHARACTERS].replace("\n", " "),
        )
