from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from plants import random_model

from rbfbench.core.errors import InputError
from rbfbench.model.lags import Regressor
from rbfbench.model.model import Model
from rbfbench.model.timeline import Clock


def test_a_free_run_reads_no_target_after_its_start():
    model, frame = random_model()
    blank = frame.copy()
    blank.loc[5:, ["y", "z"]] = np.nan
    run = model.simulate(frame, start=5)
    np.testing.assert_array_equal(run, model.simulate(blank, start=5))
    np.testing.assert_allclose(run[:5], frame[["y", "z"]][:5])
    # Each step is the one-step prediction from the run's own past.
    own = frame.assign(y=run[:, 0], z=run[:, 1])
    np.testing.assert_allclose(model.predict(own)[5:], run[5:])


def test_predict_is_one_step_ahead_and_needs_a_past():
    model, frame = random_model()
    predicted = model.predict(frame)
    assert np.isnan(predicted[:3]).all()
    np.testing.assert_allclose(predicted[3:], model.simulate(frame, horizon=1)[3:])
    frame.loc[10, "y"] = np.nan
    assert np.flatnonzero(np.isnan(model.predict(frame)[:, 0])).tolist() == [0, 1, 2, 11, 12, 13]


def test_a_horizon_starts_a_run_that_many_rows_before_each():
    model, frame = random_model()
    ahead = model.simulate(frame, horizon=4)
    for row in range(3, len(frame)):
        np.testing.assert_allclose(ahead[row], model.simulate(frame, start=max(3, row - 3))[row])


def test_steps_go_on_from_the_last_measured_row():
    model, frame = random_model(inputs=False)
    longer = frame.reindex(range(len(frame) + 4))
    expected = model.simulate(longer, start=len(frame))[-4:]
    np.testing.assert_allclose(model.simulate(frame, steps=4)[-4:], expected)
    np.testing.assert_allclose(model.simulate(longer[:-2], steps=2)[-2:], expected[2:])
    np.testing.assert_allclose(model.simulate(frame[-3:], steps=4)[-4:], expected)
    np.testing.assert_allclose(model.simulate(frame, 5, steps=4), model.simulate(longer, 5))


def test_a_short_start_takes_the_system_to_be_at_rest():
    model, frame = random_model()
    rested = frame.iloc[[0, 0, *range(len(frame))]]
    np.testing.assert_allclose(model.simulate(frame, start=1), model.simulate(rested, start=3)[2:])


def test_records_are_told_apart_by_group_and_by_breaks_in_time():
    plain, frame = random_model()
    model = replace(plain, lags=replace(plain.lags, group="rig", clock=Clock("t", 0.5, 100.0)))
    frame = frame.assign(rig=["a"] * 20 + ["b"] * 10, t=np.r_[0:10, 15:25, 0:10] / 2)
    expected = np.vstack([plain.simulate(frame[k : k + 10]) for k in (0, 10, 20)])
    shuffled = frame.sample(frac=1, random_state=0)
    np.testing.assert_allclose(model.simulate(shuffled), expected[shuffled.index])
    with pytest.raises(InputError, match="1 apart in 't'"):
        model.simulate(frame.assign(t=frame["t"] * 2))
    with pytest.raises(InputError, match="repeats a time"):
        model.simulate(frame.drop(columns="rig"))


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y"])
def test_months_are_even_steps(form):
    plain, frame = random_model()
    model = replace(plain, lags=replace(plain.lags, clock=Clock("month", 31 * 86400.0, None)))
    months = pd.date_range("2020-01-01", periods=len(frame), freq="MS").strftime(form)
    np.testing.assert_array_equal(model.simulate(frame.assign(month=months)), plain.simulate(frame))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"start": 0}, "at least 1"),
        ({"horizon": 0}, "at least 1"),
        ({"start": 30}, "no record has more"),
        ({"steps": 3}, "with inputs"),
        ({"start": 12}, "some are missing"),
    ],
)
def test_what_cannot_be_simulated_is_refused(options, message):
    model, frame = random_model()
    frame.loc[10:, "y"] = np.nan
    with pytest.raises(InputError, match=message):
        model.simulate(frame, **options)


def test_the_file_keeps_the_lags_and_refuses_impossible_ones(tmp_path):
    model, frame = random_model()
    model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.simulate(frame), model.simulate(frame))
    for wrong in Regressor(2, 0), Regressor(4, 1), Regressor(0, -1), Regressor(0, 10**9):
        lags = replace(model.lags, regressors=(wrong, *model.lags.regressors[1:]))
        with pytest.raises(InputError, match="damaged"):
            Model.from_dict(replace(model, lags=lags).to_dict())
