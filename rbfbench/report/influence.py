"""What each input does for a model: its permutation importance, and its partial dependence.

Both predict many altered copies of the rows, so a large model is given fewer rows.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.core.metrics import average_precision
from rbfbench.model.columns import Labels
from rbfbench.model.encoding import Category, Number
from rbfbench.model.model import Model
from rbfbench.report.best_run import BestRun
from rbfbench.report.predictions import ClassPredictions, Predictions, subsample, suits_logarithms

MOST_SHUFFLED = 40  # inputs
MOST_LEVELS = 10  # of a category

_WORK = 1e9  # multiplications for all importances, or for all effects: a fraction of a second
_ROWS, _EFFECT_ROWS, _FEWEST_ROWS = 4000, 100, 40
_CELLS_PER_CALL = 2_000_000
_STEPS = 25


@dataclass(frozen=True)
class Importance:
    """How much worse a model does when one input's values are shuffled among the rows.

    Attributes
    ----------
    rises : DataFrame
        A row per input that was shuffled, the most important first, and a column per target.
    measures : list of str
        What each column measures.
    rows : int
        How many distinct rows it rests on.
    """

    rises: pd.DataFrame
    measures: list[str]
    rows: int


def importance(run: BestRun) -> Importance:
    """Of over `MOST_SHUFFLED` inputs, only those along which the model is steepest are shuffled."""
    rng, targets = np.random.default_rng(0), run.predictions
    shuffled = _steepest(run)
    most = _affordable(run.model, len(shuffled) + 1, _ROWS)
    used = _rows_to_shuffle(targets[0], most)
    copies = max(1, most // len(used))  # few rows are shuffled several ways
    outputs, positions = [], []
    for model, every, fold in run.encoded:
        own = np.tile(used[(fold.start <= used) & (used < fold.stop)], copies)
        # Values come from all rows: a fold may be small, and the used rows favor a rare class.
        donors = every[np.resize(rng.permutation(len(every)), len(own))]
        places = _blocks(model)
        blocks = [slice(0), *(places.get(name, slice(0)) for name in shuffled)]
        outputs.append(_respond_shuffled(run, model, every[own], donors, blocks))
        positions.append(own)
    answered, at = np.concatenate(outputs, axis=1), np.concatenate(positions)
    rises, measures = {}, []
    for column, each in enumerate(targets):
        measure, loss = _loss(each, column, at)
        plain, *others = map(loss, answered)
        rises[each.target] = np.array(others) - plain
        measures.append(measure)
    frame = pd.DataFrame(rises, index=shuffled)
    shares = (frame / frame.abs().max()).max(axis=1)  # so that no target drowns the others
    return Importance(
        frame.iloc[np.argsort(-shares.to_numpy(), kind="stable")], measures, len(used)
    )


def _respond_shuffled(
    run: BestRun, model: Model, x: Floats, donors: Floats, blocks: list[slice]
) -> Floats:
    """The outputs with each block of columns taken from `donors`: (blocks, rows, outputs)."""
    answers = []
    step = max(1, _CELLS_PER_CALL // max(1, x.size))  # each call pays for every input's transform
    for start in range(0, len(blocks), step):
        copies = np.repeat(x[None], len(part := blocks[start : start + step]), axis=0)
        for copy, block in zip(copies, part, strict=True):
            copy[:, block] = donors[:, block]
        answers += np.split(run.respond(model, copies.reshape(-1, x.shape[1])), len(part))
    return np.array(answers)


def _affordable(model: Model, copies: int, most: int) -> int:
    """How many rows can be predicted this many times."""
    per_row = 50 * model.encoding.width
    per_row += sum(group.network.work for group in model.groups)
    return int(np.clip(_WORK / (copies * per_row), _FEWEST_ROWS, most))


def _blocks(model: Model) -> dict[str, slice]:
    """Where each input lies among the encoded columns."""
    return dict(zip(model.encoding.input_names, model.encoding.input_slices, strict=True))


def _steepest(run: BestRun) -> list[str]:
    blocks = _blocks(run.model)
    if len(blocks) <= MOST_SHUFFLED:
        return list(blocks)
    x = run.model.encoded(subsample(run.sample, _FEWEST_ROWS), warn=False)
    effects = np.square(run.model.sum.summed_gradient(x)).mean(axis=0) * x.var(axis=0)
    shares = (effects / np.maximum(effects.sum(axis=1, keepdims=True), 1e-300)).max(axis=0)
    return sorted(blocks, key=lambda name: -shares[blocks[name]].sum())[:MOST_SHUFFLED]


def _rows_to_shuffle(target: Predictions | ClassPredictions, most: int) -> np.ndarray:
    """A random few would hold next to none of a rare class, which gets up to half of the places."""
    rows = np.arange(len(target.actual))
    if not isinstance(target, ClassPredictions) or target.rare is None:
        return subsample(rows, most)
    rare = subsample(rows[target.codes == target.rare], most // 2)
    return np.union1d(rare, subsample(rows[target.codes != target.rare], most - len(rare)))


def _loss(
    target: Predictions | ClassPredictions, column: int, rows: np.ndarray
) -> tuple[str, Callable[[Floats], float]]:
    """The name of a change in the score that suits the target, and that score as a loss."""
    if isinstance(target, ClassPredictions):
        codes = target.codes[rows]
        if target.rare is not None:
            # These rows favor the rare class, which would flatter its precision.
            weights = np.bincount(target.codes)[codes] / np.bincount(codes)[codes]
            return "fall in average precision", lambda p: -average_precision(codes, p, weights)
        return "rise in error rate", lambda scores: np.mean(scores.argmax(axis=1) != codes)
    actual = target.actual[rows]
    if not target.relative:
        return "rise in RMSE", lambda outputs: _rms(outputs[:, column] - actual)
    floor = actual.min() / 10
    return "rise in RMSE of the logarithm", lambda outputs: _rms(
        np.log(np.maximum(outputs[:, column], floor) / actual)
    )


def _rms(errors: Floats) -> float:
    return float(np.sqrt(np.mean(np.square(errors))))


@dataclass(frozen=True)
class Effect:
    """The mean prediction when one input is set to a value and the others stay as they are.

    Attributes
    ----------
    values : array of shape (steps,)
        Numbers, or a category's most frequent levels.
    means : array of shape (steps, targets or labels)
        Medians for a target that spans decades.
    logarithmic : bool
        Whether the input spans decades.
    """

    values: np.ndarray
    means: Floats
    logarithmic: bool = False


def effects(run: BestRun, names: list[str]) -> dict[str, Effect]:
    """The partial dependence of the saved model on each of these inputs."""
    model, blocks = run.model, _blocks(run.model)
    columns = {column.name: column for column in model.encoding.inputs}
    rows = subsample(run.sample, _affordable(model, _STEPS * len(names), _EFFECT_ROWS))
    x, found = model.encoded(rows, warn=False), {}
    relative = [isinstance(each, Predictions) and each.relative for each in run.predictions]
    steps = {name: _steps(columns[name], run.sample[name]) for name in names}
    grid = {name: np.resize(values, _STEPS) for name, (values, _) in steps.items()}
    settings = model.encoded(rows.iloc[[0] * _STEPS].assign(**grid), warn=False)
    for name, (values, logarithmic) in steps.items():
        altered = np.tile(x, (len(values), 1))
        altered[:, blocks[name]] = np.repeat(settings[: len(values), blocks[name]], len(x), axis=0)
        outputs = run.respond(model, altered).reshape(len(values), len(x), -1)
        means = np.where(relative, np.median(outputs, axis=1), outputs.mean(axis=1))
        found[name] = Effect(values, means, logarithmic)
    return found


def _steps(column: Number | Category, data: pd.Series) -> tuple[np.ndarray, bool]:
    if isinstance(column, Category):
        seen = Labels.of(data)
        return np.array(seen.levels, object)[np.argsort(-seen.counts())[:MOST_LEVELS]], False
    numbers = data.astype(float).fillna(column.fill).to_numpy().clip(column.low, column.high)
    values, logarithmic = np.unique(numbers), suits_logarithms(numbers)
    # A count or a code has no values in between, where the model is free to do anything.
    if len(values) > _STEPS:
        values = (np.geomspace if logarithmic else np.linspace)(values[0], values[-1], _STEPS)
    return values, logarithmic
