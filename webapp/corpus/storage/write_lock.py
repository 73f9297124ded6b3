"""Writers take turns, for commits and checkpoints alike."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from filelock import FileLock

from webapp.corpus.storage.sqlite_versions import has_wal_reset_bug

LONGEST_WAIT = 60
RETRY_AFTER = 0.0003


class WriteLock:
    """Keeps writers apart: threads always, and processes too where SQLite has the WAL-reset bug.

    That bug needs one connection to checkpoint while another commits, which SQLite's own lock allows.
    """

    def __init__(self, path: Path) -> None:
        self._threads = threading.RLock()
        self._processes = (
            FileLock(path, LONGEST_WAIT, poll_interval=RETRY_AFTER) if has_wal_reset_bug() else nullcontext()
        )

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._threads, self._processes:
            yield
