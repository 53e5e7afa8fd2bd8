"""Searches as they went on: the best cost so far, and the share of runs that reached a target."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.progress import History
from rbfbench.core.wording import listed
from rbfbench.report import style
from rbfbench.report.plots.panels import in_panels, series_of
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import View

Effort = Literal["evaluations", "seconds"]

_MOST_RUNS = 50  # histories read per combination
_FEW_SERIES = 6  # more get a wide figure, and no bands, which would hide their curves
_STEPS = 120
_START = 0.1  # the frame holds each curve from this share of its effort on


@dataclass(frozen=True)
class _Histories:
    label: str
    look: int
    histories: list[History]  # with costs in the units of the tables' errors
    final_errors: list[float]  # training RMSEs; the last cost where there is none
    finished_share: float  # of its trials


def plots(view: View) -> Iterator[Plot]:
    axes = view.series_axes
    grid = view.grid(axes)
    labels = [view.describe(number, axes) for number in range(len(view.entries))]
    searched = [view.mean(n, "evaluations") > 1 for n in range(len(view.entries))]
    looks, note = series_of(labels)
    # Histories are read panel by panel, so that none is read for a panel that is not drawn.
    panels = [
        (title, numbers)
        for title, cells in grid.items()
        if (numbers := [n for n in cells.values() if searched[n] and labels[n] in looks])
        and any(_series(view, n, "", 0, most=1).histories for n in numbers)
    ]
    if not panels:
        return
    if any(len(view.finished(number)) > _MOST_RUNS for _, shown in panels for number in shown):
        note += f" From the first {_MOST_RUNS} trials of each."
    drawn = {labels[number] for _, numbers in panels for number in numbers}
    if others := [label for label in looks if label not in drawn]:
        note += f" Left out, with no search to show: {listed(others, len(looks))}."

    few = len(drawn) <= _FEW_SERIES

    def figures(
        name: str, caption: str, draw: Callable[[Any, list[_Histories]], None]
    ) -> Iterator[Plot]:
        def panel(axes: Any, numbers: list[int]) -> None:
            found = (_series(view, n, labels[n], looks[labels[n]]) for n in numbers)
            draw(axes, [series for series in found if series.histories])

        layout: dict[str, Any] = {} if few else {"wide": True, "columns": 2, "aspect": 0.6}
        return in_panels(name, caption + note, panels, panel, **layout)

    units = _units(view)
    efforts: dict[str, Effort] = {"convergence": "evaluations", "convergence_seconds": "seconds"}
    for name, effort in list(efforts.items())[: 1 + bool(view.compared_axes)]:
        caption = (
            f"Convergence against {effort}: the median{' and quartiles' * few} of the best cost "
            "so far, which is the training RMSE with any penalty added. Early costs may lie above "
            f"the frame.{units}"
        )
        yield from figures(name, caption, partial(_draw_convergence, effort=effort, bands=few))
    target = view.options.target
    if view.compared_axes or target is not None:
        what = "cost has reached the median final cost of all runs"
        if target is not None:
            what = (
                f"RMSE has reached {target:g}; with a penalty or several targets, a run may count "
                "as late as its end"
            )
        caption = f"The share of runs whose training {what}. A failed run never does."
        yield from figures("target", caption, partial(_draw_reaching, target=target))


def _units(view: View) -> str:
    """The end of a caption, where costs are not simply in the units of the tables."""
    several = any(len(entry.data.targets) > 1 for entry in view.entries)
    asked = (view.given(number, "dataset.transform") for number in range(len(view.entries)))
    transforms = any(value != "none" for values in asked for value in values)
    notes = {
        " Several targets count in the units of the largest.": several,
        " The cost of a transformed target is on that scale, standardized.": transforms,
    }
    return "".join(note for note, applies in notes.items() if applies)


def _series(view: View, number: int, label: str, look: int, most: int = _MOST_RUNS) -> _Histories:
    done = view.finished(number)
    records = [view.record(key) for key in done["trial"].head(most)]
    histories, finals = [], []
    for record in records:
        if record.model is not None and len(record.history):
            unit = view.error_unit(number, record.model)
            histories.append(History.of(record.history * (1, 1, unit)))
            finals.append(record.row.get("train_rmse", histories[-1].cost[-1]))
    share = len(done) / (len(done) + view.value(number, "failed"))
    return _Histories(label, look, histories, finals, share)


def costs_at(history: History, effort: Effort, marks: Floats) -> Floats:
    """The best cost so far at each mark. A run that has ended keeps its last."""
    rows = np.searchsorted(getattr(history, effort), marks, side="right") - 1
    return np.where(rows >= 0, history.cost[rows], np.inf)


def _draw_convergence(axes: Any, panel: list[_Histories], effort: Effort, bands: bool) -> None:
    ends = [max(getattr(run, effort)[-1] for run in series.histories) for series in panel]
    logarithmic = max(ends) > min(ends) / _START
    framed = []
    for series, end in zip(panel, ends, strict=True):
        begin = max(1e-6, min(getattr(run, effort)[0] for run in series.histories))
        if logarithmic:
            begin = max(begin, _START**2 * min(ends))
        space = np.geomspace if logarithmic else np.linspace
        marks = np.maximum(space(begin, max(begin, end), _STEPS), begin)
        costs = [costs_at(run, effort, marks) for run in series.histories]
        with np.errstate(invalid="ignore"):  # nothing is drawn until enough runs have a cost
            low, median, high = np.percentile(costs, (25, 50, 75), axis=0)
        axes.plot(marks, median, label=plain(series.label), **style.marked_line(series.look))
        framed += [median[-1], *median[np.isfinite(median) & (marks >= _START * end)][:1]]
        if bands:
            axes.fill_between(marks, low, high, color=style.color(series.look), alpha=0.12, lw=0)
            framed += [low[-1], high[-1]]
    axes.set(xlabel=effort, ylabel="best training cost")
    _fill_frame(axes, min(framed), max(framed))
    if logarithmic:
        style.log_scale(axes, "x")
    else:
        axes.set_xlim(0, max(ends))
        axes.locator_params("x", nbins=4)


def _fill_frame(axes: Any, low: float, high: float) -> None:
    """Random starts cost far more than anything later, and would flatten the curves."""
    if 0 < 3 * low < high:
        axes.set_ylim(low * (low / high) ** 0.05, high * (high / low) ** 0.1)
        style.log_scale(axes)
    elif high > low * (1 + 1e-6):
        axes.set_ylim(low - 0.05 * (high - low), high + 0.1 * (high - low))


def _draw_reaching(axes: Any, panel: list[_Histories], target: float | None) -> None:
    every = [run for series in panel for run in series.histories]
    goal = np.median([run.cost[-1] for run in every]) if target is None else target
    marks = np.linspace(0, max(run.evaluations[-1] for run in every), 2 * _STEPS)
    for series in panel:
        reached = [costs_at(run, "evaluations", marks) <= goal for run in series.histories]
        if target is not None:  # a cost only bounds the RMSE, which is known once a run has ended
            for row, run, error in zip(reached, series.histories, series.final_errors, strict=True):
                row |= (marks >= run.evaluations[-1]) & (error <= target)
        share = np.mean(reached, axis=0) * series.finished_share
        axes.plot(marks, share, label=plain(series.label), **style.marked_line(series.look))
    axes.set(xlabel="evaluations", ylabel=f"share of runs at {goal:.3g}", ylim=(-0.03, 1.03))
    axes.locator_params("x", nbins=4)
