"""Pintér's four examples: local against global search on sigmoid networks, and ordered weights."""

import math
from typing import Any

import numpy as np
import pandas as pd

from rbfbench.model.model import Model
from rbfbench.report import style
from rbfbench.reproduce.estimate import by_run, estimate
from rbfbench.reproduce.session import Session, model_of
from rbfbench.results import Results

_SEARCHES = {"local": "lm", "global": "auto"}
_FIGURES = {2: (1, "global"), 3: (2, "global"), 4: (3, "global"), 5: (3, "local"), 6: (4, "global")}


def run(session: Session) -> None:
    _examples(session)
    _ordering(session)


def _examples(session: Session) -> None:
    results = session.study("examples")
    trials = results.trials[results.trials["status"] == "ok"]
    if len(trials) < len(results.trials):
        return  # the scorecard names the failures
    rows = []
    for (example, method), runs in trials.groupby(["dataset", "method"], sort=False):
        own, published = runs["train_rmse"], math.nan
        for search, name in _SEARCHES.items():
            key = f"{str(example).replace(' ', '')}_{search}"
            if name == method and key in session.checks:
                session.measure(key, estimate(own, average=np.median))
                published = float(session.checks[key].published or math.nan)
        cost = runs[["evaluations", "seconds"]].median()
        rows.append(
            {"example": example, "optimizer": method, "paper": published}
            | {"median": own.median(), "best": own.min(), "worst": own.max()}
            | {"evaluations": int(cost["evaluations"]), "seconds": cost["seconds"]}
        )
    errors = by_run(trials, "train_rmse", "method", "dataset")
    session.measure("global_beats_local", estimate(errors, _global_over_local, np.median))
    caption = (
        f"RMSE over {trials['run'].nunique()} runs. The paper's local search stands beside lm, and "
        "its multi-start beside auto."
    )
    session.table("examples", caption, pd.DataFrame(rows))

    for number, (example, search) in _FIGURES.items():
        trial = _median_run(trials, f"example {example}", _SEARCHES[search])
        caption = (
            f"Example {example}: the function, and the network from the median run of the {search} "
            f"search (RMSE {trial['train_rmse']:.3g})."
        )
        session.figure(f"figure{number:02}", caption, _fit(results, trial))
    session.figure("convergence", "The median run of each search.", _convergence(results))
    model = model_of(results, _median_run(trials, "example 1", "auto")["trial"])
    session.table("example1_units", "The network of figure 2, by falling weight.", _units(model))


def _global_over_local(median: pd.DataFrame) -> pd.Series:
    ratios = median["auto"] / median["lm"]
    return ratios.reindex(columns=["example 1", "example 3"]).max(axis=1, skipna=False)


def _ordering(session: Session) -> None:
    """Constraint (7). Errors span decades, so they are compared by their geometric means."""
    trials = session.study("ordering").trials
    errors = by_run(trials, "train_rmse", "method", "optimizer", "dataset")
    gains = pd.DataFrame(np.log(errors["ordered"] / errors["free"]))
    session.measure("ordering_helps", estimate(gains.mean(axis=1, skipna=False)).exp())
    typical = np.exp(np.log(errors).mean())
    rows = [
        {"optimizer": optimizer, "example": example}
        | {weights: typical[weights, optimizer, example] for weights in ("free", "ordered")}
        | {"ordered over free": str(estimate(gains[optimizer, example]).exp())}
        for optimizer in trials["optimizer"].unique()
        for example in trials["dataset"].unique()
    ]
    caption = (
        f"Ordered weights, constraint (7): geometric mean RMSE of {len(errors)} runs of "
        f"{trials['evaluations'].max():,.0f} evaluations, and the ratio with its interval."
    )
    session.table("ordering", caption, pd.DataFrame(rows))


def _median_run(trials: pd.DataFrame, example: str, method: str) -> pd.Series:
    runs = trials[(trials["dataset"] == example) & (trials["method"] == method)]
    return runs.sort_values("train_rmse").iloc[len(runs) // 2]


def _fit(results: Results, trial: pd.Series) -> Any:
    rows = results.sample(trial["combination"])
    rows = rows.sort_values(rows.columns[0])
    x, wanted = rows.to_numpy().T
    outputs = np.ravel(model_of(results, trial["trial"]).predict(rows))
    figure, (both, errors) = style.panels(2, aspect=0.7)
    both.plot(x, wanted, label="function", color=style.color(0))
    both.plot(x, outputs, ".", label="network", color=style.color(1), markersize=3.5)
    both.set(xlabel="x", ylabel="y")
    errors.plot(x, outputs - wanted, color=style.GRAY, linewidth=1)
    errors.set(xlabel="x", ylabel="network − function")
    style.legend(figure)
    return figure


def _convergence(results: Results) -> Any:
    trials = results.trials
    examples = trials["dataset"].unique()
    figure, panels = style.panels(len(examples), columns=2, aspect=0.7)
    for example, axes in zip(examples, panels, strict=True):
        for index, method in enumerate(trials["method"].unique()):
            history = results.record(_median_run(trials, example, method)["trial"]).history
            axes.step(
                history.evaluations, history.cost, where="post", label=method, **style.line(index)
            )
        axes.set(title=example, xlabel="evaluations", ylabel="RMSE")
        style.log_scale(axes, "x")
        style.log_scale(axes, "y")
    style.legend(figure)
    return figure


def _units(model: Model) -> pd.DataFrame:
    network = model.network
    columns = {"weight": network.weights, "slope": network.centers, "threshold": network.widths}
    units = pd.DataFrame({name: values[:, 0] for name, values in columns.items()})
    return units.sort_values("weight", ascending=False)
