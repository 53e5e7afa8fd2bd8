"""What every registered optimizer must do."""

import contextlib
from types import SimpleNamespace

import numpy as np
import pytest
import references
from problems import bumps, trained

from rbfbench.core import cores
from rbfbench.core.samples import Samples
from rbfbench.kernels.generation import new_generation
from rbfbench.training.objective.batch import BatchCost
from rbfbench.training.objective.bounds import Box
from rbfbench.training.objective.ledger import Budget, BudgetSpent, Ledger
from rbfbench.training.objective.search import Search
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.optimizers.driver import Driver
from rbfbench.training.optimizers.population import PopulationOptimizer

SEARCHING = [name for name in OPTIMIZERS.built_in if name not in ("none", "least_squares")]
POPULATIONS = [name for name in SEARCHING if issubclass(OPTIMIZERS[name], PopulationOptimizer)]
CASES = [(name, strategy) for name in SEARCHING for strategy in (1, 2, 3)] + [("least_squares", 1)]
TIGHT = {"centers": [0.35, 0.6], "widths": [0.25, 0.3], "weights": [-0.1, 0.2]}


@pytest.fixture
def slow_clock(monkeypatch):
    monkeypatch.setattr(Ledger, "seconds", property(lambda ledger: ledger.evaluations / 1000))


def run(name, samples=None, **recipe):
    recipe = {"network": {"units": 3}, "budget": {"evaluations": 333}, **recipe}
    return trained(samples or bumps(), optimizer=name, **recipe)


def error(result, samples=None):
    samples = samples or bumps()
    return references.rmse(result.network, samples.x, samples.y)


@pytest.mark.parametrize(("name", "strategy"), CASES)
def test_keeps_to_bounds_and_budget_and_reports_its_best(name, strategy):
    result = run(name, strategy=strategy, bounds=TIGHT)
    for group, values in result.network.arrays.items():
        low, high = TIGHT.get(group, TIGHT["weights"])
        assert low <= values.min() <= values.max() <= high
    assert 0 < result.evaluations <= 333
    evaluations, seconds, costs = result.history.T
    assert (np.diff([evaluations, seconds, -costs]) >= 0).all()
    assert costs[-1] == pytest.approx(error(result), rel=1e-4)
    again = run(name, strategy=strategy, bounds=TIGHT)
    np.testing.assert_array_equal(again.network.flatten(), result.network.flatten())


@pytest.mark.parametrize("name", SEARCHING)
def test_never_ends_worse_than_the_placed_start(name):
    placed = run("none", placement="kmeans")
    assert error(run(name, placement="kmeans")) <= error(placed) * (1 + 1e-4)


@pytest.mark.parametrize("name", SEARCHING)
def test_stops_at_a_target_error(name):
    result = run(name, budget={"evaluations": 10**6, "target": 0.13})
    assert error(result) <= 0.1301
    assert result.evaluations < 10**6


@pytest.mark.parametrize("name", SEARCHING)
def test_stops_at_a_time_limit(name, slow_clock):
    assert run(name, budget={"evaluations": 10**6, "seconds": 0.05}).evaluations <= 1000


@pytest.mark.parametrize("name", SEARCHING)
def test_copes_with_a_constant_input_a_fixed_width_and_two_outputs(name):
    plain = bumps()
    samples = Samples(np.column_stack([plain.x, np.full(120, 7.0)]), plain.y * [1, -1])
    result = run(name, samples, network={"units": 3, "width": 0.2})
    assert (result.network.widths == 0.2).all()
    assert result.history[-1, 2] == pytest.approx(error(result, samples), rel=1e-3, abs=1e-6)


@pytest.mark.parametrize("name", POPULATIONS)
def test_a_population_spends_exactly_the_budget(name):
    assert run(name).evaluations == 333


@pytest.mark.parametrize("name", POPULATIONS)
def test_finds_a_known_minimum_on_a_wall_beside_costs_that_are_not_finite(name):
    def bowl(points):
        return np.where(points[:, 1] < -0.5, np.nan, ((points - [2, 0.3]) ** 2).sum(axis=1))

    box, ledger = Box(np.full(2, -1.0), np.ones(2)), Ledger(Budget(evaluations=3000))
    with contextlib.suppress(BudgetSpent):
        OPTIMIZERS.parse(name).explore(Search(bowl, box, box, ledger), np.random.default_rng(0))
    np.testing.assert_allclose(ledger.best_point, [1, 0.3], atol=0.2 if name == "random" else 0.01)


@pytest.mark.parametrize("name", POPULATIONS)
@pytest.mark.parametrize(("option", "evaluations"), [("polish", 2000), ("project", 200)])
def test_polish_and_projection_help_within_the_same_budget(name, option, evaluations):
    budget = {"evaluations": evaluations}
    helped = run({"name": name, option: True}, budget=budget)
    assert helped.evaluations <= evaluations
    assert error(helped) < error(run(name, budget=budget))


@pytest.mark.parametrize("name", POPULATIONS)
def test_a_population_spends_a_budget_of_time(name, slow_clock):
    length = {"iterations", "evaluations"} & set(OPTIMIZERS[name].model_fields)
    result = run({"name": name, length.pop(): 2}, budget={"seconds": 2.0})
    assert 2000 <= result.evaluations <= 2100


def test_a_schedule_stretches_to_a_budget_of_time(slow_clock):
    box, plans = Box(np.zeros(2), np.ones(2)), []
    search = Search(lambda points: points[:, 0], box, box, Ledger(Budget(seconds=4.0)))

    def advance(state, spent, planned, key):
        plans.append(planned)
        return 40

    state = SimpleNamespace(generation=new_generation(np.zeros((40, 2), np.float32)))
    with contextlib.suppress(BudgetSpent):
        Driver(search, np.random.default_rng(0)).run(advance, state, stops_early=False)
    assert plans[1:] == pytest.approx([4000] * 98, abs=1)


@pytest.mark.parametrize("name", POPULATIONS)
def test_neither_threads_nor_the_early_stop_change_a_populations_result(name, monkeypatch):
    monkeypatch.setattr(cores, "_WORK_PER_THREAD", 1)

    def result(threads):
        with cores.use(threads):
            found = run(name, bumps(1000), network={"units": 6}, budget={"evaluations": 2500})
        return found.network.flatten().tolist(), found.history[:, [0, 2]].tolist()

    alone, sums, calls = result(1), BatchCost.sums, []

    def in_full(batch, points, ceilings):
        calls.append(len(points))
        return sums(batch, points, np.full(len(points), np.inf))

    assert result(2) == alone
    monkeypatch.setattr(BatchCost, "sums", in_full)
    assert result(2) == alone
    assert sum(calls) == 2500


@pytest.mark.parametrize("name", POPULATIONS)
def test_a_population_with_nothing_to_tune_ends(name):
    result = run(name, strategy=1, bounds={"weights": [0.5, 0.5]})
    assert (result.network.weights == 0.5).all()
