import sqlite3
import threading

import pytest
from filelock import FileLock, Timeout

from duckseg.errors import UserError
from webapp.corpus.storage import write_lock
from webapp.corpus.storage.database import FILE_NAME, StorageFault, Store
from webapp.corpus.storage.sqlite_versions import has_wal_reset_bug


@pytest.fixture
def affected(monkeypatch, tmp_path):
    """A store under a SQLite that has the WAL-reset bug."""
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 50, 4))
    return Store(tmp_path)


def is_locked(store):
    """As another process finds it."""
    found = []

    def try_it():
        try:
            with FileLock(store.folder / "write.lock", blocking=False):
                found.append(False)
        except Timeout:
            found.append(True)

    other = threading.Thread(target=try_it)
    other.start()
    other.join()
    return found[0]


def test_a_commit_reaches_the_disk_itself(store):
    assert (store.db.value("PRAGMA synchronous"), store.db.value("PRAGMA fullfsync")) == (2, 1)


def test_a_sqlite_that_is_too_old_is_refused_before_anything_is_written(monkeypatch, tmp_path):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", (3, 34, 1))
    with pytest.raises(UserError, match=r"has SQLite 3\.34\.1, and DUCK needs 3\.35"):
        Store(tmp_path)
    assert not (tmp_path / FILE_NAME).exists()


@pytest.mark.parametrize(
    ("version", "has_it"),
    [
        *((version, True) for version in [(3, 40, 1), (3, 44, 5), (3, 45, 9), (3, 50, 6), (3, 51, 2)]),
        *((version, False) for version in [(3, 44, 6), (3, 50, 7), (3, 51, 3), (3, 53, 0)]),
    ],
)
def test_which_versions_have_the_wal_reset_bug(monkeypatch, version, has_it):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    assert has_wal_reset_bug() == has_it


def test_no_other_process_can_write_during_a_commit_or_a_checkpoint(affected):
    db, locked = affected.db, {}
    # An automatic checkpoint runs inside its COMMIT.
    db.conn.set_trace_callback(lambda sql: locked.update({sql: is_locked(affected)}))
    with db.shredding():
        db.run("DELETE FROM secret")
    assert locked["BEGIN IMMEDIATE"] and locked["COMMIT"] and locked["PRAGMA wal_checkpoint(TRUNCATE)"]
    assert not is_locked(affected)


def test_a_writer_that_never_gets_its_turn_says_so_and_writes_nothing(affected, monkeypatch):
    monkeypatch.setattr(write_lock, "LONGEST_WAIT", 0.05)
    other, faults = Store(affected.folder), []

    def write():
        with pytest.raises(StorageFault) as fault, other.faults():
            other.db.run("DELETE FROM secret")
        faults.append(str(fault.value))

    with affected.write_lock.held():
        writer = threading.Thread(target=write)
        writer.start()
        writer.join()
    assert "locked" in faults[0]
    assert affected.db.value("SELECT count(*) FROM secret") == 1
