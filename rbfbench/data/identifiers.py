"""Columns that name a row or a specimen, and measure nothing."""

from itertools import islice

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.data.dates import is_sorted
from rbfbench.data.names import says_id, says_quantity
from rbfbench.data.read.sheet import option
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels, Values, as_floats, distinct, is_missing, is_whole

MAX_AUTOMATIC_LEVELS = 50
_SERIAL = 1000  # serial numbers often start here or above
_SAMPLE = 2000
_COMPARED = 8  # columns


def is_identifier(name: str, values: Values) -> bool:
    if not isinstance(values, Labels) and not is_whole(values):
        return False
    found, rows = distinct(values)
    count = len(found)
    named = says_id(name) and (count >= 10 or count == rows)
    if isinstance(values, Labels):
        return named or count > MAX_AUTOMATIC_LEVELS or (count > rows / 2 and count > 5)
    consecutive = found[-1] - found[0] < count
    if named:  # a name is not enough: a pipe's ID is its inner diameter, and NO is a gas
        return count == rows or consecutive or found[0] >= _SERIAL or _in_blocks(values, count)
    counts_rows = consecutive and count == rows >= 10
    return counts_rows and (found[0] in (0, 1) or found[0] >= _SERIAL) and not says_quantity(name)


def repeating_id(name: str, values: Values, table: Table) -> str | None:
    """`values` belong to the table's first rows."""
    if not isinstance(values, Labels) and not is_whole(values):
        return None
    found, rows = distinct(values)
    if not 3 <= len(found) <= rows / 1.5 or _stays_together(values, table):
        return None
    unnamed = len(found) >= 10 and not says_quantity(name)  # with fewer, it is a design's factor
    if not (
        says_id(name)
        or (
            unnamed and (_is_numbering(name, values, found) or _has_replicates(name, values, table))
        )
    ):
        return None
    return (
        f"'{name}' looks like a repeating id ({len(found):,} values in {rows:,} rows). If rows "
        "of one id fall on both sides of a split, the test error is too good: set "
        f"{option('group')} to it."
    )


def _in_blocks(values: Floats, count: int) -> bool:
    return bool(np.count_nonzero(np.diff(values[~np.isnan(values)])) < count)


def _is_numbering(name: str, values: Values, found: Floats) -> bool:
    if isinstance(values, Labels):
        return all(level[-1].isdigit() for level in values.levels) or is_identifier(name, values)
    if len(found) < 15 or not _in_blocks(values, len(found)):
        return False
    # The outer factor of a grid comes in blocks too, but sorted and in wide steps.
    spread = np.ptp(found)
    return bool(spread < max(len(found), found[0] / 10)) or not is_sorted(values[~np.isnan(values)])


def _has_replicates(name: str, values: Values, table: Table) -> bool:
    """Whether most other columns hardly vary within a value, yet jump from one to the next."""
    known = np.flatnonzero(~is_missing(values))
    rows = known[np.argsort(as_floats(values)[known], kind="stable")[:_SAMPLE]]
    _, firsts, of_row = np.unique(as_floats(values)[rows], return_index=True, return_inverse=True)
    if not 1 < len(firsts) < len(rows):
        return False
    columns = (table.targets | table.inputs).items()
    numbers = (v for key, v in columns if key != name and not isinstance(v, Labels))
    votes = []
    for other in islice(numbers, _COMPARED):
        cells = other[rows]
        if np.isnan(cells).all() or not (spread := 2 * np.nanvar(cells)):
            continue
        within = np.nansum(np.square(cells - cells[firsts][of_row])) / (len(rows) - len(firsts))
        between = np.nansum(np.square(np.diff(cells[firsts]))) / (len(firsts) - 1)
        votes.append(within < 0.05 * spread and between > 0.25 * spread)
    return sum(votes) >= max(2, len(votes) / 2)


def _stays_together(values: Values, table: Table) -> bool:
    """Whether the table's groups or order already keep the rows of an id on one side."""
    ids = as_floats(values)
    if table.groups is not None:
        rows = np.argsort(ids, kind="stable")
        same = (np.diff(ids[rows]) == 0) & ~is_missing(values)[rows[1:]]
        return not np.diff(table.groups[rows])[same].any()
    if table.order is None:
        return False
    in_sequence = ids[np.argsort(table.order[: len(ids)], kind="stable")]
    earlier, later = np.split(in_sequence, [len(ids) * 4 // 5])
    return bool(np.isin(later, earlier).mean() < 0.2)
