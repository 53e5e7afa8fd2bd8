"""Population optimizers at equal evaluations on one core: ours, evosax, fcmaes and mealpy."""

import functools
import itertools
import multiprocessing
import os
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace

import numpy as np
from threadpoolctl import threadpool_limits

from experiments.benchmarks.harness import Row, Solo, timed
from experiments.benchmarks.population_peers import MEMBERS, evosax_trial, fcmaes_trial
from experiments.benchmarks.swarm import named_work
from experiments.benchmarks.swarm_peers import BOUNDS
from rbfbench import data, plugins
from rbfbench.core import shipped
from rbfbench.core.samples import Samples
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

SEEDS = range(3)
EVALUATIONS = {"grid": 100_000, "wide": 10_000}
NAMES = {"de": "DE", "ga": "GA", "cmaes": "CMA-ES", "random": "random search"}
PROBLEMS = ["three_peaks", "sinc", "hermite", "mackey_glass", "auto_mpg", "boston"]
# What `median_error` gave on those with release 0.1.0, whose DE was SciPy's and whose CMA-ES was
# the cmaes package's.
RELEASED = {
    "de": [0.06054, 0.1734, 0.3643, 0.09002, 0.4413, 0.5696],
    "ga": [0.04389, 0.06433, 0.1095, 0.02845, 0.3638, 0.4561],
    "cmaes": [0.01763, 0.008715, 0.00678, 0.0172, 0.3507, 0.4816],
}


@plugins.optimizer
def fcmaes(problem, method: str):
    fcmaes_trial(method, problem)


@plugins.optimizer
def repeating(problem, batch: int):
    points = problem.first_population(batch)
    points = points[0] if batch == 1 else points
    while True:
        problem.cost(points)


def trial(optimizer, work, seed, evaluations):
    network, budget = {"variant": work.variant, "units": work.units}, {"evaluations": evaluations}
    recipe = Recipe(network=network, optimizer=optimizer, bounds=BOUNDS, budget=budget)
    return train(recipe, Samples(work.x, work.y), np.random.SeedSequence(seed)).history[-1, 2]


def race(run, evaluations):
    """The median seconds and RMSE of a few trials, after a short one that compiles."""
    run(0, evaluations // 20)
    errors = []
    seconds = [timed(lambda seed=seed: errors.append(run(seed, evaluations))) for seed in SEEDS]
    return np.median(seconds), np.median(errors)


def fastest_evosax(name, work, evaluations):
    """With the faster way to find distances, and the faster of JAX's random generators."""
    forms = ["product", "by input"] if work.x.shape[1] < 8 else ["product"]
    runs = [
        functools.partial(evosax_trial, name, work, form=form, generator=generator)
        for form, generator in itertools.product(forms, ["threefry2x32", "rbg"])
    ]
    return min(runs, key=lambda run: timed(lambda: run(0, evaluations // 20), repeats=3))


def speed(problem):
    evaluations = EVALUATIONS[problem]
    work = replace(named_work(problem), iterations=evaluations // MEMBERS)
    size = f"N = {work.units}, {len(work.x)} rows x {work.x.shape[1]}, {evaluations:,} evaluations"
    for name, label in NAMES.items():
        ours, error = race(functools.partial(trial, name, work), evaluations)
        peers = {"evosax": (fastest_evosax(name, work, evaluations), 3)}
        if name in ("de", "cmaes"):
            peers["fcmaes on our cost"] = functools.partial(trial, fcmaes(method=name), work), 1
        for peer, (run, target) in peers.items():
            theirs, their_error = race(run, evaluations)
            note = f"median RMSE {error:.4f} against {their_error:.4f}"
            yield Row(f"{label}, {size}", ours, peer, theirs, "s", target, note)
    seconds, error = race(functools.partial(trial, "hbiacm", work), evaluations)
    yield Solo(f"HBIACM, {size}", seconds, note=f"median RMSE {error:.4f}")


def lshade(evaluations=10_000):
    plugins.load([shipped.CONFIGS / "plugins" / "mealpy_optimizers.py"])
    work, peer = named_work("grid"), {"name": "mealpy_algorithm", "algorithm": "L_SHADE"}
    (ours, error), (theirs, their_error) = (
        race(functools.partial(trial, optimizer, work), evaluations)
        for optimizer in ({"name": "lshade", "population": MEMBERS}, peer)
    )
    label = f"L-SHADE, N = 8, 441 rows x 2, {evaluations:,} evaluations"
    note = f"median RMSE {error:.4f} against {their_error:.4f}"
    return Row(label, ours, "mealpy on our cost", theirs, "s", 1, note)


def median_error(name, problem):
    samples = data.load(data.DatasetSettings(name=problem)).prepare(0, 1).samples
    units, bounds = (8, BOUNDS) if problem == "three_peaks" else (6, {})
    budget = {"evaluations": 20_000}
    recipe = Recipe(network={"units": units}, optimizer=name, bounds=bounds, budget=budget)
    runs = (train(recipe, samples, np.random.SeedSequence(seed)) for seed in range(11))
    return np.median([run.history[-1, 2] for run in runs])


def errors():
    for name, released in RELEASED.items():
        ratios = np.array([median_error(name, problem) for problem in PROBLEMS]) / released
        work = f"{NAMES[name]}: median final error, on the worst of {len(PROBLEMS)} problems"
        note = f"geometric mean {np.exp(np.log(ratios).mean()):.2f}"
        yield Solo(work, ratios.max(), "x release 0.1.0", 1.1, note)


def plugin_calls():
    for batch, calls in (1, 20_000), (40, 2000):
        run = functools.partial(trial, repeating(batch=batch), named_work("grid"))
        work = f"a plugin's call of `cost` with {batch} point{'s' * (batch > 1)}, N = 8, 441 rows"
        yield Solo(work, 1e6 * race(run, batch * calls)[0] / calls, "µs")


def _on_one_core():
    """In a new process, since JAX sizes its pool of threads when it is first used."""
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with threadpool_limits(1):
        return [*speed("grid"), *speed("wide"), lshade(), *errors(), *plugin_calls()]


def measure() -> Iterator[Row | Solo]:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        yield from pool.submit(_on_one_core).result()
