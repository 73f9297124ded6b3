"""Arrays that take seconds to derive, kept in the user's cache folder and mapped from there."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from platformdirs import user_cache_path


def cached_array(name: str, key: str, build: Callable[[], NDArray[Any]]) -> NDArray[Any]:
    """An array from the user's cache folder, which is built there if it is missing.

    `key` names everything that the array depends on.
    """
    path = user_cache_path("duckseg") / f"{name}-{hashlib.sha256(key.encode()).hexdigest()[:16]}.npy"
    with suppress(OSError, ValueError, EOFError):
        return np.asarray(np.load(path, mmap_mode="r"))
    array = build()
    # Without a writable cache everything still works, only with a slower start.
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent) as folder:
            draft = Path(folder) / path.name
            with draft.open("wb") as file:
                np.save(file, array)
                os.fsync(file.fileno())
            draft.replace(path)
    return array
