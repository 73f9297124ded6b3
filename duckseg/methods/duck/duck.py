"""DUCK with log-linear weights.

score = bias[prefix] + bias[suffix] + sum over levels and witnesses of weight[level, affix] * log(1 + count)
"""

from collections.abc import Mapping

import numpy as np

from duckseg.candidates.affixes import Affixes
from duckseg.candidates.vocabulary import Batch
from duckseg.context.levels import LEVELS
from duckseg.context.witnesses import Witnesses, evidence_for
from duckseg.util.arrays import Floats, Ints, Mask, softmax, sums, take_rows

ROWS = (*LEVELS, "bias")
"""Weights are a matrix with these rows and a column for each of `Affixes.slots`."""
UNTRAINED = 0.5
# Policies, set by hand.
_FIRST_STEP = 0.15
_LAST_STEP = 0.005
_STEP_DECAY = 10.0
_ROW_LEARNING_RATE = np.array([[0.07 if row == "language" else 1.0] for row in ROWS])
"""The language's counts are far larger than a corpus's, so its weights must move in smaller steps."""
_OWN_SPREAD = 0.7
"""How far one affix's weight is expected to stray from the others of its row."""

NamedWeights = dict[str, dict[str, float]]


def untrained_weights(affixes: Affixes) -> Floats:
    """The paper's starting point: 0.5 for every level and affix."""
    return np.full((len(ROWS), len(affixes.slots)), UNTRAINED)


def named(weights: Floats, affixes: Affixes) -> NamedWeights:
    """Weights by row and affix, which outlive a change to the affix lists."""
    return {
        row: dict(zip(affixes.slots, values, strict=True))
        for row, values in zip(ROWS, weights.tolist(), strict=True)
    }


def matrix(weights: NamedWeights, affixes: Affixes, missing: float = UNTRAINED) -> Floats:
    """The inverse of `named`. A weight that is not named gets `missing`."""
    return np.array([[weights.get(row, {}).get(slot, missing) for slot in affixes.slots] for row in ROWS])


class Duck:
    """The evidence for a batch of tokens, ready to be scored under any weights."""

    def __init__(self, batch: Batch, witnesses: Mapping[str, Witnesses]) -> None:
        self.batch = batch
        self.evidence = evidence_for(batch, witnesses)
        self._prefix = batch.vocabulary.prefix_slot[batch.candidate]
        self._suffix = batch.vocabulary.suffix_slot[batch.candidate]

    def take(self, tokens: Ints) -> "Duck":
        """The same evidence for only these of the batch's tokens."""
        part = Duck(Batch(self.batch.vocabulary, self.batch.form[tokens]), {})
        positions = take_rows(self.batch.first, tokens)[0]
        part.evidence = {level: evidence.take(positions) for level, evidence in self.evidence.items()}
        return part

    def scores(self, weights: Floats) -> Floats:
        """Each candidate's logit."""
        scores: Floats = weights[-1][self._prefix] + weights[-1][self._suffix]
        for level, evidence in self.evidence.items():
            scores += evidence.scores(weights[ROWS.index(level)])
        return scores

    def probabilities(self, weights: Floats) -> Floats:
        return softmax(self.scores(weights), self.batch.first)

    def gradient(self, residuals: Floats) -> Floats:
        """The transpose of `scores`."""
        slots = len(self.batch.vocabulary.affixes.slots)
        gradient = np.zeros((len(ROWS), slots))
        gradient[-1] = sums(self._prefix, residuals, slots) + sums(self._suffix, residuals, slots)
        for level, evidence in self.evidence.items():
            gradient[ROWS.index(level)] = evidence.gradient(residuals, slots)
        return gradient

    def residuals(self, probabilities: Floats, choices: Ints) -> Floats:
        """The gradient of the choices' log-likelihood in each score. A choice of -1 teaches nothing."""
        known = choices >= 0
        residuals: Floats = -probabilities * known[self.batch.token]
        residuals[(self.batch.first[:-1] + choices)[known]] += 1
        return residuals

    def step(self, weights: Floats, choices: Ints) -> Floats:
        """The weight update for one decision: a gradient step of bounded length, however many tokens.

        Steps shorten as the weights leave 0.5. Untrained weights then learn quickly, while fitted ones
        survive a queue that shows nothing but hard tokens.
        """
        residuals = self.residuals(self.probabilities(weights), choices)
        gradient = _ROW_LEARNING_RATE * self.gradient(residuals) / max(1, int((choices >= 0).sum()))
        learnt = float(((weights[-1] - UNTRAINED) ** 2).sum())
        length = _LAST_STEP + (_FIRST_STEP - _LAST_STEP) * np.exp(-learnt / _STEP_DECAY)
        step: Floats = gradient * length / max(1.0, float(np.linalg.norm(gradient)))
        return step

    def bias(self, position: int, weights: Floats) -> float:
        """The part of one candidate's score that comes from its affixes alone."""
        return float(weights[-1][self._prefix[position]] + weights[-1][self._suffix[position]])


def fit(duck: Duck, choices: Ints, start: Floats, positive: Mask | bool = False) -> Floats:
    """The weights that best explain the choices, held towards `start` where there is little evidence."""
    known = choices >= 0
    targets = np.zeros(duck.batch.first[-1])
    targets[(duck.batch.first[:-1] + choices)[known]] = 1
    return fit_targets(duck, targets, start, positive)


def fit_targets(duck: Duck, targets: Floats, start: Floats, positive: Mask | bool = False) -> Floats:
    """`fit` for a probability on each candidate. A token whose targets are all zero teaches nothing.

    Each row's prefixes also move together, and so do its suffixes: a rare one follows the common ones.
    The weights marked `positive` pass through a softplus, which keeps them so.
    """
    from scipy.optimize import minimize  # Slow to import, and scoring never needs it.

    affixes = duck.batch.vocabulary.affixes
    is_suffix = np.arange(len(affixes.slots)) >= len(affixes.prefix_slots)
    spread = np.vstack([_OWN_SPREAD * np.eye(len(is_suffix)), is_suffix, ~is_suffix])
    mass = sums(duck.batch.token, targets)[duck.batch.token]
    # Common affixes are thousands of times more curved than rare ones; unscaled, the search crawls.
    scale = 1 / np.sqrt(1 + duck.gradient(mass * 0.05) @ (spread**2).T)

    def weights_at(flat: Floats) -> Floats:
        free = start + (flat.reshape(scale.shape) * scale) @ spread
        weights: Floats = np.where(positive, np.logaddexp(0, free), free)
        return weights

    def loss(flat: Floats) -> tuple[float, Floats]:
        moves, weights = flat.reshape(scale.shape) * scale, weights_at(flat)
        probabilities = duck.probabilities(weights)
        pull = duck.gradient(targets - mass * probabilities)
        gradient = moves - (pull * np.where(positive, 1 - np.exp(-np.abs(weights)), 1)) @ spread.T
        return (moves**2).sum() / 2 - targets @ np.log(probabilities + 1e-300), (gradient * scale).ravel()

    options = {"maxiter": 150, "ftol": 1e-6, "maxcor": 20}
    return weights_at(minimize(loss, np.zeros(scale.size), jac=True, method="L-BFGS-B", options=options).x)
