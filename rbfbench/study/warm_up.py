"""A short, untimed training run, so that a trial's seconds hold no imports or first calls."""

import contextlib

import numpy as np

from rbfbench import plugins
from rbfbench.core.samples import Samples
from rbfbench.training.objective.ledger import Budget
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

_ROWS = 24
_EVALUATIONS = 300  # a few generations of a population

_warmed_up: set[tuple[object, ...]] = set()


def warm_up(recipe: Recipe, samples: Samples) -> None:
    """Train on a few rows, the first time that this process meets a kind of recipe."""
    network, placement = recipe.network, recipe.placement
    methods = recipe.optimizer.name, placement and placement.name, recipe.strategy
    chosen = network.units == "auto", recipe.penalty == "auto"
    kind = *methods, *chosen, network.variant, network.basis
    # On few rows a blend tries other candidates, so it would load the wrong code.
    if kind in _warmed_up or network.basis == "auto":
        return
    _warmed_up.add(kind)
    brief = recipe if network.units == "auto" else recipe.with_units(2)
    brief = brief.model_copy(update={"budget": Budget(evaluations=_EVALUATIONS)})
    if plugins.digest(recipe.optimizer):  # a user's code may have effects of its own
        brief.optimizer = OPTIMIZERS.parse("random")
    if placement and plugins.digest(placement):
        brief = brief.with_units(2).model_copy(update={"placement": PLACEMENTS.parse("kmeans")})
    with contextlib.suppress(Exception):  # the trial itself reports what is wrong
        train(brief, samples.at_most(_ROWS, np.random.default_rng(0)), np.random.SeedSequence(0))
