"""Remembers which tokens the queue has just put to whom, and what it suggested.

Someone who reads a text may decide only its errors. The queue chooses its tokens before the answers are
known, so only answers to it tell how often suggestions are wrong. After a restart a few go uncounted.
"""

import threading
from collections.abc import Hashable, Sequence
from contextlib import suppress

from cachetools import FIFOCache

from webapp.corpus.scoring.scored import Scored, Suggestion

_recent: FIFOCache[Hashable, Suggestion] = FIFOCache(30_000)
_lock = threading.Lock()


def _key(scored: Scored, place: int) -> Hashable:
    copy = scored.copy(place)
    return scored.space.db.store, scored.space.person, copy.id, copy.annotator, scored.span(place)


def remember(scored: Scored, places: Sequence[int]) -> None:
    shown = {_key(scored, place): scored.suggestion(place) for place in places}
    with _lock:
        _recent.update(shown)


def recall(scored: Scored, places: Sequence[int]) -> list[Suggestion] | None:
    """What this person was shown for these tokens, if the queue put them all."""
    with _lock, suppress(KeyError):
        return [_recent[_key(scored, place)] for place in places]
    return None
