"""The numbers that training sees."""

from dataclasses import dataclass, replace

import numpy as np

from rbfbench.core.arrays import Floats, Ints


@dataclass(frozen=True)
class Samples:
    """Encoded, scaled and finite training rows, as C-contiguous float64."""

    x: Floats  # (rows, inputs)
    y: Floats  # (rows, outputs); one-hot for classes
    classification: bool = False
    groups: Ints | None = None  # rows of one group stay on one side of any split
    order: Ints | None = None  # ranks; the last rows by rank are the ones held out

    def __len__(self) -> int:
        return len(self.x)

    def spreads(self) -> Floats:
        """Each input's standard deviation, raised where a few rows lie far out; 0 if constant."""
        extent = np.ptp(self.x, axis=0)
        return np.maximum(self.x.std(axis=0), 0.15 * extent) * (extent > 0)

    def take(self, rows: Ints) -> "Samples":
        return replace(
            self,
            x=self.x[rows],
            y=self.y[rows],
            groups=None if self.groups is None else self.groups[rows],
            order=None if self.order is None else self.order[rows],
        )

    def at_most(self, rows: int, rng: np.random.Generator) -> "Samples":
        """A random part of the rows, in their order."""
        if len(self) <= rows:
            return self
        return self.take(np.sort(rng.choice(len(self), rows, replace=False)))
