"""The statistics of an audit: how to share out a stratified sample, and what it says."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from duckseg.evaluation.effect.shares import wilson_interval
from duckseg.messages import Message

_LEAST_IN_A_STRATUM = 10
_FEW_ERRORS = 3.5


class Tally(NamedTuple):
    """One stratum of an audit: its size, how many of its tokens were asked, and how many were wrong."""

    tokens: int
    """The size of the stratum."""
    asked: int
    errors: int


class Estimate(NamedTuple):
    """An accuracy with its 95% confidence interval."""

    accuracy: float
    low: float
    high: float

    def _written(self, share: float) -> str:
        """With no more decimals than the interval's width can bear."""
        width = self.high - self.low
        return f"{share:.{2 if width < 0.02 else 1}%}"

    @property
    def point(self) -> str:
        """The accuracy, written as a percentage."""
        return self._written(self.accuracy)

    @property
    def interval(self) -> str:
        """The interval, written as percentages."""
        if self.low < self.high:
            return Message("{low} to {high}", low=self._written(self.low), high=self._written(self.high))
        return Message("exact")


def allocate(sizes: Mapping[str, int], sample: int) -> dict[str, int]:
    """Shares a sample among strata in proportion to size, after a few for each so that none goes unseen."""
    least = min(_LEAST_IN_A_STRATUM, max(1, sample // max(len(sizes), 1)))
    shares = {stratum: min(size, least) for stratum, size in sizes.items()}
    for _ in range(min(sample, sum(sizes.values())) - sum(shares.values())):
        shares[max(sizes, key=lambda stratum: sizes[stratum] / (shares[stratum] + 1))] += 1
    return shares


def estimate(tallies: Iterable[Tally]) -> Estimate:
    """The stratified mean, with Wilson's interval at the effective sample size.

    That size is the smaller of Kish's, from the design alone, and the one from the observed variance.
    The second would collapse by itself, as Wald's interval does, when a large stratum shows no error.
    """
    tokens, asked, errors = np.array(list(tallies), float).T
    weights, rates = tokens / tokens.sum(), errors / asked
    rate = min(1.0, float(weights @ rates))
    spreads = weights**2 * (1 - asked / tokens) / asked
    if not spreads.any():
        return Estimate(1 - rate, 1 - rate, 1 - rate)
    observed = spreads @ (rates * (1 - rates)) / (rate * (1 - rate)) if 0 < rate < 1 else 0
    least, most = _interval(rate, float(1 / max(spreads.sum(), observed)))
    return Estimate(1 - rate, 1 - most, 1 - least)


def _interval(rate: float, size: float) -> tuple[float, float]:
    """Wilson's, with a Poisson bound for very few errors, where his is too near (Brown, Cai and DasGupta)."""
    from scipy.special import gammaincinv  # Slow to import, and only finishing an audit needs it.

    errors = rate * size
    least, most = wilson_interval(errors, size)
    if errors <= _FEW_ERRORS:
        least = min(least, float(gammaincinv(errors, 0.05)) / size) if errors else 0
    return least, most
