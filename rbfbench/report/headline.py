"""One model in a few sentences: how wrong it is, what it gains, and where not to trust it."""

import math

import numpy as np

from rbfbench.core.wording import counted, listed, percent
from rbfbench.model.transforms import spans_decades
from rbfbench.model.uncertainty import LEVEL
from rbfbench.report import dynamics, trust
from rbfbench.report.best_run import BestRun
from rbfbench.report.formatting import cell, rounded
from rbfbench.report.predictions import ClassPredictions, Predictions
from rbfbench.report.summary import parse_score
from rbfbench.report.view import View
from rbfbench.report.vocabulary import MOST_TARGETS, score_words

_MOST_RANGES = 4


def sentences(view: View, run: BestRun | None) -> list[str]:
    """The paragraphs that open the report of a study with one combination."""
    if dynamics.is_dynamic(view, 0):
        return [*dynamics.sentences(view), _evidence(view)]
    targets = view.entries[0].data.targets
    found = {each.target: each for each in run.predictions} if run else {}
    describe = _classes if view.entries[0].data.classification else _number
    text = [describe(view, target, found.get(target)) for target in targets[:MOST_TARGETS]]
    if len(targets) > MOST_TARGETS:
        text.append(f"The table of targets has the other {len(targets) - MOST_TARGETS}.")
    if (asked := view.metric([0])) != view.usual_metric([0]):
        text.insert(0, f"The {score_words(asked)} is {view.mean_and_sd(0, asked)}.")
    evidence = _evidence(view)
    if weight := view.entries[0].settings.get("dataset.weight"):
        evidence += f" The weights in {weight} count in training, but not in the scores."
    return [*text, *(_limits(run) if run else ()), evidence]


def baseline_scores(view: View, combination: int, metric: str) -> str:
    """Such as `linear least squares scores 0.8 and a constant scores 0.5`; may be empty."""
    names = {"linear": "linear least squares", "constant": "a constant"}
    scores = {name: view.mean(combination, f"{key}_{metric}") for key, name in names.items()}
    return listed(f"{name} scores {cell(v)}" for name, v in scores.items() if not math.isnan(v))


def _number(view: View, target: str, found: Predictions | ClassPredictions | None) -> str:
    metric = view.usual_metric([0])
    rows = view.scored_on(0)

    def mean(column: str) -> float:
        return view.mean(0, view.for_target(0, column, target))

    error, median, r2 = (mean(f"{rows}_{name}") for name in ("rmse", "percent_error", "r2"))
    spread = view.mean_and_sd(0, view.for_target(0, metric, target))
    text = f"{target}: the typical error ({score_words(metric)}) is {spread}"
    text += "." if math.isnan(r2) else f", and R² is {_near_one(r2)}."
    if isinstance(found, Predictions):
        if spans_decades(found.actual) and not math.isnan(median):
            text += f" Half of the rows are predicted to within {rounded(median, 2)} %."
        text += _interval(found, mean("test_coverage"))
    if not math.isnan(linear := mean(f"linear_{metric}")):
        text += f" {_gain(error, linear)}; a constant"
    else:
        text += " A constant"
    return f"{text} scores {rounded(mean(f'constant_{metric}'), 4)}."


def _near_one(value: float) -> str:
    """With enough digits to tell it from 1."""
    nines = -math.log10(1 - value) if 0 < value < 1 else 0
    if value >= 1 or nines > 5:
        return "1" if value >= 1 else "above 0.99999"
    return f"{value:.{int(nines) + 2}f}"


def _gain(error: float, linear: float) -> str:
    score = rounded(linear, 4)
    if error < 0.1 * linear:
        times = f"{rounded(linear / error, 2)} times as much" if error else "more"
        return f"A linear model errs by {score}, {times}"
    if error < 0.995 * linear:
        return f"The error is {percent(1 - error / linear)} below a linear model's {score}"
    return f"There is no gain over a linear model, which scores {score}"


def _interval(found: Predictions, coverage: float) -> str:
    if (half := found.half_width) is None:
        return ""
    text = f" The {percent(LEVEL)} interval is typically ±{rounded(half, 2)}"
    held = f", and held {percent(coverage)} of the held-out rows"
    return f"{text}{' %' * found.relative}{'' if math.isnan(coverage) else held}."


def _classes(view: View, target: str, found: Predictions | ClassPredictions | None) -> str:
    metric = view.usual_metric([0])
    score = parse_score(metric)
    assert score is not None
    others = baseline_scores(view, 0, metric)
    text = f"{target}: the {score_words(metric)} is {view.mean_and_sd(0, metric)}, where {others}."
    if not isinstance(found, ClassPredictions):
        return text
    named = found.scores.argmax(axis=1)
    if score.name == "accuracy" or found.rare is None:
        return text + _weakest_class(found, named)
    positive, auc = found.codes == found.rare, view.mean(0, f"{score.rows}_auc")
    return (
        f"{text} That score stands in for accuracy, since {found.labels[found.rare]} is only "
        f"{rounded(100 * positive.mean(), 2)} % of the rows; the AUC is {_near_one(auc)}. Naming "
        f"the likeliest class catches {percent(np.mean(named[positive] == found.rare))} of the "
        f"{positive.sum():,} here, and the table of thresholds shows how to catch more."
    )


def _weakest_class(found: ClassPredictions, named: np.ndarray) -> str:
    rows, wrong = np.bincount(found.codes), np.bincount(found.codes, named != found.codes)
    worst = int(np.argmax(wrong / np.maximum(rows, 1)))
    missed = f"{wrong[worst]:,.0f} of {counted(rows[worst], 'row')} missed"
    return f" The hardest class is {found.classes[worst]}, with {missed}." if wrong.any() else ""


def _limits(run: BestRun) -> list[str]:
    encoding = run.model.encoding
    if encoding.reading.image is not None:
        return []
    text = "Do not trust it outside the ranges that it was trained on"
    if len(encoding.inputs) <= _MOST_RANGES and encoding.only_numbers:
        text += ": " + listed(f"{c.name} from {trust.range_words(c)}" for c in encoding.inputs)
    numeric = [each for each in run.predictions if isinstance(each, Predictions)]
    regions = [trust.weak_region(each, encoding) for each in numeric[:MOST_TARGETS]]
    return [" ".join([f"{text}.", *filter(None, regions)])]


def _evidence(view: View) -> str:
    """Which rows the scores were taken on."""
    if view.scored_on(0) == "train":
        return "No rows were held out, so this is training error only."
    done = view.finished(0)
    runs = done["run"].nunique()
    rows, folds = done["test_rows"].sum() / runs, round(len(done) / runs)
    text = f"These scores are on {counted(rows, 'held-out row')}"
    if folds > 1:
        text += f" together, from {folds} folds"
    text += _split_rule(view)
    if runs > 1:
        same = view.repeats_itself(0, view.usual_metric([0]))
        text += f"; all {runs} runs gave the same" if same else f", as mean ± s.d. of {runs} runs"
    return f"{text}."


def _split_rule(view: View) -> str:
    """What kept the test rows apart from the training rows, as the end of a sentence."""
    settings = view.entries[0].settings
    order, group = (settings.get(f"dataset.{key}") for key in ("order", "group"))
    apart = f", with no {group} on both sides of a split" * (group not in (None, "none"))
    if isinstance(settings.get("dataset.test"), str):  # a test set of its own may have any dates
        return apart
    if dynamics.is_dynamic(view, 0):  # split by group, or else by time
        return apart or ", later than those trained on"
    return f", later by {order} than those trained on" * (order not in (None, "none")) + apart
