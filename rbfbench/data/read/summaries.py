"""Rows that sum up other rows. A row is one only if both its label and its values say so."""

import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.data.read.sheet import Sheet
from rbfbench.model.columns import Labels, Values, is_missing, label

_TOTALS = "total totals subtotal sum summe gesamt ergebnis gesamtergebnis somme suma totale overall"
_STATISTICS: dict[str, Callable[[Floats], list[Any]]] = {
    _TOTALS: lambda x: [x.sum(), x.mean(), len(x)],  # a total row may average some columns
    "mean means average averages avg ave mittelwert mittel moyenne media": lambda x: [x.mean()],
    "median": lambda x: [np.median(x)],
    "sd std stdev stddev stdv deviation stabw standardabweichung": lambda x: _deviations(x),
    "se sem stderr": lambda x: list(np.divide(_deviations(x), len(x) ** 0.5)),
    "var variance varianz": lambda x: list(np.square(_deviations(x))),
    "cv cov rsd": lambda x: list(np.outer(_deviations(x), [1, 100]).ravel() / x.mean()),
    "min minimum": lambda x: [x.min()],
    "max maximum": lambda x: [x.max()],
    "range": lambda x: [np.ptp(x)],
    "count n anzahl": lambda x: [len(x)],
}
_BY_WORD = {word: formula for words, formula in _STATISTICS.items() for word in words.split()}
_WORD = re.compile(r"[^\W_]+")
_LETTER = re.compile("[A-DF-Za-df-z]")  # that no number holds
_FOOT = 12  # rows at the end that may be a block of statistics


def statistics_named(text: str) -> tuple[str, ...]:
    """A label's words that name a statistic. `n` and `se` do so only on their own."""
    words = _words(text)
    return tuple(w for w in words if w in _BY_WORD and (len(words) == 1 or w not in ("n", "se")))


def summary_labels(cells: np.ndarray) -> list[int]:
    """The positions of cells such as `Total` or `Std. dev.`"""
    texts = [cell for cell in set(cells.tolist()) if isinstance(cell, str)]
    if not _LETTER.search(joined := " ".join(texts)) or _BY_WORD.keys().isdisjoint(_words(joined)):
        return []
    found = set(filter(statistics_named, texts))
    return [row for row, cell in enumerate(cells) if cell in found]


def summary_rows(
    sheet: Sheet, columns: list[Values], labels: dict[int, str], lines: Ints
) -> list[int]:
    """The summaries among the rows with such `labels`. A row that may be one is an error."""
    numbers = [values for values in columns if not isinstance(values, Labels)]
    named = {row: statistics_named(text) for row, text in sorted(labels.items())}
    agreeing, doubtful = _compare(numbers, named, len(lines))
    # A label most of whose rows disagree is a category, and its other rows agree by chance.
    uses, hits = Counter(named.values()), Counter(map(named.get, agreeing))
    found = [row for row, words in named.items() if 2 * hits[words] > uses[words]]
    doubtful += {*found} - {*agreeing}
    if len(found) == len({named[row] for row in found}) > 0:  # a footer, with no subtotals
        unknown = np.setdiff1d(np.arange(found[0], len(lines)), found).tolist()
        doubtful += unknown if len(unknown) < min(_FOOT, found[0] / 2) else []
    last = len(lines) - 1
    if last not in found and _near_sums(numbers, last, np.delete(np.arange(last), found), 0.002):
        filled = sum(not is_missing(values[last:])[0] for values in columns)
        doubtful += [last] if filled > 1 or len(columns) < 3 else []  # a lone number is no sample
    if doubtful:
        raise InputError(
            f"{sheet.at(lines[min(doubtful)])} may hold totals or statistics of the rows above, "
            "but its label and its values do not both say so. If it does, use "
            f"{sheet.skipping(lines[doubtful].tolist())}; if it is a sample, move it to the top."
        )
    return found


def _compare(
    numbers: list[Floats], named: dict[int, tuple[str, ...]], count: int
) -> tuple[list[int], list[int]]:
    """The rows that hold the statistics which they name, and those that nearly do."""
    uses, failures = Counter(named.values()), Counter[tuple[str, ...]]()
    is_sample, nearly = np.ones(count, bool), []
    start = previous = 0  # the first sample that the last summary covered, and the row below it
    for row, words in named.items():
        if failures[words] > _FOOT and row < count - _FOOT:
            continue  # the label is a category
        first = start if previous == row else previous
        above = np.flatnonzero(is_sample[first:row]) + first
        fits = _fits(numbers, row, above, words)
        if not all(fits) and (first or row == 0):  # a grand total, or one on top of the table
            others = np.flatnonzero(is_sample[:row]) if row else np.arange(1, count)
            fits = max(fits, _fits(numbers, row, others, words), key=sum)
        if all(fits):
            is_sample[row], start, previous = False, first, row + 1
            continue
        failures[words] += 1
        # A design's center point has the mean of each factor, but factors have few levels.
        pairs = zip(fits, numbers, strict=False)
        fine = [fit for fit, v in pairs if not np.isnan(v[row]) and len(np.unique(v[:99])) > 5]
        mostly_fits = uses[words] == 1 and sum(fine) >= max(2, len(fine) / 2)
        if mostly_fits or (words[0] in _TOTALS.split() and _near_sums(numbers, row, above, 0.5)):
            nearly.append(row)
    return np.flatnonzero(~is_sample).tolist(), nearly


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold().replace(". ", " ").replace(".", ""))


def _deviations(x: Floats) -> list[Any]:
    return [x.std(), x.std(ddof=1)]


def _fits(numbers: list[Floats], row: int, others: Ints, words: tuple[str, ...]) -> list[bool]:
    """For each column, whether the row is blank or holds the statistic, up to rounding."""
    fits, varies = [], False
    for values in numbers:
        value, known = values[row], values[others]
        known = known[~np.isnan(known)]
        if np.isnan(value) or len(known) < 2:
            fits.append(bool(np.isnan(value)))
            continue
        with np.errstate(all="ignore"):
            expected = np.array([x for word in words for x in _BY_WORD[word](known)])
        rounding = 0.5 * 10.0 ** -len(label(value).partition(".")[2])
        slack = min(rounding, known.std() / 2) + 0.01 * known.std() + 1e-9 * abs(value)
        fits.append(bool((np.abs(expected - value) <= slack).any()))
        varies |= bool(np.ptp(known))
    return fits if varies else [False]


def _near_sums(numbers: list[Floats], row: int, others: Ints, tolerance: float) -> bool:
    """Whether most of the row's numbers are near their column's sum, and far beyond its values."""
    votes, recent = [], others[-1000:]
    for values in (values for values in numbers[:100] if not np.isnan(values[row])):
        # In a doubling series the last sample is the sum of the others, but only twice the largest.
        beyond = len(others) > 2 and abs(values[row]) > 2.5 * np.fmax.reduce(np.abs(values[recent]))
        total = np.nansum(values[others]) if beyond else np.nan
        votes.append(abs(values[row] - total) <= tolerance * abs(total))
    return 2 * sum(votes) >= len(votes) > 0
