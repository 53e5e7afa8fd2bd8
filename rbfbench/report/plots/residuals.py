"""Predictions of numbers against what was measured: parity, residuals, and errors over time."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter

from rbfbench.core.wording import percent
from rbfbench.model.uncertainty import LEVEL
from rbfbench.report import style
from rbfbench.report.plots.panels import in_panels
from rbfbench.report.predictions import Predictions, subsample, subsample_note
from rbfbench.report.style import Plot, wrapped

_MOST_DOTS = 2000
_MOST_BARS = 150  # more intervals would hide the dots
_WINDOWS = 10  # a running mean spans a tenth of the rows


def _dots(each: Predictions) -> np.ndarray:
    return subsample(np.arange(len(each.actual)), _MOST_DOTS)


def _note(targets: Sequence[Predictions]) -> str:
    return subsample_note(_MOST_DOTS, max((len(each.actual) for each in targets), default=0))


def parity(panels: Sequence[tuple[str, Predictions]], rows_name: str) -> Iterator[Plot]:
    """Predicted against actual values, in a panel for each (title, target)."""
    targets = [each for _, each in panels]

    def has_bars(each: Predictions) -> bool:
        return each.lower is not None and len(each.actual) <= _MOST_BARS

    def draw(axes: Any, each: Predictions) -> None:
        rows = _dots(each)
        actual, predicted = each.actual[rows], each.predicted[rows]
        ends = np.array([actual.min(), actual.max()])
        axes.plot(ends, ends, color=style.GRAY, lw=0.8)
        if not each.relative:
            axes.plot(actual, predicted, **style.DOTS)
        else:
            floor = ends[0] / 10
            below = predicted < floor
            axes.plot(actual[~below], predicted[~below], **style.DOTS)
            if below.any():
                label = "predicted lower still, or negative"
                axes.plot(actual[below], [floor] * below.sum(), "v", ms=3, label=label)
            axes.set(xscale="log", yscale="log")
            style.log_scale(axes, "x")
            style.log_scale(axes, "y")
        if has_bars(each):
            axes.set_ylim(axes.get_ylim())
            label = f"{percent(LEVEL)} interval"
            look = {"color": style.color(0), "lw": 0.6, "alpha": 0.4}
            axes.vlines(actual, each.lower, each.upper, label=label, **look)
        axes.set(xlabel=wrapped(axes, f"actual {each.target}"), ylabel="predicted")

    caption = f"Predicted against actual values on {rows_name}. A perfect model lies on the line."
    return in_panels("predictions", caption + _note(targets), panels, draw, columns=4, aspect=0.95)


def against_predicted(targets: Sequence[Predictions], rows_name: str) -> Iterator[Plot]:
    def draw(axes: Any, each: Predictions) -> None:
        rows = _dots(each)
        _draw_errors(axes, each, each.predicted[rows], rows)
        axes.set_xlabel(wrapped(axes, f"predicted {each.target}"))
        if each.relative:
            style.scale_to(axes, list(each.predicted[rows]), "x", span=1)

    caption = (
        f"The error (predicted less actual) on {rows_name}. A pattern is something that the model "
        f"has missed.{_note(targets)}"
    )
    return in_panels("residuals", caption, [("", each) for each in targets], draw, columns=4)


def over_time(targets: Sequence[Predictions], rows_name: str) -> Iterator[Plot]:
    def draw(axes: Any, part: tuple[Predictions, pd.Series]) -> None:
        each, order = part
        times, rows = order.to_numpy(), _dots(each)
        _draw_errors(axes, each, times[rows], rows)
        ordered = np.argsort(times, kind="stable")
        window = max(3, len(times) // _WINDOWS)
        running = pd.Series(each.errors[ordered]).rolling(window, 1, center=True).mean()
        axes.plot(times[ordered], running, color=style.color(1), label="running mean")
        axes.set_xlabel(wrapped(axes, order.name))
        if times.dtype.kind == "M":
            axes.xaxis.set_major_locator(locator := AutoDateLocator(minticks=3, maxticks=7))
            axes.xaxis.set_major_formatter(ConciseDateFormatter(locator))

    caption = (
        f"The error (predicted less actual) over time, on {rows_name}. A drift away from zero "
        f"means that the model is going out of date.{_note(targets)}"
    )
    orders = [(each, each.order) for each in targets if each.order is not None]
    panels = [(each.target, (each, order)) for each, order in orders if order.nunique() > 1]
    return in_panels("errors_over_time", caption, panels, draw, columns=1, aspect=0.3, wide=True)


def _draw_errors(axes: Any, each: Predictions, x: np.ndarray, rows: np.ndarray) -> None:
    axes.axhline(0, color=style.GRAY, lw=0.8)
    axes.plot(x, each.errors[rows], **style.DOTS)
    axes.set_ylabel(each.error_words)
