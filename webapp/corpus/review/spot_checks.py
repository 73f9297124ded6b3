"""Sure groups that the queue asks about at random, to meet the errors that the model does not suspect."""

import random
from collections.abc import Collection, Iterator
from itertools import count, islice

import numpy as np

from duckseg.methods.best.constructions import Construction
from webapp.corpus.review import groups
from webapp.corpus.review.filters import Filter, rows_in
from webapp.corpus.review.groups import Group
from webapp.corpus.storage.workspace import Workspace

# Policies.
_EVERY = 15
_FIRST_CHECKS = dict(zip(count(4, 3), [*Construction] * 2))
"""By the number of a person's decision, the construction that it checks: each twice, near the start."""
_MOST_SEARCHED = 8
"""Documents in which a check looks for its construction."""
_SURE = 0.03
"""A spot check is of a group whose tokens are, on average, less likely than this to be wrong."""


def by_turn(space: Workspace, where: Filter, taken: Collection[Group]) -> Iterator[Group | None]:
    """For each of this person's items after those taken, its spot check if one is due. `taken` may grow."""
    last, made = _own_entries(space)
    for ahead in count(len(taken) + 1):
        turn, construction = last + ahead, _FIRST_CHECKS.get(made + ahead)
        is_due = (construction or turn % _EVERY == 0) and not where.only
        yield _drawn(space, where, turn, taken, construction) if is_due else None


def _own_entries(space: Workspace) -> tuple[int, int]:
    """The id of this person's last entry, and their number as far as it matters.

    Both move on with each of this person's decisions, and with no colleague's, which may be blind.
    """
    sql = "SELECT id FROM log WHERE project = ? AND person = ? ORDER BY id DESC LIMIT ?"
    entries = space.db.column(sql, space.project, space.person, max(_FIRST_CHECKS))
    return max(entries, default=0), len(entries)


def _drawn(
    space: Workspace, where: Filter, seed: int, taken: Collection[Group], construction: Construction | None
) -> Group | None:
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
    scope, parameters = rows_in(space, where, "queue", by_document=True)
    first, last = space.db.row("SELECT (SELECT min(document) FROM queue), (SELECT max(document) FROM queue)")
    pivot = chance.randint(first or 0, last or 0)
    for side in (">=", "<"):
        sql = f"SELECT document, annotator {scope} AND open > 0 AND document {side} ? ORDER BY 1 LIMIT ?"
        for document, annotator in space.db.rows(sql, *parameters, pivot, _MOST_SEARCHED):
            if (stored := groups.load(space.db, document, annotator)) is not None:
                yield document, stored
