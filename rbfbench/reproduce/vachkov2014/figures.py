"""Figures 8 to 16 of Vachkov et al. (2014), as far as a study holds what they show.

The paper's N = 8 is the study's largest size and its N = 4 the nearest smaller one. On any other
axis the figures take the first value. `report.figures: [vachkov]` draws them for any study.
"""

from collections.abc import Iterator

import numpy as np
from matplotlib.figure import Figure

from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.report import style
from rbfbench.report.best_run import best_run
from rbfbench.report.plots.shape import model_surface, numeric_inputs
from rbfbench.report.plots.sweeps import draw_runs
from rbfbench.report.style import Plot, plain
from rbfbench.report.view import View
from rbfbench.report.vocabulary import score_words

_NUMBERS = {"reduced": (8, 11, 12), "simplified": (14, 15, 16)}
_PAPER_AXES = ("network.variant", "network.units")


def sizes(view: View, variant: str) -> dict[int, int]:
    """The combination for each number of units."""
    found: dict[int, int] = {}
    others = view.without(_PAPER_AXES)
    first = None
    for number, entry in enumerate(view.entries):
        units = entry.settings.get("network.units")
        if entry.settings.get("network.variant") == variant and isinstance(units, int):
            first = view.label(number, others) if first is None else first
            if view.label(number, others) == first and len(view.finished(number)):
                found[units] = number
    return found


def plots(view: View) -> list[Plot]:
    """In the order of their numbers."""
    return sorted(_by_variant(view), key=lambda plot: plot.name)


def _by_variant(view: View) -> Iterator[Plot]:
    for variant, (errors, parameters, centers) in _NUMBERS.items():
        if not (points := sizes(view, variant)):
            continue
        largest = points[max(points)]
        where = view.label(largest, view.without(_PAPER_AXES))
        kind = f"{variant} network" + (f" ({where})" if where else "")
        figure, (axes,) = style.panels()
        metric = view.metric(list(points.values()))
        draw_runs(axes, view, points, metric, 0, "mean")
        axes.set(xlabel="units, N", ylabel=score_words(metric), ylim=(0, None))
        style.whole_ticks(axes.xaxis)
        yield _plot(errors, f"Each run and the mean against the size of the {kind}", figure)
        if (run := best_run(view, [largest])) is None or len(run.model.groups) > 1:
            continue
        model, best = run.model, _described(view, largest, kind)
        flat = len(numeric_inputs(model)) == 2 and model.encoding.classes is None
        if variant == "reduced" and flat:
            if smaller := [units for units in points if units < max(points)]:
                middle = points[min(smaller, key=lambda units: abs(units - 4))]
                if small := best_run(view, [middle]):
                    caption = f"The surface of {_described(view, middle, kind)}"
                    yield _plot(9, caption, model_surface(small.model))
            yield _plot(10, f"The surface of {best}", model_surface(model))
        yield _plot(parameters, f"Widths and weights of {best}", _parameters(model.network))
        if flat:
            yield _plot(centers, f"Centers of {best}; circles are one width", _centers(model))
        if variant == "reduced":
            yield from _convergence(view, largest, best)


def _plot(number: int, caption: str, figure: Figure) -> Plot:
    return Plot(f"figure{number:02}", f"Figure {number}. {caption}.", figure)


def _described(view: View, combination: int, kind: str) -> str:
    best = view.results.best(combination)
    assert best is not None
    error = f", RMSE {best['train_rmse']:.4f}" if "train_rmse" in best else ""
    return f"the best {kind} with N = {best['units']:.0f}{error}"


def _parameters(network: Network) -> Figure:
    figure, (axes,) = style.panels()
    units = np.arange(1, network.units + 1)
    axes.axhline(0, color="black", lw=0.8)
    if network.widths.size == 1:
        axes.bar(units, network.weights[:, 0], 0.6, color=style.color(1), label="weight")
        width = network.widths.item()
        axes.axhline(width, ls="--", label=f"common width, {width:.3f}")
    else:
        axes.bar(units - 0.2, network.widths[:, 0], 0.4, label="width")
        axes.bar(units + 0.2, network.weights[:, 0], 0.4, label="weight", hatch="///")
    axes.set(xlabel="unit", ylabel="value")
    style.whole_ticks(axes.xaxis, 9)
    style.legend(figure)
    return figure


def _centers(model: Model) -> Figure:
    network, inputs = model.network, numeric_inputs(model)
    scale, offset = np.array([[each.scale, each.offset] for each in inputs]).T
    centers = network.centers * scale + offset
    widths = np.broadcast_to(network.widths, centers.shape) * scale
    figure, (axes,) = style.panels(aspect=0.95)
    turn = np.linspace(0, 2 * np.pi, 60)[:, None]
    x, y = centers[:, 0] + widths[:, 0] * np.cos(turn), centers[:, 1] + widths[:, 1] * np.sin(turn)
    axes.plot(x, y, color=style.GRAY, lw=0.6, alpha=0.6)
    axes.plot(*centers.T, "o")
    low, high = np.array([[each.low, each.high] for each in inputs]).T
    for unit, center in enumerate(centers):
        # Units often share a spot, so the numbers of later ones move along.
        near = (np.abs(centers[:unit] - center) < 0.05 * (high - low)).all(axis=1).sum()
        axes.annotate(unit + 1, center, (3 + 8 * near, 3), textcoords="offset points")
    margin = 0.06 * (high - low)
    xlim, ylim = zip(low - margin, high + margin, strict=True)
    axes.set(xlim=xlim, ylim=ylim, xlabel=plain(inputs[0].name), ylabel=plain(inputs[1].name))
    return figure


def _convergence(view: View, combination: int, described: str) -> Iterator[Plot]:
    best = view.results.best(combination)
    if best is None or len(history := view.record(best["trial"]).history) < 2:
        return
    settings = view.entries[combination].settings | best.dropna().to_dict()
    particles = settings.get("optimizer.particles")
    steps, name = (particles, "iteration") if particles else (1, "evaluations")
    figure, (axes,) = style.panels()
    axes.step(history.evaluations / steps, history.cost, where="post")
    axes.set(xlabel=name, ylabel="best training RMSE")
    axes.locator_params("x", nbins=5)
    style.log_scale(axes)
    yield _plot(13, f"Convergence of {described}", figure)
