"""Writers take turns, for commits and checkpoints alike."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path

from filelock import Timeout, lock_descriptor, unlock_descriptor

from webapp.corpus.storage.sqlite_versions import has_wal_reset_bug

LONGEST_WAIT = 60
RETRY_AFTER = 0.0003


class WriteLock:
    """Keeps writers apart: threads always, and processes too where SQLite has the WAL-reset bug.

    That bug needs one connection to checkpoint while another commits, which SQLite's own lock allows.
    """

    def __init__(self, path: Path) -> None:
        self._threads = threading.RLock()
        self._path, self._needs_file = path, has_wal_reset_bug()

    @contextmanager
    def held(self) -> Iterator[None]:
        with self._threads, self._file_held() if self._needs_file else nullcontext():
            yield

    @contextmanager
    def _file_held(self) -> Iterator[None]:
        """A `FileLock` would add half a millisecond to every decision."""
        with self._path.open("ab") as file:
            deadline = time.monotonic() + LONGEST_WAIT
            while not lock_descriptor(file.fileno(), blocking=False):
                if time.monotonic() > deadline:
                    raise Timeout(str(self._path))
                time.sleep(RETRY_AFTER)
            self._needs_file = False  # This thread may come again while it has its turn.
            try:
                yield
            finally:
                self._needs_file = True
                unlock_descriptor(file.fileno())
