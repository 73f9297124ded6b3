"""Candidates beyond the affix lists: older and learnt affixes, lost spaces, and files' and people's cuts."""

from collections.abc import Collection, Mapping
from functools import lru_cache

import numpy as np

from duckseg.candidates.affixes import Affixes, Candidate, Pattern, affixes_for
from duckseg.candidates.vocabulary import Batch
from duckseg.methods.best.reranker import Reranker
from duckseg.text.document import Cuts
from duckseg.util.arrays import Floats, Ints, Mask, sums, take_rows

LostSpaces = Mapping[str, tuple[Cuts, float]]
"""By form: its cuts if it is two words, and how likely that is."""
# Policies: the priors of candidates that the ranker has never seen. The reranker corrects them.
_LEARNT_AFFIX = 0.01
_GIVEN_CUTS = 0.5
_OFFERED_HERE, _OFFERED_ELSEWHERE = 0.02, 1e-7
"""A file's cut of one token is a candidate of its form, but counts for next to nothing in other tokens."""
_MOST_OFFERED = 8
_MOST_PATTERNS = 50_000


def patterns_with_unlisted(
    forms: list[str],
    affixes: Affixes,
    of_variety: Affixes,
    reranker: Reranker,
    lost_spaces: LostSpaces,
    given: Mapping[str, Collection[Cuts]],
    offered: Mapping[str, Collection[Cuts]] | None = None,
) -> list[Pattern]:
    """Each form has its listed candidates first, and then those of its variety.

    `given` has cuts that the reranker may not know yet, and `offered` those of second opinions.
    """
    offered = offered or {}
    added = _added_affixes(affixes, of_variety, reranker.prefixes, reranker.suffixes)
    adds_any = reranker.prefixes or reranker.suffixes or of_variety is not affixes
    patterns = list(map(added.pattern if adds_any else affixes.pattern, forms))
    for number, form in enumerate(forms):
        if form in lost_spaces or form in reranker.cuts or form in given or form in offered:
            own = {*reranker.cuts.get(form, ()), *given.get(form, ())} - set(patterns[number].cuts)
            shares = dict.fromkeys(sorted(own), _GIVEN_CUTS / max(1, len(own)))
            if form in lost_spaces and not _is_explained(lost_spaces[form][0], patterns[number]):
                shares |= [lost_spaces[form]]
            new = sorted(set(offered.get(form, ())) - {*patterns[number].cuts, *shares})
            shares |= dict.fromkeys(new[:_MOST_OFFERED], _OFFERED_ELSEWHERE)
            if shares:
                unlisted = {affixes.analyse(form, cuts): share for cuts, share in shares.items()}
                patterns[number] = affixes.pattern_with(form, added.candidates(form) | unlisted)
    return patterns


def _is_explained(lost_space: Cuts, pattern: Pattern) -> bool:
    """Once ד is a prefix, דבנולד is ד|ב|נולד and not the two words דב and נולד."""
    learnt = pattern.cuts[len(pattern.cuts) - len(pattern.unlisted) :]
    return lost_space in pattern.cuts or any(set(lost_space) <= set(cuts) for cuts in learnt)


def has_learnt_affix(batch: Batch) -> Mask:
    """For each candidate. A lost space and a person's own cut both start out likelier."""
    mask: Mask = batch.vocabulary.unlisted[batch.candidate] == _LEARNT_AFFIX
    return mask


def prior_with_unlisted(batch: Batch, ranked_prior: Floats, offered: Ints | None = None) -> Floats:
    """Log-probabilities for all of a batch's candidates. The ranker's share what the others leave.

    `offered` are the candidates that second opinions chose.
    """
    vocabulary = batch.vocabulary
    tokens = np.flatnonzero(vocabulary.unlisted_counts[batch.form])
    if not len(tokens):
        return ranked_prior
    places, part = take_rows(batch.first, tokens)[0], Batch(vocabulary, batch.form[tokens])
    shares = vocabulary.unlisted[part.candidate]
    if offered is not None and len(offered):
        shares[(shares == _OFFERED_ELSEWHERE) & np.isin(places, offered)] = _OFFERED_HERE
    is_ranked, prior = np.ones(batch.first[-1], bool), np.zeros(batch.first[-1], ranked_prior.dtype)
    is_ranked[places] = shares == 0
    prior[is_ranked] = ranked_prior
    left = np.maximum(1 - sums(part.token, shares), _LEARNT_AFFIX)
    prior[places] += np.log(np.where(shares == 0, left[part.token], shares))
    return prior


class _AddedAffixes:
    """Those of a variety, and the learnt ones.

    A learnt prefix may follow the first position of the lists, ו, and precede any of the others.
    """

    def __init__(
        self, listed: Affixes, of_variety: Affixes, prefixes: tuple[str, ...], suffixes: tuple[str, ...]
    ) -> None:
        first, *rest = listed.lists["prefixes"]
        positions = [first, list(prefixes), *rest] if prefixes else [first, *rest]
        self._listed, self._of_variety = listed, of_variety
        suffixes = suffixes if listed.lists["suffixes"] else ()
        self._learnt = affixes_for(
            {**listed.lists, "prefixes": positions, "suffixes": [*listed.lists["suffixes"], *suffixes]}
        )
        self._patterns: dict[tuple[Pattern, Pattern], Pattern] = {}

    def candidates(self, form: str) -> dict[Candidate, float]:
        listed, ranked = self._listed.pattern(form).cuts, self._of_variety.pattern(form).cuts
        older = (each for each in self._of_variety.candidates(form) if each.cuts not in listed)
        learnt = (
            each for each in self._learnt.candidates(form) if each.cuts not in ranked and len(each.stem) > 1
        )
        return dict.fromkeys(older, 0.0) | dict.fromkeys(learnt, _LEARNT_AFFIX)

    def pattern(self, form: str) -> Pattern:
        wide = self._of_variety.pattern(form), self._learnt.pattern(form)
        if (pattern := self._patterns.get(wide)) is None:
            if len(self._patterns) > _MOST_PATTERNS:
                self._patterns.clear()
            unlisted = self.candidates(form)
            pattern = self._listed.pattern_with(form, unlisted) if unlisted else self._listed.pattern(form)
            self._patterns[wide] = pattern
        return pattern


_added_affixes = lru_cache(16)(_AddedAffixes)
