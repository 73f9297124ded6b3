"""The one path from a prior to `best`'s probabilities, for the library, the commands and projects."""

from typing import Protocol

import numpy as np

from duckseg.candidates.vocabulary import Batch
from duckseg.methods.best import features, opinions
from duckseg.methods.best.features import COUNT_FEATURES, PRIOR_FEATURES, WITNESS_FEATURES, Indicators, Words
from duckseg.methods.best.opinions import Opinions
from duckseg.methods.best.reranker import Reranker
from duckseg.util.arrays import Floats, Ints, softmax, take_rows

_SURE = 0.995
"""A policy: witnesses take most of the time, so none are gathered for a token this sure without them."""
_VOTE_SHARE = 0.8
"""A policy: the cut of a document's gold gets this much, so that one confirmation outweighs the model."""


class Inputs(Protocol):
    """What `best` needs to know of some tokens. It asks for no more than the reranker uses."""

    @property
    def batch(self) -> Batch: ...

    @property
    def prior(self) -> Floats:
        """The ranker's log-probability for each candidate."""

    @property
    def words(self) -> Words: ...

    @property
    def opinions(self) -> Opinions: ...

    def duck_scores(self, tokens: Ints) -> Floats:
        """For the candidates of these of the batch's tokens."""

    def count_features(self, tokens: Ints) -> Floats:
        """`features.count_features` for the same."""


def probabilities(
    reranker: Reranker, inputs: Inputs, votes: Floats | None = None, only_winners: bool = False
) -> Floats:
    """`best`'s probability for each candidate of each token.

    `votes` counts, for each, the other gold tokens of that word in its document that are cut so.
    With `only_winners`, the likeliest candidates are exact but the probabilities are rough, which is quicker.
    """
    batch, scores = inputs.batch, scores_without_witnesses(reranker, inputs)
    found = softmax(scores, batch.first)
    weights = reranker.numeric_weights(WITNESS_FEATURES)
    sure = _SURE
    if only_winners and not weights[1:].any():
        # DUCK alone moves the odds between two candidates by this factor at most.
        reach = (1 + 1 / features.DUCK_FLOOR) ** abs(weights[0])
        sure = min(sure, reach / (1 + reach))
    doubtful = np.flatnonzero(np.maximum.reduceat(found, batch.first[:-1]) < sure)
    if len(doubtful) and weights.any():
        places, first = (
            take_rows(batch.first, doubtful)[0],
            Batch(batch.vocabulary, batch.form[doubtful]).first,
        )
        scores = scores[places] + weights[0] * features.duck_feature(inputs.duck_scores(doubtful), first)
        if reranker.numeric_weights(COUNT_FEATURES).any():
            scores += weights[1:] @ inputs.count_features(doubtful)
        found[places] = softmax(scores, first)
    return found if votes is None else _with_votes(found, votes, batch)


def scores_without_witnesses(reranker: Reranker, inputs: Inputs) -> Floats:
    """Each candidate's logit from the prior and the features that need no witnesses."""
    scores = inputs.prior.astype(np.float64)
    if (weights := reranker.numeric_weights(PRIOR_FEATURES)).any():
        scores += weights @ features.prior_features(inputs.batch, inputs.prior)
    if len(reranker.keys):
        indicators = Indicators(inputs.batch, inputs.words, inputs.prior)
        scores += reranker.indicator_weights(indicators.of_words[1]).sum(axis=0)[indicators.rows]
        scores += reranker.indicator_weights(indicators.of_tokens[1]).sum(axis=0)
    if len(inputs.opinions.candidate):
        scores += opinions.scores(reranker, inputs.batch, inputs.opinions)
    return scores


def _with_votes(found: Floats, votes: Floats, batch: Batch) -> Floats:
    """Votes that disagree show a word that depends on its sentence, and count for nothing."""
    is_voted = votes > 0
    share = _VOTE_SHARE * (np.add.reduceat(is_voted, batch.first[:-1], dtype=np.int64) == 1)[batch.token]
    mixed: Floats = (1 - share) * found + share * is_voted
    return mixed
