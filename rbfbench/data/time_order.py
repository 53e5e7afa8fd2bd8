"""A table in time order, for a model with lags."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.core.wording import counted
from rbfbench.data.dataset_settings import DatasetSettings, option
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, Values
from rbfbench.model.dates import date_readings, seconds
from rbfbench.model.timeline import BREAK, Timeline

_MOST_REGRESSORS = 1000


def in_time_order(table: Table, line: Timeline, notes: list[str]) -> Table:
    """With its records numbered. It is split by group if it has several, and otherwise by time."""
    if table.classes is not None:
        raise InputError(
            f"Lags need numeric targets, but '{next(iter(table.targets))}' holds classes; check "
            f"{option('target')}."
        )
    table = replace(table.take(line.rows), records=line.records, clock=line.clock)
    groups = 1 if table.groups is None else len(np.unique(table.groups))
    if breaks := int(line.records[-1]) + 1 - groups:
        notes.append(f"Found {counted(breaks, 'break')} in time. No lag reaches across one.")
    if groups > 1:
        return replace(table, order=None)
    return replace(table, groups=None, order=np.arange(len(table)))


def is_clock(values: Values, groups: Values | None) -> bool:
    """Whether a column only counts time: it rises in every record, nearly always by one step."""
    if isinstance(values, Labels) or len(values) < 3:
        return False
    labels = np.zeros(len(values)) if groups is None else Labels.of(groups).codes
    rows = np.argsort(labels, kind="stable")
    steps = np.diff(values[rows])[np.diff(labels[rows]) == 0]
    return bool(len(steps) and (steps > 0).all() and np.mean(_is_usual(steps)) > 0.9)


def uneven_time(name: str, values: Values) -> str | None:
    """A warning for a column of times by which the rows are not evenly spaced and ascending."""
    readings = [*map(seconds, date_readings(values))] if isinstance(values, Labels) else [values]
    if not readings or any(_is_usual(np.diff(times)).all() for times in readings):
        return None
    return (
        f"The rows are taken as they come in the file, but by '{name}' they are not in even, "
        f"ascending steps. If it is their time, set {option('order')} to it."
    )


def _is_usual(steps: np.ndarray) -> np.ndarray:
    usual = np.median(steps)
    return np.asarray((steps > usual / BREAK) & (steps < usual * BREAK))


def given_lags(table: Table, settings: DatasetSettings) -> dict[str, Sequence[int]] | None:
    """Each input's and target's lags under `dataset.lags`; None if they are to be chosen."""
    lags, names = settings.lags, [*table.inputs, *table.targets]
    if lags is None or isinstance(lags, str):
        return None
    asked = dict.fromkeys(names, lags) if isinstance(lags, int) else lags
    for name in asked:
        if name not in names:
            raise InputError(
                f"{option('lags')} names '{name}', which is no input or target; "
                f"{suggest(name, names)}"
            )
    found: dict[str, Sequence[int]] = {}
    for name in names:
        own, first = asked.get(name, 0), int(name in table.targets)
        found[name] = range(first, own + 1) if isinstance(own, int) else sorted(set(own))
        if first and 0 in found[name]:
            raise InputError(
                f"The target '{name}' cannot have the lag 0, which is what is predicted."
            )
    if not 0 < (count := sum(map(len, found.values()))) <= _MOST_REGRESSORS:
        raise InputError(
            f"{option('lags')} makes {count:,} inputs for the network; between 1 and "
            f"{_MOST_REGRESSORS:,} are possible."
        )
    return found
