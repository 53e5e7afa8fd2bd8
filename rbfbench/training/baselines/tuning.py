"""Tuning a baseline inside its training rows, and fitting it to all of them."""

import functools
import itertools
import math
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from rbfbench.core import clock, splitting
from rbfbench.core.arrays import Floats, softmax
from rbfbench.core.errors import InputError, TrainingError, import_extra
from rbfbench.core.metrics import average_precision, rare_class
from rbfbench.core.samples import Samples
from rbfbench.training.baselines.baseline import Baseline, SearchSpace

_ENOUGH_ROWS = 200  # held out by the folds that are used, of which there are at least two

_Predictor = Callable[[Floats], Floats]
_Point = tuple[int, ...]  # a position among each parameter's values


@dataclass(frozen=True)
class FittedBaseline:
    predict: _Predictor  # from rows like `Samples.x` to rows like `Samples.y`
    chosen: dict[str, float]  # the numeric parameters that tuning found, for a lone target
    seconds: float


def fit_baseline(baseline: Baseline, samples: Samples, rng: np.random.Generator) -> FittedBaseline:
    """Tune and fit a model for the classes, or one for each target."""
    baseline.check_size(len(samples))
    import_extra(baseline.library, "sklearn")
    started = clock.now()
    x_mean, x_spread = _moments(samples.x, baseline.standardizes_inputs)
    regression = not samples.classification
    y_mean, y_spread = _moments(samples.y, baseline.standardizes_targets and regression)
    x, y = (samples.x - x_mean) / x_spread, (samples.y - y_mean) / y_spread
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # poor candidates do not converge
        targets = np.hsplit(y, y.shape[1]) if regression else [y]
        fits = [_tuned(baseline, replace(samples, x=x, y=target), rng) for target in targets]

    def predict(rows: Floats) -> Floats:
        return np.hstack([fit((rows - x_mean) / x_spread) for fit, _ in fits]) * y_spread + y_mean

    chosen = fits[0][1] if len(fits) == 1 else {}
    numbers = {name: value for name, value in chosen.items() if type(value) in (int, float)}
    return FittedBaseline(predict, numbers, clock.now() - started)


def _moments(columns: Floats, standardize: bool) -> tuple[Floats | float, Floats | float]:
    if not standardize:
        return 0.0, 1.0
    return columns.mean(axis=0), np.where(np.ptp(columns, axis=0) > 0, columns.std(axis=0), 1.0)


def _tuned(
    baseline: Baseline, samples: Samples, rng: np.random.Generator
) -> tuple[_Predictor, dict[str, Any]]:
    space, seed = baseline.search_space(samples, rng), int(rng.integers(2**31))
    rare = samples.classification and rare_class(samples.y.sum(axis=0).astype(int)) is not None
    folds = _folds(samples.at_most(baseline.tuning_rows, rng), rng, rare) if space.grid else []

    def parameters(point: _Point) -> dict[str, Any]:
        return {name: space.grid[name][k] for name, k in zip(space.grid, point, strict=True)}

    @functools.cache
    def loss(point: _Point) -> float:
        try:
            fits = ((_fit(space, parameters(point), kept, seed), held) for kept, held in folds)
            return sum(_loss(predict(held.x), held, rare) for predict, held in fits)
        except ValueError:  # such as more neighbors than a fold has rows
            return math.inf

    sizes = [len(values) for values in space.grid.values()]
    middle = tuple(size // 2 for size in sizes)
    if space.stepwise:
        point = _descend(loss, middle, sizes)
    else:
        point = min([middle, *itertools.product(*map(range, sizes))], key=loss)
    best = parameters(point)
    return _fit(space, {**best, **space.final}, samples, seed), best


def _folds(samples: Samples, rng: np.random.Generator, rare: bool) -> list[tuple[Samples, Samples]]:
    """Folds that keep groups whole and predict forward in time, as a network's validation does."""
    try:
        folds = splitting.kfold(samples, splitting.FOLDS, rng)
    except InputError:  # a single group: the middle of the grid will have to do
        return []
    return folds if rare else folds[: max(2, math.ceil(_ENOUGH_ROWS / len(folds[0][1])))]


def _descend(loss: Callable[[_Point], float], here: _Point, sizes: list[int]) -> _Point:
    """Go to the best neighbor on the grid, diagonals included, for as long as it is better."""
    while True:
        steps = (range(max(0, k - 1), min(n, k + 2)) for k, n in zip(here, sizes, strict=True))
        around = itertools.product(*steps)
        near = [point for point in around if np.count_nonzero(np.subtract(point, here)) <= 2]
        if (best := min([here, *near], key=loss)) == here:
            return here
        here = best


def _loss(outputs: Floats, held: Samples, rare: bool) -> float:
    """Squared errors; for classes, the wrong ones, with squared errors to break ties. With a `rare`
    class it is the score that the report compares, the average precision, negated."""
    if rare:  # a fold without that class says nothing
        return -float(np.nan_to_num(average_precision(held.y.argmax(axis=1), outputs)))
    squares = float(held.row_weights @ np.square(outputs - held.y).sum(axis=1))
    if not held.classification:
        return squares if math.isfinite(squares) else math.inf
    wrong = outputs.argmax(axis=1) != held.y.argmax(axis=1)
    return float(held.row_weights @ wrong) + squares / 10


def _fit(space: SearchSpace, parameters: dict[str, Any], samples: Samples, seed: int) -> _Predictor:
    from sklearn.base import clone, is_classifier

    estimator = clone(space.estimator)
    unset = [name for name, value in estimator.get_params().items() if value is None]
    seeds = {name: seed for name in unset if name.rpartition("__")[2] == "random_state"}
    estimator.set_params(**seeds | parameters)
    weights = {} if samples.weights is None else {_weights_keyword(estimator): samples.weights}
    if not is_classifier(estimator):
        estimator.fit(
            samples.x, samples.y[:, 0] if samples.y.shape[1] == 1 else samples.y, **weights
        )
        return lambda x: np.reshape(estimator.predict(x), (len(x), -1))
    if not samples.classification:
        raise TrainingError(
            f"{type(estimator).__name__} is a classifier, but the target is a number"
        )
    estimator.fit(samples.x, samples.y.argmax(axis=1), **weights)
    return lambda x: _class_scores(estimator, x) @ np.eye(samples.y.shape[1])[estimator.classes_]


def _weights_keyword(estimator: Any) -> str:
    """How its `fit` takes row weights. A pipeline hands them to its last step."""
    from sklearn.pipeline import Pipeline
    from sklearn.utils.validation import has_fit_parameter

    if isinstance(estimator, Pipeline):
        name, last = estimator.steps[-1]
        return f"{name}__{_weights_keyword(last)}"
    if not has_fit_parameter(estimator, "sample_weight"):
        raise TrainingError(f"{type(estimator).__name__} cannot weigh rows; drop dataset.weight")
    return "sample_weight"


def _class_scores(classifier: Any, x: Floats) -> Floats:
    """A column for each of its `classes_`, and a sum of 1 in each row."""
    if hasattr(classifier, "predict_proba"):
        return classifier.predict_proba(x)
    if not hasattr(classifier, "decision_function"):
        return 1.0 * (classifier.predict(x)[:, None] == classifier.classes_)
    margins = classifier.decision_function(x)
    return softmax(np.column_stack([-margins, margins]) if margins.ndim == 1 else margins)
