-- Precious: what people put in. What is derived can be rebuilt from it.

CREATE TABLE people (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    password TEXT  -- NULL until the first account takes over person 1.
);
INSERT INTO people (id, name) VALUES (1, 'you');

CREATE TABLE projects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE COLLATE NOCASE,
    settings TEXT NOT NULL,
    blend TEXT,  -- NULL for the shipped one.
    edition INTEGER NOT NULL DEFAULT 1,  -- Counts changes to the affix lists.
    followed INTEGER NOT NULL DEFAULT 0,  -- The last log entry that stored scores reflect.
    weights BLOB  -- Derived: the last checkpoint plus the deltas in force.
);

CREATE TABLE documents (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    state TEXT NOT NULL CHECK (state IN ('staged', 'live', 'binned')),
    name TEXT NOT NULL,  -- Its id in exports.
    title TEXT NOT NULL,
    category TEXT NOT NULL,
    date TEXT NOT NULL,
    wrapped INTEGER NOT NULL,
    digest BLOB NOT NULL,
    blind INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project, name)
);
CREATE INDEX documents_by_state ON documents (project, state, id);
CREATE INDEX documents_by_digest ON documents (project, digest);

CREATE TABLE texts (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    text TEXT NOT NULL,
    own_tokens BLOB,
    links TEXT,
    treebank TEXT,
    excluded TEXT
);

-- The people who annotate a blind document, each in a copy of their own, and the model frozen for them.
CREATE TABLE holders (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people,
    model TEXT NOT NULL,
    PRIMARY KEY (document, person)
);

-- Append-only. An action has an entry for each document that it touches, and is named by its first.
CREATE TABLE log (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    action INTEGER NOT NULL,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    how TEXT NOT NULL,
    undoes INTEGER,
    key TEXT,
    tab TEXT,
    body TEXT NOT NULL,
    delta TEXT
);
CREATE INDEX log_by_action ON log (action);
CREATE INDEX log_by_project ON log (project, id);
CREATE INDEX log_by_document ON log (document, kind);
CREATE INDEX log_by_person ON log (project, person, id);
CREATE INDEX log_by_undoes ON log (undoes) WHERE undoes IS NOT NULL;
CREATE UNIQUE INDEX log_by_key ON log (project, person, key) WHERE key IS NOT NULL;

-- A withdrawal stands as any decision does, and takes nothing back once it is undone itself.
CREATE VIEW standing AS
SELECT * FROM log WHERE (kind != 'undo' OR how = 'withdrawal') AND NOT EXISTS (
    SELECT 1 FROM log AS undo WHERE undo.undoes = log.action
    AND NOT EXISTS (SELECT 1 FROM log AS redo WHERE redo.undoes = undo.action));

CREATE TABLE checkpoints (
    id INTEGER PRIMARY KEY,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    time REAL NOT NULL,
    kind TEXT NOT NULL,
    entry INTEGER NOT NULL,  -- Deltas count from after this log entry.
    weights TEXT NOT NULL
);
CREATE INDEX checkpoints_by_project ON checkpoints (project, id);

CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    kind TEXT NOT NULL,
    state TEXT NOT NULL DEFAULT 'queued',
    due REAL NOT NULL,
    stepped REAL NOT NULL DEFAULT 0,
    crashes INTEGER NOT NULL DEFAULT 0,
    progress REAL NOT NULL DEFAULT 0,
    payload TEXT NOT NULL,
    result TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX jobs_by_state ON jobs (state, project);
