"""The training loop: initialisation, batches, losses and optimisers."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from duckseg.methods.ranker import network
from duckseg.methods.ranker.backend import EMBEDDINGS, NumpyBackend, Parameters
from duckseg.methods.ranker.features import EMBEDDING_BITS
from duckseg.training.ranker.augmentation import augment
from duckseg.training.ranker.dataset import CHUNK, Dataset, Outputs
from duckseg.training.ranker.torch_backend import TorchBackend
from duckseg.util.arrays import Floats, Ints, argmax, take_rows

_CONTEXT_FREE_WEIGHT = 0.3
"""The weight of the loss out of context, which keeps those logits meaningful."""
_CONTRASTIVE_GROUP = 128
"""Each context picks its word among this many. A batch with that loss must be a multiple of it."""
_SMALL_INIT = network.QUERY_HEAD, network.WITNESS_HEAD, network.CONTEXT_HEAD
_PADDING_LOGIT = -1e9


@dataclass(frozen=True)
class Hyperparameters:
    """The settings of one call of `fit`."""

    epochs: int
    batch_size: int
    learning_rate: float
    embedding_learning_rate: float = 0.03
    frequency_noise: float = 0.0
    """The share of forms that are made to look rarer than they are."""
    contrastive_weight: float = 0.0
    """The weight of an auxiliary loss: to tell which of a batch's words belongs in which context."""


class Examples(NamedTuple):
    """Some tokens of a dataset, to train on."""

    dataset: Dataset
    tokens: Ints
    repeats: int = 1
    """In each epoch."""
    is_scattered: bool = False
    """Whether they lie apart, so that nothing is saved by keeping neighbours in one batch."""


class _Initialiser(NumpyBackend):
    """Creates each layer when a forward pass reaches it, so that only the network states the sizes."""

    def __init__(self, random: np.random.Generator) -> None:
        super().__init__({EMBEDDINGS: np.zeros((1 << EMBEDDING_BITS, network.EMBEDDING_WIDTH), np.float32)})
        self._random = random

    def linear(self, name: str, width: int, *inputs: Floats) -> Floats:
        deviation = (0.3 if name in _SMALL_INIT else 1) / np.sqrt(sum(each.shape[1] for each in inputs))
        self.parameters[f"{name}.bias"] = np.zeros(width, np.float32)
        for number, each in enumerate(inputs):
            weights = self._random.normal(0, deviation, (each.shape[1], width))
            self.parameters[f"{name}.{number}"] = weights.astype(np.float32)
        return super().linear(name, width, *inputs)


def initial_parameters(dataset: Dataset) -> Parameters:
    """An untrained network for this dataset's features."""
    initialiser = _Initialiser(np.random.default_rng(0))
    dataset.forward(initialiser, np.arange(1))
    return initialiser.parameters


def fit(
    start: Parameters, examples: Sequence[Examples], settings: Hyperparameters, seed: int = 0
) -> Parameters:
    """The parameters after training on the examples, with their batches mixed. `start` is left as it is."""
    random = np.random.default_rng(seed)
    ops = TorchBackend(start, random)
    batches = [(each.dataset, batch) for each in examples for batch in _batches(each, settings, random)]
    batches = [batches[number] for number in random.permutation(len(batches))]
    noise = partial(augment, random=random, frequency_noise=settings.frequency_noise)
    layers = [tensor for name, tensor in ops.tensors.items() if name != EMBEDDINGS]
    adam = torch.optim.AdamW(layers, settings.learning_rate, betas=(0.9, 0.99), weight_decay=0.05, fused=True)
    # Adagrad takes sparse gradients, so a step costs only the rows that its batch has used.
    adagrad = torch.optim.Adagrad(
        [ops.tensors[EMBEDDINGS]], settings.embedding_learning_rate, initial_accumulator_value=1e-3
    )
    schedule = torch.optim.lr_scheduler.LambdaLR(
        adam, lambda step: _warmup_and_decay((step + 1) / len(batches))
    )
    # Left unset, this makes PyTorch warn at the first sparse update.
    with torch.sparse.check_sparse_tensor_invariants(enable=False):  # type: ignore[no-untyped-call]
        for dataset, batch in batches:
            targets = dataset.targets[take_rows(dataset.first, batch)[0]]
            torch.autograd.backward(
                loss(dataset.forward(ops, batch, noise), targets, settings.contrastive_weight)
            )
            for optimiser in (adam, adagrad):
                optimiser.step()
                optimiser.zero_grad()
            schedule.step()
    return ops.parameters()


def _warmup_and_decay(progress: float) -> float:
    return min(20 * progress, 1.02 - progress)


def _batches(examples: Examples, settings: Hyperparameters, random: np.random.Generator) -> Iterator[Ints]:
    tokens, count = examples.tokens, max(1, len(examples.tokens) // settings.batch_size)
    for _ in range(settings.epochs * examples.repeats):
        if examples.is_scattered:
            tokens = random.permutation(tokens)
        chunks = np.resize(tokens, (count * settings.batch_size // CHUNK, CHUNK))
        yield from random.permutation(chunks).reshape(count, -1)
        tokens = np.roll(tokens, random.integers(CHUNK))


def loss(outputs: Outputs[Tensor], targets: Floats, contrastive_weight: float) -> Tensor:
    """The batch's weighted sum of losses, over the square root of its size."""
    total = _candidate_loss(outputs.logits, targets, outputs.first)
    total += _CONTEXT_FREE_WEIGHT * _candidate_loss(outputs.context_free_logits, targets, outputs.first)
    if contrastive_weight:
        chosen = torch.from_numpy(outputs.first[:-1] + argmax(targets, outputs.first))
        total += contrastive_weight * _contrastive_loss(outputs.queries[chosen], outputs.contexts)
    return total.div(len(outputs.contexts) ** 0.5)


def _candidate_loss(logits: Tensor, targets: Floats, first: Ints) -> Tensor:
    """Cross-entropy over each token's candidates, padded to one length."""
    sizes = np.diff(first)
    is_candidate = torch.from_numpy(np.arange(sizes.max()) < sizes[:, None])
    padded_logits = torch.full(is_candidate.shape, _PADDING_LOGIT).masked_scatter(is_candidate, logits)
    padded_targets = torch.zeros(is_candidate.shape).masked_scatter(is_candidate, torch.from_numpy(targets))
    return cross_entropy(padded_logits, padded_targets, reduction="sum")


def _contrastive_loss(queries: Tensor, contexts: Tensor) -> Tensor:
    """InfoNCE with in-batch negatives. Groups are strided, which keeps near neighbours apart."""
    queries, contexts = (
        each.reshape(_CONTRASTIVE_GROUP, -1, each.shape[1]).transpose(0, 1) for each in (queries, contexts)
    )
    own = torch.arange(_CONTRASTIVE_GROUP).repeat(len(queries))
    return cross_entropy((contexts @ queries.mT).flatten(0, 1), own, reduction="sum")
