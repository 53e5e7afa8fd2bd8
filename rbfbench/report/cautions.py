"""What a reader must be warned of before believing a study's scores."""

import math
from collections.abc import Callable, Iterator

from rbfbench.core.wording import listed, percent
from rbfbench.model.uncertainty import LEVEL
from rbfbench.report.dynamics import drifts
from rbfbench.report.summary import higher_is_better
from rbfbench.report.view import View
from rbfbench.report.vocabulary import score_words

_MOST_NAMED = 3  # combinations listed in one warning
_LINEAR_MARGIN = 0.01  # a linear model that is ahead by less is no cause for a warning
_BUDGET_RATIO = 1.1  # a budget is not always a whole number of generations


def warnings(view: View) -> list[str]:
    def having(check: Callable[[int], object]) -> list[int]:
        return list(filter(check, range(len(view.entries))))

    failed = having(lambda number: view.value(number, "failed"))
    missed = _recorded_false(view, "chosen.goal_met")
    held = having(lambda number: _held_by_bounds(view, number))
    leaked = having(lambda number: "all" in view.given(number, "dataset.scale_on"))
    scaled = having(lambda number: "scaled" in view.given(number, "dataset.errors"))
    found = {
        "Trials failed{}. They enter no mean; trials.csv says why.": failed,
        "The goal was not met{}: training ended above the error that was asked for.": missed,
        "Over a quarter of the parameters ended on a bound{}; wider bounds may fit better.": held,
        "With scale_on: all, the test rows helped to set the scaling{}.": leaked,
        "With errors: scaled, errors are not in the target's own units{}.": scaled,
    }
    texts = [text.format(_which(view, numbers)) for text, numbers in found.items() if numbers]
    return [*texts, *_beaten(view), *_narrow_intervals(view), *_unmeasured(view), *unfairness(view)]


def unfairness(view: View) -> list[str]:
    """The warnings that make a comparison unfair. Tables repeat them in their captions."""
    checks = _unused_axes, _unequal_budgets, _ignored_start, _untested_baselines
    return [text for check in checks for text in check(view)]


def _which(view: View, numbers: list[int]) -> str:
    if len(numbers) == len(view.entries):
        return ""
    for axis in view.axes:  # such as every combination of one method
        values = {view.entries[number].labels[axis] for number in numbers}
        if sum(entry.labels[axis] in values for entry in view.entries) == len(numbers):
            names = [view.label(number, [axis]) for number in numbers]
            break
    else:
        names = [view.describe(number, view.axes) for number in numbers]
    names = list(dict.fromkeys(names))
    more = f"; {len(names) - _MOST_NAMED} more" * (len(names) > _MOST_NAMED)
    return f" ({'; '.join(names[:_MOST_NAMED])}{more})"


def _recorded_false(view: View, column: str) -> list[int]:
    """The combinations with a trial that has 0 in this column."""
    trials = view.results.trials
    return sorted(set(trials["combination"][trials[column] == 0])) if column in trials else []


def _beaten(view: View) -> Iterator[str]:
    """Each target is judged alone, so that a large one cannot hide a failure on a small one."""
    texts = {
        "constant": "The model does no better than a constant",
        "linear": "A linear model does better",
    }
    for baseline, text in texts.items():
        beaten: dict[str, list[int]] = {}
        for number, entry in enumerate(view.entries):
            metric, targets = view.usual_metric([number]), entry.data.targets
            if drifts(view, number):
                metric = metric.replace("rmse", "one_step_rmse")
            columns = {target: view.for_target(number, metric, target) for target in targets}
            if lost := [t for t, c in columns.items() if _loses(view, number, c, baseline)]:
                beaten.setdefault(f" on {listed(lost)}" * (len(targets) > 1), []).append(number)
        for where, numbers in beaten.items():
            yield f"{text}{where}{_which(view, numbers)}."


def _loses(view: View, combination: int, metric: str, baseline: str) -> bool:
    own, other = (view.mean(combination, f"{p}{metric}") for p in ("", f"{baseline}_"))
    margin = _LINEAR_MARGIN if baseline == "linear" else 1e-6
    rounding = 1e-5 * view.mean(combination, f"constant_{metric}")  # where both are all but exact
    if math.isclose(own, other, rel_tol=margin) or abs(own - other) < rounding:
        return baseline == "constant"
    return own < other if higher_is_better(metric) else own > other


def _narrow_intervals(view: View) -> Iterator[str]:
    """Of a single model, if its coverage is short by more than chance or a few points."""
    if view.axes or not view.any_finished:
        return
    done = view.finished(0)
    rows = done["test_rows"].sum() / done["run"].nunique()
    lowest = LEVEL - max(0.05, 3 * math.sqrt(LEVEL * (1 - LEVEL) / max(1, rows)))
    targets = view.entries[0].data.targets
    columns = {target: view.for_target(0, "test_coverage", target) for target in targets}
    if short := [t for t, column in columns.items() if view.mean(0, column) < lowest]:
        yield (
            f"The intervals of {listed(short)} held far fewer than {percent(LEVEL)} of the "
            "held-out rows, so they are too narrow for new rows of that kind."
        )


def _unmeasured(view: View) -> Iterator[str]:
    asked = view.options.metric
    for title, cells in view.problems.items() if asked else ():
        numbers = list(cells.values())
        if any(map(view.has_runs, numbers)) and not view.measured(numbers, asked):
            usual = score_words(view.usual_metric(numbers))
            yield (
                f"report.metric is {asked}, which was not measured for every combination"
                f"{f' on {title}' * bool(title)}; the {usual} stands in."
            )


def _held_by_bounds(view: View, combination: int) -> bool:
    """Only the user's bounds count: an unused input's width rests on its default one by design."""
    held, parameters = (view.mean(combination, c) for c in ("on_bounds", "parameters"))
    return any(view.given(combination, "bounds")) and held > parameters / 4


def _unused_axes(view: View) -> list[str]:
    return [
        f"The swept {axis} does not apply{_which(view, numbers)}; those scores repeat."
        for axis in view.axes
        if (numbers := [n for n, entry in enumerate(view.entries) if axis in entry.unused])
    ]


def _untested_baselines(view: View) -> list[str]:
    """Nearest neighbors or a forest can fit the training rows exactly, and predict poorly."""
    untested = [
        view.entries[number].data.name
        for number in range(len(view.entries))
        if view.given(number, "baseline") and view.has_runs(number)
        if view.scored_on(number) == "train"
    ]
    text = (
        f"No rows of {listed(dict.fromkeys(untested))} were held out, and a baseline's training "
        "error says little; set dataset.test."
    )
    return [text] if untested else []


def _ignored_start(view: View) -> list[str]:
    numbers = _recorded_false(view, "chosen.start_read")
    text = (
        f"A plugin never read problem.start, and so searched from scratch{_which(view, numbers)}."
    )
    return [text] if numbers else []


def _unequal_budgets(view: View) -> list[str]:
    """By what was spent. A method that solves in a single step needs no budget."""
    compared = view.compared_axes or [axis for axis in view.axes if axis.startswith("optimizer.")]
    for cells in view.grid(compared).values() if compared else ():
        numbers = [n for n in cells.values() if view.mean(n, "evaluations") > 1]
        shared = [key for key in ("evaluations", "seconds") if _shares(view, numbers, key)]
        measures = shared or ["evaluations"]
        spent = [sorted(view.mean(n, key) for n in numbers) for key in measures]
        if numbers and all(each[-1] > _BUDGET_RATIO * each[0] for each in spent):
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
