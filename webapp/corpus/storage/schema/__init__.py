"""The store's format. A released step never changes: a change is a new step."""

from pathlib import Path

from sqlite_utils import Database, Migrations

migrations = Migrations("duck")


@migrations()
def first_format(db: Database) -> None:
    for script in sorted(Path(__file__).parent.glob("*.sql")):
        db.executescript(script.read_text("utf-8"))


def is_from_newer_release(db: Database) -> bool:
    known = {step.name for step in migrations.pending(Database(memory=True))}
    return any(step.name not in known for step in migrations.applied(db))
