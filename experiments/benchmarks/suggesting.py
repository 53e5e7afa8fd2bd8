"""Runs to come within 1 % of a known optimum by `fit` and `--suggest`, against SMT's EGO.

EGO takes about half an hour. RBFBENCH_SEEDS lowers the number of seeds, and RBFBENCH_CACHE names a
folder in which its results are kept for later runs.
"""

import contextlib
import json
import os
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from experiments.benchmarks.harness import Row
from rbfbench import RBFRegressor
from rbfbench.data.builtin import designs
from rbfbench.use.optimize import optimize

PEER = "SMT's EGO"


@dataclass(frozen=True)
class Problem:
    function: Callable
    ranges: tuple[tuple[float, float], ...]
    lowest: float
    budget: int  # runs, the first design included

    def first_design(self, seed):
        low, high = np.transpose(self.ranges)
        rng = np.random.default_rng(seed)
        return low + (high - low) * designs.latin_hypercube(5 * len(low), len(low), rng)


def six_hump_camel(a, b):
    return (4 - 2.1 * a**2 + a**4 / 3) * a**2 + a * b + (4 * b**2 - 4) * b**2


def styblinski_tang(*x):
    return sum(v**4 - 16 * v**2 + 5 * v for v in x) / 2


def built_in(name, lowest, budget):
    design = designs.DESIGNS[name]
    return Problem(design.function, design.ranges, lowest, budget)


PROBLEMS = {
    "Branin": built_in("branin", 0.397887, 60),
    "Hartmann 3": built_in("hartmann3", -3.86278, 60),
    "Hartmann 6": built_in("hartmann6", -3.32237, 100),
    "six-hump camel": Problem(six_hump_camel, ((-3, 3), (-2, 2)), -1.031628, 60),
    "Styblinski-Tang 3": Problem(styblinski_tang, ((-5, 5),) * 3, -117.4985, 60),
}


class Ended(Exception):
    """The optimum is reached, or the budget is spent."""


@dataclass
class Simulator:
    problem: Problem
    runs: int = 0
    reached: bool = False

    def run(self, x):
        y, lowest = self.problem.function(*x.T), self.problem.lowest
        self.runs += len(x)
        self.reached = bool(y.min() - lowest <= 0.01 * abs(lowest))
        if self.reached or self.runs >= self.problem.budget:
            raise Ended
        return y


def ours(simulator, x, seed):
    names = [f"x{k + 1}" for k in range(x.shape[1])]
    within, y = dict(zip(names, simulator.problem.ranges, strict=True)), simulator.run(x)
    while True:
        model = RBFRegressor().fit(pd.DataFrame(x, columns=names), y).model_
        new = optimize(model, minimize="y", within=within, suggest=1).table[names].to_numpy()
        x, y = np.vstack([x, new]), np.append(y, simulator.run(new))


def ego(simulator, x, seed):
    from smt.applications import EGO
    from smt.design_space import DesignSpace
    from smt.surrogate_models import KRG

    space = DesignSpace(np.array(simulator.problem.ranges, float))
    kriging = KRG(design_space=space, print_global=False)
    search = EGO(n_iter=simulator.problem.budget, xdoe=x, surrogate=kriging, seed=seed)
    search.optimize(fun=lambda rows: simulator.run(rows)[:, None])


def campaign(method, problem, seed):
    """The runs made, whether they reached the optimum, and the CPU seconds."""
    simulator, started = Simulator(problem), time.process_time()
    with contextlib.suppress(Ended), threadpool_limits(1):
        method(simulator, problem.first_design(seed), seed)
    return simulator.runs, simulator.reached, time.process_time() - started


def peers_campaign(name, seed):
    if not (folder := os.environ.get("RBFBENCH_CACHE")):
        return campaign(ego, PROBLEMS[name], seed)
    if not (path := Path(folder) / f"ego {name} {seed}.json").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(campaign(ego, PROBLEMS[name], seed)), encoding="utf-8")
    return json.loads(path.read_text(encoding="utf-8"))


def measure():
    seeds = range(int(os.environ.get("RBFBENCH_SEEDS", "10")))
    for name, problem in PROBLEMS.items():
        mine = np.array([campaign(ours, problem, seed) for seed in seeds])
        theirs = np.array([peers_campaign(name, seed) for seed in seeds])
        runs, its_runs = np.median([mine[:, 0], theirs[:, 0]], axis=1)
        note = (
            f"reached within {problem.budget} runs in {mine[:, 1].sum():.0f} of {len(seeds)} "
            f"seeds, against {theirs[:, 1].sum():.0f}"
        )
        # Where both medians are the budget, their ratio of 1 would be no success.
        decided = 1 if min(runs, its_runs) < problem.budget else None
        yield Row(name, runs, PEER, its_runs, "runs", decided, note)
