"""The network: a heavy pass for each distinct form, and a light one for each token in its sentence.

It is written once, over `Operations`. Training passes a subclass that also records gradients.
"""

from typing import NamedTuple

import numpy as np

from duckseg.methods.ranker.features import Features
from duckseg.methods.ranker.surroundings import WITNESS_COLUMNS
from duckseg.util.arrays import Floats, Ints, Mask, softmax

Parameters = dict[str, Floats]
_WIDE, _NARROW, _WORD, _SENTENCE = 160, 96, 48, 128
MATCH = 48
"""The length of the vectors by which a candidate is matched with its sentence."""


class Operations:
    def __init__(self, parameters: Parameters) -> None:
        self.parameters = parameters

    def linear(self, name: str, width: int, *inputs: Floats) -> Floats:
        """One layer over the inputs side by side."""
        outputs = inputs[0] @ self.parameters[f"{name}.0"]
        for number, more in enumerate(inputs[1:], 1):
            outputs += more @ self.parameters[f"{name}.{number}"]
        outputs += self.parameters[f"{name}.bias"]
        return outputs

    def embedded(self, shapes: Ints) -> Floats:
        return self.parameters["shapes"].take(shapes, axis=0).reshape(len(shapes), -1)

    def rectified(self, values: Floats) -> Floats:
        return np.maximum(values, 0)

    def thinned(self, values: Floats, share: float) -> Floats:
        """Dropout, which only training applies."""
        return values

    def added(self, left: Floats, right: Floats) -> Floats:
        return left + right

    def rows(self, values: Floats, index: Ints, is_present: Mask | None = None) -> Floats:
        """The rows at each row of the index, side by side, with zeros for those not present."""
        taken = values.take(index, axis=0)
        if is_present is not None:
            taken.reshape(index.size, -1)[np.flatnonzero(~is_present)] = 0
        return taken.reshape(len(index), -1)

    def averaged(self, values: Floats, shares: Floats, first: Ints) -> Floats:
        totals, sizes = values[first[:-1]] * shares[first[:-1], None], np.diff(first)
        # `reduceat` over rows is several times slower than this.
        for place in range(1, sizes.max()):
            longer = np.flatnonzero(sizes > place)
            rows = first[longer] + place
            totals[longer] += values[rows] * shares[rows, None]
        return totals

    def dot(self, left: Floats, right: Floats) -> Floats:
        products: Floats = np.einsum("ij,ij->i", left, right)[:, None]
        return products


class Encoded(NamedTuple):
    scores: Floats
    """For each candidate, its score out of context."""
    matches: Floats
    """For each candidate, what it looks for in the sentence."""
    trust: Floats
    """For each candidate, the weight of each of `Surroundings.witnesses`."""
    words: Floats
    """For each form, what it tells its neighbours."""


def blank(forms: int, candidates: int) -> Encoded:
    """Room for the encoding of this many forms and candidates. What stays unused takes no memory."""
    shapes = (candidates, 1), (candidates, MATCH), (candidates, WITNESS_COLUMNS), (forms, _WORD)
    return Encoded(*(np.empty(shape, np.float32) for shape in shapes))


def encode(do: Operations, features: Features) -> Encoded:
    first = features.first
    stems, comparisons = features.inputs()
    own = do.thinned(stems, 0.1), do.thinned(comparisons, 0.1), do.embedded(features.shapes)
    forms = do.linear("form", _WIDE, do.thinned(stems[first[:-1]], 0.1))
    form = np.repeat(np.arange(len(first) - 1), np.diff(first))
    hidden = do.rectified(do.added(do.linear("stem", _WIDE, *own), do.rows(forms, form)))
    hidden = do.rectified(do.linear("hidden", _NARROW, do.thinned(hidden, 0.15)))
    scores = do.linear("score", 1, hidden)
    words = do.linear("word", _WORD, do.averaged(hidden, softmax(scores[:, 0], first), first))
    return Encoded(
        scores, do.linear("match", MATCH, hidden), do.linear("trust", WITNESS_COLUMNS, hidden), words
    )


def sentences(do: Operations, words: Floats, neighbours: Ints, is_present: Mask, genre: Floats) -> Floats:
    """For each token, what the words around it offer to its candidates."""
    around = do.thinned(do.rows(words, neighbours, is_present), 0.2)
    hidden = do.rectified(do.linear("sentence", _SENTENCE, around, np.hstack([genre, is_present])))
    return do.linear("offer", MATCH, do.thinned(hidden, 0.2))


def in_context(
    do: Operations, encoded: Encoded, candidates: Ints, offers: Floats, token: Ints, witnesses: Floats
) -> Floats:
    """The score of each candidate of each token, as one column."""
    sentence = do.dot(do.rows(encoded.matches, candidates), do.rows(offers, token))
    document = do.dot(do.rows(encoded.trust, candidates), witnesses)
    return do.added(do.rows(encoded.scores, candidates), do.added(sentence, document))


def scaled(parameters: Parameters, factor: float) -> Parameters:
    """The parameters under which every score is this many times as large."""
    outputs = ("score.", "match.", "trust.")
    return {name: values * (factor if name.startswith(outputs) else 1) for name, values in parameters.items()}
