"""The curves that training recorded, such as a network's growth or the choice of its size."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.progress import Curve
from rbfbench.report import style
from rbfbench.report.plots.layout import in_panels, series_of
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import View
from rbfbench.results import DataInfo

_MOST_MARKED = 20  # points of a curve


def plots(view: View) -> Iterator[Plot]:
    axes = view.series_axes
    labels = [view.describe(number, axes) for number in range(len(view.entries))]
    looks, note = series_of(labels)
    recorded = {
        number: view.record(best["trial"]).curves
        for number, label in enumerate(labels)
        if label in looks and (best := view.results.best(number)) is not None
    }
    for curve in dict.fromkeys(curve for own in recorded.values() for curve in own):
        having = {n: own[curve] for n, own in recorded.items() if len(own.get(curve, ())) > 1}
        panels = [
            (title, {labels[number]: having[number] for number in numbers})
            for title, cells in view.grid(axes).items()
            if (numbers := [number for number in cells.values() if number in having])
        ]
        units = _error_units([view.entries[n].data for n in having]) if curve.is_error else ""
        caption = f"{curve.capitalize()}, in the best run.{units}{note}"

        def draw(axes: Any, series: dict[str, Floats], curve: Curve = curve) -> None:
            _draw(axes, curve, series, looks)

        yield from in_panels(curve.replace(" ", "_"), caption, panels, draw)


def _draw(axes: Any, curve: Curve, series: dict[str, Floats], looks: dict[str, int]) -> None:
    for label, points in series.items():
        manner = style.marked_line(looks[label])
        if len(points) <= _MOST_MARKED:
            manner["markevery"] = None
        axes.plot(*points.T, label=plain(label), **manner)
    axes.set(xlabel=curve.x_label, ylabel=curve.y_label)
    for which, values in zip("xy", np.vstack(list(series.values())).T, strict=True):
        if (values == values.round()).all():
            style.whole_ticks(getattr(axes, f"{which}axis"), 5)
        else:
            style.scale_to(axes, list(values), which)


def _error_units(problems: list[DataInfo]) -> str:
    def units(data: DataInfo) -> str:
        if data.classification:
            return "shares of wrong classes"
        return "RMSEs, as in the tables" if len(data.targets) == 1 else "RMSEs of scaled targets"

    return f" Errors are {', or '.join(dict.fromkeys(map(units, problems)))}."
