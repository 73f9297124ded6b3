"""`best` with no project behind it: the prior, and DUCK's shipped weights."""

import numpy as np

from duckseg.context.corpus import Corpus
from duckseg.context.levels import Levels
from duckseg.methods.duck.in_corpus import duck_scores
from duckseg.methods.ranker.blend import Blend, Signals
from duckseg.methods.ranker.model import Ranker
from duckseg.methods.ranker.scoring import prior
from duckseg.util.arrays import Floats, Ints, firsts, normalised, softmax, take_rows

_SURE = np.log(0.995)
"""Above this, DUCK's bounded say moves a probability by about 0.001 at most, so it is not asked."""


def best(
    ranker: Ranker, blend: Blend, weights: Floats, corpus: Corpus, tokens: Ints, levels: Levels
) -> Floats:
    sizes = corpus.vocabulary.sizes[corpus.form]
    scores = prior(ranker, corpus, int(tokens.max()) + 1)[take_rows(firsts(sizes), tokens)[0]]
    first = firsts(sizes[tokens])
    doubtful = np.flatnonzero(np.maximum.reduceat(scores, first[:-1]) < _SURE)
    probabilities = normalised(np.exp(blend.prior * scores, dtype=np.float64), first)
    if len(doubtful):
        places, batch = take_rows(first, doubtful)[0], corpus.batch(tokens[doubtful])
        evidence, no_votes = duck_scores(corpus, tokens[doubtful], levels, weights), np.zeros(len(places))
        signals = Signals(batch, scores[places], evidence, no_votes, no_votes)
        probabilities[places] = softmax(blend.scores(signals), batch.first)
    return probabilities
