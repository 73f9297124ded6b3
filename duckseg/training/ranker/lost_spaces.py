"""Fits the logistic regression that says how likely a rare form is to be two words."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from duckseg.methods.ranker.lexicon import Lexicon
from duckseg.methods.ranker.lost_spaces import possible_splits
from duckseg.methods.ranker.model import LostSpaceWeights
from duckseg.training.ranker.labels import Gold
from duckseg.util.arrays import Floats, Mask

_L2 = 1e-5
"""Just enough to keep the weight of a final letter finite: in the gold that feature never errs."""


def fit_lost_spaces(lexicon: Lexicon, gold: Gold, is_known: Mask) -> LostSpaceWeights:
    """Each possible split of a known token's form is an example: is it a cut that no candidate has?"""
    corpus = gold.corpus
    splits = possible_splits(lexicon, corpus.vocabulary, np.unique(corpus.form[is_known]))
    spaces = {
        (corpus.vocabulary.forms[corpus.form[token]], cut)
        for token, cuts in gold.unlisted_cuts.items()
        if is_known[token]
        for cut in cuts
    }
    labels = np.array([place in spaces for place in splits.places], np.float64)
    if not labels.any():
        return LostSpaceWeights()
    # In use only a form's best split is offered, so the other splits of a two-word form are no errors.
    two_words = {form for form, _ in spaces.intersection(splits.places)}
    is_example = np.array([place in spaces or place[0] not in two_words for place in splits.places])
    features, labels = splits.features[is_example], labels[is_example]

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits, penalty = features @ weights, _L2 * weights
        penalty[0] = 0  # The bias.
        value = (np.logaddexp(0, logits) - labels * logits).sum() + penalty @ weights / 2
        return value, (expit(logits) - labels) @ features + penalty

    fitted = minimize(loss, np.zeros(features.shape[1]), jac=True)
    return LostSpaceWeights(*fitted.x.round(2).tolist())
