"""Vachkov, Christova and Valova (2014): three kinds of network, three strategies, and PSO."""

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.report import style
from rbfbench.report.summary import summarize
from rbfbench.report.view import View
from rbfbench.reproduce import vachkov_figures as figures
from rbfbench.reproduce.session import Session
from rbfbench.reproduce.vachkov import surface
from rbfbench.results import Results

_CONFIG = "vachkov_strategy3"
_VARIANTS = ("reduced", "simplified")
_SPARE = 1.05  # a unit is redundant if the error rises by less than this factor without it


def run(session: Session) -> None:
    section5 = _view(session.study(_CONFIG))
    surface.run(session)
    for plot in sorted(figures.plots(section5), key=lambda plot: plot.name):
        session.figure(plot.name, plot.caption, plot.figure)
    _sizes(session, section5)
    _readings(session, section5)
    _strategies(session)
    _auto(session)


def _view(results: Results) -> View:
    return View(results, summarize(results))


def _errors(view: View, combination: int) -> dict[str, object]:
    best = view.value(combination, "train_rmse_best")
    return {"RMSE": view.spread(combination, "train_rmse"), "best": best}


def _sizes(session: Session, view: View) -> None:
    rows, spare, means = [], [], {}
    for variant in _VARIANTS:
        sizes = figures.sizes(view, variant)
        for units, number in sizes.items():
            parameters = view.value(number, "parameters_mean")
            rows.append(
                {"network": variant, "N": units, "parameters": parameters, **_errors(view, number)}
            )
        own = pd.Series(
            {n: view.value(c, "train_rmse_mean") for n, c in sizes.items()}, dtype=float
        )
        means[variant] = own = own.reindex([3, 4, 5, 6, 8])
        session.measure(f"{variant}_falls", np.max([own[5] / own[3], own[8] / own[5]]))
        if 8 in sizes and (best := view.results.best(sizes[8])) is not None:
            session.measure(f"{variant}_parameters", best["parameters"])
            session.measure(f"{variant}_8", best["train_rmse"])
            if variant == "simplified":
                width = view.record(best["trial"]).model.network.widths.item()
                session.measure("simplified_width", width)
            spare += _has_spare_unit(view, sizes[8])
    session.table("sizes", "The errors behind figures 8 and 14.", pd.DataFrame(rows))
    session.measure("reduced_4", means["reduced"][4])
    session.measure("fits", means["reduced"][8])
    both = means["reduced"] + means["simplified"]
    session.measure("falls", (both[6] + both[8]) / (both[3] + both[4]))
    ratios = (means["simplified"] / means["reduced"]).to_numpy()
    session.measure("simplified_close", np.exp(np.log(ratios).mean()))
    session.measure("redundant", pd.Series(spare, dtype=float).mean())


def _has_spare_unit(view: View, combination: int) -> list[bool]:
    """For each run. Weights are solved exactly, both with and without the unit."""
    sample, found = view.results.sample(combination), []
    for key in view.finished(combination)["trial"]:
        model = view.record(key).model
        hidden = model.network.hidden(model.encoding.encode(sample))
        y = sample[model.encoding.target_names[0]].to_numpy()
        without = [_refit(np.delete(hidden, unit, 1), y) for unit in range(hidden.shape[1])]
        found.append(min(without) < _SPARE * _refit(hidden, y))
    return found


def _refit(hidden: Floats, y: Floats) -> float:
    design = np.column_stack([hidden, np.ones(len(y))])
    return np.sqrt(np.mean((design @ np.linalg.lstsq(design, y)[0] - y) ** 2))


def _readings(session: Session, ours: View) -> None:
    literal = _view(session.study(_CONFIG, session.paper.data["literal"], "literal"))
    kinds = [entry.settings["optimizer.random_per"] for entry in literal.entries]
    readings = {f"as printed, random numbers per {k}": (literal, n) for n, k in enumerate(kinds)}
    if (number := figures.sizes(ours, "reduced").get(8)) is not None:
        readings["with a velocity limit and a stop at the bounds (our default)"] = ours, number
    rows = [
        {
            "PSO": name,
            **_errors(view, number),
            "constant": view.value(number, "constant_train_rmse_mean"),
            "parameters on a bound": view.value(number, "on_bounds_mean"),
        }
        for name, (view, number) in readings.items()
    ]
    session.table("readings", "Readings of the PSO: reduced network, N = 8.", pd.DataFrame(rows))
    means = [literal.value(number, "train_rmse_mean") for number in range(len(literal.entries))]
    session.measure("literal_fits", np.min(means))


def _strategies(session: Session) -> None:
    view = _view(session.study(_CONFIG, session.paper.data["strategies"], "strategies"))
    grid = view.grid(["method"])
    table = pd.DataFrame(
        {
            variant: {method: view.spread(number, "train_rmse") for method, number in cells.items()}
            for variant, cells in grid.items()
        }
    )
    caption = "The three strategies at N = 8, tuned by PSO unless stated: RMSE."
    session.table("strategies", caption, table.reset_index(names="strategy"))
    figure, (axes,) = style.panels()
    for look, (variant, cells) in enumerate(grid.items()):
        runs = [view.scores(number, "train_rmse") for number in cells.values()]
        places = np.repeat(np.arange(len(runs)) + 0.22 * (look - 1), list(map(len, runs)))
        axes.plot(pd.concat(runs), places, ls="", mfc="none", label=variant, **style.marks(look))
    axes.set_yticks(range(len(table)), table.index)
    axes.set(
        xlabel="training RMSE", ylabel="strategy", xlim=(0, None), ylim=(len(table) - 0.4, -0.6)
    )
    style.legend(figure)
    session.figure("strategies", "Each run of the three strategies at N = 8.", figure)
    if reduced := grid.get("reduced"):
        *others, third = (view.value(number, "train_rmse_mean") for number in reduced.values())
        session.measure("strategy_3", third / np.min(others))


def _auto(session: Session) -> None:
    view = _view(session.study("auto"))
    lowest = session.paper.data["lowest"]
    table = pd.DataFrame(
        [
            {
                "N": units,
                "lowest known": lowest.get(units, np.nan),
                "median": view.value(number, "train_rmse_median"),
                "worst": view.value(number, "train_rmse_worst"),
                "evaluations": view.value(number, "evaluations_mean"),
            }
            for units, number in figures.sizes(view, "reduced").items()
        ]
    )
    session.table("auto", "Our default optimizer on the reduced network: RMSE.", table)
    if len(table):
        session.measure("auto_lowest", (table["median"] / table["lowest known"]).max())
    exact = session.study("auto", ["network.variant=classical", "network.units=3"], "auto_exact")
    session.measure("auto_exact", _view(exact).value(0, "train_rmse_median"))
