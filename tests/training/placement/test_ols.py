from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rbfbench import config
from rbfbench.core.samples import Samples
from rbfbench.model.network import NetworkSettings
from rbfbench.study import Options, run_study
from rbfbench.training.placement.ols import OrthogonalLeastSquares


def waves(rows, noise=0.0, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, 2))
    return Samples(x, np.sin(5 * x) + x[:, :1] * x[:, 1:] + rng.normal(0, noise, (rows, 2)))


def place(samples, network=None, **settings):
    method = OrthogonalLeastSquares(**settings)
    network = method.adapt(NetworkSettings(**network or {}))
    return method.place(samples, network, np.random.default_rng(0))


def mse(network, samples):
    return np.mean((network.predict(samples.x) - samples.y) ** 2)


@pytest.mark.parametrize("bias", [True, False])
def test_each_unit_is_the_one_that_a_full_refit_would_choose(bias):
    samples, spread = waves(60, noise=0.05), 0.4
    responses = 0.5 ** (((samples.x[:, None] - samples.x) / spread) ** 2).sum(axis=2)

    def error(rows):
        design = np.hstack([responses[:, rows], np.ones((60, int(bias)))])
        return np.mean((design @ np.linalg.lstsq(design, samples.y)[0] - samples.y) ** 2)

    chosen = []
    for _ in range(12):
        chosen.append(min(set(range(60)) - set(chosen), key=lambda row: error([*chosen, row])))
    network = place(samples, {"units": 12, "bias": bias}, spread=spread).network
    np.testing.assert_array_equal(network.centers, samples.x[chosen])
    assert mse(network, samples) == pytest.approx(error(chosen))


def test_growth_stops_at_the_goal_or_the_size_whichever_is_first():
    samples = waves(200)
    placed = place(samples, goal=1e-4, spread=0.4)
    assert mse(placed.network, samples) <= 1e-4
    assert placed.chosen["goal_met"] == 1
    smaller = place(samples, {"units": placed.network.units - 1}, goal=1e-4, spread=0.4)
    assert smaller.network.units == placed.network.units - 1
    assert mse(smaller.network, samples) > 1e-4
    assert smaller.chosen["goal_met"] == 0


def test_goal_zero_interpolates_and_never_takes_a_repeated_row():
    samples = waves(30, noise=0.1).take(np.arange(60) % 30)
    network = place(samples, goal=0, spread=0.2).network
    assert network.units == 29  # the bias is the thirtieth term
    assert mse(network, samples) < 1e-20


@pytest.mark.parametrize("normalized", [False, True])
def test_defaults_fit_the_signal_and_not_the_noise_at_any_scale(normalized):
    samples, clean = waves(300, noise=0.2), waves(1000, seed=1)
    network = place(samples, {"normalized": normalized}).network
    assert mse(network, clean) < 0.1**2
    scaled = place(replace(samples, x=samples.x * 2.0**-30), {"normalized": normalized}).network
    np.testing.assert_allclose(scaled.predict(clean.x * 2.0**-30), network.predict(clean.x))


def test_a_given_variant_is_kept_for_tuning():
    assert place(waves(30), {"units": 3}, spread=0.3).network.variant == "simplified"
    network = place(waves(30), {"units": 3, "variant": "classical"}, spread=0.3).network
    assert network.widths.shape == (3, 2)


@pytest.mark.parametrize(
    ("network", "settings", "remedy"),
    [({"width": 0.1}, {"spread": 1}, "drop one"), ({"normalized": True}, {"goal": 0}, "units")],
)
def test_contradictions_are_refused(network, settings, remedy):
    with pytest.raises(ValueError, match=remedy):
        place(waves(10), network, **settings)


def test_the_manuals_newrb_recipe_gives_the_network_that_matlab_describes(tmp_path):
    manual = (Path(__file__).parents[3] / "docs" / "newrb.md").read_text(encoding="utf-8")
    (tmp_path / "newrb.yaml").write_text(manual.split("```yaml")[1].split("```")[0])
    p = np.linspace(-3, 3, 61)[:, None]
    t = 10 + np.sin(3 * p)
    np.savetxt(tmp_path / "samples.csv", np.hstack([p, t]), delimiter=",")  # as writematrix does
    options = Options(jobs=1, figures=False)
    results = run_study(config.load(tmp_path / "newrb.yaml"), tmp_path / "out", options).results
    network = results.model().network
    radbas = np.exp(-(((p - network.centers.T) * 0.8326 / 0.8) ** 2))
    np.testing.assert_allclose(network.hidden(p), radbas, atol=1e-4)
    assert np.mean((network.predict(p) - t) ** 2) <= 0.001
    assert network.units < 25
    assert np.isin(network.centers.round(12), p.round(12)).all()
