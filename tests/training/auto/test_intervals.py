"""Intervals, and the standard deviations behind them."""

import json

import numpy as np
import pytest

from rbfbench import InputError, RBFRegressor


def uneven_noise(rows, seed):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 2))
    return x, np.sin(4 * x[:, 1]) + (0.02 + 0.3 * x[:, 0] ** 3) * rng.standard_normal(rows)


def covered(model, x, y, level=0.9):
    lower, upper = model.model_.interval(x, level)
    return np.mean((lower <= y) & (y <= upper))


@pytest.mark.filterwarnings("ignore:.*outside the training range")
@pytest.mark.parametrize("settings", [{}, {"units": 8}], ids=str)
def test_they_hold_their_level_and_widen_with_the_noise_and_away_from_the_data(settings):
    model, fresh = RBFRegressor(**settings).fit(*uneven_noise(600, 0)), uneven_noise(3000, 1)
    for level in 0.5, 0.9, 0.99:
        doubt = np.sqrt(level * (1 - level) * (1 / 600 + 1 / 3000))
        assert covered(model, *fresh, level) == pytest.approx(level, abs=3.5 * doubt)
    quiet, loud, far = model.predict([[0.05, 0.5], [0.95, 0.5], [0.5, 9]], return_std=True)[1]
    assert 2 * quiet < loud < far


def test_without_noise_the_deviation_is_small_at_the_runs_and_grows_between_them():
    x = np.linspace(0, 1, 12)[:, None]
    model = RBFRegressor().fit(x, np.sin(12 * x[:, 0]))
    at_runs, between = (model.predict(at, return_std=True)[1] for at in (x, x[1:] - 0.5 / 11))
    assert at_runs.max() < 0.5 * between.min()


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_under_groups_they_cover_new_groups():
    def specimens(seed):
        rng = np.random.default_rng(seed)
        groups = np.arange(60).repeat(4)
        x = rng.random((60, 3))[groups] + rng.normal(0, 0.002, (240, 3))
        return x, x[:, 0] + rng.normal(0, 0.3, 60)[groups] + rng.normal(0, 0.01, 240), groups

    model = RBFRegressor().fit(*specimens(0))
    assert 0.8 < np.mean([covered(model, *specimens(seed)[:2]) for seed in range(1, 9)]) < 0.98


@pytest.mark.filterwarnings("ignore:.*outside the training range")
def test_they_keep_a_width_where_a_positive_prediction_is_at_its_floor():
    x = np.linspace(1, 10, 40)[:, None]
    model = RBFRegressor().fit(x, np.exp(x[:, 0] + np.random.default_rng(0).normal(0, 0.05, 40)))
    lower, upper = model.model_.interval([[-300.0]])
    assert 0 < 1.1 * lower < upper


def test_the_file_grows_only_as_the_rows_do():
    def size(rows):
        x = np.random.default_rng(0).random((rows, 2))
        return len(json.dumps(RBFRegressor().fit(x, abs(x - 0.5).prod(axis=1)).model_.to_dict()))

    assert size(500) < 6 * size(125)


def test_a_model_with_no_held_out_rows_says_why_it_has_none():
    model = RBFRegressor(units=3, penalty=0.0).fit(*uneven_noise(50, 0))
    with pytest.raises(InputError, match="held-out rows"):
        model.predict([[0.5, 0.5]], return_std=True)
