"""DUCK as published: a host's share of the witnesses, in the narrowest context that has any."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from duckseg.candidates.affixes import Candidate
from duckseg.context.corpus import Corpus
from duckseg.context.levels import Levels
from duckseg.context.witnesses import Evidence, Lookup
from duckseg.methods.duck.duck import UNTRAINED
from duckseg.methods.duck.explanation import Witness
from duckseg.util.arrays import Floats, Ints, normalised, sums


def published(corpus: Corpus, tokens: Ints, levels: Levels) -> Floats:
    """Each candidate's probability by the paper's formula, backing off through the levels."""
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
    witnesses = corpus.witnesses(level, tokens, scaled=False)
    evidence = Evidence(Lookup(batch, witnesses.context), witnesses)
    own = evidence.own_counts[evidence.host]
    # A longer chain can share the candidate's slot, as ומהגן does with מ|ה|גן. The uncut one has only itself.
    in_own_slot = own - own[batch.first[:-1]][batch.token]
    counts = np.maximum(evidence.totals(evidence.counts)[evidence.host] + in_own_slot, 0)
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
    witnesses: dict[str, int]
    """Each witness with its count, commonest first."""
    count: int
    probability: float | None
    """None where the level has no witness for any host."""


@dataclass(frozen=True)
class Formula:
    """The paper's formula at one level, with one token's counts filled in."""

    level: str
    terms: list[Term]
    total: int
    decides: bool
    """Whether back-off stops at this level."""


def formulas(
    candidates: Sequence[Candidate], witnesses: Mapping[str, Sequence[Sequence[Witness]]]
) -> list[Formula]:
    """The paper's formula filled in for one token, from each level's witnesses for each of its candidates."""
    filled: list[Formula] = []
    for level, by_candidate in witnesses.items():
        counts = {
            index: {each.form: each.count for each in found if each.shares_host}
            for index, found in enumerate(by_candidate)
            if not candidates[index].suffix
        }
        total = sum(sum(each.values()) for each in counts.values())
        terms = []
        for index, found in counts.items():
            prefix, count = "".join(candidates[index].prefixes), sum(found.values())
            terms.append(
                Term(index, prefix, candidates[index].host, found, count, count / total if total else None)
            )
        filled.append(Formula(level, terms, total, total > 0 and not any(f.decides for f in filled)))
    return filled
