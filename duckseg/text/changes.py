"""Finds the tokens that are unchanged between two versions of a text.

A wrong match would put gold on a token that nobody has seen, and a missed one costs a second look. So a token
with two equally good matches gets none. The time is linear, since only short stretches are diffed.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import count

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

from duckseg.util.arrays import Ints, Mask

# Policies. Fewer matching words than this, amid changed text, are taken for chance.
_LEAST_WORDS = 4
_LONGEST_MEND = 3
"""A change of up to this many tokens does not interrupt a run of matches."""
_SURE_WORDS = 50
"""A run of this many words is not taken for a like passage."""
_MOST_CELLS = 10_000**2
"""Of the table of one diff."""
_MOST_EDITS = 1_000
"""In a stretch that is too long for such a table."""

_Match = Callable[[list[int], list[int]], Iterable[tuple[int, int]]]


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
    in_whole_sentence = to >= 0
    for match in (_by_neighbours, _by_diff):
        _fill(to, before, after, match)
    _drop_chance_matches(to, weights)
    is_tied = _tied_at_edges(to, np.array(before), np.array(after)) & ~in_whole_sentence
    to[is_tied | _matched_otherwise_in_order(to, before, after, weights)] = -1
    found: Ints = np.maximum(to[1:-1] - 1, -1)
    return found


def _fill(to: Ints, old: list[int], new: list[int], match: _Match) -> None:
    for forwards in (True, False):
        for gap, counterpart in _gaps(to, forwards):
            for one, other in match(old[gap], new[counterpart]):
                to[gap.start + one] = counterpart.start + other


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


def _runs(to: Ints, longest_change: int = _LONGEST_MEND) -> tuple[Ints, Ints]:
    """The matched tokens, and the number of each one's run."""
    matched = np.flatnonzero(to >= 0)
    steps = np.diff(to[matched])
    is_broken = (steps < 0) | (np.maximum(steps, np.diff(matched)) > longest_change + 1)
    return matched, np.cumsum(np.append(False, is_broken))


def _drop_short_runs(to: Ints, weights: Ints, least: int) -> None:
    """The text's two ends stay matched."""
    matched, run = _runs(to)
    to[matched[1:-1][np.bincount(run, weights[matched])[run[1:-1]] < least]] = -1


def _drop_chance_matches(to: Ints, weights: Ints) -> None:
    """Short runs go. So does a lone word, unless the runs on both its sides go on within a token."""
    _drop_short_runs(to, weights, _LEAST_WORDS)
    matched, stretch = _runs(to, longest_change=0)
    _, close = _runs(to, longest_change=1)
    firsts, lasts = np.searchsorted(stretch, stretch), np.searchsorted(stretch, stretch, "right") - 1
    is_held = close[np.maximum(firsts - 1, 0)] == close[np.minimum(lasts + 1, len(matched) - 1)]
    to[matched[(np.bincount(stretch, weights[matched])[stretch] < 2) & ~is_held]] = -1


def _tied_at_edges(to: Ints, old: Ints, new: Ints) -> Mask:
    """Where a dropped passage ends in the words that precede it, either may be the ones that stayed.

    So each stretch of matches is continued for as long as the tokens agree, to see whose matches it claims.
    """
    matched, stretch = _runs(to, longest_change=0)
    edges, rivals = np.flatnonzero(np.diff(stretch)), []
    for step, here in ((1, matched[edges]), (-1, matched[edges + 1])):
        there = to[here]
        for _ in range(_SURE_WORDS):
            here, there = (here + step).clip(0, len(old) - 1), (there + step).clip(0, len(new) - 1)
            agrees = old[here] == new[there]
            here, there = here[agrees], there[agrees]
            rivals.append(np.stack([here, there]))
    return _contested(to, *np.hstack(rivals))


def _matched_otherwise_in_order(to: Ints, old: list[int], new: list[int], weights: Ints) -> Mask:
    """A phrase that seems to have moved may be a like one that was edited.

    So all but the long runs are matched again, in order.
    """
    in_order = to.copy()
    _drop_short_runs(in_order, weights, _SURE_WORDS)
    _fill(in_order, old, new, _by_diff)
    _drop_short_runs(in_order, weights, _LEAST_WORDS)
    return _contested(to, np.flatnonzero(in_order >= 0), in_order[in_order >= 0])


def _contested(to: Ints, here: Ints, there: Ints) -> Mask:
    """The old tokens whose match shares just one of its two tokens with one of these other matches."""
    differs = to[here] != there
    is_contested = np.isin(to, there[differs])
    is_contested[here[differs]] = True
    return is_contested
