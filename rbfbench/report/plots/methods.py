"""Methods side by side: the spread of their scores, their sizes, and their ranks."""

import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from rbfbench.core.wording import listed
from rbfbench.report import style
from rbfbench.report.plots.panels import first_few, in_panels, series_of
from rbfbench.report.style import MOST_SERIES, Plot, plain
from rbfbench.report.view import View
from rbfbench.report.vocabulary import score_words

if TYPE_CHECKING:
    from rbfbench.report.significance import Friedman

_MOST_ROWS = 40  # of one panel


def boxes(view: View) -> Iterator[Plot]:
    series = view.compared_axes or ([] if view.numeric_axes else view.without(view.data_axes))
    if not series:
        return
    grid = view.grid(series)
    shown, note = first_few(next(iter(grid.values())).values(), _MOST_ROWS, "boxes")
    labels = [plain(view.describe(number, series), 40) for number in shown]

    def draw(axes: Any, cells: dict[str, int]) -> None:
        metric = view.metric(list(cells.values()))
        runs = [view.scores(number, metric).to_numpy() for number in cells.values()][: len(shown)]
        _draw_boxes(axes, runs)
        axes.set_yticks(range(len(runs)), labels)
        axes.tick_params("y", length=0, labelleft=axes.get_subplotspec().is_first_col())
        axes.set(xlabel=plain(score_words(metric)), ylim=(len(runs) - 0.4, -0.6))
        axes.xaxis.set_major_locator(MaxNLocator(4))
        style.scale_to(axes, list(np.concatenate(runs)), "x")

    caption = f"The spread over runs: median, quartiles, and the whole range.{note}"
    yield from in_panels("boxes", caption, list(grid.items()), draw, lines=4.5 + len(labels))


def _draw_boxes(axes: Any, runs: list[np.ndarray]) -> None:
    """Three artists for the whole panel, where `boxplot` makes seven for each box."""
    rows = np.flatnonzero([len(values) for values in runs])
    if len(rows):
        low, q1, median, q3, high = np.transpose(
            [np.percentile(runs[row], (0, 25, 50, 75, 100)) for row in rows]
        )
        colors = [style.color(int(row)) for row in rows]
        axes.hlines(rows, low, high, colors=colors, linewidth=1)
        axes.hlines(rows, q1, q3, colors=colors, linewidth=7)
        axes.plot(median, rows, "D", ms=3.5, mfc="white", mec="black")


def against_parameters(view: View) -> Iterator[Plot]:
    """Where sizes differ on one problem, and no sweep's figure shows it already."""
    grid = view.grid(view.without([*view.data_axes, *view.conditions]))
    numbers = range(len(view.entries))
    sizes = {n: size for n in numbers if (size := view.mean(n, "parameters")) > 0}
    varies = any(len({sizes[n] for n in c.values() if n in sizes}) > 1 for c in grid.values())
    if not varies or view.axes == view.numeric_axes[:1]:
        return
    series = view.compared_axes or view.without(
        [*view.data_axes, *view.conditions, *view.numeric_axes[:1]]
    )
    labels = {number: view.describe(number, series) for number in sizes}
    if len(set(labels.values())) > MOST_SERIES:
        labels = dict.fromkeys(labels, "")
    looks = series_of(view.describe(number, series) for number in numbers)[0]

    def draw(axes: Any, cells: dict[str, int]) -> None:
        metric = view.metric(list(cells.values()))
        means = {n: view.mean(n, metric) for n in cells.values() if n in sizes}
        for label in dict.fromkeys(labels[number] for number in means):
            own = [number for number in means if labels[number] == label]
            x, y = [sizes[n] for n in own], [means[n] for n in own]
            axes.plot(x, y, ls="", label=plain(label), **style.marks(looks.get(label, 0)))
        axes.set(xlabel="parameters", ylabel=plain(score_words(metric)))
        style.whole_ticks(axes.xaxis, 5)
        style.scale_to(axes, list(means.values()))
        style.scale_to(axes, [sizes[number] for number in means], "x")

    caption = "The mean score against the mean number of parameters."
    if others := dict.fromkeys(view.describe(n, series) for n in numbers if n not in sizes):
        caption += f" Left out, with no count of parameters: {listed(others)}."
    yield from in_panels("parameters", caption, list(grid.items()), draw)


def critical_difference(test: "Friedman", methods: list[str]) -> Plot:
    """Demšar's diagram of mean ranks."""
    count, cliques = len(methods), test.cliques()
    half, start = math.ceil(count / 2), 0.5 * len(cliques) + 1
    texts = [f" {plain(m, 40)} ({r:.2f}) " for m, r in zip(methods, test.mean_ranks, strict=True)]
    wide = count > 8 or max(map(len, texts)) > 20
    figure, (axes,) = style.panels(lines=start + half + 4, wide=wide)
    for place, index in enumerate(np.argsort(test.mean_ranks, kind="stable")):
        rank, left = test.mean_ranks[index], place < half
        depth = start + (place if left else count - 1 - place)
        edge = 1 - 0.03 * count if left else 1.03 * count
        axes.plot([rank, rank, edge], [0, depth, depth], color="black", lw=0.8, clip_on=False)
        axes.text(edge, depth, texts[index], ha="right" if left else "left", va="center")
    for level, span in enumerate(cliques, 1):
        axes.plot(span, [0.5 * level] * 2, color=style.color(1), lw=3, clip_on=False)
    reach = min(test.critical_difference, count - 1)
    axes.plot([1, 1 + reach], [-1.9] * 2, "|-", color="black", clip_on=False)
    axes.text(1, -2.4, f"critical difference {test.critical_difference:.2f}")
    ticks = range(1, count + 1, 1 + count // 20)
    axes.set(xlim=(1, count), ylim=(start + half - 0.5, -3.3), yticks=[], xticks=ticks)
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set(visible=True, position=("data", 0))
    caption = (
        "Mean ranks over the data sets, the best on the left. A bar joins methods that Friedman's "
        "and Nemenyi's tests do not tell apart."
    )
    return Plot("critical_difference", caption, figure)
