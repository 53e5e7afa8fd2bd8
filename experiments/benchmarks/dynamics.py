"""`fit --lags auto` on real systems: free-run test error and time, against sysidentpy and ARX.

RBFBENCH_DATA names a folder whose dynamics/ holds NAME_train.csv and NAME_test.csv, each with the
columns u and y, for the systems below.
"""

import os
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
from scipy.stats import gmean
from threadpoolctl import threadpool_limits

import rbfbench
from experiments.benchmarks.dynamics_peers import best_arx_error, rmse, searched_narx
from experiments.benchmarks.harness import Row, timed

# The rows that a simulation of the test record starts from.
SYSTEMS = {
    "silverbox": 50,
    "cascaded_tanks": 50,
    "ced_low": 10,
    "hair_dryer": 10,
    "gas_furnace": 10,
    "mr_damper": 10,
}
# GP NARX and polynomial NARX in Champneys et al. (2024), arXiv 2405.10779.
PUBLISHED = {
    "silverbox": (0.301e-3, 0.640e-3),
    "cascaded_tanks": (0.622, 0.413),
    "ced_low": (0.102, 0.100),
}
PEER = "sysidentpy"


def fitted(path):
    """The model of `fit --lags auto --test 0` on one core, and its seconds of training."""
    dataset = {"path": str(path), "lags": "auto", "test": 0}
    with tempfile.TemporaryDirectory() as out:
        config = {"dataset": dataset, "network": {"basis": "auto"}}
        study = rbfbench.run(config, out, jobs=1, figures=False)
    return study.model, float(study.trials["seconds"][0])


def compared(folder, name, start):
    """Ours and the peer's: the error, the seconds of fitting and those of a free run."""
    paths = [folder / f"{name}_{part}.csv" for part in ("train", "test")]
    train, test = (np.loadtxt(path, delimiter=",", skiprows=1) for path in paths)
    model, seconds = fitted(paths[0])
    started = time.perf_counter()
    peer = searched_narx(train)
    fits = seconds, time.perf_counter() - started
    runs = [partial(each.simulate, test, start) for each in (model, peer)]
    errors = [rmse(run(), test, start) for run in runs]
    linear = best_arx_error(train, test, start)
    return errors, linear, fits, [timed(run, repeats=5) for run in runs], len(test), model.units


def measure() -> Iterator[Row]:
    if not (root := os.environ.get("RBFBENCH_DATA")):
        raise SystemExit("Set RBFBENCH_DATA to the folder that holds dynamics/.")
    import sysidentpy.model_structure_selection  # noqa: F401  (not to be timed)

    with threadpool_limits(1):
        found = {name: compared(Path(root, "dynamics"), name, n) for name, n in SYSTEMS.items()}
    errors, linear, fits, runs, rows, units = (
        dict(zip(found, column, strict=True)) for column in zip(*found.values(), strict=True)
    )
    for name, (gp, polynomial) in PUBLISHED.items():
        note = f"published polynomial NARX: {polynomial:g}"
        yield Row(name, errors[name][0], "published GP NARX", gp, "RMSE", note=note)
    ratio = gmean([errors[name][0] / gp for name, (gp, _) in PUBLISHED.items()])
    yield Row("those three: geometric mean", ratio, "published GP NARX", 1, "x its RMSE", 1 / 1.2)
    for name in found:
        yield Row(name, errors[name][0], "best linear ARX", linear[name], "RMSE", 1 / 1.1)
    for name, (ours, theirs) in errors.items():
        yield Row(name, ours, PEER, theirs, "RMSE", note=f"{units[name]} units")
    ratio = gmean([ours / theirs for ours, theirs in errors.values()])
    yield Row("all six: geometric mean", ratio, PEER, 1, "x its RMSE", 1 / 0.8)
    for name, (ours, theirs) in runs.items():
        yield Row(f"simulate {name}, {rows[name]:,} rows", 1e3 * ours, PEER, 1e3 * theirs, "ms", 50)
    for name, (ours, theirs) in fits.items():
        yield Row(f"fit {name}", ours, f"{PEER}'s search", theirs, "s", 1)
