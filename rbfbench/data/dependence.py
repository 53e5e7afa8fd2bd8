"""Columns that tie rows together, so that a random split would flatter a model.

Only values count here, never names.
"""

import math

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.model.columns import Labels, Values, as_floats, distinct, is_missing, is_whole
from rbfbench.model.dates import date_readings, is_sorted

_FEWEST = 3  # dates or groups: one each to train, validate and test on
_COMPARED = 32  # inputs, evenly spread over a wider table
_NEIGHBORHOOD = 1000  # rows among which neighbors are sought
_NEIGHBORS = 0.65  # bins of a continuum score about 0.35, and pairs along a line 0.5
_LOOSEST = 0.5  # the spread within a group, over that of all rows
_LOOSENESS_PER_GROUP = 0.03  # a few loose clusters are categories, like the species of iris
_FREE = 0.5  # the share of an input's variance within groups, from which it is not held fixed
_TRACKS = 0.95  # the correlation of a setting with the inputs that merely follow it
_UNRELATED = 0.8  # the share of a target's variance that lies within groups which say nothing of it


def is_timeline(dates: Values) -> bool:
    """Whether dates are mostly distinct or sorted, as those of a record in time are."""
    dates = dates[np.flatnonzero(~is_missing(dates))]
    count = len(np.unique(as_floats(dates)))
    if count < _FEWEST:
        return False
    if count > len(dates) / 2:
        return True
    return any(
        map(is_sorted, date_readings(dates.pruned()) if isinstance(dates, Labels) else [dates])
    )


def repeat_columns(
    columns: dict[str, Values], inputs: dict[str, Values], targets: dict[str, Values]
) -> list[str]:
    """The columns whose rows of one value are repeats of one specimen.

    Parameters
    ----------
    columns : dict
        The columns to examine. Only labels and whole numbers can qualify.
    inputs : dict
        The columns in which repeats are one another's nearest neighbors.
    targets : dict
        Groups that say nothing of these, such as an engine's operating points, cannot leak.
    """
    rows = len(next(iter(columns.values()), ()))
    discrete = {n: v for n, v in columns.items() if isinstance(v, Labels) or is_whole(v)}
    if not discrete:
        return []
    # By the birthday problem, this many rows hold hundreds of pairs even if each value has two.
    size = min(rows, max(2000, 20 * math.isqrt(rows)))
    sample = np.random.default_rng(0).choice(rows, size, replace=False)
    names = list(inputs)[:: 1 + len(inputs) // _COMPARED]
    space = _RowDistances({name: inputs[name] for name in names}, sample)
    outputs = _RowDistances(targets, sample)
    found = {
        name: pairs
        for name, values in discrete.items()
        if len((pairs := _pairs(values, sample))[0])
        and any(outputs.squares(key, *pairs).mean() < _UNRELATED for key in outputs.columns)
        and _are_repeats(name, values, pairs, space)
    }
    if ids := [name for name in found if _is_numbering(columns[name])]:
        return ids
    # Other whole numbers may be measured once per specimen, like an age. Those are inputs beside
    # a finer column, and among exact copies, which every split keeps together anyway.
    counts = {
        name: len(distinct(columns[name])[0])
        for name, pairs in found.items()
        if any(space.squares(key, *pairs).any() for key in space.columns)
    }
    return [name for name in counts if counts[name] == max(counts.values())]


class _RowDistances:
    """Distances between rows. In each column, two random rows differ by 1 in the mean square."""

    def __init__(self, columns: dict[str, Values], sample: Ints) -> None:
        scales = {name: _typical_square(values[sample]) for name, values in columns.items()}
        self.scales = {name: scale for name, scale in scales.items() if scale > 0}
        self.columns = {name: columns[name] for name in self.scales}

    def squares(self, name: str, rows: Ints, others: Ints) -> Floats:
        """One column's squared differences between rows, broadcast; 0 for a missing number."""
        values = self.columns[name]
        if isinstance(values, Labels):
            return (values.codes[rows] != values.codes[others]) / self.scales[name]
        return np.fmax(np.square(values[rows] - values[others]), 0) / self.scales[name]


def _pairs(values: Values, sample: Ints) -> tuple[Ints, Ints]:
    """Random pairs of rows of one value, from a sample in random order."""
    rows, starts = _grouped(values, sample)
    later = np.delete(np.arange(len(rows)), starts)
    return rows[later], rows[later - 1]


def _are_repeats(name: str, values: Values, pairs: tuple[Ints, Ints], space: _RowDistances) -> bool:
    """Whether the rows of each value lie close together, and apart from the other rows."""
    within = {key: space.squares(key, *pairs).mean() for key in space.columns if key != name}
    # A few inputs may vary freely, such as the operator or the number of the repeat.
    free = [key for key in within if within[key] > _FREE]
    if len(free) > len(within) // 4 + 1 or len(free) == len(within):
        return False
    rows, starts = _grouped(values, np.arange(len(values)))
    sizes = np.diff(starts, append=len(rows))
    if len(repeated := sizes[sizes > 1]) < _FEWEST or 3 * repeated.sum() < len(values):
        return False
    compared = [key for key in within if not _counts_repeats(space.columns[key], rows, starts)]
    tight = [key for key in compared if key not in free]
    # Exact constants beside a free input are the properties of a category.
    if 4 * len(tight) >= 3 * len(compared) and any(within[key] for key in tight):
        compared = tight
    if all(_tracks(values, space.columns[key], pairs[0]) for key in compared):
        return False
    spread = math.sqrt(sum(within[key] for key in compared) / len(compared))
    if spread > min(_LOOSEST, _LOOSENESS_PER_GROUP * len(repeated)):
        return False
    return _neighbor_share(space, compared, rows, sizes) >= _NEIGHBORS


def _tracks(setting: Values, other: Values, rows: Ints) -> bool:
    """Whether a number follows another, as a measured speed follows the one that was set."""
    if isinstance(setting, Labels) or isinstance(other, Labels):
        return False
    pair = np.array([setting[rows], other[rows]])
    pair = pair[:, ~np.isnan(pair).any(axis=0)]
    return bool(pair.size and np.ptp(pair, axis=1).all() and abs(np.corrcoef(pair)[0, 1]) > _TRACKS)


def _neighbor_share(space: _RowDistances, names: list[str], rows: Ints, sizes: Ints) -> float:
    """The share of rows that are closer to their own group, on average, than to any other row."""
    group = np.arange(len(sizes)).repeat(sizes)
    most = max(5, _NEIGHBORHOOD // len(sizes))
    kept = np.flatnonzero(np.random.default_rng(0).random(len(rows)) * sizes[group] < most)
    # Consecutive values, so that the bins of a continuum keep their neighbors.
    rows, group = rows[kept[:_NEIGHBORHOOD]], group[kept[:_NEIGHBORHOOD]]
    squares = sum(space.squares(name, rows[:, None], rows) for name in names)
    same = group[:, None] == group
    mates = same.sum(axis=1) - 1
    own, other = (squares * same).sum(axis=1), np.where(same, np.inf, squares).min(axis=1)
    closer = own[mates > 0] < other[mates > 0] * mates[mates > 0]
    return float(closer.mean()) if len(closer) else 0.0


def _typical_square(values: Values) -> float:
    """The mean squared difference between two random rows."""
    if is_missing(values).all():
        return 0.0
    if isinstance(values, Labels):
        return float(1 - np.square(np.bincount(values.codes + 1) / len(values)).sum())
    return float(2 * np.nanvar(values)) if np.nanmax(values) > np.nanmin(values) else 0.0


def _grouped(values: Values, rows: Ints) -> tuple[Ints, Ints]:
    """The rows that have a value, sorted by it, and the position at which each value starts."""
    rows = rows[~is_missing(values[rows])]
    keys = as_floats(values[rows])
    ascending = np.argsort(keys, kind="stable")
    return rows[ascending], np.flatnonzero(np.diff(keys[ascending], prepend=-np.inf))


def _counts_repeats(values: Values, rows: Ints, starts: Ints) -> bool:
    """Whether a column runs 1, 2, 3 or 0, 1, 2 within most groups, as a replicate number does."""
    if isinstance(values, Labels) or np.fmin.reduce(values) not in (0, 1) or not is_whole(values):
        return False
    sizes = np.diff(starts, append=len(rows))
    totals = np.add.reduceat(values[rows] - np.fmin.reduce(values), starts)
    return bool((totals == sizes * (sizes - 1) / 2).mean() > 0.5)


def _is_numbering(values: Values) -> bool:
    """Labels, or whole numbers that skip few values."""
    found = distinct(values)[0]
    return isinstance(values, Labels) or bool(np.ptp(found) < 1.5 * len(found))
