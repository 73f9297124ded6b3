"""Finds the tokens that are unchanged between two versions of a text.

A wrong match would put gold on a token that nobody has seen, and a missed one costs a second look. So a token
with two equally good matches gets none. The time is linear, since only short stretches are diffed.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from itertools import count

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from duckseg.util.arrays import Ints

# Policies. Fewer matching words than this, amid changed text, are taken for chance.
_LEAST_WORDS = 4
_LONGEST_MEND = 3
"""A change of up to this many tokens does not interrupt a run of matches."""
_MOST_CELLS = 10_000**2
"""Of the table of one diff."""
_MOST_EDITS = 1_000
"""In a stretch that is too long for such a table."""


def unchanged(
    old: Sequence[str],
    new: Sequence[str],
    old_sentences: Sequence[range] = (),
    new_sentences: Sequence[range] = (),
) -> Ints:
    """For each old token, its index among the new ones, or -1. A sentence that was moved is found too."""
    numbers: dict[str, int] = dict(zip(dict.fromkeys([*old, *new]), count(2), strict=False))
    # The two ends of the text are tokens that always match.
    before, after = ([0, *map(numbers.__getitem__, words), 1] for words in (old, new))
    weights = np.array([_LEAST_WORDS // 2, *(len(word) > 1 for word in old), _LEAST_WORDS // 2])
    to = np.full(len(before), -1)
    to[[0, -1]] = 0, len(after) - 1
    sentences = (
        [tuple(tokens[each.start + 1 : each.stop + 1]) for each in own]
        for tokens, own in ((before, old_sentences), (after, new_sentences))
    )
    for one, other in _unique_in_both(*sentences):
        here, there = np.array(old_sentences[one]) + 1, np.array(new_sentences[other]) + 1
        if weights[here].sum() >= _LEAST_WORDS:
            to[here] = there
    for match in (_by_neighbours, _by_diff):
        for forwards in (True, False):
            for gap, counterpart in _gaps(to, forwards):
                for one, other in match(before[gap], after[counterpart]):
                    to[gap.start + one] = counterpart.start + other
    _drop_chance_matches(to, weights)
    found: Ints = np.maximum(to[1:-1] - 1, -1)
    return found


def _unique_in_both(old: Sequence[Hashable], new: Sequence[Hashable]) -> list[tuple[int, int]]:
    in_old, in_new = Counter(old), Counter(new)
    places = {key: index for index, key in enumerate(new) if in_new[key] == 1 == in_old[key]}
    return [(index, places[key]) for index, key in enumerate(old) if key in places]


def _gaps(to: Ints, forwards: bool) -> Iterator[tuple[slice, slice]]:
    """Each unmatched stretch of the old text, with the new one that follows (or precedes) the same match.

    Both include the tokens that bound them.
    """
    matched = np.flatnonzero(to >= 0)
    taken = np.sort(to[matched])
    wide = np.flatnonzero(np.diff(matched) > 1)
    firsts, lasts = matched[wide], matched[wide + 1]
    at = np.searchsorted(taken, to[firsts]) if forwards else np.searchsorted(taken, to[lasts]) - 1
    for first, last, start, end in np.column_stack([firsts, lasts, taken[at], taken[at + 1]]).tolist():
        if end - start > 1:
            yield slice(first, last + 1), slice(start, end + 1)


def _by_neighbours(old: list[int], new: list[int]) -> list[tuple[int, int]]:
    """Matches the tokens that stand between the same two neighbours, once in each stretch."""
    triples = (list(zip(each, each[1:], each[2:], strict=False)) for each in (old, new))
    return [(one + 1, other + 1) for one, other in _unique_in_both(*triples)]


def _by_diff(old: list[int], new: list[int]) -> set[tuple[int, int]]:
    """What a diff matches from either end. Where the two differ, either match is as good as the other."""
    # With equal ends the library would match a common start and end outright, whatever the direction.
    free = max(*old, *new) + 1
    old, new = [free, *old[1:-1], free], [free + 1, *new[1:-1], free + 1]
    backwards = _diff(old[::-1], new[::-1])
    return _diff(old, new) & {(len(old) - 1 - one, len(new) - 1 - other) for one, other in backwards}


def _diff(old: list[int], new: list[int]) -> set[tuple[int, int]]:
    if len(old) * len(new) <= _MOST_CELLS:
        edits = LCSseq.editops(old, new)
    elif Levenshtein.distance(old, new, score_cutoff=_MOST_EDITS) <= _MOST_EDITS:
        edits = Levenshtein.editops(old, new, score_hint=_MOST_EDITS)
    else:
        return set()
    return {(run.a + step, run.b + step) for run in edits.as_matching_blocks() for step in range(run.size)}


def _drop_chance_matches(to: Ints, weights: Ints) -> None:
    matched = np.flatnonzero(to >= 0)
    steps = np.diff(to[matched])
    is_broken = (steps < 0) | (np.maximum(steps, np.diff(matched)) > _LONGEST_MEND + 1)
    run = np.cumsum(np.append(False, is_broken))
    to[matched[np.bincount(run, weights[matched])[run] < _LEAST_WORDS]] = -1
