"""Labels are kept for each annotator. Gold is one function over them, `verdict`, and its stored result."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from webapp.corpus.learned import weights
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.log import HOWS, LABEL_KINDS, Entry
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED
from webapp.engine.arrays import Ints
from webapp.engine.document import Cuts, Span
from webapp.engine.forms import form_cuts

NO_ONE = 0
"""The person on a label that stands for a dispute over tokens."""
_REACH = 200
"""A label that starts further than this before a token is not looked at as overlapping it."""
_BATCH = 1000


class Label(NamedTuple):
    start: int
    end: int
    entry: int
    person: int
    how: str
    cuts: Cuts | None
    """None for "unsure"."""


class Verdict(NamedTuple):
    state: str
    """gold, unsure or disputed."""
    cuts: Cuts | None
    how: str
    entry: int


def opinions(labels: Sequence[Label]) -> list[Label]:
    """Of the labels that overlap a token, oldest first, those that count: each person's last.

    An adjudication sets aside all that came before it, and imported gold yields to whoever looks again.
    """
    latest: dict[int, Label] = {}
    for label in labels:
        if label.how == "adjudicated":
            latest.clear()
        elif label.how != "imported":
            latest = {person: old for person, old in latest.items() if old.how != "imported"}
        latest[label.person] = label
    return list(latest.values())


def verdict(span: Span, labels: Sequence[Label]) -> Verdict | None:
    held = opinions(labels)
    if not any(label[:2] == span for label in held):
        return None
    how = min((label.how for label in held), key=HOWS.index)
    entry = max(label.entry for label in held)
    if any(label.person == NO_ONE for label in held):
        return Verdict("disputed", None, how, entry)
    if any(label.cuts is None for label in held):
        return Verdict("unsure", None, how, entry)
    if len({(label.start, label.end, label.cuts) for label in held}) > 1:
        return Verdict("disputed", None, how, entry)
    return Verdict("gold", held[0].cuts, how, entry)


def add_labels(db: Database, entries: Iterable[Entry]) -> None:
    rows = []
    for entry in entries:
        if entry.kind in LABEL_KINDS:
            # A dispute over tokens is no one's opinion, so only an adjudication sets it aside.
            person = NO_ONE if entry.kind == "dispute" else entry.person
            cuts = {said.start: cuts_text(said.cuts) for said in entry.choices}
            rows += [
                (entry.document, start, end, entry.id, person, entry.how, cuts.get(start))
                for start, end in entry.spans
            ]
    db.run_in_batches(
        "INSERT OR REPLACE INTO labels (document, start, end, entry, person, how, cuts)"
        " VALUES (?, ?, ?, ?, ?, ?, ?)",
        rows,
    )


def labels_on(
    db: Database, document: int, spans: Sequence[Span], author: int | None = None
) -> list[list[Label]]:
    """The labels that overlap each of the ascending spans, oldest first: everyone's, or one author's."""
    windows: list[list[int]] = []
    for start, end in spans:
        if windows and start - _REACH <= windows[-1][1]:
            windows[-1][1] = end
        else:
            windows.append([start - _REACH, end])
    starts, ends = [start for start, _ in spans], [end for _, end in spans]
    found: list[list[Label]] = [[] for _ in spans]
    for window in windows:
        for start, end, entry, person, how, cuts in db.rows(
            "SELECT start, end, entry, person, how, cuts FROM labels"
            " WHERE document = ? AND start >= ? AND start < ? AND coalesce(person = ?, 1)"
            " ORDER BY entry, start",
            *(document, *window, author),
        ):
            label = Label(start, end, entry, person, how, None if cuts is None else parse_cuts(cuts))
            for index in range(bisect_right(ends, start), bisect_left(starts, end)):
                found[index].append(label)
    return found


def verdicts(db: Database, copy: Copy, tokens: Ints | None = None) -> dict[int, Verdict]:
    """By token index, for those of the tokens (by default, all) that have one."""
    starts = copy.layout.tokens.starts
    columns = "SELECT start, end, state, cuts, how, entry FROM"
    if tokens is None:
        rows = db.rows(f"{columns} verdicts WHERE document = ? AND holder = ?", copy.id, copy.holder)
    else:
        rows = db.rows(
            f"{columns} json_each(?) CROSS JOIN verdicts ON document = ? AND holder = ? AND start = value",
            *(to_json(starts[tokens].tolist()), copy.id, copy.holder),
        )
    if not rows:
        return {}
    found = np.minimum(np.searchsorted(starts, np.array([row[0] for row in rows], np.int32)), len(copy) - 1)
    return {
        token: Verdict(state, None if cuts is None else parse_cuts(cuts), how, entry)
        for token, span, excluded, (start, end, state, cuts, how, entry) in zip(
            found.tolist(), copy.spans(found), copy.layout.excluded[found].tolist(), rows, strict=True
        )
        if span == (start, end) and not excluded
    }


def settle(space: Workspace, copy: Copy, tokens: Ints, withdrawn: Iterable[int] = ()) -> None:
    """Brings the verdicts on these tokens, and the weights, in line with the labels.

    `withdrawn` names entries whose labels were just removed.
    """
    tokens = np.unique(tokens)
    touched = set(withdrawn)
    for offset in range(0, len(tokens), _BATCH):
        with space.db.write():
            touched |= _settle_batch(space, copy, tokens[offset : offset + _BATCH])
    if copy.holder == SHARED:
        weights.reconcile(space, touched)


def _settle_batch(space: Workspace, copy: Copy, tokens: Ints) -> set[int]:
    spans, layout = copy.spans(tokens), copy.layout
    labels = labels_on(space.db, copy.id, spans, copy.author)
    forms, excluded = layout.forms[layout.type[tokens]].tolist(), layout.excluded[tokens].tolist()
    rows = []
    for (start, end), said, form, is_excluded in zip(spans, labels, forms, excluded, strict=True):
        if said and not is_excluded and (found := verdict((start, end), said)):
            cuts = plain = None
            if found.cuts is not None:
                cuts, plain = cuts_text(found.cuts), cuts_text(form_cuts(copy.text[start:end], found.cuts))
            rows.append(
                (
                    copy.id,
                    copy.holder,
                    start,
                    end,
                    found.state,
                    cuts,
                    found.how,
                    found.entry,
                    form,
                    plain,
                    space.project,
                )
            )
    space.db.run_many(
        "DELETE FROM verdicts WHERE document = ? AND holder = ? AND start >= ? AND start < ?",
        [(copy.id, copy.holder, *span) for span in spans],
    )
    space.db.run_many("INSERT INTO verdicts VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
    return {label.entry for said in labels for label in said}


def settle_document(space: Workspace, copy: Copy) -> None:
    with space.db.write():
        space.db.run("DELETE FROM verdicts WHERE document = ? AND holder = ?", copy.id, copy.holder)
        spans = space.db.rows("SELECT start, end FROM labels WHERE document = ?", copy.id)
        settle(space, copy, copy.tokens_under(spans), _entries_of(space.db, copy.id))


def withdraw_document(space: Workspace, document: int) -> None:
    """Its decisions stay in the log, and count for nothing until it is settled again."""
    with space.db.write():
        space.db.run("DELETE FROM verdicts WHERE document = ?", document)
        weights.reconcile(space, _entries_of(space.db, document))


def _entries_of(db: Database, document: int) -> list[int]:
    return db.column("SELECT id FROM log WHERE document = ? AND kind = 'choice'", document)
