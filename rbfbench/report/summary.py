"""summary.csv: a row per combination, over its finished runs."""

import re
from typing import NamedTuple

import pandas as pd

from rbfbench.core.metrics import COSTS, HIGHER_IS_BETTER, LOWER_IS_BETTER
from rbfbench.results import Results

_NAMES = "|".join((*LOWER_IS_BETTER, *HIGHER_IS_BETTER))
_SCORE = re.compile(
    rf"(?:(constant|linear)_)?(train|test)_(?!rows$)({_NAMES}|[^_]+)(?:_(.+))?", re.DOTALL
)


class ScoreName(NamedTuple):
    """The parts of a column's name, such as `linear_test_rmse_load`."""

    baseline: str  # constant or linear; empty for the model's own score
    rows: str  # train or test
    name: str
    target: str  # empty for a score over all targets


def parse_score(column: str) -> ScoreName | None:
    found = _SCORE.fullmatch(column)
    return ScoreName(*found.groups("")) if found else None


def higher_is_better(column: str) -> bool:
    score = parse_score(column)
    return score is not None and score.name in HIGHER_IS_BETTER


def summarize(results: Results) -> pd.DataFrame:
    """Row i describes combination i. Failed trials are counted, and their runs enter no statistic.

    A cross-validated run has one score, over the held-out rows of all its folds together.
    """
    trials, runs = results.trials, results.runs
    index = pd.RangeIndex(len(results.combinations))
    columns = {"runs": trials.groupby("combination")["run"].nunique()}
    if "fold" in trials:
        columns["folds"] = trials.groupby("combination")["fold"].nunique().clip(lower=1)
    columns["failed"] = (trials["status"] != "ok").groupby(trials["combination"]).sum()
    metrics = [name for name in runs if parse_score(name)]
    metrics += [name for name in COSTS if name in runs]
    finished = runs[runs["status"] == "ok"]
    values = finished[metrics].astype(float).dropna(axis=1, how="all")
    groups = values.groupby(finished["combination"])
    low, high = groups.min(), groups.max()
    middle = {"mean": groups.mean(), "sd": groups.std(), "median": groups.median()}
    for metric in values:
        best, worst = (high, low) if higher_is_better(metric) else (low, high)
        for name, table in {**middle, "best": best, "worst": worst}.items():
            columns[f"{metric}_{name}"] = table[metric]
    labels = results.labels().drop(columns="runs", errors="ignore")  # swept, but counted above
    model_by = pd.Series([results.best_by(number) for number in index], name="model_chosen_by")
    return pd.concat([labels, pd.DataFrame(columns, index=index), model_by], axis=1)
