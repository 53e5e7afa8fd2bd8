"""The lag step that makes a network a dynamic (NARX) model, and the runs that simulate it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints, row_parts
from rbfbench.model.groups import GroupSum
from rbfbench.model.network import Network
from rbfbench.model.timeline import Clock

if TYPE_CHECKING:
    from rbfbench.kernels.simulation import Simulator

MAX_LAG = 400
_STEPS_AT_ONCE = 1_000_000  # of the overlapping runs that predict a fixed number of steps ahead


@dataclass(frozen=True, order=True)
class Regressor:
    """One input of the network: a signal's value `lag` rows ago, or its change from the row before.

    The signals are the encoded inputs, followed by the scaled targets.
    """

    signal: int
    lag: int
    difference: bool = False


class Runs(NamedTuple):
    """Stretches of consecutive rows, each simulated from the measured targets before it."""

    rows: Ints
    steps: Ints  # for each row, how many rows of its run precede it; if negative, it is measured

    @classmethod
    def over(cls, rows: Ints, horizon: int | None = None) -> "Runs":
        """A new run starts at each gap in `rows`, and after every `horizon` rows."""
        steps = positions(rows - np.arange(len(rows)))
        return cls(rows, steps if horizon is None else steps % horizon)


def positions(labels: Ints) -> Ints:
    """For each entry, how many equal ones come directly before it."""
    index = np.arange(len(labels))
    starts = index[1:] * (labels[1:] != labels[:-1])
    index[1:] -= np.maximum.accumulate(starts)
    return index


@dataclass(frozen=True)
class Lags:
    """The network's inputs, as past and present values of the signals.

    Parameters
    ----------
    regressors : tuple of Regressor
        One for each input of the network. Those of a target have a lag of at least 1.
    group : str or None
        The column that told records apart, when the model was trained.
    clock : Clock or None
        The column that gave the rows' times then.
    """

    regressors: tuple[Regressor, ...]
    group: str | None = None
    clock: Clock | None = None

    @classmethod
    def of(cls, by_signal: Sequence[Iterable[int]]) -> "Lags":
        """From the lags of each signal."""
        return cls(tuple(Regressor(s, lag) for s, lags in enumerate(by_signal) for lag in lags))

    @cached_property
    def depth(self) -> int:
        """The number of earlier rows that a prediction needs."""
        return max(r.lag + r.difference for r in self.regressors)

    @property
    def order(self) -> str | None:
        return None if self.clock is None else self.clock.name

    @cached_property
    def array(self) -> Ints:
        """The regressors for kernels: rows of signal, lag and difference."""
        return np.array([(r.signal, r.lag, r.difference) for r in self.regressors], np.int64)

    def check(self, inputs: int, outputs: int, whole: GroupSum) -> None:
        """Raise ValueError unless these lags suit so many encoded columns, and `whole`."""
        group, *others = whole.groups
        ends = tuple(range(len(self.regressors))), tuple(range(outputs))
        if (
            others
            or (group.inputs, group.outputs) != ends
            or any(group.transforms + whole.transforms)
        ):
            raise ValueError("its lags must lead to one network, with no transforms of its own")
        if not self.regressors or not all(
            0 <= r.signal < inputs + outputs and (r.signal >= inputs) <= r.lag <= MAX_LAG
            for r in self.regressors
        ):
            raise ValueError("its lags must be of its own columns, and a target's at least 1")

    def of_signal(self, signal: int) -> list[int]:
        """The lags at which a signal is read."""
        own = [r for r in self.regressors if r.signal == signal]
        return sorted({r.lag for r in own} | {r.lag + 1 for r in own if r.difference})

    def matrix(self, signals: Floats, rows: Ints) -> Floats:
        """The network's inputs at `rows`, from measured values alone: (rows, regressors)."""
        x = np.empty((len(rows), len(self.regressors)))
        for k, regressor in enumerate(self.regressors):
            values, earlier = signals[:, regressor.signal], rows - regressor.lag
            x[:, k] = values[earlier] - (values[earlier - 1] if regressor.difference else 0)
        return x

    def simulate(self, network: Network, signals: Floats, runs: Runs) -> Floats:
        """The scaled targets at the rows of `runs`. A run reads no target from its own rows."""
        return self.simulator(network, signals, runs)(network.flatten())

    def simulator(
        self, network: Network, signals: Floats, runs: Runs, traced: bool = False
    ) -> "Simulator":
        """`simulate` as a function of the flat parameters, for networks of this shape."""
        from rbfbench.kernels.simulation import Simulator

        return Simulator(network.kernel_shape(), self.array, signals, *runs, traced)

    def ahead(self, network: Network, signals: Floats, runs: Runs, horizon: int) -> Floats:
        """Each row's targets from those measured `horizon` rows earlier, or before its run."""
        result = np.empty((len(runs.rows), network.weights.shape[1]))
        early = runs.steps < horizon  # these are the start of a free run
        result[early] = self.simulate(network, signals, Runs(runs.rows[early], runs.steps[early]))
        later, at_once = np.flatnonzero(~early), 1 + _STEPS_AT_ONCE // horizon
        for chunk in row_parts(len(later), at_once):
            part, steps = later[chunk], np.arange(horizon)
            rows = (runs.rows[part, None] - horizon + 1 + steps).ravel()
            outputs = self.simulate(network, signals, Runs(rows, np.tile(steps, len(part))))
            result[part] = outputs[horizon - 1 :: horizon]
        return result
