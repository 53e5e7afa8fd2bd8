"""Finding an encoding from training rows."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from rbfbench.core.arrays import Floats, row_parts
from rbfbench.core.errors import InputError
from rbfbench.core.samples import Column, Samples
from rbfbench.core.settings import suggest
from rbfbench.data.builtin.catalog import Scale
from rbfbench.data.dataset_settings import Power, TransformSetting
from rbfbench.data.spikes import usual_range
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, as_floats
from rbfbench.model.encoding import IGNORED_SCALE, Category, Classes, Encoding, Number
from rbfbench.model.network import NetworkSettings
from rbfbench.model.transforms import Transform

_EXPONENTS = {"log": 0.0, "sqrt": 0.5}
_REACH = 1000.0  # a named transform is exact up to this factor beyond the training values
_WIDE = 1e4  # the ratio of a column's ends from which centering costs its small values digits
_BATCH_CELLS = 65_536  # of the columns that are measured at once


class Shifts(NamedTuple):
    """Which columns scaling may shift. The shift of a target is a constant in the model, and so
    is that of an input under a linear term."""

    inputs: bool = True
    targets: bool = True

    @classmethod
    def for_network(cls, network: NetworkSettings) -> Self:
        constant = network.bias is not False or network.normalized
        return cls(inputs=constant or not network.linear, targets=constant)


def fit_encoding(
    table: Table,
    scale: Scale,
    transform: TransformSetting = "none",
    shifts: Shifts = Shifts(),  # noqa: B008
    more_rows_follow: bool = False,
) -> Encoding:
    """The encoding of these training rows, with the transforms that the setting names.

    Nothing can be learned of an input that is constant in them, so it gets no effect, unless
    `more_rows_follow`.
    """
    check_transforms(table, transform)
    measured = {name: v for name, v in table.inputs.items() if not isinstance(v, Labels)}
    scaled = _numbers(measured, scale, transform)
    inputs = [
        _category(name, values, table.codes.get(name))
        if isinstance(values, Labels)
        else scaled[name]
        for name, values in table.inputs.items()
    ]
    numbers = [c for c in inputs if isinstance(c, Number) and not c.transform]
    if scale == "shared" and numbers:
        low, high = min(n.low for n in numbers), max(n.high for n in numbers)
        inputs = [
            replace(column, offset=low, scale=high - low or 1.0)
            if isinstance(column, Number) and not column.transform
            else column
            for column in inputs
        ]
    inputs = [
        _final_input(column, shifts, more_rows_follow) if isinstance(column, Number) else column
        for column in inputs
    ]
    if (labels := table.classes) is not None:
        seen = tuple(labels.levels[code] for code in np.flatnonzero(labels.counts()))
        return Encoding(tuple(inputs), (), Classes(next(iter(table.targets)), seen), table.reading)
    measured = {name: as_floats(values) for name, values in table.targets.items()}
    targets = tuple(_numbers(measured, scale, transform, target=True).values())
    if not shifts.targets:
        targets = tuple(replace(target, offset=0.0) for target in targets)
    return Encoding(tuple(inputs), targets, None, table.reading)


def _final_input(column: Number, shifts: Shifts, more_rows_follow: bool) -> Number:
    if is_constant(column.low, column.high) and not more_rows_follow:
        return without_effect(column)
    return column if shifts.inputs else replace(column, offset=0.0)


def without_effect(column: Number) -> Number:
    """The input, encoded as 0 whatever its value."""
    return replace(column, offset=column.low, scale=IGNORED_SCALE, transform=None)


def is_constant(low: Any, high: Any) -> Any:
    """Whether a range, or each of an array of them, is a single value but for rounding."""
    return high - low <= 1e-14 * abs(high)


def encoded_samples(
    table: Table, encoding: Encoding, transform: TransformSetting, shifts: Shifts
) -> Samples:
    """The training rows as `train` takes them. The last two arguments are `fit_encoding`'s."""
    return Samples(
        encoding.encode(table.inputs) if table.inputs else np.empty((len(table), 0)),
        encoding.encode_targets(table.targets),
        encoding.classes is not None,
        table.groups,
        table.order,
        # The transforms that training chooses center their columns.
        inputs=described(encoding.inputs, transform if shifts.inputs else "none"),
        targets=described(encoding.targets, transform if shifts.targets else "none"),
        weights=None if table.weights is None else table.weights / table.weights.mean(),
        inputs_recur=table.inputs_recur,
    )


def described(
    columns: Sequence[Number | Category], transform: TransformSetting
) -> tuple[Column, ...]:
    """What training is told of an encoding's `inputs` or `targets`."""
    return tuple(
        Column(True, -c.offset / c.scale, c.scale, _asked(transform, c.name) == "auto")
        if isinstance(c, Number) and c.scale != IGNORED_SCALE
        else Column(number=False)
        for c in columns
        for _ in range(c.width)
    )


def check_transforms(table: Table, transform: TransformSetting) -> None:
    """Refuse a transform that is named for a column which cannot have it."""
    columns = table.inputs | table.targets
    for name, asked in transform.items() if isinstance(transform, dict) else ():
        if name not in columns:
            raise InputError(
                f"dataset.transform names '{name}', which is no input or target; "
                f"{suggest(name, columns)}"
            )
        if asked in ("none", "auto"):
            continue
        values = columns[name]
        if isinstance(values, Labels):
            raise InputError(f"'{name}' holds categories; remove it from dataset.transform.")
        takes_zero = asked != "power" and float(_EXPONENTS.get(str(asked), asked)) > 0
        bad = values < 0 if takes_zero and (values > 0).any() else values <= 0
        if bad.any():
            raise InputError(
                f"The transform {asked} needs positive values, but '{name}' has {bad.sum():,} "
                f"that are not, such as {values[bad][0]:g}. Remove it from dataset.transform, or "
                "list a mark for missing values under dataset.missing."
            )


def _asked(transform: TransformSetting, name: str) -> Power:
    return transform.get(name, "none") if isinstance(transform, dict) else transform


def _numbers(
    columns: dict[str, Floats], scale: Scale, transform: TransformSetting, target: bool = False
) -> dict[str, Number]:
    """The encoding of each numeric column. Short columns are measured many at a time."""
    names, found = list(columns), {}
    rows = len(columns[names[0]]) if names else 1
    for part in row_parts(len(names), 1 + _BATCH_CELLS // rows):
        batch = np.array([columns[name] for name in names[part]], np.float64)
        for name, (least, *plain) in zip(names[part], _measured(batch, scale, target), strict=True):
            column, asked = Number(name, *plain), _asked(transform, name)
            found[name] = _transformed(column, columns[name], least, scale, asked, target)
    return found


def _measured(columns: Floats, scale: Scale, target: bool) -> list[list[Any]]:
    """For each row of `columns`, which gets sorted: its least value, then a `Number`'s offset,
    scale, range and median. An input's range leaves out its spikes."""
    columns.sort()  # NaN goes last
    counts = columns.shape[1] - np.count_nonzero(np.isnan(columns), axis=1)
    found = np.empty((len(columns), 6))
    for count in np.unique(counts):
        known = columns[counts == count, :count] if count else np.zeros((1, 1))
        low, high = known[:, 0], known[:, -1]
        constant = is_constant(low, high)
        offset, spread = low, np.where(constant, np.where(low, abs(low), 1.0), high - low)
        if scale == "none":
            offset, spread = np.zeros_like(low), np.ones_like(low)
        elif scale == "standard":
            offset = np.where(constant, low, known.mean(axis=1))
            shares = (known - offset[:, None]) / spread[:, None]  # whose squares cannot overflow
            spread *= np.where(constant, 1.0, np.sqrt(np.square(shares, out=shares).mean(axis=1)))
        ends = (low, high) if target else usual_range(known)
        median = (known[:, (count - 1) // 2] + known[:, count // 2]) / 2
        found[counts == count] = np.column_stack([low, offset, spread, *ends, median])
    return found.tolist()


def _transformed(
    plain: Number, values: Floats, least: float, scale: Scale, asked: Power, target: bool
) -> Number:
    if asked == "auto" and plain.high / _WIDE > least > 0:
        return replace(plain, offset=0.0)  # so that a logarithm in training is exact
    if asked in ("none", "auto") or plain.high <= 0:
        return plain
    known = values[~np.isnan(values)]
    power = _most_normal(known) if asked == "power" else float(_EXPONENTS.get(str(asked), asked))
    reach = 2.0 if target and power < 0 else _REACH  # undoing a negative power has a pole
    transform = Transform.fitted(known, power, target=target, reach=reach)
    transform = replace(transform, offset=0.0 if power else -math.log(transform.unit), scale=1.0)
    _, offset, spread, *_ = _measured(transform.apply(known)[None], scale, target)[0]
    return replace(plain, offset=offset, scale=spread, transform=transform)


def _most_normal(values: Floats) -> float:
    """The Box-Cox power of the highest likelihood, to two decimals."""
    from scipy.optimize import minimize_scalar
    from scipy.stats import boxcox_llf

    if not np.ptp(values):
        return 1.0
    return round(float(minimize_scalar(lambda p: -boxcox_llf(p, values), bounds=(-2, 2)).x), 2)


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
