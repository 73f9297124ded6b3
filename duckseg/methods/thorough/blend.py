"""Joins the encoder's answers with the ranker's prior."""

from collections.abc import Callable, Sequence

import numpy as np
from more_itertools import chunked

from duckseg.context.corpus import Corpus
from duckseg.methods.thorough.adapter import BlendWeights
from duckseg.methods.thorough.passages import Passage, passages
from duckseg.util.arrays import Floats, Ints, firsts, softmax

Ask = Callable[[Sequence[Passage]], Floats]
"""Gives a log-probability for each candidate that the passages ask about, in order."""
OnProgress = Callable[[int, int], object]
"""Is told how many doubtful tokens have been reread, and of how many."""
VARIETY = "modern"
"""The encoder was tuned on no other, so it rereads no other."""
SURE = 0.99
"""Policy, for speed: the encoder is not asked about a token that the ranker is this sure of."""
_FLOOR = np.log(1e-5)
"""Policy: neither is taken to be surer than this."""
_RULED_OUT = _FLOOR - 0.1
_PASSAGES_AT_ONCE = 200


def doubtful(prior: Floats, first: Ints, sure: float = SURE) -> Ints:
    """The tokens to ask the encoder about. `prior` has a log-probability for each of their candidates."""
    # Rounded as a project stores it, so that a project and a command ask about the same tokens.
    return np.flatnonzero(np.maximum.reduceat(prior, first[:-1]).astype(np.float16) < np.log(sure))


def reread(
    corpus: Corpus,
    tokens: Ints,
    prior: Floats,
    ask: Ask,
    weights: BlendWeights,
    on_progress: OnProgress | None = None,
) -> Floats:
    """A better prior for the candidates of these ascending tokens, given the ranker's for the same."""
    answers: list[Floats] = [np.zeros(0, np.float32)]
    done = 0
    for some in chunked(passages(corpus, tokens), _PASSAGES_AT_ONCE):
        if on_progress:
            on_progress(done, len(tokens))
        answers.append(ask(some))
        done += sum(len(passage.asked) for passage in some)
    return blended(prior, np.concatenate(answers), corpus.batch(tokens).first, weights)


def blended(prior: Floats, encoder: Floats, first: Ints, weights: BlendWeights) -> Floats:
    """A weighted product of the two, in log-probabilities.

    A candidate for which the encoder has NaN keeps its prior, and the others share the rest.
    """
    joined, known = prior.astype(np.float32), ~np.isnan(encoder)
    sizes = np.add.reduceat(known, first[:-1], dtype=np.int64)
    rest = 1 - np.add.reduceat(np.exp(joined) * ~known, first[:-1])
    share = np.repeat(np.log(np.maximum(rest, np.exp(_FLOOR))), sizes)
    # Only vowel points put a prior below the floor, and the encoder does not see them.
    answers = np.where(joined < _RULED_OUT, _FLOOR, np.maximum(encoder, _FLOOR))[known]
    scores = weights.ranker * np.maximum(joined[known] - share, _FLOOR) + weights.encoder * answers
    joined[known] = np.maximum(np.log(softmax(scores, firsts(sizes))) + share, _FLOOR)
    return joined
