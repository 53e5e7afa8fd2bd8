"""Radial basis function networks: train them, compare methods, reproduce papers.

The names below are the whole public API. Each is imported on first use, so that the command line
starts quickly; __init__.pyi shows them to type checkers.
"""

import importlib
from typing import Any

from rbfbench.core.errors import hide_numerical_warnings, import_extra

__version__ = "0.1.0"

# The estimators need the sklearn extra, so `import *` leaves them out.
__all__ = ["InputError", "Learner", "Model", "Study", "load", "run"]

_HOMES = {
    "run": "api",
    "load": "api",
    "Study": "api",
    "Model": "model.model",
    "RBFRegressor": "estimators",
    "RBFClassifier": "estimators",
    "Learner": "training.placement.sequential",
    "InputError": "core.errors",
}

hide_numerical_warnings("rbfbench")  # the caller's own use of NumPy still warns


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rbfbench' has no attribute '{name}'")
    if _HOMES[name] == "estimators":
        import_extra("sklearn", "sklearn")
    return getattr(importlib.import_module(f"rbfbench.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
