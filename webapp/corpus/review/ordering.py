"""The order of the review queue: the groups that are worth most, and now and then a spot check."""

import heapq
import random
from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from itertools import count, islice

import numpy as np

from duckseg.messages import Message
from duckseg.methods.best.constructions import Construction
from webapp.corpus.review import groups
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.text.documents import SHARED

ONLY = {
    "": Message("All words"),
    "unknown": Message("Unknown words"),
    "disagreements": Message("Where a file differs"),
    "unsure": Message("Marked unsure"),
}
_KINDS = {
    "": ("top", 0),
    "unknown": ("top_unknown", groups.UNKNOWN),
    "disagreements": ("top_contested", groups.CONTESTED),
}
"""For each filter, the column that has a document's best group, and the kind of group."""
# Policies.
_SPOT_CHECK_EVERY = 15
_FIRST_CHECKS = dict(zip(count(4, 3), [*Construction] * 2))
"""By the number of a person's decision, the construction that it checks: each twice, near the start."""
_MOST_SEARCHED = 8
"""Documents in which a check looks for its construction."""
_SURE = 0.03
"""A spot check is of a group whose tokens are, on average, less likely than this to be wrong."""
_SPACING = 10
"""A word waits for this many others before it comes up again, since what it taught may be enough."""
_MOST_DEFERRED = 8
Group = tuple[int, int]
"""A document and a form's key."""


@dataclass(frozen=True)
class Filter:
    document: int | None = None
    category: str | None = None
    only: str = ""
    """A key of `ONLY`."""
    mine: bool = False
    """Only the unfinished documents that are assigned to this person."""


EVERYTHING = Filter()


def in_order(
    space: Workspace, where: Filter, held: Collection[Group]
) -> Generator[tuple[Group, bool], None, None]:
    """Each group but those that the asker holds, with whether it is a spot check."""
    if where.only == "unsure":
        yield from ((group, False) for group in _unsure(space, where) if group not in held)
        return
    taken, recent = set(held), [*_last_decided(space), *(form for _, form in held)]
    with closing(_by_worth(space, where)) as by_worth:
        spaced = _spaced((group for group in by_worth if group not in taken), recent)
        last, made = _own_entries(space)
        for ahead in count(len(held) + 1):
            turn, construction = last + ahead, _FIRST_CHECKS.get(made + ahead)
            is_due = (construction or turn % _SPOT_CHECK_EVERY == 0) and not where.only
            check = _spot_check(space, where, turn, taken, construction) if is_due else None
            group = check or next((each for each in spaced if each not in taken), None)
            if group is None:
                return
            taken.add(group)
            yield group, check is not None


def _own_entries(space: Workspace) -> tuple[int, int]:
    """The id of this person's last entry, and their number as far as it matters.

    Both move on with each of this person's decisions, and with no colleague's, which may be blind.
    """
    sql = "SELECT id FROM log WHERE project = ? AND person = ? ORDER BY id DESC LIMIT ?"
    entries = space.db.column(sql, space.project, space.person, max(_FIRST_CHECKS))
    return max(entries, default=0), len(entries)


def _last_decided(space: Workspace) -> list[int]:
    """The forms of this person's latest actions, oldest first."""
    return space.db.column(
        "SELECT form FROM (SELECT id, document, json_extract(body, '$.tokens[0][0]') AS at FROM log"
        " WHERE project = ?1 AND person = ?2 ORDER BY id DESC LIMIT ?3) AS last"
        " CROSS JOIN verdicts ON verdicts.document = last.document AND annotator IN (0, ?2) AND start = at"
        " ORDER BY id",
        *(space.project, space.person, _SPACING),
    )


def _spaced(ordered: Iterable[Group], forms: list[int]) -> Iterator[Group]:
    """Holds back a group whose form is among the last few, counting those given."""
    recent, deferred = deque(forms, _SPACING), list[Group]()
    for group in ordered:
        deferred.append(group)
        ready = next((each for each in deferred if each[1] not in recent), None)
        if ready or len(deferred) > _MOST_DEFERRED:
            deferred.remove(ready := ready or deferred[0])
            recent.append(ready[1])
            yield ready
    yield from deferred


def _spot_check(
    space: Workspace, where: Filter, seed: int, taken: Collection[Group], construction: Construction | None
) -> Group | None:
    """A sure group at random. Only these show the errors that the model has no inkling of."""
    chance, taken_forms = random.Random(seed), [form for _, form in taken]
    for document, stored in islice(_from_random_document(space, where, chance), _MOST_SEARCHED):
        is_sure = (stored.errors < _SURE * stored.open) & ~np.isin(stored.forms, taken_forms)
        share = stored.errors if construction is None else np.sqrt(stored.open) * stored.has(construction)
        if (totals := np.cumsum(share * is_sure, dtype=np.float64)).any():
            return document, int(stored.forms[totals.searchsorted(chance.random() * totals[-1], "right")])
    return None


def _from_random_document(
    space: Workspace, where: Filter, chance: random.Random
) -> Iterator[tuple[int, groups.Groups]]:
    """The unfinished documents from a random one on, so that the cost does not grow with the corpus."""
    scope, parameters = _scope(space, where, "queue", by_document=True)
    first, last = space.db.row("SELECT (SELECT min(document) FROM queue), (SELECT max(document) FROM queue)")
    pivot = chance.randint(first or 0, last or 0)
    for side in (">=", "<"):
        sql = f"SELECT document, annotator {scope} AND open > 0 AND document {side} ? ORDER BY 1 LIMIT ?"
        for document, annotator in space.db.rows(sql, *parameters, pivot, _MOST_SEARCHED):
            if (stored := groups.load(space.db, document, annotator)) is not None:
                yield document, stored


def _scope(
    space: Workspace, where: Filter, table: str, by_document: bool = False
) -> tuple[str, list[object]]:
    """SQL for the rows of a table, by document and annotator, that this person sees through the filter.

    `by_document` makes SQLite go by the table's key instead of its index by project.
    """
    sql = (
        f"FROM {table} CROSS JOIN documents ON documents.id = document WHERE documents.state = 'live'"
        f" AND {'+' * (by_document or where.document is not None)}{table}.project = ?"
        f" AND annotator = iif(blind, ?, {SHARED})"
    )
    parameters: list[object] = [space.project, space.person]
    for column, value in (("document", where.document), ("category", where.category)):
        if value is not None:
            sql += f" AND {column} = ?"
            parameters.append(value)
    if where.mine:
        sql += " AND +document IN (SELECT document FROM assignments WHERE person = ? AND NOT finished)"
        parameters.append(space.person)
    return sql, parameters


def _by_worth(space: Workspace, where: Filter) -> Generator[Group, None, None]:
    """Merges the documents' groups, opening a document only when its best may be next."""
    top, kind = _KINDS[where.only]
    scope, parameters = _scope(space, where, "queue")
    heap: list[tuple[float, int, int, Iterator[tuple[float, int]]]] = []

    def push(document: int, rest: Iterator[tuple[float, int]]) -> None:
        for worth, form in islice(rest, 1):
            heapq.heappush(heap, (-worth, document, form, rest))

    def pop_down_to(floor: float) -> Iterator[Group]:
        while heap and -heap[0][0] >= floor:
            _, document, form, rest = heapq.heappop(heap)
            yield document, form
            push(document, rest)

    sql = f"SELECT {top}, document, annotator, {'NULL' if kind else 'head'} {scope} AND {top} >= 0"
    with closing(space.db.execute(f"{sql} ORDER BY {top} DESC", parameters)) as rows:
        for best, document, annotator, head in rows:
            yield from pop_down_to(best)
            push(document, groups.stored_best_first(space.db, document, annotator, head, kind))
    yield from pop_down_to(-1)


def _unsure(space: Workspace, where: Filter) -> Generator[Group, None, None]:
    scope, parameters = _scope(space, where, "verdicts")
    unresolved = "verdicts.state != 'gold' AND verdicts.state = 'unsure'"
    yield from space.db.rows(
        f"SELECT DISTINCT document, form {scope} AND {unresolved} ORDER BY entry", *parameters
    )
