"""Measured and simulated outputs against time."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.held_out import MOST_DRAWN
from rbfbench.report import style
from rbfbench.report.dynamics import is_dynamic, run_words
from rbfbench.report.plots.panels import in_panels
from rbfbench.report.style import Plot
from rbfbench.report.view import View


def plots(view: View) -> Iterator[Plot]:
    """For each dynamic problem, the run of the model that the study chose."""
    parts: list[tuple[str, tuple[str, Floats, Floats]]] = []
    for title, cells in view.problems.items():
        numbers = [number for number in cells.values() if is_dynamic(view, number)]
        if not numbers or (best := view.results.best_among(numbers)) is None:
            continue
        number, record = int(best["combination"]), view.record(best["trial"])
        if record.held_out is None:
            continue
        rows = "test" if len(record.test_rows) else "training"
        method = view.describe(number, view.without(view.data_axes))
        heading = ", ".join(
            filter(None, [title, method, f"{run_words(view, number)} on {rows} rows"])
        )
        measured, simulated = (each[:MOST_DRAWN].T for each in record.held_out)
        targets = view.entries[number].data.targets
        parts += [(heading, each) for each in zip(targets, measured, simulated, strict=True)]
    caption = (
        f"Measured and simulated outputs against time, for at most the first {MOST_DRAWN:,} "
        "steps. Separate records follow one another."
    )
    return in_panels("simulation", caption, parts, _draw, columns=1, aspect=0.33, wide=True)


def _draw(axes: Any, part: tuple[str, Floats, Floats]) -> None:
    target, measured, simulated = part
    steps = np.arange(1, len(measured) + 1)
    axes.plot(steps, measured, color=style.GRAY, linewidth=1.4, alpha=0.6, label="measured")
    axes.plot(steps, simulated, color=style.color(0), linewidth=0.9, label="simulated")
    axes.set_xlabel("time step")
    axes.set_ylabel(style.plain(target, 30))
    axes.margins(x=0)
