"""Linear ARX models, and the choice of their orders by free-run error."""

import math
from itertools import product
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.model.lags import Lags
from rbfbench.model.network import Network
from rbfbench.training.dynamic.stretches import Fold, Records, pooled

ORDERS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)
_MOST_COMPARED = 20_000  # training rows, while the orders are chosen
AS_GOOD = 1.02  # of two errors within this ratio, that of fewer regressors wins


class Orders(NamedTuple):
    """Targets at lags 1 to `targets`, and inputs at lags `delay` to `inputs`."""

    targets: int
    inputs: int
    delay: int = 0

    def lags(self, records: Records) -> Lags:
        inputs, targets = range(self.delay, self.inputs + 1), range(1, self.targets + 1)
        return Lags.of([inputs] * records.inputs + [targets] * len(records.targets))


def longest_lag(records: Records) -> int:
    """The longest lag that is tried. It grows with the rows, and leaves each record most of its."""
    rows = len(records.ages)
    reach = math.sqrt(rows) * (0.5 if records.inputs else 1.5)
    return max(1, int(min(ORDERS[-1], reach, records.ages.mean() / 2)))


def linear_network(coefficients: Floats) -> Network:
    """A network with no units, from a row of slopes per regressor and then the bias."""
    inputs, outputs = len(coefficients) - 1, coefficients.shape[1]
    none = np.zeros((0, inputs))
    weights = np.zeros((0, outputs))
    return Network("classical", none, none, weights, coefficients[-1], linear=coefficients[:-1])


class ArxSolver:
    """ARX models on any part of some regressors, from one QR factorization of them all."""

    def __init__(self, records: Records, lags: Lags, rows: Ints) -> None:
        whole = np.hstack(
            [lags.matrix(records.signals, rows), np.ones((len(rows), 1)), records.y[rows]]
        )
        self._triangle = np.asarray(np.linalg.qr(whole, mode="r"))
        self._columns = {regressor: k for k, regressor in enumerate(lags.regressors)}

    def fit(self, lags: Lags) -> Network:
        ones = len(self._columns)
        x = self._triangle[:, [*(self._columns[r] for r in lags.regressors), ones]]
        return linear_network(np.linalg.lstsq(x, self._triangle[:, ones + 1 :], rcond=1e-11)[0])


def best_orders(records: Records, folds: list[Fold]) -> Orders:
    """The orders of the ARX model that simulates the held-out stretches best, then its delay."""
    longest = longest_lag(records)
    ladder = [order for order in ORDERS if order < longest] + [longest]
    solvers = [
        ArxSolver(records, Orders(longest, longest).lags(records), f.some_rows(_MOST_COMPARED))
        for f in folds
    ]

    def best(candidates: list[Orders]) -> Orders:
        errors = {}
        for orders in candidates:
            lags, pairs = orders.lags(records), zip(folds, solvers, strict=True)
            errors[orders] = pooled([fold.error(lags, solver.fit(lags)) for fold, solver in pairs])
        good = [orders for orders in errors if errors[orders] <= AS_GOOD * min(errors.values())]
        return min(good, key=lambda orders: (len(orders.lags(records).regressors), errors[orders]))

    orders = best([Orders(*pair) for pair in product(ladder, ladder if records.inputs else [0])])
    return best([orders._replace(delay=delay) for delay in range(orders.inputs + 1)])


class Poles:
    """The poles of a linear term in these lags. Its methods take the matrix of slopes."""

    def __init__(self, records: Records, lags: Lags) -> None:
        targets, depth = records.targets, max(1, lags.depth)
        # This makes the regressors from the targets at lags 1, 2 and so on.
        feedback = np.zeros((len(lags.regressors), depth + 1, len(targets)))
        for row, regressor in zip(feedback, lags.regressors, strict=True):
            if regressor.signal in targets:
                by_lag = row[regressor.lag - 1 :, regressor.signal - targets.start]
                by_lag[0], by_lag[1] = 1, -float(regressor.difference)
        depth = 1 + np.flatnonzero(feedback.any(axis=(0, 2))).max(initial=0)
        self._feedback = feedback[:, :depth].reshape(len(feedback), -1)
        self._companion = np.eye(depth * len(targets), k=-len(targets))

    def largest(self, linear: Floats) -> float:
        """In magnitude."""
        from scipy.linalg.lapack import dgeev

        if not np.isfinite(linear).all():
            return math.inf
        self._companion[: linear.shape[1]] = linear.T @ self._feedback
        real, imaginary, *_, failed = dgeev(self._companion, compute_vl=False, compute_vr=False)
        return math.inf if failed else float(np.hypot(real, imaginary).max())

    def are_stable(self, linear: Floats) -> bool:
        """Whether none lies outside the unit circle. Bounded units cannot then blow a run up."""
        return self.largest(linear) <= 1 + 1e-7
