"""Remembers which tokens the queue has just put to whom.

Someone who reads a text may decide only its errors. The queue chooses its tokens before the answers are
known, so only answers to it tell how often suggestions are wrong. After a restart a few go uncounted.
"""

import threading
from collections.abc import Hashable

from cachetools import LRUCache

from duckseg.util.arrays import Ints
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy

_recent: LRUCache[Hashable, bool] = LRUCache(30_000)
_lock = threading.Lock()


def _keys(space: Workspace, copy: Copy, tokens: Ints) -> list[Hashable]:
    return [
        (space.db.store, space.person, copy.id, start) for start in copy.table.tokens.starts[tokens].tolist()
    ]


def remember(space: Workspace, copy: Copy, tokens: Ints) -> None:
    with _lock:
        _recent.update(dict.fromkeys(_keys(space, copy, tokens), True))


def includes(space: Workspace, copy: Copy, tokens: Ints) -> bool:
    """Whether all these tokens were put to this person."""
    with _lock:
        return all(key in _recent for key in _keys(space, copy, tokens))
