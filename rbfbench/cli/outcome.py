"""The summary table, and where the files are."""

import pandas as pd

from rbfbench.cli import terminal
from rbfbench.report import Report
from rbfbench.report.tables import cell, label_cell, spreads
from rbfbench.results import Results

_ROWS = 40
_SCORES = {
    "train_rmse": "train RMSE",
    "test_rmse": "test RMSE",
    "train_accuracy": "train accuracy",
    "test_accuracy": "test accuracy",
}
_FILES = {
    "report.html": "everything on one page",
    "model.json": "the model, for `rbfbench predict` and `rbfbench export`",
    "summary.csv": "a row per combination",
    "trials.csv": "a row per trial",
    "config.yaml": "the settings, to edit and `rbfbench run`",
    "figures": "the plots",
}


def show(report: Report) -> None:
    results = report.results
    terminal.say("")
    _table(results, report.summary)
    terminal.say("\n" + " ".join(report.findings.answer))
    for warning in report.findings.warnings:
        terminal.warn(warning)
    terminal.say(f"\nResults are in {results.directory}", "bold")
    for name, content in _FILES.items():
        if (results.directory / name).exists():
            terminal.say(f"  {name:<12} {content}")


def _scores(results: Results) -> dict[str, str]:
    """Titles by metric. Several targets get a column each: pooled, the largest hides the others."""
    data = results.manifest.data
    if len(data) > 1 or len(data[0].targets) == 1:
        return _SCORES
    return {
        f"{part}_rmse_{target}": f"{part} RMSE {target}"
        for target in data[0].targets
        for part in ("train", "test")
    }


def _table(results: Results, summary: pd.DataFrame) -> None:
    shown = summary.head(_ROWS)
    columns = {axis: shown[axis].map(label_cell) for axis in results.axes}
    for name in ("runs", "folds", "failed"):
        if name in shown and (name == "runs" or summary[name].any()):
            columns[name] = shown[name].map(cell)
    for name, title in _scores(results).items():
        if f"{name}_mean" in shown:
            columns[title] = spreads(shown, name)
    for name in ("units", "seconds"):
        if f"{name}_mean" in shown and f"network.{name}" not in results.axes:
            columns[name] = [cell(float(f"{value:.3g}")) for value in shown[f"{name}_mean"]]
    terminal.table(list(columns), zip(*columns.values(), strict=True))
    if len(summary) > _ROWS:
        terminal.say(f"... and {len(summary) - _ROWS:,} more in summary.csv")
