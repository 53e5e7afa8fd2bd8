"""A user's function as a data set: a table, or a test function."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.data.builtin.catalog import BuiltIn
from rbfbench.data.builtin.designs import latin_hypercube
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, Values
from rbfbench.plugins.marked import describe

_POINTS = 200  # to train on, unless `dataset.points` says otherwise
_TEST_POINTS = 1000

Ranges = tuple[float, float] | Sequence[tuple[float, float]]


class DatasetPlugin(NamedTuple):
    name: str
    entry: BuiltIn


def dataset(function: Callable[..., Any] | None = None, /, **ranges: Ranges) -> Any:
    """Make a function a data set of the function's name.

    Parameters
    ----------
    function : callable
        For a table it takes nothing, and returns a DataFrame, a dict of columns or arrays (x, y).
        For a test function it takes arrays of inputs, and returns the targets or labels.
    **ranges : (low, high), or a list of them
        The range of each input of a test function. For a list, that parameter gets an array
        (points, inputs).

    Examples
    --------
    >>> @dataset(x1=(-5, 10), x2=(0, 15))
    ... def valley(x1, x2):
    ...     return (x2 - x1**2 / 8) ** 2
    """
    if function is None:
        return functools.partial(dataset, **ranges)
    signature = inspect.signature(function)
    about = (inspect.getdoc(function) or "A plugin.").partition("\n")[0]
    try:
        signature.bind(**ranges)
        boxes = {name: np.asarray_chkfinite(ends, float) for name, ends in ranges.items()}
        if any(box.shape[-1:] != (2,) or (np.diff(box) <= 0).any() for box in boxes.values()):
            raise ValueError("a range is not (low, high)")
    except (TypeError, ValueError) as error:
        raise TypeError(
            f"give each input of {function.__name__} a range, as in @dataset(x=(0, 1)): {error}"
        ) from None
    if not boxes:
        frame = functools.partial(_frame, function)
        return DatasetPlugin(function.__name__, BuiltIn(about, series=True, frame=frame))
    sample = functools.partial(_sample, function, boxes)
    return DatasetPlugin(function.__name__, BuiltIn(about, _POINTS, True, "minmax", sample=sample))


def _called(function: Callable[..., Any], **inputs: Floats) -> Any:
    try:
        return function(**inputs)
    except (Exception, SystemExit) as error:
        cause = describe(error, function.__code__.co_filename)
        raise InputError(f"The plugin {function.__name__} raised {cause}") from error


def _frame(function: Callable[..., Any]) -> Any:
    import pandas as pd

    result = _called(function)
    try:
        if isinstance(result, tuple):
            x, y = result
            result = pd.concat([_named(x, "x"), _named(y, "y")], axis=1)
            result.attrs["targets"] = list(_named(y, "y"))
        if not (frame := pd.DataFrame(result) if isinstance(result, dict) else result).empty:
            return frame
    except (AttributeError, TypeError, ValueError):
        pass
    raise InputError(
        f"The plugin {function.__name__} must return a DataFrame, a dict of equally long columns, "
        "or arrays (x, y)."
    )


def _named(values: Any, stem: str) -> Any:
    """A frame of these columns, under their own names if they have any."""
    import pandas as pd

    frame = pd.DataFrame(values).reset_index(drop=True)
    if all(isinstance(name, str) for name in frame):
        return frame
    return frame.set_axis(_names(stem, frame.shape[1]), axis=1)


def _names(stem: str, count: int) -> list[str]:
    return [stem] if count == 1 else [f"{stem}{number}" for number in range(1, count + 1)]


def _sample(
    function: Callable[..., Any], boxes: dict[str, Floats], points: int, own_test: bool
) -> Table:
    """A Latin hypercube to train on, and another to test on; both are the same in every run."""
    train = _evaluated(function, boxes, points, seed=0)
    return train.with_test(_evaluated(function, boxes, _TEST_POINTS, seed=1)) if own_test else train


def _evaluated(
    function: Callable[..., Any], boxes: dict[str, Floats], points: int, seed: int
) -> Table:
    rng, arguments, inputs = np.random.default_rng(seed), {}, dict[str, Values]()
    for name, box in boxes.items():
        low, high = box.reshape(-1, 2).T
        x = low + (high - low) * latin_hypercube(points, len(low), rng)
        inputs |= zip(_names(name, len(low)), x.T.copy(), strict=True)
        arguments[name] = x if box.ndim > 1 else x[:, 0]
    y = np.asarray(_called(function, **arguments))
    if y.shape == (points,) and y.dtype.kind in "bUO":
        return Table(inputs, {"class": Labels.of(y)})
    if (
        y.shape[:1] != (points,)
        or y.ndim > 2
        or y.dtype.kind not in "fiu"
        or not np.isfinite(y).all()
    ):
        raise InputError(
            f"The plugin {function.__name__} must return a finite number, a row of them or a label "
            f"for each of its {points:,} points; it returned {y.dtype} of shape {y.shape}."
        )
    columns = y.reshape(points, -1).T.astype(np.float64, order="C")
    names = _names("target" if "y" in boxes else "y", len(columns))
    return Table(inputs, dict(zip(names, columns, strict=True)))
