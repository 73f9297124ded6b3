"""What the network sees around a token: its neighbours, its document's genre, and witnesses there."""

from typing import NamedTuple

import numpy as np

from duckseg.methods.ranker.features import Features, Spans
from duckseg.methods.ranker.letters import key_of
from duckseg.methods.ranker.lexicon import FREQUENCY_STEPS, RARE, USAGE_STEPS
from duckseg.text.stops import STOPS, sentence_openings
from duckseg.util.arrays import Floats, Ints, Keys, Mask, firsts, sums, take_rows
from duckseg.util.hashing import SPREAD

NEAREST = 4
_OFFSETS = np.array([-2, -1, 1, 2, -6, -5, -4, -3, 3, 4, 5, 6])
"""A token's neighbours. The network knows the order of the first `NEAREST`, and takes the rest as a bag."""
_PREPOSITIONS = [key_of(letter) for letter in "בלכמ"]
_KINDS = 4
"""A stem stands bare, after the article, after another prefix, or before a suffix."""
WITNESS_COLUMNS = _KINDS + 2
_UNKNOWN_WORD_WEIGHT, _SHORTEST_STEM = 2.0, 3
"""Policy: the extra weight of an unknown word's witnesses, if its stem has this many letters."""


def unknown_word_weights(spans: Spans, features: Features) -> Floats:
    """What to add to the weights of each candidate's witnesses, so that the document decides a new word.

    The network learns too little of this, since its lexicon has every word of the text that it trains on.
    """
    is_rare = np.repeat(
        features.profiles[spans.first[:-1], 0] <= RARE * FREQUENCY_STEPS, np.diff(spans.first)
    )
    is_boosted = is_rare & (spans.stem_end - spans.stem_start >= _SHORTEST_STEM)
    return np.outer(is_boosted, np.arange(WITNESS_COLUMNS) < _KINDS) * np.float32(_UNKNOWN_WORD_WEIGHT)


class FormAttributes(NamedTuple):
    """What `ContextFeatures` needs to know of each form, and of each of its candidates."""

    sizes: Ints
    """Each form's number of candidates."""
    is_stop: Mask
    """Whether the form ends a sentence."""
    leaning: Floats
    """From -1 to 1: how typical the form is of the marked genre, which in modern Hebrew is speech."""
    stems: Keys
    """Each candidate's stem."""
    kinds: Ints
    """Which of the `_KINDS` each candidate is."""
    is_witness: Mask
    """Not after two prepositions, which is rare: else בלבנדור would speak for בנדור as much as for לבנדור."""

    @classmethod
    def of(cls, spans: Spans, features: Features) -> "FormAttributes":
        whole = spans.first[:-1]
        is_article = spans.letters.codes[spans.stem_start - 1] == key_of("ה")
        kinds = [spans.stem_end < spans.end, spans.stem_start == spans.start, is_article]
        last_two = spans.letters.codes.take(spans.stem_start - np.array([[1], [2]]), mode="clip")
        is_chain = np.isin(last_two, _PREPOSITIONS).all(axis=0) & (spans.stem_start - spans.start > 1)
        return cls(
            np.diff(spans.first),
            np.isin(spans.stems[whole], [key_of(stop) for stop in STOPS]),
            np.clip(features.usage[whole, 1] / USAGE_STEPS, -1, 1),
            spans.stems,
            np.select(kinds, [3, 0, 1], 2).astype(np.int8),
            ~is_chain,
        )


class ContextFeatures:
    """For the tokens of some documents. `form` numbers them as `attributes` does."""

    def __init__(self, attributes: FormAttributes, form: Ints, breaks: Ints, document: Ints) -> None:
        self._sentence = np.cumsum(sentence_openings(breaks, attributes.is_stop[form]))
        self._document = (document - document[0]).astype(np.int64)
        leaning = sums(self._document, attributes.leaning[form]) / (np.bincount(self._document) + 20)
        self._genre = (4 * leaning).astype(np.float32)
        self._count_witnesses(attributes, form)

    def neighbours(self, tokens: Ints) -> tuple[Ints, Mask]:
        """The tokens around each token, and which of them are in its sentence."""
        places = tokens[:, None] + _OFFSETS
        inside = np.clip(places, 0, len(self._sentence) - 1)
        return inside, (self._sentence[inside] == self._sentence[tokens, None]) & (inside == places)

    def genre(self, tokens: Ints) -> Floats:
        """Above zero in the marked genre. The treebanks of speech and writing cut some words differently."""
        return self._genre[self._document[tokens], None]

    def witnesses(self, tokens: Ints) -> Floats:
        """For each candidate: its stem's count in the document's other forms, the form's own, the genre."""
        group = self._group[tokens]
        rows, sizes = take_rows(self._group_first, group)
        kind, count = self._kind[rows], np.repeat(self._repeats[group], sizes)
        others = self._totals.take(self._stem[rows], axis=0)
        others.ravel()[np.arange(len(rows)) * _KINDS + kind] -= self._counts[rows]
        return np.column_stack([np.log1p(others), np.log(count), np.repeat(self.genre(tokens), sizes)])

    def _count_witnesses(self, attributes: FormAttributes, form: Ints) -> None:
        groups, self._group = np.unique(self._document << 32 | form, return_inverse=True)
        self._repeats = np.bincount(self._group).astype(np.float32)
        candidates, sizes = take_rows(firsts(attributes.sizes), groups & 0xFFFFFFFF)
        self._group_first, self._kind = firsts(sizes), attributes.kinds[candidates]
        keys = attributes.stems[candidates] + np.repeat((groups >> 32).astype(np.uint64) * SPREAD, sizes)
        stems, self._stem = np.unique(keys, return_inverse=True)
        self._counts = np.repeat(self._repeats, sizes) * attributes.is_witness[candidates]
        self._totals = np.zeros((len(stems), _KINDS), np.float32)
        np.add.at(self._totals.ravel(), self._stem * _KINDS + self._kind, self._counts)
