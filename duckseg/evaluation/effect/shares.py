"""A count out of a total, with its uncertainty."""

from dataclasses import dataclass
from math import sqrt

Z = 1.959964
"""Standard deviations to either side for a 95% interval."""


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
        middle = (count + Z**2 / 2) / (total + Z**2)
        reach = Z * sqrt(count * (total - count) / max(total, 1) + Z**2 / 4) / (total + Z**2)
        return cls(count, total, round(max(0.0, middle - reach), 6), round(min(1.0, middle + reach), 6))

    @property
    def rate(self) -> float:
        return self.count / self.total if self.total else 0.0

    @property
    def percent(self) -> str:
        return f"{self.rate:.1%}"

    @property
    def interval(self) -> str:
        return f"{100 * self.low:.1f}–{self.high:.1%}"
