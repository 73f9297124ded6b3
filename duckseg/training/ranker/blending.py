"""Fits the shipped blend on priors from a model that has not seen their gold."""

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.context.levels import LEVELS
from duckseg.methods.duck.fitted import FittedWeights
from duckseg.methods.duck.in_corpus import duck_scores
from duckseg.methods.ranker.blend import WEIGHTS, Blend, Signals
from duckseg.methods.ranker.refitting import fit
from duckseg.training.ranker.labels import Gold
from duckseg.util.arrays import Floats, Ints, Mask, argmax, sums

_VISIBLE = (0.0, 0.0, 0.0, 0.02, 0.1, 0.3, 0.6)
"""The share of the gold that each imagined project has confirmed."""
_DISSENT = 0.1
"""How many of the forms with a plausible second cut a project cuts that way, by a convention of its own."""
_PLAUSIBLE = np.log(0.002)


def fitted_blend(weights: FittedWeights, gold: Gold, tokens: Ints, prior: Floats) -> Blend:
    corpus, random = gold.corpus, np.random.default_rng(0)
    batch, truth = corpus.batch(tokens), gold.choices[tokens]
    scores = duck_scores(corpus, tokens, LEVELS, weights.weights(corpus.vocabulary.affixes, LEVELS))
    projects = []
    for share in _VISIBLE:
        choices = _with_conventions(batch, prior, truth, random)
        here, elsewhere = _votes(batch, corpus.document[tokens], choices, random.random(len(tokens)) < share)
        # No model can foresee a convention, so until a form has votes the treebank is right.
        projects.append((here, elsewhere, np.where(sums(batch.token, here + elsewhere) > 0, choices, truth)))
    here, elsewhere, choices = map(np.concatenate, zip(*projects, strict=True))
    times = len(projects)
    signals = Signals(
        corpus.batch(np.tile(tokens, times)), np.tile(prior, times), np.tile(scores, times), here, elsewhere
    )
    # The prior is calibrated already, and the invented conventions must not blunt it.
    return fit(Blend(), signals, choices, np.ones(len(choices), bool), only=set(WEIGHTS) - {"prior"})


def _with_conventions(batch: Batch, prior: Floats, choices: Ints, random: np.random.Generator) -> Ints:
    others = prior.copy()
    others[batch.first[:-1] + choices] = -np.inf
    rival = argmax(others, batch.first)
    _, sample, form = np.unique(batch.form, return_index=True, return_inverse=True)
    dissents = (others[batch.first[:-1] + rival] > _PLAUSIBLE)[sample] & (
        random.random(len(sample)) < _DISSENT
    )
    return np.where(dissents[form], rival[sample][form], choices)


def _votes(batch: Batch, document: Ints, choices: Ints, is_visible: Mask) -> tuple[Floats, Floats]:
    own = np.zeros(batch.first[-1])
    own[batch.first[:-1] + choices] = is_visible
    pairs, pair = np.unique(
        document[batch.token].astype(np.int64) << 32 | batch.candidate, return_inverse=True
    )
    counts = sums(pair, own)
    documents = sums(pairs & 0xFFFFFFFF, np.sign(counts))[batch.candidate]
    return counts[pair] - own, documents - np.sign(counts[pair])
