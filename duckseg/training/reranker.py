"""Fits the reranker that a new model starts with."""

import numpy as np

from duckseg.context.levels import LEVELS
from duckseg.learning.reranking import fit
from duckseg.methods.best.in_corpus import CorpusInputs
from duckseg.methods.best.reranker import Reranker
from duckseg.methods.duck.fitted import FittedWeights
from duckseg.methods.ranker import prior
from duckseg.methods.ranker.model import Ranker
from duckseg.training.ranker.labels import Gold, labelled_tokens
from duckseg.util.arrays import firsts, take_rows


def train_reranker(duck: FittedWeights, ranker: Ranker, gold: Gold) -> Reranker:
    """DUCK's weight beside the ranker, from the dev gold, which neither has seen.

    Where the fit finds that witnesses add nothing to the ranker's own, it is 0 and none are gathered.
    """
    corpus, sizes = gold.corpus, gold.corpus.vocabulary.sizes[gold.corpus.form]
    tokens = labelled_tokens(corpus, gold.choices, gold.is_dev)
    scores = prior(ranker, corpus)[take_rows(firsts(sizes), tokens)[0]]
    inputs = CorpusInputs(corpus, tokens, scores, LEVELS, duck.weights(corpus.vocabulary.affixes, LEVELS))
    # With the prior's weight fixed, DUCK's would go on making the prior more or less sure, as the two agree.
    both = fit(Reranker(), inputs, gold.choices[tokens], np.ones(len(tokens)), {"duck": 1.0, "prior": 1.0})
    return Reranker({"duck": max(both.weights["duck"], 0.0)})
