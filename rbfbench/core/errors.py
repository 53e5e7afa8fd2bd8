"""The errors whose message is meant for the user, with no traceback."""

import importlib
from types import ModuleType


class InputError(ValueError):
    """Bad usage, config or data (exit status 2). The message names the cause and the remedy."""


class TrainingError(RuntimeError):
    """One trial cannot go on. It is recorded as failed and the others continue."""


def import_extra(module: str, extra: str) -> ModuleType:
    """Import a library that only the optional `extra` installs."""
    try:
        return importlib.import_module(module)
    except ImportError as error:
        raise InputError(
            f"This needs {module}, which is not installed. "
            f'In a clone of rbfbench, run: pip install ".[{extra}]"'
        ) from error
