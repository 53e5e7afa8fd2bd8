from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfbench import data
from rbfbench.core import cores
from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.model.model import Model
from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement.grnn import Grnn
from rbfbench.training.placement.grnn_errors import LeftOut


def noisy_wave(rows, inputs=1, seed=0):
    rng = np.random.default_rng(seed)
    x = rng.random((rows, inputs))
    return Samples(x, np.sin(6 * x[:, :1]) + rng.normal(0, 0.2, (rows, 1)))


def fit(samples, width=None, **settings):
    method = Grnn(**settings)
    network = method.adapt(NetworkSettings(width=width))
    return method.place(samples, network, np.random.default_rng(0)).network


def left_out_error(samples, widths, groups):
    exponents = -0.5 * (((samples.x[:, None] - samples.x) / widths) ** 2).sum(axis=2)
    exponents[groups[:, None] == groups] = -np.inf
    h = np.exp(exponents - exponents.max(axis=1, keepdims=True))
    errors = h @ samples.y / h.sum(axis=1, keepdims=True) - samples.y
    return np.mean(errors**2) / samples.y.var(axis=0).mean()


@given(st.integers(4, 80), st.integers(1, 5), st.integers(1, 3))
def test_left_out_errors_and_gradient_agree_with_numpy(rows, inputs, outputs):
    rng = np.random.default_rng([rows, inputs, outputs])
    samples = Samples(rng.random((rows, inputs)), rng.random((rows, outputs)))
    groups, shared = np.arange(rows) // 2, np.array([0.03, 0.3, 3])
    left_out = LeftOut(samples, groups, np.arange(rows))
    expected = [left_out_error(samples, width, groups) for width in shared]
    np.testing.assert_allclose(left_out.errors(shared), expected, rtol=1e-3)

    widths = rng.uniform(0.1, 0.5, inputs)
    error, gradient = left_out.gradient(widths)
    up, down = (
        np.array([left_out_error(samples, moved, groups) for moved in widths * np.exp(steps)])
        for steps in (1e-5 * np.eye(inputs), -1e-5 * np.eye(inputs))
    )
    assert error == pytest.approx(left_out_error(samples, widths, groups), rel=1e-4)
    np.testing.assert_allclose(gradient, (up - down) / 2e-5, rtol=1e-3, atol=1e-4)


def test_width_is_the_leave_one_out_optimum():
    samples, widths = noisy_wave(150), np.geomspace(0.002, 0.5, 300)
    errors = [left_out_error(samples, width, np.arange(150)) for width in widths]
    assert fit(samples).widths.item() == pytest.approx(widths[np.argmin(errors)], rel=0.04)


def test_width_per_input_ignores_idle_inputs():
    samples, test = noisy_wave(300, inputs=4), noisy_wave(500, inputs=4, seed=1)
    shared, apart = fit(samples), fit(samples, per_input=True)
    assert (apart.variant, apart.widths.shape) == ("classical", (1, 4))
    assert apart.widths[0, 1:].min() > 5 * apart.widths[0, 0]
    errors = [np.mean((network.predict(test.x) - test.y) ** 2) for network in (apart, shared)]
    assert errors[0] < 0.6 * errors[1]


@pytest.mark.parametrize("per_input", [False, True])
@pytest.mark.parametrize(("scale", "offset"), [(1e9, 0), (1e-9, 0), (1, 1e9)])
def test_fit_is_the_same_at_any_scale(per_input, scale, offset):
    samples = noisy_wave(100, inputs=2)
    moved = Samples(samples.x * scale + offset, samples.y * scale + offset)
    outputs = (fit(moved, per_input=per_input).predict(moved.x) - offset) / scale
    np.testing.assert_allclose(
        outputs, fit(samples, per_input=per_input).predict(samples.x), atol=0.01
    )


def test_repeats_and_groups_are_left_out_together():
    samples = noisy_wave(100)
    width, twice = fit(samples).widths.item(), samples.take(np.arange(200) // 2)
    assert fit(twice).widths.item() == pytest.approx(width, rel=0.05)
    close = replace(twice, x=twice.x + np.random.default_rng(0).normal(0, 1e-5, (200, 1)))
    assert fit(close).widths.item() < width / 10
    grouped = replace(close, groups=np.arange(200) // 2)
    assert fit(grouped).widths.item() == pytest.approx(width, rel=0.05)


def test_ordered_rows_are_predicted_from_earlier_ones_only():
    # Interpolation would choose a narrow width. The last fifth is best forecast by the mean.
    time = np.arange(200)
    samples = Samples(time[:, None] / 200, np.cos(np.pi * time[:, None] / 20))
    assert fit(samples).widths.item() < 0.01
    assert fit(replace(samples, order=time)).widths.item() > 0.05


def test_tiny_fixed_width_is_nearest_neighbor():
    samples, x = noisy_wave(50, inputs=3), np.random.default_rng(1).uniform(-5, 5, (40, 3))
    nearest = np.linalg.norm(x[:, None] - samples.x, axis=2).argmin(axis=1)
    np.testing.assert_array_equal(fit(samples, width=1e-6).predict(x), samples.y[nearest])


def test_threads_do_not_change_the_widths():
    samples = noisy_wave(1500, inputs=3)
    with cores.use(2):
        shared = fit(samples, per_input=True)
    np.testing.assert_array_equal(shared.widths, fit(samples, per_input=True).widths)


def test_too_many_rows_are_refused_with_a_remedy():
    with pytest.raises(TrainingError, match=r"100,001.*grnn_ga"):
        fit(noisy_wave(100_001))


def test_width_per_input_survives_the_model_file():
    prepared = data.load(DatasetSettings(name="iris")).prepare(0, 1, 0)
    model = Model(prepared.encoding, fit(prepared.samples, per_input=True))
    np.testing.assert_array_equal(
        Model.from_dict(model.to_dict()).network.widths, model.network.widths
    )
