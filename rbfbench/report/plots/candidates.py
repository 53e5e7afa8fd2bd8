"""What `network.basis: auto` chose among: its candidates, and the sizes of their blend."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rbfbench.report import style
from rbfbench.report.plots.panels import in_panels
from rbfbench.report.style import Plot
from rbfbench.results import Record
from rbfbench.training.selection import Selection


def plots(record: Record | None) -> Iterator[Plot]:
    """For the trial behind a saved model, with a panel for each target."""
    if record is None or record.model is None or not record.selections:
        return
    encoding = record.model.encoding
    measure = "root of the Brier score" if encoding.classes else "RMSE"
    panels = list(zip(encoding.target_names, record.selections, strict=True))
    caption = (
        f"The candidates that were tried for the saved model, and their {measure} on validation "
        "rows. It blends those with a filled mark, by the weights beside them."
    )
    lines = 4.5 + max(len(selection.candidates) for selection in record.selections)
    layout = {"columns": 1, "lines": lines, "wide": True}
    yield from in_panels("candidates", caption, panels, _draw_candidates, **layout)
    caption = f"The {measure} on validation rows at each size that was tried for the saved model."
    panels = [(name, selection) for name, selection in panels if len(selection.sizes) > 1]
    yield from in_panels("sizes", caption, panels, _draw_sizes)


def _draw_candidates(axes: Any, selection: Selection) -> None:
    tried = sorted(selection.candidates, key=lambda each: each.error)
    errors, weights = np.array([(each.error, each.weight) for each in tried]).T
    rows, used = np.arange(len(tried)), weights > 0
    axes.axvline(selection.error, color=style.GRAY, ls="--", lw=0.8, label="the saved model")
    axes.plot(errors[used], rows[used], "o", color=style.color(0), label="in the blend")
    axes.plot(errors[~used], rows[~used], "o", color=style.color(0), mfc="white", label="not used")
    for row in rows[used]:
        place = errors[row], row
        axes.annotate(f"{weights[row]:.2f}", place, (5, 0), textcoords="offset points", va="center")
    axes.set_yticks(
        rows, [f"{c.structure}" + f", {c.units:,} units" * bool(c.units) for c in tried]
    )
    axes.tick_params("y", length=0)
    axes.set(xlabel="validation error", ylim=(len(tried) - 0.4, -0.6))
    style.scale_to(axes, list(errors), "x", span=5)


def _draw_sizes(axes: Any, selection: Selection) -> None:
    units, errors = np.array(sorted(selection.sizes)).T
    axes.plot(units, errors, "o-", mfc="white", label="tried")
    axes.plot(selection.units, selection.error, "o", color=style.color(0), ms=7, label="saved")
    axes.set(xlabel="units", ylabel="validation error")
    style.whole_ticks(axes.xaxis, 5)
    style.scale_to(axes, list(units), "x", span=10)
    style.scale_to(axes, list(errors))
