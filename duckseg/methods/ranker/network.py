"""The network: a heavy encoder for each distinct form, and a light one for each token's context.

It is written once, over a `Backend`: NumPy runs it, and PyTorch trains it.
"""

from typing import Generic, NamedTuple

import numpy as np

from duckseg.methods.ranker.backend import Backend, Parameters, Tensor
from duckseg.methods.ranker.context_features import NEAREST, WITNESS_COLUMNS
from duckseg.methods.ranker.features import Features
from duckseg.util.arrays import Floats, Ints, Mask

EMBEDDING_WIDTH = 8
_FIRST_WIDTH, _SECOND_WIDTH, _WORD_WIDTH, _CONTEXT_HIDDEN_WIDTH, _CONTEXT_WIDTH = 160, 96, 48, 128, 48
# The output layers, by their names in a model file.
SCORE_HEAD, QUERY_HEAD, WITNESS_HEAD, CONTEXT_HEAD = "score", "match", "trust", "offer"


class Encoding(NamedTuple, Generic[Tensor]):
    """The form encoder's outputs."""

    scores: Tensor
    """For each candidate, its logit out of context."""
    queries: Tensor
    """For each candidate, the vector that is multiplied with a token's context vector."""
    witness_weights: Tensor
    """For each candidate, the weight of each column of `ContextFeatures.witnesses`."""
    words: Tensor
    """For each form, the vector that stands for it in its neighbours' contexts."""


def empty_encoding(forms: int, candidates: int) -> Encoding[Floats]:
    """Room for the encoding of this many forms and candidates. What stays unused takes no memory."""
    sizes = (candidates, 1), (candidates, _CONTEXT_WIDTH), (candidates, WITNESS_COLUMNS), (forms, _WORD_WIDTH)
    return Encoding(*(np.empty(size, np.float32) for size in sizes))


def encode_forms(ops: Backend[Tensor], features: Features) -> Encoding[Tensor]:
    """All that depends on the form alone, and so is computed once for all its tokens."""
    first = features.first
    stems, comparisons = features.inputs()
    dense = [ops.dropout(ops.constant(each), 0.1) for each in (stems, comparisons)]
    candidates = ops.linear("stem", _FIRST_WIDTH, *dense, ops.embed(features.embedding_ids))
    forms = ops.linear("form", _FIRST_WIDTH, ops.dropout(ops.constant(stems[first[:-1]]), 0.1))
    form = np.repeat(np.arange(len(first) - 1), np.diff(first))
    hidden = ops.relu(ops.add(candidates, ops.gather(forms, form)))
    hidden = ops.relu(ops.linear("hidden", _SECOND_WIDTH, ops.dropout(hidden, 0.15)))
    scores = ops.linear(SCORE_HEAD, 1, hidden)
    return Encoding(
        scores,
        ops.linear(QUERY_HEAD, _CONTEXT_WIDTH, hidden),
        ops.linear(WITNESS_HEAD, WITNESS_COLUMNS, hidden),
        ops.linear("word", _WORD_WIDTH, ops.softmax_pool(hidden, scores, first)),
    )


def encode_contexts(
    ops: Backend[Tensor], words: Tensor, neighbours: Ints, mask: Mask, genre: Floats
) -> Tensor:
    """A context vector for each token. `neighbours` has rows of `words`, and `mask` says which count."""
    window = ops.dropout(ops.gather(words, neighbours[:, :NEAREST], mask[:, :NEAREST]), 0.2)
    further = mask[:, NEAREST:]
    shares = further / (further.sum(axis=1, keepdims=True) + 1).astype(np.float32)
    bag = ops.dropout(ops.weighted_sum(words, neighbours[:, NEAREST:], shares), 0.2)
    facts = ops.constant(np.hstack([genre, mask[:, :NEAREST]]))
    hidden = ops.linear("sentence", _CONTEXT_HIDDEN_WIDTH, window, facts, bag)
    return ops.linear(CONTEXT_HEAD, _CONTEXT_WIDTH, ops.dropout(ops.relu(hidden), 0.2))


def score_candidates(
    ops: Backend[Tensor],
    encoding: Encoding[Tensor],
    candidates: Ints,
    contexts: Tensor,
    token: Ints,
    witnesses: Floats,
) -> Tensor:
    """A column of logits in context: `candidates` has rows of the encoding, and `token` of `contexts`."""
    sentence = ops.dot(ops.gather(encoding.queries, candidates), ops.gather(contexts, token))
    document = ops.dot(ops.gather(encoding.witness_weights, candidates), ops.constant(witnesses))
    return ops.add(ops.gather(encoding.scores, candidates), ops.add(sentence, document))


def scale_logits(parameters: Parameters, factor: float) -> Parameters:
    """The parameters with the logits' layers multiplied by the factor, which is an inverse temperature."""
    heads = SCORE_HEAD, QUERY_HEAD, WITNESS_HEAD
    return {name: each * (factor if name.split(".")[0] in heads else 1) for name, each in parameters.items()}
