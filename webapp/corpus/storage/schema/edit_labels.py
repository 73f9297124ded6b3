"""The step that makes sentence breaks, token edges and exclusions labels. It only adds to the log."""

import json
from collections import defaultdict
from typing import Any

from sqlite_utils import Database

_STOOD_BEFORE = """
    SELECT person, body FROM log WHERE document = ?1 AND kind = ?2 AND id < ?3 AND NOT EXISTS (
        SELECT 1 FROM log AS undo WHERE undo.undoes = log.action AND undo.id < ?3
        AND NOT EXISTS (SELECT 1 FROM log AS redo WHERE redo.undoes = undo.action AND redo.id < ?3))
    ORDER BY id
"""
_SAID_SINCE = """
    SELECT 1 FROM standing WHERE document = ?1 AND id > ?2 AND (
        kind = 'break' AND json_extract(body, '$.at') = ?3
        OR kind = 'choice' AND how = 'adjudicated'
        AND ?3 IN (SELECT json_extract(value, '$[0]') FROM json_each(body, '$.tokens')))
"""
_APPEND = (
    "INSERT INTO log (action, project, document, person, time, how, kind, body)"
    " VALUES (?, ?, ?, ?, ?, ?, ?, ?)"
)
_LABEL_EDITS = """
    WITH RECURSIVE edits (document, start, end, entry, person, how, kind, opens) AS (
        SELECT document, json_extract(body, '$.at'), json_extract(body, '$.at') + 1, id, person,
            replace(how, 'upheld', 'adjudicated'), kind, json_extract(body, '$.break') > 0
        FROM standing WHERE kind = 'break'
        UNION ALL
        SELECT document, json_extract(value, '$[0]'), json_extract(value, '$[1]'), standing.id, person,
            how, kind, NULL
        FROM standing, json_each(body, '$.spans') WHERE kind IN ('tokens', 'exclude', 'include')
        UNION ALL  -- A long exclusion has a label for every 200 characters.
        SELECT document, start + 200, end, entry, person, how, kind, opens FROM edits
        WHERE kind != 'tokens' AND start + 200 < end)
    INSERT OR REPLACE INTO labels (document, start, end, entry, person, how, kind, opens)
    SELECT document, start, iif(kind = 'tokens', end, min(end, start + 200)), entry, person, how, kind, opens
    FROM edits ORDER BY end
"""


def migrate(db: Database) -> None:
    _record_adjudicated_sentences(db)
    _record_what_was_kept(db)
    for statement in (
        "DELETE FROM labels WHERE person = 0",  # The marks of `dispute` entries.
        "ALTER TABLE labels ADD kind TEXT NOT NULL DEFAULT 'choice'",
        "ALTER TABLE labels ADD opens INTEGER",
        "UPDATE labels SET kind = 'unsure' WHERE cuts IS NULL",
        _LABEL_EDITS,
        # The worker derives a document that has no such row again, verdicts included, in place of following.
        "DELETE FROM search_rows WHERE document IN ("
        " SELECT document FROM log JOIN projects ON projects.id = project"
        " WHERE kind IN ('tokens', 'break', 'exclude', 'include') OR log.id > followed)",
        "UPDATE projects SET followed = coalesce((SELECT max(id) FROM log WHERE project = projects.id), 0)",
    ):
        db.execute(statement)


def _edits(db: Database, document: int, kind: str, before: int) -> list[tuple[int, Any]]:
    """The person and body of each entry of a kind that stood when a later one was written."""
    return [
        (person, json.loads(body)) for person, body in db.execute(_STOOD_BEFORE, [document, kind, before])
    ]


def _record_adjudicated_sentences(db: Database) -> None:
    """An adjudication that took the side on show left that side's sentence edit to speak for it."""
    for entry, *origin, body in db.execute(
        "SELECT id, action, project, document, person, time, body FROM standing"
        " WHERE how = 'adjudicated' AND kind = 'choice' ORDER BY id"
    ).fetchall():
        document = origin[2]
        shown = {edit["at"]: edit for _, edit in _edits(db, document, "break", entry)}
        for at, *_ in json.loads(body)["tokens"]:
            if at in shown and not db.execute(_SAID_SINCE, [document, entry, at]).fetchone():
                db.execute(_APPEND, [*origin, "upheld", "break", json.dumps(shown[at])])


def _record_what_was_kept(db: Database) -> None:
    """A `dispute` entry holds both sides. The side that made no edit becomes entries of that person's."""
    kept: dict[tuple[object, ...], list[tuple[str, object]]] = defaultdict(list)
    for entry, project, document, time, body in db.execute(
        "SELECT id, project, document, time, body FROM standing WHERE kind = 'dispute' ORDER BY id"
    ).fetchall():
        sides = json.loads(body)["sides"]
        tokens, breaks = (_edits(db, document, kind, entry) for kind in ("tokens", "break"))
        for (person, opens, words), (_, other_opens, others) in (sides, sides[::-1]):
            at, own = words[0][0], kept[project, document, person, time]
            if opens != other_opens and not any((who, edit["at"]) == (person, at) for who, edit in breaks):
                own.append(("break", {"at": at, "break": int(opens)}))
            drawn = [span for who, edit in tokens if who == person for span in edit["spans"]]
            spans = [
                [start, end]
                for start, end, _ in words
                if [start, end] not in (other[:2] for other in others)
                and not any(span[0] < end and span[1] > start for span in drawn)
            ]
            own += [("tokens", {"spans": spans})] if spans else []
    for origin, steps in kept.items():
        [[action]] = db.execute("SELECT seq + 1 FROM sqlite_sequence WHERE name = 'log'")
        for kind, body in steps:
            db.execute(_APPEND, [action, *origin, "kept", kind, json.dumps(body)])
