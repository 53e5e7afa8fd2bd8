from dataclasses import replace

import numpy as np
import pytest

from rbfbench.data.scaling import fit_encoding
from rbfbench.data.spikes import usual_range
from rbfbench.data.table import Table
from rbfbench.model.doubts import Doubts


@pytest.mark.parametrize("scale", ["none", "minmax", "standard", "shared"])
@pytest.mark.parametrize("value", [0.0, 5.5])
def test_a_constant_input_has_no_effect(read, clean, model_of, scale, value):
    prepared = read(clean.assign(volts=value), target="strength", scale=scale).prepare(0, 1)
    model = model_of(prepared, width=float(prepared.samples.x.std()))
    model = replace(model, sum=replace(model.network, normalized=False))
    usual, moved = (clean.assign(volts=volts) for volts in (value, 1200.0))
    np.testing.assert_allclose(model.predict(moved, warn=False), model.predict(usual), rtol=1e-12)
    assert all("volts outside" in flag for flag in Doubts(model.encoding).flags(moved, len(moved)))


def test_nor_has_one_that_differs_only_by_rounding(read, clean):
    frame = clean.assign(volts=[0.3, 0.1 + 0.2] * 20)
    assert not read(frame, target="strength").prepare(0, 1).samples.x[:, -1].any()


def test_spikes_are_named_and_left_out_of_the_training_range(read, clean):
    frame = clean.loc[np.arange(200) % 40].assign(heat=np.linspace(320, 375, 200))
    frame.iloc[[7, 90], -1], frame.iloc[120, -1] = 3276.7, -3276.8
    dataset = read(frame, target="strength", test=0)
    assert "'heat' holds -3276.8 and 3276.7 in 3 rows" in dataset.warnings[0]
    prepared = dataset.prepare(0, 1)
    flags = Doubts(prepared.encoding).flags(frame[:4].assign(heat=[350, 500, 2000, 0]), 4)
    assert len(prepared.samples) == 200 and [bool(flag) for flag in flags] == [0, 1, 1, 1]


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).lognormal(size=1000),
        10.0 ** np.arange(8).repeat(5),
        np.append(np.zeros(99), 1),
        np.append(np.linspace(0, 1, 970), np.linspace(50, 90, 30)),
        np.array([3.0]),
    ],
    ids=["skewed", "decades", "rare flag", "second regime", "one value"],
)
def test_ordinary_columns_keep_their_range(values):
    assert usual_range(np.sort(values)) == (values.min(), values.max())


@pytest.mark.parametrize("scale", ["none", "minmax", "standard"])
def test_a_column_is_encoded_alike_alone_and_among_many(scale):
    rng = np.random.default_rng(0)
    x = rng.lognormal(sigma=rng.uniform(0.1, 4, 700), size=(100, 700))
    x[rng.random(x.shape) < 0.01] = np.nan
    x[:, 3], x[:, 4], x[7, 5] = 2.5, np.nan, 1e9
    inputs, targets = {f"x{k}": column for k, column in enumerate(x.T)}, {"y": rng.random(100)}
    together = fit_encoding(Table(inputs, targets), scale, "auto").inputs
    for column in together[:40] + together[-40:]:
        alone = Table({column.name: inputs[column.name]}, targets)
        assert fit_encoding(alone, scale, "auto").inputs == (column,)
    assert [c.fill for c in together[5:]] == pytest.approx(np.nanmedian(x[:, 5:], axis=0))
