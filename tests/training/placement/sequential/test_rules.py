import numpy as np
import pytest
from sequential_reference import Reference

from rbfbench.core.errors import TrainingError
from rbfbench.training.placement.sequential import Learner

KALMAN = [
    {"name": name, "filter": kind}
    for name in ("ranekf", "mran", "gap")
    for kind in ("full", "decoupled")
]
LMS = [
    {"name": "ran"},
    {"name": "ran", "move_widths": False},
    {"name": "ran", "limit_step": True, "eta": 0.1},
]
# Thresholds at which a few hundred rows grow, update and prune many times.
BUSY = {"preset": "paper", "eps_max": 0.8, "eps_min": 0.1, "gamma": 0.98, "kappa": 0.7}
PRUNING = {
    "mran": {"window": 12, "prune_below": 0.1, "e_window": 0.2},
    "gap": {"e_min": 0.02, "space_size": 0.3},
}


def label(settings):
    return "-".join(map(str, settings.values()))


def table(network):
    return np.hstack([network.weights, network.centers, network.widths * np.sqrt(2)])


def stream(seed, inputs=2, outputs=1, rows=250):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    return x, np.sin(x @ rng.normal(0, 4, (inputs, outputs))) + rng.normal(0, 0.05, (rows, outputs))


@pytest.mark.parametrize("settings", [LMS[0], *KALMAN], ids=label)
def test_worked_example(settings):
    x, y = [[0.2, 0.2], [0.3, 0.2], [1.0, 1.1], [0.9, 1.0]], [0.5, 0.4, 0.8, 0.6]
    network = Learner({**settings, "preset": "paper"}).feed(x, y).network
    by_lms = [[0.501552, 0.211733, 0.2, 0.125203], [0.801989, 0.977767, 1.077767, 0.156806]]
    by_kalman = [[0.503307, 0.225005, 0.2, 0.136743], [0.802612, 0.970377, 1.070377, 0.168653]]
    expected = by_lms if settings["name"] == "ran" else by_kalman
    np.testing.assert_allclose(table(network), expected, atol=5e-7)
    assert network.bias.tolist() == [0]


@pytest.mark.parametrize(
    ("settings", "normalized"),
    [
        pytest.param(settings, normalized, id=label(settings) + "-normalized" * normalized)
        for settings in LMS + KALMAN
        for normalized in (False, True)
        if not (normalized and settings["name"] == "gap")
    ],
)
def test_agrees_with_numpy_on_random_streams(settings, normalized):
    settings = {**BUSY, **PRUNING.get(settings["name"], {}), **settings}
    pruned = 0
    for seed, (inputs, outputs, kappa) in enumerate([(1, 1, 0.7), (2, 3, 0.7), (3, 1, 0.4)]):
        x, y = stream(seed, inputs, outputs)
        learner = Learner({**settings, "kappa": kappa}, {"normalized": normalized}).feed(x, y)
        reference = Reference(learner.settings, inputs, outputs, normalized)
        for row in zip(x, y, strict=True):
            reference.learn(*row)
        reference.units[:, -1] = abs(reference.units[:, -1])
        ours, theirs = (u[u[:, 0].argsort()] for u in (table(learner.network), reference.units))
        np.testing.assert_allclose(ours, theirs, atol=1e-7)
        pruned += reference.pruned
    assert (pruned > 0) == (settings["name"] in PRUNING)


def test_growth_stops_at_max_units():
    network = Learner({**BUSY, "name": "ranekf", "max_units": 5}).feed(*stream(0)).network
    assert network.units == 5


def test_covariance_stops_at_the_memory_limit_and_points_to_dekf():
    settings = {**BUSY, "name": "ranekf", "memory_limit_mb": 0.02}
    learner = Learner(settings)
    with pytest.raises(TrainingError, match=r"13 units would outgrow memory_limit_mb.*DEKF"):
        learner.feed(*stream(0))
    assert learner.network.units == 12  # 48 x 48 x 8 bytes is the last size that fits
    assert Learner({**settings, "filter": "decoupled"}).feed(*stream(0)).network.units > 30


def test_limit_below_one_unit_is_reported():
    with pytest.raises(TrainingError, match="memory_limit_mb"):
        Learner({"name": "gap", "memory_limit_mb": 1e-6}).feed(*stream(0))


@pytest.mark.parametrize(
    "settings",
    [
        {"name": "ran", "eta": 1e4},
        {"name": "ranekf", "p0": 1e308},
        {"name": "mran", "q0": 1e308},
        {"name": "gap", "q0": 1e308},
    ],
    ids=label,
)
def test_divergence_fails_and_leaves_no_model(settings, tmp_path):
    learner, rows = Learner({**BUSY, **settings}), stream(0)
    for attempt in (
        lambda: learner.feed(*rows),
        lambda: learner.network,
        lambda: learner.feed(*rows),
        lambda: learner.save(tmp_path / "state.npz"),
    ):
        with pytest.raises(TrainingError, match=r"diverged at row \d+; lower"):
            attempt()
