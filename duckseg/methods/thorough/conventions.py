"""Asks the encoder about the candidates that it was tuned on, whatever affix lists are in force."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from duckseg.candidates.affixes import Affixes, Pattern
from duckseg.methods.thorough.blend import Ask
from duckseg.methods.thorough.passages import Passage
from duckseg.util.arrays import Floats, Ints, firsts


def under_lists(own: Affixes, tuned: Affixes, ask: Ask) -> Ask:
    """Answers for the candidates of the lists `own`, with NaN for those that the encoder knows nothing of.

    Where a project does not cut ביתם, the encoder's belief in בית|ם has to speak for the whole word, and
    against ב|יתם. Where it cuts a prefix that the tuning gold never does, the encoder's "no" means nothing.
    """

    def answers(passages: Sequence[Passage]) -> Floats:
        forms = [[passage.forms[place] for place in passage.asked] for passage in passages]
        found = ask(
            [
                passage._replace(candidates=[tuned.pattern(form).cuts for form in asked])
                for passage, asked in zip(passages, forms, strict=True)
            ]
        )
        pairs = [(own.pattern(form), tuned.pattern(form)) for asked in forms for form in asked]
        first = firsts(np.array([len(pattern.cuts) for pattern, _ in pairs], np.int64))
        places = np.concatenate([first[:0], *(first[at] + _nearest(*pair) for at, pair in enumerate(pairs))])
        totals = np.full(first[-1], -np.inf, np.float32)
        np.logaddexp.at(totals, places, found)
        return np.where(np.isneginf(totals), np.nan, totals)

    return answers


@lru_cache(10_000)
def _nearest(own: Pattern, tuned: Pattern) -> Ints:
    """For each tuned candidate, the own one that keeps most of its cuts and adds none."""

    def nearest(cuts: set[int], prefix_length: int) -> int:
        # With no suffixes, ל|כם is a candidate only as a prefix and a noun, which is not the pronoun.
        fitting = (
            number
            for number, kept in enumerate(own.cuts)
            if cuts.issuperset(kept) and own.candidates[number, 0] <= prefix_length
        )
        return max(fitting, key=lambda number: len(own.cuts[number]))

    return np.array(list(map(nearest, map(set, tuned.cuts), tuned.candidates[:, 0].tolist())))
