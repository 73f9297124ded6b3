"""Gold is one function over the labels, `verdict`, and its stored result."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from duckseg.text.document import Cuts, Span
from duckseg.text.forms import form_cuts
from duckseg.util.arrays import Ints
from webapp.corpus.learned import weights
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.storage.database import Database, to_json, values_of
from webapp.corpus.storage.log import HOWS
from webapp.corpus.storage.packing import cuts_text, parse_cuts
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED, Header
from webapp.corpus.text.opinions import Label, are_all_on_cuts, disputed_edits, on_cuts

BATCH = 400
"""Tokens that one short transaction can update."""
_FEW_TOKENS = 100


class Verdict(NamedTuple):
    """The outcome for one token: its state, its gold cuts if any, and how and when it was decided."""

    state: str
    """gold, unsure or disputed."""
    cuts: Cuts | None
    how: str
    entry: int


class VerdictRow(NamedTuple):
    """A row of `verdicts`."""

    project: int
    document: int
    annotator: int
    start: int
    end: int
    state: str
    how: str
    entry: int
    form: int
    cuts: str | None
    form_cuts: str | None


def verdict(span: Span, labels: Sequence[Label]) -> Verdict | None:
    """What the labels that overlap a token add up to. An edit alone makes no gold, but can dispute it."""
    if not are_all_on_cuts(span, labels) and disputed_edits(span[0], labels):
        hows = [label.how for label in labels if label.how in HOWS]
        return Verdict("disputed", None, min(hows, key=HOWS.index, default="single"), labels[-1].entry)
    held = on_cuts(labels)
    # Cuts of another span were set aside by an edit that nobody contests.
    own = [label for label in held if label.span == span]
    if not own:
        return None
    how = min((label.how for label in own), key=HOWS.index)
    entry = max(label.entry for label in own)
    if any(label.cuts is None for label in held):
        return Verdict("unsure", None, how, entry)
    if len({label.cuts for label in own}) > 1:
        return Verdict("disputed", None, how, entry)
    return Verdict("gold", own[0].cuts, how, entry)


def verdicts(db: Database, copy: Copy, tokens: Ints | None = None) -> dict[int, Verdict]:
    """The stored verdicts on these tokens (by default, all), by token index. Undecided ones have none."""
    starts = copy.table.tokens.starts
    columns = "SELECT start, end, state, cuts, how, entry FROM"
    if tokens is None:
        rows = db.rows(f"{columns} verdicts WHERE document = ? AND annotator = ?", copy.id, copy.annotator)
    elif len(tokens) > _FEW_TOKENS and _are_fewer_than(db, copy, len(tokens)):
        everywhere = verdicts(db, copy)
        return {token: everywhere[token] for token in tokens[np.isin(tokens, list(everywhere))].tolist()}
    else:
        rows = db.rows(
            f"{columns} json_each(?) CROSS JOIN verdicts ON document = ? AND annotator = ? AND start = value",
            *(to_json(starts[tokens].tolist()), copy.id, copy.annotator),
        )
    if not rows:
        return {}
    found = np.minimum(np.searchsorted(starts, np.array([row[0] for row in rows], np.int32)), len(copy) - 1)
    return {
        token: Verdict(state, None if cuts is None else parse_cuts(cuts), how, entry)
        for token, span, excluded, (start, end, state, cuts, how, entry) in zip(
            found.tolist(), copy.spans(found), copy.table.excluded[found].tolist(), rows, strict=True
        )
        if span == (start, end) and not excluded
    }


def _are_fewer_than(db: Database, copy: Copy, count: int) -> bool:
    sql = "SELECT 1 FROM verdicts WHERE document = ? AND annotator = ? LIMIT 1 OFFSET ?"
    return not db.value(sql, copy.id, copy.annotator, count)


def is_in(db: Database, document: int) -> bool:
    """Whether the document has any gold."""
    return bool(db.value("SELECT 1 FROM gold WHERE document = ? LIMIT 1", document))


def documents_with(space: Workspace) -> list[Header]:
    """The documents that have gold, oldest first. A blind one has none."""
    has_gold = "EXISTS (SELECT 1 FROM gold WHERE document = id)"
    return documents.select(
        space.db,
        f"project = ? AND state = 'live' AND {has_gold} ORDER BY {documents.AS_ADDED}",
        space.project,
    )


def update_verdicts(space: Workspace, copy: Copy, tokens: Ints, withdrawn: Iterable[int] = ()) -> None:
    """Brings the verdicts on these tokens, and the weights, in line with the labels.

    `withdrawn` names entries whose labels were just removed.
    """
    tokens = np.unique(tokens)
    touched = set(withdrawn)
    for offset in range(0, len(tokens), BATCH):
        with space.db.write():
            touched |= _update_batch(space, copy, tokens[offset : offset + BATCH])
    if copy.annotator == SHARED:
        weights.reconcile(space, touched)
        if touched:
            space.ask_to_learn()


def _update_batch(space: Workspace, copy: Copy, tokens: Ints) -> set[int]:
    """Returns the entries that have a label on the tokens."""
    spans = copy.spans(tokens)
    labels = labels_on(space.db, copy.id, spans, copy.author)
    space.db.run_many(
        "DELETE FROM verdicts WHERE document = ? AND annotator = ? AND start >= ? AND start < ?",
        [(copy.id, copy.annotator, *span) for span in spans],
    )
    space.db.run_many(
        f"INSERT INTO verdicts {values_of(VerdictRow._fields)}", verdict_rows(space, copy, tokens, labels)
    )
    return {label.entry for said in labels for label in said}


def verdict_rows(
    space: Workspace, copy: Copy, tokens: Ints, labels: Sequence[Sequence[Label]]
) -> Iterator[VerdictRow]:
    """What each token's labels add up to."""
    table = copy.table
    forms, excluded = table.forms[table.type[tokens]].tolist(), table.excluded[tokens].tolist()
    for (start, end), said, form, is_excluded in zip(
        copy.spans(tokens), labels, forms, excluded, strict=True
    ):
        if said and not is_excluded and (found := verdict((start, end), said)):
            cuts = plain = None
            if found.cuts is not None:
                cuts, plain = cuts_text(found.cuts), cuts_text(form_cuts(copy.text[start:end], found.cuts))
            where = (space.project, copy.id, copy.annotator, start, end)
            yield VerdictRow(*where, found.state, found.how, found.entry, form, cuts, plain)


def withdraw_document(space: Workspace, document: int) -> None:
    """Takes all of a document's verdicts away, and their effect on the weights.

    Its decisions stay in the log, and count again once its verdicts are updated.
    """
    with space.db.write():
        space.db.run("DELETE FROM verdicts WHERE document = ?", document)
        weights.reconcile(space, choices_in(space.db, document))
        space.ask_to_learn()


def choices_in(db: Database, document: int) -> list[int]:
    """The ids of the document's choice entries, undone ones too."""
    return db.column("SELECT id FROM log WHERE document = ? AND kind = 'choice'", document)
