"""Measures of a model's error. One that is undefined on the given rows is NaN."""

import math

import numpy as np

from rbfbench.core.arrays import Floats, Ints


def regression(
    actual: Floats, predicted: Floats, names: list[str], brief: bool = False
) -> dict[str, float]:
    """`rmse`, `mae` and `r2` over all columns, and with several also `rmse_<name>` and so on.

    `brief` gives only the RMSE. Sums and plain floats keep this cheap on a tiny trial.
    """
    errors, rows = predicted - actual, len(actual)
    squared = [total / rows for total in np.square(errors).sum(axis=0).tolist()]
    columns = {"rmse": [math.sqrt(mean) for mean in squared]}
    if not brief:
        shifted = actual - actual[0]  # exactly 0 for a constant, whose R² is undefined
        spread = np.square(shifted - shifted.sum(axis=0) / rows).sum(axis=0).tolist()
        columns["mae"] = [total / rows for total in np.abs(errors).sum(axis=0).tolist()]
        columns["r2"] = [
            1 - rows * mean / total if total else math.nan
            for mean, total in zip(squared, spread, strict=True)
        ]
    scores = {metric: sum(values) / len(names) for metric, values in columns.items()}
    scores["rmse"] = math.sqrt(sum(squared) / len(names))
    for metric, values in columns.items() if len(names) > 1 else ():
        scores |= {f"{metric}_{name}": v for name, v in zip(names, values, strict=True)}
    return scores


def confusion(actual: Ints, predicted: Ints, classes: int) -> Ints:
    """Counts, with a row per actual class and a column per predicted class."""
    return np.bincount(actual * classes + predicted, minlength=classes**2).reshape(classes, classes)


def classification(actual: Ints, scores: Floats, brief: bool = False) -> dict[str, float]:
    """Accuracy, and the means over classes of recall, F1 and the one-against-rest AUC.

    `actual` holds column numbers of `scores`; larger numbers are classes the model never saw.
    `brief` gives only the accuracy.
    """
    predicted = scores.argmax(axis=1)
    accuracy = {"accuracy": int(np.count_nonzero(predicted == actual)) / len(actual)}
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


def _auc(positive: np.ndarray, score: Floats) -> float:
    """The chance that a positive row outscores a negative one; a tie counts half."""
    negatives, positives = np.sort(score[~positive]), score[positive]
    below = np.searchsorted(negatives, positives, "left")
    not_above = np.searchsorted(negatives, positives, "right")
    return float((below + not_above).mean() / (2 * len(negatives)))
