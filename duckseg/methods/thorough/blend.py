"""Joins the encoder's answers with the ranker's prior."""

from collections.abc import Callable, Sequence

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.methods.thorough.passages import Passage, passages
from duckseg.util.arrays import Floats, Ints, softmax

Ask = Callable[[Sequence[Passage]], Floats]
"""`Encoder.log_probabilities`."""
SURE = 0.995
"""Policy, for speed: the encoder is not asked about a token that the ranker is this sure of."""
_FLOOR = np.log(1e-5)
"""Policy: neither is taken to be surer than this."""


def doubtful(prior: Floats, first: Ints, sure: float = SURE) -> Ints:
    """The tokens to ask the encoder about. `prior` has a log-probability for each of their candidates."""
    return np.flatnonzero(np.maximum.reduceat(prior, first[:-1]) < np.log(sure))


def reread(corpus: Corpus, tokens: Ints, prior: Floats, ask: Ask, weights: BlendWeights) -> Floats:
    """A better prior for the candidates of these ascending tokens, given the ranker's for the same."""
    return blended(prior, ask(list(passages(corpus, tokens))), corpus.batch(tokens).first, weights)


def blended(prior: Floats, encoder: Floats, first: Ints, weights: BlendWeights) -> Floats:
    """A weighted product of the two, in log-probabilities."""
    scores = weights.ranker * np.maximum(prior, _FLOOR) + weights.encoder * np.maximum(encoder, _FLOOR)
    joined: Floats = np.maximum(np.log(softmax(scores, first)), _FLOOR, dtype=np.float32)
    return joined
