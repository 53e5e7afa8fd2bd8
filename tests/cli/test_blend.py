"""What `fit` says of its blend."""

import numpy as np
import pandas as pd
import pytest

import rbfbench
from rbfbench.cli import display

pytestmark = pytest.mark.usefixtures("no_figures")


def test_it_names_outliers_and_says_what_it_chose_and_how_far_it_is(cli, monkeypatch):
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (30, 2)), columns=["gap", "heat"])
    table["wear"] = 100 + np.sin(table["gap"] / 2) + table["heat"] / 3
    table.loc[[3, 11], "wear"] = -1
    table.to_csv("runs.csv", index=False)
    monkeypatch.setattr(display, "_LINE_SECONDS", 0.0)
    ran = cli("fit", "runs.csv", "--test", "0.2", "--jobs", "1", "--out", "out")
    said = " ".join((ran.out + ran.err).split())
    assert "2 gross outliers (-1)" in said
    assert "rows 4 and 12" in said
    assert "`--missing -1`" in said
    assert "Chosen: " in said
    assert "0/2 trials, validating candidates" in said
    assert pd.read_csv("out/trials.csv")["test_rows"].tolist() == [6]


def test_an_exact_line_draws_no_warning_and_weights_are_said_to_be_unscored(cli):
    table = pd.DataFrame(np.random.default_rng(0).uniform(1, 9, (20, 3)), columns=["a", "b", "w"])
    table.assign(y=2 * table["a"] + table["b"]).to_csv("line.csv", index=False)
    ran = cli("fit", "line.csv", "--weight", "w", "--test", "0.2", "--jobs", "1")
    said = " ".join((ran.out + ran.err).split())
    assert "does better" not in said
    assert "The weights in w count in training, but not in the scores." in said


def test_max_units_limits_a_built_in_design(cli):
    cli("fit", "branin", "--max-units", "12", "--jobs", "1", "--out", "out")
    assert 0 < rbfbench.load("out").units <= 12
    assert 0.5 < pd.read_csv("out/trials.csv")["test_coverage"].mean() <= 1
    assert "max_units" in cli("fit", "branin", "--max-units", "4", "--units", "8", status=2).err
