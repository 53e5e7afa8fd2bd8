"""Writing what derives from a study's trials: trials.csv, the models, the config and manifest."""

import math
import re
from pathlib import Path
from typing import Any

from rbfbench.core.arrays import random_rows
from rbfbench.core.files import write_atomic, write_csv
from rbfbench.data import Dataset
from rbfbench.model.file import write_model
from rbfbench.results import Results, folder
from rbfbench.results.gzip_json import read_gzip_json, to_gzip_json
from rbfbench.results.manifest import Manifest, Refit, SavedTrial
from rbfbench.results.record import Row
from rbfbench.study import identity
from rbfbench.study.model_choice import Chosen, ModelChoice
from rbfbench.study.plan import Plan, Slot
from rbfbench.study.provenance import origin_of
from rbfbench.study.trial import Trial

# The copy of the data that figures are drawn from.
_SAMPLE_ROWS = 10_000
_SAMPLE_CELLS = 500_000

_FIRST = ("run", "fold", "status", "error", "units", "parameters", "train_rows", "test_rows")
_LAST = ("evaluations", "seconds", "combination", "trial")


def publish(plan: Plan, choice: ModelChoice, manifest: Manifest, out: Path) -> None:
    """Write the files. The manifest marks the folder as incomplete until they all are there."""
    Manifest(**manifest.model_dump(include={"fingerprint", "written", "config"})).write(out)
    write_atomic(out / folder.CONFIG, manifest.config)
    _write_table(plan, out / "trials.csv")
    _write_models(plan, choice, out, manifest)
    if files := [source.model_dump() for source in plan.sources]:
        manifest.plugin_sources = identity.digest(files)
        write_atomic(
            folder.sample_path(out, manifest.plugin_sources), to_gzip_json({"files": files})
        )
    manifest.write(out)


def _write_table(plan: Plan, path: Path) -> None:
    import pandas as pd

    has_folds = any(dataset.folds > 1 for dataset in plan.datasets)

    def cells(slot: Slot) -> Row:
        trial, labels = slot.trial, plan.combinations[slot.combination].used_labels
        place = {"run": trial.run, "combination": slot.combination, "trial": trial.key}
        fold = {"fold": (trial.fold or 0) + 1} if has_folds else {}
        return slot.drawn | labels | place | fold | plan.rows[trial.key]

    rows = [cells(slot) for slot in plan.slots]
    drawn = dict.fromkeys(name for slot in plan.slots for name in slot.drawn)
    first = [*plan.config.axes, *drawn, *(name for name in _FIRST if name != "fold" or has_folds)]
    for dataset in plan.datasets:
        metric = "accuracy" if dataset.classification else "rmse"
        first += [f"train_{metric}", f"test_{metric}"]
    measured = dict.fromkeys(name for row in rows for name in row if name not in _LAST)
    names = dict.fromkeys([*first, *measured, *_LAST])
    write_csv(path, pd.DataFrame({name: [_whole(row.get(name)) for row in rows] for name in names}))


def _whole(cell: object) -> object:
    """pandas would write 3 as 3.0 in a column that also has the blank of a failed trial."""
    return str(cell) if isinstance(cell, int) else cell


def _write_models(plan: Plan, choice: ModelChoice, out: Path, manifest: Manifest) -> None:
    groups: list[list[Slot]] = [[] for _ in plan.combinations]
    for slot in plan.slots:
        groups[slot.combination].append(slot)
    samples, results = {}, Results(out, manifest)
    for index, (slots, info) in enumerate(zip(groups, manifest.combinations, strict=True)):
        chosen = choice.best(index)
        best, info.choice = chosen.slot if chosen else None, _saved(chosen)
        labels = plan.combinations[index].used_labels
        name = f"models/{_file_name(index + 1, len(groups), labels)}.json"
        _save_model(plan, results, name, best, best)
        info.model_file = name if best else None
        dataset, trial = plan.data[index], (best or slots[0]).trial
        info.sample = identity.digest(trial.data, dataset.redraw and (trial.seed, trial.run))
        samples[info.sample] = dataset, trial
    for name, (dataset, trial) in samples.items():
        _write_sample(dataset, trial, folder.sample_path(out, name))
    chosen = choice.best()
    tested, manifest.choice = chosen.slot if chosen else None, _saved(chosen)
    trained = tested
    if plan.refit is not None:
        key = plan.refit.trial.key
        error = plan.rows[key]["error"] or None
        manifest.refit = Refit(combination=plan.refit.combination, trial=key, error=error)
        trained = None if error else plan.refit
    _save_model(plan, results, "model.json", trained, tested)


def _saved(chosen: Chosen | None) -> SavedTrial | None:
    if chosen is None:
        return None
    error = chosen.error if math.isfinite(chosen.error) else None
    return SavedTrial.model_validate(
        {"trial": chosen.slot.trial.key, "by": chosen.by, "error": error}
    )


def _save_model(
    plan: Plan, results: Results, name: str, slot: Slot | None, tested: Slot | None
) -> None:
    out = results.directory
    if slot is None:  # an earlier run's would be taken for this one's; its trial is still stored
        (out / name).unlink(missing_ok=True)
    else:
        content = read_gzip_json(folder.trial_path(out, slot.trial.key))["model"]
        write_model(content, origin_of(plan, results, slot, tested), out / name)


def _file_name(number: int, count: int, labels: dict[str, Any]) -> str:
    """The number keeps names apart, whatever the labels and the file system's case rules."""
    words = [
        str(value) if isinstance(value, str) else f"{axis.split('.')[-1]}-{value}"
        for axis, value in labels.items()
    ]
    words = [re.sub(r"[^A-Za-z0-9.+-]+", "-", word)[:30] for word in words]
    return "_".join([str(number).zfill(len(str(count))), *words])[:120]


def _write_sample(dataset: Dataset, trial: Trial, path: Path) -> None:
    width = len(dataset.inputs) + len(dataset.targets)
    most = min(_SAMPLE_ROWS, max(1, _SAMPLE_CELLS // width))
    rows = random_rows(len(dataset), most)
    frame = dataset.frame(rows, trial.seed, trial.run)
    order = None if dataset.source.order is None else dataset.source.order[rows].tolist()
    stored = {"rows": rows.tolist(), "columns": frame.to_dict("list"), "order": order}
    if (times := dataset.source.times) is not None:
        stored["order"] = times[rows].astype(str if times.dtype.kind == "M" else float).tolist()
    write_atomic(path, to_gzip_json(stored))
