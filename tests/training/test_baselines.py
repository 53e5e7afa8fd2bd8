import numpy as np
import pytest
from sklearn.dummy import DummyClassifier, DummyRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler

import rbfbench
from rbfbench import config
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.samples import Samples
from rbfbench.results import Results
from rbfbench.training.baselines import BASELINES
from rbfbench.training.baselines.baseline import Baseline, SearchSpace
from rbfbench.training.baselines.tuning import fit_baseline

RNG = np.random.default_rng(0)
X = RNG.uniform(-1, 1, (160, 2))


def fit(name, samples):
    return fit_baseline(BASELINES.parse(name), samples, np.random.default_rng(0))


@pytest.mark.parametrize("name", BASELINES.built_in)
def test_each_learns_a_target_in_any_units_and_classes(name):
    y = 5000 + 300 * (X[:, :1] + 0.1 * RNG.normal(size=(160, 1)))
    errors = fit(name, Samples(X[:60], y[:60])).predict(X[60:]) - y[60:]
    assert errors.std() < 0.35 * y.std()
    classes = np.eye(2)[(X[:, 0] > 0).astype(int)]
    scores = fit(name, Samples(X[:60], classes[:60], True)).predict(X[60:])
    assert np.mean(scores.argmax(axis=1) == classes[60:].argmax(axis=1)) > 0.85


def test_each_target_gets_its_own_model():
    y = X * [1e-3, 1e3]
    np.testing.assert_allclose(fit("linear", Samples(X, y)).predict(X) / [1e-3, 1e3], X, atol=1e-4)


@pytest.mark.parametrize("key", ["groups", "order"])
def test_tuning_keeps_groups_whole_and_predicts_forward(key):
    splits = []

    class Spy(DummyRegressor):
        def fit(self, x, y):
            self.seen_ = set(x[:, 0])
            return super().fit(x, y)

        def predict(self, x):
            splits.append((self.seen_, set(x[:, 0])))
            return super().predict(x)

    class Spying(Baseline):
        def search_space(self, samples, rng):
            return SearchSpace(Spy(), {"strategy": ["mean", "median"]})

    specimen = np.arange(160) // 4
    samples = Samples(np.column_stack([specimen, X]), X[:, :1], **{key: specimen})
    fit_baseline(Spying(name="spy"), samples, RNG)
    assert splits and not any(trained & held for trained, held in splits)
    assert all(max(trained) < min(held) for trained, held in splits) == (key == "order")


def test_weights_count_or_are_refused():
    heavy = np.arange(160) % 2
    samples = Samples(X, 1.0 * heavy[:, None], weights=0.2 + 1.6 * heavy)
    assert fit("linear", samples).predict(X).mean() == pytest.approx(0.9, abs=0.02)
    with pytest.raises(TrainingError, match="cannot weigh rows"):
        fit("knn", samples)


@pytest.mark.parametrize("method", [{"baseline": "knn"}, {"placement": "grnn"}])
def test_weights_that_cannot_count_are_refused_before_training(method, tmp_path):
    study = {"dataset": {"name": "auto_mpg", "weight": "weight"}, **method}
    with pytest.raises(InputError, match="cannot weigh rows"):
        rbfbench.run(study, tmp_path / "out")


def test_a_pipeline_hands_the_weights_to_its_last_step():
    class Piped(Baseline):
        def search_space(self, samples, rng):
            return SearchSpace(make_pipeline(StandardScaler(), DummyRegressor()), {})

    heavy = np.arange(160) % 2
    samples = Samples(X, 1.0 * heavy[:, None], weights=0.2 + 1.6 * heavy)
    assert fit_baseline(Piped(name="piped"), samples, RNG).predict(X) == pytest.approx(0.9)


def test_a_rare_class_is_tuned_for_by_average_precision():
    class Guessing(Baseline):
        def search_space(self, samples, rng):
            # The constant is right more often, since it never names the rare class.
            models = [DummyClassifier(), LogisticRegression(class_weight="balanced")]
            return SearchSpace(Pipeline([("model", models[0])]), {"model": models})

    rng = np.random.default_rng(1)
    x = rng.random((600, 1))
    failed = (x[:, 0] > 0.7) & (rng.random(600) < 0.25)
    samples = Samples(x, np.eye(2)[failed.astype(int)], True)
    scores = fit_baseline(Guessing(name="guessing"), samples, rng).predict(x)
    assert scores[failed, 1].mean() > 0.5


def test_baselines_share_a_study_with_networks_and_write_no_model(tmp_path):
    study = {
        "dataset": {"name": "auto_mpg", "folds": 2},
        "runs": 2,
        "refit": True,
        "methods": {"ridge": {"baseline": "linear"}, "rbf": {"strategy": 1, "penalty": 0}},
        "sweep": {"network.units": [2, 3]},
    }
    done = rbfbench.run(study, tmp_path, jobs=1)
    results = Results.open(tmp_path)
    assert done.trained == 4 + 8 + 1 and done.model.units in (2, 3)
    assert [entry.model_file is None for entry in results.combinations] == [1, 1, 0, 0]
    assert "network.units" not in results.combinations[0].settings
    ridge, rbf = (results.record(key) for key in done.trials["trial"][[0, 8]])
    assert ridge.model is None and list(ridge.test_rows) == list(rbf.test_rows)
    assert "ridge" in (tmp_path / "tables/comparison.csv").read_text(encoding="utf-8")
    assert rbfbench.run(tmp_path / "config.yaml", tmp_path, figures=False).trained == 0


def test_a_study_of_baselines_alone_has_a_report_and_no_model(tmp_path):
    study = {"dataset": "iris", "refit": True, "sweep": {"baseline": ["linear", "knn"]}}
    done = rbfbench.run(study, tmp_path, jobs=1)
    assert done.model is None and done.summary["test_accuracy_mean"].min() > 0.85
    assert "knn" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"baseline": "randomforest"}, "did you mean 'random_forest'"),
        ({"methods": {"a": {"baseline": "svr", "strategy": 1}}}, "not for a baseline"),
        ({"baseline": "svr", "sweep": {"network.units": [2, 3]}}, "has no network"),
    ],
)
def test_what_cannot_work_is_refused_when_the_config_is_read(keys, message):
    with pytest.raises(InputError, match=message):
        config.load({"dataset": "sinc", **keys})
