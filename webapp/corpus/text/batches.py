"""Groups documents by size, so that memory and transactions stay bounded."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeVar

from more_itertools import constrained_batches

_Item = TypeVar("_Item")
_TOKENS_A_WRITE = 15_000


def by_size(
    items: Iterable[_Item], size: Callable[[_Item], int], most: int, overhead: int = 100
) -> Iterator[Sequence[_Item]]:
    """Runs of items, in order, whose sizes add up to `most` or less. A larger item is a batch by itself.

    Each counts `overhead` more than its size, for the work that even an empty document takes.
    """
    return constrained_batches(items, most, get_len=lambda item: size(item) + overhead, strict=False)


def for_writing(items: Iterable[_Item], tokens: Callable[[_Item], int]) -> Iterator[Sequence[_Item]]:
    """Runs that one short transaction can write."""
    return by_size(items, tokens, _TOKENS_A_WRITE, overhead=200)
