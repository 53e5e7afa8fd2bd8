"""A model of one or two numeric inputs, drawn over their whole range."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure

from rbfbench.core.arrays import Floats
from rbfbench.model.columns import Labels
from rbfbench.model.encoding import Number
from rbfbench.model.model import Model
from rbfbench.report import style
from rbfbench.report.best_run import BestRun
from rbfbench.report.plots.panels import first_few, in_panels, numbered
from rbfbench.report.predictions import subsample, subsample_note
from rbfbench.report.style import MOST_SERIES, Plot, plain
from rbfbench.report.vocabulary import MOST_TARGETS

_MOST_DOTS = 1000


def numeric_inputs(model: Model) -> list[Number]:
    """The inputs, if all of them are numbers that vary."""
    numbers = [each for each in model.encoding.numbers if each.high > each.low]
    return numbers if len(numbers) == len(model.encoding.inputs) else []


def plots(run: BestRun) -> Iterator[Plot]:
    inputs, encoding = numeric_inputs(run.model), run.model.encoding
    if encoding.classes is not None:
        if len(inputs) == 2:
            yield _regions(run, inputs, encoding.classes.labels)
    elif len(inputs) == 1:
        yield from _curves(run, inputs[0])
    elif len(inputs) == 2:
        names, note = first_few(encoding.target_names, MOST_TARGETS, "targets")
        for target, name in enumerate(names):
            caption = f"The model's {name} over its two inputs.{note}"
            yield Plot(numbered("surface", target), caption, model_surface(run.model, target))


def _curves(run: BestRun, x: Number) -> Iterator[Plot]:
    marks, rows = np.linspace(x.low, x.high, 500), subsample(run.sample, _MOST_DOTS)
    curves = run.model.predict(marks, warn=False).reshape(len(marks), -1)
    names = run.model.encoding.target_names

    def draw(axes: Any, target: int) -> None:
        actual = rows[names[target]]
        axes.plot(rows[x.name].astype(float), actual, label="data", c=style.GRAY, **style.DOTS)
        axes.plot(marks, curves[:, target], label="model")
        axes.set(xlabel=style.wrapped(axes, x.name), ylabel=style.wrapped(axes, names[target]))

    caption = f"The model and its data.{subsample_note(len(rows), run.data_rows)}"
    return in_panels("curve", caption, [("", target) for target in range(len(names))], draw)


def _mesh(inputs: list[Number], steps: int) -> tuple[Floats, Floats, Floats]:
    x, y = np.meshgrid(*(np.linspace(each.low, each.high, steps) for each in inputs))
    return x, y, np.column_stack([x.ravel(), y.ravel()])


def surface(function: Callable[[Floats], Floats], inputs: list[Number], name: str) -> Figure:
    """`function` maps rows of the two inputs to heights."""
    x, y, points = _mesh(inputs, 41)
    z = function(points).reshape(x.shape)
    figure, (axes,) = style.panels(subplot_kw={"projection": "3d"})
    axes.plot_surface(x, y, z, cmap=style.COLORMAP, linewidth=0, antialiased=False)
    labels = [plain(text, 24) for text in (inputs[0].name, inputs[1].name, name)]
    axes.set(xlabel=labels[0], ylabel=labels[1], zlabel=labels[2])
    axes.locator_params(nbins=4)
    axes.view_init(32, -62)
    # Layout engines do not see the labels of 3-D axes, so these get fixed margins.
    figure.set_layout_engine("none")
    axes.set_position((0, 0.1, 0.92, 0.9))
    return figure


def model_surface(model: Model, target: int = 0) -> Figure:
    def heights(points: Floats) -> Floats:
        return model.predict(points, warn=False).reshape(len(points), -1)[:, target]

    return surface(heights, numeric_inputs(model), model.encoding.target_names[target])


def _regions(run: BestRun, inputs: list[Number], labels: tuple[str, ...]) -> Plot:
    x, _, points = _mesh(inputs, 200)
    winners = run.model.outputs(points).argmax(axis=1).reshape(x.shape)
    figure, (axes,) = style.panels(aspect=0.95)
    colors = ListedColormap([style.color(index) for index in range(len(labels))])
    extent = [end for each in inputs for end in (each.low, each.high)]
    look = {"origin": "lower", "aspect": "auto", "alpha": 0.25, "interpolation": "nearest"}
    axes.imshow(winners, colors, vmin=-0.5, vmax=len(labels) - 0.5, extent=extent, **look)
    rows = subsample(run.sample, _MOST_DOTS)
    classes = Labels.of(rows[run.model.encoding.target_names[0]]).positions(labels)
    for index, label in enumerate(labels):
        own = rows.loc[classes == index, [each.name for each in inputs]].to_numpy(float)
        axes.plot(*own.T, ls="", ms=3, mew=0, label=plain(label, 40), **style.marks(index))
    axes.set(xlabel=style.wrapped(axes, inputs[0].name), ylabel=style.wrapped(axes, inputs[1].name))
    caption = (
        f"The model's decision regions, and the data.{subsample_note(len(rows), run.data_rows)}"
    )
    if len(labels) <= MOST_SERIES:
        style.legend(figure)
    else:
        caption += f" Its {len(labels)} classes are too many to name, and their colors repeat."
    return Plot("regions", caption, figure)
