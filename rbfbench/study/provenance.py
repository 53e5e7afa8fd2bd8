"""What the manifest and the model files record of the study that made them."""

import math
import platform
import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rbfbench.config import Combination
from rbfbench.config.resolved import to_yaml
from rbfbench.core.metrics import HIGHER_IS_BETTER, LOWER_IS_BETTER
from rbfbench.data import Dataset
from rbfbench.model.origin import Origin
from rbfbench.results import Results, folder
from rbfbench.results.manifest import CombinationInfo, DataInfo, Manifest
from rbfbench.study import identity
from rbfbench.study.plan import Plan, Slot


def make_manifest(plan: Plan) -> Manifest:
    positions = {dataset.digest: index for index, dataset in enumerate(plan.datasets)}
    settings = list(map(_settings, plan.combinations, plan.data))
    shared = {
        name: value
        for name, value in settings[0].items()
        if all(name in other and other[name] == value for other in settings)
    }
    combinations = [
        CombinationInfo(
            labels=combination.labels,
            settings={name: value for name, value in own.items() if name not in shared},
            data=positions[dataset.digest],
            unused=list(combination.unused),
        )
        for combination, dataset, own in zip(plan.combinations, plan.data, settings, strict=True)
    ]
    # PDF copies only add files, so asking for them makes no other study.
    shown = plan.config.name, plan.config.refit, plan.config.report.model_dump(exclude={"pdf"})
    keys = [slot.trial.key for slot in plan.slots]
    baselines = any(combination.baseline for combination in plan.combinations)
    others = {"scikit-learn": identity.baseline_library()} if baselines else {}
    return Manifest(
        complete=True,
        fingerprint=identity.digest(shown, settings, [c.labels for c in combinations], keys),
        written=datetime.now(UTC).isoformat(timespec="seconds"),
        name=plan.config.name,
        config=to_yaml(plan.config, [_found(dataset) for dataset in plan.data]),
        command=[Path(sys.argv[0]).name, *sys.argv[1:]],
        packages={"python": platform.python_version(), **identity.packages(), **others},
        cpu=_cpu(),
        code=identity.source_digest(),
        plugins=plan.plugins,
        report=plan.config.report.model_dump(mode="json"),
        axes=list(plan.config.axes),
        data=[_data_info(dataset) for dataset in plan.datasets],
        settings=shared,
        combinations=combinations,
    )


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


def _found(dataset: Dataset) -> dict[tuple[str, ...], Any]:
    """The columns' roles, whether the config or the rows settled them."""
    keys = ("inputs", "group", "order")
    return {("dataset", key): getattr(dataset.settings, key) for key in keys}


def _settings(combination: Combination, dataset: Dataset) -> dict[str, Any]:
    """The settings that were in force, including the split and scaling found from the data."""
    given = combination.settings() | _found(dataset)
    settings = {".".join(key): value for key, value in given.items()}
    settings["dataset.folds"] = folds = dataset.settings.folds
    settings["dataset.test"] = None if folds else dataset.settings.held_out
    settings["dataset.scale"] = dataset.scale
    unused = combination.recipe.unused()
    return {
        key: value for key, value in settings.items() if value is not None and key not in unused
    }


def _data_info(dataset: Dataset) -> DataInfo:
    return DataInfo(
        name=dataset.name,
        digest=dataset.digest,
        rows=len(dataset),
        inputs=list(dataset.inputs),
        targets=list(dataset.targets),
        classification=dataset.classification,
        notes=list(dataset.notes),
        warnings=list(dataset.warnings),
    )


def _cpu() -> str:
    info = Path("/proc/cpuinfo")
    named = re.search(r"model name\s*: (.+)", info.read_text()) if info.exists() else None
    return named[1] if named else platform.processor() or platform.machine()
