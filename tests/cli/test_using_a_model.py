import datetime
import shlex

import numpy as np
import pandas as pd
import pytest

import rbfbench


def runs(count, seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame({"gap": rng.uniform(1, 3, count), "day": np.arange(count) + 100 * seed})
    frame["fin"] = rng.choice(["pin", "plate"], count)
    frame["loss"] = (frame["gap"] - 2) ** 2 + (frame["fin"] == "pin") + rng.normal(0, 0.01, count)
    return frame.assign(mass=3 * frame["gap"])


@pytest.fixture
def fitted(cli):
    runs(60, 0).to_csv("runs.csv", index=False)
    cli(*shlex.split("fit runs.csv --target loss --target mass --order day --out m --jobs 1"))


def test_from_runs_to_intervals_scores_and_the_best_design(cli, fitted):
    origin, summary = rbfbench.load("m").origin, pd.read_csv("m/summary.csv").iloc[0]
    assert (origin.data, origin.rows, origin.order) == ("runs.csv", 60, "day")
    assert abs(datetime.date.fromisoformat(origin.date) - datetime.date.today()).days <= 1
    assert origin.test_scores["loss"]["rmse"] == pytest.approx(summary["test_rmse_loss_mean"])

    runs(200, 1).to_csv("new.csv", index=False)
    cli(*shlex.split("predict m new.csv --out wide.csv"))
    cli(*shlex.split("predict m new.csv --out narrow.csv --level 0.5"))
    wide, narrow = pd.read_csv("wide.csv"), pd.read_csv("narrow.csv")
    assert (wide["lower_loss"] < narrow["lower_loss"]).all()
    assert (narrow["predicted_loss"] < narrow["upper_loss"]).all()
    assert (
        "between 0 and 1"
        in cli(*shlex.split("predict m new.csv --out x.csv --level 90"), status=2).err
    )

    assert "when it was tested" in cli(*shlex.split("score m new.csv --out scored")).out
    inside = wide["loss"].between(wide["lower_loss"], wide["upper_loss"]).mean()
    assert pd.read_csv("scored/scores.csv")["coverage"][0] == pytest.approx(inside)

    cli(*shlex.split("optimize m --minimize loss --where mass<=5 --out best.csv"))
    best = pd.read_csv("best.csv")
    assert list(best) == ["gap", "fin", *wide.columns[5:]]
    assert (best["gap"][0], best["fin"][0]) == (pytest.approx(5 / 3, abs=0.01), "plate")
    cli(*shlex.split("optimize m --suggest 3 --within gap=2.. --fix fin=pin --out next.csv"))
    assert pd.read_csv("next.csv").eval("gap >= 2 and fin == 'pin'").tolist() == [True] * 3
    assert "INPUT=VALUE" in cli(*shlex.split("optimize m --minimize loss --fix gap"), status=2).err


def test_named_transforms_are_stored_and_errors_keep_their_units(cli):
    rng = np.random.default_rng(0)
    load = rng.uniform(1, 4, 150)
    frame = pd.DataFrame({"load": load, "life": 1e4 / load * np.exp(rng.normal(0, 0.05, 150))})
    frame.to_csv("life.csv", index=False)
    options = "--transform life=log --transform load=-0.5 --units 2 --test 0.3 --out m --jobs 1"
    cli("fit", "life.csv", *options.split())
    encoding, trial = rbfbench.load("m").encoding, pd.read_csv("m/trials.csv").iloc[0]
    assert (encoding.inputs[0].transform.power, encoding.targets[0].transform.power) == (-0.5, 0)
    noise = 0.05 * np.mean(frame["life"] ** 2) ** 0.5
    assert trial[["validation_error", "test_rmse"]].tolist() == pytest.approx([noise] * 2, rel=0.3)
