"""The one way into the log: an action and all that follows from it, in one transaction."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from webapp.corpus.learned import gold
from webapp.corpus.review import groups
from webapp.corpus.storage import log
from webapp.corpus.storage.database import Database
from webapp.corpus.storage.log import NO_REQUEST, Draft, Request, Step
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import counts, documents, layouts, lexicon
from webapp.corpus.text.copies import Copy
from webapp.corpus.text.documents import SHARED
from webapp.corpus.text.layouts import Layout
from webapp.corpus.text.replay import replay_exclusions, replay_tokens
from webapp.engine.arrays import Floats, Ints
from webapp.errors import Conflict


@dataclass(frozen=True)
class Change:
    """What an action does to one copy."""

    copy: Copy
    drafts: Sequence[Draft]
    tokens: Ints
    """The tokens whose labels change."""
    doubt: Floats | None = None
    """The model's doubt about each, which leaves or rejoins the queue with it."""
    layout: Layout | None = None
    """The copy's new layout, if its tokens or exclusions change."""
    withdrawn: Collection[int] = ()
    """Entries that are undone."""


def commit(space: Workspace, changes: Sequence[Change], request: Request = NO_REQUEST) -> int:
    """Returns the action's id, once it is on disk."""
    with space.db.write():
        if repeated := log.action_with_key(space, request.key):
            return repeated
        for change in changes:
            _refuse_if_stale(space, change, request)
        entries = log.append(space, [draft for change in changes for draft in change.drafts], request)
        gold.add_labels(space.db, entries)
        for change in changes:
            space.db.run_many("DELETE FROM labels WHERE entry = ?", [(entry,) for entry in change.withdrawn])
            if change.layout is None:
                _relabel(space, change)
            else:
                _reshape(space, change, change.layout)
    return entries[0].action


def _refuse_if_stale(space: Workspace, change: Change, request: Request) -> None:
    copy, db = change.copy, space.db
    stamp = layouts.stamp(db, copy.id, copy.holder)
    if (
        documents.find(space, copy.id).blind != copy.header.blind
        or not stamp
        or stamp[0] != copy.layout.version
    ):
        raise Conflict("The document's tokens changed just now, so this was not saved. Look again.")
    if any(
        db.value("SELECT 1 FROM log WHERE undoes = (SELECT action FROM log WHERE id = ?)", entry)
        for entry in change.withdrawn
    ):
        raise Conflict("That decision is already undone.")
    if copy.header.blind and any(draft.how == "adjudicated" for draft in change.drafts):
        raise Conflict("A blind document cannot be adjudicated until it is opened.")
    if request.revision is not None:
        _refuse_if_overtaken(db, change, request.revision, request.tab)


def _refuse_if_overtaken(db: Database, change: Change, revision: int, tab: str | None) -> None:
    """Refuses if another sender has decided the tokens, or undone a decision on them, since the revision."""
    copy = change.copy
    if revision > log.head(db):
        raise Conflict("This page is from another state of the store, so this was not saved. Reload it.")
    since = log.select(
        db,
        "log WHERE document = ?1 AND kind IN ('choice', 'unsure', 'dispute', 'undo') AND id > ?2"
        " AND coalesce(person = ?3, 1) AND NOT coalesce(tab = ?4, 0)",
        *(copy.id, revision, copy.author, tab),
    )
    if spans := [span for entry in since for span in entry.spans]:
        overtaken = copy.words(np.intersect1d(copy.tokens_under(spans), change.tokens))
        if overtaken:
            raise Conflict(
                f"\u2068{overtaken[0]}\u2069 was decided elsewhere meanwhile, so this was not saved."
                " Look again."
            )


def _relabel(space: Workspace, change: Change) -> None:
    copy, tokens = change.copy, change.tokens
    before = gold.verdicts(space.db, copy, tokens)
    gold.settle(space, copy, tokens, change.withdrawn)
    after = gold.verdicts(space.db, copy, tokens)
    doubt = np.zeros(len(tokens)) if change.doubt is None else change.doubt
    for moved, sign in ((after.keys() - before.keys(), -1), (before.keys() - after.keys(), 1)):
        if moved:
            mask = np.fromiter((token in moved for token in tokens.tolist()), bool, len(tokens))
            groups.adjust(space, copy, tokens[mask], doubt[mask], sign)


def layout_after(space: Workspace, copy: Copy, steps: Sequence[Step]) -> Layout:
    """The copy's layout under another history. Call it outside the transaction: it may run the model."""
    source = documents.source_of(space.db, copy.header)
    tokens, old = replay_tokens(source, steps), copy.layout.tokens
    pairs = ((tokens.starts, old.starts), (tokens.ends, old.ends), (tokens.breaks, old.breaks))
    # Under new settings the document's forms have yet to be indexed, which deriving does.
    is_current = layouts.stamp(space.db, copy.id, copy.holder) == (copy.layout.version, layouts.recipe(space))
    if is_current and all(np.array_equal(*pair) for pair in pairs):
        excluded = replay_exclusions(source, tokens, space.settings.excluded_lines, steps)
        return copy.layout.with_exclusions(excluded)
    [layout], vocabulary = layouts.derive(space, [(source, steps)])
    lexicon.register(space, vocabulary)
    return layout


def _reshape(space: Workspace, change: Change, layout: Layout) -> None:
    """Stores the new layout, and moves the corpus's counts and the gold with it."""
    before = change.copy
    header, old = documents.find(space, before.id), layouts.load(space.db, before.id, before.holder)
    if before.holder == SHARED:
        counts.apply(space, counts.change([(header, layout)], [(header, old)]))
    layouts.save(space, before.id, before.holder, layout)
    after = Copy(header, before.holder, before.text, layout)
    tokens = np.union1d(layout.differences_from(old), after.tokens_under(before.spans(change.tokens)))
    gold.settle(space, after, tokens, change.withdrawn)
