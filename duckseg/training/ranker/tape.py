"""The network's operations with their gradients, and the optimiser that applies them."""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csc_array, csr_array

from duckseg.methods.ranker.features import SHAPE_BITS
from duckseg.methods.ranker.network import Operations, Parameters
from duckseg.util.arrays import Floats, Ints, Mask

_SHAPE_WIDTH = 8
_DECAY = 0.05
_SMALL_AT_FIRST = ("match", "trust", "offer")


def _scattered(index: Ints, rows: Floats, size: int) -> Floats:
    ones = np.ones(len(index), np.float32)
    totals: Floats = csc_array((ones, index, np.arange(len(index) + 1)), shape=(size, len(index))) @ rows
    return totals


class Tape(Operations):
    """Records one batch. Arrays are told apart by identity, and those that it did not make are constants."""

    def __init__(self, parameters: Parameters, random: np.random.Generator) -> None:
        super().__init__(parameters)
        self._random = random
        self._steps: dict[int, tuple[Floats, Callable[[Floats], None]]] = {}
        self._slopes: dict[int, Floats] = {}
        self.gradients: Parameters = {}
        self.shape_rows: Ints = np.zeros(0, np.int64)
        """The rows of the shape table that `gradients["shapes"]` is for."""

    def push(self, values: Floats, slope: Floats) -> None:
        """Adds to the loss's slope in an array."""
        self._slopes[id(values)] = self._slopes[id(values)] + slope if id(values) in self._slopes else slope

    def backward(self) -> None:
        for key, (_, step) in reversed(self._steps.items()):
            if key in self._slopes:
                step(self._slopes[key])
        self._steps.clear()  # They refer back to the tape, which would keep every batch alive.

    def _made(self, values: Floats, step: Callable[[Floats], None]) -> Floats:
        self._steps[id(values)] = values, step
        return values

    def linear(self, name: str, width: int, *inputs: Floats) -> Floats:
        if f"{name}.bias" not in self.parameters:
            spread = (0.3 if name in _SMALL_AT_FIRST else 1) / np.sqrt(sum(each.shape[1] for each in inputs))
            self.parameters[f"{name}.bias"] = np.zeros(width, np.float32)
            for number, each in enumerate(inputs):
                weights = self._random.normal(0, spread, (each.shape[1], width))
                self.parameters[f"{name}.{number}"] = weights.astype(np.float32)

        def step(slope: Floats) -> None:
            self.gradients[f"{name}.bias"] = slope.sum(axis=0)
            for number, each in enumerate(inputs):
                self.gradients[f"{name}.{number}"] = each.T @ slope
                if id(each) in self._steps:
                    self.push(each, slope @ self.parameters[f"{name}.{number}"].T)

        return self._made(super().linear(name, width, *inputs), step)

    def embedded(self, shapes: Ints) -> Floats:
        if "shapes" not in self.parameters:
            self.parameters["shapes"] = np.zeros((1 << SHAPE_BITS, _SHAPE_WIDTH), np.float32)

        def step(slope: Floats) -> None:
            is_used = np.bincount(shapes.ravel()) > 0
            self.shape_rows, row = np.flatnonzero(is_used), (np.cumsum(is_used) - 1)[shapes.ravel()]
            self.gradients["shapes"] = _scattered(row, slope.reshape(-1, _SHAPE_WIDTH), len(self.shape_rows))

        return self._made(super().embedded(shapes), step)

    def rectified(self, values: Floats) -> Floats:
        return self._made(super().rectified(values), lambda slope: self.push(values, slope * (values > 0)))

    def thinned(self, values: Floats, share: float) -> Floats:
        dice = np.frombuffer(self._random.bytes(values.size), np.uint8).reshape(values.shape)
        scale = (dice >= int(256 * share)) * np.float32(1 / (1 - share))
        if id(values) not in self._steps:
            return values * scale
        return self._made(values * scale, lambda slope: self.push(values, slope * scale))

    def added(self, left: Floats, right: Floats) -> Floats:
        def step(slope: Floats) -> None:
            self.push(left, slope)
            self.push(right, slope)

        return self._made(left + right, step)

    def rows(self, values: Floats, index: Ints, is_present: Mask | None = None) -> Floats:
        def step(slope: Floats) -> None:
            slope = slope.reshape(index.size, -1)
            if is_present is not None:
                slope = slope * is_present.reshape(-1, 1)
            self.push(values, _scattered(index.ravel(), slope, len(values)))

        return self._made(super().rows(values, index, is_present), step)

    def averaged(self, values: Floats, shares: Floats, first: Ints) -> Floats:
        """The shares count as constants: neighbours may learn from a form's cut, but not change it."""
        matrix = csr_array((shares, np.arange(len(shares)), first))
        return self._made(matrix @ values, lambda slope: self.push(values, matrix.T @ slope))

    def dot(self, left: Floats, right: Floats) -> Floats:
        def step(slope: Floats) -> None:
            self.push(left, slope * right)
            self.push(right, slope * left)

        return self._made(super().dot(left, right), step)


class Optimiser:
    """AdamW for the layers, and Adagrad for the rows of the shape table that a batch has touched."""

    def __init__(self, shape_pace: float) -> None:
        self._shape_pace = shape_pace
        self._shape_squares = np.full(1 << SHAPE_BITS, 1e-3, np.float32)
        self._moments: dict[str, tuple[Floats, Floats]] = {}
        self._steps = 0

    def step(self, tape: Tape, pace: float) -> None:
        self._steps += 1
        slope, rows = tape.gradients.pop("shapes"), tape.shape_rows
        self._shape_squares[rows] += (slope * slope).mean(axis=1)
        tape.parameters["shapes"][rows] -= self._shape_pace * slope / np.sqrt(self._shape_squares[rows, None])
        unbiased = pace * (1 - 0.99**self._steps) ** 0.5 / (1 - 0.9**self._steps)
        for name, slope in tape.gradients.items():
            if name not in self._moments:
                self._moments[name] = np.zeros_like(slope), np.zeros_like(slope)
            mean, square = self._moments[name]
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope * slope + 1e-16 - square)
            tape.parameters[name] *= 1 - pace * _DECAY
            tape.parameters[name] -= unbiased * mean / np.sqrt(square)
