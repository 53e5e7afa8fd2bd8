"""Signs that the wrong problem is being solved."""

import unicodedata
from collections.abc import Callable

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.wording import counted, listed
from rbfbench.data.dataset_settings import option
from rbfbench.data.identifiers import names_ids
from rbfbench.data.spikes import usual_range
from rbfbench.data.table import Table, group_numbers
from rbfbench.model.columns import Labels, Values, as_floats, distinct, is_missing, is_whole, label

_SAMPLE = 2000


def combined(check: Callable[[str, Values], str | None], columns: dict[str, Values]) -> str | None:
    """One warning for all the columns that fail a check: the first one's, and the others' names."""
    found = {name: text for name, values in columns.items() if (text := check(name, values))}
    return _first_of(found)


def _first_of(warnings: dict[str, str]) -> str | None:
    if not warnings:
        return None
    first, *others = warnings
    return warnings[first] + (f" The same goes for {listed(others, 10)}." if others else "")


def divided_repeats(name: str, ids: Values, groups: Ints) -> str | None:
    """Repeats of one specimen that lie in several of the groups that the user chose."""
    numbers = group_numbers(ids)
    if len(np.unique(numbers * len(groups) + groups)) == numbers.max() + 1:
        return None
    return (
        f"'{name}' marks repeats of one specimen, which can fall on both sides of a split, so the "
        f"test error is too good. Set {option('group')} to it."
    )


def repeating_id(name: str, values: Values) -> str | None:
    """A column that is named like an id and repeats, but was not found to be a group."""
    if not names_ids(name) or not (isinstance(values, Labels) or is_whole(values)):
        return None
    found, rows = distinct(values)
    if not 10 <= len(found) <= rows / 1.5:
        return None
    return (
        f"'{name}' looks like a repeating id ({len(found):,} values in {rows:,} rows), though its "
        f"rows differ. To measure the error on new ones, set {option('group')} to it."
    )


def dates_as_numbers(name: str, values: Values) -> str | None:
    """A spreadsheet's day count or Unix time cannot be told from a measurement by its values."""
    if isinstance(values, Labels) or name.casefold() not in ("date", "datetime", "timestamp"):
        return None
    return (
        f"'{name}' holds numbers, so it is an input and the rows are split at random. To measure "
        f"how well later rows are predicted, set {option('order')} to it."
    )


def spikes(name: str, values: Values) -> str | None:
    if isinstance(values, Labels) or not len(known := np.sort(values[~np.isnan(values)])):
        return None
    low, high = usual_range(known)
    if not len(far := known[(known < low) | (known > high)]):
        return None
    shown = listed([label(value) for value in np.unique(far)[:1000]], 3)
    return (
        f"'{name}' holds {shown} in {counted(len(far), 'row')}, far from its other values ({low:g} "
        f"to {high:g}), which alone count as its training range. List a faulty reading as "
        f"{option('missing')}."
    )


def looks_like_classes(name: str, values: Values) -> str | None:
    if not is_whole(values):
        return None
    found, rows = distinct(values)
    if not 2 <= len(found) <= min(20, rows / 5):
        return None
    return (
        f"The target '{name}' has only {len(found)} whole-number values and is treated as a "
        f"quantity. If they are classes, set {option('task')} to classification."
    )


def spelled_twice(name: str, values: Values) -> str | None:
    first: dict[str, str] = {}
    for text in values.levels if isinstance(values, Labels) else ():
        if (other := first.setdefault(_folded(text), text)) != text:
            return (
                f"'{name}' holds both '{other}' and '{text}', which count as different. If they "
                "mean the same, spell them alike."
            )
    return None


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().rstrip(".")


def leaks(table: Table) -> str | None:
    """Inputs that alone predict a target almost perfectly."""
    if not 1 < len(table.inputs) <= 500 or len(table) < 20:
        return None
    size = min(len(table), _SAMPLE)
    rows = np.random.default_rng(0).choice(len(table), size, replace=False)
    found = {
        name: f"The input '{name}' alone gives '{target}' away. If it is derived from the "
        f"target, or unknown when you predict, list it under {option('ignore')}."
        for target, y in table.targets.items()
        for name, x in _suspects({n: v[rows] for n, v in table.inputs.items()}, y[rows]).items()
        if _unexplained(x, y[rows]) < 0.005
    }
    return _first_of(found)


def _suspects(inputs: dict[str, Values], y: Values) -> dict[str, Values]:
    """The inputs that may give `y` away: sorted by the others, it varies as in a random order."""
    if isinstance(y, Labels):
        return inputs
    x = np.array([as_floats(values) for values in inputs.values()])
    steps = np.diff(y[x.argsort()])
    rough = np.einsum("ij,ij->i", steps, steps) > 1.4 * len(y) * y.var()
    cleared = (rough & ~np.isnan(x).any(axis=1)).tolist()
    pairs = zip(inputs.items(), cleared, strict=True)
    return {name: v for (name, v), clear in pairs if isinstance(v, Labels) or not clear}


def _unexplained(x: Values, y: Values) -> float:
    """How much `y` differs between rows with neighboring `x`, against between any two rows."""
    known = np.flatnonzero(~is_missing(x))
    rows = known[np.argsort(as_floats(x)[known])]
    along, target = as_floats(x)[rows], as_floats(y)[rows]
    pairs = np.diff(along) == 0 if isinstance(x, Labels) else np.ones(max(0, len(rows) - 1), bool)
    if pairs.sum() < 15 or np.ptp(target) == 0 or along[0] == along[-1]:
        return 1.0
    if isinstance(y, Labels):
        steps = np.diff(target)[pairs]
        shares = np.unique(target, return_counts=True)[1] / len(rows)
        borders = 0 if isinstance(x, Labels) else len(shares) - 1
        chance = len(steps) * (1 - np.square(shares).sum())
        return (np.count_nonzero(steps) - borders) / chance if chance > 5 else 1.0
    along, target = _unit(along), _unit(target)
    rough = np.square(np.diff(target)[pairs]).mean() * len(target) / 2
    # Steps between a few whole values, or a few outliers, make even a copy look rough.
    return float(rough if isinstance(x, Labels) else min(rough, 1 - (along @ target) ** 2))


def _unit(values: Floats) -> Floats:
    centered = values - values.sum() / len(values)
    return centered / np.sqrt(centered @ centered)
