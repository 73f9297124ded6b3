"""Counts the pointings that each reading is known with, and how often a stem is pointed like an affix."""

from typing import NamedTuple

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.ranker.features import Spans
from duckseg.methods.ranker.pointings import CERTAIN, Pairs, Pointing, reading_keys
from duckseg.methods.ranker.points import PointedTokens
from duckseg.methods.ranker.tables import Table
from duckseg.methods.ranker.vowels import Vowels
from duckseg.training.ranker.labels import labelled_tokens
from duckseg.util.arrays import Floats, Ints, Keys


class Labelled(NamedTuple):
    """The distinct pointed spellings of some gold."""

    spans: Spans
    vowels: Vowels
    counts: Ints
    """How often each candidate is the right one."""

    @classmethod
    def of(cls, corpus: Corpus) -> "Labelled":
        choices = corpus.gold_choices()
        tokens = labelled_tokens(corpus, choices)
        pointed = PointedTokens.among(corpus, tokens)
        chosen = pointed.spans.first[pointed.spelling] + choices[tokens[pointed.places]]
        return cls(pointed.spans, pointed.vowels, np.bincount(chosen, minlength=pointed.spans.first[-1]))


def count_pointings(gold: Labelled, uncut: Labelled) -> tuple[Table, Table]:
    """The two tables of `likelihoods`."""
    return _readings(gold, uncut), _lookalikes(gold, uncut)


def _readings(gold: Labelled, uncut: Labelled) -> Table:
    """The headwords are new to the gold, so they show how often letters that it knows have other points."""
    old, new = (
        Pointing(*(keys[each.counts > 0] for keys in reading_keys(each.spans, each.vowels)))
        for each in (gold, uncut)
    )
    is_other = ~np.isin(new.pointed[np.isin(new.letters, old.letters)], old.pointed)
    otherwise = (is_other.sum() + 1) / (len(is_other) + 2)
    letters, pointed = np.hstack([old, new])
    return _table(np.concatenate([pointed, letters]), np.repeat([1, otherwise], len(letters)))


def _lookalikes(gold: Labelled, uncut: Labelled) -> Table:
    """A pointing's share of the stems that have an affix's letters, over its share of the real affixes."""
    real, false = _affixes(gold, are_cut=True), _affixes(uncut, are_cut=False)
    in_stems = _counts(false.pointed, false.pointed) / _counts(false.letters, false.letters)
    in_affixes = (_counts(false.pointed, real.pointed) + 1) / (_counts(false.letters, real.letters) + 1)
    return _table(false.pointed, np.minimum(in_stems / in_affixes, 1))


def _affixes(words: Labelled, are_cut: bool) -> Pointing:
    """Those that the right readings cut, or else those that they leave in the stem. Once for each word."""
    pairs = Pairs.of(words.spans, words.vowels)
    reading, found = pairs.more_cut if are_cut else pairs.less_cut, []
    for exists, keys in pairs.affixes:
        rows = np.array([reading.astype(np.uint64), *keys])[:, exists & (words.counts[reading] > 0)]
        found.append(np.unique(rows, axis=1)[1:])
    return Pointing(*np.hstack(found))


def _counts(keys: Keys, among: Keys) -> Ints:
    among = np.sort(among)
    return np.searchsorted(among, keys, "right") - np.searchsorted(among, keys)


def _table(keys: Keys, probabilities: Floats) -> Table:
    return Table.of(keys, np.ceil(probabilities * CERTAIN).astype(np.uint8))
