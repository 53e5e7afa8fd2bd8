"""Signals in time order, the stretches held out of them, and a model's error on those."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.samples import Samples
from rbfbench.core.wording import counted
from rbfbench.model.lags import Lags, Runs, positions
from rbfbench.model.network import Network

STRETCHES = 4
MOST_ROWS = 200_000  # that a model is fitted to, which bounds time and memory
_MOST_HELD_OUT = 10_000
_FEWEST_ROWS = 3 * STRETCHES


@dataclass(frozen=True, eq=False)
class Records:
    """One or more unbroken records, one after the other."""

    signals: Floats  # (rows, inputs + targets)
    inputs: int
    ages: Ints  # for each row, how many rows of its record precede it

    @classmethod
    def of(cls, samples: Samples) -> "Records":
        """From rows in time order, whose `groups` number the records."""
        labels = np.zeros(len(samples), np.int64) if samples.groups is None else samples.groups
        return cls(np.hstack([samples.x, samples.y]), samples.x.shape[1], positions(labels))

    @property
    def y(self) -> Floats:
        return self.signals[:, self.inputs :]

    @property
    def targets(self) -> range:
        """The targets' positions among the signals."""
        return range(self.inputs, self.signals.shape[1])

    @property
    def horizons(self) -> tuple[int | None, ...]:
        """The lengths of the runs that a model is trained on, in turn; None is a whole record.

        With no input to follow, any simulation drifts from the series, so its runs stay short.
        """
        return (1, 16, None) if self.inputs else (1, 4, 16)

    def rows_after(self, depth: int) -> Ints:
        """The rows that have `depth` earlier rows in their record."""
        rows = np.flatnonzero(self.ages >= max(1, depth))
        if len(rows) < _FEWEST_ROWS:
            raise InputError(
                f"A lag of {max(1, depth)} leaves only {counted(len(rows), 'training row')}, and "
                f"{_FEWEST_ROWS} are needed. Give longer records or fewer lags."
            )
        return rows


@dataclass(frozen=True, eq=False)
class Fold:
    """Rows to train on, and a stretch of time that is held out of them."""

    records: Records
    train: Ints
    held_out: Ints

    def some_rows(self, most: int, pieces: int = STRETCHES - 1) -> Ints:
        """At most so many training rows: the starts of equal pieces."""
        return np.concatenate([p[: -(-most // pieces)] for p in np.array_split(self.train, pieces)])

    def error(self, lags: Lags, network: Network) -> float:
        """The free-run RMSE on the held-out stretch, or infinity if the run diverges.

        For a series with no input it is the geometric mean over the horizons, so that the steps
        beyond what can be predicted do not drown the others.
        """
        return self.error_function(lags, network)(network.flatten())

    def error_function(self, lags: Lags, network: Network) -> Callable[[Floats], float]:
        """`error` as a function of the flat parameters, for networks of this shape."""
        simulators = [lags.simulator(network, self.records.signals, runs) for runs in self._runs]

        def error(theta: Floats) -> float:
            errors = [simulate(theta) - self._measured for simulate in simulators]
            squares = math.prod(float(np.vdot(e, e) / e.size) ** (1 / len(errors)) for e in errors)
            return math.sqrt(squares) if math.isfinite(squares) else math.inf

        return error

    @cached_property
    def _measured(self) -> Floats:
        return self.records.y[self.held_out]

    @cached_property
    def _runs(self) -> list[Runs]:
        horizons = (None,) if self.records.inputs else self.records.horizons
        return [Runs.over(self.held_out, horizon) for horizon in horizons]


def folds(records: Records, rows: Ints) -> list[Fold]:
    """Hold out each of a few stretches of `rows` in turn. A slow drift shows only in a long run,
    so even of many rows a long part is simulated."""
    stretches = np.array_split(rows, STRETCHES)
    return [
        Fold(records, np.concatenate(stretches[:k] + stretches[k + 1 :]), stretch[:_MOST_HELD_OUT])
        for k, stretch in enumerate(stretches)
    ]


def pooled(errors: list[float]) -> float:
    """The RMSE over equally long stretches, from each one's."""
    return math.hypot(*errors) / math.sqrt(len(errors))
