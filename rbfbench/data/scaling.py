"""Finding an encoding from training rows."""

from dataclasses import replace

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.data.builtin.catalog import Scale
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, as_floats
from rbfbench.model.encoding import Category, Classes, Encoding, Number


def fit_encoding(table: Table, scale: Scale) -> Encoding:
    inputs = [
        _category(name, values, table.codes.get(name))
        if isinstance(values, Labels)
        else _number(name, values, scale)
        for name, values in table.inputs.items()
    ]
    numbers = [column for column in inputs if isinstance(column, Number)]
    if scale == "shared" and numbers:
        low, high = min(n.low for n in numbers), max(n.high for n in numbers)
        inputs = [
            replace(column, offset=low, scale=high - low or 1.0)
            if isinstance(column, Number)
            else column
            for column in inputs
        ]
    if (labels := table.classes) is not None:
        seen = tuple(labels.levels[code] for code in np.flatnonzero(labels.counts()))
        return Encoding(tuple(inputs), (), Classes(next(iter(table.targets)), seen), table.reading)
    targets = tuple(_number(name, as_floats(v), scale) for name, v in table.targets.items())
    return Encoding(tuple(inputs), targets, None, table.reading)


def _number(name: str, values: Floats, scale: Scale) -> Number:
    known = np.sort(values)  # NaN goes last
    known = known[: np.searchsorted(known, np.nan)]
    if not len(known):
        known = np.zeros(1)
    low, high = float(known[0]), float(known[-1])
    median = float(known[(len(known) - 1) // 2] + known[len(known) // 2]) / 2
    if scale == "none":
        offset, spread = 0.0, 1.0
    elif high - low <= 1e-14 * abs(high):  # constant but for rounding
        offset, spread = low, abs(low) or 1.0
    elif scale == "standard":
        offset = float(known.mean())
        spread = (high - low) * float(np.sqrt(np.square((known - offset) / (high - low)).mean()))
    else:
        offset, spread = low, high - low
    return Number(name, offset, spread, low, high, median)


def _category(name: str, values: Labels, codes: dict[str, float] | None) -> Category:
    """One 0/1 input for two levels, and one per level for more."""
    counts = values.counts()
    seen = np.flatnonzero(counts)
    levels = tuple(values.levels[code] for code in seen)
    if codes is not None:
        vectors = np.array([[codes[level]] for level in levels], np.float64)
    else:
        vectors = np.eye(len(seen)) if len(seen) > 2 else np.arange(float(len(seen)))[:, None]
    fill = counts[seen] @ vectors / max(1, int(counts.sum()))
    return Category(name, levels, tuple(map(tuple, vectors.tolist())), tuple(fill.tolist()))
