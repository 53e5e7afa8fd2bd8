"""The tables of scores that every study gets."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from rbfbench.core.wording import percent
from rbfbench.model.transforms import spans_decades
from rbfbench.model.uncertainty import LEVEL
from rbfbench.report.dynamics import is_dynamic
from rbfbench.report.formatting import label_cell, rounded, same_precision
from rbfbench.report.predictions import ClassPredictions, Predictions
from rbfbench.report.summary import parse_score
from rbfbench.report.tables import ReportTable
from rbfbench.report.view import View
from rbfbench.report.vocabulary import score_words

_SCORES = ("rmse", "mae", "r2", "accuracy", "balanced_accuracy", "f1", "auc")
_COSTS = ("units", "parameters", "on_bounds", "evaluations", "seconds")


def scores(view: View, remark: str) -> ReportTable:
    """A row per combination. Numbers of one problem share their precision."""
    summary, numbers = view.summary, range(len(view.entries))
    columns = {axis: summary[axis].map(label_cell) for axis in view.axes}
    columns |= {name: summary[name] for name in ("runs", "folds") if name in summary}
    if summary["failed"].any():
        columns["failed"] = summary["failed"]
    judged = dict.fromkeys(m([n]) for m in (view.metric, view.usual_metric) for n in numbers)
    parsed = [score for metric in judged if (score := parse_score(metric))]
    shown = [*(f"train_{score.name}" for score in parsed), *judged]
    shown += [f"{score.rows}_{name}" for score in parsed for name in _SCORES]
    firsts = [next(iter(cells.values())) for cells in view.problems.values()]
    if any(_in_percent(view, n, view.entries[n].data.targets[0]) for n in firsts):
        shown += [f"{score.rows}_percent_error" for score in parsed]
    baselines = [f"{baseline}_{metric}" for baseline in ("constant", "linear") for metric in judged]
    if any(is_dynamic(view, number) for number in numbers):
        shown += [f"{score.rows}_{name}" for score in parsed for name in ("nrmse", "one_step_rmse")]
        baselines += [f"linear_{score.rows}_one_step_rmse" for score in parsed]
    if all(len(entry.data.targets) > 1 for entry in view.entries) and not view.axes:
        shown, baselines = [], []  # pooled over targets, they would describe none of them
    for metric in shown:
        if f"{metric}_mean" in summary:
            columns[score_words(metric)] = by_problem(view, view.means_and_sds, metric)
    for name in (*baselines, *_costs(view)):
        if f"{name}_mean" in summary and summary[f"{name}_mean"].any():
            means = by_problem(
                view, lambda n, c: same_precision(summary[c].to_numpy()[n]), f"{name}_mean"
            )
            columns.setdefault(score_words(name), means)
    caption = f"Mean ± s.d. over the finished runs.{_folds_note(view)} {remark}".strip()
    frame = pd.DataFrame(columns)
    return ReportTable("summary", caption, frame, titles=view.words, keys=len(view.axes))


def _costs(view: View) -> list[str]:
    """The number of units is not given twice where a sweep sets it."""
    swept = view.summary.get("network.units")
    repeated = swept is not None and swept.eq(view.summary.get("units_mean")).all()
    return [name for name in _COSTS if name != "units" or not repeated]


def by_problem(view: View, texts: Callable[[list[int], str], list[str]], column: str) -> pd.Series:
    """A text for each combination, from `texts` of all the combinations of one problem."""
    found: dict[int, str] = {}
    for cells in view.problems.values():
        numbers = list(cells.values())
        found.update(zip(numbers, texts(numbers, column), strict=True))
    return pd.Series(found).sort_index()


def _folds_note(view: View) -> str:
    note = " A run's test scores are over the held-out rows of all its folds together."
    return note * ("folds" in view.summary)


def _in_percent(view: View, combination: int, target: str) -> bool:
    column = view.for_target(combination, "train_percent_error", target)
    if np.isnan(view.mean(combination, column)):
        return False
    return spans_decades(view.sample(combination)[target].to_numpy(float))


def per_target(
    view: View, found: Sequence[Predictions | ClassPredictions] = ()
) -> list[ReportTable]:
    """Each of several targets on its own, with the intervals of `found` if there are any."""
    intervals = {each.target: each for each in found if isinstance(each, Predictions)}
    rows = []
    for number, entry in enumerate(view.entries):
        part = view.scored_on(number)
        own = [f"{part}_{name}" for name in ("rmse", "mae", "percent_error", "r2")]
        for target in entry.data.targets if len(entry.data.targets) > 1 else ():
            row = {axis: label_cell(view.summary[axis].iat[number]) for axis in view.axes}
            row["target"] = target
            for metric in (*own, f"linear_{own[0]}", f"constant_{own[0]}"):
                row[score_words(metric)] = view.mean_and_sd(number, f"{metric}_{target}")
            if (each := intervals.get(target)) and (half := each.half_width) is not None:
                row[f"{percent(LEVEL)} interval"] = f"±{rounded(half)}{' %' * each.relative}"
                coverage = view.mean(number, f"test_coverage_{target}")
                row["coverage"] = "" if np.isnan(coverage) else percent(coverage)
            rows.append(row)
    frame = pd.DataFrame(rows).fillna("")
    frame = frame.loc[:, (frame != "").any()]
    caption = f"Each target's scores, in its own units.{_folds_note(view)}"
    keys = len(view.axes) + 1
    return [ReportTable("targets", caption, frame, titles=view.words, keys=keys)] if rows else []
