"""Settling a dispute, and withdrawing a person's decisions."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from duckseg.errors import UserError
from duckseg.text.document import Break, Span, pieces_of
from webapp.corpus.review import decisions, edits, undo
from webapp.corpus.review.decisions import Choice, cuts_for
from webapp.corpus.storage import log
from webapp.corpus.storage.log import NO_REQUEST, Draft, Request, Said
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.copies import open_to_change


def resolve(
    space: Workspace,
    document: int,
    span: Span,
    tokens: Sequence[Sequence[str]],
    opens: bool,
    request: Request = NO_REQUEST,
) -> int:
    """In one action, makes the span these tokens with these pieces, and starts a sentence there or not."""
    if repeated := log.action_with_key(space, request.key):
        return repeated
    copy = open_to_change(space, document)
    under = copy.tokens_under([span])
    old, text = copy.spans(under), copy.text[slice(*span)]
    if not old or (old[0][0], old[-1][1]) != span or any(a[1] != b[0] for a, b in pairwise(old)):
        raise UserError("The tokens here have changed. Reload to see them.")
    words = pieces_of(text, cuts_for(text, ["".join(pieces) for pieces in tokens]))
    spans = list(pairwise(accumulate(map(len, words), initial=span[0])))
    moves_break = under[0] > 0 and opens != (copy.table.tokens.breaks[under[0]] >= Break.SENTENCE)
    if spans == old and not moves_break:
        choices = [Choice(document, *pair) for pair in zip(spans, tokens, strict=True)]
        return decisions.decide(space, choices, "adjudicated", request)
    # The model proposed nothing for tokens that it had not seen.
    said = [
        Said(*each, cuts_for(word, pieces)) for each, word, pieces in zip(spans, words, tokens, strict=True)
    ]
    drafts = [
        Draft(document, "tokens", {"spans": spans}, "adjudicated"),
        Draft(document, "choice", {"tokens": said}, "adjudicated"),
    ]
    if moves_break:
        before = Break.SENTENCE if opens else Break.NONE
        drafts.append(Draft(document, "break", {"at": span[0], "break": int(before)}, "adjudicated"))
    return edits.reshape(space, copy, drafts, request)


class Period(NamedTuple):
    """One person's work from a time up to another, which is excluded."""

    person: int
    since: float
    until: float


def actions_in(space: Workspace, period: Period) -> list[int]:
    """Decisions, marks and edits that still stand. Imported gold is no one's decision."""
    return space.db.column(
        "SELECT DISTINCT action FROM standing CROSS JOIN documents ON documents.id = document"
        " WHERE standing.project = ? AND person = ? AND time >= ? AND time < ?"
        f" AND {log.BY_HAND} AND kind != 'undo' AND state = 'live'",
        *(space.project, *period),
    )


def withdraw(space: Workspace, period: Period, request: Request = NO_REQUEST) -> int:
    """Returns how many actions were taken back. Undoing the withdrawal makes them stand again."""
    actions = actions_in(space, period)
    if not actions:
        raise UserError("That person has no standing decision in that time.")
    undo.withdraw(space, actions, request)
    return len(actions)


def authors(space: Workspace) -> set[int]:
    """Everyone who has worked in the project, removed accounts included."""
    sql = "SELECT id FROM people WHERE EXISTS (SELECT 1 FROM log WHERE project = ? AND person = people.id)"
    return set(space.db.column(sql, space.project))
