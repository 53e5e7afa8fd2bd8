"""The local and global searches, on problems whose optima are known."""

from dataclasses import replace

import numpy as np
import pytest
import references
from problems import PAPER_BOUNDS, bumps, trained

from rbfbench import data
from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.network_cost import Objective, Task
from rbfbench.training.optimizers import OPTIMIZERS


def built_in(**settings):
    return data.load(DatasetSettings(**settings)).prepare(0, 1, None).samples


def error(samples, **recipe):
    return references.rmse(trained(samples, **recipe).network, samples.x, samples.y)


@pytest.mark.parametrize("name", ["lm", "lbfgs"])
@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
def test_a_descent_recovers_a_nearby_network(name, variant, normalized):
    rng = np.random.default_rng(1)
    truth = references.random_network(rng, variant, normalized, units=2, outputs=2)
    x = rng.uniform(-1, 2, (200, 2))
    start = truth.unflatten(truth.flatten() * rng.uniform(0.9, 1.1, truth.parameters))
    task = Task(Samples(x, references.predict(truth, x)), start, True, 3, Bounds())
    objective = Objective(task, Ledger(Budget()))
    OPTIMIZERS.parse(name).minimize(objective, rng)
    assert objective.cost(objective.ledger.best_point) < (1e-10 if name == "lm" else 1e-6)


@pytest.mark.parametrize(("units", "lowest"), [(3, 0.032474), (5, 0.014019)])
def test_auto_finds_the_lowest_known_error_on_three_peaks(units, lowest):
    found = error(built_in(name="three_peaks"), network={"units": units}, bounds=PAPER_BOUNDS)
    assert found == pytest.approx(lowest, rel=0.02)


def test_auto_fits_three_peaks_exactly_with_three_classical_units():
    network = {"variant": "classical", "units": 3}
    assert error(built_in(name="three_peaks"), network=network, bounds=PAPER_BOUNDS) < 1e-10


@pytest.mark.parametrize("name", ["multistart", "reseed"])
def test_a_global_search_beats_the_descent_that_it_starts_with(name):
    samples = built_in(name="pinter3", points=100)
    recipe = {"network": {"variant": "sigmoid", "units": 10}, "bounds": {"all": [-50, 50]}}
    searched = error(samples, optimizer={"name": name, "descents": 100}, **recipe)
    assert searched < 0.8 * error(samples, optimizer="lm", **recipe)


@pytest.mark.parametrize("name", ["lm", "lbfgs"])
@pytest.mark.parametrize("variant", ["classical", "reduced", "sigmoid"])
@pytest.mark.parametrize(
    ("factor", "shift", "height"), [(1e9, 0, 1e-9), (1e-9, 0, 1e9), (1, 1e9, 1)]
)
def test_the_fit_does_not_depend_on_the_datas_units(name, variant, factor, shift, height):
    plain = bumps()
    plain = replace(plain, x=plain.x + shift - shift)  # the shift rounds the data
    moved = replace(plain, x=plain.x * factor + shift, y=plain.y * height)
    optimizer = {"name": name, "iterations": 15}
    recipe = {"network": {"variant": variant, "units": 3}, "optimizer": optimizer, "penalty": 1e-3}
    expected = trained(plain, **recipe).network.predict(plain.x)
    found = trained(moved, **recipe).network.predict(moved.x) / height
    np.testing.assert_allclose(found, expected, atol=1e-4)


@pytest.mark.parametrize("name", ["lm", "lbfgs", "auto"])
@pytest.mark.parametrize("evaluations", [1, 2, 3, 14, 15])
def test_a_tiny_budget_gives_a_network_and_is_kept(name, evaluations):
    budget = {"evaluations": evaluations}
    result = trained(bumps(), network={"units": 3}, optimizer=name, budget=budget)
    assert 0 < result.evaluations <= evaluations


@pytest.mark.parametrize("name", ["lm", "lbfgs", "auto"])
@pytest.mark.parametrize("variant", ["classical", "sigmoid"])
@pytest.mark.parametrize("rows", [1, 3])
def test_more_units_than_rows_and_a_constant_target(name, variant, rows):
    samples = replace(bumps(rows), y=np.full((rows, 1), 2.0))
    assert error(samples, network={"variant": variant, "units": 5}, optimizer=name) < 1e-4


def test_a_large_network_is_left_to_lbfgs():
    rng = np.random.default_rng(0)
    x = rng.random((60, 200))
    samples, network = Samples(x, x[:, :1]), {"variant": "classical", "units": 10}
    with pytest.raises(TrainingError, match="or lbfgs"):
        trained(samples, network=network, optimizer="lm")
    assert error(samples, network=network, budget={"evaluations": 400}) < 0.01
