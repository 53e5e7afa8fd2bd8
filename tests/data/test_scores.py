import numpy as np
import pytest
from sklearn import metrics as reference
from sklearn.linear_model import LinearRegression

from rbfbench.core import metrics


def test_class_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    actual = rng.choice(3, 200, p=[0.6, 0.3, 0.1])
    scores = (np.eye(3)[actual] + rng.normal(0, 0.7, (200, 3))).round(1)  # with ties
    predicted = scores.argmax(axis=1)
    assert metrics.classification(actual, scores) == pytest.approx(
        {
            "average_precision": reference.average_precision_score(
                np.eye(scores.shape[1])[actual], scores
            ),
            "accuracy": reference.accuracy_score(actual, predicted),
            "balanced_accuracy": reference.balanced_accuracy_score(actual, predicted),
            "f1": reference.f1_score(actual, predicted, average="macro"),
            "auc": reference.roc_auc_score(np.eye(3)[actual], scores),
        }
    )


def test_undefined_metrics_are_nan():
    assert np.isnan(metrics.regression(np.full((3, 1), 0.1), np.ones((3, 1)), ["y"])["r2"])
    assert np.isnan(metrics.classification(np.zeros(2, int), np.eye(2))["auc"])


def test_each_target_is_scored_in_its_own_units(read, clean, model_of):
    dataset = read(clean, target=["load", "strength"], ignore=["mix"])
    prepared = dataset.prepare(0, 1)
    model = model_of(prepared)
    scores = dataset.score(model, prepared) | dataset.linear_score(prepared)
    train, test = clean.iloc[prepared.train_rows], clean.iloc[prepared.test_rows]
    rmse = reference.root_mean_squared_error
    for name, predicted in zip(dataset.targets, model.predict(test).T, strict=True):
        line = LinearRegression().fit(train[dataset.inputs], train[name])
        expected = {
            "test_rmse": rmse(test[name], predicted),
            "test_mae": reference.mean_absolute_error(test[name], predicted),
            "test_r2": reference.r2_score(test[name], predicted),
            "constant_test_rmse": rmse(test[name], [train[name].mean()] * len(test)),
            "linear_test_rmse": rmse(test[name], line.predict(test[dataset.inputs])),
        }
        assert {key: scores[f"{key}_{name}"] for key in expected} == pytest.approx(expected)


def test_weights_restore_the_precision_of_rows_that_favor_a_rare_class():
    rng = np.random.default_rng(0)
    actual, score = np.arange(100) // 60, rng.random(100).round(1)
    weights = np.where(actual == 0, 1.0, 30.0)
    ours = metrics.average_precision(actual, np.column_stack([score, -score]), weights)
    expected = reference.average_precision_score(actual == 0, score, sample_weight=weights)
    assert ours == pytest.approx(expected)


def test_two_classes_get_the_average_precision_of_the_rarer():
    rng = np.random.default_rng(0)
    actual = (rng.random(300) < 0.95).astype(int)
    rare = (rng.random(300) + 0.5 * (actual == 0)).round(1)  # with ties
    ours = metrics.average_precision(actual, np.column_stack([rare, -rare]))
    assert ours == pytest.approx(reference.average_precision_score(actual == 0, rare))
    assert metrics.rare_class(np.bincount(actual)) == 0
    assert metrics.rare_class(np.array([30, 0, 70])) is None


def test_only_positive_targets_are_scored_in_percent():
    actual = np.array([[1.0, 0], [10, 1], [100, 2]])
    scores = metrics.regression(actual, actual * [[1.5], [0.9], [1.01]], ["a", "b"])
    assert {k: v for k, v in scores.items() if "percent" in k} == pytest.approx(
        {"percent_error_a": 10}
    )
