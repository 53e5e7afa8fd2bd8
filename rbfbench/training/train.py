"""The one training function."""

import math
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from rbfbench.core import clock
from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.progress import Curves, History
from rbfbench.core.samples import Samples
from rbfbench.model.encoding import Encoding
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.model.transforms import applied, logarithms, undone
from rbfbench.model.uncertainty import Uncertainty
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.auto.distill import distill
from rbfbench.training.auto.folds import Validation, reported_error
from rbfbench.training.auto.probabilities import calibrate
from rbfbench.training.auto.sizing import Sizing
from rbfbench.training.placement.placement import Placed
from rbfbench.training.recipe import Recipe
from rbfbench.training.selection import Selection
from rbfbench.training.steps import place, tune

_MOST_SET_ASIDE = 100  # outliers whose inputs a model remembers


@dataclass(frozen=True)
class Trained:
    """What `train` gives: the parts of a model, and an account of how they were found."""

    sum: GroupSum
    history: History = field(default_factory=History.of)  # may be empty
    evaluations: int = 0  # those spent on choosing included
    seconds: float = 0.0  # compilation left out
    on_bounds: int = 0  # tuned parameters that ended on a bound
    validation_error: float | None = None  # RMSE in scaled units, or the share of wrong classes
    chosen: dict[str, float] = field(default_factory=dict)  # settings found from the data
    curves: Curves = field(default_factory=dict)  # each is rows of (x, y)
    selections: tuple[Selection, ...] = ()  # under `basis: auto`, one for each target
    uncertainty: tuple[Uncertainty, ...] = ()  # one for each target, if rows were held out
    temperature: float | None = None  # of a classifier

    @property
    def network(self) -> Network:
        """The network of a recipe with a named basis."""
        (group,) = self.sum.groups
        return group.network

    def model(self, encoding: Encoding) -> Model:
        return Model(encoding, self.sum, temperature=self.temperature, uncertainty=self.uncertainty)

    def selections_for(
        self, encoding: Encoding, rows: Ints, targets: Floats
    ) -> tuple[Selection, ...]:
        """In the user's terms, given each sample's place among their `rows` and its raw targets."""
        found, units = [], [1.0]
        if encoding.targets and self.selections:
            columns = dict(zip(encoding.target_names, targets.T, strict=True))
            units = encoding.error_units(encoding.encode_targets(columns))
        for output, each in enumerate(self.selections):
            at = sorted(each.outliers, key=rows.__getitem__)
            places, values = tuple(rows[at].tolist()), tuple(targets[at, output].tolist())
            found.append(
                replace(each.in_units(units[output]), outliers=places, outlier_values=values)
            )
        return tuple(found)


def train(recipe: Recipe, samples: Samples, seed: np.random.SeedSequence) -> Trained:
    """Train a blend, or one network.

    The same arguments give the same result, on any number of cores.

    Parameters
    ----------
    recipe : Recipe
    samples : Samples
        The training rows. What is `auto` in the recipe is chosen on folds of these.
    seed : numpy.random.SeedSequence
    """
    started, rng = clock.now(), np.random.default_rng(seed)
    if samples.weights is not None:
        recipe.check_weighs_rows()
    method = _blend if recipe.network.basis == "auto" else _one_network
    return replace(method(recipe, samples, rng), seconds=clock.now() - started)


def _blend(recipe: Recipe, samples: Samples, rng: np.random.Generator) -> Trained:
    """Each target is fitted alone, with an equal share of the budget and of the units."""
    from rbfbench.training.auto.pipeline import DEFAULT_MOST_UNITS, deliver

    parts = (
        [samples]
        if samples.classification
        else [samples.of_target(m) for m in range(samples.y.shape[1])]
    )
    limit, bias = recipe.network.max_units, bool(recipe.network.bias)
    if limit is not None and limit < len(parts):
        raise InputError(f"network.max_units must be at least {len(parts)}, one for each target.")
    most_units = DEFAULT_MOST_UNITS if limit is None else limit // len(parts)
    delivered, evaluations = [], 0
    for part in parts:
        allowance = Allowance(recipe.budget.share(1 / len(parts)), rng)
        delivered.append(deliver(part, most_units, bias, allowance))
        evaluations += allowance.evaluations
    whole = delivered[0].sum
    if len(parts) > 1:
        groups = (replace(g, outputs=(m,)) for m, d in enumerate(delivered) for g in d.sum.groups)
        whole = GroupSum(tuple(groups), tuple(d.sum.transforms[0] for d in delivered))
    return Trained(
        whole if any(whole.transforms) else GroupSum(whole.groups),
        evaluations=evaluations,
        validation_error=math.sqrt(np.mean([d.validation_error**2 for d in delivered])),
        chosen={"units": float(whole.units)},
        selections=tuple(d.selection for d in delivered),
        uncertainty=tuple(
            replace(
                d.uncertainty, set_aside=samples.x[list(d.selection.outliers)[:_MOST_SET_ASIDE]]
            )
            if d.selection.holds_inputs
            else d.uncertainty
            for d in delivered
            if d.uncertainty
        ),
        temperature=delivered[0].temperature,
    )


def _one_network(recipe: Recipe, samples: Samples, rng: np.random.Generator) -> Trained:
    """Under `transform: auto`, the columns that span decades are taken by their logarithms."""
    inputs = logarithms(samples.x, samples.inputs)
    targets = logarithms(samples.y, samples.targets, target=True)

    def transformed(rows: Samples) -> Samples:
        return replace(rows, x=applied(inputs, rows.x), y=applied(targets, rows.y))

    if not (recipe.chooses_units or recipe.chooses_penalty):
        trained = _placed_and_tuned(recipe, transformed(samples), None, rng)
        whole = GroupSum((Group.of(trained.network, inputs),), targets)
        if not samples.classification:
            return replace(trained, sum=whole)
        temperature, _ = calibrate(whole.predict(samples.x), samples, offsets=False)
        return replace(trained, sum=whole, temperature=temperature)

    from rbfbench.training.auto.intervals import calibrated

    validation = Validation.of(samples, Allowance(recipe.budget, rng))
    trained, held_out = _sized_and_tuned(recipe, validation.changed(transformed))
    trained = replace(
        trained,
        sum=GroupSum((Group.of(trained.network, inputs),), targets),
        validation_error=reported_error(undone(targets, held_out), validation.held),
    )
    if samples.classification:
        return replace(trained, temperature=calibrate(held_out, validation.held, offsets=False)[0])
    summed = validation.changed(lambda rows: replace(rows, y=applied(targets, rows.y)))
    uncertainty = (
        calibrated(summed.changed(partial(Samples.of_target, target=m)), column)
        for m, column in enumerate(held_out.T)
    )
    return replace(trained, uncertainty=tuple(uncertainty))


def _sized_and_tuned(recipe: Recipe, validation: Validation) -> tuple[Trained, Floats]:
    """Choose the units and the penalty, then fit all rows. Also gives the held-out outputs."""
    sizing, allowance, samples = (
        Sizing(recipe, validation),
        validation.allowance,
        validation.everything,
    )
    best = sizing.choose()
    last, start = sizing.for_all_rows(best)
    before = np.array([allowance.evaluations, allowance.seconds, 0])
    trained = _placed_and_tuned(last, samples, start, allowance.rng)
    allowance.evaluations += trained.evaluations
    network, history = trained.network, History.of(trained.history + before)
    if sizing.gains_by_averaging(best):
        teachers = [network, *sizing.ensemble(best)]
        network = distill(
            network,
            lambda x: np.mean([teacher.predict(x) for teacher in teachers], axis=0),
            last,
            samples,
            validation,
        )
        history = History.of(
            [*history, (allowance.evaluations, allowance.seconds, history.cost[-1])]
        )
    chosen = {"units": float(network.units)} if recipe.chooses_units else {}
    chosen |= {"penalty": last.fixed_penalty} if recipe.chooses_penalty else {}
    return replace(
        trained,
        sum=GroupSum.of(network),
        history=history,
        evaluations=allowance.evaluations,
        chosen=trained.chosen | chosen,
        curves=trained.curves | sizing.curves,
    ), best.held_out


def _placed_and_tuned(
    recipe: Recipe, samples: Samples, start: Network | None, rng: np.random.Generator
) -> Trained:
    """For a recipe with nothing left to choose. A `start` takes the place of its placement."""
    placed = Placed(start) if start else place(recipe, samples, rng)
    network, ledger, on_bounds = tune(recipe, samples, placed.network if placed else None, rng)
    return Trained(
        GroupSum.of(network),
        History.of(ledger.history() if ledger.evaluations else ()),
        ledger.evaluations,
        on_bounds=on_bounds,
        chosen=(placed.chosen if placed else {}) | ledger.chosen,
        curves=placed.curves if placed else {},
    )
