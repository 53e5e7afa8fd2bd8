"""What the report says of dynamic models: their simulations, beside a linear ARX model's."""

import math

from rbfbench.core.wording import counted, listed
from rbfbench.model.model import Model
from rbfbench.model.series import lags_by_column
from rbfbench.report.formatting import rounded
from rbfbench.report.view import View
from rbfbench.report.vocabulary import MOST_TARGETS


def is_dynamic(view: View, combination: int) -> bool:
    return bool(view.given(combination, "dataset.lags"))


def run_words(view: View, combination: int) -> str:
    """How the scores of this combination were simulated."""
    horizon = view.entries[combination].settings.get("dataset.horizon")
    return f"{horizon}-step" if horizon else "free-run"


def drifts(view: View, combination: int) -> bool:
    """Whether the scores are of a free run with no input to follow, which says little."""
    free = is_dynamic(view, combination) and not view.given(combination, "dataset.horizon")
    return free and not view.entries[combination].data.inputs


def sentences(view: View) -> list[str]:
    """The paragraphs that open the report of one dynamic model."""
    data, text = view.entries[0].data, []
    part = view.scored_on(0)
    rows = "test" if part == "test" else "training"
    for target in data.targets[:MOST_TARGETS]:
        column = {
            name: view.for_target(0, f"{part}_{name}", target)
            for name in ("rmse", "nrmse", "one_step_rmse")
        }
        text.append(
            f"{target}: the {run_words(view, 0)} {rows} RMSE is "
            f"{view.mean_and_sd(0, column['rmse'])} (NRMSE "
            f"{rounded(view.mean(0, column['nrmse']))}), and the one-step RMSE is "
            f"{view.mean_and_sd(0, column['one_step_rmse'])}."
        )
        free, one = (view.mean(0, f"linear_{column[n]}") for n in ("rmse", "one_step_rmse"))
        if not math.isnan(one):
            free_words = "diverges" if math.isnan(free) else f"scores {rounded(free, 4)}"
            text[-1] += f" A linear ARX model {free_words}, and {rounded(one, 4)} one step ahead."
    if (saved := view.saved_record(0)) and saved.model:
        text.append(_lags(saved.model))
    if drifts(view, 0):
        text.append(
            "With no input to follow, any free run of a noisy or chaotic series drifts from it in "
            "the end. `simulate --horizon K` shows how far ahead the model holds."
        )
    return text


def _lags(model: Model) -> str:
    def words(lags: list[int]) -> str:
        unbroken = len(lags) > 2 and lags[-1] - lags[0] + 1 == len(lags)
        return f"{lags[0]} to {lags[-1]}" if unbroken else ", ".join(map(str, lags))

    by_column = lags_by_column(model.encoding, model.required_lags)
    used = listed(f"{name} at {words(lags)}" for name, lags in by_column.items() if lags)
    depth = counted(model.required_lags.depth, "row")
    linear = " It is linear, since units did not simulate better." * (model.units == 0)
    return f"The model's lags are {used}, so a simulation starts from {depth}.{linear}"
