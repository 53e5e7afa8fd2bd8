"""What ten times the rows, inputs, targets or classes cost, in each thing that users do."""

import contextlib
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.signal import lfilter
from threadpoolctl import threadpool_limits

import rbfbench
from experiments.benchmarks.harness import Solo, timed
from rbfbench.export import SUFFIXES, export
from rbfbench.use.optimize import optimize
from rbfbench.use.predict import predict_file
from rbfbench.use.score import score_file
from rbfbench.use.simulate import simulate_file


class Size(NamedTuple):
    rows: int
    inputs: int = 8
    targets: int = 1
    classes: int = 0
    dynamic: bool = False


# The smaller size of each pair, and what the larger has ten times of.
PAIRS = [
    (Size(20_000), "rows"),
    (Size(1000, inputs=10), "inputs"),
    (Size(200, inputs=100), "inputs"),
    (Size(500), "targets"),
    (Size(2000, classes=5), "classes"),
    (Size(5000, inputs=1, dynamic=True), "rows"),
    (Size(1000, inputs=1, dynamic=True), "inputs"),
    (Size(1000, inputs=1, dynamic=True), "targets"),
]


def table(size):
    """Noisy waves along three directions of the inputs; if dynamic, behind a resonance."""
    rng = np.random.default_rng(0)
    x = rng.random((size.rows, size.inputs))
    waves = np.sin((x - 0.5) @ rng.normal(0, 4 / np.sqrt(size.inputs), (size.inputs, 3)))
    y = waves @ rng.normal(size=(3, size.targets))
    y = lfilter([0, 0.3], [1, -1.2, 0.5], y, axis=0) if size.dynamic else y
    y += 0.05 * y.std(axis=0) * rng.normal(size=y.shape)
    if size.classes:
        distances = np.square(waves[:, None] - waves[: size.classes]).sum(axis=2)
        y = np.char.add("class", distances.argmin(axis=1).astype(str))
    return pd.DataFrame(x).add_prefix("x").join(pd.DataFrame(y).add_prefix("y"))


def uses(model, data, size):
    """By name, what a user does with a saved model."""
    out = Path("out.csv")
    jobs = {"score": partial(score_file, model, data)}
    if size.dynamic:
        jobs["simulate"] = partial(simulate_file, model, data, out)
    else:
        jobs["predict"] = partial(predict_file, model, data, out)
        jobs["score"] = lambda: score_file(model, data).table
    if not (size.dynamic or size.classes):
        jobs["optimize"] = partial(optimize, model, minimize="y0")
        jobs["optimize --suggest 3"] = partial(optimize, model, minimize="y0", suggest=3)
    for form in ("python", "c", "matlab") if size.dynamic else SUFFIXES:
        jobs[f"export {form}"] = partial(export, model, f"exported{SUFFIXES[form]}")
    return jobs


def fitted(size):
    """The model, its table's file, and the seconds from that file to the saved model."""
    data, frame = Path("table.csv"), table(size)
    frame.to_csv(data, index=False, float_format="%.6g")
    targets = [*frame.columns[size.inputs :]]
    dataset = {"path": str(data), "target": targets, "test": 0.2, "transform": "auto"}
    dataset |= {"lags": "auto"} if size.dynamic else {}
    config = {"dataset": dataset, "network": {"basis": "auto"}}
    with tempfile.TemporaryDirectory() as out:
        seconds = timed(lambda: rbfbench.run(config, out, jobs=1, figures=False))
        return rbfbench.load(out), data, seconds


def costs(size):
    """The seconds of each job, and the model's units."""
    model, data, seconds = fitted(size)
    found = {"fit": seconds}
    for name, job in uses(model, data, size).items():
        first = timed(job)
        found[name] = first if first > 2 else timed(job)  # the first may have compiled
    return found, model.units


def measure() -> Iterator[Solo]:
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), threadpool_limits(1):
        for size, axis in PAIRS:
            fitted(size._replace(rows=200))
            count = getattr(size, axis)
            (small, few), (large, many) = costs(size), costs(size._replace(**{axis: 10 * count}))
            exports = [job for job in small if job.startswith("export")]
            worst = max(exports, key=lambda job: large[job] / small[job])
            for job in (job for job in small if job not in exports or job == worst):
                work = f"{job}{', with lags' * size.dynamic}: {axis} {count:,} to {10 * count:,}"
                note = f"{large[job]:.2g} s" + f"; {few:,} to {many:,} units" * (job == "fit")
                yield Solo(work, large[job] / small[job], "x", 12, note)
