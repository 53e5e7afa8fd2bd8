"""RBFClassifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.data.table import Table
from rbfbench.estimators.common import X_CHECKS, RBFEstimator
from rbfbench.model.columns import Labels, Values, label
from rbfbench.model.encoding import Classes, Encoding
from rbfbench.model.model import Model
from rbfbench.training.recipe import Recipe


class RBFClassifier(ClassifierMixin, RBFEstimator):
    """Radial basis function classification with an output per class, as `rbfbench fit` does it.

    The parameters are the config keys of the same name, and None means that key's default.

    Examples
    --------
    >>> x = np.linspace(0, 1, 20)[:, None]
    >>> RBFClassifier().fit(x, np.where(x[:, 0] > 0.5, "high", "low")).predict([[0.9]]).tolist()
    ['high']
    """

    default_scale = "minmax"

    def fit(self, X: Any, y: Any, groups: Any = None, sample_weight: Any = None) -> Self:
        """Train.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)
            NaN takes its column's median.
        y : array-like of shape (rows,)
            The labels.
        groups : array-like of shape (rows,), optional
            Rows of one group stay together in validation.
        sample_weight : array-like of shape (rows,), optional
            How much each row counts.
        """
        self._fit(*self._training_rows(X, y, first=True), groups, sample_weight)
        return self

    @available_if(RBFEstimator._is_sequential)
    def partial_fit(self, X: Any, y: Any, classes: Any = None) -> Self:
        """Go on learning from these rows, in order. Only for `ran`, `ranekf`, `mran` and `gap`.

        The first call needs all the `classes` that will ever come.
        """
        first = not self.__sklearn_is_fitted__()
        if first and classes is None:
            raise InputError("classes must be passed on the first call to partial_fit.")
        if not (first or classes is None or np.array_equal(np.unique(classes), self.classes_)):
            raise InputError(f"classes must stay {self.classes_}, as in the first call.")
        self._partial_fit(*self._training_rows(X, y, first, classes))
        return self

    def predict(self, X: Any) -> np.ndarray:
        """The likeliest label for each row.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)

        Returns
        -------
        ndarray of shape (rows,)
        """
        best = self._evaluate(Model.outputs, X).argmax(axis=1)
        return self.classes_[best]

    def predict_proba(self, X: Any) -> Floats:
        """The probability of each of `classes_`.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)

        Returns
        -------
        ndarray of shape (rows, classes)
        """
        outputs = self._evaluate(Model.outputs, X)
        return self.model_.scores_of(outputs)

    def decision_function(self, X: Any) -> Floats:
        """The outputs that the probabilities come from.

        Parameters
        ----------
        X : array-like of shape (rows, inputs)

        Returns
        -------
        ndarray of shape (rows, classes); for two classes (rows,), the lead of the second
        """
        scores = self._evaluate(Model.outputs, X)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def _training_rows(
        self, x: Any, y: Any, first: bool, classes: Any = None
    ) -> tuple[Floats, dict[str, Values]]:
        name = label(getattr(y, "name", None)) or "y"
        x, y = validate_data(self, x, y, reset=first, **X_CHECKS)
        check_classification_targets(y)
        if first:
            self.classes_ = np.unique(y if classes is None else classes)
        levels = tuple(label(value) or repr(value) for value in self.classes_)
        if len(levels) < 2:
            raise InputError("y has only one class, so there is nothing to tell apart.")
        if len(set(levels)) < len(levels):
            raise InputError("Some labels differ only in the spaces around them; strip those.")
        if len(unknown := np.setdiff1d(y, self.classes_)):
            raise InputError(f"y holds {unknown}, which the first call's classes did not.")
        return x, {name: Labels(np.searchsorted(self.classes_, y), levels)}

    def _encoding(self, table: Table, recipe: Recipe) -> Encoding:
        """With an output for every class, also those that a stream has not shown yet."""
        ((name, labels),) = table.targets.items()
        return replace(
            super()._encoding(table, recipe), classes=Classes(name, Labels.of(labels).levels)
        )
