"""Rows in time order, divided into records that no lag may reach across."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted
from rbfbench.model.columns import Labels, Values, as_floats, is_missing
from rbfbench.model.dates import dates_or_numbers, seconds

BREAK = 1.5  # a step longer than this many usual ones is a break in time


@dataclass(frozen=True)
class Clock:
    """The column that gives the rows' times."""

    name: str
    step: float  # the median; in seconds, for dates
    size: float | None  # the largest magnitude, by which new files are read; None for text

    def check(self, other: "Clock | None") -> None:
        """Refuse rows that were sampled at another rate."""
        if other is not None and not 1 / BREAK < other.step / self.step < BREAK:
            raise InputError(
                f"These rows are {other.step:g} apart in '{self.name}', but the training rows were "
                f"{self.step:g} apart. Resample them, or fit a model at their rate."
            )


class Timeline(NamedTuple):
    """The positions of some rows, sorted by group and time, and the number of each one's record."""

    rows: Ints
    records: Ints
    clock: Clock | None

    @classmethod
    def of(
        cls,
        kept: Ints,
        places: Ints,
        columns: Mapping[str, Values],
        group: str | None,
        order: str | None,
    ) -> "Timeline":
        """Arrange the `kept` rows of a table.

        Parameters
        ----------
        kept : array of int
            The rows to arrange. One that is left out makes a break.
        places : array of int
            Every row's line in its file, which stands in for time where there is no other.
        columns : mapping
            Whole columns, by name.
        group, order : str or None
            Which of them tell records apart and give their time. One that is absent is not used.
        """
        group, order = (name if name in columns else None for name in (group, order))
        for name in filter(None, (group, order)):
            if gaps := np.count_nonzero(is_missing(columns[name][kept])):
                raise InputError(
                    f"The column '{name}' is missing in {counted(gaps, 'row')}; complete it."
                )
        groups = np.zeros(len(places)) if group is None else as_floats(columns[group])
        if order is not None:
            times = times_of(order, columns[order][kept])
        elif group is not None:  # groups may be interleaved, so count the rows within each
            times = np.argsort(np.argsort(groups, kind="stable"))[kept].astype(float)
        else:
            times = places[kept].astype(float)
        rows = np.lexsort((times, groups[kept]))
        steps, together = np.diff(times[rows]), np.diff(groups[kept][rows]) == 0
        if order is not None and (repeats := np.count_nonzero(steps[together] == 0)):
            raise InputError(
                f"The order column '{order}' repeats a time in {counted(repeats, 'row')}. Give "
                "each row its own time, or name the column that tells the records apart as the "
                "group."
            )
        usual = float(np.median(steps[together])) if together.any() else np.inf
        records = np.cumsum(np.append(False, ~together | (steps > BREAK * usual)))[: len(rows)]
        if order is None or not together.any():
            return cls(rows, records, None)
        size = None if isinstance(v := columns[order], Labels) else float(np.abs(v[kept]).max())
        return cls(rows, records, Clock(order, usual, size))


def times_of(name: str, values: Values) -> Floats:
    """An order column as numbers. Dates, also those written like 20240131, become seconds.

    Months written as numbers are counted, since within one year they are read as plain numbers.
    """
    times = dates_or_numbers(name, values)
    if times.dtype == "datetime64[M]":
        return times.astype(np.float64)
    return seconds(times) if times.dtype.kind == "M" else times
