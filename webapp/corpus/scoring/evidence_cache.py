"""A group is scored to be shown, and a moment later to be decided. Its witnesses are gathered once."""

import threading
from collections.abc import Callable, Hashable

import numpy as np
from cachetools import LRUCache

from duckseg.context.levels import Levels
from duckseg.methods.duck.duck import Duck
from duckseg.text.document import Cuts
from duckseg.util.arrays import Ints
from webapp.corpus.scoring.witnesses import Selection
from webapp.corpus.storage import jobs
from webapp.corpus.storage.packing import positions_in
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.counts import WIDE_LEVELS

_MOST_TOKENS = 100
_recent: LRUCache[Hashable, tuple[Ints, Duck]] = LRUCache(200)
_lock = threading.Lock()


def for_group(
    space: Workspace,
    selection: Selection,
    levels: Levels,
    candidates: tuple[Cuts, ...],
    gather: Callable[[], Duck],
) -> Duck:
    """The evidence for occurrences of one form. It depends on the text alone, never on weights or gold."""
    copy, tokens = selection
    contexts = [each for level in WIDE_LEVELS for each in (level, copy.header.context(level))]
    versions = space.db.column(
        "SELECT version FROM (VALUES (?, ?), (?, ?), (?, ?)) CROSS JOIN counts"
        " ON project = ? AND level = column1 AND name = column2",
        *(*contexts, space.project),
    )
    key = (copy.table.version, int(copy.table.type[tokens[0]]), space.edition, levels, candidates, *versions)
    with _lock:
        known = _recent.get(key)
    if known and (places := positions_in(known[0], tokens)).min() >= 0:
        return known[1] if np.array_equal(known[0], tokens) else known[1].take(places)
    found = gather()
    # While new affix lists are being applied, the witnesses are still being indexed.
    if len(tokens) <= _MOST_TOKENS and not jobs.is_under_way(space, "rebuild"):
        with _lock:
            _recent[key] = tokens, found
    return found
