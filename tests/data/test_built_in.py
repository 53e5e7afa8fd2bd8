import pickle

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.interpolate import CubicSpline
from sklearn import datasets

from rbfbench import data
from rbfbench.data.builtin.functions import three_peaks


def load(name, **keys):
    return data.load(data.DatasetSettings(name=name, **keys))


@pytest.mark.parametrize("name", data.BUILT_IN)
def test_every_set_gives_finite_samples_and_can_be_sent_to_a_worker(name):
    dataset = load(name)
    samples = dataset.prepare(0, 1).samples
    assert np.isfinite(samples.x).all() and np.isfinite(samples.y).all()
    assert samples.x.flags.c_contiguous and samples.y.flags.c_contiguous
    assert len(samples) == (data.BUILT_IN[name].points or round(0.8 * len(dataset)))
    copy = pickle.loads(pickle.dumps(dataset))
    np.testing.assert_array_equal(copy.prepare(0, 1).samples.x, samples.x)
    assert dataset.warnings == []


def test_three_peaks_has_its_two_maxima():
    heights = three_peaks(np.array([0.849, 0.8]), np.array([0.652, 0.655]))
    np.testing.assert_allclose(heights, [0.39997, 0.37400], atol=1e-5)
    assert np.unique(load("three_peaks").source.inputs["x1"]) == pytest.approx(np.arange(21) / 20)
    assert len(load("three_peaks", points=500)) == 500


@pytest.mark.parametrize(
    ("name", "rows", "means"),
    [
        ("abalone", 4177, {"length": 0.5240, "whole_weight": 0.8287, "rings": 9.9337}),
        ("auto_mpg", 398, {"horsepower": 104.4694, "model_year": 76.0101, "mpg": 23.5146}),
        ("boston", 506, {"crim": 3.6135, "rm": 6.2846, "medv": 22.5328}),
    ],
)
def test_tables_have_their_published_means(name, rows, means):
    frame = load(name).source.frame()
    assert len(frame) == rows
    assert frame[list(means)].mean().to_dict() == pytest.approx(means, abs=1e-4)


def test_digits_are_those_of_scikit_learn_divided_by_16():
    samples = load("digits", test=0, shuffle=False).prepare(0, 1).samples
    x, y = datasets.load_digits(return_X_y=True)
    np.testing.assert_array_equal(samples.x, x / 16)
    np.testing.assert_array_equal(samples.y.argmax(axis=1), y)


def test_the_protocol_of_the_sequential_paper(model_of):
    protocol = {"scale": "minmax", "scale_on": "all", "test": 1177}
    dataset = load("abalone", errors="scaled", **protocol)
    prepared = dataset.prepare(0, 1)
    sex = np.asarray(dataset.source.inputs["sex"][prepared.train_rows])
    assert prepared.samples.x.shape == (3000, 8)
    assert set(zip(sex, prepared.samples.x[:, 0], strict=True)) == {("M", 0), ("F", 0.5), ("I", 1)}
    model = model_of(prepared)
    in_rings = load("abalone", **protocol).score(model, prepared)["test_rmse"]
    assert dataset.score(model, prepared)["test_rmse"] == pytest.approx(in_rings / 28)
    assert load("auto_mpg", scale_on="all").prepare(0, 1).encoding.inputs[2].fill == 93.5


def test_noise_is_fresh_in_each_run_and_spares_the_test_set():
    dataset = load("sinc", noise=0.1, points=2000)
    first, second = dataset.prepare(0, 1), dataset.prepare(0, 2)
    x, y = first.table.inputs["x"], first.table.actual()
    errors = y - np.sin(x) / x
    assert errors[first.train_rows].std() == pytest.approx(0.1, rel=0.1)
    assert np.abs(errors[first.test_rows]).max() < 1e-14
    assert (y != second.table.actual()).sum() == 2000


def test_bugmanns_problems_draw_new_points_and_test_on_the_grid():
    dataset = load("bugmann_classes")
    first, second = dataset.prepare(0, 1), dataset.prepare(0, 2)
    assert len(first.test_rows) == 41 * 41
    assert not set(first.samples.x[:, 0]) & set(second.samples.x[:, 0])
    x1, x2 = first.samples.x.T
    np.testing.assert_array_equal(first.samples.y[:, 1], x2 > 0.5 + 0.2 * np.sin(2 * np.pi * x1))


def test_mackey_glass_obeys_its_equation():
    table = load("mackey_glass").source
    x = CubicSpline(np.arange(1000), table.inputs["lag0"])

    def slope(t, now):
        return 0.2 * x(t - 17) / (1 + x(t - 17) ** 10) - 0.1 * now

    ahead = solve_ivp(slope, (100, 106), [x(100)], rtol=1e-8).y[0, -1]
    assert table.actual()[100] == pytest.approx(ahead, abs=1e-3)
    assert table.inputs["lag18"][100] == pytest.approx(x(82))
