"""`network.basis: auto`, through the estimators, on the kinds of data that it must get right."""

import numpy as np
import pytest
from problems import bumps, trained
from sklearn.linear_model import RidgeCV
from sklearn.metrics import average_precision_score

from rbfbench import RBFClassifier, RBFRegressor
from rbfbench.data.builtin.designs import DESIGNS, latin_hypercube
from rbfbench.model.model import Model
from rbfbench.training.recipe import Recipe


def rmse(model, x, y):
    return np.sqrt(np.mean((model.predict(x) - y) ** 2))


def design(name, points, seed=0):
    rng, inputs = np.random.default_rng(seed), len(DESIGNS[name].ranges)
    return *DESIGNS[name].at(latin_hypercube(points, inputs, rng)), *DESIGNS[name].at(
        rng.random((500, inputs))
    )


def noisy_surface(rows, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 3))
    y = 40 + 20 * np.sin(3 * x[:, 0]) * x[:, 1] + 10 * x[:, 2]
    return x, y + rng.normal(0, 1, rows), y


def pipes(rows, seed):
    """A pressure drop over five decades, and a mass."""
    unit = latin_hypercube(rows, 4, np.random.default_rng(seed))
    x = np.array([5, 1, 0.5, 0.5]) * np.array([5, 30, 6, 6]) ** unit
    diameter, flow, length, wall = x.T
    drop = length * (100 * flow / diameter**4 + 900 * flow**1.75 / diameter**4.75)
    return x, np.column_stack([drop, 0.025 * length * wall * (diameter + wall)])


@pytest.mark.parametrize(("name", "points"), [("branin", 40), ("friedman", 60), ("borehole", 96)])
def test_a_small_design_beats_one_gaussian_on_every_row(name, points):
    x, y, new, truth = design(name, points)
    plain = RBFRegressor(placement="exact", transform="none").fit(x, y)
    assert rmse(RBFRegressor().fit(x, y), new, truth) < 0.6 * rmse(plain, new, truth)


def test_each_target_gets_its_own_transform_and_stays_positive():
    model, (new, truth) = RBFRegressor().fit(*pipes(50, 0)), pipes(500, 1)
    predicted = model.predict(new)
    assert (np.median(abs(predicted / truth - 1), axis=0) < [0.01, 0.001]).all()
    assert (model.predict(3 * new - 2 * new.mean(axis=0)) > 0).all()
    assert {group.outputs for group in model.model_.groups} == {(0,), (1,)}
    assert not RBFRegressor(transform="none").fit(*pipes(50, 0)).model_.sum.transforms


def test_a_calibration_curve_is_fitted_to_within_its_noise():
    def ohms(degrees):
        return 100 * (1 + 3.9083e-3 * degrees - 5.775e-7 * degrees**2)[:, None]

    degrees, fine = np.linspace(-50, 400, 46), np.linspace(-50, 400, 300)
    measured = ohms(degrees) + np.random.default_rng(0).normal(0, 0.002, (46, 1))
    assert rmse(RBFRegressor().fit(measured, degrees), ohms(fine), fine) < 0.003


def test_spectra_are_fitted_as_well_as_by_ridge_regression():
    rng = np.random.default_rng(0)
    peaks = np.exp(-(((np.arange(120) - np.array([[30], [55], [70], [95]])) / 12) ** 2))
    amounts = rng.random((340, 4))
    x, y = amounts @ peaks + rng.normal(0, 0.01, (340, 120)), 20 * amounts[:, 1]
    ridge = RidgeCV(np.logspace(-6, 3, 28)).fit(x[:40], y[:40])
    assert rmse(RBFRegressor().fit(x[:40], y[:40]), x[40:], y[40:]) < 1.1 * rmse(
        ridge, x[40:], y[40:]
    )


def test_a_plane_needs_no_units_and_holds_no_training_inputs():
    rng = np.random.default_rng(0)
    x = rng.random((200, 3))
    model = RBFRegressor().fit(x, x @ [1, 2, 3] + rng.normal(0, 0.1, 200))
    (selection,) = model.selections_
    assert selection.units == model.model_.units == 0
    assert selection.error == pytest.approx(0.1, rel=0.15)
    assert not selection.holds_inputs
    stored = model.model_.uncertainty[0].anchors
    assert not np.isin(stored, model.model_.encoded(x)).all(axis=1).any()


def test_four_rows_give_their_two_means():
    model = RBFRegressor().fit([[30], [30], [150], [150]], [520, 470, 1010, 950])
    np.testing.assert_allclose(model.predict([[30], [150]]), [495, 980], atol=15)


@pytest.mark.parametrize("noise", [0, 0.02])
def test_a_few_repeated_points_show_their_curve(noise):
    x = np.repeat([-1.0, 0, 1], 8)[:, None]
    model = RBFRegressor().fit(x, x[:, 0] ** 2 + np.random.default_rng(0).normal(0, noise, 24))
    np.testing.assert_allclose(model.predict([[-1], [0], [1]]), [1, 0, 1], atol=0.03)
    at_a_point, between = model.predict([[0], [0.5]], return_std=True)[1]
    assert between > max(0.03, 1.5 * at_a_point)


def test_two_switches_whose_interaction_sets_the_class():
    x = np.random.default_rng(0).integers(2, size=(80, 2))
    assert RBFClassifier().fit(x, x.sum(axis=1) % 2).score(x, x.sum(axis=1) % 2) == 1


def test_inputs_that_never_vary_give_the_mean():
    model = RBFRegressor().fit([[30], [30], [30]], [520, 470, 480], groups=[0, 1, 2])
    assert model.predict([[30]]) == pytest.approx(490, abs=1)


@pytest.mark.parametrize(("rows", "count", "mark"), [(24, 6, -1), (600, 6, 0), (100, 1, 500)])
def test_gross_outliers_are_named_and_do_not_drag_the_fit(rows, count, mark):
    x, y, _ = noisy_surface(rows)
    spoiled = y.copy()
    spoiled[:count] = mark
    model, (new, _, truth) = RBFRegressor().fit(x, spoiled), noisy_surface(500, 1)
    assert model.selections_[0].outliers == tuple(range(count))
    assert set(model.selections_[0].outlier_values) == {mark}
    assert rmse(model, new, truth) < 1.3 * rmse(
        RBFRegressor().fit(x[count:], y[count:]), new, truth
    )


@pytest.mark.parametrize("kind", ["often zero", "heavy tail", "rare regime", "sharp peak"])
def test_what_only_looks_like_outliers_is_kept(kind):
    x, y, truth = noisy_surface(150)
    rng = np.random.default_rng(1)
    x[:, 2] = x[:, 2] > 0.95
    y = {
        "often zero": y * (rng.random(150) > 0.2),
        "heavy tail": truth + rng.standard_t(2, 150),
        "rare regime": y + 200 * x[:, 2],
        "sharp peak": np.exp(-150 * np.square(x[:, :2] - 0.5).sum(axis=1)),
    }[kind]
    assert RBFRegressor().fit(x, y).selections_[0].outliers == ()


def test_max_units_holds_and_costs_little():
    (x, y, _), (new, _, truth) = noisy_surface(300), noisy_surface(500, 1)
    small = RBFRegressor(max_units=6).fit(x, y)
    assert small.model_.units == small.selections_[0].units <= 6
    assert rmse(small, new, truth) < 0.5
    assert RBFRegressor(max_units=9).fit(*pipes(50, 0)).model_.units <= 9


def test_rows_of_little_weight_have_little_say():
    x, y, truth = noisy_surface(200)
    weights = np.where(np.arange(200) % 2, 1.0, 1e-4)
    y = y + np.random.default_rng(3).normal(3, 6, 200) * (weights < 1)
    weighted, plain = (RBFRegressor().fit(x, y, sample_weight=w) for w in (weights, None))
    assert rmse(weighted, x, truth) < 0.6 < 1.2 < rmse(plain, x, truth)


def test_without_a_bias_there_is_no_constant_anywhere():
    x = np.linspace(-3, 3, 40)[:, None]
    model = RBFRegressor(bias=False).fit(x, 5 * np.exp(-(x[:, 0] ** 2)))
    np.testing.assert_allclose(model.predict([[0.05], [1e9]]), [5 * np.exp(-0.0025), 0], atol=1e-3)
    assert all(group.network.bias is None for group in model.model_.groups)


@pytest.mark.parametrize("evaluations", [1, 60, 2000])
def test_a_budget_holds(evaluations):
    result = trained(bumps(260), network={"basis": "auto"}, budget={"evaluations": evaluations})
    assert result.evaluations <= evaluations
    assert result.validation_error < bumps(260).y.std()


def test_the_blend_is_one_model_that_survives_its_file():
    x, y, _, _ = design("otl_circuit", 50)
    model = RBFRegressor().fit(x, y).model_
    read = Model.from_dict(model.to_dict())
    np.testing.assert_array_equal(read.predict(x), model.predict(x))
    np.testing.assert_array_equal(read.interval(x), model.interval(x))


@pytest.mark.parametrize("key", [{"placement": "kmeans"}, {"optimizer": "pso"}, {"penalty": 0.1}])
def test_keys_of_one_network_are_refused_with_the_blend_and_otherwise_replace_it(key):
    with pytest.raises(ValueError, match=f"does not go with {min(key)}"):
        Recipe.model_validate({"network": {"basis": "auto"}, **key})
    assert RBFRegressor(**key)._recipe().network.basis == "gaussian"


def test_many_separate_classes_are_told_apart():
    rng = np.random.default_rng(0)
    centers, labels = rng.normal(0, 4, (80, 5)), np.arange(1200) % 80
    x = centers[labels] + rng.normal(0, 0.3, (1200, 5))
    assert RBFClassifier().fit(x[:400], labels[:400]).score(x[400:], labels[400:]) > 0.98


def test_a_rare_class_gets_true_probabilities():
    rng = np.random.default_rng(0)
    x = rng.normal(size=(9000, 3))
    chance = 1 / (1 + np.exp(6 - 2 * x[:, 0] - x[:, 1] ** 2 / 2))
    fails = rng.random(9000) < chance
    found = RBFClassifier().fit(x[:3000], fails[:3000]).predict_proba(x[3000:])
    np.testing.assert_allclose(found.sum(axis=1), 1)
    assert found[:, 1].mean() == pytest.approx(chance[3000:].mean(), rel=0.3)
    best = average_precision_score(fails[3000:], chance[3000:])
    assert average_precision_score(fails[3000:], found[:, 1]) > 0.65 * best > 5 * chance.mean()


def test_a_tight_cluster_of_one_class_does_not_mislead_the_likelihood():
    labels = np.arange(180) % 6 // 4 * (1 + np.arange(180) % 2)
    means, spreads = np.array([[0, 0.9, -0.9], [0.15, 0.5, 0.5]])[:, labels, None]
    x = np.exp(np.random.default_rng(1).normal(size=(180, 4)) * spreads + means)
    tried = RBFClassifier().fit(x, labels).selections_[0].candidates
    assert max(each.error for each in tried if each.structure.kind == "kernel") < 0.25


def test_groups_that_share_no_signal_get_no_units():
    rng, groups = np.random.default_rng(0), np.arange(10).repeat(12)
    x = rng.random((10, 3))[groups] + rng.normal(0, 0.01, (120, 3))
    y = rng.normal(size=10)[groups] + rng.normal(0, 0.05, 120)
    assert RBFRegressor().fit(x, y, groups).model_.units == 0
