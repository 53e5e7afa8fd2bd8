"""How the time grows: by variant, against the arithmetic peak, and with ten times the rows."""

from collections.abc import Iterator

import numpy as np

from experiments.benchmarks.harness import Solo, generated, timed
from rbfbench.core.samples import Samples
from rbfbench.kernels.jit import kernel
from rbfbench.kernels.lanes import LANES, aligned, load, muladd, total
from rbfbench.model.network import NetworkSettings, blank_network
from rbfbench.training.objective.batch import BatchCost
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import train

UNITS, ROWS = 16, 4096
RECIPES = {
    "pso": {"optimizer": "pso", "budget": {"evaluations": 120}},
    "lm": {"optimizer": "lm", "budget": {"evaluations": 200}},
    "lbfgs": {"optimizer": "lbfgs", "budget": {"evaluations": 40}},
    "kmeans + least squares": {"strategy": 1, "optimizer": "least_squares"},
    "fcm + strategy 2 by ga": {
        "placement": "fcm",
        "strategy": 2,
        "optimizer": "ga",
        "budget": {"evaluations": 80},
    },
}


def nanoseconds(inputs, **network):
    """For one unit on one row in the batch cost, on one core, with no early stop."""
    samples = Samples(*generated(ROWS, inputs))
    blank = blank_network(NetworkSettings(units=UNITS, **network), samples)
    batch = BatchCost(blank, samples, np.zeros(blank.parameters), 0)
    points = np.random.default_rng(0).uniform(0.3, 1, (100, blank.parameters))
    return 1e9 * timed(lambda: batch(points), repeats=8) / (len(points) * UNITS * ROWS)


def variants(inputs):
    reduced = nanoseconds(inputs)
    for label, network in {
        "simplified": {"variant": "simplified"},
        "classical": {"variant": "classical"},
        "normalized reduced": {"normalized": True},
        "normalized classical": {"variant": "classical", "normalized": True},
        "sigmoid": {"variant": "sigmoid"},
    }.items():
        ours, most = nanoseconds(inputs, **network), None if label == "sigmoid" else 2
        note = f"{ours:.3g} ns per unit and row"
        yield Solo(f"{label}, {inputs} inputs", ours / reduced, "x reduced", most, note)


@kernel
def multiply_adds(values, rounds):
    """Fused multiply-adds in registers, in enough independent chains to hide their latency."""
    a, b, c = load(values, 0), load(values, 1), load(values, 2)
    d, e, f = load(values, 3), load(values, 4), load(values, 5)
    for _ in range(rounds):
        a, b, c = muladd(a, 0.5, 1), muladd(b, 0.5, 1), muladd(c, 0.5, 1)
        d, e, f = muladd(d, 0.5, 1), muladd(e, 0.5, 1), muladd(f, 0.5, 1)
    return total(a + b + c + d + e + f)


def share_of_peak(inputs):
    values, rounds = aligned((6,), np.float32), 1_000_000
    each = 1e9 * timed(lambda: multiply_adds(values, rounds), repeats=20) / (6 * LANES * rounds)
    multiplies = inputs + 7  # the exponent takes inputs + 1, the power 5, the weight 1
    ours = nanoseconds(inputs)
    note = f"its {multiplies} multiplications use {multiplies * each / ours:.0%} of the core's peak"
    return Solo(f"reduced, {inputs} inputs", ours, "ns/unit/row", note=note)


def tenfold(label, settings):
    recipe, seconds = Recipe.model_validate({"network": {"units": 8}, **settings}), []
    for rows in 100_000, 1_000_000:
        samples, seed = Samples(*generated(rows, 8)), np.random.SeedSequence(0)
        seconds.append(min(train(recipe, samples, seed).seconds for _ in range(2)))
    return Solo(
        f"{label}, 1,000,000 rows",
        seconds[1] / seconds[0],
        "x 100,000 rows",
        12,
        f"{seconds[1]:.3g} s",
    )


def measure() -> Iterator[Solo]:
    for inputs in 1, 8, 64:
        yield from variants(inputs)
    yield from map(share_of_peak, (2, 8, 64))
    yield from (tenfold(label, settings) for label, settings in RECIPES.items())
