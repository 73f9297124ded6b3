"""The reranker as a value: its weights, and the candidates that it has learnt."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from duckseg.text.document import Cuts
from duckseg.util.arrays import Floats, Keys, sums
from duckseg.util.files import Files, arrays_file, arrays_in, json_file
from duckseg.util.hashing import KeyFilter


@dataclass(frozen=True, eq=False)
class Reranker:
    """A log-linear layer over the ranker's prior. With all at their defaults it changes nothing."""

    weights: Mapping[str, float] = field(default_factory=dict)
    """Of the numeric features, by their names in `features`. One that is missing is 0."""
    keys: Keys = field(default_factory=lambda: np.zeros(0, np.uint64))
    """The hashes of the indicator features that have a weight, sorted."""
    values: Floats = field(default_factory=lambda: np.zeros(0, np.float32))
    """Their weights."""
    prefixes: tuple[str, ...] = ()
    """Learnt prefixes, with `|` between the pieces of a chain."""
    suffixes: tuple[str, ...] = ()
    cuts: Mapping[str, Sequence[Cuts]] = field(default_factory=dict)
    """By form, cuts that people gave it and the affix lists do not allow."""

    def numeric_weights(self, names: Sequence[str]) -> Floats:
        return np.array([self.weights.get(name, 0.0) for name in names])

    def indicator_weights(self, keys: Keys) -> Floats:
        """The weight of each key, and 0 for one that has none."""
        weights = np.zeros(keys.shape, np.float32)
        # Most keys have none, and ruling those out by their high bits is ten times as fast as a search.
        maybe = np.flatnonzero(self._filter.may_hold(keys))
        wanted = keys.take(maybe)
        at = np.minimum(self.keys.searchsorted(wanted), len(self.keys) - 1)
        weights.put(maybe, np.where(self.keys[at] == wanted, self.values[at], 0))
        return weights

    @cached_property
    def _filter(self) -> KeyFilter:
        return KeyFilter(self.keys)

    def moved_by(self, weights: Mapping[str, float], keys: Keys, values: Floats) -> "Reranker":
        """With these changes added to its weights."""
        merged, index = np.unique(np.append(self.keys, keys), return_inverse=True)
        numeric = {**self.weights}
        for name, change in weights.items():
            numeric[name] = round(numeric.get(name, 0.0) + change, 4)
        totals = sums(index, np.append(self.values, values), len(merged)).astype(np.float32)
        return replace(self, weights=numeric, keys=merged, values=totals)

    def files(self) -> Files:
        learnt = {"prefixes": self.prefixes, "suffixes": self.suffixes, "cuts": self.cuts}
        return {
            "reranker.json": json_file({"weights": self.weights, **learnt}),
            "reranker.npz": arrays_file({"keys": self.keys, "values": self.values}),
        }

    @classmethod
    def read(cls, files: Files) -> "Reranker":
        stored, arrays = json.loads(files["reranker.json"]), arrays_in(files["reranker.npz"])
        return cls(
            {name: float(weight) for name, weight in stored["weights"].items()},
            arrays["keys"],
            arrays["values"],
            tuple(stored["prefixes"]),
            tuple(stored["suffixes"]),
            {form: list(map(tuple, cuts)) for form, cuts in stored["cuts"].items()},
        )
