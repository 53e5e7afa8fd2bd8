"""One network learns the mean of the folds' networks."""

import numpy as np
import references
from problems import trained

from rbfbench.core.samples import Samples
from rbfbench.training.auto.distill import inputs_near
from rbfbench.training.auto.sizing import Sizing


def test_new_rows_lie_near_the_data_and_keep_its_categories():
    rng = np.random.default_rng(0)
    x = np.column_stack([rng.random(200), rng.integers(0, 3, 200), np.full(200, 7.0)])
    x[100:, 0] += 100  # two clusters, with nothing between them
    asked = inputs_near(x, rng)
    assert len(np.unique(asked[:, 0])) == len(asked) > 1000
    assert set(asked[:, 1]) == {0, 1, 2}
    assert set(asked[:, 2]) == {7}
    assert np.mean(abs(asked[:, 0] - 50) < 45) < 0.01


def arctangent(seed):
    rng = np.random.default_rng(seed)
    x = rng.random((1200, 4))
    y = np.arctan(4 * x[:, :1] * x[:, 1:2] - x[:, 2:3]) + x[:, 3:]
    return Samples(x[:200], y[:200] + rng.normal(0, 0.03, (200, 1))), x[200:], y[200:]


def test_averaging_lowers_the_error_on_fresh_rows_also_under_a_budget(monkeypatch):
    def errors():
        recipe = {"network": {"variant": "classical"}, "budget": {"evaluations": 10**9}}
        for samples, x, y in map(arctangent, range(3)):
            yield references.rmse(trained(samples, penalty="auto", **recipe).network, x, y)

    averaged = np.array([*errors()])
    monkeypatch.setattr(Sizing, "gains_by_averaging", lambda *_: False)
    assert np.mean(averaged / [*errors()]) < 0.97


def test_the_history_ends_with_all_that_was_spent():
    result = trained(arctangent(0)[0], penalty="auto", network={"units": 8})
    assert len(set(result.history.evaluations)) > 2
    assert result.history.evaluations[-1] == result.evaluations
    assert (np.diff(result.history.cost) <= 0).all()
