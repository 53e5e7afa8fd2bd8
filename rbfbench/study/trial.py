"""One trial: what it is, and how a worker runs it."""

import functools
import json
import math
import traceback
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rbfbench import plugins
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.held_out import HeldOut
from rbfbench.core.seeds import Stream, spawned
from rbfbench.data import Dataset
from rbfbench.data.dataset import Prepared
from rbfbench.data.scaling import Shifts
from rbfbench.data.scoring import Predictor
from rbfbench.model.model import Model
from rbfbench.results.gzip_json import to_gzip_json
from rbfbench.results.record import Record, Row
from rbfbench.study.warm_up import warm_up
from rbfbench.training.baselines import BASELINES
from rbfbench.training.baselines.baseline import Baseline
from rbfbench.training.recipe import Recipe
from rbfbench.training.train import Trained, train

_SMALL = 10_000  # cells of a data set whose splits are worth keeping


class Trial(NamedTuple):
    """One training run, as it is sent to a worker. Equal trials give equal numbers."""

    key: str
    data: str  # the data set's digest
    method: str  # the recipe or the baseline, as JSON
    is_baseline: bool
    plugins: tuple[tuple[str, str], ...]  # the name of each that it uses, and its file's digest
    seed: int
    run: int  # from 1
    fold: int | None  # from 0; None trains on all rows
    linear_baseline: bool
    inner: int | None = None  # for an extra fit: the fold of the training rows that it holds out


class TrialResult(NamedTuple):
    row: Row
    record: bytes | None = None  # a failure leaves nothing to store


def failure(message: str) -> TrialResult:
    return TrialResult({"status": "failed", "error": message})


HUNG = failure("the plugin ran far past budget.seconds, and was stopped")


def run_trial(trial: Trial, dataset: Dataset) -> TrialResult:
    """Train and score a trial. Any error becomes a failed result, so that the study goes on."""
    try:
        record = (_fit_baseline if trial.is_baseline else _train)(trial, dataset)
        if trial.inner is None:
            return TrialResult(record.row, record.to_bytes())
        row = {"status": "ok", "rows": len(record.test_rows), "loss": _loss(record.row, dataset)}
        row["seconds"] = record.row["seconds"]
        return TrialResult(row, to_gzip_json({"row": row}))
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


def _prepare(trial: Trial, dataset: Dataset, shifts: Shifts) -> Prepared:
    """All combinations share a run's split, and on small data it costs as much as a short trial."""
    split = trial.seed, trial.run, trial.fold, trial.inner
    if len(dataset) * len(dataset.inputs) > _SMALL:
        return dataset.prepare(*split, shifts)
    kept = _prepare_once(dataset, *split, shifts)
    own = replace(kept.samples, x=kept.samples.x.copy(), y=kept.samples.y.copy())
    return replace(kept, samples=own)


def _seed(trial: Trial) -> np.random.SeedSequence:
    fold = 0 if trial.fold is None else trial.fold + 1
    inner = () if trial.inner is None else (trial.inner,)
    return spawned(trial.seed, Stream.TRAINING, trial.run, fold, *inner)


def plugins_of(method: Recipe | Baseline) -> tuple[tuple[str, str], ...]:
    """The users' methods that it consists of, each with the digest of its file."""
    parts = (method.placement, method.optimizer) if isinstance(method, Recipe) else (method,)
    return tuple((p.name, digest) for p in parts if p and (digest := plugins.digest(p)))


def _check_plugins(trial: Trial, method: Recipe | Baseline) -> None:
    if changed := set(plugins_of(method)) ^ set(trial.plugins):
        raise TrainingError(f"the plugin {min(changed)[0]} has changed since the study began")


def _fit_baseline(trial: Trial, dataset: Dataset) -> Record:
    from rbfbench.training.baselines.tuning import fit_baseline

    baseline = BASELINES.parse(json.loads(trial.method))
    _check_plugins(trial, baseline)
    prepared = _prepare(trial, dataset, Shifts())
    fitted = fit_baseline(baseline, prepared.samples, np.random.default_rng(_seed(trial)))
    costs = _chosen(fitted.chosen) | {"seconds": round(fitted.seconds, 6)}
    return _measured(trial, dataset, prepared, fitted.predict, costs)


def _train(trial: Trial, dataset: Dataset) -> Record:
    recipe = Recipe.model_validate(json.loads(trial.method))
    _check_plugins(trial, recipe)
    prepared = _prepare(trial, dataset, Shifts.for_network(recipe.network))
    if dataset.settings.lags is not None:
        return _train_dynamic(trial, dataset, recipe, prepared)
    warm_up(recipe, prepared.samples)
    trained = _in_own_units(train(recipe, prepared.samples, _seed(trial)), dataset, prepared)
    model, costs = trained.model(prepared.encoding), {"seconds": trained.seconds}
    if trial.inner is None:  # of an extra fit, only the error is kept
        model = _as_saved(model)
        costs = dataset.coverage(model, prepared) | _costs(model, trained)
    record = _measured(
        trial, dataset, prepared, lambda x: model.scores_of(model.sum.predict(x)), costs
    )
    record = replace(record, model=model, history=trained.history, curves=trained.curves)
    if not trained.selections:
        return record
    rows = prepared.train_rows
    targets = prepared.table.target_matrix()[rows]
    return replace(record, selections=trained.selections_for(model.encoding, rows, targets))


def _train_dynamic(trial: Trial, dataset: Dataset, recipe: Recipe, prepared: Prepared) -> Record:
    from rbfbench.data.simulated import DynamicSplit  # imports pandas
    from rbfbench.training.dynamic.narx import arx_baseline, train_dynamic

    split, shuffle = DynamicSplit(prepared, dataset.settings), dataset.settings.shuffle
    warm_up(recipe, replace(prepared.samples, x=split.records.signals, inputs=(), targets=()))
    lags, trained = train_dynamic(recipe, split.records, split.lags, _seed(trial), shuffle)
    trained = _in_own_units(trained, dataset, prepared)
    model = _as_saved(Model(prepared.encoding, trained.sum, lags=split.named(lags)))
    cells = split.scores(lags, model.network)
    if trial.linear_baseline:
        cells |= split.linear_scores(*arx_baseline(split.records, split.lags), lags.depth)
    run = split.last_run(lags, model.network, whole=dataset.folds > 1)
    record = _record(prepared, cells | _costs(model, trained), run)
    return replace(record, model=model, history=trained.history, curves=trained.curves)


def _as_saved(model: Model) -> Model:
    """The model as it will be read back, so that its scores are the saved model's."""
    if not model.sum.is_finite:
        raise TrainingError("training ended with parameters that are not finite")
    return Model.from_dict(model.to_dict())


def _in_own_units(trained: Trained, dataset: Dataset, prepared: Prepared) -> Trained:
    """With its validation errors converted from scaled units to those of the target."""
    converts = validates_in_own_units(dataset) and not dataset.classification
    if trained.validation_error is None or not converts:
        return trained
    unit = prepared.encoding.error_units(prepared.samples.y)[0]
    curves = {
        curve: rows * (1, unit) if curve.is_error else rows
        for curve, rows in trained.curves.items()
    }
    return replace(trained, validation_error=trained.validation_error * unit, curves=curves)


def _costs(model: Model, trained: Trained) -> dict[str, Any]:
    return {
        "units": model.units,
        "parameters": model.parameters,
        "validation_error": trained.validation_error,
        "on_bounds": trained.on_bounds,
        **_chosen(trained.chosen),
        "evaluations": trained.evaluations,
        "seconds": round(trained.seconds, 6),
    }


def _measured(
    trial: Trial, dataset: Dataset, prepared: Prepared, predict: Predictor, costs: dict[str, Any]
) -> Record:
    scores = dataset.score_outputs(predict, prepared)
    if not math.isfinite(scores.get("train_rmse", 0.0)):
        raise TrainingError("the trained model's error is not finite")
    if trial.linear_baseline:
        scores |= dataset.linear_score(prepared)
    is_fold = dataset.folds > 1 and len(prepared.test_rows)
    return _record(
        prepared, scores | costs, dataset.held_out(predict, prepared) if is_fold else None
    )


def _record(prepared: Prepared, measured: dict[str, Any], held_out: HeldOut | None) -> Record:
    sizes = {"train_rows": len(prepared.train_rows), "test_rows": len(prepared.test_rows)}
    cells = {name: _cell(value) for name, value in (sizes | measured).items()}
    return Record(
        {"status": "ok", "error": ""} | cells,
        None,
        prepared.train_rows,
        prepared.test_rows,
        held_out=held_out,
    )


def _chosen(settings: dict[str, float]) -> dict[str, float]:
    return {f"chosen.{name}": value for name, value in settings.items()}


def _loss(row: Row, dataset: Dataset) -> float | None:
    """The share of wrong classes, or the mean squared error, on the held-out rows. Several targets
    count in their standard deviations, so that the largest cannot drown the others."""
    if dataset.classification:
        ranked = dataset.has_rare_class and row.get("test_average_precision") is not None
        return 1 - row["test_average_precision" if ranked else "test_accuracy"]
    if row["test_rmse"] is None or len(dataset.targets) == 1:
        return row["test_rmse"] and row["test_rmse"] ** 2
    errors = [(row[f"test_rmse_{t}"], row[f"constant_train_rmse_{t}"]) for t in dataset.targets]
    return sum((error / (spread or 1.0)) ** 2 for error, spread in errors) / len(errors)


def _cell(value: object) -> object:
    """The value as JSON gives it back, so that a reused trial's row equals a new one's."""
    value = value.item() if isinstance(value, np.generic) else value
    return None if isinstance(value, float) and not math.isfinite(value) else value
