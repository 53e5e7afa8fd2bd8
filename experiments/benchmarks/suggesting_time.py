"""The time that `fit` and `--suggest` take to reach an optimum, against SMT's EGO."""

import numpy as np

from experiments.benchmarks.harness import Row
from experiments.benchmarks.suggesting import PEER, PROBLEMS, campaign, ego, ours

SEEDS = range(3)


def measure():
    campaign(ours, PROBLEMS["Branin"], len(SEEDS))  # compiles
    for name in ("Branin", "Hartmann 3"):  # on the others EGO takes minutes
        problem = PROBLEMS[name]
        results = np.array(
            [[campaign(way, problem, seed) for seed in SEEDS] for way in (ours, ego)]
        )
        runs, seconds = results[..., 0] - len(problem.first_design(0)), results[..., 2]
        each, totals = seconds.sum(axis=1) / runs.sum(axis=1), np.median(seconds, axis=1)
        note = f"for each added run {each[0]:.2f} s, against {each[1]:.2f} s"
        yield Row(f"{name}: the whole search", totals[0], PEER, totals[1], "s", 3, note)
