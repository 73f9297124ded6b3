"""A file that a command writes."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from duckseg.errors import Conflict, UserError


@contextmanager
def new_file(path: Path) -> Iterator[IO[bytes]]:
    """It overwrites nothing, and is removed on failure: half a file would be in the way of the next try."""
    try:
        path.touch(exist_ok=False)
        try:
            with path.open("wb") as file:
                yield file
        except BaseException:
            path.unlink()
            raise
    except FileExistsError:
        raise Conflict(f"{path} exists already. Delete it, or choose another name.") from None
    except OSError as error:
        raise UserError(f"{path} cannot be written: {error.strerror}.") from None
