"""Each input's importance and effect, for each target."""

from collections.abc import Iterator
from typing import Any

from rbfbench.report import influence, style
from rbfbench.report.best_run import BestRun
from rbfbench.report.influence import MOST_LEVELS, Effect, Importance
from rbfbench.report.plots.panels import first_few, in_panels, numbered
from rbfbench.report.predictions import ClassPredictions, Predictions
from rbfbench.report.style import MOST_SERIES, Plot, plain, wrapped
from rbfbench.report.vocabulary import MOST_TARGETS

_MOST_BARS = 15
_EFFECTS, _EFFECTS_OF_SEVERAL = 6, 4  # inputs, for one target and for each of several


def importances(found: Importance, caption: str) -> Iterator[Plot]:
    def draw(axes: Any, column: int) -> None:
        top = found.rises.iloc[:, column].nlargest(_MOST_BARS)
        axes.barh(range(len(top)), top)
        axes.set_yticks(range(len(top)), [plain(name, 24) for name in top.index])
        axes.tick_params("y", length=0)
        axes.locator_params("x", nbins=4)
        axes.set(xlabel=found.measures[column], ylim=(len(top) - 0.4, -0.6))

    bars = min(_MOST_BARS, len(found.rises))
    if bars < len(found.rises):
        caption += f" The {bars} most important are shown; the table has the others."
    panels = [(target, column) for column, target in enumerate(found.rises)]
    return in_panels("importance", caption, panels, draw, lines=4.5 + bars)


def effects(run: BestRun, found: Importance) -> Iterator[Plot]:
    """A figure for each target, with a panel for each of its most important inputs."""
    targets, note = first_few(run.predictions, MOST_TARGETS, "targets")
    most = _EFFECTS if len(targets) == 1 else _EFFECTS_OF_SEVERAL
    chosen = [found.rises[each.target].nlargest(most).index.tolist() for each in targets]
    curves = influence.effects(run, list(dict.fromkeys(name for own in chosen for name in own)))
    inputs = len(run.model.encoding.inputs)
    for index, (each, names) in enumerate(zip(targets, chosen, strict=True)):
        series, omitted = _series(each, index)
        relative = isinstance(each, Predictions) and each.relative
        categories = [name for name in names if _is_category(curves[name])]
        columns, aspect = 4 if len(names) == 4 else 3, 1.3 if categories else 0.85
        figure, panels = style.panels(len(names), columns, aspect, sharey=True)
        for axes, name in zip(panels, names, strict=True):
            _draw_effect(axes, curves[name], series)
            axes.set_xlabel(wrapped(axes, name))
            if axes.get_subplotspec().is_first_col():
                axes.set_ylabel(wrapped(axes, _quantity(each)))
        if relative:
            means = [mean for name in names for mean in curves[name].means[:, index]]
            style.scale_to(panels[0], means, span=3)
        if len(series) > 1:
            style.legend(figure)
        which = f"the {len(names)} most important inputs" if len(names) < inputs else "each input"
        caption = (
            f"The effect of {which} on {each.target}: the {'median' if relative else 'mean'} "
            "prediction when that input is set to a value and the others stay as they are. It "
            f"describes the model, and proves no cause.{omitted}{note}"
        )
        if any(run.sample[n].nunique() > MOST_LEVELS for n in categories):
            caption += f" A category shows its {MOST_LEVELS} most frequent levels."
        yield Plot(numbered("effects", index), caption, figure)


def _series(each: Predictions | ClassPredictions, index: int) -> tuple[dict[str, int], str]:
    """The columns of `Effect.means` to draw, by label, and a note of those left out."""
    if isinstance(each, Predictions):
        return {each.target: index}, ""
    if each.rare is not None:
        return {each.labels[each.rare]: each.rare}, ""
    labels, note = first_few(each.labels, MOST_SERIES, "classes")
    return {label: column for column, label in enumerate(labels)}, note


def _quantity(each: Predictions | ClassPredictions) -> str:
    if isinstance(each, Predictions):
        return each.target
    return "class score" if each.rare is None else f"score of {each.labels[each.rare]}"


def _is_category(effect: Effect) -> bool:
    return effect.values.dtype == object


def _draw_effect(axes: Any, effect: Effect, series: dict[str, int]) -> None:
    levels = _is_category(effect)
    x = range(len(effect.values)) if levels else effect.values
    for look, (label, column) in enumerate(series.items()):
        line_style = style.marked_line(look) if len(series) > 1 else style.line(look)
        if levels or len(x) <= MOST_LEVELS:
            line_style = (
                style.line(look) | style.marks(look) | ({"linestyle": ""} if levels else {})
            )
        axes.plot(x, effect.means[:, column], label=plain(label, 40), **line_style)
    if levels:
        axes.set_xticks(
            x,
            [plain(value, 20) for value in effect.values],
            rotation=60,
            ha="right",
            rotation_mode="anchor",
        )
        axes.set_xlim(-0.5, len(x) - 0.5)
    elif effect.logarithmic:
        style.log_scale(axes, "x")
    else:
        axes.locator_params("x", nbins=4)
