"""The one training function."""

from dataclasses import dataclass, field

import numpy as np

from rbfbench.core import clock
from rbfbench.core.progress import Curves, History
from rbfbench.core.samples import Samples
from rbfbench.model.network import Network
from rbfbench.training.choice import choose
from rbfbench.training.recipe import Recipe
from rbfbench.training.steps import place, tune


@dataclass(frozen=True)
class Trained:
    network: Network
    history: History  # may be empty
    evaluations: int  # those spent on choosing units and penalty included
    seconds: float  # compilation left out
    on_bounds: int = 0  # tuned parameters that ended on a bound
    validation_error: float | None = None  # RMSE in scaled units, or the share of wrong classes
    chosen: dict[str, float] = field(default_factory=dict)  # settings found from the data
    curves: Curves = field(default_factory=dict)  # each is rows of (x, y)


def train(recipe: Recipe, samples: Samples, seed: np.random.SeedSequence) -> Trained:
    """Choose what is `auto`, place, then tune. The same arguments give the same network, on any
    number of cores."""
    started = clock.now()
    rng = np.random.default_rng(seed)
    choice = choose(recipe, samples, rng)
    start, chosen, curves = choice.start, choice.chosen, choice.curves
    if start is None and (placed := place(choice.recipe, samples, rng)):
        start, chosen, curves = placed.network, placed.chosen | chosen, placed.curves | curves
    network, ledger, on_bounds = tune(choice.recipe, samples, start, rng)
    own = ledger.history() if ledger.evaluations else np.empty((0, 3))
    later = own + np.array([choice.evaluations, choice.seconds, 0])
    history = History.of(np.vstack([choice.history, later]))
    np.minimum.accumulate(history.cost, out=history.cost)
    return Trained(
        network=network,
        history=history,
        evaluations=choice.evaluations + ledger.evaluations,
        seconds=clock.now() - started,
        on_bounds=on_bounds,
        validation_error=choice.validation_error,
        chosen=chosen | ledger.chosen,
        curves=curves,
    )
