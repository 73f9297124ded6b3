"""The network's operations in PyTorch, which gives training their gradients."""

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from duckseg.methods.ranker.backend import EMBEDDINGS, Parameters
from duckseg.util.arrays import Floats, Ints, Mask, softmax


class TorchBackend:
    """A `Backend` over a trainable copy of the parameters. Without `random` there is no dropout."""

    def __init__(self, parameters: Parameters, random: np.random.Generator | None = None) -> None:
        self.tensors = {name: torch.tensor(each, requires_grad=True) for name, each in parameters.items()}
        self._random = random

    def parameters(self) -> Parameters:
        """The tensors' present values."""
        return {name: each.detach().numpy() for name, each in self.tensors.items()}

    def constant(self, values: Floats) -> Tensor:
        return torch.as_tensor(values, dtype=torch.float32)

    def linear(self, name: str, width: int, *inputs: Tensor) -> Tensor:
        outputs = torch.addmm(self.tensors[f"{name}.bias"], inputs[0], self.tensors[f"{name}.0"])
        for number, more in enumerate(inputs[1:], 1):
            outputs.addmm_(more, self.tensors[f"{name}.{number}"])
        return outputs

    def embed(self, ids: Ints) -> Tensor:
        # Each distinct id is looked up once, or the optimiser would sort a gradient ten times as long.
        is_used = np.bincount(ids.ravel()) > 0
        used = np.flatnonzero(is_used)
        row = np.empty(len(is_used), np.int64)
        row[used] = np.arange(len(used))
        embeddings = functional.embedding(torch.from_numpy(used), self.tensors[EMBEDDINGS], sparse=True)
        return self.gather(embeddings, row.take(ids))

    def relu(self, values: Tensor) -> Tensor:
        return values.relu()

    def dropout(self, values: Tensor, rate: float) -> Tensor:
        if self._random is None:
            return values
        # On a CPU, a mask from random bytes takes a quarter of the time of `functional.dropout`.
        draws = np.frombuffer(self._random.bytes(values.numel()), np.uint8).reshape(values.shape)
        return values * self.constant((draws >= int(256 * rate)) * np.float32(1 / (1 - rate)))

    def add(self, left: Tensor, right: Tensor) -> Tensor:
        return left + right

    def gather(self, values: Tensor, index: Ints, mask: Mask | None = None) -> Tensor:
        taken = values.index_select(0, torch.as_tensor(index.ravel(), dtype=torch.int64))
        if mask is not None:
            taken = taken * torch.from_numpy(mask.reshape(-1, 1))
        return taken.reshape(len(index), -1)

    def weighted_sum(self, values: Tensor, index: Ints, weights: Floats) -> Tensor:
        rows = torch.as_tensor(index, dtype=torch.int64)
        return functional.embedding_bag(rows, values, mode="sum", per_sample_weights=self.constant(weights))

    def softmax_pool(self, values: Tensor, scores: Tensor, first: Ints) -> Tensor:
        # The weights get no gradient: neighbours may learn from a form's cut, but not change it.
        weights = self.constant(softmax(scores.detach().numpy()[:, 0], first))
        rows, offsets = torch.arange(len(values)), torch.from_numpy(first[:-1])
        return functional.embedding_bag(rows, values, offsets, mode="sum", per_sample_weights=weights)

    def dot(self, left: Tensor, right: Tensor) -> Tensor:
        return (left * right).sum(dim=1, keepdim=True)
