"""Spreads array work over the processor's cores. NumPy lets other threads run while it computes."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

_Part = TypeVar("_Part")
_Result = TypeVar("_Result")
_MOST_THREADS = 4
"""More would only wait for the Python between NumPy's calls."""


def in_threads(work: Callable[[_Part], _Result], parts: Sequence[_Part]) -> Iterator[_Result]:
    """`map`, in order. A few parts are not worth the threads."""
    if len(parts) <= _MOST_THREADS:
        yield from map(work, parts)
        return
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        yield from pool.map(work, parts)
