"""Polat and Yildirim's two claims about GRNN-GA, tested under stand-in protocols."""

import json
import math
from typing import Any

import numpy as np
import pandas as pd

from rbfbench import data
from rbfbench.data.settings import DatasetSettings
from rbfbench.report import style
from rbfbench.reproduce.checks import Check
from rbfbench.reproduce.session import Session
from rbfbench.results import Results

SIZE = "placement.per_class"
GA = "GRNN-GA"
_NO_COIL = (
    "The COIL images cannot be shipped. Get COIL-100 from Columbia University, and run "
    "`rbfbench reproduce polat --coil PATH` on its folder of obj12__35.png files or on an .npz."
)
_OTHER_OBJECTS = "Our threshold is for ten particular objects, and this copy holds others."


def run(session: Session) -> None:
    objects = _objects(session)  # first, so that a bad copy is refused before any training
    _experiment(session, "digits", ["methods.even poses, tuned spread=null"], [], shown=3)
    if objects is None:
        session.skip("claim1_objects", _NO_COIL)
        session.skip("claim2_objects", _NO_COIL)
        return
    dataset = ["dataset.test=null", *(f"dataset.{k}={json.dumps(v)}" for k, v in objects.items())]
    sizes = f"sweep.{SIZE}={session.paper.data['objects_per_class']}"
    # With one fixed split, keeping the whole pool gives the same result in every run.
    rates = _experiment(session, "objects", [*dataset, sizes], [*dataset, "runs=1"], shown=4)
    if objects["classes"] != session.paper.data["objects"]:
        claim = session.checks["claim2_objects"]
        shown = Check(what=claim.what, published=claim.published, not_comparable=_OTHER_OBJECTS)
        session.add("claim2_objects", shown)
    session.measure("claim2_objects", rates[GA].get(4, np.nan))


def _objects(session: Session) -> dict[str, Any] | None:
    """The dataset keys of the object experiment."""
    if session.request.coil is None:
        return None
    keys = {"path": str(session.request.coil.resolve()), **session.paper.data["images"]}
    held = np.unique(data.load(DatasetSettings.model_validate(keys)).source.actual()).tolist()
    wanted = session.paper.data["objects"]
    return {**keys, "classes": wanted if set(wanted) <= set(held) else held[: len(wanted)]}


def _experiment(
    session: Session, name: str, sized_keys: list[str], whole_keys: list[str], shown: int
) -> pd.DataFrame:
    """Run and draw one task. Return the mean test rate by patterns per class and by method."""
    sized = session.study("equal_size", sized_keys, label=name)
    whole = session.study("whole_pool", whole_keys, label=f"{name}_whole_pool")
    means, deviations = (
        100 * sized.trials.pivot_table("test_accuracy", SIZE, "method", statistic, sort=False)
        for statistic in ("mean", "std")
    )
    deviations = deviations.reindex_like(means)  # a single run has none
    kept = 100 * whole.trials.groupby("method", sort=False)["test_accuracy"].agg(["mean", "std"])
    rows = [
        {"stored per class": size}
        | {method: _rate(means.at[size, method], deviations.at[size, method]) for method in means}
        for size in means.index
    ]
    rows.append({"stored per class": "all"} | {key: _rate(*row) for key, row in kept.iterrows()})
    first = sized.trials.iloc[0]
    caption = (
        f"Stand-in {name}: test recognition in %, mean ± s.d. of {sized.trials['run'].nunique()} "
        f"trials, with a pool of {first['train_rows']} images and {first['test_rows']} for testing."
    )
    session.table(name, caption, pd.DataFrame(rows))
    session.figure(f"{name}_recognition", caption, _recognition(means, deviations, kept["mean"]))
    session.figure(
        f"{name}_chosen",
        f"The {name} that the GA stored in its first run, a column per class.",
        _chosen(sized, shown),
    )
    baselines = means.loc[:, ~means.columns.str.startswith(GA)]
    session.measure(f"claim1_{name}", (means[GA] - baselines.max(axis=1)).min())
    return means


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


def _chosen(results: Results, size: int) -> Any:
    trials = results.trials.query("method == @GA and status == 'ok'")
    model = results.record(trials.loc[(trials[SIZE] - size).abs().idxmin(), "trial"]).model
    network = model.network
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
