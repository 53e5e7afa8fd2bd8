"""Measures of a model's error. One that is undefined on the given rows is NaN."""

import math

import numpy as np

from rbfbench.core.arrays import Floats, Ints

# The scores of trials.csv, where each has `train_` or `test_` before it.
LOWER_IS_BETTER = ("rmse", "nrmse", "mae", "percent_error", "one_step_rmse", "one_step_nrmse")
HIGHER_IS_BETTER = ("r2", "accuracy", "balanced_accuracy", "f1", "auc", "average_precision")
# Its other measures of a trial.
COSTS = ("validation_error", "units", "parameters", "on_bounds", "evaluations", "seconds")

_RARE = 0.25  # of the rows that a class would have if all were equally frequent


def regression(
    actual: Floats, predicted: Floats, names: list[str], brief: bool = False
) -> dict[str, float]:
    """`rmse`, `mae`, `nrmse` and `r2` over all columns, and with several also `rmse_<name>` etc.

    The NRMSE is the RMSE over the standard deviation of the actual values.
    A target whose values are all positive also gets `percent_error`, the median of its relative
    errors. `brief` gives only the RMSE. Sums and plain floats keep this cheap on a tiny trial.
    """
    errors, rows = predicted - actual, len(actual)
    squared = [total / rows for total in np.square(errors).sum(axis=0).tolist()]
    columns = {"rmse": [math.sqrt(mean) for mean in squared]}
    if not brief:
        shifted = actual - actual[0]  # exactly 0 for a constant, whose R² is undefined
        spread = np.square(shifted - shifted.sum(axis=0) / rows).sum(axis=0).tolist()
        columns["mae"] = [total / rows for total in np.abs(errors).sum(axis=0).tolist()]
        pairs = zip(squared, spread, strict=True)
        unexplained = [rows * mean / total if total else math.nan for mean, total in pairs]
        columns["nrmse"] = [math.sqrt(share) for share in unexplained]
        columns["r2"] = [1 - share for share in unexplained]
    scores = {metric: sum(values) / len(names) for metric, values in columns.items()}
    scores["rmse"] = math.sqrt(sum(squared) / len(names))
    for metric, values in columns.items() if len(names) > 1 else ():
        scores |= {f"{metric}_{name}": v for name, v in zip(names, values, strict=True)}
    for column in () if brief else np.flatnonzero(actual.min(axis=0) > 0):
        name = f"percent_error_{names[column]}" if len(names) > 1 else "percent_error"
        scores[name] = 100 * float(np.median(np.abs(errors[:, column]) / actual[:, column]))
    return scores


def confusion(actual: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row per actual class and a column per predicted class."""
    return np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, classes)


def classification(actual: Ints, scores: Floats, brief: bool = False) -> dict[str, float]:
    """Accuracy, and the means over classes of recall, F1 and the one-against-rest AUC; and the
    `average_precision`.

    `actual` holds column numbers of `scores`; larger numbers are classes the model never saw.
    `brief` gives only the accuracy and the average precision.
    """
    predicted = scores.argmax(axis=1)
    accuracy = {"accuracy": int(np.count_nonzero(predicted == actual)) / len(actual)}
    accuracy["average_precision"] = average_precision(actual, scores)
    if brief:
        return accuracy
    counts = confusion(actual, predicted, int(max(scores.shape[1], actual.max() + 1)))
    right, rows, called = np.diag(counts), counts.sum(axis=1), counts.sum(axis=0)
    present, used = rows > 0, rows + called > 0
    areas = [
        _auc(actual == c, scores[:, c]) if c < scores.shape[1] else 0.5
        for c in np.flatnonzero(present & (rows < len(actual)))
    ]
    return accuracy | {
        "balanced_accuracy": float(np.mean(right[present] / rows[present])),
        "f1": float(np.mean(2 * right[used] / (rows + called)[used])),
        "auc": float(np.mean(areas)) if areas else np.nan,
    }


def rare_class(counts: Ints) -> int | None:
    """The rarest class that has rows, if it is so rare that accuracy overlooks it."""
    present = np.flatnonzero(counts)
    rarest = int(present[counts[present].argmin()])
    return rarest if counts[rarest] < _RARE * counts[present].mean() else None


def precision_recall(
    positive: np.ndarray, score: Floats, weights: Floats | None = None
) -> tuple[Floats, Floats, Floats]:
    """Each distinct score as a threshold, from the highest down, with the precision and the recall
    of calling the rows from that score on positive."""
    order = np.argsort(-score)
    last = np.append(np.flatnonzero(np.diff(score[order])), len(score) - 1)
    weights = np.ones(len(score)) if weights is None else weights[order]
    found, called = np.cumsum(positive[order] * weights)[last], np.cumsum(weights)[last]
    return score[order[last]], found / called, found / found[-1]


def average_precision(actual: Ints, scores: Floats, weights: Floats | None = None) -> float:
    """The area under precision against recall: for the rarer of two classes, or the mean over more.

    Guessing scores the class's share of the rows.
    """
    counts = np.bincount(actual, weights, scores.shape[1])[: scores.shape[1]]
    classes = [counts.argmin()] if len(counts) == 2 else range(len(counts))
    curves = [precision_recall(actual == c, scores[:, c], weights) for c in classes if counts[c]]
    areas = [precision @ np.diff(recall, prepend=0) for _, precision, recall in curves]
    return float(np.mean(areas)) if areas else math.nan


def _auc(positive: np.ndarray, score: Floats) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    negatives, positives = np.sort(score[~positive]), score[positive]
    below = np.searchsorted(negatives, positives, "left")
    not_above = np.searchsorted(negatives, positives, "right")
    return float((below + not_above).mean() / (2 * len(negatives)))
