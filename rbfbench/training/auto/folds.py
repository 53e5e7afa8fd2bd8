"""The folds on which all candidates are compared, and their errors on the held-out rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from rbfbench.core import splitting
from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.metrics import rare_class
from rbfbench.core.samples import Samples
from rbfbench.model.groups import GroupSum
from rbfbench.model.network import Network
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.recipe import Recipe

_MOST_ROWS = 50_000  # a sample of this size chooses for larger data
_HELD_ROWS, _HELD_RARE_ROWS = 600, 50
_STRETCHES = 24
_CONFIDENCE = 0.975


@dataclass(frozen=True, eq=False)
class Validation:
    """Folds that respect classes, groups, order and repeated inputs.

    A `held_out` array has a row for each row of `held`: the prediction of the fold that did not
    train on it.
    """

    make_everything: Callable[[], Samples]  # put off, since few candidates need all rows
    sample: Samples  # those that are split
    splits: list[splitting.Split]
    allowance: Allowance

    @classmethod
    def of(cls, everything: Samples, allowance: Allowance) -> Self:
        sample = everything.at_most(_MOST_ROWS, allowance.rng)
        if _is_repeated_handful(sample):
            sample = replace(sample, inputs_recur=True)
        splits = splitting.validation_splits(sample, _held_rows(sample), allowance.rng)
        return cls(lambda: everything, sample, splits, allowance)

    def changed(self, change: Callable[[Samples], Samples]) -> Self:
        """The same folds of the same rows, with other columns."""
        sample, is_whole = change(self.sample), len(self.sample) < _MOST_ROWS
        return replace(
            self,
            make_everything=lambda: sample if is_whole else change(self.make_everything()),
            sample=sample,
        )

    @cached_property
    def everything(self) -> Samples:
        """All training rows."""
        return self.make_everything()

    @cached_property
    def training(self) -> list[Samples]:
        """Each fold's training rows."""
        return [self.sample.take(rows) for rows, _ in self.splits]

    @cached_property
    def held(self) -> Samples:
        return self.sample.take(np.concatenate([rows for _, rows in self.splits]))

    @property
    def rows(self) -> int:
        """That a fold trains on, on average."""
        return sum(len(rows) for rows, _ in self.splits) // len(self.splits)

    @property
    def exhausted(self) -> bool:
        return self.allowance.is_past(0.5, len(self.splits))

    def tune(self, recipe: Recipe, samples: Samples, start: Network | None) -> Network:
        return self.allowance.tune(recipe, samples, start, len(self.splits))

    def held_out(self, models: Sequence[GroupSum | Network]) -> Floats:
        """From a model for each fold."""
        pairs = zip(models, self.splits, strict=True)
        return np.vstack([model.predict(self.sample.x[rows]) for model, (_, rows) in pairs])

    def squares(self, held_out: Floats) -> Floats:
        """Each held-out row's weighted squared error, as a mean over the outputs."""
        weights = self.held.row_weights
        squares = np.square(held_out - self.held.y).mean(axis=1) * weights / weights.mean()
        return np.nan_to_num(squares, nan=np.inf)

    @cached_property
    def clusters(self) -> Ints:
        """For each held-out row, the number of the set whose errors are alike: its group, its
        stretch of time, or itself."""
        held = self.held
        if held.groups is not None:
            return np.unique(held.groups, return_inverse=True)[1]
        if held.order is None:
            return np.arange(len(held))
        return min(_STRETCHES, len(held)) * held.order.argsort().argsort() // len(held)

    def is_clearly_better(self, squares: Floats, other: Floats) -> bool:
        """Whether its absolute errors are smaller, by a paired t-test over the clusters."""
        from scipy.special import stdtrit

        gains = np.bincount(self.clusters, np.sqrt(other) - np.sqrt(squares))
        freedom = max(1, len(gains) - 1)
        return bool(gains.mean() > stdtrit(freedom, _CONFIDENCE) * gains.std() / freedom**0.5)


def _is_repeated_handful(samples: Samples) -> bool:
    """So few points cannot predict each other, while their repeats show what is more than noise."""
    points = splitting.count_distinct(samples.x.T)
    return points < splitting.HANDFUL and len(samples) >= 2 * points and not samples.is_dependent


def _held_rows(samples: Samples) -> int:
    """How many to validate on. A rare class needs more, to have enough of its own."""
    counts = np.count_nonzero(samples.y, axis=0)
    if not samples.classification or (rare := rare_class(counts)) is None:
        return _HELD_ROWS
    return int(np.clip(_HELD_RARE_ROWS * len(samples) / counts[rare], _HELD_ROWS, 3 * _HELD_ROWS))


def rmse(squares: Floats) -> float:
    return math.sqrt(squares.mean())


def about_as_good(squares: Floats, best: Floats, margin: float) -> bool:
    """Whether an RMSE plus a standard error of the difference is within a share of the best."""
    differences = squares - best
    doubt = differences.std() / math.sqrt(len(differences))
    return bool(differences.mean() + doubt <= 2 * margin * best.mean())


def reported_error(outputs: Floats, samples: Samples) -> float:
    """The RMSE, or the share of wrong classes."""
    if samples.classification:
        wrong = outputs.argmax(axis=1) != samples.y.argmax(axis=1)
        return float(np.average(wrong, weights=samples.weights))
    return math.sqrt(samples.mean_square(outputs - samples.y) / samples.row_weights.mean())
