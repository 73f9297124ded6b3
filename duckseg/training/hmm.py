"""Counts the hidden Markov model's analyses and transitions in gold."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise

from duckseg.candidates.affixes import Candidate, affixes_for
from duckseg.methods.hmm.counts import HmmCounts
from duckseg.text.document import Cuts, Document
from duckseg.text.forms import form_cuts, form_of


def train_hmm(gold: Sequence[Document]) -> HmmCounts:
    candidates = [
        candidate
        for document in gold
        for (start, end), cuts in sorted(document.gold.items())
        for candidate in _analysed(document.text[start:end], cuts)
    ]
    analyses = Counter("\t".join(("".join(prefixes), stem, suffix)) for prefixes, stem, suffix in candidates)
    classes = HmmCounts(analyses, {})
    transitions: dict[str, Counter[str]] = defaultdict(Counter)
    for before, candidate in pairwise(candidates):
        transitions[classes.exit(before)][classes.entry(candidate)] += 1
    return HmmCounts(analyses, transitions)


def _analysed(word: str, cuts: Cuts) -> list[Candidate]:
    """The gold's reading of a word, or none if the affix lists lack it, as for two fused words."""
    return [each for each in affixes_for().candidates(form_of(word)) if each.cuts == form_cuts(word, cuts)]
