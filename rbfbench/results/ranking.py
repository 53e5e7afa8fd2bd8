"""The lowest error among trials. Test errors play no part."""

from collections.abc import Sequence

from rbfbench.results.record import Row

_USUAL = (("validation_error", 1), ("train_rmse", 1), ("train_accuracy", -1))
_WITH_RARE_CLASS = (("train_average_precision", -1), *_USUAL)


def best_trial(rows: Sequence[Row], rare_class: bool = False) -> tuple[int, str] | None:
    """The position of the best successful row, the earliest on a tie, and the column that decided:
    the validation error if every such row has one, else the training error. Both overlook a
    `rare_class`, for which the average precision decides."""
    done = {index: row for index, row in enumerate(rows) if row["status"] == "ok"}
    for column, sign in _WITH_RARE_CLASS if rare_class else _USUAL:
        values = [row.get(column) for row in done.values()]
        if done and all(value is not None and value == value for value in values):
            return min(done, key=lambda index: sign * done[index][column]), column
    return None
