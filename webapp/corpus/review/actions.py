"""The one way into the log: an action and all that follows from it, in one transaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from duckseg.errors import Conflict
from duckseg.messages import Message
from duckseg.util.arrays import Floats, Ints
from webapp.corpus.learned import gold
from webapp.corpus.learned.labels import add_labels
from webapp.corpus.review import groups
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database, to_json
from webapp.corpus.storage.log import NO_REQUEST, Draft, Entry, Request
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, token_tables
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED
from webapp.corpus.text.token_table import TokenTable


@dataclass(frozen=True)
class Change:
    """What an action does to one copy."""

    copy: Copy
    drafts: Sequence[Draft]
    tokens: Ints
    """The tokens whose labels change."""
    risk: Floats | None = None
    """The chance that the suggestion for each is wrong, which leaves or rejoins the queue with it."""
    table: TokenTable | None = None
    """The copy's new token table, if its tokens or exclusions change."""
    withdrawn: Collection[int] = ()
    """Entries that are undone."""
    reinstated: Sequence[Entry] = ()
    """Entries that stand again."""


def commit(
    space: Workspace, changes: Sequence[Change], request: Request = NO_REQUEST, binned: Sequence[Draft] = ()
) -> int:
    """Logs the changes as one action, updates all that follows, and returns its id once it is on disk.

    A stale request raises `Conflict`. `binned` is the action's part in documents that are in the bin.
    """
    with space.db.write():
        if repeated := log.action_with_key(space, request.key):
            return repeated
        for change in changes:
            _refuse_if_stale(space, change, request)
        drafts = [draft for change in changes for draft in change.drafts]
        entries = log.append(space, [*drafts, *binned], request)
        add_labels(space.db, [*entries, *(entry for change in changes for entry in change.reinstated)])
        for change in changes:
            space.db.run_many("DELETE FROM labels WHERE entry = ?", [(entry,) for entry in change.withdrawn])
            if change.table is None:
                _relabel(space, change)
            else:
                _reshape(space, change, change.table)
    return entries[0].action


def _refuse_if_stale(space: Workspace, change: Change, request: Request) -> None:
    copy, db = change.copy, space.db
    if documents.find(space, copy.id).blind != copy.header.blind or not _has_stored_tokens(db, copy):
        raise Conflict(Message("The document's tokens changed just now, so this was not saved. Look again."))
    undone = {draft.undoes for draft in change.drafts} - {None}
    if not all(db.value("SELECT 1 FROM standing WHERE action = ?", action) for action in undone):
        raise Conflict(Message("That decision is already undone."))
    if copy.header.blind and any(draft.how == "adjudicated" for draft in change.drafts):
        raise Conflict(Message("A blind document cannot be adjudicated until it is opened."))
    if request.revision is not None:
        _refuse_if_overtaken(db, change, request.revision, request.tab)


def _has_stored_tokens(db: Database, copy: Copy) -> bool:
    """Whether the store still has the copy's tokens. A new version that only changes scores is fine."""
    stamp = token_tables.stamp(db, copy.id, copy.annotator)
    if stamp is None:
        return False
    return stamp.version == copy.table.version or token_tables.load(db, copy.id, copy.annotator).reads_like(
        copy.table
    )


def _refuse_if_overtaken(db: Database, change: Change, revision: int, tab: str | None) -> None:
    """Refuses if another sender has decided the tokens, or undone a decision on them, since the revision."""
    copy = change.copy
    if revision > log.head(db):
        raise Conflict(
            Message("This page is from another state of the store, so this was not saved. Reload it.")
        )
    # An adjudication sets edits aside too, so its sender must have seen them.
    adjudicates = any(draft.how == "adjudicated" for draft in change.drafts)
    kinds = (*(log.LABEL_KINDS if adjudicates else log.CUT_KINDS), "undo")
    since = log.select(
        db,
        "log WHERE document = ?1 AND id > ?2 AND coalesce(person = ?3, 1) AND NOT coalesce(tab = ?4, 0)"
        " AND kind IN (SELECT value FROM json_each(?5))",
        *(copy.id, revision, copy.author, tab, to_json(kinds)),
    )
    if spans := [span for entry in since for span in entry.spans]:
        overtaken = copy.words(np.intersect1d(copy.tokens_under(spans), change.tokens))
        if overtaken:
            raise Conflict(
                Message(
                    "\u2068{overtaken}\u2069 was decided elsewhere meanwhile, so this was not saved."
                    " Look again.",
                    overtaken=overtaken[0],
                )
            )


def _relabel(space: Workspace, change: Change) -> None:
    copy, tokens = change.copy, change.tokens
    before = gold.verdicts(space.db, copy, tokens)
    gold.update_verdicts(space, copy, tokens, change.withdrawn)
    after = gold.verdicts(space.db, copy, tokens)
    risk = np.zeros(len(tokens)) if change.risk is None else change.risk
    for moved, sign in ((after.keys() - before.keys(), -1), (before.keys() - after.keys(), 1)):
        if moved:
            mask = np.fromiter((token in moved for token in tokens.tolist()), bool, len(tokens))
            groups.adjust(space, copy, tokens[mask], risk[mask], sign)


def _reshape(space: Workspace, change: Change, table: TokenTable) -> None:
    """Stores the new token table, and moves the corpus's counts and the gold with it."""
    before = change.copy
    header, old = documents.find(space, before.id), token_tables.load(space.db, before.id, before.annotator)
    if before.annotator == SHARED:
        counts.apply(space, counts.change([(header, table)], [(header, old)]))
    token_tables.save(space, before.id, before.annotator, table)
    after = Copy(header, before.annotator, before.text, table)
    tokens = np.union1d(table.differences_from(old), after.tokens_under(before.spans(change.tokens)))
    replaced = _undecided(space, before, before.tokens_under(after.spans(tokens)))
    gold.update_verdicts(space, after, tokens, change.withdrawn)
    # The count of what is left must be right at once. The risks wait for the worker.
    for copy, waiting, sign in ((after, _undecided(space, after, tokens), 1), (before, replaced, -1)):
        groups.adjust(space, copy, waiting, np.zeros(len(waiting)), sign)


def _undecided(space: Workspace, copy: Copy, tokens: Ints) -> Ints:
    return tokens[~np.isin(tokens, list(gold.verdicts(space.db, copy, tokens)))]
