"""Describing a study for its manifest."""

import platform
import re
import sys
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from rbfbench.config import Combination
from rbfbench.config.resolved import to_yaml
from rbfbench.data import Dataset
from rbfbench.results.manifest import CombinationInfo, DataInfo, Manifest
from rbfbench.study import identity
from rbfbench.study.plan import Plan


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


def _found(dataset: Dataset) -> dict[tuple[str, ...], Any]:
    """The columns that the data are split by, whether the config or their rows named them."""
    return {("dataset", key): getattr(dataset.settings, key) for key in ("group", "order")}


def _settings(combination: Combination, dataset: Dataset) -> dict[str, Any]:
    """Those that training went by, with the split and scaling that the data settled."""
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
