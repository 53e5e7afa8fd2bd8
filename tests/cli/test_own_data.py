import runpy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

import rbfbench

QUICK = ["--units", 4, "--set", "budget.evaluations=300", "--set", "penalty=1e-6"]


@pytest.fixture
def table(cli, no_figures):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": rng.uniform(1, 90, 120),
            "mix": rng.choice(["a", "b"], 120),
            "batch": np.arange(120) // 6,
        }
    )
    frame["strength"] = np.sin(frame["age"] / 15) + (frame["mix"] == "a") + rng.normal(0, 0.05, 120)
    frame.to_csv("data.csv", index=False)
    return frame


def test_fit_predict_export(cli, table):
    ran = cli("fit", "data.csv", "--target", "strength", "--ignore", "batch", *QUICK)
    folder = Path("results/runs/data")
    assert "120 rows" in ran.out and "linear" in ran.out and "constant" in ran.out
    assert pd.read_csv(folder / "trials.csv")["test_rows"].tolist() == [24] * 5
    summary = pd.read_csv(folder / "summary.csv").iloc[0]
    assert summary["test_rmse_mean"] < summary["linear_test_rmse_mean"] / 3
    model = rbfbench.load(folder)
    assert model.encoding.inputs[0].offset == pytest.approx(table["age"].mean())  # all rows

    new = pd.DataFrame({"note": ["=1+1", "x"], "mix": ["a", "c"], "age": [30, 500]})
    new.to_csv("new.csv", index=False)
    assert "1 of the rows" in cli("predict", folder, "new.csv", "--out", "out.csv").err
    predicted = pd.read_csv("out.csv")["predicted_strength"]
    np.testing.assert_allclose(predicted, model.predict(new, warn=False))

    cli("export", folder / "model.json")
    assert runpy.run_path("rbf_model.py")["predict"]([30, "a"]) == pytest.approx(predicted[0])
    assert "exists already" in cli("export", folder, status=2).err
    saved = folder / "model.json"
    assert "is kept" in cli("export", saved, "--format", "c", "--out", saved, status=2).err
    assert "overwritten" in cli("predict", saved, "new.csv", "--out", "new.csv", status=2).err
    assert "--decimal: " in cli("predict", saved, "new.csv", "--out=x", "--decimal=;", status=2).err

    assert "0 to train" in cli("run", folder / "config.yaml").out


def test_test_0_is_one_trial_on_all_rows(cli, table):
    ran = cli("fit", "data.csv", "--test", 0, "--out", "o", *QUICK)
    assert "1 trial" in ran.out and "test RMSE" not in ran.out and "training error" in ran.out
    assert pd.read_csv("o/trials.csv")["train_rows"].tolist() == [120]


def test_options_become_config_keys(cli, table):
    options = "--target 4 --target age --group batch --missing -999 --fill mix=down --test 0.25"
    ran = cli("fit", "data.csv", *options.split(), "--out", "o", *QUICK)
    assert "test RMSE strength" in ran.out and "test RMSE age" in ran.out
    written = yaml.safe_load(Path("o/config.yaml").read_text())["dataset"]
    assert (written["group"], written["fill"], written["test"]) == ("batch", {"mix": "down"}, 0.25)
    assert {"test_rmse_strength", "test_rmse_age"} <= set(pd.read_csv("o/trials.csv"))


def test_an_export_warns_that_it_cannot_fill_down(cli, table):
    cli("fit", "data.csv", "--fill", "age=down", "--test", 0, "--out", "o", *QUICK)
    assert "missing values of age from the row above" in cli("export", "o").err
    assert "row above" in Path("rbf_model.py").read_text()


def test_a_text_target_is_classified(cli, no_figures):
    assert "test accuracy" in cli("fit", "iris", "--test", 0.3, "--out", "o", *QUICK).out
    assert "setosa" in rbfbench.load("o").predict([5.1, 3.5, 1.4, 0.2])[0]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--target strenght", "did you mean 'strength'"),
        ("--task regresion", "--task: "),
        ("--units many", "--units: "),
        ("--test 1.5", "--test: "),
        ("--fill median --fill down", "COLUMN=HOW"),
    ],
)
def test_a_bad_option_is_named(cli, table, options, words):
    assert words in cli("fit", "data.csv", *options.split(), status=2).err
    assert not Path("results").exists()
