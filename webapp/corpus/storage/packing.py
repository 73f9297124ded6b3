"""Arrays and cuts as the store keeps them."""

import hashlib
import secrets
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from duckseg.text.document import Cuts
from duckseg.util.arrays import Ints


def pack(types: Sequence[str], *arrays: NDArray[Any]) -> bytes:
    """Arrays as one blob: their lengths, then their data. List wide types first, for alignment."""
    lengths = np.array([len(array) for array in arrays], "<i8")
    data = (array.astype(dtype, copy=False).tobytes() for dtype, array in zip(types, arrays, strict=True))
    return b"".join([lengths.tobytes(), *data])


def unpack(types: Sequence[str], blob: bytes) -> list[NDArray[Any]]:
    """The arrays of a blob from `pack`, as read-only views."""
    arrays, offset = [], 8 * len(types)
    for dtype, length in zip(types, np.frombuffer(blob, "<i8", len(types)).tolist(), strict=True):
        arrays.append(np.frombuffer(blob, dtype, length, offset))
        offset += arrays[-1].nbytes
    return arrays


def form_keys(forms: Sequence[str]) -> Ints:
    """Each form's key: a hash of its letters, which any process can work out without the store."""
    digests = (hashlib.blake2s(form.encode(), digest_size=8).digest() for form in forms)
    return np.frombuffer(b"".join(digests), "<i8")


def positions_in(ordered: Ints, wanted: Ints) -> Ints:
    """Where each wanted key is among the sorted ones, or -1."""
    if not len(ordered):
        return np.full(len(wanted), -1)
    positions = np.searchsorted(ordered, wanted)
    return np.where(ordered.take(positions, mode="clip") == wanted, positions, -1)


def new_version() -> int:
    """A random version number, so that no cache is fooled by a rollback or a restored backup."""
    return secrets.randbits(62)


@lru_cache(4096)
def cuts_text(cuts: Cuts) -> str:
    """Cuts as the store writes them: (1, 3) is "1,3"."""
    return ",".join(map(str, cuts))


@lru_cache(4096)
def parse_cuts(text: str) -> Cuts:
    return tuple(map(int, text.split(","))) if text else ()
