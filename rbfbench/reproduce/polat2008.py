"""Polat and Yildirim's two claims about GRNN-GA, tested under stand-in protocols."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel, ValidationError

from rbfbench import data
from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.core.wording import listed
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.model.network import Network
from rbfbench.report import style
from rbfbench.reproduce.estimate import by_run, estimate
from rbfbench.reproduce.session import Session, model_of
from rbfbench.results import Results

SIZE = "placement.per_class"
GA = "GRNN-GA"
_FEW = 4  # stored poses per object, at which the second claim is judged


class Recognition(BaseModel):
    """Test recognition in %: a row per trial, with its `method`, `run`, `rate` and `size`."""

    pool: int
    tests: int
    sized: list[dict[str, Any]]
    whole_pool: list[dict[str, Any]]


class ObjectResults(BaseModel):
    """All that is shown of the object experiment. It holds no image, so it can be shared."""

    objects: list[Any]
    rates: Recognition
    chosen: list[list[int]]  # for each object, the places in its pool of the poses that were stored


def run(session: Session) -> None:
    keys = _object_keys(session)  # first, so that a bad copy is refused before any training
    digits, sized = _train(session, "digits", ["methods.even poses, tuned spread=null"], [])
    _show(session, "digits", digits)
    caption = "The digits that the GA stored in its first run, a column per class."
    session.figure("digits_chosen", caption, _stored_images(sized, size=3))

    kept = session.folder / "objects.json"
    if keys is not None:
        write_atomic(kept, _train_objects(session, keys).model_dump_json() + "\n")
    elif kept.exists():
        session.remark("The object results are those of an earlier run with --coil.")
    else:
        for key in "claim1_objects", "claim2_objects":
            session.skip(key, session.paper.reasons["no_images"])
        return
    _show_objects(session, _read(kept))


def _object_keys(session: Session) -> dict[str, Any] | None:
    """The dataset keys of the object experiment."""
    if session.request.coil is None:
        return None
    keys = {"path": str(session.request.coil.resolve()), **session.paper.data["images"]}
    held = np.unique(data.load(DatasetSettings.model_validate(keys)).source.actual()).tolist()
    wanted = session.paper.data["objects"]
    return {**keys, "classes": wanted if set(wanted) <= set(held) else held[: len(wanted)]}


def _read(path: Path) -> ObjectResults:
    try:
        return ObjectResults.model_validate_json(path.read_bytes())
    except ValidationError:
        raise InputError(f"{path} is damaged; delete it, or run again with --coil") from None


def _train(
    session: Session, name: str, sized_keys: list[str], whole_keys: list[str]
) -> tuple[Recognition, Results]:
    sized = session.study("equal_size", sized_keys, label=name)
    whole = session.study("whole_pool", whole_keys, label=f"{name}_whole_pool")

    def rows(results: Results) -> Any:
        trials = results.trials.query("status == 'ok'").rename(columns={SIZE: "size"})
        trials = trials.assign(rate=100 * trials["test_accuracy"])
        return trials.filter(["method", "size", "run", "rate"]).to_dict("records")

    pool, tests = sized.trials[["train_rows", "test_rows"]].max()
    return Recognition(pool=pool, tests=tests, sized=rows(sized), whole_pool=rows(whole)), sized


def _train_objects(session: Session, keys: dict[str, Any]) -> ObjectResults:
    dataset = ["dataset.test=null", *(f"dataset.{k}={json.dumps(v)}" for k, v in keys.items())]
    sizes = f"sweep.{SIZE}={session.paper.data['objects_per_class']}"
    # With one fixed split, keeping the whole pool gives the same result in every run.
    rates, sized = _train(session, "objects", [*dataset, sizes], [*dataset, "runs=1"])
    network = _first_network(sized, _FEW)
    pool = data.load(DatasetSettings.model_validate(keys)).prepare(seed=0, run=1).samples
    chosen = []
    for members, units in zip(pool.y.T > 0, network.weights.T > 0, strict=True):
        poses = pool.x[members]
        places = [abs(poses - center).sum(axis=1).argmin() for center in network.centers[units]]
        chosen.append(sorted(map(int, places)))
    return ObjectResults(objects=keys["classes"], rates=rates, chosen=chosen)


def _show_objects(session: Session, results: ObjectResults) -> None:
    credit = f" Objects {listed(results.objects, most=10)}. {session.paper.data['credit']}"
    _show(session, "objects", results.rates, credit)
    caption = f"The poses that the GA stored in its first run.{credit}"
    session.figure("objects_chosen", caption, _stored_poses(results))
    check = session.checks["claim2_objects"]
    if results.objects != session.paper.data["objects"]:
        other = {"at_least": None, "not_comparable": session.paper.reasons["other_objects"]}
        check = check.model_copy(update=other)
    few = [row["rate"] for row in results.rates.sized if (row["method"], row["size"]) == (GA, _FEW)]
    session.measure("claim2_objects", estimate(pd.Series(few)), check)


def _show(session: Session, name: str, rates: Recognition, credit: str = "") -> None:
    """One task's table and figure, and its check of the first claim."""
    sized = pd.DataFrame(rates.sized)
    means, deviations = (
        sized.pivot_table("rate", "size", "method", statistic, sort=False)
        for statistic in ("mean", "std")
    )
    deviations = deviations.reindex_like(means)  # a single run has none
    kept = pd.DataFrame(rates.whole_pool).groupby("method", sort=False)["rate"].agg(["mean", "std"])
    rows = [
        {"stored per class": size}
        | {method: _rate(means.at[size, method], deviations.at[size, method]) for method in means}
        for size in means.index
    ]
    rows.append({"stored per class": "all"} | {key: _rate(*row) for key, row in kept.iterrows()})
    caption = (
        f"Stand-in {name}: test recognition in %, mean ± s.d. of {sized['run'].nunique()} trials, "
        f"with a pool of {rates.pool} images and {rates.tests} for testing.{credit}"
    )
    session.table(name, caption, pd.DataFrame(rows))
    session.figure(f"{name}_recognition", caption, _recognition(means, deviations, kept["mean"]))

    def least_lead(mean: pd.DataFrame) -> np.ndarray:
        leads = [mean[GA] - mean[method] for method in means if not method.startswith(GA)]
        return np.min(leads, axis=(0, 2))

    session.measure(f"claim1_{name}", estimate(by_run(sized, "rate", "method", "size"), least_lead))


def _rate(mean: float, deviation: float) -> str:
    return f"{mean:.1f}" if math.isnan(deviation) else f"{mean:.1f} ± {deviation:.1f}"


def _recognition(means: pd.DataFrame, deviations: pd.DataFrame, kept: pd.Series) -> Any:
    figure, (axes,) = style.panels()
    for index, method in enumerate(reversed(means.columns)):
        look = style.line(index) | style.marks(index)
        axes.errorbar(means.index, means[method], deviations[method], label=method, **look)
    for (method, rate), dashes in zip(kept.items(), ("-", ":"), strict=False):
        axes.axhline(rate, color=style.GRAY, linestyle=dashes, label=f"whole pool: {method}")
    axes.set(xlabel="stored patterns per class", ylabel="test recognition (%)", xticks=means.index)
    axes.set_ylim(top=101)
    style.legend(figure)
    return figure


def _first_network(results: Results, size: int) -> Network:
    trials = results.trials.query("method == @GA and status == 'ok'")
    return model_of(results, trials.loc[(trials[SIZE] - size).abs().idxmin(), "trial"]).network


def _stored_images(results: Results, size: int) -> Any:
    network = _first_network(results, size)
    side, classes = math.isqrt(network.centers.shape[1]), network.weights.argmax(axis=1)
    labels = np.unique(results.sample(0).iloc[:, -1])
    counts = np.bincount(classes, minlength=len(labels))
    sheet = np.full((counts.max(), side + 1, len(labels), side + 1), np.nan)
    for column, count in enumerate(counts):
        images = network.centers[classes == column].reshape(count, side, side)
        sheet[:count, :side, column, :side] = images
    figure, (axes,) = style.panels(aspect=0.06 + counts.max() / len(labels), wide=True)
    extent = (-0.5, len(labels) - 0.5, counts.max(), 0)
    axes.imshow(sheet.reshape(counts.max() * (side + 1), -1), cmap="gray", extent=extent)
    axes.set_xticks(range(len(labels)), map(style.plain, labels))
    axes.set(yticks=[], xlabel="class", frame_on=False)
    return figure


def _stored_poses(results: ObjectResults) -> Any:
    """Where the stored poses lie in each object's turn. COIL's images may not be shown."""
    figure, (axes,) = style.panels()
    poses = results.rates.pool // len(results.objects)
    for row, places in enumerate(results.chosen):
        axes.axhline(row, color=style.GRAY, linewidth=0.4)
        axes.plot(np.add(places, 1), [row] * len(places), linestyle="", **style.marks(0))
    axes.set_yticks(range(len(results.objects)), map(style.plain, results.objects))
    axes.set(xlabel=f"pose, of the {poses} in the pool", ylabel="object", xlim=(0, poses + 1))
    axes.invert_yaxis()
    return figure
