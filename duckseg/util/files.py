"""JSON and arrays as the bytes of named files, which is all that a model is made of."""

import io
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Files = Mapping[str, bytes]


def json_file(value: object, indent: int | None = None) -> bytes:
    separators = None if indent else (",", ":")
    return json.dumps(value, ensure_ascii=False, indent=indent, separators=separators).encode() + b"\n"


def arrays_file(arrays: Mapping[str, Any]) -> bytes:
    """The content of an .npz file."""
    file = io.BytesIO()
    np.savez_compressed(file, allow_pickle=False, **arrays)
    return file.getvalue()


def arrays_in(content: bytes) -> dict[str, NDArray[Any]]:
    """The arrays of an .npz file. Pickled objects are refused."""
    with np.load(io.BytesIO(content), allow_pickle=False) as arrays:
        return dict(arrays)
