"""The default optimizer against SciPy: the time to a given error, and the error it ends at."""

import contextlib
import time
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.optimize import differential_evolution, least_squares
from scipy.special import expit
from threadpoolctl import threadpool_limits

from experiments.benchmarks.harness import Row, Solo, timed
from experiments.benchmarks.swarm import named_work
from experiments.benchmarks.swarm_peers import BOUNDS, jax_trial
from rbfbench import data
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.model.network import blank_network
from rbfbench.training.objective import starts
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.network_cost import Objective, Task
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

SEEDS = range(5)
CAP = 2.0  # seconds for a peer's run
LOWEST = {3: 0.032474, 4: 0.023229, 5: 0.014019, 6: 0.010426, 7: 0.007112, 8: 0.005422}


@dataclass
class Problem:
    label: str
    dataset: dict
    network: dict
    bounds: dict
    must_reach: float
    target: float | None = None  # of the race

    @cached_property
    def samples(self):
        return data.load(DatasetSettings(**self.dataset)).prepare(0, 1, None).samples

    def recipe(self, budget):
        return Recipe(network=self.network, bounds=self.bounds, budget=budget)

    @cached_property
    def objective(self):
        recipe = self.recipe({})
        blank = blank_network(recipe.network, self.samples)
        return Objective(Task(self.samples, blank, False, 3, recipe.bounds), Ledger(Budget()))

    def ours(self, seed, **budget):
        result = train(self.recipe(budget), self.samples, np.random.SeedSequence(seed))
        residuals = result.network.predict(self.samples.x) - self.samples.y
        return np.sqrt(np.mean(residuals**2)), result.seconds

    def residuals(self, p):
        """In NumPy, for one point or for a point per column."""
        x, y, n = self.samples.x, self.samples.y[:, 0], self.network["units"]
        p = p.T[..., None]
        if self.network["variant"] == "sigmoid":
            h = expit(p[..., :n, :] * x[:, 0] + p[..., n : 2 * n, :])
            return (p[..., 2 * n :, :] * h).sum(axis=-2) - y
        squares = sum((x[:, k] - p[..., k : 2 * n : 2, :]) ** 2 for k in range(2))
        h = np.exp(squares * (-0.5 / p[..., 2 * n : 3 * n, :] ** 2))
        return (p[..., 3 * n : -1, :] * h).sum(axis=-2) + p[..., -1, :] - y

    def jacobian(self, p):
        x, n = self.samples.x, self.network["units"]
        if self.network["variant"] == "sigmoid":
            h = expit(x * p[:n] + p[n : 2 * n])
            slope = h * (1 - h) * p[2 * n :]
            return np.hstack([slope * x, slope, h])
        d, widths = x[:, None] - p[: 2 * n].reshape(n, 2), p[2 * n : 3 * n]
        squares = (d * d).sum(axis=2)
        h = np.exp(squares * (-0.5 / widths**2))
        slope = h * p[3 * n : -1] / widths**2
        centers = (slope[..., None] * d).reshape(len(x), -1)
        return np.hstack([centers, slope * squares / widths, h, np.ones((len(x), 1))])


def pinter(number, function, points, units, box, must_reach, paper):
    dataset = {"name": f"pinter{function}", "points": points}
    network = {"variant": "sigmoid", "units": units}
    return Problem(f"Pintér {number}", dataset, network, {"all": [-box, box]}, must_reach, paper)


def peaks(variant, units, must_reach, target=None):
    label, network = f"three_peaks, {variant}, N = {units}", {"variant": variant, "units": units}
    return Problem(label, {"name": "three_peaks"}, network, BOUNDS, must_reach, target)


PROBLEMS = [
    pinter(1, 1, 100, 7, 20, 0.00008, 0.00166644),
    pinter(2, 2, 100, 10, 20, 0.0009, 0.00493399),
    pinter(3, 3, 100, 10, 50, 0.020, 0.0353158),
    pinter(4, 3, 200, 20, 50, 0.0002, 0.0111696),
    peaks("classical", 3, 1e-10),
    *(peaks("reduced", n, 1.02 * e, 1.05 * e if n == 8 else None) for n, e in LOWEST.items()),
]


def scipy_multistart(problem, residuals, rng, our_starts=False):
    limits, scaled = problem.objective.limits, problem.objective.scaled
    while True:
        start = scaled.to_point(starts.fresh(scaled, rng)) if our_starts else limits.draw(rng, 1)[0]
        box = limits.low, limits.high
        least_squares(residuals, start, problem.jacobian, box, ftol=1e-5, max_nfev=300)


def scipy_evolution(problem, residuals, rng):
    def costs(points):
        return np.mean(residuals(points) ** 2, axis=-1)

    box = np.column_stack([problem.objective.limits.low, problem.objective.limits.high])
    options = {"maxiter": 10**9, "tol": 0, "vectorized": True, "updating": "deferred"}
    differential_evolution(costs, box, popsize=5, rng=rng, **options)


PEERS = {
    "SciPy least_squares, uniform starts": (scipy_multistart, 10),
    "SciPy least_squares, our starts": (partial(scipy_multistart, our_starts=True), None),
    "SciPy differential_evolution": (scipy_evolution, 10),
}


class Over(Exception):
    pass


def peer_seconds(search, problem, seed, cap):
    started = time.perf_counter()

    def residuals(points):
        values = problem.residuals(points)
        reached = np.mean(values**2, axis=-1).min() <= problem.target**2
        if reached or time.perf_counter() - started > cap:
            raise Over
        return values

    with contextlib.suppress(Over):
        search(problem, residuals, np.random.default_rng(seed))
    return min(cap, time.perf_counter() - started)


def race(problem):
    runs = [problem.ours(seed, target=problem.target, evaluations=10**8) for seed in SEEDS]
    ours = np.median([seconds for _, seconds in runs])
    cap = max(CAP, 15 * ours)
    for name, (search, must_reach) in PEERS.items():
        times = []
        while len(times) < len(SEEDS) and times.count(cap) <= len(SEEDS) // 2:  # fixes the median
            times.append(peer_seconds(search, problem, len(times), cap))
        note = f"{times.count(cap)} of {len(times)} runs of the peer stopped at the {cap:.3g} s cap"
        work = f"{problem.label}: median time to RMSE {problem.target:.4g}"
        yield Row(work, ours, name, np.median(times), "s", must_reach, note)


def measure() -> Iterator[Row | Solo]:
    with threadpool_limits(1):
        for problem in PROBLEMS:
            errors, times = np.array([problem.ours(seed) for seed in SEEDS]).T
            note = f"{errors.min():.4g} to {errors.max():.4g}, in {np.median(times):.2g} s each"
            work = f"{problem.label}: median error of auto"
            yield Solo(work, np.median(errors), "RMSE", problem.must_reach, note)
            if problem.target:
                yield from race(problem)
    swarm = named_work("grid")
    trials = [partial(jax_trial, swarm, 0, swarm.iterations, f) for f in ("product", "by input")]
    jax = min(timed(trial, repeats=2) for trial in trials)
    yield Row(f"{problem.label}: auto", np.median(times), "one JAX PSO trial", jax, "s", 1 / 3)
