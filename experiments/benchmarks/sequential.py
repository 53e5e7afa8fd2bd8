"""The sequential learners against NumPy and BLAS, and GAP-RBF's growth with rows and units."""

import math
import tracemalloc
from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.linalg.blas import dsymv, dsyr
from threadpoolctl import threadpool_limits

from experiments.benchmarks.harness import NO_LIBRARY, Row, Solo, timed
from rbfbench import data
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.model.network import Network
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.placement.sequential import Learner

LEARNERS = {
    "RAN": {"name": "ran"},
    "RANEKF": {"name": "ranekf"},
    "MRAN": {"name": "mran"},
    "GAP-RBF, full filter": {"name": "gap", "filter": "full", "space_size": 0.0225},
    "GAP-RBF, DEKF": {"name": "gap", "filter": "decoupled", "space_size": 0.0225},
}


class NumpyLearner:
    """The peer, for one output: vectorized over units, with the filter on in-place BLAS calls."""

    def __init__(self, settings, inputs: int) -> None:
        self.s, self.inputs, self.size = settings, inputs, inputs + 2
        self.kind = getattr(settings, "filter", "lms")
        self.units = np.empty((0, self.size))  # rows of (a, mu, s)
        self.full = np.empty((0, 0), order="F")
        self.blocks: list[np.ndarray] = []
        self.idle = np.empty(0, int)

    def fit(self, inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
        s, squares = self.s, []
        mran, gap = s.name == "mran", s.name == "gap"
        for n, (x, y) in enumerate(zip(inputs, targets.tolist(), strict=True), 1):
            if not len(self.units):
                if abs(y) > s.e_min:
                    self._grow(y, x, s.eps_max)
                continue
            a, width, offsets = self.units[:, 0], self.units[:, -1], x - self.units[:, 1:-1]
            r2 = np.einsum("ij,ij->i", offsets, offsets)
            phi = np.exp(-r2 / width**2)
            e, nearest = y - float(a @ phi), r2.argmin()
            d = math.sqrt(r2[nearest])
            novel = d > max(s.eps_max * s.gamma**n, s.eps_min) and abs(e) > s.e_min
            if mran:
                squares.append(e * e)
                novel = novel and math.sqrt(sum(squares[-s.window :]) / s.window) > s.e_window
                parts = abs(a * phi)
                self.idle = (self.idle + 1) * (parts < s.prune_below * parts.max())
            if novel and (not gap or self._significance(e, s.kappa * d) > s.e_min):
                self._grow(e, x, d)
            else:
                moving = nearest if gap else slice(None)
                g, c = np.zeros_like(self.units), (2 * a * phi / width**2)[moving]
                g[moving, 0], g[moving, -1] = phi[moving], c * r2[moving] / width[moving]
                g[moving, 1:-1] = c[..., None] * offsets[moving]
                self._update(g, e, nearest)
                if gap and self._significance(a[nearest], width[nearest]) < s.e_min:
                    self._keep(np.arange(len(a)) != nearest)
            if mran and self.idle.max() >= s.window:
                self._keep(self.idle < s.window)
        return self.units

    def _significance(self, a: float, width: float) -> float:
        return abs(a) * abs(1.8 * width) ** self.inputs / self.s.space_size

    def _grow(self, e: float, x: np.ndarray, d: float) -> None:
        self.units = np.vstack([self.units, [e, *x, self.s.kappa * d]])
        self.idle = np.append(self.idle, 0)
        if self.kind == "decoupled":
            self.blocks.append(self.s.p0 * np.eye(self.size))
        elif self.kind == "full":
            old, self.full = self.full, np.zeros((self.units.size,) * 2, order="F")
            np.fill_diagonal(self.full, self.s.p0)
            self.full[: len(old), : len(old)] = old

    def _update(self, g: np.ndarray, e: float, nearest: int) -> None:
        if self.kind == "lms":
            self.units += self.s.eta * e * g
            return
        if self.kind == "full":
            p, w, g = self.full, self.units.ravel(), g.ravel()
        else:
            p, w, g = self.blocks[nearest].T, self.units[nearest], g[nearest]
        v = dsymv(1.0, p, g)
        variance = self.s.r + g @ v
        w += v * (e / variance)
        dsyr(-1 / variance, v, a=p, overwrite_a=True)
        p.T.ravel()[:: len(p) + 1] += self.s.q0

    def _keep(self, kept: np.ndarray) -> None:
        self.units, self.idle = self.units[kept], self.idle[kept]
        if self.kind == "full":
            parameters = np.repeat(kept, self.size)
            self.full = np.asfortranarray(self.full[np.ix_(parameters, parameters)])
        else:
            self.blocks = [block for block, keep in zip(self.blocks, kept, strict=True) if keep]


def _table(name: str, held_out: int) -> tuple[np.ndarray, np.ndarray]:
    table = data.load(DatasetSettings(name=name, scale="minmax", test=held_out))
    samples = table.prepare(0, 1, 0).samples
    return samples.x, samples.y[:, 0]


def _generated(rows: int, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Inputs on a plane, so that one set of thresholds suits any number of them."""
    rng = np.random.default_rng(0)
    x = rng.random((rows, 2)) @ rng.normal(0, inputs**-0.5, (2, inputs))
    return x, np.sin(3 * x.sum(axis=1)) + rng.normal(0, 0.01, rows)


def _race(work: str, settings: dict, rows: tuple, repeats: int, must_reach: float) -> Row:
    x, y = rows
    placement = PLACEMENTS.parse({**settings, "preset": "paper"})
    results = {}

    def ours() -> None:
        results["ours"] = Learner(placement).feed(x, y).network

    def theirs() -> None:
        results["theirs"] = NumpyLearner(placement, x.shape[1]).fit(x, y)

    ours()
    with threadpool_limits(1):  # a pass uses one core, as do trials that run side by side
        times = timed(ours, 3 * repeats), timed(theirs, repeats)
    weights, centers, widths = np.hsplit(results["theirs"], [1, -1])
    peer = Network("reduced", centers, abs(widths) / math.sqrt(2), weights)
    # On long streams GAP-RBF amplifies rounding, through its choice of the nearest unit.
    gap = abs(peer.predict(x) - results["ours"].predict(x)).max()
    note = f"{results['ours'].units} and {peer.units} units; outputs differ by up to {gap:.1g}"
    return Row(work, times[0], NO_LIBRARY, times[1], "s", must_reach, note)


def _stream(settings: dict, rows: int) -> Learner:
    """GAP-RBF with DEKF on 8 inputs, which come in chunks and are never held together."""
    rng, learner = np.random.default_rng(0), Learner({"name": "gap", **settings})
    for _ in range(rows // 10_000):
        x = rng.random((10_000, 8))
        learner.feed(x, np.sin(3 * x).prod(axis=1) + rng.normal(0, 0.01, len(x)))
    return learner


def _peak_megabytes(settings: dict, rows: int) -> tuple[float, int]:
    tracemalloc.start()
    units = _stream(settings, rows).network.units
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20, units


def measure() -> Iterator[Row | Solo]:
    for name, settings in LEARNERS.items():
        yield _race(f"{name} on auto MPG", settings, _table("auto_mpg", 78), 10, must_reach=20)
    yield _race("RANEKF on abalone", LEARNERS["RANEKF"], _table("abalone", 1177), 1, must_reach=2)
    for rows, inputs in (100, 1), (10_000, 8), (1_000, 64):
        for name, settings in LEARNERS.items():
            settings = {**settings, "gamma": 0.95, "eps_min": 0.3, "kappa": 1.5}
            work = f"{name}, {rows:,} rows, inputs: {inputs}"
            yield _race(work, settings, _generated(rows, inputs), 1, must_reach=1)

    work = "GAP-RBF with DEKF, 8 inputs"
    short, long = (timed(partial(_stream, {}, rows), 2) for rows in (100_000, 1_000_000))
    yield Solo(f"{work}, 1,000,000 rows", long / short, "x 100,000 rows", 12, f"{long:.3g} s")
    (few, _), (many, units) = (_peak_megabytes({}, rows) for rows in (100_000, 1_000_000))
    note = f"{many:.3g} MB, {units} units"
    yield Solo(f"{work}, 1,000,000 rows, memory", many / few, "x 100,000 rows", 1.2, note)
    dense = {"eps_max": 0.01, "eps_min": 0.01, "e_min": 0.0}  # a unit for every row, up to the cap
    sizes = [_peak_megabytes({**dense, "max_units": units}, 20_000) for units in (2_000, 20_000)]
    few, many = (1024 * megabytes / units for megabytes, units in sizes)
    work = f"{work}, {sizes[1][1]:,} units, memory per unit"
    yield Solo(work, many / few, f"x {sizes[0][1]:,} units", 1.2, f"{many:.3g} kB")
