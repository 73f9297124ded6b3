"""64-bit keys for substrings of many forms at once, so that counting needs no string work.

Data folders and the shipped models are stored under these keys, so they must never change.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from duckseg.util.arrays import Ints, Keys, Mask, firsts
from duckseg.util.final_letters import FINALS

BASE = 0x9E3779B97F4A7C15
SPREAD = np.uint64(0xBF58476D1CE4E5B9)
"""Multiplying a key by this makes its high bits depend on all of it."""
_FEW = 4096
_INVERSE = pow(BASE, -1, 1 << 64)
# Each final letter precedes its ordinary shape in Unicode, and דרך must meet דרכ|ו.
_IS_FINAL = np.zeros(0x600, np.uint32)
_IS_FINAL[[ord(letter) for letter in FINALS]] = 1


def code_points(forms: Sequence[str]) -> tuple[Ints, Ints]:
    """The characters of all the forms in one array, and where each form starts in it."""
    first = firsts(np.fromiter(map(len, forms), np.int64, len(forms)))
    return np.frombuffer("".join(forms).encode("utf-32-le", "surrogatepass"), np.uint32), first


class Substrings:
    """A polynomial hash of any stretch of the codes, in constant time."""

    def __init__(self, codes: Ints) -> None:
        self.powers, self._inverses = _powers(BASE, len(codes)), _powers(_INVERSE, len(codes))
        self._sums = np.zeros(len(codes) + 1, np.uint64)
        (codes * self.powers[:-1]).cumsum(out=self._sums[1:])

    def keys(self, start: Ints, end: Ints) -> Keys:
        """The hash of `codes[start:end]` for each pair."""
        return (self._sums[end] - self._sums[start]) * self._inverses[start]


class Spellings:
    """Keys for forms and their parts, in which a final letter is the same as its ordinary shape."""

    def __init__(self, forms: Sequence[str]) -> None:
        codes, self._first = code_points(forms)
        self.lengths = np.diff(self._first)
        self._substrings = Substrings(codes + _IS_FINAL.take(codes, mode="clip"))

    def keys(self, forms: Ints, off_start: Ints | int = 0, off_end: Ints | int = 0) -> Keys:
        """A key for each form with that many characters stripped. Equal strings get equal keys."""
        keys = self._substrings.keys(self._first[forms] + off_start, self._first[forms + 1] - off_end)
        keys = (keys ^ (keys >> np.uint64(31))) * SPREAD
        return keys ^ (keys >> np.uint64(29))


class KeyFilter:
    """A Bloom filter with one hash, which is a key's high bits."""

    def __init__(self, keys: Keys) -> None:
        bits = len(keys).bit_length() + 4
        self._shift, self._is_used = np.uint64(64 - bits), np.zeros(1 << bits, bool)
        self._is_used[keys >> self._shift] = True

    def may_hold(self, keys: Keys) -> Mask:
        """True for every key with the high bits of one of its own, and for a few more."""
        return self._is_used.take((keys >> self._shift).view(np.int64))


def _powers(base: int, highest: int) -> Keys:
    """Read only: those for a few words are shared."""
    return _computed_powers(base, highest) if highest > _FEW else _few_powers(base, _FEW)[: highest + 1]


def _computed_powers(base: int, highest: int) -> Keys:
    factors = np.full(highest + 1, base, np.uint64)
    factors[0] = 1
    return np.cumprod(factors)


_few_powers = cache(_computed_powers)
