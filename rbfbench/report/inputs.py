"""What each input does for a model: its importance, and its effect."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.model.columns import Labels
from rbfbench.model.encoding import Category, Number
from rbfbench.model.model import Model
from rbfbench.report import style
from rbfbench.report.fitted import Fitted, thinned
from rbfbench.report.style import MOST_SERIES, Plot, plain
from rbfbench.report.tables import Table

MOST_INPUTS = 100
_ROWS, _EFFECT_ROWS, _STEPS = 1000, 100, 25
_MOST_BARS, _MOST_EFFECTS, _MOST_LEVELS = 20, 9, 10


def importance(fit: Fitted) -> Table:
    """How far the error rises when one input's values are shuffled among the rows."""
    rng = np.random.default_rng(0)
    encoding = fit.model.encoding
    losses = []  # a row per shuffled copy of the rows; the unshuffled loss, then one per input
    for model, part in fit.parts:
        rows = thinned(part, _ROWS // len(fit.parts))
        copies = max(1, _ROWS // (len(rows) * len(fit.parts)))
        x = np.tile(model.encoding.encode(rows), (copies, 1))
        actual = pd.concat([rows[encoding.target_names]] * copies)
        y = model.encoding.encode_targets({name: v.to_numpy() for name, v in actual.items()})
        own, start = [_loss(fit, model, x, y)], 0
        for column in model.encoding.inputs:
            shuffled, block = x.copy(), slice(start, start + column.width)
            shuffled[:, block] = x[rng.permutation(len(x)), block]
            own.append(_loss(fit, model, shuffled, y))
            start = block.stop
        losses.append(own)
    mean = np.mean(losses, axis=0)
    rmse = "RMSE" if len(encoding.targets) == 1 else "standardized RMSE"
    error, measure = (mean, "error rate") if encoding.classes else (np.sqrt(mean), rmse)
    frame = pd.DataFrame(
        {"input": encoding.input_names, f"rise in {measure}": error[1:] - error[0]}
    )
    caption = (
        f"Each input's importance: how far the {measure} on {fit.rows_are} rises when its values "
        "are shuffled. Inputs that move together share their importance."
    )
    return Table("importance", caption, frame.sort_values(frame.columns[1], ascending=False))


def _loss(fit: Fitted, model: Model, x: Floats, y: Floats) -> float:
    outputs = model.network.predict(x)
    if model.encoding.classes:
        return 1 - y[np.arange(len(y)), outputs.argmax(axis=1)].mean()
    errors = model.encoding.decode(outputs) - model.encoding.decode(y)
    return np.mean((errors / _units(fit)) ** 2)


def _units(fit: Fitted) -> Floats:
    """Several targets share a figure in standard deviations, so that none drowns the others."""
    targets = fit.sample[fit.model.encoding.target_names].to_numpy(float)
    deviations = targets.std(axis=0)
    return np.where((deviations > 0) & (len(deviations) > 1), deviations, 1.0)


def plots(fit: Fitted, ranked: Table) -> Iterator[Plot]:
    top = ranked.frame.head(_MOST_BARS)
    figure, (axes,) = style.panels(size=(3.4, max(1.0, 0.22 * len(top))))
    axes.barh(range(len(top)), top.iloc[:, 1])
    axes.set_yticks(range(len(top)), map(plain, top["input"]))
    axes.set(xlabel=top.columns[1], ylim=(len(top) - 0.4, -0.6))
    yield Plot("importance", ranked.caption, figure)

    encoding = fit.model.encoding
    by_name = {column.name: column for column in encoding.inputs}
    columns = [by_name[name] for name in top["input"].head(_MOST_EFFECTS)]
    names = encoding.classes.labels if encoding.classes else encoding.target_names
    several = "class score" if encoding.classes else "standard deviations"
    ylabel = plain(names[0]) if len(encoding.targets) == 1 else several
    figure, panels = style.panels(len(columns), size=(2.4, 1.8), gap=(0.7, 0.95))
    for axes, column in zip(panels, columns, strict=True):
        values, means = effect(fit, column)
        if len(encoding.targets) > 1:
            means = (means - fit.sample[list(names)].mean().to_numpy()) / _units(fit)
        text = isinstance(column, Category)
        for look, (name, mean) in enumerate(zip(names[:MOST_SERIES], means.T, strict=False)):
            manner = style.marks(look) | {"ls": ""} if text else style.line(look)
            axes.plot(range(len(values)) if text else values, mean, label=plain(name), **manner)
        if text:
            axes.set_xticks(range(len(values)), [plain(v, 8) for v in values], rotation=45)
        axes.set_xlabel(plain(column.name))
    ends = [axes.get_ylim() for axes in panels]
    for index, axes in enumerate(panels):
        axes.set(ylim=(np.min(ends), np.max(ends)), ylabel="" if index % 3 else ylabel)
    if len(names) > 1:
        style.legend(figure)
    caption = (
        "The effect of the most important inputs: the mean prediction when one input is set to a "
        "value and the others stay as they are. It describes the model, and proves no cause."
    )
    yield Plot("effects", caption, figure)


def effect(fit: Fitted, column: Number | Category) -> tuple[np.ndarray, Floats]:
    """Values of one input, and the mean outputs at each: its partial dependence."""
    model, encoding = fit.model, fit.model.encoding
    if isinstance(column, Number):
        # A count or a code has no values in between, where the model is free to do anything.
        values = np.unique(fit.sample[column.name].astype(float).dropna())
        if len(values) > _STEPS:
            values = np.linspace(column.low, column.high, _STEPS)
    else:
        seen = Labels.of(fit.sample[column.name])
        values = np.array(seen.levels, object)[np.argsort(-seen.counts())[:_MOST_LEVELS]]
    rows = thinned(fit.sample, _EFFECT_ROWS)
    data = {name: np.tile(rows[name].to_numpy(), len(values)) for name in encoding.input_names}
    outputs = model.outputs(data | {column.name: np.repeat(values, len(rows))})
    outputs = outputs if encoding.classes else encoding.decode(outputs)
    return values, outputs.reshape(len(values), len(rows), -1).mean(axis=1)
