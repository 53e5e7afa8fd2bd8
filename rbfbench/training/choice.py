"""`units: auto` and `penalty: auto`."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.progress import Curve, Curves
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.average import averaged
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.base import Optimizer
from rbfbench.training.optimizers.lbfgs import Lbfgs
from rbfbench.training.optimizers.reseed import Reseed
from rbfbench.training.prune import pool, prune
from rbfbench.training.recipe import Recipe
from rbfbench.training.validation import Candidate, Validation

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_STRENGTHS = 10 ** np.arange(1, -6.1, -0.5)  # penalty x rows, from smooth to sharp
_FOR_NOISE = 10 ** np.array([1.5, 2])  # tried last, since units that these flatten stay flat
_MIDDLING = np.array([0.1])  # the safer guess when fits are too short to tell penalties apart
_SHORT_FIT = 10  # evaluations
_PLATEAU = 7  # hard targets begin with one, so this many candidates are tried unless they worsen
_PATIENCE = 2  # candidates in a row that bring no gain
_GAIN = 0.01  # the share of the validation error that is worth a larger or sharper network
_EXACT = 1e-3  # an error, relative to the targets' spread, that no larger network need beat
_ITERATIONS = 100  # the fewest of a descent
_ROWS_PER_ITERATION = 8  # more rows can support a finer fit
_DESCENT_WORK = 2.5e10  # arithmetic operations: a few seconds


@dataclass(frozen=True)
class Choice:
    recipe: Recipe  # with numbers in place of `auto`, and what is left of the budget
    start: Network | None = None  # for the last tune step, in place of the recipe's placement
    validation_error: float | None = None
    chosen: dict[str, float] = field(default_factory=dict)
    curves: Curves = field(default_factory=dict)
    history: Floats = field(default_factory=lambda: np.empty((0, 3)))  # of descents on all rows
    evaluations: int = 0
    seconds: float = 0.0


class _BriefSearch(Reseed):
    """A twentieth of `auto`'s search: enough to compare sizes."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self.explore(objective, rng, 0.05)


def choose(recipe: Recipe, samples: Samples, rng: np.random.Generator) -> Choice:
    grows = recipe.placement is not None and recipe.placement.sizes_itself
    units = recipe.network.units == "auto" and not grows
    penalty = recipe.penalty == "auto" and recipe.optimizer.name != "none"
    if not (units or penalty):
        return Choice(recipe)
    return _Chooser(recipe, samples, rng).choose(units, penalty, grows)


class _Chooser:
    """Finds the penalty with the largest network, then the fewest units that do about as well."""

    def __init__(self, recipe: Recipe, samples: Samples, rng: np.random.Generator) -> None:
        self.recipe, self.samples = recipe, samples
        self.validation = Validation(samples, recipe.budget, rng)
        # A descent can go on from a network trained a little differently, saving most of its work.
        self.warm = recipe.strategy > 1 and recipe.optimizer.name in ("auto", "lm", "lbfgs")
        self.local = self.warm and recipe.optimizer.name == "auto"
        self.exact = _EXACT * float(np.sqrt(samples.y.var(axis=0).mean()))
        self.curves: Curves = {}
        self.history = np.empty((0, 3))

    def choose(self, units: bool, penalty: bool, grows: bool) -> Choice:
        recipe, validation, chosen = self.recipe, self.validation, {}
        if units:
            most = max(1, validation.distinct_rows() // 2)
            sizes = [size for size in SIZES if size <= most]
            recipe = recipe.with_units(sizes[-1])
        if self.local:
            optimizer = self._descent(recipe, validation.rows) if penalty else _BriefSearch()
            recipe = recipe.model_copy(update={"optimizer": optimizer})
        if penalty:
            best = largest = self._penalty(recipe)
            recipe = best.recipe
        if units:
            # Dropping a unit of a normalized network changes all the others.
            prunes = (
                penalty and self.warm and recipe.strategy == 3 and not recipe.network.normalized
            )
            best = self._size(self._pruned(best, sizes) if prunes else self._grown(recipe, sizes))

        last = self.recipe.model_copy(
            update={"network": best.recipe.network, "budget": validation.rest_of_budget()}
        )
        start = best.networks[0] if self.warm and not grows else None
        if penalty:
            # The penalty stands for what is known before any row is seen: more rows outweigh it.
            last.penalty = best.penalty * validation.rows / len(self.samples)
            if start and last.strategy == 3:
                start = pool(best.networks, self.samples, last.penalty)
            if self.local:
                last.optimizer = self._descent(last, len(self.samples), length=2)
            folds = min(largest, best, key=lambda each: each.error)
            if start and self._worth_averaging(folds):
                start = self._average(start, last, folds, largest.networks[0])
        if units:
            chosen["units"] = float((start or best.networks[0]).units)
        if penalty:
            chosen["penalty"] = last.fixed_penalty
        spent = self.history, validation.evaluations, validation.seconds
        return Choice(last, start, best.reported, chosen, self.curves, *spent)

    def _average(self, start: Network, last: Recipe, folds: Candidate, largest: Network) -> Network:
        """The finished network; `last` is left with only its cost to measure."""
        validation = self.validation
        before = np.array([validation.evaluations, validation.seconds, 0])
        tuned = validation.fit(last, self.samples, start)
        self.history = before + tuned.ledger.history()
        last.optimizer = self._descent(last, len(self.samples), length=3)
        network = averaged(tuned.network, last, folds, largest, validation)
        last.optimizer = Lbfgs(iterations=1)
        return network

    def _worth_averaging(self, folds: Candidate) -> bool:
        noisy = folds.error > self.exact and len(folds.networks) > 1
        return noisy and self.local and self.recipe.strategy == 3 and self.recipe.budget == Budget()

    def _descent(self, recipe: Recipe, rows: int, length: int = 1) -> Optimizer:
        """A global search would find an optimum that validation never saw, so `auto` descends."""
        units = recipe.network.units if isinstance(recipe.network.units, int) else SIZES[-1]
        work = rows * units * (3 * self.samples.x.shape[1] + 2 * self.samples.y.shape[1] + 12)
        usual = min(max(_ITERATIONS, rows / _ROWS_PER_ITERATION), _DESCENT_WORK / work)
        return Lbfgs(iterations=int(max(_ITERATIONS, length * usual)), tolerance=1e-5)

    def _penalty(self, recipe: Recipe) -> Candidate:
        solved = recipe.strategy == 1 and recipe.optimizer.name in ("auto", "least_squares")
        starved = (self.validation.share.evaluations or math.inf) < _SHORT_FIT and not solved

        def candidates(strengths: Floats, starts: list[Network] | None) -> Iterator[Candidate]:
            for penalty in (strengths / self.validation.rows).tolist():
                last = self.validation.score(recipe.model_copy(update={"penalty": penalty}), starts)
                starts = last.networks if self.warm else None
                yield last

        tried = self._while_gaining(candidates(_MIDDLING if starved else _STRENGTHS, None))
        first = tried[0]
        if len(tried) > 1 and all(first.error <= each.error for each in tried):
            heavier = candidates(_FOR_NOISE, first.networks if self.warm else None)
            while not self.validation.exhausted and (candidate := next(heavier, None)):
                tried.append(candidate)
        curve = sorted((each.penalty, each.reported) for each in tried)
        self.curves[Curve.VALIDATION_BY_PENALTY] = np.array(curve)
        return min(tried, key=lambda each: each.error)

    def _grown(self, recipe: Recipe, sizes: list[int]) -> list[Candidate]:
        return self._while_gaining(self.validation.score(recipe.with_units(n)) for n in sizes)

    def _pruned(self, largest: Candidate, sizes: list[int]) -> list[Candidate]:
        tried = [largest]
        for size in (size for size in sizes[-2::-1] if size.bit_count() == 1):
            if self.validation.exhausted:
                break
            pairs = zip(tried[0].networks, self.validation.folds, strict=True)
            starts = [prune(network, fold[0], size, largest.penalty) for network, fold in pairs]
            tried.insert(0, self.validation.score(largest.recipe.with_units(size), starts))
        return tried

    def _size(self, tried: list[Candidate]) -> Candidate:
        """The smallest that is close to the best even when given no benefit of the doubt."""
        sizes = [each.networks[0].units for each in tried]
        for curve, errors in {
            Curve.VALIDATION_BY_UNITS: [each.reported for each in tried],
            Curve.TRAINING_BY_UNITS: [each.reported_training for each in tried],
        }.items():
            self.curves[curve] = np.column_stack([sizes, errors])
        best = min(tried, key=lambda each: each.error)
        close = (c for c in tried if c.error <= self.exact or c.excess_over(best) <= _GAIN)
        return next(close, best)

    def _while_gaining(self, candidates: Iterable[Candidate]) -> list[Candidate]:
        tried, lowest, fruitless = [], np.inf, 0
        for candidate in candidates:
            tried.append(candidate)
            fruitless = 0 if candidate.error < (1 - _GAIN / 2) * lowest else fruitless + 1
            lowest = min(lowest, candidate.error)
            overfits = candidate.error > (1 + 3 * _GAIN) * lowest
            stalled = fruitless >= _PATIENCE and (overfits or len(tried) >= _PLATEAU)
            if stalled or candidate.error <= self.exact or self.validation.exhausted:
                break
        return tried
