"""A user's rows as a dynamic model sees them: signals in time order, in unbroken records."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted
from rbfbench.model.columns import Labels, Values
from rbfbench.model.encoding import Encoding
from rbfbench.model.lags import Lags, Runs, positions
from rbfbench.model.network import Network
from rbfbench.model.timeline import Timeline

MAX_STEPS = 10_000_000  # past the end of a series


def lags_by_column(encoding: Encoding, lags: Lags) -> dict[str, list[int]]:
    """The lags at which each input and target is read."""
    names = [c.name for c in encoding.of_signals.inputs for _ in range(c.width)]
    return {name: lags.of_signal(signal) for signal, name in enumerate(names)}


@dataclass(frozen=True, eq=False)
class Series:
    """Rows arranged for a dynamic model. Its methods answer in the sequence of the given rows."""

    lags: Lags
    signals: Floats  # in time order
    rows: Ints | slice  # the position of each among the given rows
    ages: Ints  # how many rows of its record precede it

    @classmethod
    def of(cls, encoding: Encoding, lags: Lags, data: Any, places: Ints | None = None) -> "Series":
        """From rows with the inputs and targets, and the group and order columns if they have them.

        `places` are the rows' lines in their file, where a gap is a break in time.
        """
        both = encoding.of_signals
        signals = both.encode(both.read(data))
        names = {lags.group, lags.order} & {*data.keys()} if hasattr(data, "keys") else set()
        columns = {name: _values(data[name]) for name in names if name}
        every = np.arange(len(signals))
        if places is None and not columns:  # one unbroken record
            return cls(lags, signals, slice(None), every)
        line = Timeline.of(
            every, every if places is None else places, columns, lags.group, lags.order
        )
        if lags.clock is not None:
            lags.clock.check(line.clock)
        return cls(lags, signals[line.rows], line.rows, positions(line.records))

    def regressors(self) -> Floats:
        """The network's inputs for each row; NaN where an earlier row or its target is lacking."""
        x = np.full((len(self.ages), len(self.lags.regressors)), np.nan)
        known = np.flatnonzero(self.ages >= self.lags.depth)
        x[known] = self.lags.matrix(self.signals, known)
        return self._as_given(x)

    def is_start(self, start: int | None) -> np.ndarray:
        """Which rows a simulation starts from."""
        return self._as_given(self.ages < (self.lags.depth if start is None else start))

    def simulate(
        self, network: Network, start: int | None, horizon: int | None, steps: int
    ) -> Floats:
        """The scaled targets, as `Model.simulate` describes them."""
        lags, outputs = self.lags, network.weights.shape[1]
        for name, value in (("start", start), ("horizon", horizon)):
            if value is not None and value < 1:
                raise InputError(f"The {name} must be at least 1, not {value}.")
        if not 0 <= steps <= MAX_STEPS:
            raise InputError(f"The steps must be between 0 and {MAX_STEPS:,}, not {steps:,}.")
        if steps and self.signals.shape[1] > outputs:
            raise InputError(
                "A model with inputs cannot run past the end of its data. Add rows with the future "
                "inputs and no target, and drop the steps."
            )
        first = lags.depth if start is None else start
        if not len(self.ages) or self.ages.max() + 1 + steps <= first:
            raise InputError(
                f"The simulation starts from {counted(first, 'row')}, and no record has more. Give "
                "longer records, or a smaller start."
            )
        signals, at = self._padded(steps, pad=steps > 0 or first < lags.depth)
        targets, runs = signals[:, -outputs:], Runs(at, self.ages - first)
        if horizon is None:
            result = lags.simulate(network, signals, runs)
        else:
            result = lags.ahead(network, signals, runs, horizon)
        if np.isnan(result).any():
            needed = (-lags.depth <= runs.steps) & (runs.steps < 0)
            if np.isnan(result[needed]).any():
                raise InputError(
                    f"The simulation starts from the targets of each record's first "
                    f"{counted(first, 'row')}, and some are missing. Fill them in, or give a "
                    "smaller start."
                )
        given = self._as_given(result)
        if not steps:
            return given
        last = self.ages[-1] + 1  # rows of the last record
        measured = np.flatnonzero(~np.isnan(targets[-steps - last :]).any(axis=1))[-1] + 1
        known = measured if start is None or horizon else min(start, measured)
        runs = Runs.over(np.arange(len(signals) - steps - last + known, len(signals)))
        return np.vstack([given, lags.simulate(network, signals, runs)[-steps:]])

    def _as_given(self, in_time: np.ndarray) -> np.ndarray:
        given = np.empty_like(in_time)
        given[self.rows] = in_time
        return given

    def _padded(self, steps: int, pad: bool) -> tuple[Floats, Ints]:
        """The signals with each record at rest before its first row, and `steps` unknown rows
        after the last; and where the original rows are."""
        if not pad:
            return self.signals, np.arange(len(self.ages))
        copies = 1 + (self.ages == 0) * self.lags.depth
        at = copies.cumsum() - 1
        copies[-1] += steps
        signals = self.signals.repeat(copies, axis=0)
        signals[at[-1] + 1 :] = np.nan
        return signals, at


def _values(column: Any) -> Values:
    if isinstance(column, Labels):
        return column
    values = np.asarray(column)
    return values.astype(float) if values.dtype.kind in "fiu" else Labels.of(values.astype(object))
