"""Figures over all trials: errors against settings, their spread, and the methods' ranks."""

import itertools
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib.ticker import MaxNLocator

from rbfbench.report import style
from rbfbench.report.style import MOST_PANELS, MOST_SERIES, Plot, plain
from rbfbench.report.view import Grid, View, is_number, words

if TYPE_CHECKING:
    from rbfbench.report.significance import Friedman

_MOST_DOTS = 30  # per combination; more runs are shown as a band
_MOST_BOXES = 24


def trimmed(grid: Grid, series: int = MOST_SERIES) -> tuple[Grid, str]:
    """As much as one figure can show, and what its caption must then say."""
    kept = {
        title: dict(itertools.islice(cells.items(), series))
        for title, cells in itertools.islice(grid.items(), MOST_PANELS)
    }
    shown, total = (sum(map(len, each.values())) for each in (kept, grid))
    return kept, f" Only {shown} of {total} combinations are shown." if shown < total else ""


def titled(grid: Grid, **layout: Any) -> tuple[Any, list[tuple[Any, dict[str, int]]]]:
    """A figure with a titled panel for each part of the grid."""
    figure, axes = style.panels(len(grid), columns=2 if len(grid) == 4 else 3, **layout)
    for panel, title in zip(axes, grid, strict=True):
        panel.set_title(plain(title))
    return figure, list(zip(axes, grid.values(), strict=True))


def draw_runs(
    axes: Any, view: View, points: dict[Any, int], metric: str, look: int, label: str
) -> list[float]:
    """The mean against x and each run beside it; `points` holds the combination at each x."""
    xs = sorted(points)
    runs = [view.scores(points[x], metric).to_numpy() for x in xs]
    means = [view.value(points[x], f"{metric}_mean") for x in xs]
    marks = style.marks(look) if len(xs) <= _MOST_DOTS else {}
    axes.plot(xs, means, label=label, **style.line(look) | marks)
    if max(map(len, runs)) <= _MOST_DOTS and marks:
        at = np.repeat(xs, list(map(len, runs)))
        axes.plot(at, np.concatenate(runs), ls="", ms=3.5, mfc="none", alpha=0.6, **marks)
    else:
        ends = [[view.value(points[x], f"{metric}_{e}") for x in xs] for e in ("best", "worst")]
        axes.fill_between(xs, *ends, color=style.color(look), alpha=0.15, linewidth=0)
    if all(isinstance(x, int) for x in xs):
        style.whole_ticks(axes.xaxis)
    return list(np.concatenate(runs))


def against_swept(view: View) -> Iterator[Plot]:
    if (swept := view.swept) is None:
        return
    others = view.without([*view.data_axes, swept])
    grid, cut = trimmed(view.problems, len(view.entries))
    figure, panels = titled(grid)
    for axes, cells in panels:
        series: dict[str, dict[Any, int]] = {}
        for number in cells.values():
            x = view.entries[number].labels[swept]
            if is_number(x) and swept not in view.entries[number].unused:
                series.setdefault(view.describe(number, others), {})[x] = number
            else:
                series[view.describe(number, [*others, swept])] = {None: number}
        if len(series) > MOST_SERIES:
            cut = f" Only the first {MOST_SERIES} of {len(series)} series are shown."
        metric, seen = view.metric(list(cells.values())), []
        for look, (label, points) in enumerate(itertools.islice(series.items(), MOST_SERIES)):
            if None in points:  # it has no place on this axis
                seen.append(view.value(points[None], f"{metric}_mean"))
                axes.axhline(seen[-1], label=plain(label), **style.line(look))
            else:
                seen += draw_runs(axes, view, points, metric, look, plain(label))
        axes.set(xlabel=plain(swept), ylabel=words(metric))
        style.scale_to(axes, seen)
        if (
            len(xs := sorted(filter(is_number, view.values(swept)))) < 3
            or 4 * np.median(xs) < xs[-1]
        ):
            style.scale_to(axes, xs, "x")
        if xs[0] == 0 and xs[-1] > 30 * xs[1] and len(xs) <= 8:  # such as penalties from 0
            axes.set_xscale("symlog", linthresh=xs[1])
            axes.set_xticks(xs, [f"{x:g}" for x in xs])
            axes.minorticks_off()
    style.legend(figure)
    caption = f"The score against {swept}: the mean, and each run or their range.{cut}"
    yield Plot("sweep", caption, figure)


def boxes(view: View) -> Iterator[Plot]:
    series = view.contenders or ([] if view.swept else view.without(view.data_axes))
    if not series:
        return
    grid, cut = trimmed(view.grid(series), _MOST_BOXES)
    labels = [plain(view.describe(number, series)) for number in next(iter(grid.values())).values()]
    height = max(1.2, 0.24 * len(labels))
    figure, panels = titled(grid, size=(3.2, height), gap=(0.4, 0.8))
    for axes, cells in panels:
        metric = view.metric(list(cells.values()))
        runs = [view.scores(number, metric).to_numpy() for number in cells.values()]
        _draw_boxes(axes, runs)
        leftmost = math.isclose(axes.get_position().x0, panels[0][0].get_position().x0)
        axes.set_yticks(range(len(runs)) if leftmost else [], labels if leftmost else [])
        axes.set(xlabel=words(metric), ylim=(len(runs) - 0.4, -0.6))
        axes.xaxis.set_major_locator(MaxNLocator(4))
        style.scale_to(axes, list(np.concatenate(runs)), "x")
    caption = f"The spread over trials: median, quartiles, and the whole range.{cut}"
    yield Plot("boxes", caption, figure)


def _draw_boxes(axes: Any, runs: list[np.ndarray]) -> None:
    """Three artists for the whole panel, where `boxplot` makes seven for each box."""
    rows = np.flatnonzero([len(values) for values in runs])
    if len(rows):
        low, q1, median, q3, high = np.transpose(
            [np.percentile(runs[row], (0, 25, 50, 75, 100)) for row in rows]
        )
        colors = [style.color(int(row)) for row in rows]
        axes.hlines(rows, low, high, colors=colors, linewidth=1)
        axes.hlines(rows, q1, q3, colors=colors, linewidth=9)
        axes.plot(median, rows, "D", ms=4, mfc="white", mec="black")


def against_parameters(view: View) -> Iterator[Plot]:
    if view.swept is not None and view.axes == [view.swept]:
        return  # the sweep's own figure says the same
    series = view.contenders or view.without([*view.data_axes, view.swept])
    grid, cut = trimmed(view.problems, len(view.entries))
    sizes = {n: view.value(n, "parameters_mean") for cells in grid.values() for n in cells.values()}
    if not any(len({sizes[n] for n in c.values() if sizes[n] > 0}) > 1 for c in grid.values()):
        return
    figure, panels = titled(grid)
    for axes, cells in panels:
        metric = view.metric(list(cells.values()))
        groups: dict[str, list[int]] = {}
        for number in cells.values():
            groups.setdefault(view.describe(number, series), []).append(number)
        if len(groups) > MOST_SERIES:
            groups = {"": list(cells.values())}
        means = {number: view.value(number, f"{metric}_mean") for number in cells.values()}
        for look, (label, numbers) in enumerate(groups.items()):
            x, y = [sizes[n] for n in numbers], [means[n] for n in numbers]
            axes.plot(x, y, ls="", label=plain(label), **style.marks(look))
        axes.set(xlabel="parameters", ylabel=words(metric))
        style.whole_ticks(axes.xaxis)
        style.scale_to(axes, list(means.values()))
        style.scale_to(axes, [sizes[number] for number in means], "x")
    style.legend(figure)
    yield Plot("parameters", f"The mean score against the mean number of parameters.{cut}", figure)


def critical_difference(test: "Friedman", methods: list[str]) -> Iterator[Plot]:
    count = len(methods)
    if count > _MOST_BOXES:
        return
    cliques, half = test.cliques(), math.ceil(count / 2)
    first = 0.5 * len(cliques) + 1
    figure, (axes,) = style.panels(size=(4.2, 0.22 * (first + half)))
    for place, index in enumerate(np.argsort(test.mean_ranks, kind="stable")):
        rank, left = test.mean_ranks[index], place < half
        depth = first + (place if left else count - 1 - place)
        edge = 1 - 0.03 * count if left else 1.03 * count
        axes.plot([rank, rank, edge], [0, depth, depth], color="black", lw=0.8, clip_on=False)
        text = f" {plain(methods[index])} ({rank:.2f}) "
        axes.text(edge, depth, text, ha="right" if left else "left", va="center")
    for level, span in enumerate(cliques, 1):
        axes.plot(span, [0.5 * level] * 2, color=style.color(1), lw=3, clip_on=False)
    reach = min(test.critical_difference, count - 1)
    axes.plot([1, 1 + reach], [-1.7] * 2, "|-", color="black", clip_on=False)
    axes.text(1, -2.1, f"critical difference {test.critical_difference:.2f}")
    axes.set(xlim=(1, count), ylim=(first + half, 0), yticks=[], xticks=range(1, count + 1))
    axes.xaxis.tick_top()
    axes.spines[["left", "bottom"]].set_visible(False)
    axes.spines["top"].set_visible(True)
    caption = (
        "Mean ranks over the data sets, the best on the left. A bar joins methods that Friedman's "
        "and Nemenyi's tests do not tell apart."
    )
    yield Plot("critical_difference", caption, figure)
