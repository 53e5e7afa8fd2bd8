"""Our L-BFGS against SciPy's L-BFGS-B: the same compiled gradient, start and bounds."""

import contextlib
import time
from collections.abc import Iterator

import numpy as np
from scipy.optimize import minimize
from threadpoolctl import threadpool_limits

from experiments.benchmarks.harness import Row, generated, timed
from rbfbench.core.samples import Samples
from rbfbench.model.network import NetworkSettings, blank_network
from rbfbench.training.objective import starts
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.curvature import curvatures
from rbfbench.training.objective.descent import Effort, QuasiNewton
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.network_cost import Objective, Task

SEEDS = range(5)
GRADIENTS = 200  # that we take; SciPy then runs until it has the same loss
CAP = 5  # SciPy is stopped after this many times as many
# Iterations between SciPy's restarts with variables rescaled by our estimate of the curvature.
FORMS = {"as it comes": None, "scaled once": 10**6, "scaled every 100 steps": 100}


class Over(Exception):
    pass


def scipy_seconds(scaled, start, goal, restart):
    """The time to reach `goal`, and whether SciPy gave up or met the cap before that."""
    started, q, losses = time.perf_counter(), start, []

    def scaled_loss(point, size):
        loss, slope = scaled.fast(point * size)
        losses.append(loss)
        if loss <= goal or len(losses) >= CAP * GRADIENTS:
            raise Over
        return loss, slope * size

    with contextlib.suppress(Over):
        while True:
            size = np.ones(len(q)) if restart is None else curvatures(scaled, q) ** -0.5
            options = {"maxiter": restart or 10**6, "maxfun": 10**6, "ftol": 0, "gtol": 0}
            box = (scaled.box / size).T
            found = minimize(
                scaled_loss, q / size, (size,), "L-BFGS-B", True, bounds=box, options=options
            )
            q = found.x * size
    return time.perf_counter() - started, losses[-1] > goal


def race(variant, units, rows, inputs):
    x, y = generated(rows, inputs)
    samples = Samples(x, y + np.random.default_rng(0).normal(0, 0.05 * y.std(), y.shape))
    blank = blank_network(NetworkSettings(variant=variant, units=units), samples)
    task = Task(samples, blank, False, 3, Bounds(), penalty=0.01 / rows)
    ours, theirs = [], {form: [] for form in FORMS}
    for seed in SEEDS:
        descent = QuasiNewton(Objective(task, Ledger(Budget())))
        start = starts.first(descent.scaled, np.random.default_rng(seed))
        descent.run(start, Effort(1, 0))  # solves for the weights

        def run(descent=descent, start=start):
            return descent.run(start.copy(), Effort(GRADIENTS, 0))

        goal = run()
        ours.append(timed(run))
        for form, restart in FORMS.items():
            theirs[form].append(scipy_seconds(descent.scaled, start, goal, restart))
    form = min(FORMS, key=lambda form: np.median(theirs[form], axis=0)[0])
    seconds, capped = np.array(theirs[form]).T
    work = f"{variant}, N = {units}, {rows:,} rows x {inputs}"
    note = f"{capped.sum():.0f} of {len(SEEDS)} runs of the peer stopped at the cap"
    return Row(work, np.median(ours), f"SciPy, {form}", np.median(seconds), "s", 1.5, note)


def measure() -> Iterator[Row]:
    with threadpool_limits(1):
        yield race("reduced", 8, 441, 2)
        yield race("classical", 16, 1000, 8)
        yield race("classical", 64, 4000, 10)
        yield race("reduced", 32, 20_000, 5)
