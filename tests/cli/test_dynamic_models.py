import numpy as np
import pandas as pd
import plants
import pytest

import rbfbench
from rbfbench import data
from rbfbench.core.errors import InputError
from rbfbench.data.simulated import DynamicSplit
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.placement import PLACEMENTS


def rmse(frame, rows):
    return np.sqrt(np.mean((frame["predicted_y"] - frame["y"])[rows] ** 2))


def test_fit_simulate_predict_and_score_agree(cli, tmp_path):
    plants.hammerstein(300).to_csv("train.csv", index=False)
    plants.hammerstein(100, seed=1).to_csv("test.csv", index=False)
    said = cli(
        "fit", "train.csv", "--lags", "y=2,u=[1]", "--test", 0, "--jobs", 1, "--out", "o"
    ).out
    assert "free-run" in said
    assert "linear ARX" in said
    assert "u at 1 and y at 1, 2" in said
    assert "Measured and simulated" in (tmp_path / "o/report.html").read_text(encoding="utf-8")
    cli("simulate", "o", "train.csv", "--out", "run.csv")
    cli("predict", "o", "train.csv", "--out", "one.csv")
    run, one, trial = map(pd.read_csv, ["run.csv", "one.csv", "o/trials.csv"])
    assert rmse(run, slice(2, None)) == pytest.approx(trial["train_rmse"][0])
    assert rmse(one, slice(2, None)) == pytest.approx(trial["train_one_step_rmse"][0])
    assert trial["train_nrmse"][0] == pytest.approx(
        trial["train_rmse"][0] / run["y"][2:].std(ddof=0)
    )
    assert run["warning"][:3].tolist()[:2] == ["starting value"] * 2
    assert one["predicted_y"].isna().tolist()[:3] == [True, True, False]
    cli("simulate", "o", "test.csv", "--out", "new.csv")
    cli("score", "o", "test.csv", "--out", "scored")
    error = rmse(pd.read_csv("new.csv"), slice(2, None))
    assert pd.read_csv("scored/scores.csv")["rmse"][0] == pytest.approx(error)
    cli("predict", "o", "test.csv", "--out", "new.csv")
    one_step = rmse(pd.read_csv("new.csv"), slice(2, None))
    assert pd.read_csv("scored/scores.csv")["one_step_rmse"][0] == pytest.approx(one_step)
    pd.read_csv("test.csv")[["u"]].to_csv("inputs.csv", index=False)
    assert "first 2 rows" in cli("simulate", "o", "inputs.csv", "--out", "x.csv", status=2).err
    assert error < 0.2 * trial["linear_train_rmse"][0]
    assert "simulate" in cli("optimize", "o", "--minimize", "y", "--out", "b.csv", status=2).err


def test_a_plain_series_is_forecast_past_its_end(cli, no_figures):
    wave = np.sin(np.arange(125) * 0.4) + 3
    pd.DataFrame({"day": pd.date_range("2024-01-01", periods=120), "y": wave[:120]}).to_csv(
        "wave.csv", index=False
    )
    said = cli("fit", "wave.csv", "--lags", "auto", "--order", "day", "--jobs", 1, "--out", "o").out
    assert "later than those trained on" in said
    cli("simulate", "o", "wave.csv", "--steps", 5, "--out", "run.csv")
    np.testing.assert_allclose(pd.read_csv("run.csv")["predicted_y"], wave, atol=1e-6)


def test_forecast_rows_get_their_times(cli, no_figures):
    time = 5 + np.arange(63) / 10
    frame = pd.DataFrame({"t": time, "y": np.sin(4 * time)}).round(9)
    frame[:60].to_csv("wave.csv", index=False, sep=";", decimal=",")
    cli("fit", "wave.csv", "--lags", 2, "--order", "t", "--jobs", 1, "--out", "o")
    cli("simulate", "o", "wave.csv", "--steps", 3, "--out", "run.csv")
    assert pd.read_csv("run.csv", sep=";", decimal=",")["t"].tolist() == frame["t"].tolist()


def test_a_model_without_lags_is_not_simulated(cli, no_figures):
    cli("run", "tiny.yaml", "--jobs", 1, "--out", "o")
    assert "--lags" in cli("simulate", "o", "tiny.yaml", "--out", "run.csv", status=2).err


def split_of(dataset):
    return DynamicSplit(dataset.prepare(0, 1), dataset.settings)


def test_no_lag_reaches_across_a_break(read):
    frame = plants.hammerstein(100).assign(t=np.r_[0:40, 50:110] / 10)
    frame.loc[20, "y"] = np.nan
    timed = read(frame.sample(frac=1, random_state=0), lags=2, order="t", target="y")
    starts = np.flatnonzero(split_of(timed).records.ages == 0)
    assert starts.tolist() == [0, 20, 39]
    assert timed.split(0, 1)[1].tolist() == list(range(79, 99))
    np.testing.assert_array_equal(timed.source.targets["y"], frame["y"].dropna())
    untimed = read(frame, lags=2, target="y", skip_rows=[62])
    assert untimed.inputs == ["u"]
    assert np.flatnonzero(split_of(untimed).records.ages == 0).tolist() == [0, 20, 59]
    assert any("dataset.order" in warning for warning in untimed.warnings)


def test_a_gap_in_a_single_column_is_a_break(read):
    cells = [f"{v:.3f}" for v in plants.hammerstein(60)["y"]]
    dataset = read("\n".join(["y", *cells[:25], "", *cells[26:]]), lags=2)
    assert np.bincount(dataset.source.records).tolist() == [25, 34]


def test_records_are_held_out_whole_although_their_times_overlap(read):
    runs = [plants.hammerstein(30, seed).assign(rig=f"r{seed}", t=range(30)) for seed in range(5)]
    frame = pd.concat(runs).sort_values("t", kind="stable")
    for keys in {"order": "t"}, {}:
        dataset = read(frame, lags=2, group="rig", target="y", **keys)
        split = split_of(dataset)
        assert dataset.inputs == ["u"]
        assert split.records.ages.tolist() == [*range(30)] * 4
        assert len(split.parts(2)["test"]) == 28


def test_the_records_of_a_test_file_are_no_breaks(read, tmp_path):
    runs = [plants.hammerstein(30, seed).assign(rig=f"r{seed}") for seed in range(5)]
    pd.concat(runs[3:]).to_csv(test := tmp_path / "test.csv", index=False)
    dataset = read(pd.concat(runs[:3]), lags=2, group="rig", target="y", test=str(test))
    assert np.bincount(dataset.source.records).tolist() == [30] * 5
    assert not any("break" in note for note in dataset.notes)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lags": {"x": 2}}, "no input or target"),
        ({"lags": {"y": [0, 1]}}, "lag 0"),
        ({"lags": 45}, "training rows, and 12 are needed"),
        ({"lags": 2, "task": "classification"}, "numeric targets"),
    ],
)
def test_impossible_lags_are_refused_before_training(read, keys, message):
    with pytest.raises(InputError, match=message):
        read(plants.hammerstein(60).round(0), **keys)


def study(tmp_path, **keys):
    config = {"dataset": {"name": "narendra", "points": 120}} | keys
    return rbfbench.run(config, tmp_path / "out", jobs=1, figures=False)


def test_placements_and_optimizers_are_compared_on_their_simulations(tmp_path):
    sized = {"network.units": 6, "budget.evaluations": 300}
    methods = {name: {"placement": name} for name in ("ran", "mran", "ols", "grnn", "exact")}
    methods |= {name: {"optimizer": name, **sized} for name in ("pso", "lm")}
    assert {*methods} <= {*PLACEMENTS.entries, *OPTIMIZERS.entries}
    trials = study(tmp_path, methods=methods).trials
    assert (trials["status"] == "ok").all()
    assert (trials["test_rmse"] != trials["test_one_step_rmse"]).all()


def test_a_model_that_diverges_is_not_delivered(tmp_path):
    """Feedback holds this unstable plant, so one step is predicted perfectly."""
    rng, y, u = np.random.default_rng(0), np.zeros(300), np.zeros(300)
    for k in range(1, 300):
        y[k] = 1.5 * y[k - 1] + u[k - 1] + rng.normal(0, 0.01)
        u[k] = -1.2 * y[k] + rng.normal()
    pd.DataFrame({"u": u, "y": y}).to_csv(tmp_path / "loop.csv", index=False)
    keys = {"dataset": {"path": str(tmp_path / "loop.csv"), "lags": 1}, "strategy": 1}
    with pytest.warns(UserWarning, match="diverges"):
        assert study(tmp_path, network={"units": 2, "linear": True}, **keys).model is None


def test_the_built_in_series_follow_their_equations():
    def built_in(name, **keys):
        return data.load(data.DatasetSettings(name=name, test=0, **keys)).source

    plant = built_in("narendra")
    u, y = plant.inputs["u"], plant.targets["y"]
    a, b, c = y[2:-1], y[1:-2], y[:-3]
    np.testing.assert_allclose(y[3:], (a * b * c * u[1:-2] * (c - 1) + u[2:-1]) / (1 + b**2 + c**2))
    series = built_in("mackey_glass", lags=1).targets["y"]
    ahead = built_in("mackey_glass", horizon=85, points=100)
    np.testing.assert_array_equal(ahead.inputs["lag0"], series[18:118])
    np.testing.assert_array_equal(ahead.targets["y"], series[103:203])
    assert built_in("lorenz", points=4000).targets["y"].std() == pytest.approx(7.9, abs=0.1)
