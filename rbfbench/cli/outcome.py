"""The summary table, and where the files are."""

from rbfbench.cli import terminal
from rbfbench.report import Report
from rbfbench.report.formatting import cell, label_cell, rounded
from rbfbench.report.overview import by_problem
from rbfbench.report.summary import parse_score
from rbfbench.report.view import View
from rbfbench.report.vocabulary import score_words

_ROWS = 40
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
    _table(report.view)
    terminal.say("\n" + "\n".join(report.findings.answer))
    for warning in report.findings.warnings:
        terminal.warn(warning)
    terminal.say(f"\nResults are in {results.directory}", "bold")
    for name, content in _FILES.items():
        if (results.directory / name).exists():
            terminal.say(f"  {name:<12} {content}")


def _scores(view: View) -> dict[str, str]:
    """Titles by column. Several targets get one each: pooled, the largest hides the others."""
    problems = [list(cells.values()) for cells in view.problems.values()]
    judged = [
        metric(numbers) for metric in (view.usual_metric, view.metric) for numbers in problems
    ]
    columns = []
    for metric in dict.fromkeys(judged):
        score = parse_score(metric)
        both = [f"{rows}_{score.name}" for rows in ("train", "test")] if score else []
        columns += both if metric in both else [metric]
    titles = {name: score_words(name).replace("training", "train") for name in columns}
    targets = view.entries[0].data.targets
    if view.data_axes or len(targets) == 1:
        return titles
    return {
        own: f"{title} {target}" if own != name else title
        for target in targets
        for name, title in titles.items()
        if (own := view.for_target(0, name, target))
    }


def _table(view: View) -> None:
    summary, axes = view.summary, view.results.axes
    shown = summary.head(_ROWS)
    columns = {axis: shown[axis].map(label_cell) for axis in axes}
    for name in ("runs", "folds", "failed"):
        if name in shown and (name == "runs" or summary[name].any()):
            columns[name] = shown[name].map(cell)
    for name, title in _scores(view).items():
        if f"{name}_mean" in shown:
            columns[title] = by_problem(view, view.means_and_sds, name).head(_ROWS)
    # The size of a single model is said below, and is not the mean over its folds.
    for name in ("units", "seconds") if view.axes else ("seconds",):
        if f"{name}_mean" in shown and f"network.{name}" not in axes:
            columns.setdefault(name, shown[f"{name}_mean"].map(rounded))
    terminal.table(list(columns), zip(*columns.values(), strict=True))
    if len(summary) > _ROWS:
        terminal.say(f"... and {len(summary) - _ROWS:,} more in summary.csv")
