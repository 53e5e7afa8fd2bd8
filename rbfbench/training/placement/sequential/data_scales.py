"""The few measurements of the data from which a sequential learner takes its defaults."""

import math
from dataclasses import dataclass

import numpy as np

from rbfbench.core.arrays import Floats

MEASURED_ROWS = 8192
_COVERED_ROWS = 1024


def measured_rows(seen: int) -> int:
    """How many leading rows are measured: a power of two, so that a stream reaches the defaults
    of a single pass by starting over a few times, at twice the cost at most."""
    return min(MEASURED_ROWS, 1 << (seen.bit_length() - 1))


@dataclass(frozen=True)
class DataScales:
    """Sizes and distances measured on the leading rows."""

    rows: int
    inputs: int
    outputs: int
    spread: float  # RMS distance of the inputs from their mean
    variation: float  # RMS distance of the targets from their mean, or a tenth of their size
    drifts: bool  # the inputs move as the rows go by, so later ones will be new
    _points: Floats

    @classmethod
    def of(cls, x: Floats, y: Floats) -> "DataScales":
        rows = measured_rows(len(x))
        x, y = x[:rows] - x[0], y[:rows]
        spread, size = _rms(x - x.mean(axis=0)) or 1.0, _rms(y) or 1.0
        # With no bias, the units must build the targets' mean too.
        variation = max(_rms(y - y.mean(axis=0)), size / 10)
        drifts = _rms(x[: rows // 2 + 1].mean(axis=0, keepdims=True) - x.mean(axis=0)) > spread / 2
        points = x[:: math.ceil(rows / _COVERED_ROWS)]
        return cls(rows, x.shape[1], y.shape[1], spread, variation, drifts, points)

    def spacing(self, units: int) -> float:
        """The distance within which that many well-spread units have every input, found by taking
        the farthest point next. With fewer distinct inputs, half the least distance between two."""
        squares = np.full(len(self._points), np.inf)
        farthest, radius = 0, self.spread
        for _ in range(units):
            offsets = self._points - self._points[farthest]
            squares = np.minimum(squares, np.einsum("ij,ij->i", offsets, offsets))
            farthest = int(squares.argmax())
            if squares[farthest] == 0:
                return radius / 2
            radius = math.sqrt(squares[farthest])
        return radius


def _rms(rows: Floats) -> float:
    return float(np.linalg.norm(rows)) / math.sqrt(len(rows))
