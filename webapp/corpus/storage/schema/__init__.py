"""The store's format. A released step never changes: a change is a new step."""

from pathlib import Path

from sqlite_utils import Database, Migrations

migrations = Migrations("duck")


@migrations()
def first_format(db: Database) -> None:
    for script in sorted(Path(__file__).parent.glob("*.sql")):
        db.executescript(script.read_text("utf-8"))


@migrations()
def undoable_withdrawals(db: Database) -> None:
    """A withdrawal stands as any decision does, and takes nothing back once it is undone itself."""
    db.create_view(
        "standing",
        """
        SELECT * FROM log WHERE (kind != 'undo' OR how = 'withdrawal') AND NOT EXISTS (
            SELECT 1 FROM log AS undo WHERE undo.undoes = log.action
            AND NOT EXISTS (SELECT 1 FROM log AS redo WHERE redo.undoes = undo.action))
        """,
        replace=True,
    )


@migrations()
def keep_a_files_exclusions(db: Database) -> None:
    db.execute("ALTER TABLE texts ADD COLUMN excluded TEXT")


def is_from_newer_release(db: Database) -> bool:
    known = {step.name for step in migrations.pending(Database(memory=True))}
    return any(step.name not in known for step in migrations.applied(db))
