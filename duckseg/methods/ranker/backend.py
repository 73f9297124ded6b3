"""The tensor operations that the network is written in, and their NumPy implementation for inference."""

from typing import Protocol, TypeVar

import numpy as np

from duckseg.util.arrays import Floats, Ints, Mask, softmax

Parameters = dict[str, Floats]
"""By name. A linear layer has `NAME.bias`, and a matrix `NAME.0`, `NAME.1`, ... for each of its inputs."""
EMBEDDINGS = "shapes"
"""The name of the embedding table among the parameters."""
Tensor = TypeVar("Tensor")


class Backend(Protocol[Tensor]):
    """Tensors are matrices with a row for each item. Indices and masks are always NumPy arrays."""

    def constant(self, values: Floats) -> Tensor: ...

    def linear(self, name: str, width: int, *inputs: Tensor) -> Tensor:
        """A linear layer with `width` outputs over the concatenation of the inputs."""

    def embed(self, ids: Ints) -> Tensor:
        """For each row of ids, the concatenation of their embeddings."""

    def relu(self, values: Tensor) -> Tensor: ...

    def dropout(self, values: Tensor, rate: float) -> Tensor: ...

    def add(self, left: Tensor, right: Tensor) -> Tensor: ...

    def gather(self, values: Tensor, index: Ints, mask: Mask | None = None) -> Tensor:
        """For each row of the index, the concatenation of those rows, with zeros where the mask is false."""

    def weighted_sum(self, values: Tensor, index: Ints, weights: Floats) -> Tensor:
        """For each row of the index, the sum of those rows, each times its weight."""

    def softmax_pool(self, values: Tensor, scores: Tensor, first: Ints) -> Tensor:
        """The mean of the rows `first[i]:first[i + 1]`, weighted by the softmax of their scores."""

    def dot(self, left: Tensor, right: Tensor) -> Tensor:
        """The dot product of each pair of rows, as one column."""


class NumpyBackend:
    """A `Backend` with no gradients and no dropout."""

    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters

    def constant(self, values: Floats) -> Floats:
        return values

    def linear(self, name: str, width: int, *inputs: Floats) -> Floats:
        outputs = inputs[0] @ self.parameters[f"{name}.0"]
        for number, more in enumerate(inputs[1:], 1):
            outputs += more @ self.parameters[f"{name}.{number}"]
        outputs += self.parameters[f"{name}.bias"]
        return outputs

    def embed(self, ids: Ints) -> Floats:
        return self.parameters[EMBEDDINGS].take(ids, axis=0).reshape(len(ids), -1)

    def relu(self, values: Floats) -> Floats:
        return np.maximum(values, 0)

    def dropout(self, values: Floats, rate: float) -> Floats:
        return values

    def add(self, left: Floats, right: Floats) -> Floats:
        return left + right

    def gather(self, values: Floats, index: Ints, mask: Mask | None = None) -> Floats:
        taken = values.take(index, axis=0)
        if mask is not None:
            taken.reshape(index.size, -1)[np.flatnonzero(~mask)] = 0
        return taken.reshape(len(index), -1)

    def weighted_sum(self, values: Floats, index: Ints, weights: Floats) -> Floats:
        return (weights[:, None] @ values.take(index, axis=0))[:, 0]

    def softmax_pool(self, values: Floats, scores: Floats, first: Ints) -> Floats:
        weights, sizes = softmax(scores[:, 0], first), np.diff(first)
        totals = values[first[:-1]] * weights[first[:-1], None]
        # `reduceat` over rows is several times slower than this.
        for place in range(1, sizes.max()):
            longer = np.flatnonzero(sizes > place)
            rows = first[longer] + place
            totals[longer] += values[rows] * weights[rows, None]
        return totals

    def dot(self, left: Floats, right: Floats) -> Floats:
        products: Floats = np.einsum("ij,ij->i", left, right)[:, None]
        return products
