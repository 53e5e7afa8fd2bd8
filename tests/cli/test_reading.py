"""The reader's options as they are typed."""

import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("--skip-rows 3,4 --skip-rows 9-11 --missing -999", "Read 34 rows"),
        ("--skip-rows 2", "Read 39 rows"),
        ("--missing none", "Read 40 rows"),
    ],
)
def test_options_that_settle_a_gap_mark(cli, clean, options, said):
    clean.loc[0, "strength"] = -999
    clean.to_csv("data.csv", index=False)
    assert "--missing none" in cli("fit", "data.csv", "--dry-run", status=2).err
    assert said in cli("fit", "data.csv", "--dry-run", *options.split()).out


def test_a_bad_line_number_names_its_option(cli, clean):
    clean.to_csv("data.csv", index=False)
    assert "--skip-rows" in cli("fit", "data.csv", "--skip-rows", "x", status=2).err


def test_numpy_warns_the_caller_only_of_the_callers_own_code():
    script = (
        "import numpy as np; from rbfbench.data.advice import _unit; _unit(np.zeros(3)); "
        "np.log(np.zeros(1))"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert said.count("RuntimeWarning") == 1 and "in log" in said
