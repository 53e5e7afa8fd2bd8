"""Figures of a model against its data: predictions, residuals, confusion, and its shape."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from rbfbench.core import metrics
from rbfbench.core.arrays import Floats
from rbfbench.model.columns import Labels
from rbfbench.model.encoding import Number
from rbfbench.report import style
from rbfbench.report.fitted import Fitted, thinned
from rbfbench.report.style import MOST_PANELS, MOST_SERIES, Plot, plain

_DOTS: dict[str, Any] = {"ls": "", "marker": "o", "ms": 3, "mew": 0, "alpha": 0.55}
_MOST_LABELLED = 20  # classes


def predictions(fits: list[Fitted]) -> Iterator[Plot]:
    series = [
        (fit, name, actual.to_numpy(float), fit.predicted[:, column])
        for fit in fits
        if fit.model.encoding.classes is None
        for column, (name, actual) in enumerate(fit.actual.items())
    ][:MOST_PANELS]
    if not series:
        return
    figure, panels = style.panels(len(series), size=(2.6, 2.6), gap=(0.8, 0.95))
    for axes, (fit, name, actual, predicted) in zip(panels, series, strict=True):
        ends = actual.min(), actual.max()
        axes.plot(ends, ends, color=style.GRAY, lw=0.8)
        axes.plot(actual, predicted, **_DOTS)
        axes.set(xlabel=f"actual {plain(name)}", ylabel="predicted", title=_title(fit))
    yield Plot("predictions", "Predicted against actual values in the best run.", figure)


def residuals(fit: Fitted) -> Iterator[Plot]:
    names = list(fit.actual)[:4]
    figure, panels = style.panels(2 * len(names), columns=2)
    for column, name in enumerate(names):
        predicted = fit.predicted[:, column]
        errors = fit.actual[name].to_numpy(float) - predicted
        scatter, histogram = panels[2 * column : 2 * column + 2]
        scatter.axhline(0, color=style.GRAY, lw=0.8)
        scatter.plot(predicted, errors, **_DOTS)
        scatter.set(xlabel=f"predicted {plain(name)}", ylabel="actual − predicted")
        reach = np.abs(errors).max() or 1.0
        histogram.stairs(*np.histogram(errors, 25, (-reach, reach)), fill=True)
        histogram.set(xlabel="actual − predicted", ylabel="rows")
        histogram.locator_params("x", nbins=5)
    caption = f"Residuals on {fit.rows_are}. A pattern is something that the model has missed."
    yield Plot("residuals", caption, figure)


def confusion(fits: list[Fitted]) -> Iterator[Plot]:
    if not (fits := [fit for fit in fits if fit.model.encoding.classes]):
        return
    figure, panels = style.panels(len(fits), size=(2.8, 2.8), gap=(1.6, 1.6))
    for axes, fit in zip(panels, fits, strict=True):
        both = Labels.of(np.array([*fit.actual.iloc[:, 0], *fit.predicted[:, 0]], object))
        classes = len(both.levels)
        actual, predicted = both.codes.reshape(2, -1)
        counts = metrics.confusion(actual, predicted, classes)
        shares = counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=1, interpolation="nearest")
        axes.set(xlabel="predicted", ylabel="actual", title=_title(fit))
        if classes > _MOST_LABELLED:
            axes.set(xticks=[], yticks=[], xlabel=f"predicted, of {classes} classes")
            continue
        names = [plain(level, 18) for level in both.levels]
        slanted = {"rotation": 45, "ha": "right"} if max(map(len, names)) * classes > 30 else {}
        axes.set_xticks(range(classes), names, **slanted)
        axes.set_yticks(range(classes), names)
        size = min(9, 75 / classes)
        for row, column in zip(*np.nonzero(counts), strict=True):
            ink = "white" if shares[row, column] > 0.55 else "black"
            axes.text(column, row, counts[row, column], c=ink, size=size, ha="center", va="center")
    caption = "The confusion matrix of the best run: rows counted, shaded by share of their class."
    yield Plot("confusion", caption, figure)


def _title(fit: Fitted) -> str:
    rows = ", ".join(filter(None, [plain(fit.title, 24), fit.rows_are]))
    return "\n".join(filter(None, [plain(fit.method), rows]))


def numeric_inputs(fit: Fitted) -> list[Number]:
    """The inputs, if all of them are numbers that vary."""
    inputs = fit.model.encoding.inputs
    numbers = [each for each in inputs if isinstance(each, Number) and each.high > each.low]
    return numbers if len(numbers) == len(inputs) else []


def shape(fit: Fitted) -> Iterator[Plot]:
    """The model over the whole range of its one or two inputs."""
    inputs, encoding = numeric_inputs(fit), fit.model.encoding
    if encoding.classes is not None:
        if len(inputs) == 2:
            yield _regions(fit, inputs, encoding.classes.labels)
    elif len(inputs) == 1:
        yield _curve(fit, inputs[0])
    elif len(inputs) == 2:
        for target, name in enumerate(encoding.target_names[:4]):
            stem = f"surface_{target + 1}" if target else "surface"
            yield Plot(stem, f"The model's {name} over its two inputs.", model_surface(fit, target))


def _curve(fit: Fitted, x: Number) -> Plot:
    names = fit.model.encoding.target_names[:MOST_PANELS]
    figure, panels = style.panels(len(names), size=(4.2, 2.6))
    marks, rows = np.linspace(x.low, x.high, 500), thinned(fit.sample, 2000)
    curves = fit.model.predict(marks).reshape(len(marks), -1)
    for axes, name, curve in zip(panels, names, curves.T, strict=False):
        axes.plot(rows[x.name].astype(float), rows[name], label="data", c=style.GRAY, **_DOTS)
        axes.plot(marks, curve, label="model")
        axes.set(xlabel=plain(x.name), ylabel=plain(name))
    style.legend(figure)
    return Plot("curve", "The model and its data.", figure)


def _mesh(inputs: list[Number], steps: int) -> tuple[Floats, Floats, Floats]:
    x, y = np.meshgrid(*(np.linspace(each.low, each.high, steps) for each in inputs))
    return x, y, np.column_stack([x.ravel(), y.ravel()])


def surface(function: Callable[[Floats], Floats], inputs: list[Number], name: str) -> Figure:
    """`function` maps rows of the two inputs to heights."""
    x, y, points = _mesh(inputs, 41)
    z = function(points).reshape(x.shape)
    figure, (axes,) = style.panels(size=(3.8, 3.2), projection="3d")
    axes.plot_surface(x, y, z, cmap=style.COLORMAP, linewidth=0, antialiased=False)
    axes.set(xlabel=plain(inputs[0].name), ylabel=plain(inputs[1].name), zlabel=plain(name))
    axes.locator_params(nbins=4)
    axes.view_init(32, -62)
    return figure


def model_surface(fit: Fitted, target: int = 0) -> Figure:
    def heights(points: Floats) -> Floats:
        return fit.model.predict(points).reshape(len(points), -1)[:, target]

    return surface(heights, numeric_inputs(fit), fit.model.encoding.target_names[target])


def _regions(fit: Fitted, inputs: list[Number], labels: tuple[str, ...]) -> Plot:
    x, _, points = _mesh(inputs, 250)
    winners = fit.model.scores(points).argmax(axis=1).reshape(x.shape)
    figure, (axes,) = style.panels(size=(3.4, 3.4))
    colors = ListedColormap([style.color(index) for index in range(len(labels))])
    extent = [end for each in inputs for end in (each.low, each.high)]
    look = {"origin": "lower", "aspect": "auto", "alpha": 0.25, "interpolation": "nearest"}
    axes.imshow(winners, colors, vmin=-0.5, vmax=len(labels) - 0.5, extent=extent, **look)
    rows = thinned(fit.sample, 800)
    classes = Labels.of(rows[fit.model.encoding.target_names[0]]).positions(labels)
    for index, label in enumerate(labels):
        own = rows.loc[classes == index, [each.name for each in inputs]].to_numpy(float)
        axes.plot(*own.T, ls="", ms=3, mew=0, label=plain(label), **style.marks(index))
    axes.set(xlabel=plain(inputs[0].name), ylabel=plain(inputs[1].name))
    if len(labels) <= MOST_SERIES:
        style.legend(figure)
    return Plot("regions", "The model's decision regions, and the data.", figure)
