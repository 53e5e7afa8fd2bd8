import numpy as np
import pytest
from pydantic import ValidationError

from rbfbench import data
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.training.placement.sequential import Learner
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

pytestmark = pytest.mark.parametrize("name", ["ran", "ranekf", "mran", "gap"])


def samples_of(dataset):
    return data.load(DatasetSettings(name=dataset)).prepare(0, 1, 0).samples


def held_out(learner, samples):
    """Predictions and targets of the last quarter, after learning from the rest."""
    cut = len(samples) * 3 // 4
    network = learner.feed(samples.x[:cut], samples.y[:cut]).network
    return network.predict(samples.x[cut:]), samples.y[cut:]


def relative_error(predicted, y):
    return np.sqrt(np.mean((predicted - y) ** 2)) / y.std()


@pytest.mark.parametrize(
    ("dataset", "at_most"),
    [
        ("sinc", 0.15),
        ("hermite", 0.15),
        ("mackey_glass", 0.15),
        ("auto_mpg", 0.55),
        ("boston", 0.65),
        ("abalone", 0.8),
    ],
)
def test_defaults_learn(name, dataset, at_most):
    assert relative_error(*held_out(Learner(name), samples_of(dataset))) < at_most


def test_classes_are_learned(name):
    scores, one_hot = held_out(Learner(name), samples_of("iris"))
    assert np.mean(scores.argmax(axis=1) == one_hot.argmax(axis=1)) > 0.85


@pytest.mark.parametrize(("factor", "shift"), [(1e9, 0), (1e-9, 0), (1, 1e9)])
def test_scale_does_not_matter(name, factor, shift):
    samples = samples_of("mackey_glass")
    x, y = samples.x[:300], samples.y[:300]
    expected = Learner(name).feed(x, y).network.predict(x)
    moved = x * factor + shift
    predicted = Learner(name).feed(moved, y / factor).network.predict(moved) * factor
    np.testing.assert_allclose(predicted, expected, atol=1e-3)


def test_sorted_rows_are_not_cut_short_by_the_default_size(name):
    x = np.linspace(0, 3, 1023)[:, None] ** 3  # the first half covers an eighth of the range
    network = Learner(name).feed(x, np.sin(x)).network
    assert network.centers.max() > 0.95 * x.max()


@pytest.mark.parametrize(
    ("x", "y"),
    [([[3.0]], [2.0]), ([[1.0, 2.0]] * 9, [5.0] * 9), ([[0.0], [1.0], [2.0]], [0.0] * 3)],
    ids=["one row", "repeated rows", "zero target"],
)
def test_degenerate_data_is_fitted(name, x, y):
    np.testing.assert_allclose(Learner(name).feed(x, y).network.predict(x)[:, 0], y)


@pytest.mark.parametrize(
    "tuning",
    [
        {"optimizer": "least_squares"},
        {"optimizer": {"name": "hbiacm", "iterations": 50}},
        {"strategy": 3, "optimizer": "lm", "budget": {"evaluations": 200}},
    ],
    ids=["least_squares", "hbiacm", "lm"],
)
def test_tuning_follows_the_pass(name, tuning):
    samples, placement = samples_of("auto_mpg"), {"name": name, "max_units": 4}
    plain, tuned = (
        train(Recipe(placement=placement, **more), samples, np.random.SeedSequence(0))
        for more in ({}, tuning)
    )
    errors = [relative_error(t.network.predict(samples.x), samples.y) for t in (plain, tuned)]
    assert errors[1] < errors[0]
    assert plain.network.bias == 0 != tuned.network.bias
    assert plain.curves["units against samples seen"][-1].tolist() == [len(samples), 4]


def test_settings_that_make_no_sense_are_refused(name):
    with pytest.raises(ValidationError, match=r"drop network\.width"):
        Recipe(placement=name, network={"width": 0.3})
    with pytest.raises(ValidationError, match="is above eps_max"):
        Recipe(placement={"name": name, "preset": "paper", "eps_min": 2.0})


def test_normalized_network_learns_or_is_refused(name):
    if name == "gap":
        with pytest.raises(ValidationError, match="drop normalized"):
            Recipe(placement=name, network={"normalized": True})
    else:
        learner = Learner(name, {"normalized": True})
        assert relative_error(*held_out(learner, samples_of("mackey_glass"))) < 0.2
