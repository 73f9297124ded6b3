"""DUCK as published: a host's share of the witnesses, in the narrowest context that has any."""

from dataclasses import dataclass

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.levels import Levels
from duckseg.context.witnesses import Evidence
from duckseg.methods.duck.duck import UNTRAINED, Duck, untrained_weights
from duckseg.util.arrays import Floats, Ints, normalised, sums


def published(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    batch = corpus.batch(tokens)
    odds = _prefix_counts(corpus)[corpus.vocabulary.prefix_slot[batch.candidate]]
    for level in reversed(levels):
        counts = witness_counts(corpus, tokens, level)
        has_any = sums(batch.token, counts) > 0
        odds = np.where(has_any[batch.token], UNTRAINED * counts, odds)
    return normalised(odds, batch.first)


def witness_counts(corpus: Corpus, tokens: Ints, level: str) -> Floats:
    """How often each candidate's host occurs under other prefixes. Candidates with a suffix get none."""
    batch = corpus.batch(tokens)
    evidence = Evidence(batch, corpus.witnesses(level, tokens, scaled=False))
    counts = np.maximum(evidence.totals(evidence.counts)[evidence.host], 0)
    return np.where(corpus.vocabulary.suffix_length[batch.candidate] == 0, counts, 0)


def _prefix_counts(corpus: Corpus) -> Floats:
    """The last back-off: how many of the corpus's tokens can begin with each prefix."""
    vocabulary = corpus.vocabulary
    return sums(vocabulary.reading_slot, np.bincount(corpus.form)[vocabulary.reading_form].astype(float))


@dataclass(frozen=True)
class Term:
    """One way to write a word as a prefix and a host, in the paper's formula."""

    candidate: int
    """Its index among the token's candidates."""
    prefix: str
    host: str
    witnesses: dict[str, float]
    """Each witness with its count, commonest first."""
    count: float
    probability: float | None
    """None where the level has no witness for any host."""


@dataclass(frozen=True)
class Formula:
    level: str
    terms: list[Term]
    total: float
    decides: bool
    """Whether back-off stops at this level."""


def formulas(duck: Duck, token: int) -> list[Formula]:
    """The paper's formula filled in for one token of a batch, at each of the duck's levels.

    It shows the counts that the duck was given, so build that with unscaled ones to match `published`.
    """
    batch, vocabulary = duck.batch, duck.batch.vocabulary
    form, weights = vocabulary.forms[batch.form[token]], untrained_weights(vocabulary.affixes)
    hosts = {
        index: (int(vocabulary.prefix_length[batch.candidate[position]]), duck.explain(position, weights))
        for index, position in enumerate(range(batch.first[token], batch.first[token + 1]))
        if not vocabulary.suffix_length[batch.candidate[position]]
    }
    prefixes = set(vocabulary.affixes.prefix_slots)
    filled: list[Formula] = []
    for level in duck.evidence:
        counts = {
            index: {
                each.form: each.count
                for each in sorted(found, key=lambda each: -each.count)
                if each.level == level and each.affix in prefixes
            }
            for index, (_, found) in hosts.items()
        }
        total = sum(sum(each.values()) for each in counts.values())
        terms = []
        for index, (cut, _) in hosts.items():
            count = sum(counts[index].values())
            terms.append(
                Term(index, form[:cut], form[cut:], counts[index], count, count / total if total else None)
            )
        filled.append(Formula(level, terms, total, total > 0 and not any(f.decides for f in filled)))
    return filled
