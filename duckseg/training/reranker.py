"""Fits the reranker that a new model starts with."""

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.levels import LEVELS
from duckseg.learning.reranking import fit
from duckseg.methods.best.in_corpus import CorpusInputs
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.duck.fitted import FittedWeights
from duckseg.util.arrays import Floats, Ints


def train_reranker(
    duck: FittedWeights, corpus: Corpus, tokens: Ints, choices: Ints, prior: Floats
) -> Reranker:
    """DUCK's weight beside the ranker, from gold that neither has seen. It may take any value."""
    inputs = CorpusInputs(corpus, tokens, prior, LEVELS, duck.weights(corpus.vocabulary.affixes, LEVELS))
    return fit(Reranker(), inputs, choices, np.ones(len(tokens)), {"duck": 1.0})
