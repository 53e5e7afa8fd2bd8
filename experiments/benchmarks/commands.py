"""Whole commands, as people wait for them, beside the time to import our heavy libraries."""

import contextlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd

from experiments.benchmarks.harness import Solo, generated, timed
from rbfbench.core import cores

IMPORTS = "importing numba, pandas and pyplot"


def seconds(*arguments, repeats=1):
    environment = {**os.environ, "NUMBA_CACHE_DIR": "kernels"}  # empty at first, as after install
    options = {"env": environment, "check": True, "stdout": subprocess.DEVNULL}
    return timed(lambda: subprocess.run([sys.executable, *arguments], **options), repeats)


def command(line, repeats=1):
    return seconds("-m", "rbfbench", *line.split(), repeats=repeats)


def outside_training(out):
    """The main job's wall time, less the time its workers trained."""
    wall = command(f"run vachkov_strategy3 --out {out}")
    training = pd.read_csv(f"{out}/trials.csv")["seconds"].sum() / cores.available()
    return wall - training, f"{wall:.1f} s in all"


def measure() -> Iterator[Solo]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        imports = seconds("-c", "import numba, pandas, matplotlib.pyplot", repeats=4)
        first, first_note = outside_training("first")
        second, second_note = outside_training("second")
        work = "run vachkov_strategy3"
        yield Solo(f"{work}: compiling", first - second, "s", 15, first_note)
        yield Solo(IMPORTS, imports, note="the yardstick of the limits below")
        yield Solo(f"{work}: all but training", second, "s", 3 * imports, second_note)
        yield Solo("report on that study", command("report second"))
        yield Solo("validate", command("validate vachkov_strategy3", 3), "s", imports)
        yield Solo("--help", command("--help", 3), "s", imports)

        table = np.hstack(generated(300, 4))
        pd.DataFrame(table, columns=[*"abcd", "y"]).to_csv("small.csv", index=False)
        cold, warm = (command(f"fit small.csv --out {out}") for out in ("cold", "warm"))
        yield Solo("fit, 300 rows: compiling", cold - warm, "s", 15, f"{cold:.1f} s in all")
        predict = command("predict warm/model.json small.csv --out predicted.csv", 3)
        yield Solo("predict, 300 rows", predict, "s", imports)
