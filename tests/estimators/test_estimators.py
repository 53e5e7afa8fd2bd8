import pickle

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import rbfbench
from rbfbench import RBFClassifier, RBFRegressor
from rbfbench.estimators import common
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.placement import PLACEMENTS

X = np.random.default_rng(0).uniform(-1, 1, (150, 2)) * [1, 100]
Y = 5 * np.sin(2 * X[:, 0]) + (X[:, 1] / 100) ** 2
LABELS = np.array(["low", "middle", "high"])[np.digitize(Y, [-2, 2])]
SMALL = {"units": 6, "budget": {"evaluations": 200}, "penalty": 1e-6}


@parametrize_with_checks(
    [
        RBFRegressor(budget={"evaluations": 200}),
        RBFClassifier(budget={"evaluations": 200}),
        RBFRegressor(placement="ranekf"),
        RBFClassifier(placement="gap"),
    ]
)
def test_scikit_learns_own_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("placement", PLACEMENTS.entries)
def test_every_placement(placement):
    settings = SMALL | {"units": 12, "placement": placement}
    assert RBFRegressor(**settings).fit(X, Y).score(X, Y) > 0.7
    assert RBFClassifier(**settings).fit(X, LABELS).score(X, LABELS) > 0.7


@pytest.mark.parametrize("optimizer", OPTIMIZERS.entries)
def test_every_optimizer(optimizer):
    strategy = 1 if optimizer == "least_squares" else 3
    model = RBFRegressor(**SMALL, placement="kmeans", optimizer=optimizer, strategy=strategy)
    assert model.fit(X, Y).score(X, Y) > 0.5


def test_a_grid_search_over_a_pipeline_with_numpy_values():
    pipeline = make_pipeline(StandardScaler(), RBFRegressor(strategy=1, penalty=0))
    search = GridSearchCV(pipeline, {"rbfregressor__units": np.array([1, 20])}, cv=3)
    assert search.fit(X, Y).best_params_ == {"rbfregressor__units": 20}


def test_the_fitted_model_saves_with_its_names(tmp_path):
    frame = pd.DataFrame(X, columns=["angle", "load"])
    fitted = RBFClassifier(**SMALL).fit(frame, pd.Series(LABELS, name="grade"))
    fitted.model_.save(tmp_path / "model.json")
    model = rbfbench.load(tmp_path)
    assert model.encoding.target_names == ["grade"]
    assert model.predict(frame[["load", "angle"]]).tolist() == fitted.predict(frame).tolist()


def test_threads_change_no_number():
    one, two = (RBFRegressor(**SMALL, n_jobs=jobs).fit(X, Y).predict(X) for jobs in (1, -1))
    np.testing.assert_array_equal(one, two)


@pytest.mark.parametrize("placement", ["ran", "ranekf", "mran", "gap"])
def test_chunks_learn_what_one_pass_does(placement):
    x = X / [1, 100]
    settings = {"placement": placement, "scale": "none", "shuffle": False}
    streamed = RBFRegressor(**settings).fit(x[:40], Y[:40]).partial_fit(x[40:41], Y[40:41])
    streamed = pickle.loads(pickle.dumps(streamed)).partial_fit(x[41:], Y[41:])
    whole = RBFRegressor(**settings).fit(x, Y)
    np.testing.assert_array_equal(streamed.predict(x), whole.predict(x))


@pytest.mark.parametrize("scale", ["standard", "none"])
def test_an_input_has_no_effect_on_a_stream_until_it_varies(scale):
    def beside(value):
        return np.column_stack([X / X.std(axis=0), np.broadcast_to(value, len(X))])

    model = RBFRegressor(placement="ran", scale=scale).fit(beside(7.1), Y)
    np.testing.assert_array_equal(model.predict(beside(9.0)), model.predict(beside(7.1)))
    assert model.score(beside(9.0), Y) > 0.8
    model.partial_fit(beside(9.0), Y + 5)
    assert (model.predict(beside(9.0)) - model.predict(beside(7.1))).mean() > 0


def test_a_class_may_come_late_but_not_unannounced():
    early = LABELS != "high"
    model = RBFClassifier(placement="ranekf")
    model.partial_fit(X[early], LABELS[early], classes=["low", "middle", "high"])
    assert model.partial_fit(X, LABELS).score(X[~early], LABELS[~early]) > 0.8
    with pytest.raises(ValueError, match="extreme"):
        model.partial_fit(X[:1], ["extreme"])


def test_only_sequential_learners_offer_partial_fit():
    assert not hasattr(RBFRegressor(), "partial_fit")
    assert not hasattr(RBFRegressor(placement="gap", strategy=3), "partial_fit")


@pytest.mark.parametrize(
    "kind",
    [{"variant": name} for name in ("classical", "reduced", "simplified", "sigmoid")]
    + [{"normalized": True}],
    ids=str,
)
def test_the_gradient_matches_finite_differences(kind):
    model = RBFRegressor(**SMALL, **kind).fit(X, np.column_stack([Y, 1e3 * X[:, 0]]))
    steps = np.diag([1e-5, 1e-3])
    slopes = [(model.predict(X + h) - model.predict(X - h)) / (2 * h.sum()) for h in steps]
    np.testing.assert_allclose(model.gradient(X), np.stack(slopes, axis=2), rtol=1e-4, atol=1e-4)


def test_the_gradient_of_one_target_is_a_matrix():
    assert RBFRegressor(**SMALL).fit(X, Y).gradient(X[:3]).shape == (3, 2)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"optimizer": "psoo"}, "did you mean 'pso'"),
        ({"placement": "kmean"}, "^placement: unknown.*'kmeans'"),
        ({"scale": "minmx"}, "'minmax'"),
    ],
)
def test_a_misspelled_setting(settings, words):
    with pytest.raises(rbfbench.InputError, match=words):
        RBFRegressor(**settings).fit(X, Y)


@pytest.mark.parametrize("estimator", [RBFRegressor, RBFClassifier])
def test_the_docstring_explains_every_parameter(estimator):
    assert all(f"\n{name} : " in estimator.__doc__ for name in estimator().get_params())


def test_transform_is_a_parameter_and_no_method():
    model = clone(RBFRegressor(**SMALL).set_params(transform={"y": "log"}))
    assert not hasattr(model, "transform")
    assert model.fit(X, np.exp(Y)).model_.encoding.targets[0].transform.power == 0


def test_groups_are_routed_through_a_search(monkeypatch):
    seen, train = [], common.train
    monkeypatch.setattr(common, "train", lambda r, s, seed: seen.append(s) or train(r, s, seed))
    with sklearn.config_context(enable_metadata_routing=True):
        search = GridSearchCV(RBFRegressor(**SMALL), {"units": [2]}, cv=GroupKFold(3))
        search.fit(X, Y, groups=np.arange(150) // 10)
    assert [len(set(samples.groups)) for samples in seen] == [10, 10, 10, 15]


def test_one_number_weighs_all_rows_alike():
    weighted = RBFRegressor(**SMALL).fit(X, Y, sample_weight=2.0)
    np.testing.assert_array_equal(weighted.predict(X), RBFRegressor(**SMALL).fit(X, Y).predict(X))


def test_a_method_that_cannot_weigh_rows_refuses_fractions():
    with pytest.raises(rbfbench.InputError, match="cannot weigh rows"):
        RBFRegressor(placement="grnn").fit(X, Y, sample_weight=np.full(150, 0.5))
