"""The score against swept numbers: curves for one, and heat maps for two."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.colors import LogNorm, Normalize
from matplotlib.ticker import FuncFormatter

from rbfbench.core.wording import listed
from rbfbench.report import style
from rbfbench.report.formatting import same_precision
from rbfbench.report.plots.panels import in_panels, series_of
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import View, is_number
from rbfbench.report.vocabulary import score_words

_MOST_DOTS = 30  # runs at one value, or values on one curve
_FEW_SERIES = 3  # with more, the dots of single runs would hide the curves
_MOST_TICKS, _MOST_CELLS = 6, 10  # along a curve, and along a side of a heat map


def draw_runs(
    axes: Any, view: View, points: dict[Any, int], metric: str, look: int, label: str
) -> list[float]:
    """Draw the mean against x, and each run or their range. Returns the scores drawn.

    `points` holds the combination at each x.
    """
    xs = sorted(points)
    runs = [view.scores(points[x], metric).to_numpy() for x in xs]
    _draw_means(axes, view, points, metric, look, label)
    if max(len(xs), *map(len, runs)) <= _MOST_DOTS:
        at = np.repeat(xs, list(map(len, runs)))
        dots = {"ls": "", "ms": 3, "mew": 0.6, "mfc": "none", "alpha": 0.6}
        axes.plot(at, np.concatenate(runs), **dots, **style.marks(look))
    else:
        ends = [[view.value(points[x], f"{metric}_{e}") for x in xs] for e in ("best", "worst")]
        axes.fill_between(xs, *ends, color=style.color(look), alpha=0.15, linewidth=0)
    return list(np.concatenate(runs))


def _draw_means(
    axes: Any, view: View, points: dict[Any, int], metric: str, look: int, label: str
) -> list[float]:
    xs = sorted(points)
    means = [view.mean(points[x], metric) for x in xs]
    few = len(xs) <= _MOST_DOTS
    line_style = style.line(look) | style.marks(look) if few else style.marked_line(look)
    axes.plot(xs, means, label=label, **line_style)
    return means


def _draw_deviations(
    axes: Any, view: View, points: dict[Any, int], metric: str, look: int, label: str
) -> list[float]:
    means = np.array(_draw_means(axes, view, points, metric, look, label))
    sds = np.array([view.value(points[x], f"{metric}_sd") for x in sorted(points)])
    axes.vlines(sorted(points), means - sds, means + sds, style.color(look), lw=0.7, alpha=0.6)
    return list(means)


def curves(view: View) -> Iterator[Plot]:
    """A curve for each value of the labelled axes, or else of a second number."""
    if not view.numeric_axes:
        return
    swept, *numbers = view.numeric_axes
    others = view.without([*view.data_axes, *view.numeric_axes]) or numbers[:1]

    def place(number: int) -> tuple[str, Any]:
        """Its series and its x. One that has no place on the axis is a level line, at None."""
        entry = view.entries[number]
        if is_number(x := entry.labels[swept]) and swept not in entry.unused:
            return view.describe(number, others), x
        return view.describe(number, [*others, swept]), None

    looks, note = series_of(place(number)[0] for number in range(len(view.entries)))
    draw_curve = draw_runs if len(looks) <= _FEW_SERIES else _draw_deviations
    every_score: list[float] = []  # the panels of one problem share their scale

    def draw(axes: Any, cells: dict[str, int]) -> None:
        series: dict[str, dict[Any, int]] = {}
        for number in cells.values():
            label, x = place(number)
            if label in looks:
                series.setdefault(label, {})[x] = number
        metric, seen = view.metric(list(cells.values())), []
        for label, points in series.items():
            if None in points:
                seen.append(view.mean(points[None], metric))
                axes.axhline(seen[-1], label=plain(label), **style.line(looks[label]))
            else:
                seen += draw_curve(axes, view, points, metric, looks[label], plain(label))
        axes.set(xlabel=plain(view.words[swept]), ylabel=plain(score_words(metric)))
        if view.data_axes:
            style.scale_to(axes, seen)
        else:
            every_score.extend(seen)
        _scale_x(axes, _numbers(view, swept))

    what = "each run or their range" if draw_curve is draw_runs else "the standard deviation"
    caption = f"The score against {view.words[swept]}: the mean, and {what}.{note}"
    grid = list(view.grid([swept, *others]).items())
    for plot in in_panels("sweep", caption, grid, draw, sharey=not view.data_axes):
        style.scale_to(plot.figure.axes[0], every_score)
        yield plot


def _numbers(view: View, axis: str) -> list[float]:
    return sorted(filter(is_number, view.values(axis)))


def _scale_x(axes: Any, xs: list[float]) -> None:
    """Linear or logarithmic, whichever spaces the values more evenly."""
    positive = np.array([x for x in xs if x > 0], float)
    if xs[0] >= 0 and len(positive) > 1 and positive[-1] > 5 * positive[0]:
        steps, ratios = np.diff(xs), np.diff(np.log(positive))
        if ratios.max() / ratios.mean() < steps.max() / steps.mean():
            if xs[0] == 0:  # such as penalties from 0
                axes.set_xscale("symlog", linthresh=positive[0])
            else:
                style.log_scale(axes, "x")
            shown = xs[:: -(-len(xs) // _MOST_TICKS)]
            axes.set_xticks(shown, map(style.tick_label, shown))
            axes.minorticks_off()
            return
    if all(isinstance(x, int) for x in xs):
        style.whole_ticks(axes.xaxis, 6)


def heat_maps(view: View) -> Iterator[Plot]:
    """The two numbers with the most values, in a panel for each value of the other axes."""
    if len(view.numeric_axes) < 2:
        return
    across, up = view.numeric_axes[:2]
    xs, ys = _numbers(view, across), _numbers(view, up)
    problem_of = {
        n: list(cells.values()) for cells in view.problems.values() for n in cells.values()
    }

    def draw(axes: Any, cells: dict[str, int]) -> None:
        problem = problem_of[next(iter(cells.values()))]  # they share one color scale
        metric, means = view.metric(problem), np.full((len(ys), len(xs)), np.nan)
        for number in cells.values():
            x, y = (view.entries[number].labels[axis] for axis in (across, up))
            if is_number(x) and is_number(y):
                means[ys.index(float(y)), xs.index(float(x))] = view.mean(number, metric)
        scale = _color_scale(np.array([view.mean(n, metric) for n in problem]))
        image = axes.imshow(means, origin="lower", aspect="auto", norm=scale)
        bar = axes.figure.colorbar(image, ax=axes, label=plain(score_words(metric)))
        bar.formatter = FuncFormatter(lambda value, _: style.tick_label(value))
        bar.minorticks_off()
        for axis, values in ((axes.xaxis, xs), (axes.yaxis, ys)):
            step = -(-len(values) // _MOST_CELLS)
            axis.set_ticks(range(0, len(values), step), map(style.tick_label, values[::step]))
        axes.set(xlabel=plain(view.words[across]), ylabel=plain(view.words[up]))
        if 6 * len(xs) <= style.letters_across(axes) and len(ys) <= _MOST_CELLS:
            texts = np.reshape(same_precision(means.ravel(), digits=3), means.shape)
            for row, column in np.argwhere(np.isfinite(means)):
                ink = "black" if scale(means[row, column]) > 0.55 else "white"
                text = texts[row, column]
                axes.text(column, row, text, c=ink, size="small", ha="center", va="center")

    caption = f"The mean score against {view.words[across]} and {view.words[up]}."
    if words := [v for axis in (across, up) for v in view.values(axis) if not is_number(v)]:
        caption += f" Values that are no numbers ({listed(words)}) are in the tables."
    if view.summary["failed"].any():
        caption += " A blank cell has no finished trial."
    grid = list(view.grid([across, up]).items())
    yield from in_panels("heat_map", caption, grid, draw, columns=2, aspect=0.7)


def _color_scale(means: np.ndarray) -> Normalize:
    finite = means[np.isfinite(means)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    return LogNorm(low, high) if 0 < 30 * low < high else Normalize(low, high)
