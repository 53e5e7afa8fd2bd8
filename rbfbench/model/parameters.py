"""The order of a network's parameters in one flat vector."""

import math
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple, Self


class Layout(NamedTuple):
    """The slice of the flat vector that holds each array of a `Network`, empty if it has none."""

    centers: slice
    widths: slice
    weights: slice
    linear: slice
    bias: slice

    @classmethod
    def of(cls, shapes: Mapping[str, tuple[int, ...]]) -> Self:
        """From the shape of each array that there is."""
        ends = list(accumulate([math.prod(shapes.get(name, [0])) for name in cls._fields]))
        return cls(*map(slice, [0, *ends], ends))

    @property
    def size(self) -> int:
        return int(self.bias.stop)

    @property
    def coefficients(self) -> slice:
        """The parameters in which the outputs are linear: a matrix with a column per output."""
        return slice(self.weights.start, self.size)

    def first_tuned(self, strategy: int) -> int:
        """Strategy 1 tunes the coefficients, 2 the widths too, and 3 everything."""
        return int({1: self.weights, 2: self.widths, 3: self.centers}[strategy].start)
