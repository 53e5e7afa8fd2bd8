"""Predictions of classes against the true ones: confusion, and precision against recall."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from rbfbench.core import metrics
from rbfbench.report import style
from rbfbench.report.plots.panels import in_panels
from rbfbench.report.predictions import ClassPredictions
from rbfbench.report.style import Plot, plain

_MOST_NAMED = 20  # classes


def confusion(panels: Sequence[tuple[str, ClassPredictions]], rows_name: str) -> Iterator[Plot]:
    """A confusion matrix for each (title, predictions)."""
    most = max((len(each.classes) for _, each in panels), default=0)
    caption = f"The confusion matrix on {rows_name}: rows counted, shaded by share of their class."
    if most > _MOST_NAMED:
        caption += f" With over {_MOST_NAMED} classes, names and counts are left out."
    layout = {"aspect": 0.9, "wide": most > 10, "columns": 2 if most > 5 else 3}
    return in_panels("confusion", caption, panels, _draw_confusion, **layout)


def _draw_confusion(axes: Any, each: ClassPredictions) -> None:
    classes = len(each.classes)
    counts = metrics.confusion(each.codes, each.scores.argmax(axis=1), classes)
    shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest", aspect="auto")
    axes.set(xlabel="predicted", ylabel="actual")
    if classes > _MOST_NAMED:
        axes.set(xticks=[], yticks=[], xlabel=f"predicted, of {classes} classes")
        return
    names = [plain(label, 18) for label in each.classes]
    crowded = (max(map(len, names)) + 1) * (classes + 1) > style.letters_across(axes)
    axes.set_xticks(range(classes), names, **{"rotation": 45, "ha": "right"} if crowded else {})
    axes.set_yticks(range(classes), names)
    size = "medium" if classes <= 6 else "small"
    for row, column in zip(*np.nonzero(counts), strict=True):
        ink = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], c=ink, size=size, ha="center", va="center")


def precision_recall(
    each: ClassPredictions, label: int, marked: Sequence[float], rows_name: str
) -> Plot:
    """For the class at position `label`, with a dot at each of the thresholds `marked`."""
    positive, name = each.codes == label, each.labels[label]
    thresholds, precision, recall = metrics.precision_recall(positive, each.scores[:, label])
    figure, (axes,) = style.panels()
    axes.step(np.append(0, recall), np.append(precision[0], precision), label="model")
    axes.axhline(positive.mean(), color=style.GRAY, ls="--", label="guessing")
    last = -1.0
    for threshold in marked:
        at = np.count_nonzero(thresholds >= threshold) - 1
        if at >= 0 and recall[at] > last + 0.08:  # closer ones would overlap
            last = recall[at]
            axes.plot(last, precision[at], "o", color=style.color(1))
            axes.annotate(
                f"{threshold:g}", (last, precision[at]), (3, 3), textcoords="offset points"
            )
    axes.set(xlim=(-0.02, 1.05), ylim=(0, 1.05), ylabel="precision: share of alarms that are right")
    axes.set_xlabel(style.wrapped(axes, f"recall: share of {name} that is caught"))
    style.legend(figure)
    caption = (
        f"Precision against recall for {name}, on {rows_name}. The numbers are thresholds: a lower "
        "one catches more, and raises more false alarms."
    )
    return Plot("precision_recall", caption, figure)
