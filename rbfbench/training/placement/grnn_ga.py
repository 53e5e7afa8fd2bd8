"""Polat and Yildirim (2008): a genetic algorithm chooses a GRNN's stored patterns and spread."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from pydantic import Field

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.core.settings import PublishedMethod
from rbfbench.model.network import Network, NetworkSettings
from rbfbench.training.placement.grnn import as_grnn
from rbfbench.training.placement.placement import Placed, Placement
from rbfbench.training.placement.spread import width_per_spread

if TYPE_CHECKING:
    from rbfbench.training.placement.grnn_errors import Pool

_MAX_UNITS = 2000
_BANDS = 10  # in regression, bands of the first target play the part of classes
_ELITE = 2
_TOURNAMENT = 3
_SPREADS = np.log([0.01, 1.0])  # the range of the spread, in median distances
_BASELINE_SPREADS = 20


@dataclass(frozen=True)
class _Genes:
    """A chromosome holds `counts[c]` indices from class c, which is the pool's rows from `edges[c]`
    to `edges[c + 1]`; and the logarithm of a width within `log_widths`."""

    edges: Ints
    counts: Ints
    log_widths: Floats

    @property
    def classes(self) -> Ints:
        return np.repeat(np.arange(len(self.counts)), self.counts)

    def draw(self, rng: np.random.Generator, size: int) -> Ints:
        blocks = zip(self.edges[:-1], np.diff(self.edges), self.counts, strict=True)
        return np.hstack([low + rng.random((size, n)).argsort()[:, :m] for low, n, m in blocks])

    def evenly_spaced(self) -> Ints:
        blocks = zip(self.edges[:-1], np.diff(self.edges), self.counts, strict=True)
        return np.hstack([low + np.arange(m) * n // max(1, m) for low, n, m in blocks])[None]


class GrnnGa(PublishedMethod, Placement):
    """A small GRNN whose stored rows and width a genetic algorithm chooses (Polat and Yildirim)."""

    sizes_itself: ClassVar[bool] = True
    # Our completion of the paper, whose own values we do not have (docs/papers/polat.md).
    paper: ClassVar[dict[str, Any]] = {"generations": 50, "pool": 10_000}

    name: Literal["grnn_ga"] = "grnn_ga"
    per_class: int | None = Field(default=None, ge=1, le=_MAX_UNITS)
    """Rows to store of each class; in regression, of each of ten bands of the first target. By
    default `network.units` is shared among the classes; without that, 10 each, or a quarter of a
    small class."""
    centers: Literal["genetic", "random", "even"] = "genetic"
    """How the stored rows are chosen. `random` and `even` (evenly spaced in the rows' order) are
    for comparison with the genetic search: they only try 20 widths, unless `network.width` fixes
    it."""
    population: int = Field(default=30, gt=_ELITE, le=1000)
    """The population size. The best two members survive each generation."""
    generations: int = Field(default=200, ge=0, le=100_000)
    """Rounds of selection, crossover and mutation."""
    crossover: float = Field(default=0.8, ge=0, le=1)
    """The chance of a crossover, in which a child takes each class's rows from either parent, and a
    width between theirs."""
    mutations: float = Field(default=2.0, ge=0)
    """How many of a child's rows are replaced, on average."""
    pool: int = Field(default=4000, ge=10, le=10_000)
    """Larger data are sampled down to about this many rows, class by class. The search holds 4
    bytes for each pair of them."""

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        self.require_gaussian(network)
        if self.per_class is not None:
            network = network.model_copy(update={"units": "auto"})
        return as_grnn(network)

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        from rbfbench.training.placement.grnn_errors import Pool

        bands = _BANDS if network.units == "auto" else min(_BANDS, network.units)
        classes = _rows_by_class(samples, bands)
        counts = self._counts(np.array([len(rows) for rows in classes]), network)
        for c, rows in enumerate(classes):
            kept = max(counts[c], len(rows) * self.pool // len(samples))
            if kept < len(rows):
                classes[c] = rows[np.sort(rng.choice(len(rows), kept, replace=False))]
        samples, ends = samples.take(np.concatenate(classes)), np.cumsum(counts)
        spans = np.column_stack([ends - counts, ends])
        if not samples.classification:
            spans = np.tile([0, ends[-1]], (samples.y.shape[1], 1))
        pool = Pool(samples, spans)
        log_widths = _SPREADS + np.log(pool.scale * width_per_spread())
        if network.width is not None:
            log_widths = np.log([network.width] * 2)
        genes = _Genes(np.cumsum([0, *map(len, classes)]), counts, log_widths)
        if self.centers == "genetic":
            members, logs = self._evolve(pool, genes, rng)
        else:
            logs = np.linspace(log_widths[0], log_widths[1], _BASELINE_SPREADS)
            members = genes.draw(rng, 1) if self.centers == "random" else genes.evenly_spaced()
            members = members.repeat(len(logs), axis=0)
        best = np.argmin(pool.fitness(members, np.exp(logs)))
        stored, width = samples.take(members[best]), network.width or float(np.exp(logs[best]))
        grnn = Network("simplified", stored.x, np.array([[width]]), stored.y, normalized=True)
        return Placed(grnn, chosen={"width": width})

    def _counts(self, sizes: Ints, network: NetworkSettings) -> Ints:
        if network.units == "auto":
            counts = np.minimum(sizes, self.per_class or np.minimum(10, -(-sizes // 4)))
        elif network.units < np.count_nonzero(sizes):
            raise TrainingError(
                f"grnn_ga needs a unit for each of the {np.count_nonzero(sizes)} classes; "
                "raise network.units, or give placement.per_class"
            )
        else:  # deal the units out in turns, to the classes that still have rows
            turns = np.concatenate([np.arange(size) for size in sizes])
            dealt = np.repeat(np.arange(len(sizes)), sizes)[np.argsort(turns, kind="stable")]
            counts = np.bincount(dealt[: network.units], minlength=len(sizes))
        if counts.sum() > _MAX_UNITS:
            raise TrainingError(
                f"grnn_ga stores at most {_MAX_UNITS:,} rows, not {counts.sum():,}; "
                "lower placement.per_class or network.units, or use the placement grnn"
            )
        return counts

    def _evolve(self, pool: "Pool", genes: _Genes, rng: np.random.Generator) -> tuple[Ints, Floats]:
        from rbfbench.kernels.subset_mutation import replace_members

        members = genes.draw(rng, self.population)
        logs = rng.uniform(genes.log_widths[0], genes.log_widths[1], self.population)
        costs = pool.fitness(members, np.exp(logs))
        size, classes = self.population - _ELITE, genes.classes
        ranges = np.column_stack([genes.edges[classes], genes.edges[classes + 1]])
        for _ in range(self.generations):
            ranking = np.argsort(costs, kind="stable")
            entrants = rng.integers(self.population, size=(2, size, _TOURNAMENT))
            first, second = ranking[entrants.min(axis=2)]
            second = np.where(rng.random(size) < self.crossover, second, first)
            from_first = (rng.random((size, len(genes.counts))) < 0.5).take(classes, axis=1)
            children = np.where(from_first, members[first], members[second])
            rate = min(1.0, self.mutations / len(classes))
            replace_members(children, ranges, rate, rng.random(children.shape))
            blend = logs[second] + rng.random(size) * (logs[first] - logs[second])
            blend += (rng.random(size) < 0.2) * rng.normal(0, 0.3, size)
            blend = blend.clip(*genes.log_widths)
            elite = ranking[:_ELITE]
            members, logs = np.vstack([members[elite], children]), np.append(logs[elite], blend)
            costs = np.append(costs[elite], pool.fitness(children, np.exp(blend)))
        return members, logs


def _rows_by_class(samples: Samples, bands: int) -> list[Ints]:
    rows = np.arange(len(samples))
    if samples.order is not None:
        rows = np.argsort(samples.order, kind="stable")
    if samples.classification:
        return [rows[samples.y[rows, c] > 0] for c in range(samples.y.shape[1])]
    by_target = np.argsort(samples.y[rows, 0], kind="stable")
    return [rows[np.sort(band)] for band in np.array_split(by_target, bands)]
