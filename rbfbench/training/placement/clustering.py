"""What placement by clustering shares: the start, the width rule and the weights."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar

import numpy as np
from pydantic import Field

from rbfbench.core import cores
from rbfbench.core.arrays import Floats
from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network, NetworkSettings, blank_network
from rbfbench.training.objective.linear import solve_weights
from rbfbench.training.placement.placement import Placed, Placement

_ROWS_PER_CENTER = 1000  # beyond this, a random sample of the rows gives the same clusters
# Exact weights for overlapping units can be huge and cancel, which makes a poor starting point.
_RIDGE = 1e-10


class ClusterRows:
    """Rows prepared for repeated nearest-center queries."""

    def __init__(self, x: Floats) -> None:
        from rbfbench.kernels.lanes import to_blocks

        self.x, self.blocks = x, to_blocks(x, np.float64)

    def nearest(self, centers: Floats) -> tuple[Floats, Floats]:
        """For each row, the index of its nearest center and the squared distance to it."""
        from rbfbench.kernels.clusters import nearest_centers

        indices, squares = np.empty((2, *self.blocks[:, 0].shape))

        def task(part: slice) -> None:
            nearest_centers(self.blocks[part], centers, indices[part], squares[part])

        cores.share(task, len(self.blocks), len(self.x) * centers.size)
        return indices.ravel()[: len(self.x)], squares.ravel()[: len(self.x)]


class WidthRule(Placement):
    """A placement that finds centers, and takes its widths from the nearest-neighbor rule."""

    weighs_rows: ClassVar[bool] = True

    neighbors: int = Field(default=2, ge=1, le=1000)
    """A unit's width is `overlap` times the RMS distance to this many nearest centers."""
    overlap: float = Field(default=1.0, gt=0, le=1000)
    """The factor on each width. A simplified network takes the mean of the widths, and a classical
    one stretches them along each input by the spread of the unit's cluster."""

    def around(
        self,
        centers: Floats,
        rows: ClusterRows,
        samples: Samples,
        network: NetworkSettings,
        widths: Floats | None = None,
    ) -> Placed:
        """The network with these centers, the rule's widths unless given, and solved weights."""
        blank = blank_network(network.model_copy(update={"units": len(centers)}), samples)
        placed = replace(blank, centers=centers)
        if network.width is not None:
            widths = np.full_like(placed.widths, network.width)
        widths = self._widths(rows, placed) if widths is None else np.array(widths)
        return Placed(solve_weights(replace(placed, widths=widths), samples, _RIDGE))

    def _widths(self, rows: ClusterRows, network: Network) -> Floats:
        centers, variance = network.centers, rows.x.var(axis=0)
        count = min(self.neighbors, len(centers) - 1)
        squares = np.zeros(len(centers))
        for unit, center in enumerate(centers if count else []):
            others = np.square(centers - center).sum(axis=1)
            squares[unit] = np.partition(others, count)[: count + 1].sum() / count
        # A lone unit, or one that coincides with its neighbors, spans the data.
        whole = variance.sum() or 1.0
        widths = self.overlap * np.sqrt(np.where(squares > 1e-12 * whole, squares, whole))[:, None]
        if network.variant == "classical":
            return widths * _stretch(rows, centers, variance)
        return widths.mean(keepdims=True) if network.variant == "simplified" else widths


class Clustering(WidthRule):
    """Centers at the clusters of the inputs, widths by the nearest-neighbor rule."""

    iterations: int = Field(default=100, ge=1, le=100_000)
    """The most passes over the rows; clustering ends sooner once the centers settle."""

    @abstractmethod
    def improve(self, rows: ClusterRows, centers: Floats) -> Floats:
        """The centers after one pass."""

    def check_size(self, network: NetworkSettings, rows: int) -> None:
        if network.units != "auto" and network.units > rows:
            raise _too_many(network.units, f"{rows:,}")

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        x, units = samples.x, int(network.units)
        if len(x) > _ROWS_PER_CENTER * units:
            x = x[rng.choice(len(x), _ROWS_PER_CENTER * units, replace=False)]
        rows = ClusterRows(x)
        return self.around(self.centers(rows, units, rng), rows, samples, network)

    def centers(self, rows: ClusterRows, count: int, rng: np.random.Generator) -> Floats:
        centers = _spread_out(rows, count, rng)
        settled = 1e-8 * rows.x.var(axis=0).sum()
        for _ in range(self.iterations):
            before, centers = centers, self.improve(rows, centers)
            if np.square(centers - before).sum(axis=1).max() <= settled:
                break
        return centers


def _too_many(units: int, rows: str) -> TrainingError:
    return TrainingError(
        f"{units:,} units cannot be placed on {rows} training rows; use fewer units"
    )


def _spread_out(rows: ClusterRows, count: int, rng: np.random.Generator) -> Floats:
    """k-means++: each next center is a row drawn by its squared distance from those so far."""
    centers, squares = np.empty((count, rows.x.shape[1])), np.full(len(rows.x), np.inf)
    for unit in range(count):
        cumulative = np.cumsum(squares if unit else np.ones_like(squares))
        if cumulative[-1] == 0:
            raise _too_many(count, f"{unit:,} distinct")
        centers[unit] = rows.x[np.searchsorted(cumulative, rng.random() * cumulative[-1], "right")]
        squares = np.minimum(squares, rows.nearest(centers[unit : unit + 1])[1])
    return centers


def _stretch(rows: ClusterRows, centers: Floats, variance: Floats) -> Floats:
    """Each cluster's spread along each input, relative to its mean spread. The whole data's
    variance is mixed in, so that a cluster that is flat along an input still has a width there."""
    clusters = rows.nearest(centers)[0].astype(np.intp)
    squares = np.zeros_like(centers)
    np.add.at(squares, clusters, np.square(rows.x - centers[clusters]))
    squares /= np.maximum(1, np.bincount(clusters, minlength=len(centers)))[:, None]
    squares += np.where(variance > 0, variance, variance.mean() or 1.0) / len(centers)
    return np.sqrt(squares / squares.mean(axis=1, keepdims=True))
