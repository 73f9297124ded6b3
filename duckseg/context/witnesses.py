"""Counts witnesses: other forms in a context that leave the same host, or stem, when stripped."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass

import numpy as np

from duckseg.candidates.vocabulary import SLOT_BITS, SLOT_MASK, Batch
from duckseg.context.levels import REFERENCE_SIZE
from duckseg.util.arrays import Floats, Ints, Keys, ranges, sums, take_rows

_CONTEXT_STEP = np.uint64(0xD6E8FEB86659FD93)
_NO_CELL = np.array([np.iinfo(np.uint64).max], np.uint64)
_SCALING = 0.75
"""A policy: scaling all the way down would erase the rare witnesses that a large corpus is good for."""


def in_context(cells: Keys, context: Ints) -> Keys:
    """Moves each cell to a place of its context's own, so that one table serves all contexts of a level."""
    return cells + ((context.astype(np.uint64) * _CONTEXT_STEP) << SLOT_BITS)


def size_scale(level: str, sizes: Ints) -> Floats:
    """What a count is multiplied by in contexts with these numbers of tokens."""
    scale: Floats = np.minimum(1.0, REFERENCE_SIZE[level] / np.maximum(sizes, 1)) ** _SCALING
    return scale


@dataclass(frozen=True)
class Witnesses:
    """One level's counts, and which of its contexts each token of a batch is in."""

    cells: Keys
    """Sorted and distinct, each already `in_context`."""
    counts: Floats
    context: Ints

    @classmethod
    def tally(cls, cells: Keys, counts: Floats, context: Ints) -> "Witnesses":
        """Adds up the counts of equal cells."""
        distinct, index = np.unique(cells, return_inverse=True)
        return cls(distinct, sums(index, counts, len(distinct)), context)


class Lookup:
    """The cells that a batch asks a level for. Levels that part its tokens alike share one."""

    def __init__(self, batch: Batch, context: Ints) -> None:
        vocabulary = batch.vocabulary
        pairs, pair = np.unique(context.astype(np.int64) << 32 | batch.form, return_inverse=True)
        forms = pairs & 0xFFFFFFFF
        readings, lengths = take_rows(vocabulary.reading_first, forms)
        asked = in_context(vocabulary.cells[readings], np.repeat(pairs >> 32, lengths))
        # Sorted, they are found several times faster.
        self.cells, reading = np.unique(asked, return_inverse=True)
        hosts = self.cells & ~SLOT_MASK
        opens_run = np.ones(len(hosts), bool)
        np.not_equal(hosts[1:], hosts[:-1], out=opens_run[1:])
        self.hosts, self.run = hosts[opens_run], opens_run.cumsum() - 1
        shift = (np.cumsum(lengths) - lengths - vocabulary.reading_first[forms])[pair][batch.token]
        self.host: Ints = reading[vocabulary.host_reading[batch.candidate] + shift]
        self.stem: Ints = reading[vocabulary.stem_reading[batch.candidate] + shift]


def evidence_for(batch: Batch, by_level: Mapping[str, Witnesses]) -> dict[str, "Evidence"]:
    """Each level's evidence. What levels have in common is worked out once."""
    lookups: dict[bytes, Lookup] = {}
    found: dict[int, Evidence] = {}
    for witnesses in by_level.values():
        contexts = witnesses.context.astype(np.int64).tobytes()
        if contexts not in lookups:
            lookups[contexts] = Lookup(batch, witnesses.context)
        if id(witnesses) not in found:
            found[id(witnesses)] = Evidence(lookups[contexts], witnesses)
    return {level: found[id(witnesses)] for level, witnesses in by_level.items()}


class Evidence:
    """One level's witnesses for a batch, as a linear map from slot weights to candidate scores.

    A *run* is the rows that share a host, or stem, in one context. A reading's evidence is its run
    without its own row, since a word is not its own witness.
    """

    def __init__(self, lookup: Lookup, witnesses: Witnesses) -> None:
        hosts, asked, self._run = lookup.hosts, lookup.cells, lookup.run
        self.host, self.stem = lookup.host, lookup.stem
        starts = witnesses.cells.searchsorted(hosts)
        sizes = witnesses.cells.searchsorted(hosts | SLOT_MASK, "right") - starts
        rows = ranges(starts, sizes)
        # A last, empty row stands for the own row of a form that the level has never seen.
        cells = np.concatenate([witnesses.cells[rows], _NO_CELL])
        self.counts: Floats = np.concatenate([witnesses.counts[rows], [0]])
        self.strengths: Floats = np.log1p(self.counts)
        self.slots = (cells & SLOT_MASK).astype(np.intp)
        self.slots[-1] = 0
        self._row_run = np.arange(len(hosts) + 1).repeat(np.concatenate([sizes, [1]]))
        own = cells.searchsorted(asked)
        self._own = np.where(cells[own] == asked, own, len(rows))

    def take(self, positions: Ints) -> "Evidence":
        """The same evidence for only these of the batch's scores."""
        part = copy(self)
        part.host, part.stem = self.host[positions], self.stem[positions]
        return part

    def totals(self, terms: Floats) -> Floats:
        """For each reading, the sum of its witnesses' terms. Index the result with `host` or `stem`."""
        totals: Floats = sums(self._row_run, terms)[self._run] - terms[self._own]
        return totals

    @property
    def own_counts(self) -> Floats:
        """For each reading, the count in its own row: of its form, and of others that share its slot."""
        return self.counts[self._own]

    def scores(self, weights: Floats) -> Floats:
        """What the level adds to each candidate's score, given a weight for each slot."""
        totals = self.totals(weights[self.slots] * self.strengths)
        return totals[self.host] + totals[self.stem]

    def gradient(self, residuals: Floats, slots: int) -> Floats:
        """The transpose of `scores`."""
        size = len(self._run)
        pull = sums(self.host, residuals, size) + sums(self.stem, residuals, size)
        by_row = sums(self._run, pull, self._row_run[-1] + 1)[self._row_run]
        by_row -= sums(self._own, pull, len(by_row))
        return sums(self.slots, by_row * self.strengths, slots)

    def rows(self, reading: int) -> Ints:
        """The witnesses of one reading, as indices into `slots`, `counts` and `strengths`."""
        run = self._run[reading]
        rows = np.arange(*np.searchsorted(self._row_run, [run, run + 1]))
        others: Ints = rows[rows != self._own[reading]]
        return others
