"""Undo is an entry too: it names the action that no longer stands."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from duckseg.errors import Conflict, NotFound
from duckseg.messages import Message
from webapp.corpus.learned import weights
from webapp.corpus.learned.labels import labels_on
from webapp.corpus.review.actions import Change, commit
from webapp.corpus.storage import log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.log import NO_REQUEST, Draft, Entry, Request
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text import documents, revising
from webapp.corpus.text.copies import Copy, copy_of
from webapp.corpus.text.documents import SHARED
from webapp.corpus.text.opinions import are_all_on_cuts


def undo(space: Workspace, action: int, request: Request = NO_REQUEST) -> list[Entry]:
    """Takes back one of this person's own actions, and returns its entries."""
    if repeated := log.action_with_key(space, request.key):
        return log.select(space.db, "log WHERE action IN (SELECT undoes FROM log WHERE action = ?)", repeated)
    own = (
        "SELECT 1 FROM log WHERE action = ? AND +project = ? AND person = ?"
        f" AND (kind NOT IN ('undo', 'dispute') OR how = '{log.WITHDRAWAL}') AND how != '{log.KEPT}'"
    )
    if not 0 < action < 2**63 or not space.db.value(own, action, space.project, space.person):
        raise NotFound(Message("You have no decision {action} in this project.", action=action))
    entries = _standing(space, [action])
    if entries[0].how == log.WITHDRAWAL:
        reinstate(space, action, request)
    else:
        _take_back(space, entries, "single", request)
    return entries


def undo_last(space: Workspace, document: int | None = None, request: Request = NO_REQUEST) -> list[Entry]:
    """Takes back this person's latest standing action: in one document, or anywhere in the project."""
    latest = (entry.action for entry in log.latest_by_hand(space, "standing", document))
    action = log.action_with_key(space, request.key) or next(latest, None)
    if action is None:
        raise NotFound(Message("There is nothing to undo."))
    return undo(space, action, request)


def undo_by_key(space: Workspace, key: str, request: Request = NO_REQUEST) -> list[Entry]:
    """Takes back the action that was sent with this key.

    Unlike `undo_last`, it cannot take back an earlier action when the intended one was refused.
    """
    action = log.action_with_key(space, key)
    if action is None:
        raise NotFound(Message("That action was never saved, so there was nothing to undo."))
    return undo(space, action, request)


def withdraw(space: Workspace, actions: Iterable[int], request: Request = NO_REQUEST) -> None:
    """Takes back these actions, whoever made them, in one action that can be undone."""
    _take_back(space, _standing(space, actions), log.WITHDRAWAL, request)


def _standing(space: Workspace, actions: Iterable[int]) -> list[Entry]:
    entries = log.select(
        space.db,
        "standing WHERE action IN (SELECT value FROM json_each(?)) AND +project = ? ORDER BY id",
        *(to_json(list(actions)), space.project),
    )
    if not entries:
        raise Conflict(Message("That decision is already undone."))
    return entries


def _by_copy(space: Workspace, entries: list[Entry]) -> tuple[dict[Copy, list[Entry]], list[Entry]]:
    """The entries by the copy that they were made in, and those whose document is in the bin."""
    live = {each.id: each for each in documents.live_among(space, {entry.document for entry in entries})}
    held, binned = defaultdict(list), []
    for entry in entries:
        if header := live.get(entry.document):
            annotator = entry.person if entry.person in documents.annotators(space.db, header) else SHARED
            held[header, annotator].append(entry)
        else:
            binned.append(entry)
    if not held:
        raise Conflict(Message("That decision's document is in the bin, so it already counts for nothing."))
    return {copy_of(space, *each): own for each, own in held.items()}, binned


def _take_back(space: Workspace, entries: list[Entry], how: str, request: Request) -> None:
    by_copy, binned = _by_copy(space, entries)
    changes = [_without(space, copy, own, how) for copy, own in by_copy.items()]
    with space.db.write():
        # Each document keeps the undo in its own log, since the others may be erased.
        commit(
            space, changes, request, [_draft(entry, entry.action, how, reshapes=False) for entry in binned]
        )
        weights.refit_if_absorbed(space, entries[0].id)


def reinstate(space: Workspace, action: int, request: Request = NO_REQUEST) -> None:
    """Undoes a withdrawal. Its entries return to their places in the log, so later ones still overrule."""
    entries = log.select(
        space.db, "log WHERE action IN (SELECT undoes FROM log WHERE action = ?) ORDER BY id", action
    )
    by_copy, binned = _by_copy(space, entries)
    changes = []
    for copy, own in by_copy.items():
        if copy.header.blind and copy.annotator == SHARED:
            raise Conflict(
                Message(
                    "“{title}” is being annotated blind. Undo this once it is opened.",
                    title=copy.header.title,
                )
            )
        steps = sorted([*copy.shaping_entries(space), *own], key=lambda entry: entry.id)
        drafts = [_draft(entry, action, log.REINSTATEMENT, reshapes=True) for entry in own]
        table = revising.with_history(space, copy, steps)
        changes.append(Change(copy, drafts, copy.tokens_touched(own), table=table, reinstated=own))
    with space.db.write():
        commit(space, changes, request, [_draft(each, action, log.REINSTATEMENT, False) for each in binned])
        weights.refit_if_absorbed(space, entries[0].id)


def _draft(entry: Entry, undoes: int, how: str, reshapes: bool) -> Draft:
    return Draft(entry.document, "undo", {"spans": entry.spans, "reshapes": reshapes}, how, undoes)


def _may_reshape(space: Workspace, copy: Copy, entries: list[Entry]) -> bool:
    """A choice can hold its token together, or in the corpus.

    It does so if it was imported, if it stands against an edit, or if the edit that made its token is undone.
    """
    if any(entry.kind in log.TOKEN_KINDS or entry.how == "imported" for entry in entries):
        return True
    spans = copy.spans(copy.tokens_touched([entry for entry in entries if entry.kind in log.CUT_KINDS]))
    if not all(map(are_all_on_cuts, spans, labels_on(space.db, copy.id, spans, copy.author))):
        return True
    undone_since = (
        "SELECT 1 FROM log AS edit CROSS JOIN log AS undo ON undo.undoes = edit.action"
        " WHERE edit.document = ? AND edit.kind = 'tokens' AND undo.id > ?"
    )
    return bool(space.db.value(undone_since, copy.id, entries[0].action))


def _without(space: Workspace, copy: Copy, entries: list[Entry], how: str) -> Change:
    withdrawn = {entry.id for entry in entries}
    reshapes = _may_reshape(space, copy, entries)
    drafts = [_draft(entry, entry.action, how, reshapes) for entry in entries]
    tokens = copy.tokens_touched(entries)
    if reshapes:
        steps = [entry for entry in copy.shaping_entries(space) if entry.id not in withdrawn]
        return Change(
            copy, drafts, tokens, table=revising.with_history(space, copy, steps), withdrawn=withdrawn
        )
    sureness = {said.start: said.sureness for entry in entries for said in entry.choices}
    risk = np.array([1 - sureness.get(start, 0.5) for start, _ in copy.spans(tokens)])
    return Change(copy, drafts, tokens, risk, withdrawn=withdrawn)
