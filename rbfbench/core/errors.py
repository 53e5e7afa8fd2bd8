"""The errors whose message is meant for the user, with no traceback."""

import importlib
import warnings
from types import ModuleType


class InputError(ValueError):
    """Bad usage, config or data (exit status 2). The message names the cause and the remedy."""


class TrainingError(RuntimeError):
    """One trial cannot go on. It is recorded as failed and the others continue."""


def hide_numerical_warnings(packages: str = "rbfbench|numpy|scipy|pandas") -> None:
    """Keep NumPy's `overflow encountered` and the like, raised in these packages, from the user.

    Results are checked for being finite, and reported in plain words. `python -W` shows them.
    """
    warnings.filterwarnings(
        "ignore", category=RuntimeWarning, module=rf"({packages})\b", append=True
    )


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that only the optional `extra` installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs {module}, which is not installed. "
            f'In a clone of rbfbench, run: pip install ".[{extra}]"'
        ) from error
