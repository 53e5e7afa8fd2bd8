"""Words for the names of scores and settings."""

from collections import Counter
from collections.abc import Sequence

from rbfbench.report.summary import parse_score

MOST_TARGETS = 6  # that get a sentence or a figure of their own

_SCORES = {
    "rmse": "RMSE",
    "nrmse": "NRMSE",
    "one_step_rmse": "one-step RMSE",
    "one_step_nrmse": "one-step NRMSE",
    "mae": "MAE",
    "r2": "R²",
    "f1": "F1",
    "auc": "AUC",
    "brier": "Brier score",
    "percent_error": "median error (%)",
    "on_bounds": "parameters on a bound",
}
_SETTINGS = {
    "dataset": "data set",
    "dataset.name": "data set",
    "dataset.path": "file",
    "dataset.test": "held out",
    "dataset.train_rows": "training rows",
    "optimizer.name": "optimizer",
    "placement.name": "placement",
}


def score_words(column: str) -> str:
    """`train_rmse` as `training RMSE`, and `test_mae_load` as `test MAE of load`."""
    score = parse_score(column)
    if score is None:
        return _SCORES.get(column, column.replace("_", " "))
    rows = "training" if score.rows == "train" else score.rows
    name = _SCORES.get(score.name, score.name.replace("_", " "))
    return " ".join(
        filter(None, [score.baseline, rows, name, score.target and f"of {score.target}"])
    )


def setting_words(keys: Sequence[str]) -> dict[str, str]:
    """Words for each dotted key: its last part, or all of it where that would be ambiguous."""
    brief = {key: _SETTINGS.get(key, key.rpartition(".")[2]) for key in keys}
    uses = Counter(brief.values())
    return {
        key: (key if uses[text] > 1 or key.startswith("bounds.") else text).translate(_SPACES)
        for key, text in brief.items()
    }


_SPACES = str.maketrans("._", "  ")
