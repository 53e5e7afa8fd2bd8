"""One split of a table in time order: its records for training, and a dynamic model's scores."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rbfbench.core import metrics
from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.held_out import MOST_DRAWN, HeldOut
from rbfbench.core.wording import counted
from rbfbench.data.dataset import Prepared
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.data.time_order import given_lags
from rbfbench.model.lags import Lags, Runs, positions
from rbfbench.model.network import Network
from rbfbench.training.dynamic.stretches import Records

_DIVERGED = 100  # times the training range of a target, beyond which a run has diverged
_ONE_STEP = ("rmse", "nrmse")


@dataclass(frozen=True, eq=False)
class DynamicSplit:
    """Test rows that follow training rows are simulated onward from those. A test record of its
    own starts from its first rows, which are not scored."""

    prepared: Prepared
    settings: DatasetSettings

    @cached_property
    def records(self) -> Records:
        """The training rows."""
        rows, samples = self.prepared.train_rows, self.prepared.samples
        # Rows that are not neighbors in the table are not in one record either.
        pieces = self._numbers[rows] + rows - np.arange(len(rows))
        return Records.of(replace(samples, groups=pieces))

    @cached_property
    def lags(self) -> Lags | None:
        """Those of the settings, or None if they are to be chosen."""
        by_column, columns = (
            given_lags(self.prepared.table, self.settings),
            self.prepared.encoding.of_signals.inputs,
        )
        if by_column is None:
            return None
        return Lags.of([by_column[c.name] for c in columns for _ in range(c.width)])

    def check(self) -> None:
        """Refuse, before any training, lags that these rows cannot have."""
        depth = self.lags.depth if self.lags else 1
        self.records.rows_after(depth)
        self.parts(depth)

    def named(self, lags: Lags) -> Lags:
        """With what a model needs to arrange new rows as these were."""
        table = self.prepared.table
        return replace(lags, group=next(iter(table.ids), None), clock=table.clock)

    def scores(self, lags: Lags, network: Network) -> dict[str, float]:
        """`train_<metric>` and `test_<metric>` of its simulations, `test_one_step_rmse` and so on,
        and the constant's `constant_test_rmse`.

        Raises
        ------
        TrainingError
            If a simulation diverges.
        """
        scores: dict[str, float] = {}
        mean = self.prepared.samples.y.mean(axis=0)
        for part, rows in self.parts(lags.depth).items():
            outputs = self._outputs(lags, network, rows, self.settings.horizon)
            if self._diverge(rows, outputs):
                raise TrainingError(
                    f"the model's simulation of the {part} rows diverges; use other lags, or a "
                    "basis that decays and no linear term, or network.basis: auto"
                )
            one_step = self._measure(rows, self._outputs(lags, network, rows, 1))
            found = self._measure(rows, outputs) | {
                f"one_step_{name}": value
                for name, value in one_step.items()
                if name.partition("_")[0] in _ONE_STEP
            }
            scores |= {f"{part}_{name}": value for name, value in found.items()}
            constant = self._measure(rows, np.tile(mean, (len(rows), 1)), brief=True)
            scores |= {f"constant_{part}_{name}": value for name, value in constant.items()}
        return scores

    def linear_scores(self, lags: Lags, network: Network, depth: int) -> dict[str, float]:
        """`linear_test_rmse`, `linear_test_one_step_rmse` and so on, for an ARX model beside a
        model whose lags reach back `depth` rows. A run that diverges has none."""
        scores: dict[str, float] = {}
        for part, rows in self.parts(max(depth, lags.depth)).items():
            for kind, horizon in (("", self.settings.horizon), ("one_step_", 1)):
                if self._diverge(rows, outputs := self._outputs(lags, network, rows, horizon)):
                    continue
                found = self._measure(rows, outputs, brief=True)
                scores |= {f"linear_{part}_{kind}{name}": value for name, value in found.items()}
        return scores

    def last_run(self, lags: Lags, network: Network, whole: bool) -> HeldOut:
        """The measured and simulated targets of the test rows, or else of the training rows.
        Unless `whole`, only as many as a figure can show."""
        rows = [*self.parts(lags.depth).values()][-1][: None if whole else MOST_DRAWN]
        return self._compared(rows, self._outputs(lags, network, rows, self.settings.horizon))

    def parts(self, depth: int) -> dict[str, Ints]:
        """The training and any test rows that have `depth` rows of their record before them."""
        test, ages = self.prepared.test_rows, positions(self._numbers)
        parts = {"train": self.prepared.train_rows[self.records.ages >= depth]}
        if len(test):
            parts["test"] = test[ages[test] >= depth]
            if not len(parts["test"]):
                raise InputError(
                    f"No test record is longer than the {counted(depth, 'row')} that a simulation "
                    "starts from; give longer records or fewer lags."
                )
        return parts

    @property
    def _numbers(self) -> Ints:
        numbers = self.prepared.table.records
        assert numbers is not None
        return numbers

    @cached_property
    def _signals(self) -> Floats:
        table = self.prepared.table
        return self.prepared.encoding.of_signals.encode(table.inputs | table.targets)

    def _outputs(self, lags: Lags, network: Network, rows: Ints, horizon: int | None) -> Floats:
        runs = Runs.over(rows)
        if horizon is None:
            return lags.simulate(network, self._signals, runs)
        return lags.ahead(network, self._signals, runs, horizon)

    def _diverge(self, rows: Ints, outputs: Floats) -> bool:
        limit = _DIVERGED * np.ptp(self.prepared.samples.y, axis=0) + 1
        return not (np.abs(outputs - self._signals[rows, -len(limit) :]) <= limit).all()

    def _compared(self, rows: Ints, outputs: Floats) -> HeldOut:
        if self.settings.errors == "scaled":
            return HeldOut(self._signals[rows, -outputs.shape[1] :], outputs)
        return HeldOut(
            self.prepared.table.target_matrix()[rows], self.prepared.encoding.decode(outputs)
        )

    def _measure(self, rows: Ints, outputs: Floats, brief: bool = False) -> dict[str, float]:
        names = self.prepared.encoding.target_names
        return metrics.regression(*self._compared(rows, outputs), names, brief)
