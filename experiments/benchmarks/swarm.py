"""PSO at one budget: ours, JAX and pyswarms.

Every side runs its trials in one process per core, which suits each better than threads inside a
trial. A short trial first compiles everything, and picks JAX's faster way to find distances.
"""

import functools
import multiprocessing
import os
import platform
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from experiments.benchmarks.harness import Row, Solo, generated, peak_megabytes, timed
from experiments.benchmarks.swarm_peers import BOUNDS, PARTICLES, Work, jax_trial, pyswarms_trial
from rbfbench.core import cores
from rbfbench.core.samples import Samples
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

TRIALS = 12
PLAIN = "pyswarms, plain float64 cost (a trial per core)"  # twelve would take ten minutes
# Each compiler reads these when it is imported, which is inside a worker.
AVX2 = {
    "NUMBA_CPU_NAME": "haswell",
    "NUMBA_CPU_FEATURES": "",
    "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
    "ONEDNN_MAX_CPU_ISA": "AVX2",
}


@functools.cache
def named_work(name):
    from rbfbench import data
    from rbfbench.data.dataset_settings import DatasetSettings

    if name == "grid":
        samples = data.load(DatasetSettings(name="three_peaks")).prepare(0, 1, 0).samples
        return Work(samples.x, samples.y, "reduced", 8, 15_000)
    if name == "wide":
        return Work(*generated(4096, 8), "reduced", 20, 1000)
    if name == "many inputs":
        return Work(*generated(10_000, 64), "simplified", 10, 50)
    return Work(*generated(441, 2), name, 8, 5000)


def our_trial(work, seed, iterations, early_stop=True, normalized=False):
    optimizer = {"name": "pso", "particles": PARTICLES, "iterations": iterations}
    recipe = Recipe(
        network={"variant": work.variant, "units": work.units, "normalized": normalized},
        optimizer={**optimizer, "early_stop": early_stop},
        bounds=BOUNDS,
    )
    network = train(recipe, Samples(work.x, work.y), np.random.SeedSequence(seed)).network
    return float(np.sqrt(np.mean((network.predict(work.x) - work.y) ** 2)))


def _worker(side, name, core, seeds, start, environment):
    os.environ.update(environment)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {sorted(os.sched_getaffinity(0))[core]})
    from threadpoolctl import threadpool_limits

    threadpool_limits(1)
    work = named_work(name)
    candidates = {
        "ours": [our_trial],
        "ours in full": [functools.partial(our_trial, early_stop=False)],
        "JAX": [functools.partial(jax_trial, form=form) for form in ("product", "by input")],
        "pyswarms, tuned float32 cost": [pyswarms_trial],
        PLAIN: [functools.partial(pyswarms_trial, tuned=False)],
    }[side]
    short = max(30, work.iterations // 100)
    trial = min(candidates, key=lambda run: timed(lambda: run(work, 0, short), repeats=3))
    start.wait()
    errors = []
    seconds = timed(lambda: errors.extend(trial(work, seed, work.iterations) for seed in seeds))
    return seconds, errors


def race(side, name, environment):
    """Wall seconds per trial with every core busy, and the mean RMSE with its standard error."""
    count, context = min(TRIALS, cores.available()), multiprocessing.get_context("spawn")
    trials = count if side == PLAIN else TRIALS
    with context.Manager() as manager, ProcessPoolExecutor(count, context) as pool:
        start = manager.Barrier(count, timeout=600)
        shares = [
            (side, name, i, range(i, trials, count), start, environment) for i in range(count)
        ]
        seconds, errors = zip(*pool.map(_worker, *zip(*shares, strict=True)), strict=True)
    rmse = np.concatenate(errors)
    return max(seconds) / trials, f"{rmse.mean():.4f} ± {rmse.std(ddof=1) / trials**0.5:.4f}"


def compare(label, name, targets, sides=("ours",), environment=()):
    ours = {side: race(side, name, environment) for side in sides}
    for peer, target in targets.items():
        theirs, their_error = race(peer, name, environment)
        for side, (seconds, error) in ours.items():
            full = side != "ours"
            work = f"{label}, no early stop" if full else label
            note = f"mean RMSE {error} against {their_error}"
            yield Row(work, seconds, peer, theirs, "s/trial", None if full else target, note)


def slowest_variant():
    """Whole trials on one core, the early stop included."""

    def seconds(variant, normalized):
        work = Work(*generated(441, 5), variant, 8, 2000)
        trials = [functools.partial(our_trial, work, s, 2000, True, normalized) for s in range(6)]
        return sum(timed(trial, repeats=2) for trial in trials)

    times = {
        "normalized " * normalized + variant: seconds(variant, normalized)
        for variant in ("classical", "reduced", "simplified")
        for normalized in (False, True)
    }
    slowest = max(times, key=times.get)
    work = "40 x 2000, the slowest Gaussian variant, N = 8, 441 rows, 5 inputs"
    return Solo(work, times[slowest] / times["reduced"], "x reduced", 2, slowest)


def one_large_trial():
    work = Work(*generated(50_000, 8), "reduced", 20, 100)
    our_trial(work, 0, 30)
    seconds = {}
    for threads in 1, 2:
        with cores.use(threads):
            seconds[threads] = timed(lambda: our_trial(work, 0, work.iterations), repeats=3)
    return Solo("one trial on 50,000 rows, 2 cores", seconds[2] / seconds[1], "x 1 core", 1 / 1.5)


def memory():
    code = (
        "from experiments.benchmarks.swarm import *\n"
        "our_trial(Work(*generated(200_000, 8), 'reduced', {}, 2), 0, 2)"
    )
    many, few = (peak_megabytes(code.format(units)) for units in (200, 2))
    return Solo(
        "peak memory, 200,000 rows, 200 units", many / few, "x 2 units", 1 / 0.9, f"{many:.0f} MB"
    )


def measure() -> Iterator[Row | Solo]:
    targets = {"JAX": 6, "pyswarms, tuned float32 cost": None, PLAIN: None}
    both, first = ("ours", "ours in full"), "40 x 15,000, reduced, N = 8, 441 rows"
    yield from compare(first, "grid", targets, both)
    if platform.machine() == "x86_64":
        yield from compare(f"{first}, both held to AVX2", "grid", {"JAX": 6}, environment=AVX2)
    yield from compare("40 x 1000, reduced, N = 20, 4096 rows, 8 inputs", "wide", {"JAX": 3}, both)
    label = "40 x 50, simplified, N = 10, 10,000 rows, 64 inputs"
    yield from compare(label, "many inputs", {"JAX": 2})
    for variant in "classical", "reduced", "simplified":
        label = f"40 x 5000, {variant}, N = 8, 441 scattered rows"
        yield from compare(label, variant, {"JAX": 10})
    yield slowest_variant()
    yield one_large_trial()
    yield memory()
