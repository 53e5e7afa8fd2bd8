"""What a model file records of the study that made it."""

import math
from datetime import UTC, datetime
from pathlib import Path

from rbfbench.core.metrics import HIGHER_IS_BETTER, LOWER_IS_BETTER
from rbfbench.model.origin import Origin
from rbfbench.results import Results, folder
from rbfbench.study.plan import Plan, Slot


def origin_of(plan: Plan, results: Results, trained: Slot, tested: Slot | None) -> Origin:
    """`trained` made the model. The run of `tested` gives its test scores, over all folds."""
    dataset, key = plan.data[trained.combination], trained.trial.key
    run = {}
    if tested is not None and dataset.settings.errors == "original":
        run = plan.rows[tested.trial.key]
        if dataset.folds > 1:
            runs = results.runs
            own = (runs["combination"] == tested.combination) & (runs["run"] == tested.trial.run)
            run = runs[own].iloc[0].dropna().to_dict()
    scores = {}
    for target in dataset.targets:
        suffix = f"_{target}" if len(dataset.targets) > 1 else ""
        found = {
            name: run.get(f"test_{name}{suffix}")
            for name in (*LOWER_IS_BETTER, *HIGHER_IS_BETTER, "coverage")
        }
        scores[target] = {
            n: float(v) for n, v in found.items() if v is not None and math.isfinite(v)
        }
    # The day on which the trial was stored, so that a rerun which reuses it writes the same file.
    stored = folder.trial_path(results.directory, key).stat().st_mtime
    return Origin(
        date=datetime.fromtimestamp(stored, UTC).date().isoformat(),
        data=Path(dataset.settings.path or dataset.name).name,
        digest=dataset.digest,
        rows=plan.rows[key]["train_rows"],
        order=dataset.source.order_name,
        test_rows=int(run.get("test_rows") or 0),
        test_scores={target: found for target, found in scores.items() if found},
    )
