"""Fits a blend to gold."""

from collections.abc import Container
from dataclasses import dataclass

import numpy as np

from duckseg.methods.ranker.blend import WEIGHTS, Blend, Signals
from duckseg.util.arrays import Floats, Ints, Mask, softmax, sums

_FOLDS = 4
_LEAST_GOLD = 20
_BOUNDS = {"prior": (0.7, 1.1), "duck": (0.05, 0.3), "document": (1.8, 8.0), "agreement": (2.7, 8.0)}
"""Whatever the gold, the network and DUCK keep their say, and one vote in a document or two elsewhere win."""
_HOLD = {"prior": 200.0, "duck": 200.0}
_USUAL_HOLD = 2.0
"""How strongly a weight is held to where it started: one over the variance that it is allowed."""


@dataclass(frozen=True)
class Refit:
    blend: Blend
    """The new blend if it was kept, or else the old one."""
    kept: bool
    before: float
    """The old blend's mean log loss on the gold. Lower is better."""
    after: float
    """The same for new blends, each on documents that it was not fitted on."""


def refit(blend: Blend, signals: Signals, choices: Ints, document: Ints) -> Refit:
    """`choices` has each token's gold candidate, or -1; `document` has a number for its document."""
    is_gold = (choices >= 0) & (signals.batch.sizes > 1)
    if not is_gold.any():
        return Refit(blend, False, 0.0, 0.0)
    before = float(losses(blend, signals, choices)[is_gold].mean())
    documents = np.unique(document[is_gold])
    if len(documents) < 2 or is_gold.sum() < _LEAST_GOLD:
        return Refit(blend, False, before, before)
    fold = np.searchsorted(documents, document) % _FOLDS
    held_out = np.zeros(len(choices))
    for number in range(min(_FOLDS, len(documents))):
        trial = fit(blend, signals, choices, is_gold & (fold != number))
        held_out[fold == number] = losses(trial, signals, choices)[fold == number]
    after = float(held_out[is_gold].mean())
    kept = after < before
    return Refit(fit(blend, signals, choices, is_gold) if kept else blend, kept, before, after)


def losses(blend: Blend, signals: Signals, choices: Ints) -> Floats:
    first = signals.batch.first
    chosen = softmax(blend.scores(signals), first)[first[:-1] + np.maximum(choices, 0)]
    surprise: Floats = -np.log(chosen + 1e-12)
    return surprise


def fit(
    start: Blend, signals: Signals, choices: Ints, is_used: Mask, only: Container[str] | None = None
) -> Blend:
    """The blend that best explains the choices of the tokens in use. `only` names what may move."""
    from scipy.optimize import minimize  # Slow to import, and scoring never needs it.

    batch, terms = signals.batch, signals.terms()
    slots = batch.vocabulary.affixes.slots
    prefix, suffix = (
        batch.vocabulary.prefix_slot[batch.candidate],
        batch.vocabulary.suffix_slot[batch.candidate],
    )
    chosen = (batch.first[:-1] + choices)[is_used]
    origin = np.array([*start.weights, *(start.affixes.get(slot, 0.0) for slot in slots)])
    hold = np.array([_HOLD.get(name, _USUAL_HOLD) for name in (*WEIGHTS, *slots)])

    def loss(values: Floats) -> tuple[float, Floats]:
        weights, affixes = np.split(values, [len(WEIGHTS)])
        probabilities = softmax(weights @ terms + affixes[prefix] + affixes[suffix], batch.first)
        excess = probabilities * is_used[batch.token]
        excess[chosen] -= 1
        slope = np.concatenate(
            [terms @ excess, sums(prefix, excess, len(slots)) + sums(suffix, excess, len(slots))]
        )
        moves = values - origin
        return hold @ moves**2 / 2 - np.log(probabilities[chosen] + 1e-300).sum(), slope + hold * moves

    limits = [*(_BOUNDS.get(name, (0.0, 8.0)) for name in WEIGHTS), *[(-12.0, 12.0)] * len(slots)]
    bounds = [
        limit if only is None or name in only else (value, value)
        for name, limit, value in zip((*WEIGHTS, *slots), limits, origin, strict=True)
    ]
    values = minimize(loss, origin, jac=True, method="L-BFGS-B", bounds=bounds).x.round(3).tolist()
    affixes = {slot: term for slot, term in zip(slots, values[len(WEIGHTS) :], strict=True) if term}
    return Blend(**dict(zip(WEIGHTS, values, strict=False)), affixes=affixes)
