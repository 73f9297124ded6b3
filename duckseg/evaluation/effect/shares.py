"""A count out of a total, with its uncertainty."""

from dataclasses import dataclass
from math import sqrt

Z = 1.959964
"""Standard deviations to either side for a 95% interval."""


def wilson_interval(count: float, total: float) -> tuple[float, float]:
    """The 95% interval for `count / total`. Neither need be whole, and a total of 0 gives 0 to 1."""
    middle = (count + Z**2 / 2) / (total + Z**2)
    reach = Z * sqrt(count * (total - count) / (total or 1) + Z**2 / 4) / (total + Z**2)
    return max(0.0, middle - reach), min(1.0, middle + reach)


@dataclass(frozen=True)
class Share:
    count: int | float
    total: int
    low: float
    high: float
    """The ends of a 95% interval for `count / total`."""

    @classmethod
    def of(cls, count: int, total: int) -> "Share":
        """With Wilson's interval, which holds up at the small counts that exceptions have."""
        low, high = wilson_interval(count, total)
        return cls(count, total, round(low, 6), round(high, 6))

    @property
    def rate(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def percent(self) -> str:
        return f"{self.rate:.1%}"

    @property
    def interval(self) -> str:
        """The 95% interval as text, in percent."""
        return f"{100 * self.low:.1f}–{self.high:.1%}"
