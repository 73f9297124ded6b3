"""How often each form occurs in each category, in each period and in the corpus."""

import threading
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from cachetools import LRUCache, cached

from duckseg.util.arrays import Ints, sums
from webapp.corpus.storage.packing import new_version, pack, positions_in, unpack
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.documents import Header
from webapp.corpus.text.token_table import TokenTable

WIDE_LEVELS = ("category", "period", "corpus")
_TYPES = ("<i8", "<i4")
_WHERE = "WHERE project = ? AND level = ? AND name = ?"


@dataclass(frozen=True)
class Counts:
    """Sorted form keys, and how often each occurs."""

    forms: Ints
    counts: Ints

    @cached_property
    def size(self) -> int:
        return int(self.counts.sum())

    def plus(self, other: "Counts") -> "Counts":
        """The sum of the two, without the forms whose count falls to zero."""
        at = positions_in(self.forms, other.forms)
        counts = self.counts.copy()
        counts[at[at >= 0]] += other.counts[at >= 0]
        gaps = np.searchsorted(self.forms, other.forms[at < 0])
        forms, counts = (
            np.insert(self.forms, gaps, other.forms[at < 0]),
            np.insert(counts, gaps, other.counts[at < 0]),
        )
        return Counts(forms[counts > 0], counts[counts > 0])


_NONE = Counts(np.zeros(0, np.int64), np.zeros(0, np.int32))
Change = dict[tuple[str, str], Counts]


def load(space: Workspace, level: str, name: str = "") -> Counts:
    """The counts of one category, one period or the corpus. `name` is as `Header.context` gives it."""
    with space.db.snapshot():
        version = space.db.value(f"SELECT version FROM counts {_WHERE}", space.project, level, name)
        return _NONE if version is None else _load(space, level, name, version)


@cached(
    LRUCache(4_000_000, getsizeof=lambda counts: len(counts.forms) + 100),
    key=lambda space, level, name, version: version,
    lock=threading.Lock(),
)
def _load(space: Workspace, level: str, name: str, version: int) -> Counts:
    return Counts(
        *unpack(_TYPES, space.db.value(f"SELECT arrays FROM counts {_WHERE}", space.project, level, name))
    )


def change(
    added: Iterable[tuple[Header, TokenTable]] = (), removed: Iterable[tuple[Header, TokenTable]] = ()
) -> Change:
    """What these documents add to and take from each context. Work it out before the transaction."""
    parts = defaultdict(list)
    for sign, documents in ((1, added), (-1, removed)):
        for header, table in documents:
            for level in WIDE_LEVELS:
                parts[level, header.context(level)].append((table.forms, sign * table.counts))
    changes = {}
    for context, pairs in parts.items():
        forms, index = np.unique(np.concatenate([forms for forms, _ in pairs]), return_inverse=True)
        counts = sums(index, np.concatenate([counts for _, counts in pairs])).astype(np.int32)
        if counts.any():
            changes[context] = Counts(forms[counts != 0], counts[counts != 0])
    return changes


def apply(space: Workspace, changes: Change) -> None:
    """Adds a result of `change` to the stored counts."""
    with space.db.write():
        for (level, name), difference in changes.items():
            total = load(space, level, name).plus(difference)
            if total.size:
                space.db.run(
                    "INSERT INTO counts (project, level, name, version, arrays) VALUES (?1, ?2, ?3, ?4, ?5)"
                    " ON CONFLICT DO UPDATE SET (version, arrays) = (?4, ?5)",
                    *(space.project, level, name, new_version(), pack(_TYPES, total.forms, total.counts)),
                )
            else:
                space.db.run(f"DELETE FROM counts {_WHERE}", space.project, level, name)


def are_stored(space: Workspace, totals: Change) -> bool:
    """Whether the project's stored counts are exactly these."""
    stored = space.db.rows("SELECT level, name, arrays FROM counts WHERE project = ?", space.project)
    return {(level, name): blob for level, name, blob in stored} == {
        context: pack(_TYPES, total.forms, total.counts) for context, total in totals.items()
    }
