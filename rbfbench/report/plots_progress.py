"""Figures of training as it went on: convergence, targets reached, and each method's own curves."""

from collections.abc import Iterator

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.report import style
from rbfbench.report.plots_study import titled, trimmed
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import Grid, View
from rbfbench.results import DataInfo, Record

_MOST_RUNS = 50  # histories read per combination
_STEPS = 120
_COLUMNS = {"evaluations": 0, "seconds": 1}


def plots(view: View) -> Iterator[Plot]:
    series = view.contenders or view.without(view.data_axes)
    grid, cut = trimmed(view.grid(series))
    grid = {title: {view.describe(n, series): n for n in c.values()} for title, c in grid.items()}
    yield from _curves(view, grid, cut)
    histories = {n: _histories(view, n) for cells in grid.values() for n in cells.values()}
    grid = {
        title: cells for title, cells in grid.items() if any(map(histories.get, cells.values()))
    }
    if not grid:
        return
    if any(len(view.finished(number)) > _MOST_RUNS for number in histories):
        cut += f" From the first {_MOST_RUNS} trials of each."
    yield _convergence(grid, histories, "evaluations", cut)
    target = view.options.get("target")
    if view.contenders:
        yield _convergence(grid, histories, "seconds", cut)
    if target is not None:
        histories = {n: _with_final_errors(view, n, runs) for n, runs in histories.items()}
    if view.contenders or target is not None:
        yield _reaching(view, grid, histories, target, cut)


def _histories(view: View, combination: int) -> list[Floats]:
    """With costs in the units of the tables' errors."""
    return [
        record.history * (1, 1, view.error_unit(combination, record.model))
        for record in _searches(view, combination)
    ]


def _searches(view: View, combination: int) -> list[Record]:
    done = view.finished(combination).head(_MOST_RUNS)
    searched = done["trial"][done["evaluations"] > 1] if len(done) else []
    return [record for key in searched if len((record := view.record(key)).history)]


def _with_final_errors(view: View, combination: int, histories: list[Floats]) -> list[Floats]:
    """A cost is only a bound on the training RMSE, which is known once the run has ended."""
    return [
        np.vstack([history, [*history[-1, :2], record.row.get("train_rmse", history[-1, 2])]])
        for history, record in zip(histories, _searches(view, combination), strict=True)
    ]


def costs_at(history: Floats, column: int, marks: Floats) -> Floats:
    """The best cost so far at each mark. A run that has ended keeps its last."""
    rows = np.searchsorted(history[:, column], marks, side="right") - 1
    return np.where(rows >= 0, history[rows, 2], np.inf)


def _marks(runs: list[Floats], column: int) -> Floats:
    """From when every run has a cost until the last one ends."""
    first = max(max(run[0, column] for run in runs), 1e-6)
    marks = np.geomspace(first, max(first, *(run[-1, column] for run in runs)), _STEPS)
    return np.maximum(marks, first)


def _convergence(grid: Grid, histories: dict[int, list[Floats]], x: str, cut: str) -> Plot:
    figure, panels = titled(grid)
    for axes, cells in panels:
        seen = []
        for look, (label, number) in enumerate(cells.items()):
            if runs := histories[number]:
                marks = _marks(runs, _COLUMNS[x])
                costs = [costs_at(run, _COLUMNS[x], marks) for run in runs]
                low, median, high = np.percentile(costs, (25, 50, 75), axis=0)
                axes.plot(marks, median, label=plain(label), **style.line(look))
                axes.fill_between(marks, low, high, color=style.color(look), alpha=0.15, lw=0)
                seen += [low[-1], high[0]]
        axes.set(xlabel=x, ylabel="best training cost")
        style.log_scale(axes, "x")
        style.scale_to(axes, seen, span=3)
    style.legend(figure)
    caption = (
        f"Convergence against {x}: the median and quartiles of the best cost so far, which is the "
        f"training RMSE with any penalty added; several targets count in the largest's units.{cut}"
    )
    return Plot("convergence" if x == "evaluations" else "convergence_seconds", caption, figure)


def _reaching(
    view: View, grid: Grid, histories: dict[int, list[Floats]], target: float | None, cut: str
) -> Plot:
    figure, panels = titled(grid)
    for axes, cells in panels:
        every = [run for number in cells.values() for run in histories[number]]
        goal = np.median([run[-1, 2] for run in every]) if target is None else target
        marks = np.linspace(0, max(run[-1, 0] for run in every), 2 * _STEPS)
        for look, (label, number) in enumerate(cells.items()):
            if runs := histories[number]:
                done, failed = len(view.finished(number)), view.value(number, "failed")
                reached = np.mean([costs_at(run, 0, marks) <= goal for run in runs], axis=0)
                share = reached * done / (done + failed)
                axes.step(marks, share, where="post", label=plain(label), **style.line(look))
        axes.set(xlabel="evaluations", ylabel=f"share of runs at {goal:.3g}", ylim=(-0.03, 1.03))
        axes.locator_params("x", nbins=5)
    style.legend(figure)
    what = (
        "cost has reached the median final cost of all runs"
        if target is None
        else "RMSE has reached report.target; with a penalty or several targets, a run may count "
        "as late as its end"
    )
    caption = f"The share of runs whose training {what}. A failed run never does.{cut}"
    return Plot("target", caption, figure)


def _curves(view: View, grid: Grid, cut: str) -> Iterator[Plot]:
    """What placements and the choice of size recorded, named `<y> against <x>`."""
    curves = {
        number: view.record(best["trial"]).curves
        for cells in grid.values()
        for number in cells.values()
        if (best := view.results.best(number)) is not None
    }
    for name in dict.fromkeys(name for own in curves.values() for name in own):
        having = {number for number, own in curves.items() if len(own.get(name, ()))}
        shown = {title: cells for title, cells in grid.items() if having & set(cells.values())}
        if not shown:
            continue
        figure, panels = titled(shown)
        y_label, _, x_label = name.partition(" against ")
        for axes, cells in panels:
            for look, (label, number) in enumerate(cells.items()):
                if number in having:
                    x, y = curves[number][name].T
                    marks = style.marks(look) if len(x) <= 20 else {}
                    axes.plot(x, y, label=plain(label), **style.line(look) | marks)
            axes.set(xlabel=plain(x_label), ylabel=plain(y_label))
            for which, column in (("x", 0), ("y", 1)):
                values = np.concatenate([line.get_xydata()[:, column] for line in axes.lines])
                if (values == values.round()).all():
                    style.whole_ticks(getattr(axes, f"{which}axis"))
                else:
                    style.scale_to(axes, list(values), which)
        style.legend(figure)
        stem = "".join(character if character.isalnum() else "_" for character in name)
        units = _error_units(view, having) if "error" in y_label else ""
        yield Plot(stem, f"{name[0].upper()}{name[1:]}, in the best run.{units}{cut}", figure)


def _error_units(view: View, combinations: set[int]) -> str:
    def units(data: DataInfo) -> str:
        if data.classification:
            return "shares of wrong classes"
        return "RMSEs, as in the tables" if len(data.targets) == 1 else "RMSEs of scaled targets"

    kinds = dict.fromkeys(units(view.entries[number].data) for number in sorted(combinations))
    return f" Errors are {', or '.join(kinds)}."
