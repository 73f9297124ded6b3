"""Spreads array work over the processor's cores. NumPy lets other threads run while it computes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")
_FEW_PARTS = 4
_threads = min(4, os.cpu_count() or 1)
"""More would only wait for the Python between NumPy's calls."""


def spare_a_core() -> None:
    """For a process that works beside a server, which has to answer meanwhile."""
    global _threads
    _threads = max(1, min(_threads, (os.cpu_count() or 1) - 1))


def in_threads(work: Callable[[_Part], _Result], parts: Sequence[_Part]) -> Iterator[_Result]:
    """`map`, in order. A few parts are not worth the threads."""
    if len(parts) <= _FEW_PARTS or _threads == 1:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(_threads) as pool:
        yield from pool.map(work, parts)
