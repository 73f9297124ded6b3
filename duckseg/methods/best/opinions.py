"""Second opinions: how other tools cut the same tokens. The reranker learns how far to trust each."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.ranker.letters import joined, salted
from duckseg.util.arrays import Floats, Ints, Keys, sums, take_rows

FIRST_TRUST = 0.3
"""A policy: what an opinion adds to its candidate's logit before any decision has shown its worth."""


class Opinions(NamedTuple):
    """An element for each token that a source has cut. A token may have several."""

    candidate: Ints
    """The source's choice, among all the batch's candidates."""
    source: Keys

    @classmethod
    def of(cls, candidates: Sequence[Ints] = (), sources: Sequence[str] = ()) -> "Opinions":
        """From the candidates that each named source chose."""
        keys = np.array([zlib.crc32(name.encode()) for name in sources], np.uint64)
        return cls(
            np.concatenate([np.zeros(0, np.int64), *candidates]), keys.repeat(list(map(len, candidates)))
        )


NO_OPINIONS = Opinions.of()


def indicators(batch: Batch, opinions: Opinions) -> tuple[list[str], Keys, Ints]:
    """The features' names, a row of keys for each, and the candidate of each column. A key of 0 is none.

    A tool may be good at prefixes and cut no suffix, so a candidate also gets credit for each side alone.
    Each feature counts once for all sources, since one tool's output may come in many files.
    """
    candidates, sizes = take_rows(batch.first, batch.token[opinions.candidate])
    chosen, source = opinions.candidate.repeat(sizes), opinions.source.repeat(sizes)
    prefix, suffix = (
        lengths[batch.candidate]
        for lengths in (batch.vocabulary.prefix_length, batch.vocabulary.suffix_length)
    )
    sides = {
        "opinion": (candidates == chosen, np.zeros(len(chosen), np.uint64)),
        "opinion_on_prefix": (prefix[candidates] == prefix[chosen], (prefix[chosen] > 0).astype(np.uint64)),
        "opinion_on_suffix": (suffix[candidates] == suffix[chosen], (suffix[chosen] > 0).astype(np.uint64)),
    }
    features, holds = dict[str, Keys](), []
    for name, (is_same, has_affix) in sides.items():
        features |= {name: has_affix, f"one_{name}": joined(source, has_affix)}
        holds += [is_same, is_same]
    return list(features), salted(features) * np.array(holds), candidates


def scores(reranker: Reranker, batch: Batch, opinions: Opinions) -> Floats:
    """What the opinions add to each candidate's logit."""
    found: Floats = FIRST_TRUST * np.bincount(opinions.candidate, minlength=batch.first[-1])
    if len(reranker.keys):
        _, keys, candidates = indicators(batch, opinions)
        found += sums(candidates, reranker.indicator_weights(keys).sum(axis=0), len(found))
    return found
