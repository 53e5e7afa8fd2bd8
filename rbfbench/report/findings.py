"""A study in words: its answer, and what a reader must be warned of."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rbfbench.report.ranks import mean_ranks
from rbfbench.report.summary import higher_is_better
from rbfbench.report.tables import cell
from rbfbench.report.view import View, words

if TYPE_CHECKING:
    from rbfbench.report.comparison import Comparison

_NAMED = 3  # combinations listed in one warning
_TARGETS_TOLD = 6
_UNEQUAL = 1.1  # a budget is not always a whole number of generations


@dataclass(frozen=True)
class Findings:
    """A study's answer in a few sentences, its warnings, and the tests behind them."""

    answer: list[str]
    warnings: list[str]
    comparison: "Comparison | None" = None


def findings_of(view: View) -> Findings:
    if not view.contenders or not view.any_finished:
        return Findings(_answer(view), _warnings(view))
    from rbfbench.report.comparison import Comparison  # SciPy's statistics are slow to import

    tests = Comparison(view)
    return Findings(_answer(view) + tests.answer(), _warnings(view) + tests.warnings, tests)


def _answer(view: View) -> list[str]:
    if not view.any_finished:
        return ["No trial finished."]
    sentences = []
    if view.contenders and len(view.grid(view.contenders)) > 1:
        ranks = mean_ranks(view)
        leaders = " and ".join(ranks.index[ranks == ranks.min()])
        sentences.append(f"Best mean rank: {leaders}, at {ranks.min():.2f} of {len(ranks)}.")
    elif view.data_axes:
        sentences.append(f"{len(view.problems)} problems, each with its own scores below.")
    if not view.data_axes:
        sentences += _one_problem(view)
    return sentences


def _one_problem(view: View) -> list[str]:
    numbers = [number for number in range(len(view.entries)) if len(view.finished(number))]
    metric = view.metric(numbers)
    leader = min(numbers, key=lambda n: (view.value(n, "failed"), view.loss(n, metric)))
    score = view.spread(leader, metric)
    count, units = len(view.finished(leader)), view.value(leader, "units_mean")
    over = f" over {count} trials" if count > 1 else ""
    name = words(metric)
    if view.axes:
        passed_over = any(view.loss(n, metric) < view.loss(leader, metric) for n in numbers)
        among = " among those that failed least" if passed_over else ""
        label = view.describe(leader, view.axes)
        sentences = [f"Best mean {name}{among}: {score}{over}, with {label}."]
    else:
        size = f"{cell(round(units, 1))} unit{'s' * (units != 1)}"
        sentences = [f"{name[0].upper()}{name[1:]}: {score}{over}, with {size}."]
    if len(targets := view.entries[leader].data.targets) > 1:
        sentences.append(f"That pools {len(targets)} targets, and the largest weighs most.")
        for target in targets[:_TARGETS_TOLD]:
            own = cell(view.value(leader, f"{metric}_{target}_mean"))
            others = _baselines(view, leader, f"{metric}_{target}")
            sentences.append(f"On {target} it is {own}{', where ' * bool(others)}{others}.")
    elif others := _baselines(view, leader, metric):
        sentences.append(f"On the same rows {others}.")
    if metric.startswith("train"):
        some = any(view.metric([number]) != metric for number in numbers)
        why = "Not every combination held rows out" if some else "No rows were held out"
        sentences.append(f"{why}, so this is training error only.")
    return sentences + _delivered(view)


def _baselines(view: View, combination: int, metric: str) -> str:
    found = {
        what: view.value(combination, f"{prefix}_{metric}_mean")
        for what, prefix in (("a constant", "constant"), ("a linear model", "linear"))
    }
    return " and ".join(f"{w} scores {cell(v)}" for w, v in found.items() if not math.isnan(v))


def _delivered(view: View) -> list[str]:
    results = view.results
    if not (results.directory / "model.json").exists():
        if results.manifest.refit is not None:
            return [
                f"There is no model.json, since the refit failed: {results.manifest.refit.error}."
            ]
        return ["The combinations differ in their data, so each has its own model in models/."]
    if results.manifest.refit is not None:
        return ["model.json was then trained on all rows."]
    best, column = results.best(), results.best_by()
    if best is None or column is None or len(results.trials) == 1:
        return []
    which = ", ".join(
        filter(None, [view.describe(best["combination"], view.axes), f"run {best.run}"])
    )
    return [f"model.json is the best trial by {words(column)} ({cell(best[column])}): {which}."]


def _warnings(view: View) -> list[str]:
    numbers = range(len(view.entries))
    settings = [entry.settings for entry in view.entries]
    found = {
        "Trials failed{}. They enter no mean; trials.csv says why.": [
            n for n in numbers if view.value(n, "failed")
        ],
        "The model does no better than a constant{}.": [
            n for n in numbers if _loses(view, n, "constant", ties=True)
        ],
        "A linear model does better{}.": [n for n in numbers if _loses(view, n, "linear")],
        "Over a quarter of the parameters ended on a bound{}; wider bounds may fit better.": [
            n for n in numbers if _held_by_bounds(view, n)
        ],
        "With scale_on: all, the test rows helped to set the scaling{}.": [
            n for n in numbers if settings[n].get("dataset.scale_on") == "all"
        ],
        "With errors: scaled, errors are not in the target's own units{}.": [
            n for n in numbers if settings[n].get("dataset.errors") == "scaled"
        ],
    }
    texts = [text.format(_which(view, hit)) for text, hit in found.items() if hit]
    return texts + unused_axes(view) + unequal_budgets(view)


def _which(view: View, numbers: list[int]) -> str:
    if len(numbers) == len(view.entries):
        return ""
    names = list(dict.fromkeys(view.describe(number, view.axes) for number in numbers))
    more = f"; {len(names) - _NAMED} more" * (len(names) > _NAMED)
    return f" ({'; '.join(names[:_NAMED])}{more})"


def unused_axes(view: View) -> list[str]:
    return [
        f"The swept {axis} does not apply{_which(view, numbers)}; those scores repeat."
        for axis in view.axes
        if (numbers := [n for n, entry in enumerate(view.entries) if axis in entry.unused])
    ]


def _loses(view: View, combination: int, baseline: str, ties: bool = False) -> bool:
    metric = view.metric([combination])
    own, other = (view.value(combination, f"{p}{metric}_mean") for p in ("", f"{baseline}_"))
    if math.isclose(own, other, rel_tol=1e-6):
        return ties
    return own < other if higher_is_better(metric) else own > other


def _held_by_bounds(view: View, combination: int) -> bool:
    """Only the user's bounds count: an unused input's width rests on its default one by design."""
    settings = view.entries[combination].settings
    given = any(key.startswith("bounds.") and value for key, value in settings.items())
    held, parameters = (view.value(combination, f"{c}_mean") for c in ("on_bounds", "parameters"))
    return given and held > parameters / 4


def unequal_budgets(view: View) -> list[str]:
    """By what was spent. A method that solves in a single step needs no budget."""
    rivals = view.contenders or [axis for axis in view.axes if axis.startswith("optimizer.")]
    for cells in view.grid(rivals).values() if rivals else ():
        numbers = [n for n in cells.values() if view.value(n, "evaluations_mean") > 1]
        shared = [key for key in ("evaluations", "seconds") if _shares(view, numbers, key)]
        measures = shared or ["evaluations"]
        spent = [sorted(view.value(n, f"{key}_mean") for n in numbers) for key in measures]
        if numbers and all(each[-1] > _UNEQUAL * each[0] for each in spent):
            low, high = (
                f"{x:,.0f}" if x >= 100 else f"{x:.2g}" for x in (spent[0][0], spent[0][-1])
            )
            why = "Set one budget.evaluations for a fair comparison."
            why = f"Some stopped short of budget.{shared[0]}, or ran over." if shared else why
            return [f"The methods spent unequal budgets, from {low} to {high} {measures[0]}. {why}"]
    return []


def _shares(view: View, combinations: list[int], limit: str) -> bool:
    limits = [view.entries[number].settings.get(f"budget.{limit}") for number in combinations]
    return all(each is not None and each == limits[0] for each in limits)
