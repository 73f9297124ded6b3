"""What DUCK needs of the SQLite library that came with this Python, and what it must work around."""

import sqlite3

from duckseg.errors import UserError
from duckseg.messages import Message

OLDEST = (3, 35, 0)
"""The first with RETURNING."""
_WAL_RESET_FIX = (3, 51, 3)
_WAL_RESET_BACKPORTS = ((3, 44, 6), (3, 50, 7))


def require_supported() -> None:
    if sqlite3.sqlite_version_info < OLDEST:
        raise UserError(
            Message(
                "This Python has SQLite {found}, and DUCK needs {oldest} or later. Install a"
                " Python that brings its own, such as conda-forge's.",
                found=".".join(map(str, sqlite3.sqlite_version_info)),
                oldest=".".join(map(str, OLDEST[:2])),
            )
        )


def has_wal_reset_bug() -> bool:
    """Whether a commit beside a starting checkpoint can corrupt the file: sqlite.org/wal.html#walresetbug."""
    version = sqlite3.sqlite_version_info
    return version < _WAL_RESET_FIX and not any(
        version[:2] == fixed[:2] and version >= fixed for fixed in _WAL_RESET_BACKPORTS
    )
