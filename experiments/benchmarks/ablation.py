"""The test error of `network.basis: auto` with each of its stages removed."""

from collections.abc import Iterator
from dataclasses import replace
from unittest.mock import patch

import numpy as np
from scipy.stats import gmean

from experiments.benchmarks.boosting import error_and_seconds, splits
from experiments.benchmarks.functions import DEVELOPMENT, drawn
from experiments.benchmarks.harness import Solo
from rbfbench import RBFRegressor
from rbfbench.training.auto import blend, kernel_models, pipeline, target

MOST_ROWS = 5000  # of a table, to keep the run short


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


def results(problems):
    """For each problem the RMSE, the seconds and the units."""
    models = [RBFRegressor() for _ in problems]
    pairs = zip(models, problems, strict=True)
    return np.array([(*error_and_seconds(m, *p), m.model_.units + 1) for m, p in pairs])


def measure() -> Iterator[Solo]:
    kinds = {
        "designs": [drawn(design, 0) for design in DEVELOPMENT.values()],
        "tables": [problem for _, problem in splits("tables", MOST_ROWS)],
    }
    for kind, problems in kinds.items():
        if not problems:
            continue
        results(problems[:2])  # to compile
        whole = results(problems)
        for stage, removed in removals().items():
            with removed:
                errors, _, units = (results(problems) / whole).T
            note = f"worst {errors.max():.3g}; units x {gmean(units):.2f}"
            mean = gmean(np.clip(errors, 0.1, 10))
            yield Solo(f"{kind} without {stage}", mean, "x the RMSE with it", note=note)
