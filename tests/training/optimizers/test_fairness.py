"""Comparisons of optimizers that are run with the defaults."""

import functools
import sys

import numpy as np
import pytest
from problems import trained

from rbfbench import config, data, plugins
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.train import train

POPULATIONS = ["pso", "ga", "hbiacm", "de", "lshade", "cmaes"]
REGRESSION = [
    name
    for name, built_in in BUILT_IN.items()
    if not (built_in.lags or data.load(data.DatasetSettings(name=name)).classification)
]
PLUGIN = """
from rbfbench.plugins import optimizer

@optimizer
def far_out(problem):
    while True:  # it never looks at problem.start, and leaves the box
        problem.cost(3 * problem.rng.uniform(problem.low, problem.high, (20, len(problem.low))))
"""


@pytest.fixture
def plugin(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    (tmp_path / "far.py").write_text(PLUGIN, encoding="utf-8")
    plugins.load([tmp_path / "far.py"])
    yield "far_out"
    vars(OPTIMIZERS).pop("entries", None)


@functools.cache
def samples_of(name):
    return data.load(data.DatasetSettings(name=name)).prepare(0, 1).samples


def costs(name, optimizer, seeds=5, **recipe):
    recipe = {"network": {"units": 6}, "budget": {"evaluations": 6000}, **recipe}
    runs = (trained(samples_of(name), seed, optimizer=optimizer, **recipe) for seed in range(seeds))
    return np.array([run.history[-1, 2] for run in runs])


def held_out_error(study):
    (only,) = config.load(study).combinations()
    dataset, errors = data.load(only.dataset), []
    for run in range(1, 5):
        prepared = dataset.prepare(0, run)
        network = train(only.recipe, prepared.samples, np.random.SeedSequence(run)).network
        held, encoding = prepared.table.take(prepared.test_rows), prepared.encoding
        residuals = network.predict(encoding.encode(held.inputs))
        residuals -= encoding.encode_targets(held.targets)
        errors.append(np.sqrt(np.mean(residuals**2)) * encoding.targets[0].scale)
    return np.mean(errors)


@pytest.mark.parametrize("name", REGRESSION)
def test_every_default_clearly_beats_random_search(name):
    floor = costs(name, "random").min()
    medians = {each: np.median(costs(name, each, seeds=3)) for each in POPULATIONS}
    assert max(medians.values()) < floor, medians


def test_all_start_at_the_placed_network(plugin):
    recipe = {"network": {"units": 10}, "placement": "kmeans", "budget": {"evaluations": 1}}
    names = [plugin, "random", *POPULATIONS]
    runs = [trained(samples_of("mackey_glass"), optimizer=name, **recipe) for name in names]
    placed = trained(samples_of("mackey_glass"), optimizer="none", **recipe).network.flatten()
    for run in runs:
        np.testing.assert_allclose(run.network.flatten(), placed, atol=1e-5)


def test_a_plugin_that_ignores_the_start_is_recorded_as_such(plugin):
    recipe = {"network": {"units": 3}, "placement": "kmeans", "budget": {"evaluations": 50}}
    assert trained(samples_of("sinc"), optimizer=plugin, **recipe).chosen["start_read"] == 0


@pytest.mark.parametrize("penalty", [0.0, 1e-4])
def test_all_keep_to_one_box_which_is_recorded(plugin, penalty):
    samples, boxes = samples_of("auto_mpg"), []
    recipe = {"network": {"units": 6}, "budget": {"evaluations": 3000}, "penalty": penalty}
    for name in plugin, "random", *POPULATIONS:
        run = trained(samples, optimizer=name, **recipe)
        boxes.append(run.chosen)
        assert (samples.x.min(axis=0) <= run.network.centers).all()
        assert (samples.x.max(axis=0) >= run.network.centers).all()
        for part in "widths", "weights", "bias":
            values = getattr(run.network, part)
            assert run.chosen[f"{part}_low"] <= values.min()
            assert run.chosen[f"{part}_high"] >= values.max()
    assert all(box == boxes[0] for box in boxes)


def test_placed_weights_that_cancel_do_not_blow_up_the_box():
    recipe = {"network": {"units": 8}, "placement": {"name": "kmeans", "overlap": 2}, "strategy": 1}
    exact = trained(samples_of("sinc"), **recipe)
    assert np.abs(exact.network.weights).max() > 50
    assert "weights_high" not in exact.chosen
    for name in POPULATIONS:
        assert costs("sinc", name, 2, **recipe).max() < samples_of("sinc").y.std()


def test_a_presets_start_range_is_not_cut_by_the_default_box():
    samples, recipe = samples_of("three_peaks"), {"network": {"units": 3}, "strategy": 1}
    assert trained(samples, optimizer="hbiacm", **recipe).chosen["bias_low"] > -1
    preset = trained(samples, optimizer={"name": "hbiacm", "preset": "paper"}, **recipe)
    assert preset.chosen["bias_low"] == -1


def test_free_weights_may_leave_the_box():
    recipe = {"network": {"units": 8}, "placement": {"name": "kmeans", "overlap": 2}, "strategy": 1}
    run = trained(samples_of("sinc"), optimizer="cmaes", bounds={"weights": "free"}, **recipe)
    assert np.abs(run.network.weights).max() > 50
    assert not run.chosen


def test_the_papers_bounds_suit_a_table():
    bounds = {"centers": [0, 1], "widths": [0.02, 0.7], "weights": [-1, 1]}
    study = {"dataset": "auto_mpg", "network.units": 8, "bounds": bounds}
    assert held_out_error(study | {"optimizer": {"name": "pso", "iterations": 500}}) < 3.3


def test_declared_noise_is_not_fitted():
    study = {"dataset": {"name": "sinc", "noise": 0.1, "points": 50}, "network.units": 8}
    assert held_out_error(study) < 0.08
