"""A measured value with its confidence interval."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Measurement:
    """A value, the ends of its interval, its standard error and the number of runs behind it."""

    value: float
    low: float
    high: float
    error: float = 0.0
    runs: int = 1

    @classmethod
    def exact(cls, value: float) -> "Measurement":
        """A count, or the value of a single run: it has no interval."""
        return cls(float(value), float(value), float(value))

    def exp(self) -> "Measurement":
        """From an estimate of a logarithm, that of the quantity itself."""
        value, low, high = np.exp([self.value, self.low, self.high]).tolist()
        return Measurement(value, low, high, value * self.error, self.runs)

    def within(self, low: float, high: float) -> bool:
        return low <= self.low and self.high <= high

    def overlaps(self, low: float, high: float) -> bool:
        return low <= self.high and self.low <= high

    def __str__(self) -> str:
        from rbfbench.report.formatting import (
            same_precision,  # here, since `rbfbench list` needs no pandas
        )

        value, low, high = same_precision([self.value, self.low, self.high], digits=3)
        return value if self.runs == 1 else f"{value} ({low} to {high})"
