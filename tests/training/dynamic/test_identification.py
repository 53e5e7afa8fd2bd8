import numpy as np
import plants
import pytest
from scipy.signal import lfilter

from rbfbench.core import cores
from rbfbench.core.samples import Samples
from rbfbench.model.lags import Lags
from rbfbench.training.dynamic.arx import Poles
from rbfbench.training.dynamic.identification import Identification
from rbfbench.training.dynamic.narx import arx_baseline
from rbfbench.training.dynamic.stretches import Fold, Records


def records_of(frame):
    values = np.asarray(frame)
    return Records.of(Samples(values[:, :-1], values[:, -1:]))


def error_on(frame, lags, network):
    records = records_of(frame)
    rows = records.rows_after(16)
    return Fold(records, rows, rows).error(lags, network)


def search(frame, lags=None, **limits):
    return Identification(records_of(frame), lags, np.random.default_rng(0), **limits)


def test_a_long_delay_is_found_and_the_simulation_beats_a_linear_one():
    train, test = plants.hammerstein(500, 0, delay=9), plants.hammerstein(500, 1, delay=9)
    found = search(train).identify()
    assert 9 in found.lags.of_signal(0)
    assert Poles(records_of(train), found.lags).are_stable(found.network.linear)
    linear = error_on(test, *arx_baseline(records_of(train), None))
    assert error_on(test, found.lags, found.network) < 0.2 * linear


def test_noise_on_the_output_does_not_bias_the_simulation():
    """Least squares one step ahead takes that noise for a faster decay."""
    rng, lags = np.random.default_rng(0), Lags.of([[1], [1]])
    u = rng.normal(size=1000)
    clean = np.column_stack([u, lfilter([0, 0.3], [1, -0.95], u)])
    noisy = clean + [0, 0.3] * rng.normal(size=(1000, 1))
    found = search(noisy, lags).identify()
    biased = error_on(clean, *arx_baseline(records_of(noisy), lags))
    assert error_on(clean, found.lags, found.network) < 0.2 * biased


def test_an_integrating_plant_is_followed_to_levels_that_training_never_saw():
    train, test = plants.carriage(600, 0), plants.carriage(600, 1)
    test["y"] += 10 * np.ptp(train["y"])
    found = search(train).identify()
    assert error_on(test, found.lags, found.network) < 0.1 * test["y"].std()


def test_a_chaotic_series_is_learned_although_no_free_run_can_follow_it():
    series = [0.3]
    for _ in range(400):
        series.append(3.9 * series[-1] * (1 - series[-1]))
    signals = np.array(series)[:, None]
    found = search(signals[:300]).identify()
    rows = np.arange(300, 400)
    predicted = found.network.predict(found.lags.matrix(signals, rows))
    assert np.abs(predicted - signals[rows]).max() < 0.01


@pytest.mark.parametrize("most", [1, 9])
def test_the_size_is_limited(most):
    found = search(plants.hammerstein(200), Lags.of([[1], [1, 2]]), max_units=most).identify()
    assert found.network.units == most // 4 * 4


def test_cores_change_nothing():
    frame, lags = plants.hammerstein(400), Lags.of([[1, 2], [1, 2]])
    with cores.use(3):
        shared = search(frame, lags).of_size(5)
    alone = search(frame, lags).of_size(5)
    assert alone.network.units == 5
    np.testing.assert_array_equal(alone.network.flatten(), shared.network.flatten())


def test_a_constant_target_is_predicted():
    frame = plants.hammerstein(100).assign(y=0.0)
    found = search(frame).identify()
    assert error_on(frame, found.lags, found.network) < 1e-9
