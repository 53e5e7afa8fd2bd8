"""The lowest error among trials. Test errors play no part."""

from collections.abc import Sequence

from rbfbench.results.record import Row


def best_trial(rows: Sequence[Row]) -> tuple[int, str] | None:
    """The position of the best successful row, the earliest on a tie, and the column that decided:
    the validation error if every such row has one, else the training error."""
    done = {index: row for index, row in enumerate(rows) if row["status"] == "ok"}
    for column, sign in (("validation_error", 1), ("train_rmse", 1), ("train_accuracy", -1)):
        values = [row.get(column) for row in done.values()]
        if done and all(value is not None and value == value for value in values):
            return min(done, key=lambda index: sign * done[index][column]), column
    return None
