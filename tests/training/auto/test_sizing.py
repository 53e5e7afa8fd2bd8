"""`units: auto` and `penalty: auto`."""

from dataclasses import replace

import numpy as np
import pytest
import references
from problems import bumps, trained

from rbfbench.core.errors import InputError
from rbfbench.core.samples import Samples
from rbfbench.training.auto.allowance import Allowance
from rbfbench.training.auto.folds import Validation
from rbfbench.training.auto.prune import prune
from rbfbench.training.objective.ledger import Budget

NOISE = 0.05
FRESH = bumps(2000, seed=1)


def noisy(rows):
    samples = bumps(rows)
    return replace(samples, y=samples.y + np.random.default_rng(2).normal(0, NOISE, (rows, 1)))


def error(result, samples=FRESH):
    return references.rmse(result.network, samples.x, samples.y)


def test_the_chosen_penalty_keeps_a_large_network_from_fitting_the_noise():
    recipe = {"network": {"variant": "classical", "units": 16}}
    chosen = trained(noisy(150), penalty="auto", **recipe)
    assert error(chosen) < 0.5 * error(trained(noisy(150), optimizer="lbfgs", **recipe))
    assert chosen.validation_error == pytest.approx(NOISE, rel=0.25)
    assert chosen.chosen["penalty"] > 0


def test_without_noise_the_size_is_the_true_one():
    result = trained(bumps())
    assert result.network.units == result.chosen["units"] == 2
    assert error(result) < 1e-10
    sizes, errors = result.curves["validation error against units"].T
    assert list(sizes) == [1, 2]
    assert errors[0] > 0.01 > errors[1]


def test_a_plateau_at_small_sizes_and_strong_penalties_is_crossed():
    x = np.random.default_rng(0).random((300, 1))
    samples = Samples(x, np.sin(40 * x))
    for penalty in 0.0, "auto":
        assert error(trained(samples, penalty=penalty, budget={"target": 0.01}), samples) < 0.02


@pytest.mark.parametrize(
    "recipe",
    [
        {},
        {"strategy": 1},
        {"strategy": 2},
        {"placement": "fcm"},
        {"placement": "kmeans", "optimizer": "none"},
        {"placement": "ran", "strategy": 3},
        {"network": {"variant": "sigmoid"}},
        {"network": {"variant": "simplified"}},
        {"network": {"normalized": True}},
        {"optimizer": {"name": "lm", "iterations": 5}},
        {"optimizer": {"name": "pso", "iterations": 100}, "network": {"units": 3}},
    ],
    ids=str,
)
def test_any_method_can_choose(recipe):
    results = [trained(noisy(100), seed, penalty="auto", **recipe) for seed in range(3)]
    # A normalized network's local optimum is a lottery, which another CPU's rounding draws anew.
    judged = results if recipe == {"network": {"normalized": True}} else results[:1]
    assert min(map(error, judged)) < NOISE
    for result in results:
        assert error(result) < 2 * NOISE
        assert 0.8 * NOISE < result.validation_error < 2 * NOISE


def test_a_classifier_reports_the_share_of_wrong_classes():
    def labelled(samples):
        return Samples(samples.x, np.eye(2)[(samples.y[:, 0] > 0.15) * 1], classification=True)

    result, fresh = trained(labelled(bumps(200)), penalty="auto"), labelled(FRESH)
    assert np.mean(result.network.predict(fresh.x).argmax(1) == fresh.y.argmax(1)) > 0.94
    assert 200 * result.validation_error == pytest.approx(round(200 * result.validation_error))
    assert result.validation_error < 0.1


@pytest.mark.parametrize("evaluations", [30, 1000])
def test_choosing_is_paid_from_the_budget_and_keeps_to_the_bounds(evaluations):
    bounds = {"weights": [-0.2, 0.2], "widths": [0.1, 0.3]}
    result = trained(noisy(60), penalty="auto", budget={"evaluations": evaluations}, bounds=bounds)
    assert result.history[-1, 0] == result.evaluations <= evaluations
    assert abs(result.network.weights).max() <= 0.2
    assert 0.1 <= result.network.widths.min() <= result.network.widths.max() <= 0.3


def test_the_heavy_penalties_for_pure_noise_do_not_overspend_the_budget():
    noise = replace(bumps(), y=np.random.default_rng(0).normal(size=(120, 1)))
    assert trained(noise, penalty="auto", strategy=1, budget={"evaluations": 20}).evaluations <= 20


@pytest.mark.parametrize("strategy", [1, 3])
@pytest.mark.parametrize("distinct", [2, 3, 7])
def test_few_repeated_rows_with_a_constant_column(strategy, distinct):
    samples = noisy(distinct).take(np.tile(np.arange(distinct), 3))
    samples = replace(samples, x=np.column_stack([samples.x, np.ones(len(samples))]))
    result = trained(samples, penalty="auto", strategy=strategy)
    assert result.network.units < distinct
    assert error(result, samples) <= samples.y.std() + 1e-9


def test_one_row_is_refused_with_the_remedy():
    with pytest.raises(InputError, match=r"network\.units"):
        trained(bumps(1))


def test_validation_keeps_groups_whole_and_holds_out_the_latest_rows():
    allowance, rows = Allowance(Budget(), np.random.default_rng(0)), np.arange(100)
    splits = Validation.of(replace(bumps(100), groups=rows // 5), allowance).splits
    assert len(splits) == 5
    assert not any(set(training // 5) & set(held // 5) for training, held in splits)
    splits = Validation.of(replace(bumps(100), order=rows), allowance).splits
    assert [(training.max(), held.min(), held.max()) for training, held in splits] == [
        (79, 80, 99),
        (59, 60, 79),
        (39, 40, 59),
    ]


def test_max_units_limits_the_size_of_one_network():
    result = trained(noisy(100), penalty="auto", network={"max_units": 5})
    assert result.curves["validation error against units"][:, 0].max() == 5


def test_pruning_keeps_the_units_that_matter():
    rng = np.random.default_rng(0)
    network = references.random_network(rng, "classical", units=6)
    network.weights[[0, 2, 5]] = 0
    x = rng.random((200, 2))
    smaller = prune(network, Samples(x, references.predict(network, x)), 3, penalty=0.0)
    np.testing.assert_array_equal(smaller.centers, network.centers[[1, 3, 4]])
    np.testing.assert_allclose(smaller.weights, network.weights[[1, 3, 4]], atol=1e-4)


def test_a_budget_too_small_to_compare_penalties_does_not_end_at_the_heaviest():
    recipe = {"placement": "kmeans", "network": {"units": 12}, "penalty": "auto"}
    result = trained(noisy(100), budget={"evaluations": 100}, **recipe)
    assert len(result.curves["validation error against penalty"]) == 1
    assert error(result) < NOISE
