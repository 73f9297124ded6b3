-- Precious: accounts, and who works on what.

CREATE TABLE secret (key TEXT NOT NULL);  -- Signs the session cookies.
INSERT INTO secret VALUES (hex(randomblob(32)));

CREATE TABLE roles (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people,
    role TEXT NOT NULL CHECK (role IN ('annotator', 'adjudicator', 'owner')),
    PRIMARY KEY (project, person)
) WITHOUT ROWID;

-- API tokens and signed-in browsers. Only the hash of each secret is kept.
CREATE TABLE credentials (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    person INTEGER NOT NULL REFERENCES people,
    kind TEXT NOT NULL CHECK (kind IN ('token', 'session')),
    digest BLOB NOT NULL UNIQUE,
    label TEXT NOT NULL,
    time REAL NOT NULL
);

CREATE TABLE assignments (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    person INTEGER NOT NULL REFERENCES people,
    finished INTEGER NOT NULL DEFAULT 0,
    decided_blind INTEGER,  -- The ambiguous tokens that this person had decided when it was opened.
    PRIMARY KEY (document, person)
) WITHOUT ROWID;
CREATE INDEX assignments_by_person ON assignments (person, finished);

-- How two people's blind work compared at the moment when it was opened. Nothing later changes it.
CREATE TABLE comparisons (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    first INTEGER NOT NULL REFERENCES people,
    second INTEGER NOT NULL REFERENCES people,
    tally TEXT NOT NULL
);

CREATE TABLE guidelines (
    id INTEGER PRIMARY KEY AUTOINCREMENT,  -- New with every change, so that a stale editor is caught.
    project INTEGER NOT NULL UNIQUE REFERENCES projects ON DELETE CASCADE,
    text TEXT NOT NULL
);
