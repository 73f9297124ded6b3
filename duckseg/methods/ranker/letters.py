"""Forms in the model's small alphabet, with keys for substrings that can be joined by arithmetic.

The shipped model is stored under these keys, so any change here needs `duck train`.
"""

import zlib
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import ArrayLike

from duckseg.util.arrays import Ints, Keys
from duckseg.util.hashing import BASE, SPREAD, Substrings, code_points

_DIGITS, _LATIN = "0123456789", "".join(map(chr, [*range(65, 91), *range(97, 123)]))
_CLASSES = [_DIGITS, _LATIN, *"אבגדהוזחטילסעקרשת\"'.,():?!%;", "כך", "מם", "נן", "פף", "צץ", "-־–—"]
_ALPHABET = np.ones(0x2100, np.uint8)
for _number, _characters in enumerate(_CLASSES, 2):
    _ALPHABET[list(map(ord, _characters))] = _number
_TEMPLATE = np.arange(64, dtype=np.uint8)
_TEMPLATE[_ALPHABET[list(map(ord, "בגדזחטכלסעפצקרש"))]] = 63


def key_of(text: str) -> np.uint64:
    """The hash that `Letters` gives this text."""
    return np.uint64(sum(int(_ALPHABET[ord(c)]) * BASE**place for place, c in enumerate(text)) % (1 << 64))


def with_prefix(prefix: str, keys: Keys) -> Keys:
    """The keys that the same strings would have after this prefix."""
    return keys * np.uint64(pow(BASE, len(prefix), 1 << 64)) + key_of(prefix)


def joined(keys: Keys, other: ArrayLike) -> Keys:
    """A key for the pair."""
    pairs: Keys = keys * SPREAD + np.asarray(other).astype(np.uint64)
    return pairs


def salted(features: dict[str, Keys], variety: Keys | int = 0) -> Keys:
    """A row of keys for each feature, which no other feature or variety shares."""
    keys: Keys = np.array(list(features.values())) * SPREAD + _salts(*features) + variety
    return keys


@cache
def _salts(*names: str) -> Keys:
    return np.array([[zlib.crc32(name.encode()) << 32 | 1] for name in names], np.uint64)


class Letters(Substrings):
    """Forms as one array of letter codes.

    Positions count through all the forms: those of form f are `first[f]:first[f + 1]`.
    """

    def __init__(self, forms: Sequence[str]) -> None:
        points, self.first = code_points(forms)
        self.codes = _ALPHABET.take(points, mode="clip")
        super().__init__(self.codes)
        self._templates = Substrings(_TEMPLATE[self.codes])

    def whole_keys(self) -> Keys:
        """The key of each whole form."""
        return self.keys(self.first[:-1], self.first[1:])

    def templates(self, start: Ints, end: Ints) -> Keys:
        """Keys that tell only the pattern letters apart, so that מקבלת and מדברת share one."""
        return self._templates.keys(start, end)

    def shifts(self, start: Ints, end: Ints) -> Keys:
        """`keys + shifts * key_of(ending)` is the key of each substring with that ending."""
        return self.powers.take(end - start)
