"""A study in words: its answer, and what a reader must be warned of."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from rbfbench.core.wording import counted, listed
from rbfbench.report import cautions, chosen, headline
from rbfbench.report.best_run import BestRun, best_run
from rbfbench.report.formatting import cell
from rbfbench.report.ranks import mean_ranks
from rbfbench.report.summary import parse_score
from rbfbench.report.view import View, is_number
from rbfbench.report.vocabulary import MOST_TARGETS, score_words

if TYPE_CHECKING:
    from rbfbench.report.comparison import Comparison


@dataclass(frozen=True)
class Findings:
    """What the page and the terminal say.

    Attributes
    ----------
    answer, warnings : list of str
        Paragraphs.
    comparison : Comparison, optional
        The significance tests, where methods are compared.
    run : BestRun, optional
        The model that the answer describes, in a study of one combination.
    """

    answer: list[str]
    warnings: list[str]
    comparison: "Comparison | None" = None
    run: BestRun | None = None


def findings_of(view: View) -> Findings:
    warnings = cautions.warnings(view)
    if not view.any_finished:
        return Findings(["No run finished."], warnings)
    if not view.axes:
        run = best_run(view, [0])
        answer = [*headline.sentences(view, run), *_saved_model(view)]
        saved = view.saved_record(0)
        warnings += chosen.outlier_warnings(saved)
        return Findings([*answer, *chosen.sentences(saved)], warnings, run=run)
    if not view.compared_axes:
        return Findings(_answer(view), warnings)
    from rbfbench.report.comparison import Comparison  # SciPy's statistics are slow to import

    tests = Comparison(view)
    return Findings(_answer(view, tests.answer()), warnings + tests.warnings, tests)


def _answer(view: View, tests: list[str] | None = None) -> list[str]:
    sentences = []
    if view.compared_axes and len(view.grid(view.compared_axes)) > 1:
        ranks = mean_ranks(view)
        leaders = listed(ranks.index[ranks == ranks.min()])
        sentences.append(f"Best mean rank: {leaders}, at {ranks.min():.2f} of {len(ranks)}.")
    elif view.data_axes:
        sentences.append(f"{len(view.problems)} problems, each with its own scores below.")
    if view.data_axes:
        return sentences + (tests or [])
    return sentences + _one_problem(view) + (tests or []) + _saved_model(view)


def _one_problem(view: View) -> list[str]:
    numbers = [number for number in range(len(view.entries)) if view.has_runs(number)]
    metric = view.metric(numbers)
    sentences = _conditions(view, numbers, metric) if view.conditions else _leader(view, numbers)
    if (score := parse_score(metric)) and score.rows == "train" and metric != view.options.metric:
        some = any(view.metric([number]) != metric for number in numbers)
        why = "Not every combination held rows out" if some else "No rows were held out"
        sentences.append(f"{why}, so this is training error only.")
    return sentences


def _best(view: View, numbers: list[int], metric: str) -> int:
    return min(numbers, key=lambda n: (view.value(n, "failed"), view.loss(n, metric)))


def _leader(view: View, numbers: list[int]) -> list[str]:
    metric = view.metric(numbers)
    leader = _best(view, numbers, metric)
    runs = 1 if view.repeats_itself(leader, metric) else len(view.scores(leader, metric))
    passed_over = any(view.loss(n, metric) < view.loss(leader, metric) for n in numbers)
    sentences = [
        f"Best mean {score_words(metric)}{' among those that failed least' * passed_over}: "
        f"{view.mean_and_sd(leader, metric)}{f' over {runs} runs' * (runs > 1)}, "
        f"with {view.describe(leader, view.axes)}."
    ]
    targets = view.entries[leader].data.targets
    if view.for_target(leader, metric, targets[0]) == metric:
        others = headline.baseline_scores(view, leader, metric)
        return sentences + [f"On the same rows {others}."] * bool(others)
    sentences.append(f"That pools {len(targets)} targets; the table of targets has each alone.")
    for target in targets[:MOST_TARGETS]:
        column = view.for_target(leader, metric, target)
        own, others = (
            view.mean_and_sd(leader, column),
            headline.baseline_scores(view, leader, column),
        )
        sentences.append(f"On {target} it is {own}{', where ' * bool(others)}{others}.")
    return sentences


def _conditions(view: View, numbers: list[int], metric: str) -> list[str]:
    """The scores at the two ends of a sweep over the noise, the training rows or the like."""

    def place(number: int) -> list[float]:
        labels = (view.entries[number].labels[axis] for axis in view.conditions)
        return [float(label) if is_number(label) else math.inf for label in labels]

    others, ends = view.without(view.conditions), {}
    for end in (min(map(place, numbers)), max(map(place, numbers))):
        leader = _best(view, [number for number in numbers if place(number) == end], metric)
        method = f" ({view.describe(leader, others)})" * bool(others)
        ends[leader] = (
            f"{view.mean_and_sd(leader, metric)} with {view.label(leader, view.conditions)}{method}"
        )
    return [f"The {'best ' * bool(others)}mean {score_words(metric)} is {listed(ends.values())}."]


def _saved_model(view: View) -> list[str]:
    """What model.json holds, and how it was chosen."""
    results = view.results
    refit, row, best = results.manifest.refit, results.model_row, results.best()
    if row is None or best is None:
        if refit is not None:
            return [f"There is no model.json, since the refit failed: {refit.error}."]
        if best is None:
            return ["A baseline is no network, so there is no model.json."]
        return ["The combinations differ in their data, so each has its own model in models/."]
    text = f"model.json has {counted(row['units'], 'unit') if row['units'] else 'no units'}"
    if refit is not None:
        text += f", and was trained on all {counted(row['train_rows'], 'row')}"
    candidates = results.trials["units"].count()
    if candidates == 1 or (refit is not None and not view.axes):
        return [f"{text}."]
    by, choice = results.best_by() or "", results.manifest.choice
    reasons = {
        "extra_fits": "extra fits within the training rows",
        "train_rows": "its number of training rows",
    }
    error = choice.error if choice else best[by]
    value = f" ({cell(error)})" if error is not None and by not in reasons else ""
    which = [view.describe(int(best["combination"]), view.axes)]
    if refit is None:
        which += [f"{part} {best[part]:.0f}" for part in ("run", "fold") if best.get(part, 0) > 0]
    return [
        f"{text}. It comes from {', '.join(filter(None, which))}, chosen by "
        f"{reasons.get(by, score_words(by))}{value}; test scores choose nothing."
    ]
