"""Training any recipe as a dynamic model."""

from dataclasses import replace

import numpy as np

from rbfbench.core import clock
from rbfbench.core.errors import InputError
from rbfbench.core.samples import Samples
from rbfbench.model.groups import GroupSum
from rbfbench.model.lags import Lags
from rbfbench.model.network import Network
from rbfbench.training.dynamic import arx
from rbfbench.training.dynamic.identification import Identification
from rbfbench.training.dynamic.stretches import MOST_ROWS, Records, folds
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import Trained, train


def train_dynamic(
    recipe: Recipe,
    records: Records,
    lags: Lags | None,
    seed: np.random.SeedSequence,
    shuffle: bool = True,
) -> tuple[Lags, Trained]:
    """Train a network behind a lag step.

    A recipe that leaves the method open is fitted to its simulation error. Any other is trained as
    on a table, to predict one step ahead.

    Parameters
    ----------
    recipe : Recipe
    records : Records
    lags : Lags or None
        None chooses them by the free-run error on held-out stretches.
    seed : numpy.random.SeedSequence
    shuffle : bool
        Whether a recipe that predicts one step ahead sees the rows in random order.
    """
    started, rng, network = clock.now(), np.random.default_rng(seed), recipe.network
    if _fits_simulations(recipe):
        if not network.bias:
            raise InputError("with lags, basis: auto always fits a bias; drop network.bias")
        search = Identification(records, lags, rng, network.max_units, recipe.budget)
        found = search.identify() if network.units == "auto" else search.of_size(network.units)
        lags, whole = found.lags, GroupSum.of(found.network)
        trained = Trained(whole, evaluations=search.evaluations, validation_error=found.error)
    else:
        lags = lags or Identification(records, None, rng).choose_lags()
        rows = records.rows_after(lags.depth)
        rows = rng.permutation(rows) if shuffle else rows
        samples = Samples(lags.matrix(records.signals, rows), records.y[rows], order=rows)
        # Its validation error and intervals are one step ahead, and say little about a simulation.
        trained = replace(train(recipe, samples, seed), validation_error=None, uncertainty=())
    chosen = trained.chosen | {"longest_lag": float(lags.depth)}
    return lags, replace(trained, chosen=chosen, seconds=clock.now() - started)


def _fits_simulations(recipe: Recipe) -> bool:
    """`basis: auto`, or the search's own kind of network at a given size."""
    network = recipe.network
    own = {"variant": "classical", "linear": True, "units": network.units}
    return network.basis == "auto" or (
        network.units != "auto"
        and network == type(network).model_validate(own)
        and (recipe.optimizer.name, recipe.strategy, recipe.placement) == ("auto", 3, None)
    )


def arx_baseline(records: Records, lags: Lags | None) -> tuple[Lags, Network]:
    """The least-squares ARX model: on the given lags, or of the orders that simulate best."""
    if lags is None:
        rows = records.rows_after(arx.longest_lag(records))
        lags = arx.best_orders(records, folds(records, rows)).lags(records)
    rows = records.rows_after(lags.depth)
    return lags, arx.ArxSolver(records, lags, rows[:: 1 + len(rows) // MOST_ROWS]).fit(lags)
