-- Derived: the search index. Each BLOB is one packed array.

-- Numbers every candidate of every form. It only grows, a part at a time, and is named by its first part.
CREATE TABLE search_dictionary (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    project INTEGER NOT NULL REFERENCES projects ON DELETE CASCADE,
    edition INTEGER NOT NULL,
    version INTEGER NOT NULL,
    arrays BLOB NOT NULL
);

-- The shared copy of each document, as it stood when it was last scored.
CREATE TABLE search_rows (
    document INTEGER PRIMARY KEY REFERENCES documents ON DELETE CASCADE,
    dictionary INTEGER NOT NULL,
    layout INTEGER NOT NULL,  -- Its version.
    logged INTEGER NOT NULL,  -- The last log entry that the row reflects.
    free TEXT NOT NULL,
    analyses BLOB NOT NULL,
    marks BLOB NOT NULL,
    pointed BLOB NOT NULL,
    guesses BLOB NOT NULL,
    doubts BLOB NOT NULL
);
