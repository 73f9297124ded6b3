-- Rulings, the lint, audits and releases. All are precious but `rejections` and `linted`.

CREATE TABLE rulings (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    form INTEGER NOT NULL,
    letters TEXT NOT NULL,
    cuts TEXT NOT NULL,
    reason TEXT NOT NULL,
    example TEXT NOT NULL,
    person INTEGER NOT NULL REFERENCES people,
    time REAL NOT NULL,
    PRIMARY KEY (project, form)
) WITHOUT ROWID;

-- A dismissed finding is a log entry, so it is undone like any other.
CREATE INDEX log_dismissals ON log (project, kind) WHERE kind = 'dismiss';

-- Cuts of a token that the shipped model rejects. A row outlives that gold, so an undo finds it again.
CREATE TABLE rejections (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    cuts TEXT NOT NULL,
    proposed TEXT NOT NULL,  -- Counted in the form's letters.
    probability REAL NOT NULL,
    PRIMARY KEY (document, start, cuts)
) WITHOUT ROWID;

CREATE TABLE linted (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    version INTEGER NOT NULL,  -- Of the layout.
    entry INTEGER NOT NULL  -- The document's last choice or undo at that time.
);

CREATE TABLE audits (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    time REAL NOT NULL,
    sizes TEXT NOT NULL,  -- Each stratum's tokens when the sample was drawn.
    result TEXT  -- NULL until it is finished.
);
CREATE UNIQUE INDEX one_open_audit ON audits (project) WHERE result IS NULL;

CREATE TABLE audit_items (
    audit INTEGER NOT NULL REFERENCES audits ON DELETE CASCADE,
    position INTEGER NOT NULL,
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    stratum TEXT NOT NULL,
    cuts TEXT NOT NULL,  -- The label when the sample was drawn.
    answer TEXT,
    person INTEGER REFERENCES people,
    time REAL,
    PRIMARY KEY (audit, position)
) WITHOUT ROWID;
CREATE INDEX audit_items_by_document ON audit_items (document);

CREATE TABLE releases (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    name TEXT NOT NULL COLLATE NOCASE,
    state TEXT NOT NULL CHECK (state IN ('staged', 'live', 'deleted')),
    job INTEGER NOT NULL,
    time REAL NOT NULL,
    bytes INTEGER NOT NULL,
    sha256 TEXT NOT NULL,
    sizes TEXT NOT NULL,
    UNIQUE (project, name)
);

-- The archive, in parts small enough for a short transaction.
CREATE TABLE release_parts (
    release INTEGER NOT NULL REFERENCES releases ON DELETE CASCADE,
    number INTEGER NOT NULL,
    content BLOB NOT NULL,
    PRIMARY KEY (release, number)
);

-- By the digest of the text, so that a document that is erased and added again keeps its split and name.
CREATE TABLE released_documents (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    digest BLOB NOT NULL,
    name TEXT NOT NULL,
    split TEXT NOT NULL,
    PRIMARY KEY (project, digest),
    UNIQUE (project, name)
);

-- The sentence ids that treebanks brought, each with the name of the document released with it first.
CREATE TABLE released_sentences (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    id TEXT NOT NULL,
    name TEXT NOT NULL,
    PRIMARY KEY (project, id)
) WITHOUT ROWID;
