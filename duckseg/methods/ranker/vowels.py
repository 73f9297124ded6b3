"""Vowel points as numbers, a letter at a time, with keys for runs of them."""

import re
import unicodedata
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import chain, pairwise

import numpy as np

from duckseg.text.forms import form_of, has_hebrew, letter_offsets
from duckseg.util.arrays import Mask
from duckseg.util.hashing import Substrings

has_points = re.compile("[\u05b0-\u05bc\u05c1\u05c2\u05c7\ufb1d-\ufb4e]").search
_points_in = re.compile("[\u05b0-\u05bc\u05c1\u05c2]").findall
_VARIANTS = str.maketrans("\u05ba\u05c7", "\u05b9\u05b8")
"""Editions differ in whether they use the special holam for vav, and the qamats qatan."""
DAGESH = np.uint64(1 << 0x5BC - 0x5B0)
VOWEL = DAGESH - np.uint64(1)
_VOWEL_OR_DAGESH = int(VOWEL | DAGESH)


def vowels_of(word: str) -> tuple[int, ...]:
    """For each letter of the word's form, a bit for each point on it. Cantillation is left out."""
    # Stray points with no letter are their own form.
    return _pointed_vowels(word) if has_points(word) and has_hebrew(word) else (0,) * len(form_of(word))


@lru_cache(50_000)
def _pointed_vowels(word: str) -> tuple[int, ...]:
    letters = (word[start:end] for start, end in pairwise([*letter_offsets(word), len(word)]))
    points = (set(_points_in(unicodedata.normalize("NFD", each).translate(_VARIANTS))) for each in letters)
    return tuple(sum(1 << (ord(point) - 0x5B0) for point in each) for each in points)


class Vowels(Substrings):
    """Some words' points as one array, in which positions count as they do in `Letters` of their forms."""

    def __init__(self, words: Sequence[tuple[int, ...]]) -> None:
        self.words, self.points = words, np.fromiter(chain.from_iterable(words), np.uint64)
        super().__init__(self.points)

    @cached_property
    def is_full(self) -> Mask:
        """For each word. A letter with no point says much in a fully pointed word, and nothing in another."""
        return np.array(list(map(_is_fully_pointed, self.words)), bool)


def _is_fully_pointed(vowels: tuple[int, ...]) -> bool:
    """Even so, a vowel letter, the letter before it and the last letter may have no vowel."""
    return 2 * sum(bool(each & _VOWEL_OR_DAGESH) for each in vowels) >= len(vowels) - 1 + (len(vowels) < 5)
