"""The paper's section 5, the claims that it makes, and our comparisons beside them."""

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats
from rbfbench.report import style
from rbfbench.report.summary import summarize
from rbfbench.report.view import Grid, View
from rbfbench.reproduce.estimate import by_run, estimate
from rbfbench.reproduce.measurement import Measurement
from rbfbench.reproduce.session import Session, model_of
from rbfbench.reproduce.vachkov2014 import figures, surface
from rbfbench.results import Results

_CONFIG = "vachkov_strategy3"
_VARIANTS = ("reduced", "simplified")
_SPARE = 1.05  # a unit is redundant if the error rises by less than this factor without it


def run(session: Session) -> None:
    section5 = _view(session.study(_CONFIG))
    surface.run(session, section5.entries[0].settings["seed"])
    for plot in figures.plots(section5):
        session.figure(plot.name, plot.caption, plot.figure)
    _best_models(session, section5)
    # The paper's six runs are too few to decide its claims, so a full run judges them on more.
    more = session.paper.data["claims"]
    judged = section5 if session.quick else _view(session.study(_CONFIG, more, "claims"))
    _sizes(session, section5, judged)
    _claims(session, judged)
    _readings(session, judged)
    _strategies(session)
    _auto(session)


def _view(results: Results) -> View:
    return View(results, summarize(results))


def _errors(view: View, combination: int) -> dict[str, object]:
    best = view.value(combination, "train_rmse_best")
    return {"RMSE": view.mean_and_sd(combination, "train_rmse"), "best": best}


def _best_models(session: Session, view: View) -> None:
    for variant in _VARIANTS:
        number = figures.sizes(view, variant).get(8)
        if number is not None and (best := view.results.best(number)) is not None:
            session.measure(f"{variant}_parameters", Measurement.exact(best["parameters"]))
            session.measure(f"{variant}_8", Measurement.exact(best["train_rmse"]))
            if variant == "simplified":
                width = model_of(view.results, best["trial"]).network.widths.item()
                session.measure("simplified_width", Measurement.exact(width))


def _sizes(session: Session, section5: View, judged: View) -> None:
    rows = []
    for variant in _VARIANTS:
        for units, number in figures.sizes(section5, variant).items():
            row = {"network": variant, "N": units}
            row |= {"parameters": section5.mean(number, "parameters")}
            row |= _errors(section5, number)
            runs = judged.scores(number, "train_rmse")
            rows.append(row | {f"mean of {len(runs)} runs": str(estimate(runs))})
    caption = "The errors behind figures 8 and 14, and the means and intervals that are judged."
    session.table("sizes", caption, pd.DataFrame(rows))


def _claims(session: Session, view: View) -> None:
    sizes = {variant: figures.sizes(view, variant) for variant in _VARIANTS}
    errors = pd.DataFrame(
        {
            (variant, units): view.scores(sizes[variant].get(units, -1), "train_rmse")
            for variant in _VARIANTS
            for units in (3, 4, 5, 6, 8)
        }
    )
    session.measure("reduced_4", estimate(errors["reduced", 4]))
    session.measure("fits", estimate(errors["reduced", 8]))
    both = errors["reduced"] + errors["simplified"]
    session.measure("falls", estimate(both, lambda m: (m[6] + m[8]) / (m[3] + m[4])))
    for variant in _VARIANTS:
        steps = estimate(errors[variant], lambda m: np.maximum(m[5] / m[3], m[8] / m[5]))
        session.measure(f"{variant}_falls", steps)
    session.measure("simplified_close", estimate(errors, _simplified_over_reduced))
    spare = {v: _has_spare_unit(view, sizes[v].get(8, -1)) for v in _VARIANTS}
    session.measure("redundant", estimate(pd.DataFrame(spare), lambda share: share.mean(axis=1)))


def _simplified_over_reduced(mean: pd.DataFrame) -> Floats:
    return np.exp(np.log((mean["simplified"] / mean["reduced"]).to_numpy()).mean(axis=1))


def _has_spare_unit(view: View, combination: int) -> pd.Series:
    """For each run. Weights are solved exactly, both with and without the unit."""
    sample, found = view.results.sample(combination), {}
    for run, key in view.finished(combination)[["run", "trial"]].itertuples(index=False):
        model = model_of(view.results, key)
        hidden = model.network.hidden(model.encoding.encode(sample))
        y = sample[model.encoding.target_names[0]].to_numpy()
        without = [_refit(np.delete(hidden, unit, 1), y) for unit in range(hidden.shape[1])]
        found[run] = min(without) < _SPARE * _refit(hidden, y)
    return pd.Series(found, dtype=float)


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
            "constant": view.mean(number, "constant_train_rmse"),
            "parameters on a bound": view.mean(number, "on_bounds"),
        }
        for name, (view, number) in readings.items()
    ]
    session.table("readings", "Readings of the PSO: reduced network, N = 8.", pd.DataFrame(rows))
    errors = by_run(literal.results.trials, "train_rmse", "combination")
    session.measure("literal_fits", estimate(errors, lambda mean: mean.min(axis=1)))


def _strategies(session: Session) -> None:
    view = _view(session.study(_CONFIG, session.paper.data["strategies"], "strategies"))
    grid: Grid = {}
    for number, entry in enumerate(view.entries):
        grid.setdefault(entry.settings["network.variant"], {})[str(entry.labels["method"])] = number
    table = pd.DataFrame(
        {
            variant: {
                method: view.mean_and_sd(number, "train_rmse") for method, number in cells.items()
            }
            for variant, cells in grid.items()
        }
    )
    caption = "The three strategies at N = 8, tuned by PSO unless stated: RMSE."
    session.table("strategies", caption, table.reset_index(names="strategy"))
    figure, (axes,) = style.panels(aspect=0.4, wide=True)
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
        errors = by_run(view.results.trials, "train_rmse", "combination")
        *others, third = reduced.values()
        session.measure("strategy_3", estimate(errors, lambda m: m[third] / m[others].min(axis=1)))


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
                "evaluations": view.mean(number, "evaluations"),
            }
            for units, number in figures.sizes(view, "reduced").items()
        ]
    )
    session.table("auto", "Our default optimizer on the reduced network: RMSE.", table)
    errors = by_run(view.results.trials, "train_rmse", "combination")
    known = {number: lowest.get(units) for units, number in figures.sizes(view, "reduced").items()}
    excess = errors / pd.Series(known, dtype=float)
    session.measure("auto_lowest", estimate(excess, lambda median: median.max(axis=1), np.median))
    exact = _view(session.study("auto", session.paper.data["auto_exact"], "auto_exact"))
    session.measure("auto_exact", estimate(exact.scores(0, "train_rmse"), average=np.median))
