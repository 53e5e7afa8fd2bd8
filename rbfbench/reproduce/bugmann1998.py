"""Bugmann's five claims about normalized networks, tested on stand-in problems."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.colors import BoundaryNorm
from scipy.spatial import KDTree, Voronoi

from rbfbench.core.arrays import Floats
from rbfbench.data.builtin.functions import SURFACES
from rbfbench.model.network import Network
from rbfbench.report import style
from rbfbench.reproduce.checks import Check
from rbfbench.reproduce.estimate import by_run, estimate
from rbfbench.reproduce.session import Session, model_of
from rbfbench.results import Results

WIDTH = "network.width"
RULES = ("standard", "modified")
LARGEST = "right by largest output (%)"
WITHIN = "every output within 0.5 (%)"
NEAREST = "outputs near the nearest unit's weights (%)"
RMS, WORST = "RMS error", "largest error"
COLUMNS = {"classes": ["units", LARGEST, WITHIN], "mapping": ["units", RMS, WORST]}

_AXIS = np.linspace(0, 1, 161)
_PIXELS = np.stack(np.meshgrid(_AXIS, _AXIS), axis=-1).reshape(-1, 2)


def run(session: Session) -> None:
    results = session.study("widths")
    scores = {name: _scores(results, name) for name in COLUMNS}
    for name, columns in COLUMNS.items():
        means = scores[name].groupby(["method", "width"], sort=False)[columns].mean()
        runs = results.trials["run"].nunique()
        caption = f"Stand-in {name}: means of {runs} trials, tested on a 41 × 41 grid."
        session.table(name, caption, means.reset_index())
        caption += " Under the standard rule, both networks have the same units."
        session.figure(f"{name}_against_width", caption, _against_width(means))
    _measure_classes(session, scores["classes"])
    _measure_mapping(session, scores["mapping"])
    session.figure(
        "error_maps",
        "Stand-in mapping, first run, standard rule: absolute errors, with the centers as dots.",
        _error_maps(results),
    )
    session.figure(
        "voronoi",
        "Stand-in classes, first run, width 0.02: the output for class 1, the true boundary "
        "(dashed), and the centers with their Voronoi cells.",
        _voronoi(results),
    )


def _label(net: str, rule: str) -> str:
    return f"{net} net, {rule} rule"


def _scores(results: Results, dataset: str) -> pd.DataFrame:
    """A row per trial. The problems are unscaled, so networks take the inputs as they are."""
    trials = results.trials.query("dataset == @dataset and status == 'ok'")
    sample, rows = results.sample(trials["combination"].iloc[0]), []
    for trial in trials.to_dict("records"):
        record = results.record(trial["trial"])
        assert record.model is not None
        network, test = record.model.network, sample.loc[record.test_rows].to_numpy(float)
        x, target = test[:, :2], test[:, 2:]
        outputs = network.predict(x)
        row = {name: trial[name] for name in ("method", "run", "units")} | {"width": trial[WIDTH]}
        if dataset == "classes":
            nearest = network.weights[KDTree(network.centers).query(x)[1]]
            row[LARGEST] = 100 * trial["test_accuracy"]
            row[WITHIN] = 100 * np.mean(abs(outputs - (target == [0, 1])).max(axis=1) < 0.5)
            row[NEAREST] = 100 * np.mean(abs(outputs - nearest).max(axis=1) < 0.1)
        else:
            row |= {RMS: trial["test_rmse"], WORST: abs(outputs - target).max()}
        rows.append(row)
    return pd.DataFrame(rows)


def _measure_classes(session: Session, scores: pd.DataFrame) -> None:
    plain, full = (_label(net, "standard") for net in ("standard", "normalized"))
    sparse = _label("normalized", "modified")
    units, largest, within, nearest = (
        by_run(scores, score, "method", "width") for score in ("units", LARGEST, WITHIN, NEAREST)
    )
    session.measure("claim1_voronoi", estimate(nearest[sparse].iloc[:, 0]))
    for key, rates in {"claim2_within_half": within, "claim2_largest_output": largest}.items():
        session.measure(key, estimate((rates[full] - rates[plain]).mean(axis=1)))
    template, misses = (session.paper.data[key] for key in ("claim3_units", "claim3_misses"))
    for width in units[full]:
        named = {"what": template["what"].format(width=width), "known_miss": misses.get(width)}
        share = estimate(units.xs(width, axis=1, level="width"), lambda m: m[sparse] / m[full])
        session.measure(f"claim3_units_{width:g}", share, Check.model_validate(template | named))
    lost = largest[full] - largest[sparse]
    session.measure("claim3_accuracy", estimate(lost, lambda mean: mean.max(axis=1)))

    def widest_range(mean: pd.DataFrame) -> Floats:
        return np.maximum(*(np.ptp(mean[method].to_numpy(), axis=1) for method in (full, sparse)))

    session.measure("claim5_classes", estimate(within, widest_range))


def _measure_mapping(session: Session, scores: pd.DataFrame) -> None:
    standard, normalized = (
        [_label(net, rule) for rule in RULES] for net in ("standard", "normalized")
    )

    def worst_ratio(mean: pd.DataFrame) -> Floats:
        return (mean[normalized].to_numpy() / mean[standard].to_numpy()).max(axis=1)

    rms, worst = (by_run(scores, score, "method", "width") for score in (RMS, WORST))
    session.measure("claim4_rms", estimate(rms, worst_ratio))
    session.measure("claim4_even", estimate(worst, worst_ratio))
    session.measure("claim5_mapping", estimate(rms[normalized], lambda mean: mean.max(axis=1)))


def _against_width(means: pd.DataFrame) -> Any:
    figure, panels = style.panels(3, aspect=0.9)
    for axes, column in zip(panels, means, strict=True):
        for index, (method, rows) in enumerate(means[column].groupby("method", sort=False)):
            look = style.line(index) | style.marks(index)
            axes.plot(rows.index.get_level_values("width"), rows, label=method, **look)
        axes.set(xlabel="width", ylabel=column)
        style.log_scale(axes, "x")
        if column in (RMS, WORST):
            style.log_scale(axes, "y")
    style.legend(figure)
    return figure


def _first_network(results: Results, dataset: str, method: str, width: float) -> Network:
    trials = results.trials.query("dataset == @dataset and method == @method and status == 'ok'")
    closest = (trials[WIDTH] - width).abs().idxmin()
    return model_of(results, trials.loc[closest, "trial"]).network


def _show(axes: Any, network: Network, values: Floats, title: str, levels: list[float]) -> Any:
    square = values.reshape(len(_AXIS), -1)
    look = {"norm": BoundaryNorm(levels, 256), "interpolation": "nearest"}
    image = axes.imshow(square, origin="lower", extent=(0, 1, 0, 1), **look)
    axes.plot(*network.centers.T, "o", color="white", markeredgecolor="black", ms=2.5, mew=0.4)
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="x1", ylabel="x2", title=title)
    return image


def _error_maps(results: Results) -> Any:
    cases = [(net, width) for net in ("standard", "normalized") for width in (0.02, 0.05, 0.2)]
    figure, panels = style.panels(len(cases), aspect=0.9)
    target = SURFACES["bugmann_mapping"](*_PIXELS.T)
    for axes, (net, width) in zip(panels, cases, strict=True):
        network = _first_network(results, "mapping", _label(net, "standard"), width)
        errors = abs(network.predict(_PIXELS)[:, 0] - target)
        title = f"{net} net, width {network.widths.item():g}"
        image = _show(axes, network, errors, title, [0, 0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1])
    figure.colorbar(image, ax=panels, label="absolute error", aspect=35)
    return figure


def _voronoi(results: Results) -> Any:
    cases = ("standard", "standard"), ("normalized", "standard"), ("normalized", "modified")
    figure, panels = style.panels(len(cases), aspect=0.95)
    boundary = SURFACES["bugmann_classes"](*_PIXELS.T).reshape(len(_AXIS), -1)
    for axes, case in zip(panels, cases, strict=True):
        network = _first_network(results, "classes", _label(*case), 0.02)
        title = f"{_label(*case)}:\n{network.units} units"
        levels = [0, 0.1, 0.3, 0.5, 0.7, 0.9, 1]
        image = _show(axes, network, network.predict(_PIXELS)[:, 1], title, levels)
        if network.normalized:
            axes.plot(*_cell_edges(network.centers), color="#999999", linewidth=0.4, zorder=1)
        axes.contour(_AXIS, _AXIS, boundary, [0.5], colors=style.color(1), linestyles="dashed")
    figure.colorbar(image, ax=panels, label="output for class 1", shrink=0.8)
    return figure


def _cell_edges(centers: Floats) -> tuple[Floats, Floats]:
    """Each column is one edge. Four distant points close the cells that cross the square."""
    cells = Voronoi(np.vstack([centers, [[-9, -9], [-9, 9], [9, -9], [9, 9]]]))
    ends = cells.vertices[[edge for edge in cells.ridge_vertices if min(edge) >= 0]]
    return ends[..., 0].T, ends[..., 1].T
