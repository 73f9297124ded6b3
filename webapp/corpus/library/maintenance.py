"""Backing up the store, and checking it."""

import sqlite3
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path

from duckseg.errors import UserError
from duckseg.messages import Message
from webapp.corpus.learned import weights
from webapp.corpus.library import importing, rebuilding
from webapp.corpus.review import rescoring
from webapp.corpus.review.rereading import job as rereading
from webapp.corpus.scoring import learning
from webapp.corpus.search import dictionary
from webapp.corpus.storage.database import FILE_NAME, Database, StorageFault, Store
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, lexicon, token_tables
from webapp.corpus.text.documents import SHARED

_DOCUMENT_VOTES = (
    "SELECT document, annotator, form, form_cuts, project, count(*) FROM verdicts"
    " WHERE project = ? AND state = 'gold' GROUP BY 1, 2, 3, 4"
)
_CORPUS_VOTES = (
    "SELECT form, cuts, count(*) FROM document_votes WHERE project = ? AND annotator = 0 GROUP BY 1, 2"
)
_VOTE_COLUMNS = "document, annotator, form, cuts, project, tokens"


def backup(store: Store, target: Path) -> Path:
    """Writes a consistent copy of the store, also while it is in use, and returns its path.

    A folder with that file in it is a data folder.
    """
    if target.is_dir() or not target.suffix:
        target /= FILE_NAME
    if target.exists():
        raise UserError(
            Message(
                "{target} already exists. Choose another name, so that no backup is overwritten.",
                target=target,
            )
        )
    draft = target.with_name(f"{target.name}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        with closing(sqlite3.connect(draft)) as copy:
            copy.execute("PRAGMA fullfsync = ON")
            store.db.conn.backup(copy)
            copy.execute("PRAGMA journal_mode = DELETE")
        draft.replace(target)
    except (sqlite3.Error, OSError) as error:
        with suppress(OSError):
            draft.unlink()
        raise StorageFault(
            Message("Cannot write the backup {target}: {error}.", target=target, error=error)
        ) from None
    return target


def damage(db: Database) -> list[str]:
    """What is wrong with the database file or the texts. Only a backup can mend it."""
    found = [line for line in db.column("PRAGMA integrity_check") if line != "ok"]
    found += [
        f"a row of {table} refers to a missing row of {parent}"
        for table, _, parent, _ in db.rows("PRAGMA foreign_key_check")
    ]
    for title, digest, text in db.execute(
        "SELECT title, digest, text FROM documents LEFT JOIN texts ON document = id"
    ):
        if text is None or importing.digest_of(text) != digest:
            found.append(f"the text of “{title}” is not the one that was imported")
    return found


def rebuild_project(space: Workspace, on_progress: Callable[[float], None]) -> list[str]:
    """Derives everything again from the text and the log. Returns what had been wrong."""
    db = space.db
    before = _fingerprints(space)
    with db.store.bulk_lock:
        importing.sweep_staged(space)
        weights.recompute(space)
        lexicon.forget_forms(space)
        dictionary.forget(space)
        for batch, share in rebuilding.headers_in_batches(
            space, documents.live(space), rescoring.LONG_BATCH_TOKENS
        ):
            rebuilding.rebuild(space, batch)
            on_progress(share * 0.6)
        _mend_tallies(space)
        rebuilding.prune_lexicon(space)
        rereading.plan_all(space)
        learning.learn(space)
        for share in rescoring.rescore_project(space, batch=rescoring.LONG_BATCH_TOKENS):
            on_progress(0.6 + share * 0.4)
    after = _fingerprints(space)
    # Decisions that were made meanwhile explain any difference.
    return [name for name in before if before[name] != after[name]] if before["log"] == after["log"] else []


def _mend_tallies(space: Workspace) -> None:
    """Counting again holds up all writers, so it is done only if a tally is wrong."""
    db = space.db
    with db.snapshot():
        if _votes_agree(space) and counts.are_stored(space, _counted(space)):
            return
    with db.write():
        for table in ("counts", "document_votes", "corpus_votes"):
            db.run(f"DELETE FROM {table} WHERE project = ?", space.project)
        db.run(f"INSERT INTO document_votes ({_VOTE_COLUMNS}) {_DOCUMENT_VOTES}", space.project)
        counts.apply(space, _counted(space))


def _votes_agree(space: Workspace) -> bool:
    pairs = (
        (_DOCUMENT_VOTES, f"SELECT {_VOTE_COLUMNS} FROM document_votes WHERE project = ?"),
        (_CORPUS_VOTES, "SELECT form, cuts, documents FROM corpus_votes WHERE project = ?"),
    )
    return all(
        set(space.db.rows(due, space.project)) == set(space.db.rows(stored, space.project))
        for due, stored in pairs
    )


def _counted(space: Workspace) -> counts.Change:
    return counts.change(
        (each, token_tables.load(space.db, each.id, SHARED)) for each in documents.live(space)
    )


def _fingerprints(space: Workspace) -> dict[str, int]:
    queries = {
        "log": "SELECT max(id) FROM log WHERE project = ?",
        "gold": "SELECT * FROM verdicts WHERE project = ? ORDER BY document, annotator, start",
        "votes": "SELECT * FROM corpus_votes WHERE project = ? ORDER BY form, cuts",
        "word counts": "SELECT level, name, arrays FROM counts WHERE project = ? ORDER BY level, name",
        "weights": "SELECT weights FROM projects WHERE id = ?",
    }
    with space.db.snapshot():
        return {
            name: hash(tuple(map(hash, space.db.execute(sql, [space.project]))))
            for name, sql in queries.items()
        }
