"""A user's scikit-learn estimator as a baseline."""

import reprlib
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Registry
from rbfbench.plugins.marked import Plugin, asked_for, method_of
from rbfbench.training.baselines import BASELINES
from rbfbench.training.baselines.baseline import Baseline, SearchSpace


class BaselinePlugin(Plugin, Baseline):
    registry: ClassVar[Registry[Any]] = BASELINES
    standardizes_targets: ClassVar[bool] = False

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.base import clone
        from sklearn.model_selection import ParameterGrid

        result = self.call(rng, classification=samples.classification, rng=rng)
        try:
            estimator, grid = result if isinstance(result, tuple) else (result, {})
            clone(estimator).set_params(**ParameterGrid(dict(grid))[0])
        except (TypeError, ValueError) as error:
            raise TrainingError(
                f"the plugin {self.name} returned {reprlib.repr(result)}; return a scikit-learn "
                f"estimator, or one and a dict with a list of values for each parameter ({error})"
            ) from None
        return SearchSpace(estimator, grid)


def baseline(function: Callable[..., Any]) -> type[BaselinePlugin]:
    """Make a function that returns a scikit-learn estimator a baseline of the function's name.

    Parameters
    ----------
    function : callable
        It may take `classification`, true if the target holds classes, and `rng`. Its other
        parameters are settings. It returns an unfitted estimator, or a tuple of one and a grid of
        its parameters, which is searched inside the training rows.

    Examples
    --------
    >>> @baseline
    ... def lasso():
    ...     return Lasso(), {"alpha": [0.001, 0.01, 0.1]}
    """
    return method_of(function, BaselinePlugin, asked_for(function, ("classification", "rng")))
