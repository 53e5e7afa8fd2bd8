"""`penalty: auto` and `units: auto` for one network, and the averaging that follows them."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.progress import Curve, Curves
from rbfbench.core.samples import Samples
from rbfbench.core.splitting import count_distinct
from rbfbench.model.network import Network, blank_network
from rbfbench.training.auto.folds import Validation, about_as_good, reported_error, rmse
from rbfbench.training.auto.prune import pool, prune
from rbfbench.training.objective.network_cost import Objective
from rbfbench.training.optimizers.lbfgs import Lbfgs
from rbfbench.training.optimizers.reseed import Reseed
from rbfbench.training.recipe import Recipe
from rbfbench.training.steps import place

SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64)
_STRENGTHS = 10 ** np.arange(1, -6.1, -0.5)  # penalty x rows, from smooth to sharp
_FOR_NOISE = 10 ** np.array([1.5, 2])  # tried last, since units that these flatten stay flat
_MIDDLING = np.array([0.1])  # the safer guess when fits are too short to tell penalties apart
_SHORT_FIT = 10  # evaluations
_PLATEAU = 7  # hard targets begin with one, so this many are tried unless they worsen
_PATIENCE = 2  # fits in a row that bring no gain
_GAIN = 0.01  # the share of the validation error that is worth a larger or sharper network
_EXACT = 1e-3  # an error, relative to the targets' spread, that no larger network need beat
_ITERATIONS = 100  # the fewest of a descent
_ROWS_PER_ITERATION = 8  # more rows can support a finer fit
_DESCENT_WORK = 2.5e10  # arithmetic operations: a few seconds
_IN_A_MEAN = 0.6  # a factor on the penalty: a mean of networks needs less than each alone


@dataclass(frozen=True, eq=False)
class FoldFits:
    """A recipe with numbers for its units and penalty, and its network on each fold."""

    recipe: Recipe
    networks: list[Network]
    held_out: Floats
    squares: Floats

    @property
    def penalty(self) -> float:
        return self.recipe.fixed_penalty

    @property
    def error(self) -> float:
        """The validation RMSE. It is smoother than accuracy, so it also ranks classifiers."""
        return rmse(self.squares)


class _BriefSearch(Reseed):
    """A twentieth of `auto`'s search: enough to compare sizes."""

    def minimize(self, objective: Objective, rng: np.random.Generator) -> None:
        self.explore(objective, rng, 0.05)


class Sizing:
    """Finds the penalty with the largest network, then the fewest units that do about as well."""

    def __init__(self, recipe: Recipe, validation: Validation) -> None:
        self.recipe, self.validation = recipe, validation
        # A descent can go on from a network trained a little differently, saving most of its work.
        self.warm = recipe.strategy > 1 and recipe.optimizer.can_warm_start
        # A global search would find an optimum that validation never saw, so `auto` descends.
        self.descends = self.warm and recipe.optimizer.is_automatic
        self.exact = _EXACT * float(np.sqrt(validation.sample.y.var(axis=0).mean()))
        self.curves: Curves = {}
        self._placed: dict[object, list[Network | None]] = {}

    def choose(self) -> FoldFits:
        """The best fits, with whichever of the units and the penalty are `auto` chosen."""
        recipe = self.recipe
        if not recipe.chooses_penalty:
            if self.descends:
                recipe = recipe.model_copy(update={"optimizer": _BriefSearch()})
            return self._smallest(self._grown(recipe))
        largest = self.best_penalty()
        if not recipe.chooses_units:
            return self._without_needless_penalty(largest)
        # Dropping a unit of a normalized network changes all the others.
        prunes = self.warm and recipe.strategy == 3 and not recipe.network.normalized
        return self._smallest(self._pruned(largest) if prunes else self._grown(largest.recipe))

    def best_penalty(self) -> FoldFits:
        """With the largest network, if its size is open. The penalty falls while that gains."""
        recipe, validation = self.recipe, self.validation
        if recipe.chooses_units:
            recipe = recipe.with_units(self._sizes()[-1])
        if self.descends:
            recipe = with_descent(recipe, validation.training[0])
        share = validation.allowance.of_one_fit(len(validation.splits)).evaluations or math.inf
        solved = recipe.strategy == 1 and recipe.optimizer.solves_weights

        def path(strengths: Floats, starts: list[Network] | None) -> Iterator[FoldFits]:
            for penalty in (strengths / validation.rows).tolist():
                yield (fits := self._fit(recipe.model_copy(update={"penalty": penalty}), starts))
                starts = fits.networks if self.warm else None

        starved = share < _SHORT_FIT and not solved
        tried = self._while_gaining(path(_MIDDLING if starved else _STRENGTHS, None))
        first = tried[0]
        if len(tried) > 1 and all(first.error <= each.error for each in tried):
            heavier = path(_FOR_NOISE, first.networks if self.warm else None)
            while not validation.exhausted and (fits := next(heavier, None)):
                tried.append(fits)
        curve = sorted((each.penalty, self.reported(each)) for each in tried)
        self.curves[Curve.VALIDATION_BY_PENALTY] = np.array(curve)
        return min(tried, key=lambda each: each.error)

    def for_all_rows(self, best: FoldFits) -> tuple[Recipe, Network | None]:
        """The recipe of the last fit, and the network that it can start from."""
        validation, samples = self.validation, self.validation.everything
        update = {"network": best.recipe.network, "budget": validation.allowance.rest()}
        recipe = self.recipe.model_copy(update=update)
        start = best.networks[0] if self.warm and not recipe.sizes_itself else None
        if self.recipe.chooses_penalty:
            # The penalty stands for what is known before any row is seen: more rows outweigh it.
            recipe.penalty = best.penalty * validation.rows / len(samples)
            if start and recipe.strategy == 3:
                start = pool(best.networks, samples, recipe.penalty)
            if self.descends:
                recipe = with_descent(recipe, samples, length=2)
        return recipe, start

    def ensemble(self, best: FoldFits) -> list[Network]:
        """Each fold's network, tuned on all rows. Their mean fits less noise than any one."""
        validation, samples = self.validation, self.validation.everything
        factor = (_IN_A_MEAN if len(best.networks) > 1 else 1.0) * validation.rows / len(samples)
        recipe = with_descent(best.recipe.penalty_times(factor), samples)
        return [validation.tune(recipe, samples, network) for network in best.networks]

    def gains_by_averaging(self, best: FoldFits) -> bool:
        free = self.descends and self.recipe.strategy == 3 and self.recipe.chooses_penalty
        folds, allowance = len(best.networks), self.validation.allowance
        cost = (folds + 1) * (allowance.of_one_fit(folds).evaluations or 0)
        return free and best.error > self.exact and folds > 1 and not allowance.is_past(1, cost)

    def reported(self, fits: FoldFits) -> float:
        return reported_error(fits.held_out, self.validation.held)

    def _without_needless_penalty(self, fits: FoldFits) -> FoldFits:
        """The search for a penalty ends at a small error, of which the penalty may be all."""
        if fits.error > self.exact or self.validation.exhausted:
            return fits
        free = self._fit(fits.recipe.penalty_times(0.0), fits.networks if self.warm else None)
        return min(fits, free, key=lambda each: each.error)

    def _sizes(self) -> list[int]:
        distinct = min(count_distinct(part.x.T) for part in self.validation.training)
        limit = min(self.recipe.network.max_units or SIZES[-1], SIZES[-1])
        sizes = sorted({min(size, limit) for size in SIZES})
        return [size for size in sizes if size <= max(1, distinct // 2)]

    def _fit(self, recipe: Recipe, starts: list[Network] | None = None) -> FoldFits:
        """Tune on each fold, from `starts` or else from the recipe's placement."""
        validation, units = self.validation, recipe.network.units
        if starts is None and units not in self._placed:
            placed = (place(recipe, part, validation.allowance.rng) for part in validation.training)
            self._placed[units] = [each.network if each else None for each in placed]
        pairs = zip(validation.training, starts or self._placed[units], strict=True)
        networks = [validation.tune(recipe, part, start) for part, start in pairs]
        held_out = validation.held_out(networks)
        return FoldFits(recipe, networks, held_out, validation.squares(held_out))

    def _grown(self, recipe: Recipe) -> list[FoldFits]:
        return self._while_gaining(self._fit(recipe.with_units(n)) for n in self._sizes())

    def _pruned(self, largest: FoldFits) -> list[FoldFits]:
        tried = [largest]
        for size in (size for size in self._sizes()[-2::-1] if size.bit_count() == 1):
            if self.validation.exhausted:
                break
            pairs = zip(tried[0].networks, self.validation.training, strict=True)
            starts = [prune(network, part, size, largest.penalty) for network, part in pairs]
            tried.insert(0, self._fit(largest.recipe.with_units(size), starts))
        return tried

    def _smallest(self, tried: list[FoldFits]) -> FoldFits:
        """The fewest units whose error plus one standard error is within 1 % of the best."""
        sizes, part = [each.networks[0].units for each in tried], self.validation.training[0]
        for curve, errors in {
            Curve.VALIDATION_BY_UNITS: [self.reported(each) for each in tried],
            Curve.TRAINING_BY_UNITS: [
                reported_error(each.networks[0].predict(part.x), part) for each in tried
            ],
        }.items():
            self.curves[curve] = np.column_stack([sizes, errors])
        best = min(tried, key=lambda each: each.error)
        good = (
            f
            for f in tried
            if f.error <= self.exact or about_as_good(f.squares, best.squares, _GAIN)
        )
        return next(good, best)

    def _while_gaining(self, sequence: Iterable[FoldFits]) -> list[FoldFits]:
        tried, lowest, fruitless = [], np.inf, 0
        for fits in sequence:
            tried.append(fits)
            fruitless = 0 if fits.error < (1 - _GAIN / 2) * lowest else fruitless + 1
            lowest = min(lowest, fits.error)
            overfits = fits.error > (1 + 3 * _GAIN) * lowest
            stalled = fruitless >= _PATIENCE and (overfits or len(tried) >= _PLATEAU)
            if stalled or fits.error <= self.exact or self.validation.exhausted:
                break
        return tried


def with_descent(recipe: Recipe, samples: Samples, length: float = 1) -> Recipe:
    """The recipe with one descent for its optimizer, as long as suits these rows."""
    settings = recipe.with_units(SIZES[-1]).network if recipe.sizes_itself else recipe.network
    work = len(samples) * blank_network(settings, samples).work
    usual = min(max(_ITERATIONS, len(samples) / _ROWS_PER_ITERATION), _DESCENT_WORK / work)
    descent = Lbfgs(iterations=int(max(_ITERATIONS, length * usual)), tolerance=1e-5)
    return recipe.model_copy(update={"optimizer": descent})
