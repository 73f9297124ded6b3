"""The store's format. A released step never changes: a change is a new step."""

from pathlib import Path

from sqlite_utils import Database, Migrations

migrations = Migrations("duck")
_PART_OF_FIRST_FORMAT = {"undoable_withdrawals", "keep_a_files_exclusions"}
"""Stores of the first release list these as steps of their own."""


@migrations()
def first_format(db: Database) -> None:
    for script in sorted(Path(__file__).parent.glob("*.sql")):
        db.executescript(script.read_text("utf-8"))


@migrations()
def token_tables_and_annotators(db: Database) -> None:
    for statement in (
        "ALTER TABLE holders RENAME TO blind_annotators",
        "ALTER TABLE layouts RENAME TO token_tables",
        "ALTER TABLE token_tables RENAME recipe TO fingerprint",
        "ALTER TABLE search_rows RENAME layout TO table_version",
        *(
            f"ALTER TABLE {table} RENAME holder TO annotator"
            for table in ("token_tables", "verdicts", "document_votes", "queue")
        ),
        "DROP INDEX layout_sizes",
        "CREATE INDEX token_table_sizes ON token_tables"
        " (document, annotator, version, fingerprint, tokens, ambiguous)",
    ):
        db.execute(statement)


def is_from_newer_release(db: Database) -> bool:
    known = {step.name for step in migrations.pending(Database(memory=True))} | _PART_OF_FIRST_FORMAT
    return any(step.name not in known for step in migrations.applied(db))
