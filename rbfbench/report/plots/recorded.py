"""The curves that training recorded, such as a network's growth or the choice of its size."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from rbfbench.core.progress import Curve
from rbfbench.model.model import Model
from rbfbench.report import style
from rbfbench.report.plots.panels import in_panels, series_of
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import View, transforms_targets
from rbfbench.results import Record

_MOST_MARKED = 20  # points of a curve
# With the column that holds the x that was chosen.
_SHOWN = {
    Curve.GROWTH: "",
    Curve.VALIDATION_BY_UNITS: "chosen.units",
    Curve.VALIDATION_BY_PENALTY: "chosen.penalty",
}


def plots(view: View) -> Iterator[Plot]:
    """From the trial behind each saved model, with the value that it chose."""
    axes = view.series_axes
    labels = [view.describe(number, axes) for number in range(len(view.entries))]
    looks, note = series_of(labels)
    records = {n: view.saved_record(n) for n, label in enumerate(labels) if label in looks}
    for curve in _SHOWN:
        having = {n: r for n, r in records.items() if r and len(r.curves.get(curve, ())) > 1}
        if curve.is_error:  # classifiers record the share of wrong classes, but choose by scores
            having = {n: r for n, r in having.items() if not view.entries[n].data.classification}
        panels = [
            (title, {labels[number]: having[number] for number in numbers})
            for title, cells in view.grid(axes).items()
            if (numbers := [number for number in cells.values() if number in having])
        ]
        caption = f"{curve.capitalize()}, for the saved model."
        if curve.is_error:
            units = _error_units([record.model for record in having.values() if record.model])
            caption += f" A filled mark is the value that was chosen.{units}"
        draw = partial(_draw, curve=curve, looks=looks)
        yield from in_panels(curve.replace(" ", "_"), caption + note, panels, draw)


def _draw(axes: Any, series: dict[str, Record], curve: Curve, looks: dict[str, int]) -> None:
    for label, record in series.items():
        points, line_style = record.curves[curve], style.marked_line(looks[label])
        if len(points) <= _MOST_MARKED:
            line_style["markevery"] = None
        axes.plot(*points.T, label=plain(label), **line_style)
        if (chosen := record.row.get(_SHOWN[curve])) is not None:
            axes.plot(chosen, np.interp(chosen, *points.T), ms=7, **style.marks(looks[label]))
    axes.set(xlabel=curve.x_label, ylabel=curve.y_label)
    every = np.vstack([record.curves[curve] for record in series.values()])
    for which, values in zip("xy", every.T, strict=True):
        if (values == values.round()).all():
            style.whole_ticks(getattr(axes, f"{which}axis"), 5)
        if curve.is_error:
            style.scale_to(axes, list(values), which)


def _error_units(models: list[Model]) -> str:
    def kind(model: Model) -> str:
        if transforms_targets(model):
            return "RMSEs of transformed targets"
        return (
            "RMSEs, as in the tables" if model.encoding.outputs == 1 else "RMSEs of scaled targets"
        )

    return f" Errors are {', or '.join(dict.fromkeys(map(kind, models)))}."
