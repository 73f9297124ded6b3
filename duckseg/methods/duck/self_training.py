"""DUCK's weights from the text alone: no labels and no shipped weights.

Training on one's own answers collapses, so the words are first determined by the paper's rule, iterated
over word types. The weights start at 0.5 and learn from the types that it determines with confidence.
"""

from dataclasses import replace
from itertools import islice

import numpy as np

from duckseg.candidates.vocabulary import SLOT_MASK, Batch, Vocabulary
from duckseg.context.corpus import Corpus, Numbering
from duckseg.context.language import frequencies
from duckseg.context.levels import Levels
from duckseg.methods.duck.duck import Duck, fit_targets, untrained_weights
from duckseg.util.arrays import Floats, Ints, firsts, normalised, sums, take_rows

_MOST_TYPES = 150_000
"""Of the text, and as many of the language. With the sample, this bounds the time."""
_SAMPLED_TOKENS = 120_000
_FEWEST_EXAMPLES = 8_000
"""A text with fewer types to learn from also learns from the language's commonest, if it may."""
_LANGUAGE_WORDS = 1e7
_ROUNDS = 5
_CONFIDENT = 0.75

# Policies: the rule's constants, set by hand from trials on the dev files.
_BASE = 3.0
_BASE_PER_LETTER = 0.5
_CUT_COST = 0.2
_OWN_POWER = 0.5
_TYPICAL_ENDINGS = 11.0
_ENDING_POWER = 6.0


def self_trained_weights(corpus: Corpus, levels: Levels) -> Floats:
    """DUCK's weight matrix for these levels, fitted on the corpus with no gold."""
    affixes, uses_language = corpus.vocabulary.affixes, "language" in levels
    if not len(corpus):
        return untrained_weights(affixes)
    _, tokens, occurrences = np.unique(corpus.form, return_index=True, return_counts=True)
    commonest = np.argsort(-occurrences, kind="stable")[:_MOST_TYPES]
    tokens, counts = tokens[commonest], occurrences[commonest].astype(float)
    examples = np.flatnonzero(
        np.random.default_rng(0).random(len(counts)) < counts * _SAMPLED_TOKENS / counts.sum()
    )
    numbers = Numbering()
    own = numbers.of([corpus.vocabulary.forms[each] for each in corpus.form[tokens].tolist()])
    borrowed: Ints = np.zeros(0, np.int64)
    if uses_language:
        common = dict(islice(frequencies().items(), _MOST_TYPES))
        language = numbers.of(list(common))
        borrowed = language[: max(0, _FEWEST_EXAMPLES - len(examples))]
        counts = sums(
            np.append(own, language), np.append(counts, np.array([*common.values()]) * _LANGUAGE_WORDS)
        )
    types = Vocabulary(list(numbers), affixes)

    taught = np.append(examples, borrowed)
    batch, targets = Batch(types, taught), _determined(types, counts)[take_rows(types.first, taught)[0]]
    witnesses = {}
    for level in levels:
        found = corpus.witnesses(level, tokens[examples])
        nowhere = 0 if level == "language" else len(corpus)
        witnesses[level] = replace(found, context=np.append(found.context, np.full(len(borrowed), nowhere)))
    is_confident = np.maximum.reduceat(targets, batch.first[:-1]) >= _CONFIDENT
    return fit_targets(
        Duck(batch, witnesses), targets * is_confident[batch.token], untrained_weights(affixes)
    )


def _determined(types: Vocabulary, counts: Floats) -> Floats:
    """A probability for each candidate of each type: that of its prefix times that of its suffix."""
    _, run = np.unique(types.cells & ~SLOT_MASK, return_inverse=True)
    is_bare, host = types.suffix_length == 0, types.host_reading
    prefix = sums(host[is_bare], _prefix_probabilities(types, run[host], counts), len(run))
    # A stem that takes pronouns shows many of them; a word that merely ends like one shows few.
    endings = np.bincount(run)[run[types.stem_reading]] - 1
    odds = np.where(is_bare, 1, (endings / _TYPICAL_ENDINGS) ** _ENDING_POWER + 1e-4)
    return normalised(prefix[host] * odds / sums(host, odds)[host], types.first)


def _prefix_probabilities(types: Vocabulary, host: Ints, counts: Floats) -> Floats:
    """Pr(p, w) grows with how common p is and with the expected log counts of w among the other types."""
    is_bare = types.suffix_length == 0
    host, form, slot = host[is_bare], types.form[is_bare], types.prefix_slot[is_bare]
    is_cut, first = slot > 0, firsts(np.bincount(form))
    letters = types.spellings.lengths[form] - types.prefix_length[is_bare]
    count, strength = counts[form], np.log1p(counts[form])
    odds = allowed = np.where(is_cut & (letters < 2), 1e-9, 1.0)

    def among_others(values: Floats) -> Floats:
        others: Floats = np.maximum(sums(host, values)[host] - values, 0)
        return others

    # Too large a base drowns the witnesses, so it follows what a typical word has in this text.
    typical = np.average(among_others(strength)[~is_cut], weights=strength[~is_cut]) + 0.01
    base = _BASE * typical * _BASE_PER_LETTER ** np.minimum(letters, 12)
    for _ in range(_ROUNDS):
        share = normalised(odds, first)
        commonness = sums(slot, share * strength)[slot] + 1
        others = among_others(share * count) + 1
        # A word much commoner than all other forms of its supposed host is a word of its own, as היה is.
        cost = np.where(is_cut, _CUT_COST * (others / (others + count)) ** _OWN_POWER, 1)
        odds = allowed * cost * commonness * (among_others(share * strength) + base) ** 2
    return normalised(odds, first)
