"""What vowel points say about a cut: a log-linear model, whose answers `pointings.py` makes likelihoods.

Its weights go by the names and hashes of these features, so a change here needs `duck train`.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.letters import joined, salted
from duckseg.methods.ranker.pointings import likelihoods
from duckseg.methods.ranker.tables import Table
from duckseg.methods.ranker.vowels import DAGESH, Vowels, has_points, vowels_of
from duckseg.util.arrays import Floats, Ints, Keys, firsts, normalised, softmax, take_rows
from duckseg.util.files import arrays_file, arrays_in

POINTS_FILE = "ranker-points.npz"
_TINY = 1e-30


def point_features(spans: Spans, vowels: Vowels) -> Keys:
    """A row for each feature and a column for each candidate. A key of 0 is no feature."""
    letters, points, marks = spans.letters.keys, vowels.points, vowels.keys
    first, start, end, last = spans.start, spans.stem_start, spans.stem_end, spans.end
    prefix, suffix = letters(first, start), letters(end, last)
    edge, has_suffix = np.maximum(start - 1, first), end < last
    edge_prefix, second, third = letters(edge, start), *(np.minimum(start + each, last) for each in (2, 3))
    tail, long_tail = (np.maximum(np.minimum(end, last - 1) - each, first) for each in (1, 2))
    inner = np.minimum(start + 1, end - 1)
    is_full = np.repeat(vowels.is_full, np.diff(spans.first))
    templates, head = spans.letters.templates, np.minimum(first + 2, last)
    features = {
        "prefix": (prefix, first, start),
        "last_prefix": (edge_prefix, edge, start),
        "onset": (edge_prefix, edge, start + 1),
        "onset_letters": (joined(edge_prefix, letters(start, start + 1)), edge, start + 1),
        "onset_dagesh": (joined(edge_prefix, points[start] & DAGESH), edge, start),
        "first_of_stem": (letters(start, start + 1), start, start + 1),
        "start_of_stem": (letters(start, start + 1), start, second),
        "start_pattern": (joined(templates(start, second), start > first), start, second),
        "long_start_pattern": (templates(start, third), start, third),
        "start_of_word": (joined(letters(first, head), start - first), first, head),
        "suffix": (suffix, end, last),
        "ending": (joined(letters(np.minimum(end, last - 1), last), has_suffix), tail, last),
        "ending_letters": (joined(letters(tail, last), suffix), tail, last),
        "long_ending": (joined(templates(long_tail, last), suffix), long_tail, last),
        "stem_pattern": (joined(templates(start, end), has_suffix), inner, end),
        "host_pattern": (joined(templates(start, last), suffix), start, last),
        "host_vowels": (joined(suffix, last - start), inner, last),
        "stem_vowels": (joined(joined(has_suffix.astype(np.uint64), start > first), end - start), start, end),
        "start_and_ending": (
            joined(joined(templates(start, second), marks(start, start + 1)), suffix),
            tail,
            last,
        ),
        "stem_letters": (joined(spans.stems, has_suffix), end - 1, end),
        "stem": (joined(spans.stems, has_suffix), inner, np.maximum(end - 1, inner)),
        "host": (joined(letters(start, last), suffix), inner, last),
        "word": (joined(joined(prefix, spans.stems), suffix), first, last),
    }
    found = {name: marks(left, right) for name, (_, left, right) in features.items()}
    keys = salted({name: joined(joined(key, found[name]), is_full) for name, (key, *_) in features.items()})
    keys *= is_full | (np.array(list(found.values())) != 0)
    return keys


@dataclass(frozen=True)
class PointedTokens:
    """Those of some tokens that have vowel points, by their distinct spellings."""

    places: Ints
    """Among the tokens given."""
    spelling: Ints
    """For each of them."""
    spans: Spans
    """Of each spelling's form."""
    vowels: Vowels

    @classmethod
    def among(cls, corpus: Corpus, tokens: Ints) -> "PointedTokens":
        words = corpus.word[tokens]
        used = np.flatnonzero(np.bincount(words)).tolist()
        places = np.flatnonzero(np.isin(words, [word for word in used if has_points(corpus.words[word])]))
        words, example, word = np.unique(words[places], return_index=True, return_inverse=True)
        forms = corpus.form[tokens[places[example]]].tolist()
        spellings = [
            (form, vowels_of(corpus.words[each])) for form, each in zip(forms, words.tolist(), strict=True)
        ]
        numbers = {each: number for number, each in enumerate(dict.fromkeys(spellings))}
        spans = Spans(corpus.vocabulary, np.array([form for form, _ in numbers], np.int64))
        spelling = np.array([numbers[each] for each in spellings], np.int64)[word]
        return cls(places, spelling, spans, Vowels([vowels for _, vowels in numbers]))


class PointTables(NamedTuple):
    weights: Table
    """Of each feature, in log odds."""
    readings: Table
    lookalikes: Table
    """These two are those of `likelihoods`."""


@dataclass(frozen=True)
class PointWeights:
    """All that a model knows of vowel points."""

    file: bytes
    """Read only when a text has points."""

    @classmethod
    def of(cls, tables: PointTables) -> "PointWeights":
        parts = tables._asdict().items()
        return cls(
            arrays_file({f"{name}/{n}": getattr(t, n) for name, t in parts for n in ("steps", "rows")})
        )

    @cached_property
    def _tables(self) -> PointTables:
        arrays = arrays_in(self.file)
        return PointTables(*(Table(arrays[f"{n}/steps"], arrays[f"{n}/rows"]) for n in PointTables._fields))

    def evidence(self, pointed: PointedTokens) -> Floats:
        """What the points multiply the probability of each candidate of each of those tokens by."""
        (weights, readings, lookalikes), spans = self._tables, pointed.spans
        keys = point_features(spans, pointed.vowels)
        scores = weights[keys.ravel()].reshape(keys.shape).sum(axis=0, dtype=np.float64)
        found = likelihoods(spans, pointed.vowels, softmax(scores, spans.first), readings, lookalikes)
        return found[take_rows(spans.first, pointed.spelling)[0]]

    def apply(self, pointed: PointedTokens, probabilities: Floats, first: Ints) -> None:
        """Changes the probabilities of the pointed tokens in place."""
        if len(pointed.places):
            rows, sizes = take_rows(first, pointed.places)
            odds = (probabilities[rows] + _TINY) * (self.evidence(pointed) + _TINY)
            probabilities[rows] = normalised(odds, firsts(sizes))
