"""Sections of a page that judge a model by its predictions for labelled rows."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rbfbench.report.formatting import same_precision
from rbfbench.report.page import Section
from rbfbench.report.plots import classes, residuals
from rbfbench.report.plots.panels import first_few
from rbfbench.report.predictions import ClassPredictions, Predictions
from rbfbench.report.tables import ReportTable

Targets = Sequence[Predictions | ClassPredictions]

_WORST = 10  # rows, or half as many for each of several targets
_MOST_INPUTS = 8  # beside each of the worst rows
_THRESHOLDS = (0.9, 0.7, 0.5, 0.3, *(k / 10**e for e in range(1, 7) for k in (2, 1, 0.5)))


def sections(targets: Targets, rows_name: str) -> list[Section]:
    """All of them. `rows_name` names the rows in captions, such as "held-out rows"."""
    return [agreement(targets, rows_name), worst_rows(targets), drift(targets, rows_name)]


def agreement(targets: Targets, rows_name: str) -> Section:
    """Parity and residuals, or the confusion matrix and what a rare class calls for."""
    numeric = [each for each in targets if isinstance(each, Predictions)]
    section = Section("Predictions against the data")
    section.items += residuals.parity([("", each) for each in numeric], rows_name)
    section.items += residuals.against_predicted(numeric, rows_name)
    for each in targets:
        if isinstance(each, ClassPredictions):
            section.items += classes.confusion([("", each)], rows_name)
            if each.rare is not None:
                table = thresholds(each, each.rare, rows_name)
                marked = table.frame["threshold"].tolist()
                section.items += [
                    classes.precision_recall(each, each.rare, marked, rows_name),
                    table,
                ]
    return section


def thresholds(each: ClassPredictions, label: int, rows_name: str) -> ReportTable:
    """What naming the class at position `label` from each threshold on would catch and cost."""
    positive, scores, name = each.codes == label, each.scores[:, label], each.labels[label]
    levels = np.array([level for level in _THRESHOLDS if level > positive.mean() / 5])
    alarms = scores >= levels[:, None]
    caught, raised = (alarms & positive).sum(axis=1), alarms.sum(axis=1)
    columns = {
        "threshold": levels,
        "caught": caught,
        "missed": positive.sum() - caught,
        "false alarms": raised - caught,
        "precision": (caught / np.where(raised, raised, np.nan)).round(3),
        "recall": (caught / positive.sum()).round(3),
    }
    caption = (
        f"Naming {name} whenever its probability reaches a threshold, on {len(scores):,} "
        f"{rows_name} of which {positive.sum():,} are {name}. To apply one, "
        f"give predict --threshold {name}=0.1, for example."
    )
    return ReportTable("thresholds", caption, pd.DataFrame(columns))


def worst_rows(targets: Targets, inputs: Sequence[str] | None = None) -> Section:
    """The rows that are predicted worst, with these inputs or else the first few."""
    names, note = first_few(targets[0].inputs if inputs is None else inputs, _MOST_INPUTS, "inputs")
    count = _WORST if len(targets) == 1 else _WORST // 2
    parts = []
    for each in targets:
        rows, columns = _worst(each, count)
        own = {"target": each.target} if len(targets) > 1 else {}
        front = pd.DataFrame(own | {"row": each.inputs.index[rows]} | columns)
        parts.append(
            pd.concat([front, each.inputs[names].iloc[rows].reset_index(drop=True)], axis=1)
        )
    frame = pd.concat(parts)
    caption = f"The rows with the largest errors. Check them for mistakes in the data.{note}"
    table = ReportTable("worst_rows", caption, frame, keys=1 + (len(targets) > 1))
    return Section("The worst rows", items=[table] if len(frame) else [])


def _worst(each: Predictions | ClassPredictions, count: int) -> tuple[np.ndarray, dict]:
    if isinstance(each, Predictions):
        rows = np.argsort(-np.abs(each.errors), kind="stable")[:count]
        both = same_precision([*each.actual[rows], *each.predicted[rows]])
        errors = [
            text + " %" * each.relative for text in same_precision(each.errors[rows], digits=3)
        ]
        return rows, {"actual": both[: len(rows)], "predicted": both[len(rows) :], "error": errors}
    named, confidence = each.scores.argmax(axis=1), each.scores.max(axis=1)
    wrong = np.flatnonzero(named != each.codes)
    rows = wrong[np.argsort(-confidence[wrong], kind="stable")[:count]]
    right, said = (np.array(each.classes)[codes[rows]] for codes in (each.codes, named))
    return rows, {"actual": right, "predicted": said, "its score": confidence[rows]}


def drift(targets: Targets, rows_name: str) -> Section:
    """The errors against time, where rows have an order."""
    numeric = [each for each in targets if isinstance(each, Predictions)]
    return Section("Errors over time", items=[*residuals.over_time(numeric, rows_name)])
