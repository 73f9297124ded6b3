"""Look-up tables that keep a short digest of each key in place of the words themselves."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duckseg.util.arrays import Keys, Mask
from duckseg.util.hashing import SPREAD

DIGEST_BITS = 31
_FINER = 2


def _digests(keys: Keys) -> NDArray[np.uint32]:
    return ((keys * SPREAD) >> np.uint64(64 - DIGEST_BITS)).astype(np.uint32)


@dataclass(frozen=True)
class Table:
    """A row of numbers for each key, and zeros for any other. One unknown key in thousands finds a row."""

    steps: NDArray[np.uint32]
    """The differences between the sorted digests, which compress better than they do."""
    rows: NDArray[Any]

    @classmethod
    def of(cls, keys: Keys, rows: NDArray[Any]) -> "Table":
        """Of keys with the same digest, the first keeps its row."""
        digests, index = np.unique(_digests(keys), return_index=True)
        return cls(np.diff(digests, prepend=np.uint32(0)), rows[index])

    @classmethod
    def empty(cls) -> "Table":
        return cls(np.zeros(0, np.uint32), np.zeros(0))

    def __getitem__(self, keys: Keys) -> NDArray[Any]:
        """Goes by the digests' high bits: a binary search would cost more than the whole network."""
        digests, (is_taken, starts, shift) = _digests(keys), self._index
        asked = np.flatnonzero(is_taken.take(digests >> shift))
        digests = digests.take(asked)
        row = starts.take(digests >> (shift + _FINER))
        found = self._digests.take(row)
        behind = np.flatnonzero(found < digests)
        while len(behind):
            row[behind] += 1
            found[behind] = self._digests.take(row[behind])
            behind = behind[found[behind] < digests[behind]]
        hits = np.flatnonzero(found == digests)
        rows = np.zeros((len(keys), *self.rows.shape[1:]), self.rows.dtype)
        rows[asked.take(hits)] = self.rows.take(row.take(hits), axis=0)
        return rows

    @cached_property
    def _digests(self) -> NDArray[np.uint32]:
        return np.append(np.cumsum(self.steps, dtype=np.uint32), np.uint32(1 << DIGEST_BITS))

    @cached_property
    def _index(self) -> tuple[Mask, NDArray[np.int32], int]:
        """Which high bits any digest has, which dismisses most keys, and where their rows start."""
        bits = len(self.steps).bit_length() + _FINER
        shift = DIGEST_BITS - bits
        is_taken = np.zeros(1 << bits, bool)
        is_taken[self._digests[:-1] >> shift] = True
        sizes = np.bincount((self._digests >> (shift + _FINER)) + 1)
        return is_taken, np.cumsum(sizes, dtype=np.int32), shift
