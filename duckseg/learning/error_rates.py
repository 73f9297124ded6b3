"""How likely a first suggestion is to be wrong, going by how often people have overruled such suggestions.

The model's own doubt is too low on text unlike its training text, and is nil where the right cut is no
candidate. So the *risk* is a Bayesian logistic regression on that doubt, whose spread gives a range too.
"""

from dataclasses import dataclass, field

import numpy as np

from duckseg.util.arrays import Floats, Mask

# Policies, set by hand from the dev files.
_LEAST_DOUBT = 3e-4
_TYPICAL_LOG_ODDS = -3.0
_FAMILIAR_DOUBT, _UNFAMILIAR_DOUBT = 0.01, 0.026
"""The ranker's mean doubt about the words of a text like its training text, and of one quite unlike it."""
_SHORT_TEXT = 100
OVERSTATED_ODDS = {"rabbinic": 4.0}
"""That ranker doubts many a right answer, so that its sure ones hold under any project's conventions."""
# Log odds at the typical doubt; their slope in the doubt; what a form unknown to training adds.
# Then the same three, for what an unfamiliar text adds to each.
# Last, what a second opinion that differs adds to the log odds and to their slope.
_MEAN = np.array([-2.6, 0.85, 0.25, 0.75, -0.25, -0.15, 0.3, -0.3])
_DEVIATION = np.array([0.4, 0.08, 0.3, 0.6, 0.08, 0.3, 1.0, 0.15])
_MISFIT = 0.15
"""The spread that no number of decisions removes, since the curve's shape is only roughly right."""
_CLUSTER = 2.0
"""Errors come by the word, about this many at a time, which widens the chance variation."""
_NINE_IN_TEN = 1.645


def unfamiliarity(doubts: Floats) -> float:
    """From 0 for a document like the training text to 1 for one unlike it, given the ranker's doubts."""
    mean = (doubts.sum() + _SHORT_TEXT * _FAMILIAR_DOUBT) / (len(doubts) + _SHORT_TEXT)
    return float(np.clip((mean - _FAMILIAR_DOUBT) / (_UNFAMILIAR_DOUBT - _FAMILIAR_DOUBT), 0, 1))


def predictors(
    doubt: Floats, is_unknown: Mask, unfamiliar: Floats, is_contested: Mask | bool = False
) -> Floats:
    """A row for each token, given the model's doubt about it and its document's `unfamiliarity`.

    A token is *contested* if a second opinion differs from the suggestion.
    """
    doubt = doubt.clip(_LEAST_DOUBT, 1 - _LEAST_DOUBT)
    own = np.array([np.ones(len(doubt)), np.log(doubt / (1 - doubt)) - _TYPICAL_LOG_ODDS, is_unknown - 0.5])
    return np.vstack([own, own * unfamiliar, own[:2] * is_contested]).T


@dataclass(frozen=True, eq=False)
class ErrorRates:
    """The posterior over the regression's weights. By default, the prior."""

    mean: Floats = field(default_factory=_MEAN.copy)
    covariance: Floats = field(default_factory=lambda: np.diag(_DEVIATION**2))

    @classmethod
    def fit(cls, rows: Floats, is_wrong: Mask, importance: Floats) -> "ErrorRates":
        """Laplace's approximation, given `predictors` for suggestions that people have checked."""
        from scipy.optimize import minimize  # Slow to import, and scoring never needs it.

        def loss(weights: Floats) -> tuple[float, Floats]:
            log_odds, pull = rows @ weights, (weights - _MEAN) / _DEVIATION**2
            value = (
                importance @ (np.logaddexp(0, log_odds) - is_wrong * log_odds) + pull @ (weights - _MEAN) / 2
            )
            return value, pull + (importance * (cls(weights).risk(rows) - is_wrong)) @ rows

        mean = minimize(loss, _MEAN, jac=True).x
        risk = cls(mean).risk(rows)
        precision = (rows.T * (importance * risk * (1 - risk))) @ rows + np.diag(_DEVIATION**-2)
        return cls(mean, np.linalg.inv(precision))

    def risk(self, rows: Floats) -> Floats:
        """The probability that each token's first suggestion is wrong, given its `predictors`."""
        risk: Floats = 1 / (1 + np.exp(-rows @ self.mean))
        return risk

    def spread(self, rows: Floats) -> float:
        """The standard deviation of the log of these tokens' summed risk."""
        risk = self.risk(rows)
        gradient = (risk * (1 - risk)) @ rows / max(float(risk.sum()), 1e-9)
        return float(np.sqrt(gradient @ self.covariance @ gradient + _MISFIT**2))


def likely_range(errors: float, spread: float) -> tuple[float, float]:
    """Where the true number of errors lies nine times in ten, given the expected number and its `spread`."""
    chance = _NINE_IN_TEN * np.sqrt(_CLUSTER * errors)
    below, above = errors * -np.expm1(-_NINE_IN_TEN * spread), errors * np.expm1(_NINE_IN_TEN * spread)
    return max(0.0, float(errors - np.hypot(below, chance))), float(errors + np.hypot(above, chance))
