"""One SQLite file per data folder: connections, transactions and storage faults."""

import errno
import json
import sqlite3
import threading
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlite_utils
from filelock import FileLock, Timeout

from duckseg.errors import UserError
from duckseg.messages import Message
from webapp.corpus.storage import sqlite_versions
from webapp.corpus.storage.schema import is_from_newer_release, migrations
from webapp.corpus.storage.write_lock import LONGEST_WAIT, RETRY_AFTER, WriteLock

FILE_NAME = "duck.sqlite"
_FAULTS: dict[str, Callable[[Path], Message]] = {
    "SQLITE_FULL": lambda folder: Message(
        "The disk that holds {folder} is full. Nothing was changed; free some space and try again.",
        folder=folder,
    ),
    "SQLITE_IOERR": lambda folder: Message(
        "The disk that holds {folder} failed or is full. Nothing was changed.", folder=folder
    ),
    "SQLITE_READONLY": lambda folder: Message(
        "{folder} is read-only. Make it writable, or choose another folder with --data.", folder=folder
    ),
    "SQLITE_CANTOPEN": lambda folder: Message(
        "{folder} cannot be opened for writing. Make it writable, or choose another with --data.",
        folder=folder,
    ),
    "SQLITE_NOTADB": lambda folder: Message(
        "The store in {folder} is not a SQLite database. Restore a backup.", folder=folder
    ),
    "SQLITE_CORRUPT": lambda folder: Message(
        "The store in {folder} is damaged. Restore a backup.", folder=folder
    ),
    "SQLITE_BUSY": lambda folder: Message(
        "Another program keeps the store in {folder} locked. Close it and try again.", folder=folder
    ),
}


class StorageFault(UserError):
    """A failure of the disk or the database file, in words for the user."""

    status = 507


to_json = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def values_of(columns: Sequence[str]) -> str:
    """The part of an INSERT that follows the table's name."""
    return f"({', '.join(columns)}) VALUES ({', '.join('?' * len(columns))})"


class Store:
    """A data folder, made or brought up to date on opening."""

    def __init__(self, folder: Path) -> None:
        sqlite_versions.require_supported()
        self.folder = folder.resolve()
        self.tag = f"{zlib.crc32(bytes(self.folder)):x}"
        """Tells this folder from others in a browser, which keeps its cookies and storage by address."""
        self.write_lock = WriteLock(self.folder / "write.lock")
        self.bulk_lock = FileLock(self.folder / "import.lock")
        """Held while documents are staged, restored, checked or pruned. Whoever takes it knows that
        half-done work was cut short, and is not under way."""
        self._local = threading.local()
        with self.faults():
            # The folder holds unpublished texts and password hashes.
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with FileLock(self.folder / "migration.lock"):
                if is_from_newer_release(self.db):
                    raise StorageFault(
                        Message(
                            "The store in {folder} is from a newer DUCK. Upgrade to open it.",
                            folder=self.folder,
                        )
                    )
                self.db.enable_wal()
                if migrations.pending(self.db):
                    with self.write_lock.held():
                        migrations.apply(self.db)

    @property
    def db(self) -> "Database":
        """This thread's connection."""
        if not hasattr(self._local, "db"):
            self._local.db = Database(self)
        db: Database = self._local.db
        return db

    @contextmanager
    def faults(self) -> Iterator[None]:
        """Turns a failure of the disk into a message for the user."""
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            raise self.explain(error) or error from None

    def explain(self, error: BaseException) -> StorageFault | None:
        """The message for an error that came from the disk or the database. None for any other."""
        if isinstance(error, Timeout):
            return StorageFault(_FAULTS["SQLITE_BUSY"](self.folder))
        if isinstance(error, OSError) and error.errno in (errno.EACCES, errno.EROFS):
            return StorageFault(_FAULTS["SQLITE_READONLY"](self.folder))
        if isinstance(error, OSError) and not isinstance(error, BrokenPipeError):
            return StorageFault(
                Message(
                    "Cannot write to {filename}: {strerror}.",
                    filename=error.filename or self.folder,
                    strerror=error.strerror,
                )
            )
        name = "_".join(getattr(error, "sqlite_errorname", "").split("_")[:2])
        return StorageFault(_FAULTS[name](self.folder)) if name in _FAULTS else None


class Database(sqlite_utils.Database):
    """One connection to the store, with transactions and short ways to query."""

    def __init__(self, store: Store) -> None:
        connection = sqlite3.connect(store.folder / FILE_NAME, timeout=LONGEST_WAIT)
        super().__init__(connection, execute_plugins=False)
        self.store = store
        self._only_reading = False
        self._yields_to_decisions = False
        self.execute("PRAGMA foreign_keys = ON")
        self.execute("PRAGMA synchronous = FULL")
        self.execute("PRAGMA fullfsync = ON")  # On macOS a plain fsync leaves the data in the drive's cache.
        self.execute("PRAGMA secure_delete = FAST")
        self.execute("PRAGMA journal_size_limit = 16000000")
        # The worker checkpoints as it goes, so that a decision rarely pays for one.
        self.execute("PRAGMA wal_autocheckpoint = 8000")

    def rows(self, sql: str, *parameters: object) -> list[Any]:
        return self.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> Any:
        """The first row, or None."""
        rows = self.rows(sql, *parameters)
        return rows[0] if rows else None

    def value(self, sql: str, *parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.row(sql, *parameters)
        return row[0] if row else None

    def column(self, sql: str, *parameters: object) -> list[Any]:
        """The first column of every row."""
        return [row[0] for row in self.rows(sql, *parameters)]

    def insert(self, table: str, /, replace: bool = False, **columns: object) -> int:
        """Adds one row, and returns its id."""
        with self.write():
            return self.table(table).insert(columns, replace=replace).last_rowid or 0

    def run(self, sql: str, *parameters: object) -> None:
        """Executes one statement that writes, in a transaction."""
        with self.write():
            self.execute(sql, parameters)

    def run_many(self, sql: str, rows: Iterable[Sequence[object]]) -> None:
        with self.write():
            self.conn.executemany(sql, rows)

    def run_in_batches(self, sql: str, rows: Sequence[Sequence[object]], size: int = 4000) -> None:
        """Like `run_many`, with a transaction for every `size` rows so that other writers get a turn."""
        for start in range(0, len(rows), size):
            self.run_many(sql, rows[start : start + size])

    @contextmanager
    def write(self) -> Iterator[None]:
        """A transaction that holds the write lock from its start. Inside another, it joins that one."""
        if self._only_reading:
            raise RuntimeError("A write inside a snapshot would be rolled back.")
        if self.conn.in_transaction:
            yield
            return
        with self.store.write_lock.held():
            self._begin()
            try:
                yield
                self.conn.commit()
            except BaseException:
                self.conn.rollback()
                raise
        if self._yields_to_decisions:
            time.sleep(0.0006)

    def _begin(self) -> None:
        # SQLite's own wait backs off to 100 ms, and would miss the gaps between a worker's writes.
        self.execute("PRAGMA busy_timeout = 0")
        deadline = time.monotonic() + LONGEST_WAIT
        try:
            while True:
                try:
                    self.execute("BEGIN IMMEDIATE")
                    return
                except sqlite3.OperationalError as error:
                    if not error.sqlite_errorname.startswith("SQLITE_BUSY") or time.monotonic() > deadline:
                        raise
                    time.sleep(RETRY_AFTER)
        finally:
            self.execute(f"PRAGMA busy_timeout = {LONGEST_WAIT * 1000}")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state of the store. Nothing may be written there."""
        if self.conn.in_transaction:
            yield
            return
        self.execute("BEGIN")
        self._only_reading = True
        try:
            yield
        finally:
            self._only_reading = False
            self.conn.rollback()

    @contextmanager
    def shredding(self) -> Iterator[None]:
        """What is deleted inside is overwritten in the file, and leaves the write-ahead log."""
        self.execute("PRAGMA secure_delete = ON")
        try:
            yield
        finally:
            self.execute("PRAGMA secure_delete = FAST")
        # Emptying the log holds up writers, so it waits only briefly for readers.
        self.execute("PRAGMA busy_timeout = 50")
        with self.store.write_lock.held():
            self.rows("PRAGMA wal_checkpoint(TRUNCATE)")
        self.execute(f"PRAGMA busy_timeout = {LONGEST_WAIT * 1000}")

    def work_in_bulk(self) -> None:
        """For the worker: pause after each write so that decisions get in, and checkpoint the WAL often."""
        self._yields_to_decisions = True
        self.execute("PRAGMA wal_autocheckpoint = 1000")
        self.execute("PRAGMA cache_size = -32000")
