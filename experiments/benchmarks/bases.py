"""What each basis costs per unit and row, relative to the Gaussian, in the three kernels."""

from collections.abc import Iterator

import numpy as np

from experiments.benchmarks.harness import Solo, generated, timed
from rbfbench.core.samples import Samples
from rbfbench.model.basis import BASES
from rbfbench.model.network import NetworkSettings, blank_network
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.ledger import Budget, Ledger
from rbfbench.training.objective.network_cost import Objective, Task

UNITS, ROWS, POINTS = 16, 4096, 40
INPUTS = 1, 8
KERNELS = "batch cost", "gradient", "predict"


def nanoseconds(basis, inputs):
    """For one unit on one row in each of KERNELS, on one core."""
    samples = Samples(*generated(ROWS, inputs))
    blank = blank_network(NetworkSettings(units=UNITS, basis=basis), samples)
    points = np.random.default_rng(0).uniform(0.3, 1, (POINTS, blank.parameters))
    network = blank.unflatten(points[0])
    objective = Objective(Task(samples, network, True, 3, Bounds()), Ledger(Budget()))
    batch, gradient = objective.batch, objective.scaled.fast
    q = objective.scaled.from_point(points[0])
    calls = lambda: batch(points), lambda: gradient(q), lambda: network.predict(samples.x)
    seconds = np.array([timed(call, repeats=100) for call in calls])
    return 1e9 * seconds / [POINTS, 1, 1] / (UNITS * ROWS)


def measure() -> Iterator[Solo]:
    times = {basis: np.array([nanoseconds(basis, n) for n in INPUTS]) for basis in BASES}
    gaussian = times.pop("gaussian")
    for inputs, each in zip(INPUTS, gaussian, strict=True):
        note = f"{KERNELS[1]} {each[1]:.3g}, {KERNELS[2]} {each[2]:.3g}"
        yield Solo(f"gaussian, {KERNELS[0]}, {inputs} inputs", each[0], "ns/unit/row", note=note)
    for basis, each in times.items():
        ratios = (each / gaussian).max(axis=0)
        note = ", ".join(f"{name} {ratio:.2f}" for name, ratio in zip(KERNELS, ratios, strict=True))
        yield Solo(f"{basis}, its slowest case", ratios.max(), "x gaussian", 2, note)
