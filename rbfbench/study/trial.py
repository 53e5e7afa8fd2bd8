"""One trial: what it is, and how a worker carries it out."""

import functools
import json
import math
import traceback
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from rbfbench import plugins
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.seeds import Stream, spawned
from rbfbench.data import Dataset
from rbfbench.data.dataset import Prepared
from rbfbench.model.model import Model
from rbfbench.results.record import Record, Row
from rbfbench.study.warm_up import warm_up
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import Trained, train

_SMALL = 10_000  # cells of a data set whose splits are worth keeping


@dataclass(frozen=True, slots=True)
class Trial:
    """All that a worker is told. Trials that are equal here give equal numbers."""

    key: str
    data: str  # the data set's digest
    recipe: str  # as JSON
    plugin: str | None  # the digest of the optimizer's file, if it is a user's
    seed: int
    run: int  # from 1
    fold: int | None  # from 0; None trains on all rows
    linear_baseline: bool


@dataclass(frozen=True, slots=True)
class Done:
    row: Row
    record: bytes | None = None  # a failure leaves nothing to store


def failure(message: str) -> Done:
    return Done({"status": "failed", "error": message})


HUNG = failure("the plugin ran far past budget.seconds without asking for a cost, and was stopped")


def carry_out(trial: Trial, dataset: Dataset) -> Done:
    """Whatever goes wrong in here fails this trial alone."""
    try:
        record = _train(trial, dataset)
        return Done(record.row, record.to_bytes())
    except (TrainingError, InputError) as error:
        return failure(str(error))
    except MemoryError:
        return failure("out of memory; use fewer units or rows, or a lower --jobs")
    except (Exception, SystemExit) as error:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        where = f"{Path(frame.filename).name}, line {frame.lineno}"
        return failure(f"{type(error).__name__}: {error} ({where})")


def validates_in_own_units(dataset: Dataset) -> bool:
    """Several targets are validated in scaled units, where the largest cannot drown the others."""
    return len(dataset.targets) == 1 and dataset.settings.errors == "original"


_prepare_once = functools.lru_cache(maxsize=64)(Dataset.prepare)


def _prepare(trial: Trial, dataset: Dataset) -> Prepared:
    """All combinations share a run's split, and on small data it costs as much as a short trial."""
    if len(dataset) * len(dataset.inputs) > _SMALL:
        return dataset.prepare(trial.seed, trial.run, trial.fold)
    kept = _prepare_once(dataset, trial.seed, trial.run, trial.fold)
    own = replace(kept.samples, x=kept.samples.x.copy(), y=kept.samples.y.copy())
    return replace(kept, samples=own)


def _train(trial: Trial, dataset: Dataset) -> Record:
    prepared = _prepare(trial, dataset)
    fold = 0 if trial.fold is None else trial.fold + 1
    seed = spawned(trial.seed, Stream.TRAINING, trial.run, fold)
    recipe = Recipe.model_validate(json.loads(trial.recipe))
    if plugins.digest(recipe.optimizer) != trial.plugin:
        raise TrainingError(f"the plugin {recipe.optimizer.name} has changed since the study began")
    warm_up(recipe, prepared.samples)
    trained = train(recipe, prepared.samples, seed)
    if not (model := Model(prepared.encoding, trained.network)).sum.is_finite:
        raise TrainingError("training ended with parameters that are not finite")
    # Score the model as it will be read back, so that the errors are the saved model's.
    model = Model.from_dict(model.to_dict())
    scores = dataset.score(model, prepared)
    if not math.isfinite(scores.get("train_rmse", 0.0)):
        raise TrainingError("the trained network's error is not finite")
    if trial.linear_baseline:
        scores |= dataset.linear_score(prepared)
    if not dataset.classification and validates_in_own_units(dataset):
        trained = _validated_in(model.encoding.targets[0].scale, trained)
    measured = {
        "units": model.units,
        "parameters": model.parameters,
        "train_rows": len(prepared.train_rows),
        "test_rows": len(prepared.test_rows),
        **scores,
        "validation_error": trained.validation_error,
        "on_bounds": trained.on_bounds,
        **{f"chosen.{name}": value for name, value in trained.chosen.items()},
        "evaluations": trained.evaluations,
        "seconds": round(trained.seconds, 6),
    }
    row = {"status": "ok", "error": ""} | {name: _cell(value) for name, value in measured.items()}
    return Record(
        row, model, prepared.train_rows, prepared.test_rows, trained.history, trained.curves
    )


def _validated_in(unit: float, trained: Trained) -> Trained:
    if trained.validation_error is None:
        return trained
    curves = {
        curve: rows * (1, unit) if curve.is_error else rows
        for curve, rows in trained.curves.items()
    }
    return replace(trained, validation_error=trained.validation_error * unit, curves=curves)


def _cell(value: object) -> object:
    """The value as JSON gives it back, so that a reused trial's row equals a new one's."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
