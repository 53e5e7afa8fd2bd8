import numpy as np
import pandas as pd
import pytest
from scipy.special import boxcox

from rbfbench.core.errors import InputError
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.model.transforms import Transform, applied, logarithms, slopes

VALUES = np.geomspace(0.3, 90, 25)
each_power = pytest.mark.parametrize("power", [-2, -0.5, 0, 1e-9, 0.5, 1, 3])


def line(slopes, bias):
    """A network that is a linear term alone."""
    empty = np.empty((0, len(slopes)))
    linear = np.array(slopes, float)[:, None]
    return Network("classical", empty, empty, np.empty((0, 1)), np.array([bias]), linear=linear)


@each_power
def test_near_the_data_it_is_scipys_box_cox_standardized(power):
    expected = boxcox(VALUES, power)
    found = Transform.fitted(VALUES - 7, power, zero=-7).apply(VALUES - 7)
    np.testing.assert_allclose(found, (expected - expected.mean()) / expected.std(), atol=1e-8)


@each_power
def test_undoing_inverts_and_slopes_match_differences(power):
    transform, values = Transform.fitted(VALUES, power, target=True), np.geomspace(0.3, 2000, 30)
    mapped, step = transform.apply(values), 1e-4 * values
    np.testing.assert_allclose(transform.undo(mapped), values, rtol=1e-7)
    differences = (transform.apply(values + step) - transform.apply(values - step)) / (2 * step)
    np.testing.assert_allclose(transform.slope(values), differences, rtol=1e-5)
    np.testing.assert_allclose(transform.undo_slope(mapped), 1 / differences, rtol=1e-5)


@each_power
def test_far_from_the_data_it_stays_finite_and_positive(power):
    transform, far = Transform.fitted(VALUES, power, target=True), np.array([-1e9, 0, 1e9, 2e9])
    assert np.isfinite(transform.apply(far)).all()
    undone = transform.undo(far)
    assert undone[0] == pytest.approx(VALUES[0] / 1000)
    assert transform.undo_slope(far)[0] == 0
    assert undone[3] / undone[2] == pytest.approx(2, rel=1e-3)  # no faster than a line


def test_a_named_logarithm_equals_taking_it_beforehand(read):
    frame = pd.DataFrame({"load": VALUES, "tilt": np.sin(VALUES), "life": VALUES**-3})
    named = read(frame, transform={"load": "log", "life": "log"}, scale="none").prepare(0, 1)
    logs = frame.assign(load=np.log(frame.load), life=np.log(frame.life))
    before = read(logs, scale="none").prepare(0, 1)
    np.testing.assert_allclose(named.samples.x, before.samples.x, atol=1e-12)
    np.testing.assert_allclose(named.samples.y, before.samples.y, atol=1e-12)
    model = Model(named.encoding, line([-3, 0], 0.0))
    with pytest.warns(UserWarning, match="'load' is outside the training range"):
        assert model.predict({"load": [0.1, 200], "tilt": [0, 0]}) == pytest.approx([1e3, 200**-3])


def test_errors_stay_in_the_targets_own_units(read):
    dataset = read(
        pd.DataFrame({"x": np.log(VALUES), "y": VALUES}),
        transform={"y": "log"},
        test=0,
        scale="none",
    )
    prepared = dataset.prepare(0, 1)
    twice = Model(prepared.encoding, line([1], np.log(2)))
    assert dataset.score(twice, prepared)["train_rmse"] == pytest.approx(np.mean(VALUES**2) ** 0.5)


def test_power_finds_the_exponent_that_makes_a_column_normal(read):
    normal = np.random.default_rng(0).normal(10, 2, 3000)
    dataset = read(pd.DataFrame({"x": normal**2, "y": normal}), transform={"x": "power"})
    assert dataset.prepare(0, 1).encoding.inputs[0].transform.power == pytest.approx(0.5, abs=0.1)


def test_auto_takes_exact_logarithms_of_skewed_columns_over_many_decades(read):
    rng = np.random.default_rng(0)
    wide = 10 ** rng.uniform(-15, 5, 200)
    frame = pd.DataFrame({"wide": wide, "even": rng.random(200), "signed": wide - 1, "y": 3 / wide})
    prepared = read(frame, transform="auto").prepare(0, 1)
    samples = prepared.samples
    inputs = logarithms(samples.x, samples.inputs)
    targets = logarithms(samples.y, samples.targets, target=True)
    assert [bool(transform) for transform in inputs] == [True, False, False]
    np.testing.assert_allclose(applied(targets, samples.y)[:, 0], -applied(inputs, samples.x)[:, 0])
    model = Model(prepared.encoding, GroupSum((Group.of(line([-1, 0, 0], 0.0), inputs),), targets))
    trained = frame.iloc[prepared.train_rows]
    np.testing.assert_allclose(model.predict(trained), trained["y"], rtol=1e-9)
    unasked = read(frame).prepare(0, 1).samples
    assert logarithms(unasked.x, unasked.inputs) == ()


@pytest.mark.parametrize(
    ("transform", "reason"),
    [
        ({"lod": "log"}, "did you mean 'load'"),
        ({"mix": "log"}, "holds categories"),
        ({"température": "sqrt"}, "needs positive values"),
    ],
)
def test_an_impossible_transform_is_refused_before_training(read, clean, transform, reason):
    with pytest.raises(InputError, match=reason):
        read(clean, transform=transform)


def test_the_columns_of_a_matrix_are_transformed_as_each_alone():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=(20_000, 6)) - 0.1
    powers = [0.0, 0.5, None, -1.0, 0.0, 2.0]
    transforms = tuple(None if p is None else Transform.fitted(x[:50, 0], p) for p in powers)
    for k, transform in enumerate(transforms):
        alone = (transform.apply(x[:, k]), transform.slope(x[:, k])) if transform else (x[:, k], 1)
        for together, expected in zip((applied, slopes), alone, strict=True):
            np.testing.assert_allclose(together(transforms, x)[:, k], expected, rtol=1e-13)
