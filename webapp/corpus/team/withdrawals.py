"""Withdrawing one person's decisions, listing the withdrawals, and undoing one."""

from typing import NamedTuple

from duckseg.errors import NotFound, UserError
from duckseg.messages import Message
from webapp.corpus.review import undo
from webapp.corpus.storage import log
from webapp.corpus.storage.database import to_json
from webapp.corpus.storage.log import NO_REQUEST, Request
from webapp.corpus.storage.workspace import Workspace

_DECISION = f"{log.BY_HAND} AND kind != 'undo'"


class Period(NamedTuple):
    """One person's work from a time up to another, which is excluded."""

    person: int
    since: float
    until: float


class Withdrawal(NamedTuple):
    """A withdrawal as it is listed. `by` made it, `whose` work it took, and it `stands` unless undone."""

    action: int
    time: float
    by: int
    whose: int
    decisions: int
    first: float
    """When the earliest of the decisions was made."""
    last: float
    stands: bool


def actions_in(space: Workspace, period: Period) -> list[int]:
    """The period's decisions, marks and edits that still stand, without imported gold."""
    return space.db.column(
        "SELECT DISTINCT action FROM standing CROSS JOIN documents ON documents.id = document"
        " WHERE standing.project = ? AND person = ? AND time >= ? AND time < ?"
        f" AND {_DECISION} AND state = 'live'",
        *(space.project, *period),
    )


def withdraw(space: Workspace, period: Period, request: Request = NO_REQUEST) -> int:
    """Takes back the period's actions, and returns how many. Undoing the withdrawal restores them."""
    actions = actions_in(space, period)
    if not actions:
        raise UserError(Message("That person has no standing decision in that time."))
    undo.withdraw(space, [*actions, *_kept_with(space, period.person, actions)], request)
    return len(actions)


def _kept_with(space: Workspace, person: int, actions: list[int]) -> list[int]:
    """What a blind annotator kept as it came goes with the last of their blind work in that document."""
    return space.db.column(
        f"""
        WITH withdrawn AS (SELECT value FROM json_each(?2)), kept AS (
            SELECT DISTINCT action, document FROM standing WHERE person = ?1 AND how = '{log.KEPT}'
            AND document IN (SELECT document FROM log WHERE action IN withdrawn))
        SELECT action FROM kept WHERE NOT EXISTS (
            SELECT 1 FROM standing WHERE document = kept.document AND +person = ?1 AND action < kept.action
            AND {_DECISION} AND action NOT IN withdrawn)
        """,
        *(person, to_json(actions)),
    )


def listed(space: Workspace) -> list[Withdrawal]:
    """The project's withdrawals, newest first, undone ones too."""
    rows = space.db.rows(
        f"""
        SELECT undo.action, undo.time, undo.person, taken.person, count(*), min(taken.time), max(taken.time),
            NOT EXISTS (SELECT 1 FROM log WHERE undoes = undo.action)
        FROM (SELECT DISTINCT action, time, person, undoes FROM log INDEXED BY log_by_undoes
              WHERE undoes IS NOT NULL AND project = ? AND how = '{log.WITHDRAWAL}') AS undo
        CROSS JOIN log AS taken ON taken.id = (SELECT min(id) FROM log WHERE action = undo.undoes)
        WHERE taken.how != '{log.KEPT}' GROUP BY undo.action ORDER BY undo.action DESC
        """,
        space.project,
    )
    return list(map(Withdrawal._make, rows))


def reinstate(space: Workspace, action: int) -> None:
    """Undoes a withdrawal, whoever made it."""
    sql = "SELECT 1 FROM log WHERE action = ? AND +project = ? AND how = ?"
    if not space.db.value(sql, min(action, 2**62), space.project, log.WITHDRAWAL):
        raise NotFound(Message("There is no withdrawal {action} in this project.", action=action))
    undo.reinstate(space, action)


def authors(space: Workspace) -> set[int]:
    """Everyone who has worked in the project, removed accounts included."""
    sql = "SELECT id FROM people WHERE EXISTS (SELECT 1 FROM log WHERE project = ? AND person = people.id)"
    return set(space.db.column(sql, space.project))
