"""The peers for dynamic systems: sysidentpy's polynomial NARX, and linear ARX models.

A record is an array of rows (input, output). A free run starts from its first `start` outputs.
"""

import warnings
from itertools import product

import numpy as np
from scipy.signal import lfilter, lfiltic

SEARCH_ROWS = 6000  # more would make its search slower, as they would ours


def rmse(simulated, record, start):
    with np.errstate(all="ignore"):
        error = np.sqrt(np.mean(np.square(simulated[start:] - record[start:, 1])))
    return float(error) if np.isfinite(error) else np.inf


class PolynomialNarx:
    """Forward regression with orthogonal least squares, on standardized signals. The input is moved
    up a row, so that the model sees its present value as ours does."""

    def __init__(self, record, lags, degree, terms):
        from sysidentpy.basis_function import Polynomial
        from sysidentpy.model_structure_selection import FROLS
        from sysidentpy.parameter_estimation import LeastSquares

        self.mean, self.deviation = record.mean(axis=0), record.std(axis=0)
        self.model = FROLS(
            ylag=lags,
            xlag=lags,
            order_selection=False,
            n_terms=terms,
            estimator=LeastSquares(),
            basis_function=Polynomial(degree=degree),
        )
        x, y = self._signals(record)
        with warnings.catch_warnings(action="ignore"):
            self.model.fit(X=x, y=y)

    def _signals(self, record):
        scaled = (record - self.mean) / self.deviation
        return np.append(scaled[1:, :1], scaled[-1:, :1], axis=0), scaled[:, 1:]

    def simulate(self, record, start):
        (x, y), first = self._signals(record), start - self.model.max_lag
        with warnings.catch_warnings(action="ignore"):
            run = self.model.predict(X=x[first:], y=y[first:start])
        return np.append(y[:first], run) * self.deviation[1] + self.mean[1]


def searched_narx(record):
    """The lags, degree and number of terms that free-run the last quarter best, fitted to all."""
    part = record[:SEARCH_ROWS]
    early, late = np.split(part, [3 * len(part) // 4])
    errors = {}
    for lags, degree, terms in product((2, 4, 6, 10), (1, 2, 3), (5, 10, 20, 40)):
        candidates = np.prod([(2 * lags + k) / k for k in range(1, degree + 1)])
        if terms <= candidates <= 1000:
            model = PolynomialNarx(early, lags, degree, terms)
            errors[lags, degree, terms] = rmse(model.simulate(late, 10), late, 10)
    for settings in sorted(errors, key=errors.get):  # the refit may diverge where the fit did not
        model = PolynomialNarx(record, *settings)
        if rmse(model.simulate(late, 10), late, 10) < late[:, 1].std():
            break
    return model


def arx(record, outputs, inputs):
    """Least squares with a constant; returns the function that simulates a record."""
    u, y = record.T
    rows = np.arange(max(outputs, inputs), len(y))
    columns = [y[rows - k] for k in range(1, outputs + 1)] + [
        u[rows - k] for k in range(inputs + 1)
    ]
    found = np.linalg.lstsq(np.column_stack([*columns, np.ones(len(rows))]), y[rows])[0]
    a, b = np.append(1, -found[:outputs]), found[outputs:-1]

    def simulate(other, start):
        drive = lfilter(b, 1, other[:, 0])[start:] + found[-1]
        past = lfiltic([1], a, other[start - 1 :: -1, 1][:outputs])
        return np.append(other[:start, 1], lfilter([1], a, drive, zi=past)[0])

    return simulate


def best_arx_error(train, test, start):
    """The least test error of any orders up to 10: a bound that no real choice could beat."""
    orders = product(range(1, 11), range(11))
    return min(rmse(arx(train, *pair)(test, start), test, start) for pair in orders)
