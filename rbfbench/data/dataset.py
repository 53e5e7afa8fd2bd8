"""A loaded data set: its splits, and scores on them."""

import hashlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rbfbench.core.arrays import Ints
from rbfbench.core.errors import InputError
from rbfbench.core.held_out import HeldOut
from rbfbench.core.metrics import rare_class
from rbfbench.core.samples import Samples
from rbfbench.core.seeds import Stream, spawned
from rbfbench.core.splitting import FOLDS, Blocks, Split, find_blocks
from rbfbench.core.wording import counted
from rbfbench.data import scoring
from rbfbench.data.builtin.catalog import BUILT_IN, Scale
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.data.scaling import Shifts, check_transforms, encoded_samples, fit_encoding
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, Values, as_floats
from rbfbench.model.encoding import Encoding
from rbfbench.model.model import Model
from rbfbench.model.uncertainty import LEVEL

if TYPE_CHECKING:
    import pandas as pd

_DRAW, _SPLIT, _SHUFFLE, _SUBSET, _VALIDATE = range(5)
_MOST_FOR_COVERAGE = 20_000  # test rows; more would not change its first two digits
_CROSS_VALIDATE_BELOW = 1000  # rows


@dataclass(frozen=True, eq=False)
class Prepared:
    """One split, ready for training."""

    table: Table  # all rows of this run
    train_rows: Ints  # in the sequence of `samples`
    test_rows: Ints
    encoding: Encoding
    samples: Samples


@dataclass(frozen=True, eq=False)
class Dataset:
    settings: DatasetSettings
    source: Table
    notes: list[str] = field(default_factory=list)  # what was read, dropped and filled
    warnings: list[str] = field(default_factory=list)
    redraw: Callable[[np.random.Generator], Table] | None = None  # fresh samples for each run

    @property
    def name(self) -> str:
        return self.settings.label

    @cached_property
    def has_rare_class(self) -> bool:
        """Whether a class is so rare that accuracy overlooks it."""
        classes = self.source.classes
        return classes is not None and rare_class(classes.counts()) is not None

    @property
    def classification(self) -> bool:
        return self.source.classes is not None

    @property
    def folds(self) -> int:
        return self.settings.folds if isinstance(self.settings.folds, int) else 1

    @cached_property
    def digest(self) -> str:
        """Of the content and of every setting that changes a trial; not of the file's name."""
        s, test = self.settings, self.settings.held_out
        split = "own" if isinstance(test, str) else float(test), s.folds, s.same_split, s.shuffle
        key = self.source.digest(), split, self.scale, s.scale_on, s.errors, s.noise
        return hashlib.sha256(
            repr((key, s.transform, s.train_rows, s.lags, s.horizon)).encode()
        ).hexdigest()

    @property
    def inputs(self) -> list[str]:
        return list(self.source.inputs)

    @property
    def targets(self) -> list[str]:
        return list(self.source.targets)

    def __len__(self) -> int:
        return len(self.source)

    def frame(self, rows: Ints, seed: int = 0, run: int = 1) -> "pd.DataFrame":
        """The inputs and targets of some rows, as `Model.predict` takes them."""
        return self.table(seed, run).take(rows).frame()

    @property
    def scale(self) -> Scale:
        settings = self.settings
        if chosen := settings.scale or (BUILT_IN[settings.name].scale if settings.name else None):
            return chosen
        if (not settings.is_table and settings.lags is None) or self.source.reading.image:
            return "none"
        return "minmax" if self.classification else "standard"

    def table(self, seed: int = 0, run: int = 1) -> Table:
        """The rows that a run's `train_rows` and `test_rows` point at."""
        return self.redraw(self._random(seed, run, _DRAW)) if self.redraw else self.source

    def prepare(
        self,
        seed: int,
        run: int,
        fold: int | None = 0,
        inner: int | None = None,
        shifts: Shifts = Shifts(),  # noqa: B008
    ) -> Prepared:
        """The split that `split` makes of the same arguments, encoded for training."""
        table, settings = self.table(seed, run), self.settings
        train, test = self.split(seed, run, fold)
        if settings.noise and self.redraw is None:
            table = _noisy(table, train, settings.noise, self._random(seed, run, _DRAW))
            try:
                check_transforms(table, settings.transform)
            except InputError:
                raise InputError(
                    "dataset.noise made a value negative in a column that dataset.transform needs "
                    "positive; lower the noise, or drop that transform."
                ) from None
        if inner is not None:
            train, test = self.split(seed, run, fold, inner)
        if settings.shuffle and settings.lags is None:
            train = self._random(seed, run, _SHUFFLE).permutation(train)
        elif table.order is not None:
            train = train[np.argsort(table.order[train], kind="stable")]
        part, transform = table.take(train), settings.transform
        seen = table if settings.scale_on == "all" else part
        encoding = fit_encoding(seen, self.scale, transform, shifts)
        samples = encoded_samples(part, encoding, transform, shifts)
        return Prepared(table, train, test, encoding, samples)

    def split(self, seed: int, run: int, fold: int | None = 0, inner: int | None = None) -> Split:
        """The training rows and the held-out rows.

        Parameters
        ----------
        seed, run : int
            Fix the split.
        fold : int or None
            From 0. None holds nothing out, for a final model on all rows.
        inner : int, optional
            Split the training rows again, and give this fold of `inner_folds`.
        """
        train, test = self.test_split(seed, run, fold)
        if (weights := self.source.weights) is not None:
            train = train[weights[train] > 0]
        if (unscored := self.source.unscored) is not None:
            test = test[~unscored[test]]
        if (count := self.settings.train_rows) and fold is not None:
            if count > len(train):
                raise InputError(
                    f"dataset.train_rows is {count:,}, but {self.name} leaves only {len(train):,} "
                    "rows to train on; lower it, or hold out fewer."
                )
            train = train[self._blocks_of(train).first(count, self._random(seed, run, _SUBSET))]
        if inner is None:
            return train, test
        blocks = self._blocks_of(train)
        folds = min(FOLDS, blocks.most_folds)
        kept, held = blocks.folds(folds, self._random(seed, run, _VALIDATE))[inner]
        return train[kept], train[held]

    def inner_folds(self, seed: int, run: int) -> list[Split]:
        """The splits of the first fold's training rows; none if they are too few."""
        blocks = self._blocks_of(self.split(seed, run)[0])
        count = min(FOLDS, blocks.most_folds) if len(blocks.sizes) > 1 else 0
        return [self.split(seed, run, 0, inner) for inner in range(count)]

    def test_split(self, seed: int, run: int, fold: int | None) -> Split:
        """`split`, before it drops rows for `train_rows`, a weight of 0, or being unscored."""
        rows, test = np.arange(len(self.source)), self.settings.held_out
        if fold is None and self.settings.is_table:  # a function's own test set is no measurement
            return rows, rows[:0]
        if isinstance(test, str) and (own := self.source.own_test) is not None:
            return rows[~own], rows[:0] if fold is None else rows[own]
        if fold is None or not (test or self.settings.folds):
            return rows, rows[:0]
        rng = self._random(seed, run, _SPLIT)
        if self.settings.folds:
            return self._blocks.folds(self.folds, rng)[fold]
        return self._blocks.hold(
            test if isinstance(test, int) else round(len(rows) * float(test)), rng
        )

    def score(self, model: Model, prepared: Prepared) -> dict[str, float]:
        """The scores of a model, as `score_outputs` names them."""
        return self.score_outputs(model.sum.predict, prepared)

    def score_outputs(self, predict: scoring.Predictor, prepared: Prepared) -> dict[str, float]:
        """`train_<metric>` and, with test rows, `test_<metric>`; and the constant predictor's
        as `constant_train_rmse` and so on, or `constant_train_accuracy`."""
        return self._score({"": predict, "constant_": scoring.constant(prepared.samples)}, prepared)

    def held_out(self, predict: scoring.Predictor, prepared: Prepared) -> HeldOut:
        """The predictions for the test rows, in a form that all folds share."""
        table, encoding = prepared.table.take(prepared.test_rows), prepared.encoding
        outputs = predict(encoding.encode(table.inputs))
        return scoring.held_out(table, encoding, outputs, self.settings.errors == "scaled")

    def coverage(self, model: Model, prepared: Prepared) -> dict[str, float]:
        """The share of test rows inside their 90 % intervals: `test_coverage`, and with several
        targets also `test_coverage_<name>`. Empty without intervals or test rows."""
        if model.why_no_intervals or not len(rows := prepared.test_rows):
            return {}
        table = prepared.table.take(rows[:: 1 + len(rows) // _MOST_FOR_COVERAGE])
        bounds = model.bounds_of(model.encoding.encode(table.inputs), LEVEL)
        (lower, upper), actual = map(model.encoding.decode, bounds), table.target_matrix()
        shares = ((lower <= actual) & (actual <= upper)).mean(axis=0).tolist()
        each = zip(self.targets, shares, strict=True) if len(shares) > 1 else ()
        return {"test_coverage": float(np.mean(shares))} | {
            f"test_coverage_{n}": s for n, s in each
        }

    def linear_score(self, prepared: Prepared) -> dict[str, float]:
        """The linear baseline: `linear_train_rmse` and so on, or `linear_train_accuracy`."""
        return self._score({"linear_": scoring.linear(prepared.samples)}, prepared)

    def settled(self) -> "Dataset":
        """This data set with the split settings that depend on its rows filled in and checked."""
        settings, table, folds = self.settings, self.source, self.settings.folds
        test = settings.test
        if test is None and table.own_test is not None and not isinstance(folds, int):
            test = "own"
        if folds == "auto":
            folds = 1
            if test is None and settings.lags is None and len(table) < _CROSS_VALIDATE_BELOW:
                blocks = len(self._blocks.sizes)
                # In order, the earliest fold must still have a few blocks to train and validate on.
                folds = max(1, min(FOLDS, blocks if table.order is None else blocks // 3 - 1))
        update = {"test": test, "folds": None if folds == 1 else folds}
        dataset = replace(self, settings=settings.model_copy(update=update))
        # Under `folds: auto`, as in `fit`, training needs two blocks to validate on one.
        dataset._check_split(3 if settings.folds == "auto" else 2)
        if settings.train_rows:
            dataset.split(0, 1, dataset.folds - 1)
        check_transforms(table, settings.transform)
        return dataset

    def _check_split(self, fewest_blocks: int) -> None:
        """Refuse, before any training, a split that these rows cannot give."""
        settings, test, rows = self.settings, self.settings.held_out, len(self.source)
        if isinstance(test, str):
            if self.source.own_test is None:
                raise InputError(
                    f"{self.name} has no split of its own; set dataset.test to a fraction, a row "
                    "count or a file."
                )
        elif test >= rows:
            raise InputError(f"dataset.test is {test}, but {self.name} has only {rows} rows.")
        elif test or settings.folds:
            blocks = self._blocks
            too_few = len(blocks.sizes) < fewest_blocks
            if too_few or blocks.most_folds < self.folds:
                remedy = "set dataset.test (--test) to 0" if too_few else "lower dataset.folds"
                count, kind = len(blocks.sizes), "distinct row"
                if self.source.groups is not None:
                    kind, remedy = (
                        "group",
                        f"{remedy}, or " * (count > 1) + "set dataset.group to none",
                    )
                elif self.source.order is not None:
                    kind, remedy = "order value", f"{remedy}, or set dataset.order to none"
                raise InputError(f"{self.name} has only {counted(count, kind)}; {remedy}.")

    @cached_property
    def _blocks(self) -> Blocks:
        return _blocks(self.source)

    def _blocks_of(self, rows: Ints) -> Blocks:
        return _blocks(self.source.take(rows))

    def _random(self, seed: int, run: int, purpose: int) -> np.random.Generator:
        if self.settings.same_split and purpose != _SHUFFLE:
            run = 0
        return np.random.default_rng(spawned(seed, Stream.DATA, run, purpose))

    def _score(
        self, predictors: dict[str, scoring.Predictor], prepared: Prepared
    ) -> dict[str, float]:
        scores, encoding = {}, prepared.encoding
        scaled = self.settings.errors == "scaled"
        for part, rows in (("train", prepared.train_rows), ("test", prepared.test_rows)):
            if not len(rows):
                continue
            if part == "train":  # its inputs are encoded already
                table, x = replace(prepared.table, inputs={}).take(rows), prepared.samples.x
            else:
                table = prepared.table.take(rows)
                x = encoding.encode(table.inputs)
            measure = scoring.scorer(table, encoding, scaled)
            for prefix, predict in predictors.items():
                for metric, value in measure(predict(x), bool(prefix)).items():
                    scores[f"{prefix}{part}_{metric}"] = value
        return scores


def _blocks(table: Table) -> Blocks:
    classes = None if table.classes is None else table.classes.codes
    inputs = map(as_floats, table.inputs.values())
    return find_blocks(inputs, classes, table.groups, table.order, table.inputs_recur)


def _noisy(table: Table, rows: Ints, deviation: float, rng: np.random.Generator) -> Table:
    """With noise on these rows. A row's own does not depend on which others are among them."""
    deviations = np.zeros(len(table))
    deviations[rows] = deviation

    def noisy(columns: dict[str, Values]) -> dict[str, Values]:
        return {
            name: v if isinstance(v, Labels) else v + deviations * rng.standard_normal(len(v))
            for name, v in columns.items()
        }

    if table.classes is None:
        return replace(table, targets=noisy(table.targets))
    return replace(table, inputs=noisy(table.inputs))
