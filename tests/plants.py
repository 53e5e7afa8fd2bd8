"""Generated dynamic systems, and a plain simulation to test the compiled one against."""

import numpy as np
import pandas as pd
import references
from scipy.signal import lfilter

from rbfbench.data.scaling import fit_encoding
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels
from rbfbench.model.lags import Lags, Regressor
from rbfbench.model.model import Model
from rbfbench.model.network import Network


def hammerstein(rows, seed=0, delay=1, noise=0.01):
    """A saturation, a delay and a resonance."""
    rng = np.random.default_rng(seed)
    u = rng.uniform(-2, 2, rows).repeat(4)[:rows]
    y = lfilter([0] * delay + [0.3], [1, -1.2, 0.5], np.tanh(2 * u))
    return pd.DataFrame({"u": u, "y": y + rng.normal(0, noise, rows)})


def carriage(rows, seed=0):
    """A position, driven by a force against viscous and dry friction."""
    force = np.random.default_rng(seed).uniform(-1, 1, rows).repeat(15)[:rows]
    speed = np.zeros(rows)
    for k in range(1, rows):
        speed[k] = 0.9 * speed[k - 1] + 0.1 * force[k - 1] - 0.03 * np.tanh(10 * speed[k - 1])
    return pd.DataFrame({"u": force, "y": speed.cumsum()})


def simulate(lags, network, signals, rows, steps):
    outputs, found = network.weights.shape[1], []
    for row, step in zip(rows, steps, strict=True):
        if step == 0:
            seen = signals.copy()
        x = [
            seen[row - r.lag, r.signal] - r.difference * seen[row - r.lag - 1, r.signal]
            for r in lags.regressors
        ]
        seen[row, -outputs:] = references.predict(network, np.array([x]))[0]
        found.append(seen[row, -outputs:].copy())
    return np.array(found)


def random_model(inputs=True, rows=30):
    """An untrained model of two targets, one of them on a log scale, and rows for it."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"u": rng.normal(size=rows), "gear": rng.choice(["lo", "hi"], rows)})
    frame = frame[["u", "gear"] * inputs].assign(
        y=rng.normal(5, 2, rows), z=rng.uniform(1, 9, rows)
    )
    columns = {"u": frame["u"].to_numpy(), "gear": Labels.of(frame["gear"])} if inputs else {}
    table = Table(columns, {name: frame[name].to_numpy() for name in "yz"})
    encoding = fit_encoding(table, "standard", {"z": "log"})
    first = encoding.width
    regressors = [Regressor(first, 1), Regressor(first, 2, True), Regressor(first + 1, 2)]
    regressors += [Regressor(0, 0), Regressor(1, 1)] * inputs
    size = len(regressors)
    network = Network(
        "classical",
        centers=rng.normal(size=(3, size)),
        widths=rng.uniform(1, 3, (3, size)),
        weights=rng.normal(size=(3, 2)),
        bias=rng.normal(0, 0.1, 2),
        linear=rng.normal(0, 0.2, (size, 2)),
    )
    return Model(encoding, network, lags=Lags(tuple(regressors))), frame
