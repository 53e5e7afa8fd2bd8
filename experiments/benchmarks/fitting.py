"""`fit` against a grid-searched SVR: time and memory, as whole commands on generated tables."""

import contextlib
import os
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator

import numpy as np
import pandas as pd
import psutil

import rbfbench
from experiments.benchmarks.harness import Row, Solo, timed
from experiments.benchmarks.tables import GRID, PEER, friedman, svr

GRID_SEARCH = f"""
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVR
table = pd.read_csv("table.csv")
table = (table - table.mean()) / table.std()
GridSearchCV(SVR(epsilon=0.05), {GRID}, cv=3, n_jobs=-1).fit(table.iloc[:, :-1], table["y"])
"""


def write_table(rows):
    table = pd.DataFrame(np.column_stack(friedman(1, rows)), columns=[*"abcdefghij", "y"])
    table.to_csv("table.csv", index=False, float_format="%.6g")


def seconds(*arguments, cap=None):
    """The wall time of a Python process; one that reaches `cap` is ended with its workers."""
    started, command = time.perf_counter(), [sys.executable, *arguments]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, start_new_session=True) as process:
        try:
            if process.wait(cap):
                raise subprocess.CalledProcessError(process.returncode, command)
        except subprocess.TimeoutExpired:
            return cap
        finally:
            if process.returncode is None:
                os.killpg(process.pid, signal.SIGKILL)
    return time.perf_counter() - started


def fit(out):
    return seconds("-m", "rbfbench", "fit", "table.csv", "--out", out)


def against_the_grid_search(rows, must_reach):
    write_table(rows)
    ours = fit(f"fit{rows}")
    cap = 4 * ours
    theirs = seconds("-c", GRID_SEARCH, cap=cap)
    note = "the peer was stopped unfinished" if theirs == cap else ""
    return Row(f"fit, {rows} rows: the command", ours, PEER, theirs, "s", must_reach, note)


def in_python():
    x, y = friedman(1)
    ours, theirs = rbfbench.RBFRegressor(), svr()
    times = [timed(lambda model=model: model.fit(x, y), repeats=2) for model in (ours, theirs)]
    yield Row("RBFRegressor.fit, 1000 rows", times[0], PEER, times[1], "s", 1)
    new = friedman(1, 50_000)[0]
    times = [timed(lambda model=model: model.predict(new), repeats=2) for model in (ours, theirs)]
    yield Row("predict 50,000 rows, after fitting 1000", times[0], PEER, times[1], "s", 20)


def large_fit(rows):
    """Seconds, and the peak megabytes of the command and its workers together (Linux only)."""
    write_table(rows)
    command = [sys.executable, "-m", "rbfbench", "fit", "table.csv", "--out", f"fit{rows}"]
    started, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):  # one ended meanwhile
                family = [process, *process.children(recursive=True)]
                peak = max(peak, sum(member.memory_full_info().pss for member in family))
            time.sleep(0.1)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command)
    return time.perf_counter() - started, peak / 1e6


def measure() -> Iterator[Row | Solo]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write_table(100)
        fit("warm")
        yield against_the_grid_search(1000, 1)
        yield from in_python()
        yield against_the_grid_search(20_000, 3)
        (short, _), (long, megabytes) = (large_fit(rows) for rows in (100_000, 1_000_000))
        work = "fit, a million rows of 10 inputs"
        yield Solo(work, long, "s", 10 * short, "the limit is 10 times the time of 100,000 rows")
        yield Solo(work, megabytes, "MB", 2000)
