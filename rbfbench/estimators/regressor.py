"""RBFRegressor."""

from functools import partial
from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, validate_data

from rbfbench.core.arrays import Floats
from rbfbench.estimators.common import X_CHECKS, RBFEstimator
from rbfbench.model.columns import Values, label
from rbfbench.model.model import Model


class RBFRegressor(MultiOutputMixin, RegressorMixin, RBFEstimator):
    """Radial basis function regression of one target or several, as `rbfbench fit` does it.

    The parameters are the config keys of the same name, and None means that key's default.

    Examples
    --------
    >>> x = np.linspace(0, 6, 20)[:, None]
    >>> model = RBFRegressor().fit(x, np.sin(x[:, 0]))
    >>> model.predict([[1.0]]).round(3)
    array([0.841])
    """

    default_scale = "standard"

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Train.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)
            NaN takes its column's median.
        y : array-like of shape (rows,) or (rows, targets)
        groups : array-like of shape (rows,), optional
            Rows of one group stay together in validation.
        sample_weight : array-like of shape (rows,), optional
            How much each row's squared error counts.
        """
        self._fit(*self._training_rows(X, y, first=True), groups, sample_weight)
        return self

    @available_if(RBFEstimator._is_sequential)
    def partial_fit(self, X: Any, y: Any) -> Self:
        """Go on learning from these rows, in order. Only for `ran`, `ranekf`, `mran` and `gap`."""
        self._partial_fit(*self._training_rows(X, y, first=not self.__sklearn_is_fitted__()))
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Predict the targets, in their own units.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)
        return_std : bool, default=False
            Also give the standard deviation of each error, noise included. It needs a fit that
            held rows out, as the default does. `model_.interval` gives intervals.

        Returns
        -------
        values : ndarray of shape (rows,), or (rows, targets) if y was a matrix
        std : ndarray of the same shape, only with `return_std`
        """
        values = self._shaped(self._evaluate(partial(Model.predict, warn=False), X))
        if not return_std:
            return values
        return values, self._shaped(self._evaluate(partial(Model.deviation, warn=False), X))

    def gradient(self, X: Any) -> Floats:
        """The slope of the prediction along each input, in the data's own units.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)

        Returns
        -------
        ndarray of shape (rows, inputs), or (rows, targets, inputs) if y was a matrix
        """
        slopes = self._evaluate(partial(Model.gradient, warn=False), X)
        return slopes[:, 0] if self._one_dimensional else slopes

    def _shaped(self, values: Floats) -> Floats:
        return values if self._one_dimensional else values.reshape(len(values), -1)

    def _training_rows(self, x: Any, y: Any, first: bool) -> tuple[Floats, dict[str, Values]]:
        names = [label(name) for name in getattr(y, "columns", [getattr(y, "name", None)])]
        x, y = validate_data(self, x, y, reset=first, multi_output=True, **X_CHECKS)
        y = check_array(y, dtype=np.float64, ensure_2d=False, input_name="y")
        if first:
            self._one_dimensional = y.ndim == 1
        columns = y.reshape(len(y), -1).T
        if len(set(names) - {""}) != len(columns):
            names = ["y"] if y.ndim == 1 else [f"y{m + 1}" for m in range(len(columns))]
        return x, dict(zip(names, columns, strict=True))
