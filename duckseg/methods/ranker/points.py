"""What vowel points say about a cut: a log-linear model, which `duck train` fits on the pointed Bible.

Its weights go by the names and hashes of these features, so a change here needs `duck train`.
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.letters import joined, salted
from duckseg.methods.ranker.tables import Table
from duckseg.text.forms import form_of, has_hebrew, letter_offsets
from duckseg.util.arrays import Floats, Ints, Keys, firsts, softmax, take_rows
from duckseg.util.files import arrays_file, arrays_in
from duckseg.util.hashing import Substrings

has_points = re.compile("[\u05b0-\u05bc\u05c1\u05c2\u05c7\ufb1d-\ufb4e]").search
_points_in = re.compile("[\u05b0-\u05bc\u05c1\u05c2]").findall
_VARIANTS = str.maketrans("\u05ba\u05c7", "\u05b9\u05b8")
"""Editions differ in whether they use the special holam for vav, and the qamats qatan."""
_DAGESH, _VOWEL = 1 << 0x5BC - 0x5B0, (1 << 0x5BC - 0x5B0) - 1
POINTS_FILE = "ranker-points.npz"


@lru_cache(50_000)
def vowels_of(word: str) -> tuple[int, ...]:
    """For each letter of the word's form, a bit for each point on it. Cantillation is left out."""
    if not has_hebrew(word):  # Stray points with no letter are their own form.
        return (0,) * len(form_of(word))
    letters = (word[start:end] for start, end in pairwise([*letter_offsets(word), len(word)]))
    points = (set(_points_in(unicodedata.normalize("NFD", each).translate(_VARIANTS))) for each in letters)
    return tuple(sum(1 << (ord(point) - 0x5B0) for point in each) for each in points)


def point_features(spans: Spans, vowels: Sequence[tuple[int, ...]]) -> Keys:
    """A row for each feature and a column for each candidate. A key of 0 is no feature."""
    points = np.fromiter(chain.from_iterable(vowels), np.uint64)
    letters, marks = spans.letters.keys, Substrings(points).keys
    first, start, end, last = spans.start, spans.stem_start, spans.stem_end, spans.end
    prefix, suffix = letters(first, start), letters(end, last)
    edge, has_suffix = np.maximum(start - 1, first), end < last
    edge_prefix, second, third = letters(edge, start), *(np.minimum(start + each, last) for each in (2, 3))
    tail, long_tail = (np.maximum(np.minimum(end, last - 1) - each, first) for each in (1, 2))
    inner = np.minimum(start + 1, end - 1)
    # A letter with no point says much in a fully pointed word, and nothing in another.
    is_full = np.repeat([_is_fully_pointed(each) for each in vowels], np.diff(spans.first))
    templates, head = spans.letters.templates, np.minimum(first + 2, last)
    features = {
        "prefix": (prefix, first, start),
        "last_prefix": (edge_prefix, edge, start),
        "onset": (edge_prefix, edge, start + 1),
        "onset_letters": (joined(edge_prefix, letters(start, start + 1)), edge, start + 1),
        "onset_dagesh": (joined(edge_prefix, points[start] & _DAGESH), edge, start),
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


def _is_fully_pointed(vowels: tuple[int, ...]) -> bool:
    """Even so, a vowel letter, the letter before it and the last letter may have no vowel."""
    return 2 * sum(bool(each & (_VOWEL | _DAGESH)) for each in vowels) >= len(vowels) - 1 + (len(vowels) < 5)


@dataclass(frozen=True)
class PointedTokens:
    """Those of some tokens that have vowel points, by their distinct spellings."""

    places: Ints
    """Among the tokens given."""
    spelling: Ints
    """For each of them."""
    spans: Spans
    """Of each spelling's form."""
    vowels: list[tuple[int, ...]]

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
        return cls(places, spelling, spans, [vowels for _, vowels in numbers])


@dataclass(frozen=True)
class PointWeights:
    """The weight of each feature, in log odds."""

    file: bytes
    """Read only when a text has points."""

    @classmethod
    def of(cls, keys: Keys, weights: Floats) -> "PointWeights":
        return cls(arrays_file(vars(Table.of(keys, weights.astype(np.float16)))))

    @cached_property
    def _table(self) -> Table:
        return Table(**arrays_in(self.file))

    def evidence(self, pointed: PointedTokens) -> Floats:
        """What the points add to the log-probability of each candidate of each of those tokens."""
        keys = point_features(pointed.spans, pointed.vowels)
        scores = self._table[keys.ravel()].reshape(keys.shape).sum(axis=0, dtype=np.float32)
        found: Floats = scores[take_rows(pointed.spans.first, pointed.spelling)[0]]
        return found

    def apply(self, pointed: PointedTokens, probabilities: Floats, first: Ints) -> None:
        """Changes the probabilities of the pointed tokens in place."""
        if len(pointed.places):
            rows, sizes = take_rows(first, pointed.places)
            scores = np.log(probabilities[rows] + 1e-30) + self.evidence(pointed)
            probabilities[rows] = softmax(scores, firsts(sizes))
