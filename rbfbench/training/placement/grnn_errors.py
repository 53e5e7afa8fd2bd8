"""The criteria that GRNN placements minimize. Importing this loads numba."""

from collections.abc import Callable

import numpy as np

from rbfbench.core import cores
from rbfbench.core.arrays import Floats, Ints, Reals
from rbfbench.core.samples import Samples
from rbfbench.kernels import patterns as kernels
from rbfbench.kernels.exp2 import LOG2_E
from rbfbench.kernels.lanes import LANES, aligned, to_blocks
from rbfbench.kernels.patterns import GroupedRows, Subsets
from rbfbench.training.objective.frame import Frame
from rbfbench.training.placement.spread import median_distance

_REACH = 1e8  # in median distances; outliers are drawn in so that float32 squares stay finite


class _Criterion:
    """Holds the samples centered and at unit size, which float32 needs."""

    def __init__(self, samples: Samples, groups: Ints, queries: Ints) -> None:
        self.scale = median_distance(samples.x)
        origin, unit = np.median(samples.x, axis=0), np.full(samples.x.shape[1], self.scale)
        framed = Frame.about(samples, origin, unit, center_y=True).samples(samples)
        y = samples.y if samples.classification else framed.y
        parts = framed.x.clip(-_REACH, _REACH), y, groups[:, None] + 1
        self.patterns = GroupedRows(*(np.ascontiguousarray(part, np.float32) for part in parts))
        self.queries = GroupedRows(
            *(to_blocks(part[queries], np.float32) for part in self.patterns)
        )
        self.rows = len(queries)

    def _gains(self, widths: Floats) -> Floats:
        return LOG2_E / 2 * (self.scale / widths) ** 2

    def _by_blocks(self, task: Callable[[slice], None], work_per_row: int) -> None:
        blocks, work = len(self.queries.x), LANES * work_per_row
        step = cores.items_per_call(work)
        cores.share(task, blocks, blocks * work / 8, step)  # wide float32 lanes make this cheap


def _part(rows: GroupedRows, blocks: slice) -> GroupedRows:
    return GroupedRows(rows.x[blocks], rows.y[blocks], rows.groups[blocks])


class LeftOut(_Criterion):
    """The mean squared error, as a share of the targets' variance in regression, of predicting
    each of the `queries` rows from the rows of all other groups."""

    def _scratch(self) -> Reals:
        return aligned((2, len(self.patterns.x)), np.float32)

    def errors(self, widths: Floats) -> Floats:
        """The error at each of several widths, every one shared by all inputs."""
        gains, out = self._gains(widths), np.empty((len(self.queries.x), len(widths)))

        def task(blocks: slice) -> None:
            queries = _part(self.queries, blocks)
            kernels.left_out_errors(self.patterns, queries, gains, out[blocks], self._scratch())

        responses = self.patterns.y.size + 10 * len(self.patterns.y)
        self._by_blocks(task, self.patterns.x.size + len(widths) * responses)
        return out.mean(axis=0) * len(out) / (self.rows * self.patterns.y.shape[1])

    def gradient(self, widths: Floats) -> tuple[float, Floats]:
        """The error at a width per input, and its derivatives by their logarithms."""
        roots = np.sqrt(self._gains(widths)).astype(np.float32)
        patterns = self.patterns._replace(x=self.patterns.x * roots)
        queries = self.queries._replace(x=self.queries.x * roots[:, None])
        out = np.empty((len(queries.x), len(widths) + 1))

        def task(blocks: slice) -> None:
            kernels.left_out_gradient(
                patterns, _part(queries, blocks), out[blocks], self._scratch()
            )

        self._by_blocks(task, 4 * (patterns.x.size + patterns.y.size) + 10 * len(patterns.y))
        means = out.sum(axis=0) / (self.rows * patterns.y.shape[1])
        return float(means[-1]), means[:-1]


class Pool(_Criterion):
    """The errors, on every row of a pool, of networks that store some of its rows. The pool's
    squared distances are computed once: 4 bytes per pair."""

    def __init__(self, samples: Samples, spans: Ints) -> None:
        super().__init__(samples, np.zeros(len(samples), np.int64), np.arange(len(samples)))
        self.spans, self.classification = spans, samples.classification
        self.distances = aligned((len(self.queries.x), self.rows), np.float32)

        def task(blocks: slice) -> None:
            kernels.fill_distances(self.patterns.x, self.queries.x[blocks], self.distances[blocks])

        self._by_blocks(task, 2 * self.patterns.x.size)

    def fitness(self, members: Ints, widths: Floats) -> Floats:
        """Per network, the rows it misclassifies plus a fraction that grows with its squared
        error and so settles ties; in regression, only the squared error."""
        subsets = Subsets(members, self._gains(widths), self.patterns.y, self.spans)
        out = np.empty((len(self.distances), len(members), 2))

        def task(blocks: slice) -> None:
            queries, h = _part(self.queries, blocks), aligned(members.shape[1:], np.float32)
            kernels.subset_errors(subsets, self.distances[blocks], queries, out[blocks], h)

        self._by_blocks(task, 16 * members.size)
        wrong, squares = out.sum(axis=0).T
        return wrong * self.classification + squares / (2 * self.rows)
