import numpy as np
import pytest
import references
from problems import bumps, trained

from rbfbench import config
from rbfbench.core.errors import InputError
from rbfbench.training.objective.constraints import Constraints

KINDS = ["ordered", "simplex", ["ordered", "simplex"]]


def assert_meets(weights, kinds):
    if "ordered" in kinds:
        assert (np.diff(weights, axis=-2) <= 0).all()
    if "simplex" in kinds:
        assert weights.min() >= 0
        np.testing.assert_allclose(weights.sum(axis=-2), 1)


@pytest.mark.parametrize("kinds", KINDS)
def test_a_repair_meets_the_constraints_and_then_changes_nothing(kinds):
    weights = np.random.default_rng(0).normal(size=(50, 3, 2))
    repair = Constraints(weights=kinds).repair
    assert_meets(repair(weights), kinds)
    np.testing.assert_allclose(repair(repair(weights)), repair(weights))


@pytest.mark.parametrize("kinds", KINDS)
@pytest.mark.parametrize("name", ["pso", "ga", "hbiacm", "de", "lshade", "cmaes", "random"])
def test_populations_keep_to_them_and_report_the_kept_networks_cost(name, kinds):
    samples, budget = bumps(), {"evaluations": 1000}
    recipe = {"network": {"units": 4}, "constraints": {"weights": kinds}, "budget": budget}
    result = trained(samples, optimizer=name, **recipe)
    assert_meets(result.network.weights, kinds)
    error = references.rmse(result.network, samples.x, samples.y)
    assert result.history[-1, 2] == pytest.approx(error, rel=1e-4)
    assert result.evaluations == 1000


def test_ordering_costs_a_placed_start_nothing():
    recipe = {"network": {"units": 5}, "placement": "kmeans", "budget": {"evaluations": 1}}
    ordered = trained(bumps(), optimizer="pso", constraints={"weights": "ordered"}, **recipe)
    assert_meets(ordered.network.weights, "ordered")
    free = trained(bumps(), optimizer="pso", **recipe)
    assert ordered.history[-1, 2] == pytest.approx(free.history[-1, 2], rel=1e-4)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({}, "auto cannot keep to constraints.weights"),
        ({"optimizer": "lm"}, "lm cannot keep to"),
        ({"placement": "ols"}, "none cannot keep to"),
        ({"optimizer": {"name": "de", "polish": True}}, "polish and project cannot"),
        ({"optimizer": "de", "bounds": {"weights": [0, 0.5]}}, "needs weights from 0 to 1"),
        ({"optimizer": "de", "constraints": {"weights": "sorted"}}, "'ordered' or 'simplex'"),
    ],
)
def test_what_cannot_keep_to_them_is_refused_when_the_config_is_read(keys, message):
    with pytest.raises(InputError, match=message):
        config.load({"dataset": "sinc", "constraints": {"weights": "simplex"}, **keys})
