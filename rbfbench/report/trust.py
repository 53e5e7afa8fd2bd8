"""Where not to trust a model: outside its training ranges, and where its errors gather."""

from collections.abc import Iterator
from statistics import NormalDist

import numpy as np
import pandas as pd

from rbfbench.core.wording import listed
from rbfbench.model.encoding import Category, Encoding, Number
from rbfbench.report.formatting import cell, rounded
from rbfbench.report.predictions import Predictions
from rbfbench.report.tables import ReportTable

_FEWEST_ROWS = 8  # inside a region, and outside it
_WORSE = 1.5  # times the mean error of the other rows, from which a region is named
_FALSE_ALARMS = 0.05  # the chance of naming any region when errors are alike everywhere


def range_words(column: Number | Category) -> str:
    if isinstance(column, Number):
        return f"{cell(float(column.low))} to {cell(float(column.high))}"
    return listed(column.levels, 12)


def ranges(encoding: Encoding) -> ReportTable:
    frame = pd.DataFrame(
        {"input": encoding.input_names, "trained on": list(map(range_words, encoding.inputs))}
    )
    caption = "The values that the model has seen. Predictions for others are flagged."
    return ReportTable("ranges", caption, frame)


def weak_region(target: Predictions, encoding: Encoding) -> str | None:
    """A sentence on the quarter of an input's rows, or the category, with the largest errors.

    Only a region counts whose errors exceed the others' in a rank-sum test, with Bonferroni's
    correction for the number of regions.
    """
    sizes = np.abs(target.errors)
    ranks, rows = pd.Series(sizes).rank().to_numpy(), len(sizes)
    regions = [
        (where, inside)
        for column in encoding.inputs
        if column.name in target.inputs
        for where, inside in _regions(column, target.inputs[column.name])
        if _FEWEST_ROWS <= inside.sum() <= rows - _FEWEST_ROWS
    ]
    needed = NormalDist().inv_cdf(1 - _FALSE_ALARMS / max(1, len(regions)))
    worst, ratio = None, _WORSE
    for where, inside in regions:
        count, own, others = inside.sum(), sizes[inside].mean(), sizes[~inside].mean()
        excess = ranks[inside].sum() - count * (rows + 1) / 2
        deviation = np.sqrt(count * (rows - count) * (rows + 1) / 12)
        if excess > needed * deviation and own > ratio * others > 0:
            worst, ratio = where, own / others
    if worst is None:
        return None
    kind = "Relative errors" if target.relative else "Errors"
    return f"{kind} in {target.target} are {rounded(ratio, 2)} times as large where {worst}."


def _regions(column: Number | Category, values: pd.Series) -> Iterator[tuple[str, np.ndarray]]:
    if isinstance(column, Category):
        for level in values.value_counts().index[:20]:
            yield f"{column.name} is {level}", (values == level).to_numpy()
        return
    numbers = values.to_numpy(float)
    known = np.sort(numbers[~np.isnan(numbers)])
    if len(known):
        low, high = known[len(known) // 4], known[-1 - len(known) // 4]
        yield f"{column.name} is at most {cell(float(low))}", numbers <= low
        yield f"{column.name} is at least {cell(float(high))}", numbers >= high
    yield f"{column.name} is missing", np.isnan(numbers)
