"""Ragged arrays: rows of unequal length kept flat, with `first[i]` where row i starts."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]
Keys = NDArray[np.uint64]


def firsts(lengths: Ints) -> Ints:
    """Where each row starts, and then the total length."""
    first = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=first[1:])
    return first


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """The concatenation of range(start, start + length) for each row."""
    first = firsts(lengths)
    flat: Ints = (starts - first[:-1]).repeat(lengths) + np.arange(first[-1])
    return flat


def take_rows(first: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The flat positions of the given rows, and the length of each."""
    starts = first[rows]
    lengths = first[rows + 1] - starts
    return ranges(starts, lengths), lengths


def sums(groups: Ints, values: Floats, size: int = 0) -> Floats:
    """The sum of the values in each group, for at least `size` groups."""
    return np.bincount(groups, values, size).astype(np.float64, copy=False)


def softmax(scores: Floats, first: Ints) -> Floats:
    """Probabilities that sum to one within each row. No row may be empty."""
    highest = np.maximum.reduceat(scores, first[:-1])
    return normalised(np.exp(scores - highest.repeat(first[1:] - first[:-1])), first)


def normalised(odds: Floats, first: Ints) -> Floats:
    """Each row divided by its sum."""
    probabilities: Floats = odds / np.add.reduceat(odds, first[:-1]).repeat(first[1:] - first[:-1])
    return probabilities


def argmax(values: Floats, first: Ints) -> Ints:
    """The position within each row of its largest value; the earliest wins a tie."""
    is_best = values == np.maximum.reduceat(values, first[:-1]).repeat(first[1:] - first[:-1])
    positions = np.where(is_best, np.arange(len(values)), len(values))
    best: Ints = np.minimum.reduceat(positions, first[:-1]) - first[:-1]
    return best


def renumbered(numbers: Ints) -> tuple[Ints, Ints]:
    """As `np.unique` with its inverse, for small numbers, without a sort."""
    is_used = np.bincount(numbers) > 0
    return np.flatnonzero(is_used), (np.cumsum(is_used, dtype=np.int32) - 1)[numbers]
