"""RBFRegressor."""

from typing import Any, Self

import numpy as np
from sklearn.base import MultiOutputMixin, RegressorMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_array, validate_data

from rbfbench.core.arrays import Floats
from rbfbench.estimators.base import X_CHECKS, RBFEstimator
from rbfbench.estimators.gradient import input_gradient
from rbfbench.model.columns import Values, label


class RBFRegressor(MultiOutputMixin, RegressorMixin, RBFEstimator):
    """A radial basis function network for one target or several, with the defaults of `fit`.

    The parameters are the config keys of the same name. After fitting, `model_` is the model, to
    save or export, and `chosen_` holds the settings that were chosen from the data.
    """

    default_scale = "standard"

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """X is (rows, inputs); y is (rows,) or (rows, targets). Validation splits no group."""
        self._fit(*self._training_rows(X, y, first=True), groups)
        return self

    @available_if(RBFEstimator._streams)
    def partial_fit(self, X: Any, y: Any) -> Self:
        """Go on learning from these rows, in order. Only for `ran`, `ranekf`, `mran` and `gap`."""
        self._partial_fit(*self._training_rows(X, y, first=not self.__sklearn_is_fitted__()))
        return self

    def predict(self, X: Any) -> Floats:
        outputs = self._outputs(X)
        values = self.model_.encoding.decode(outputs)
        return values[:, 0] if self._one_dimensional else values

    def gradient(self, X: Any) -> Floats:
        """The slope of the prediction along each input, in the data's own units: (rows, inputs),
        or (rows, targets, inputs) if y was a matrix."""
        checked = self._checked(X)
        encoding = self.model_.encoding
        slopes = input_gradient(self.model_.network, encoding.encode(checked))
        slopes *= np.array([target.scale for target in encoding.targets])[:, None]
        slopes /= [column.scale for column in encoding.inputs]  # type: ignore[union-attr]
        return slopes[:, 0] if self._one_dimensional else slopes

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
