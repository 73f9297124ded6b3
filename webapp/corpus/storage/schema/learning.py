"""The tables and columns of what a project learns."""

STATEMENTS = (
    # Precious: the models that projects were started from.
    "CREATE TABLE models (digest TEXT PRIMARY KEY, content BLOB NOT NULL)",
    "ALTER TABLE projects ADD COLUMN model TEXT",  # NULL for the shipped one.
    # The worker learns again whenever these two differ.
    "ALTER TABLE projects ADD COLUMN changes INTEGER NOT NULL DEFAULT 1",
    "ALTER TABLE projects ADD COLUMN changes_learnt INTEGER NOT NULL DEFAULT 0",
    "ALTER TABLE projects DROP COLUMN blend",
    "DELETE FROM jobs WHERE kind = 'refit-model'",
    # A project's last row is live, and derived. Older ones stay while blind copies are frozen to them.
    """CREATE TABLE adaptations (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
        digest TEXT NOT NULL,
        error_rates TEXT NOT NULL,
        reranker_json BLOB NOT NULL,
        reranker_arrays BLOB NOT NULL
    )""",
    "CREATE INDEX adaptations_by_project ON adaptations (project, id, digest)",
    "CREATE TABLE learning_reports"
    " (project INTEGER PRIMARY KEY REFERENCES projects ON DELETE CASCADE, report TEXT NOT NULL)",
    "ALTER TABLE blind_annotators ADD COLUMN adaptation INTEGER",
    "CREATE INDEX blind_annotators_by_adaptation ON blind_annotators (adaptation)",
    "ALTER TABLE token_tables ADD COLUMN settled BLOB NOT NULL DEFAULT x''",
    "ALTER TABLE token_tables ADD COLUMN lost_spaces TEXT NOT NULL DEFAULT '[]'",
    # Made anew, since a column that follows the arrays is slow to read.
    "ALTER TABLE queue RENAME TO old_queue",
    """CREATE TABLE queue (
        document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
        annotator INTEGER NOT NULL,
        project INTEGER NOT NULL,
        top REAL NOT NULL,
        top_unknown REAL NOT NULL,
        errors REAL NOT NULL,
        open INTEGER NOT NULL,
        spread REAL NOT NULL DEFAULT 0.5,
        adaptation INTEGER NOT NULL DEFAULT 0,
        arrays BLOB NOT NULL,
        PRIMARY KEY (document, annotator)
    )""",
    "INSERT INTO queue (document, annotator, project, top, top_unknown, errors, open, arrays)"
    " SELECT * FROM old_queue",
    "DROP TABLE old_queue",
    "CREATE INDEX queue_by_top ON queue (project, top, annotator, document, adaptation)",
    "CREATE INDEX queue_by_unknown ON queue (project, top_unknown, annotator, document)",
    "CREATE INDEX queue_by_adaptation ON queue (project, annotator, adaptation, document)",
)
