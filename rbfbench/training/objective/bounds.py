"""The box that a network's parameters are searched in."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from pydantic import model_validator

from rbfbench.core.arrays import Floats
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Range, Settings
from rbfbench.model.network import Network


class Bounds(Settings):
    """The ranges of the parameters as [low, high], in scaled units. Every optimizer obeys them."""

    centers: Range | None = None
    """The range of the centers. By default it is each input's range in the data, which a
    gradient-based optimizer with a penalty extends by half on each side. If your range starts at
    -0.5 or above, a table's default `dataset.scale` becomes `minmax`."""
    widths: Range | None = None
    """The range of the widths. By default it is from 1/100 of the diagonal of the inputs' bounding
    box to all of it. For N units and K inputs, population optimizers and plugins stop at 1/N^(1/K)
    of the diagonal."""
    weights: Range | Literal["free"] | None = None
    """The range of the weights, the bias and any linear term. By default exact solves and
    gradient-based optimizers have no limit, while population optimizers and plugins search a range
    derived from the targets. `free` lets them leave that range."""
    all: Range | None = None
    """The range of all parameters of a sigmoid network: its slopes, thresholds and weights."""

    @model_validator(mode="after")
    def _positive_widths(self) -> Self:
        if self.widths is not None and self.widths[0] <= 0:
            raise ValueError("widths must be above 0; start them at a small number such as 0.01")
        return self

    def given(self, group: str) -> tuple[float, float] | None:
        """The range that the user set for one of a network's arrays."""
        ends = getattr(self, group if group in ("centers", "widths") else "weights")
        return None if ends == "free" else ends or self.all

    @property
    def miss_standardized_data(self) -> bool:
        """Whether the centers' range leaves out the lower third or more of standardized inputs."""
        return self.centers is not None and self.centers[0] >= -0.5


@dataclass(frozen=True)
class Box:
    """A range per parameter. Its two ends may be equal."""

    low: Floats
    high: Floats

    def __getitem__(self, part: slice) -> "Box":
        return Box(self.low[part], self.high[part])

    @property
    def span(self) -> Floats:
        return self.high - self.low

    def clip(self, points: Floats) -> Floats:
        return np.minimum(np.maximum(points, self.low), self.high)

    def draw(self, rng: np.random.Generator, count: int) -> Floats:
        return rng.uniform(self.low, self.high, (count, len(self.low)))


def _typical_ranges(network: Network, samples: Samples) -> dict[str, tuple[Floats, Floats]]:
    low, high = samples.x_statistics.low, samples.x_statistics.high
    diagonal = np.asarray(np.linalg.norm(high - low) or 1.0)
    extent = np.where(high > low, high - low, diagonal)
    y_low, y_high = samples.y.min(axis=0), samples.y.max(axis=0)
    y_span = np.where(y_high > y_low, y_high - y_low, 1.0)
    reach = 2 * (y_span if network.bias is not None else np.maximum(abs(y_low), abs(y_high)))
    ranges = {"weights": (-reach, reach), "bias": (y_low - y_span, y_high + y_span)}
    ranges["linear"] = -reach / extent[:, None], reach / extent[:, None]
    if network.normalized:
        ranges["weights"] = ranges["bias"]
    if not network.basis_function.radial:
        slope = 50 / extent
        threshold = slope @ np.maximum(abs(low), abs(high))
        return {**ranges, "centers": (-slope, slope), "widths": (-threshold, threshold)}
    size = extent * np.sqrt(len(extent)) if network.widths.shape[1] > 1 else diagonal
    return {**ranges, "centers": (low, high), "widths": (size / 100, size)}


def _roomier(name: str, low: Floats, high: Floats) -> tuple[Floats, Floats]:
    """Wide units outside the data draw its trends best, once a penalty tames their weights."""
    return (low, 3 * high) if name == "widths" else (1.5 * low - high / 2, 1.5 * high - low / 2)


def boxes(
    network: Network, samples: Samples, bounds: Bounds, placed: bool, penalized: bool
) -> tuple[Box, Box]:
    """For the flat parameters: the limits, infinite for free weights, and the finite region in
    which to start and to size steps. A range from the data is widened to hold a placed network."""
    typical = _typical_ranges(network, samples)
    radial = network.basis_function.radial
    limits, region = [], []
    for name, values in network.arrays.items():
        given = bounds.given(name)
        ends = np.empty((2, *values.shape))
        ends[0], ends[1] = given or typical[name]
        if placed and not given:
            ends = np.array([np.minimum(ends[0], values), np.maximum(ends[1], values)])
        region.append(ends.reshape(2, -1).copy())
        free = not given and name != "centers" and not (radial and name == "widths")
        if free:
            ends[0], ends[1] = -np.inf, np.inf
        elif penalized and radial and not (given or network.normalized):
            low, high = _roomier(name, *typical[name])
            ends[0], ends[1] = np.minimum(ends[0], low), np.maximum(ends[1], high)
        limits.append(ends.reshape(2, -1))
    return Box(*np.hstack(limits)), Box(*np.hstack(region))


def population_ranges(
    network: Network, samples: Samples, bounds: Bounds, holds_own: bool
) -> dict[str, Box]:
    """The default box of the population optimizers, for the widths, weights, linear term and bias
    that `bounds` says nothing of.

    It comes from the data alone, since placed weights that cancel can be hundreds of times the
    targets. With `holds_own`, for a search that starts at this network, it is widened to hold it.
    """
    typical = _typical_ranges(network, samples)
    ranges = {}
    if bounds.weights is None and bounds.all is None:
        ranges = {name: typical[name] for name in ("weights", "linear", "bias")}
    if bounds.widths is None and network.basis_function.radial:
        # N units tile K inputs N^(1/K) to a side, and most wider units would only cancel.
        share = max(0.1, max(1, network.units) ** (-1 / samples.x.shape[1]))
        narrowest, size = typical["widths"]
        # A basis that grows with distance is of the weights' size only when it spans the data.
        decays = network.basis_function.decays
        ranges["widths"] = (narrowest, share * size) if decays else (size / 3, size)
    found = {}
    for name, values in network.arrays.items():
        if name in ranges and values.size:
            low, high = (np.broadcast_to(end, values.shape) for end in ranges[name])
            if holds_own:
                units = 0 if name in ("widths", "weights") else ()  # all units share one range
                low, high = np.minimum(low, values.min(units)), np.maximum(high, values.max(units))
            found[name] = Box(low.ravel(), high.ravel())
    return found
