"""Agreement on blind work, from the comparisons that were recorded when each document was opened."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import msgspec
import numpy as np

from duckseg.util.arrays import Floats, Ints
from webapp.corpus.storage.workspace import Workspace
from webapp.corpus.team import people
from webapp.corpus.team.comparison import SCOPES, Boundary, Tally

RESAMPLES = 1000
_KINDS_SHOWN = 12
_FORMS_SHOWN = 5


class Estimate(NamedTuple):
    """A measure of agreement with its confidence interval."""

    value: float | None
    """None where it is undefined."""
    interval: tuple[float, float] | None
    """95%, bootstrapped by document. One document gives none."""


class Figures(NamedTuple):
    """Two people's agreement on one scope of tokens."""

    tokens: int
    observed: Estimate
    """The share of tokens on which the two agree exactly."""
    kappa: Estimate
    """Cohen's kappa on the boundary before each letter."""


@dataclass(frozen=True)
class Pair:
    """Two annotators, and their agreement on the documents that both did blind."""

    names: tuple[str, str]
    documents: int
    figures: dict[str, Figures]
    """On "all" and on "ambiguous" tokens."""
    unsure: int
    """Tokens left out because either person marked them unsure."""


class Kind(NamedTuple):
    """A kind of disagreement, with how many tokens have it and its commonest forms."""

    name: str
    """prefix, suffix, stem, token or sentence."""
    affix: str
    tokens: int
    forms: list[tuple[str, int]]


@dataclass(frozen=True)
class Report:
    """All that the Agreement page shows."""

    pairs: list[Pair]
    """Empty until a doubly annotated document has been opened."""
    kinds: list[Kind]
    disagreements: int
    pull: dict[str, tuple[int, int]]
    """With the suggestion "shown" and "hidden": the choices on ambiguous tokens that match it, and all."""


def report(space: Workspace) -> Report:
    by_pair = defaultdict(list)
    for first, second, tally in space.db.rows(
        "SELECT first, second, tally FROM comparisons CROSS JOIN documents ON id = document"
        " WHERE project = ? AND state = 'live' ORDER BY first, second, id",
        space.project,
    ):
        by_pair[first, second].append(msgspec.json.decode(tally, type=Tally))
    names = people.names(space.db)
    tallies = [tally for own in by_pair.values() for tally in own]
    return Report(
        [_pair((names[first], names[second]), own) for (first, second), own in by_pair.items()],
        _kinds(tallies),
        sum(len(tally.disagreements) for tally in tallies),
        {"shown": _pull(tallies, False), "hidden": _pull(tallies, True)},
    )


def _pair(names: tuple[str, str], tallies: Sequence[Tally]) -> Pair:
    rows = [
        tuple((each.tokens[scope], each.agreed[scope], *chain(*each.boundaries[scope])) for each in tallies)
        for scope in range(len(SCOPES))
    ]
    by_scope = dict(zip(SCOPES, map(figures, rows), strict=True))
    return Pair(names, len(tallies), by_scope, sum(each.unsure for each in tallies))


@lru_cache(256)
def figures(documents: tuple[tuple[int, ...], ...]) -> Figures:
    """Observed agreement and kappa, bootstrapped by document.

    Each document gives its number of tokens, the number agreed, and then its table of boundaries row by row.
    """
    counts = np.array(documents)
    total, size = counts.sum(axis=0), len(counts)
    draws = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), RESAMPLES if size > 1 else 0)
    resampled = np.array([_measures(row) for row in draws @ counts]).reshape(-1, 2)
    return Figures(int(total[0]), *map(_estimate, _measures(total), resampled.T))


def _measures(counts: Ints) -> tuple[float, float]:
    if not counts[0]:
        return math.nan, math.nan
    return float(counts[1] / counts[0]), kappa(counts[2:].reshape(len(Boundary), -1))


def kappa(table: Ints) -> float:
    """Cohen's kappa of a square table of counts. NaN if both people only ever gave the same one answer."""
    shares = table / table.sum()
    chance = float(shares.sum(axis=1) @ shares.sum(axis=0))
    return (float(shares.trace()) - chance) / (1 - chance) if chance < 1 else math.nan


def _estimate(value: float, resampled: Floats) -> Estimate:
    if math.isnan(value):
        return Estimate(None, None)
    if np.isnan(resampled).all():
        return Estimate(value, None)
    low, high = np.nanpercentile(resampled, (2.5, 97.5)).tolist()
    return Estimate(value, (low, high))


def _kinds(tallies: Sequence[Tally]) -> list[Kind]:
    forms: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for tally in tallies:
        for name, affix, form in tally.disagreements:
            forms[name, affix][form] += 1
    kinds = [Kind(*key, each.total(), each.most_common(_FORMS_SHOWN)) for key, each in forms.items()]
    return sorted(kinds, key=lambda kind: -kind.tokens)[:_KINDS_SHOWN]


def _pull(tallies: Sequence[Tally], hidden: bool) -> tuple[int, int]:
    own = [counts for tally in tallies for is_hidden, *counts in tally.pull if is_hidden == hidden]
    return sum(matching for matching, _ in own), sum(choices for _, choices in own)
