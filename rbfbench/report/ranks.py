"""The methods' ranks. 1 is the best, and ties share the mean of their places."""

import math

import pandas as pd

from rbfbench.report.view import TIE_DIGITS, View


def row_ranks(view: View) -> pd.DataFrame:
    """A row per problem. Failures count first, so that surviving only on easy runs is no gain.

    A problem on which no run finished has no ranks.
    """
    rows = {}
    for row, cells in view.grid(view.compared_axes).items():
        metric = view.metric(list(cells.values()))
        keys = [(view.value(n, "failed"), _rounded(view.loss(n, metric))) for n in cells.values()]
        places = {key: place for place, key in enumerate(sorted(keys))}
        ranks = pd.Series([places[key] for key in keys], index=list(cells)).rank()
        rows[row] = ranks if any(view.has_runs(n) for n in cells.values()) else ranks * math.nan
    return pd.DataFrame(rows).T


def _rounded(loss: float) -> float:
    return math.inf if math.isnan(loss) else float(f"{loss:.{TIE_DIGITS}g}")


def ranks_by_data(view: View) -> pd.DataFrame:
    """A row per data set: rows that differ only in a swept setting are not independent."""
    firsts = [next(iter(cells.values())) for cells in view.grid(view.compared_axes).values()]
    data = pd.Index([view.label(number, view.data_axes) for number in firsts])
    return row_ranks(view).groupby(data, sort=False).mean().dropna()


def mean_ranks(view: View) -> pd.Series:
    """Over data sets; with only one, over its rows."""
    ranks = ranks_by_data(view)
    return (ranks.rank(axis=1) if len(ranks) > 1 else ranks).mean()
