"""The order of the review queue: the groups that are worth most, and now and then a spot check."""

import heapq
from collections import deque
from collections.abc import Collection, Generator, Iterable, Iterator
from contextlib import closing
from itertools import islice

from webapp.corpus.review import groups, spot_checks
from webapp.corpus.review.filters import Filter, rows_in
from webapp.corpus.review.groups import Group
from webapp.corpus.storage.workspace import Workspace

_KINDS = {
    "": ("top", 0),
    "unknown": ("top_unknown", groups.UNKNOWN),
    "disagreements": ("top_contested", groups.CONTESTED),
}
"""For each filter, the column that has a document's best group, and the kind of group."""
# Policies.
_SPACING = 10
"""A word waits for this many others before it comes up again, since what it taught may be enough."""
_MOST_DEFERRED = 8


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
        for check in spot_checks.by_turn(space, where, taken):
            group = check or next((each for each in spaced if each not in taken), None)
            if group is None:
                return
            taken.add(group)
            yield group, check is not None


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


def _by_worth(space: Workspace, where: Filter) -> Generator[Group, None, None]:
    """Merges the documents' groups, opening a document only when its best may be next."""
    top, kind = _KINDS[where.only]
    scope, parameters = rows_in(space, where, "queue")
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
    scope, parameters = rows_in(space, where, "verdicts")
    unresolved = "verdicts.state != 'gold' AND verdicts.state = 'unsure'"
    yield from space.db.rows(
        f"SELECT DISTINCT document, form {scope} AND {unresolved} ORDER BY entry", *parameters
    )
