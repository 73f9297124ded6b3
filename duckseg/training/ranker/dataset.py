"""Tokens with their features and targets, and the network's forward pass over a batch of them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple

import numpy as np

from duckseg.methods.ranker import network
from duckseg.methods.ranker.backend import Backend, NumpyBackend, Parameters, Tensor
from duckseg.methods.ranker.context_features import ContextFeatures
from duckseg.methods.ranker.features import Features
from duckseg.util.arrays import Floats, Ints, firsts, softmax, take_rows

CHUNK = 16
"""Tokens are sampled and shuffled in chunks of this many, since neighbours share most of their work."""
_PREDICTION_BATCH = 8192


class Outputs(NamedTuple, Generic[Tensor]):
    """A batch's forward pass. The candidates of its token t are the rows `first[t]:first[t + 1]`."""

    first: Ints
    logits: Tensor
    context_free_logits: Tensor
    queries: Tensor
    contexts: Tensor
    """A row for each token."""


@dataclass(frozen=True)
class Dataset:
    """A corpus, ready for the network. Methods take the numbers of some of its tokens."""

    context: ContextFeatures
    features: Features
    entry: Ints
    """Each token's form in `features`, where gold has a form once for each part that it is in."""
    first: Ints
    targets: Floats
    """A probability for each candidate of each token: those of token t are `first[t]:first[t + 1]`."""

    def forward(
        self, ops: Backend[Tensor], tokens: Ints, augment: Callable[[Features], Features] | None = None
    ) -> Outputs[Tensor]:
        """Runs the network on these tokens. `augment` perturbs their features first."""
        places, mask = self.context.neighbours(tokens)
        forms, index = np.unique(self.entry[np.column_stack([tokens, places])], return_inverse=True)
        features = self.features.take(forms)
        encoding = network.encode_forms(ops, augment(features) if augment else features)
        contexts = network.encode_contexts(
            ops, encoding.words, index[:, 1:], mask, self.context.genre(tokens)
        )
        candidates, sizes = take_rows(features.first, index[:, 0])
        token, witnesses = np.repeat(np.arange(len(tokens)), sizes), self.context.witnesses(tokens)
        return Outputs(
            firsts(sizes),
            network.score_candidates(ops, encoding, candidates, contexts, token, witnesses),
            ops.gather(encoding.scores, candidates),
            ops.gather(encoding.queries, candidates),
            contexts,
        )

    def predict(self, parameters: Parameters, tokens: Ints) -> Floats:
        """The probability of each candidate of each token."""
        batches = np.array_split(tokens, len(tokens) // _PREDICTION_BATCH + 1)
        outputs = (self.forward(NumpyBackend(parameters), batch) for batch in batches)
        return np.concatenate([softmax(each.logits[:, 0], each.first) for each in outputs])
