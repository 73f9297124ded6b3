"""Undo is an entry too: it names the action that no longer stands."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from webapp.corpus.learned import weights
from webapp.corpus.review.actions import Change, commit, layout_after
from webapp.corpus.storage import log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.log import NO_REQUEST, Draft, Entry, Request
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED
from webapp.errors import Conflict, NotFound


def undo(space: Workspace, action: int, request: Request = NO_REQUEST) -> list[Entry]:
    """Takes back one of this person's own actions, and returns its entries."""
    if repeated := log.action_with_key(space, request.key):
        return log.select(space.db, "log WHERE action IN (SELECT undoes FROM log WHERE action = ?)", repeated)
    own = (
        "SELECT 1 FROM log WHERE action = ? AND +project = ? AND person = ?"
        " AND kind NOT IN ('undo', 'dispute')"
    )
    if not 0 < action < 2**63 or not space.db.value(own, action, space.project, space.person):
        raise NotFound(f"You have no decision {action} in this project.")
    return withdraw(space, [action], request)


def undo_last(space: Workspace, document: int | None = None, request: Request = NO_REQUEST) -> list[Entry]:
    """Takes back this person's latest standing action: in one document, or anywhere in the project."""
    latest = (entry.action for entry in log.latest_by_hand(space, "standing", document))
    action = log.action_with_key(space, request.key) or next(latest, None)
    if action is None:
        raise NotFound("There is nothing to undo.")
    return undo(space, action, request)


def undo_by_key(space: Workspace, key: str, request: Request = NO_REQUEST) -> list[Entry]:
    """A page names what it means, so that undoing a refused action never takes back an earlier one."""
    action = log.action_with_key(space, key)
    if action is None:
        raise NotFound("That action was never saved, so there was nothing to undo.")
    return undo(space, action, request)


def withdraw(space: Workspace, actions: Iterable[int], request: Request = NO_REQUEST) -> list[Entry]:
    """Takes back these actions, whoever made them, in one step. Returns their entries."""
    entries = log.select(
        space.db,
        "standing WHERE action IN (SELECT value FROM json_each(?)) AND +project = ? ORDER BY id",
        *(to_json(list(actions)), space.project),
    )
    if not entries:
        raise Conflict("That decision is already undone.")
    live = {each.id: each for each in documents.live_among(space, {entry.document for entry in entries})}
    by_copy, binned = defaultdict(list), []
    for entry in entries:
        if header := live.get(entry.document):
            holder = entry.person if entry.person in documents.holders(space.db, header) else SHARED
            by_copy[header, holder].append(entry)
        else:
            binned.append(entry)
    if not by_copy:
        raise Conflict("That decision's document is in the bin, so it already counts for nothing.")
    changes = [_change(space, header, holder, own) for (header, holder), own in by_copy.items()]
    with space.db.write():
        commit(space, changes, request)
        # Each document keeps the undo in its own log, since the others may be erased.
        log.append(space, [_draft(entry, reshapes=False) for entry in binned])
        weights.refit_if_absorbed(space, entries[0].id)
    return entries


def _draft(entry: Entry, reshapes: bool) -> Draft:
    return Draft(entry.document, "undo", {"spans": entry.spans, "reshapes": reshapes}, undoes=entry.action)


def _may_reshape(space: Workspace, copy: Copy, entries: list[Entry]) -> bool:
    """A choice holds its token together: an imported one, or one made on tokens whose edit was undone."""
    if any(entry.kind in log.LAYOUT_KINDS or entry.how == "imported" for entry in entries):
        return True
    undone_since = (
        "SELECT 1 FROM log AS edit CROSS JOIN log AS undo ON undo.undoes = edit.action"
        " WHERE edit.document = ? AND edit.kind = 'tokens' AND undo.id > ?"
    )
    return bool(space.db.value(undone_since, copy.id, entries[0].id))


def _change(space: Workspace, header: documents.Header, holder: int, entries: list[Entry]) -> Change:
    copy = copy_of(space, header, holder)
    withdrawn = {entry.id for entry in entries}
    reshapes = _may_reshape(space, copy, entries)
    drafts = [_draft(entry, reshapes) for entry in entries]
    tokens = copy.tokens_under([span for entry in entries for span in entry.spans])
    if reshapes:
        steps = [entry for entry in copy.shaping_entries(space) if entry.id not in withdrawn]
        return Change(copy, drafts, tokens, layout=layout_after(space, copy, steps), withdrawn=withdrawn)
    sureness = {said.start: said.sureness for entry in entries for said in entry.choices}
    doubt = np.array([1 - sureness.get(start, 0.5) for start, _ in copy.spans(tokens)])
    return Change(copy, drafts, tokens, doubt, withdrawn=withdrawn)
