"""The store's format. A released step never changes: a change is a new step."""

from pathlib import Path

from sqlite_utils import Database, Migrations

from webapp.corpus.storage.schema import edit_labels, learning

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


@migrations()
def file_cuts(db: Database) -> None:
    """Keeps the cuts that files bring. Treebanks that are already in the store give theirs."""
    tokens = (
        "JOIN texts USING (document), json_each(treebank, '$.sentences') AS sentence,"
        " json_each(sentence.value, '$.tokens') AS token"
    )
    for statement in (
        "CREATE TABLE cut_files (id INTEGER PRIMARY KEY,"
        " document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, name TEXT NOT NULL)",
        "CREATE INDEX cut_files_by_document ON cut_files (document)",
        "CREATE TABLE file_cuts (file INTEGER NOT NULL REFERENCES cut_files ON DELETE CASCADE,"
        " start INTEGER NOT NULL, end INTEGER NOT NULL, cuts TEXT, PRIMARY KEY (file, start)) WITHOUT ROWID",
        "INSERT INTO cut_files (document, name) SELECT DISTINCT document, ''"
        f" FROM (SELECT id AS document FROM documents) {tokens}"
        " WHERE json_extract(token.value, '$[2]') IS NOT '[]'",
        "INSERT INTO file_cuts SELECT cut_files.id, json_extract(token.value, '$[0]'),"
        " json_extract(token.value, '$[1]'), trim(json_extract(token.value, '$[2]'), '[]')"
        f" FROM cut_files {tokens}",
    ):
        db.execute(statement)


@migrations()
def edits_as_labels(db: Database) -> None:
    edit_labels.migrate(db)


@migrations()
def adaptations(db: Database) -> None:
    for statement in learning.STATEMENTS:
        db.execute(statement)


@migrations()
def references_and_markup(db: Database) -> None:
    db.execute("ALTER TABLE texts ADD COLUMN markup BLOB")
    db.execute(
        "CREATE TABLE text_references (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,"
        " start INTEGER NOT NULL, label TEXT NOT NULL, PRIMARY KEY (document, start)) WITHOUT ROWID"
    )


@migrations()
def old_versions(db: Database) -> None:
    db.execute(
        "CREATE TABLE old_versions (document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,"
        " current INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE, time REAL NOT NULL,"
        " person INTEGER NOT NULL REFERENCES people, moved INTEGER NOT NULL, unmoved TEXT NOT NULL)"
    )
    db.execute("CREATE INDEX old_versions_by_current ON old_versions (current)")


@migrations()
def second_opinions(db: Database) -> None:
    for statement in (
        "ALTER TABLE cut_files ADD COLUMN attached INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE cut_files ADD COLUMN logged INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE queue ADD COLUMN top_contested REAL NOT NULL DEFAULT -1",
        "CREATE INDEX queue_by_contested ON queue (project, top_contested, annotator, document)",
        "CREATE INDEX log_typos ON log (project, kind) WHERE kind = 'typo'",
    ):
        db.execute(statement)


@migrations()
def varieties(db: Database) -> None:
    for statement in (
        "ALTER TABLE documents ADD COLUMN variety TEXT NOT NULL DEFAULT ''",  # Empty unless someone set it.
        "ALTER TABLE token_tables ADD COLUMN variety TEXT NOT NULL DEFAULT 'modern'",
        "ALTER TABLE token_tables ADD COLUMN detected TEXT NOT NULL DEFAULT 'modern'",
        "ALTER TABLE token_tables ADD COLUMN ranked_sizes BLOB",  # NULL where they are the listed ones.
        "DROP INDEX token_table_sizes",
        "CREATE INDEX token_table_sizes ON token_tables"
        " (document, annotator, version, fingerprint, tokens, ambiguous, variety, detected)",
    ):
        db.execute(statement)


@migrations()
def rereadings(db: Database) -> None:
    """Derived: the encoder's answers. `top` is the greatest doubt that it has yet to be asked about."""
    db.execute(
        "CREATE TABLE rereadings (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,"
        " annotator INTEGER NOT NULL, project INTEGER NOT NULL, version INTEGER NOT NULL,"
        " table_version INTEGER, fingerprint TEXT NOT NULL, adapter TEXT NOT NULL, doubtful INTEGER NOT NULL,"
        " done INTEGER NOT NULL, top REAL NOT NULL, arrays BLOB NOT NULL, PRIMARY KEY (document, annotator))"
    )
    db.execute("CREATE INDEX rereadings_by_top ON rereadings (project, annotator, top, document)")


@migrations()
def practice(db: Database) -> None:
    for statement in (
        "CREATE TABLE practice_questions (document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,"
        " start INTEGER NOT NULL, end INTEGER NOT NULL, PRIMARY KEY (document, start)) WITHOUT ROWID",
        "CREATE TABLE practice_answers (document INTEGER NOT NULL, start INTEGER NOT NULL,"
        " person INTEGER NOT NULL REFERENCES people, answer TEXT NOT NULL,"
        " PRIMARY KEY (document, start, person), FOREIGN KEY (document, start)"
        " REFERENCES practice_questions ON DELETE CASCADE ON UPDATE CASCADE) WITHOUT ROWID",
    ):
        db.execute(statement)


@migrations()
def queue_heads(db: Database) -> None:
    for statement in (
        "ALTER TABLE queue ADD COLUMN head BLOB",
        "DROP INDEX queue_by_top",
        "CREATE INDEX queue_by_top ON queue (project, top, annotator, document, adaptation, head)",
    ):
        db.execute(statement)


def is_from_newer_release(db: Database) -> bool:
    """Whether the store has had a migration that this code does not know."""
    known = {step.name for step in migrations.pending(Database(memory=True))} | _PART_OF_FIRST_FORMAT
    return any(step.name not in known for step in migrations.applied(db))
