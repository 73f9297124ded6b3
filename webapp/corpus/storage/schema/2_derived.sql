-- Derived. A `holder` is 0 for the copy of a document that everyone shares, else a person.
-- A `form` is a 64-bit key of the form's letters. Cuts are offsets joined by commas.

CREATE TABLE layouts (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    holder INTEGER NOT NULL,
    version INTEGER NOT NULL,
    recipe TEXT NOT NULL,
    tokens INTEGER NOT NULL,
    ambiguous INTEGER NOT NULL,
    arrays BLOB NOT NULL,
    PRIMARY KEY (document, holder)
);
CREATE INDEX layout_sizes ON layouts (document, holder, version, recipe, tokens, ambiguous);

CREATE TABLE forms (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    edition INTEGER NOT NULL,
    form INTEGER NOT NULL,
    letters TEXT NOT NULL,
    PRIMARY KEY (project, edition, form)
) WITHOUT ROWID;

CREATE TABLE readings (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    edition INTEGER NOT NULL,
    cell INTEGER NOT NULL,
    form INTEGER NOT NULL,
    PRIMARY KEY (project, edition, cell, form)
) WITHOUT ROWID;

CREATE TABLE counts (
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    level TEXT NOT NULL,
    name TEXT NOT NULL,
    version INTEGER NOT NULL,
    arrays BLOB NOT NULL,
    PRIMARY KEY (project, level, name)
);

-- What each standing entry says of each token.
CREATE TABLE labels (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    start INTEGER NOT NULL,
    entry INTEGER NOT NULL,
    end INTEGER NOT NULL,
    person INTEGER NOT NULL,
    how TEXT NOT NULL,
    cuts TEXT,  -- NULL for "unsure".
    PRIMARY KEY (document, start, entry)
) WITHOUT ROWID;
CREATE INDEX labels_by_entry ON labels (entry);

-- What the labels of a token add up to.
CREATE TABLE verdicts (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    holder INTEGER NOT NULL,
    start INTEGER NOT NULL,
    end INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('gold', 'unsure', 'disputed')),
    cuts TEXT,
    how TEXT NOT NULL,
    entry INTEGER NOT NULL,
    form INTEGER NOT NULL,
    form_cuts TEXT,
    project INTEGER NOT NULL,
    PRIMARY KEY (document, holder, start)
) WITHOUT ROWID;
CREATE INDEX verdicts_unresolved ON verdicts (project, state) WHERE state != 'gold';

CREATE VIEW gold AS SELECT * FROM verdicts WHERE holder = 0 AND state = 'gold';

CREATE TABLE deltas_in_force (
    entry INTEGER PRIMARY KEY REFERENCES log ON DELETE CASCADE
);

CREATE TABLE document_votes (
    document INTEGER NOT NULL,
    holder INTEGER NOT NULL,
    form INTEGER NOT NULL,
    cuts TEXT NOT NULL,
    project INTEGER NOT NULL,
    tokens INTEGER NOT NULL,
    PRIMARY KEY (document, holder, form, cuts)
) WITHOUT ROWID;

CREATE TABLE corpus_votes (
    project INTEGER NOT NULL,
    form INTEGER NOT NULL,
    cuts TEXT NOT NULL,
    documents INTEGER NOT NULL,
    PRIMARY KEY (project, form, cuts)
) WITHOUT ROWID;

CREATE TRIGGER token_votes AFTER INSERT ON verdicts WHEN new.state = 'gold' BEGIN
    INSERT INTO document_votes VALUES (new.document, new.holder, new.form, new.form_cuts, new.project, 1)
    ON CONFLICT DO UPDATE SET tokens = tokens + 1;
END;

CREATE TRIGGER token_withdraws AFTER DELETE ON verdicts WHEN old.state = 'gold' BEGIN
    UPDATE document_votes SET tokens = tokens - 1
    WHERE (document, holder, form, cuts) = (old.document, old.holder, old.form, old.form_cuts);
    DELETE FROM document_votes
    WHERE (document, holder, form, cuts, tokens) = (old.document, old.holder, old.form, old.form_cuts, 0);
END;

CREATE TRIGGER document_votes_too AFTER INSERT ON document_votes WHEN new.holder = 0 BEGIN
    INSERT INTO corpus_votes VALUES (new.project, new.form, new.cuts, 1)
    ON CONFLICT DO UPDATE SET documents = documents + 1;
END;

CREATE TRIGGER document_withdraws AFTER DELETE ON document_votes WHEN old.holder = 0 BEGIN
    UPDATE corpus_votes SET documents = documents - 1
    WHERE (project, form, cuts) = (old.project, old.form, old.cuts);
    DELETE FROM corpus_votes WHERE (project, form, cuts, documents) = (old.project, old.form, old.cuts, 0);
END;

-- Stored scores, which may lag. The queue holds each copy's undecided groups.
CREATE TABLE queue (
    document INTEGER NOT NULL REFERENCES documents ON DELETE CASCADE,
    holder INTEGER NOT NULL,
    project INTEGER NOT NULL,
    top REAL NOT NULL,
    top_unknown REAL NOT NULL,
    errors REAL NOT NULL,
    open INTEGER NOT NULL,
    arrays BLOB NOT NULL,
    PRIMARY KEY (document, holder)
);
CREATE INDEX queue_by_top ON queue (project, top, holder, document, errors, open);
CREATE INDEX queue_by_unknown ON queue (project, top_unknown, holder, document);
