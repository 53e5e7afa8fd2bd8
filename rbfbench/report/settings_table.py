"""The table of a study's settings, each beside the combinations that it holds for."""

import statistics
from collections.abc import Iterator
from pathlib import PureWindowsPath
from typing import Any

import numpy as np
import pandas as pd

from rbfbench.report.formatting import cell, rounded
from rbfbench.report.tables import ReportTable
from rbfbench.report.view import View

_MOST_LISTED = 9
_KEYS = {"units": "network.units", "width": "network.width", "penalty": "penalty"}
_OUTCOMES = ["goal_met", "start_read"]  # recorded beside the settings, and told as warnings
_FILES = ("dataset.path", "dataset.test")
_TOLD_WHEN_OFF = ("dataset.test", "dataset.shuffle")  # other data settings then say nothing


def table(view: View) -> ReportTable:
    """Those that all share, then each data set's and each method's own."""
    keys = dict.fromkeys(key for entry in view.entries for key in entry.settings)
    texts = {
        key: [_text(key, entry.settings.get(key), key in view.axes) for entry in view.entries]
        for key in keys
    }
    for key, found in _found(view).items():
        given = texts.get(key, [""] * len(found))
        texts[key] = [f"{a}: {b}" if a and b else a or b for a, b in zip(given, found, strict=True)]
    rows = (row for key, own in texts.items() for row in _rows(view, key, own))
    placed = sorted(rows, key=lambda row: row[0])
    frame = pd.DataFrame([cells for _, cells in placed], columns=["for", "setting", "value"])
    caption = (
        "The settings that were in force, defaults included. A swept one lists its values, and one "
        "that was found from the data gives their range over the trials. Bounds and widths are in "
        "scaled units."
    )
    varies = frame["for"].nunique() > 1
    return ReportTable("settings", caption, frame if varies else frame.drop(columns="for"))


def _found(view: View) -> dict[str, list[str]]:
    """By key, what each combination's trials took from their data; empty if they took nothing."""
    trials = view.results.trials
    chosen = trials.filter(regex=r"^chosen\.").rename(columns=lambda name: name.partition(".")[2])
    # One range for all values of the swept numbers, or there would be a row per combination.
    axes = view.without(view.numeric_axes)
    scopes = np.array([view.label(number, axes) for number in range(len(view.entries))])
    groups = chosen.groupby(scopes[trials["combination"]])
    lows, highs = groups.min().reindex(scopes), groups.max().reindex(scopes)
    found = {}
    for name in chosen.columns.difference(_OUTCOMES):
        box = name.removesuffix("_low")
        if box != name:  # the default box of a search, in scaled units
            found[f"bounds.{box}"] = list(map(_range, lows[name], highs[f"{box}_high"]))
        elif not name.endswith("_high"):
            found[_KEYS.get(name, f"{name} (found)")] = list(map(_range, lows[name], highs[name]))
    return found


def _range(low: float, high: float) -> str:
    return " to ".join(dict.fromkeys(rounded(float(end)) for end in (low, high)))


def _rows(
    view: View, key: str, texts: list[str]
) -> Iterator[tuple[tuple[int, ...], tuple[str, str, str]]]:
    """One setting's rows, each with its place in the table."""
    varies = len(set(texts)) > 1
    axes = [axis for axis in view.without([key]) if varies and view.changes(axis, texts)]
    # A setting that depends on several axes would otherwise take a row for each combination.
    usual = statistics.mode(texts) if len(axes) > 1 and all(texts) and key not in view.axes else ""
    scopes: dict[str, list[int]] = {}
    for number, text in enumerate(texts):
        if text and text != usual:
            scopes.setdefault(view.describe(number, axes) or "all", []).append(number)
    place = (len(axes), *map(view.axes.index, axes))
    for scope, numbers in scopes.items():
        yield (*place, numbers[0]), (scope, key, _listed([texts[number] for number in numbers]))
    if usual:
        yield (*place, len(texts)), ("the others", key, usual)


def _listed(values: list[str]) -> str:
    texts = list(dict.fromkeys(values))
    return "; ".join([*texts[:3], "...", texts[-1]] if len(texts) > _MOST_LISTED else texts)


def _text(key: str, value: Any, swept: bool) -> str:
    """Empty for a setting that is not in force."""
    off = not value and key.startswith("dataset.") and key not in _TOLD_WHEN_OFF
    if value in (None, [], {}) or (off and not swept):
        return ""
    if isinstance(value, dict) and "between" in value:
        return "drawn from {} to {}".format(*map(cell, value["between"]))
    if key in _FILES and isinstance(value, str):
        return PureWindowsPath(value).name  # either slash; the folder is on the author's machine
    return str(value).lower() if isinstance(value, bool) else str(value)
