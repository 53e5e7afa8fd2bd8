"""The test error of `network.basis: auto` with each of its stages removed."""

from collections.abc import Iterator
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

from experiments.benchmarks.boosting import brier_score, error_and_seconds, splits
from experiments.benchmarks.functions import DEVELOPMENT, drawn
from experiments.benchmarks.harness import Solo
from rbfbench import RBFClassifier, RBFRegressor
from rbfbench.training.auto import blend, kernel_models, pipeline, target

MOST_ROWS = 2500  # of a table, on which to train; it keeps the run short


def without_forms(unwanted):
    kept = {form: rows for form, rows in kernel_models.FORMS.items() if not unwanted(form)}
    return patch.object(kernel_models, "FORMS", kept)


def best_alone(outputs, held):
    errors = np.square(outputs - held.y[:, :, None]).sum(axis=(0, 1))
    return np.eye(len(errors))[errors.argmin()]


def with_forms(change):
    changed = {}
    for form, rows in kernel_models.FORMS.items():
        changed[change(form)] = max(rows, changed.get(change(form), 0))
    return patch.object(kernel_models, "FORMS", changed)


def all_gaussian(form):
    return replace(form, parts=tuple(part._replace(basis="gaussian") for part in form.parts))


def removals():
    def scales(form):
        return sum(not part.additive for part in form.parts)

    return {
        "the target's transform": patch.object(target, "likeliest_transform", lambda *_: None),
        "the inputs' powers": with_forms(lambda form: replace(form, powers=False)),
        "the normalizing powers": with_forms(lambda form: replace(form, normalizes=False)),
        "the additive part": without_forms(lambda form: len(form.parts) > scales(form)),
        "two scales": without_forms(lambda form: scales(form) > 1),
        "the sharp bases": with_forms(all_gaussian),
        "the interpolating form": without_forms(lambda form: form.noise_free),
        "the tuned networks": patch.object(pipeline, "_suits_networks", lambda _: False),
        "ridge and the constant": patch.object(pipeline._Scale, "linear", []),
        "blending": patch.object(blend, "_least_squares", best_alone),
        "growing": patch.object(pipeline, "grown", lambda start, _: [start]),
        "shrinking": patch.object(pipeline, "shrunk", lambda *_: []),
    }


def class_removals():
    return {
        "dithering": patch.object(kernel_models, "_DITHER", 0.0),
        "logistic regression": patch.object(pipeline, "Logistic", pipeline.Constant),
        "the logistic units": patch.object(pipeline, "KernelLogistic", pipeline.Constant),
        "the tuned networks": removals()["the tuned networks"],
    }


def rmse_and_units(x, y, new, truth):
    model = RBFRegressor()
    return error_and_seconds(model, x, y, new, truth)[0], model.model_.units + 1


def brier_and_units(x, y, new, truth):
    model = RBFClassifier().fit(x, y)
    return brier_score(model, new, truth), model.model_.units + 1


def shortened(kind):
    return [(x[:MOST_ROWS], y[:MOST_ROWS], *test) for _, (x, y, *test) in splits(kind)]


def measure() -> Iterator[Solo]:
    designs = [drawn(design, 0) for design in DEVELOPMENT.values()]
    for kind, problems, judge, stages in (
        ("designs", designs, rmse_and_units, removals),
        ("tables", shortened("tables"), rmse_and_units, removals),
        ("classes", shortened("classes"), brier_and_units, class_removals),
    ):
        if not problems:
            continue
        whole = np.array([judge(*problem) for problem in problems])
        for stage, removed in stages().items():
            with removed:
                errors, units = ([judge(*problem) for problem in problems] / whole).T
            note = f"worst {errors.max():.3g}; units x {gmean(units):.2f}"
            mean = gmean(np.clip(errors, 0.1, 10))
            yield Solo(f"{kind} without {stage}", mean, "x the error with it", note=note)
