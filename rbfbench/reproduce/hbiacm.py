"""The HBIACM paper: six sequential learners on three tables, and HBIACM against PSO and GA."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rbfbench.core.progress import Curve
from rbfbench.report import style
from rbfbench.report.plots.convergence import costs_at
from rbfbench.report.wording import spread
from rbfbench.reproduce.checks import Check
from rbfbench.reproduce.session import Session
from rbfbench.results.record import Record

PROPOSED = "GAP-RBF+DEKF+HBIACM"
SEARCHES = ("HBIACM", "PSO", "GA")
LEARNERS = ("RAN", "RANEKF", "MRAN", "GAP-RBF")
ADDED = {"least squares": "GAP-RBF+DEKF+least squares", "recommended": "recommended recipe"}
COLUMNS = {  # in the order of the published rows
    "seconds": "seconds",
    "train_rmse": "training error",
    "test_rmse": "test error",
    "units": "units",
}


class Trials:
    """The finished trials of several studies, by data set and method."""

    def __init__(self, session: Session, *studies: str) -> None:
        self._results = {name: session.study(name) for name in studies}
        frames = [results.trials.assign(study=name) for name, results in self._results.items()]
        frame = pd.concat(frames)
        self.datasets = list(frame["dataset"].unique())
        self._groups = {
            key: group[group["status"] == "ok"]
            for key, group in frame.groupby(["dataset", "method"])
        }

    def of(self, dataset: str, method: str) -> pd.DataFrame:
        return self._groups[dataset, method]

    def mean(self, dataset: str, method: str, metric: str = "train_rmse") -> float:
        return self.of(dataset, method)[metric].mean()

    def cell(self, dataset: str, method: str, metric: str = "train_rmse") -> str:
        values = self.of(dataset, method)[metric]
        return spread(values.mean(), values.std())

    def records(self, dataset: str, method: str) -> list[Record]:
        rows = self.of(dataset, method).itertuples()
        return [self._results[row.study].record(row.trial) for row in rows]


def run(session: Session) -> None:
    trials = Trials(session, "ran", "mran", "gap", "recommended")
    for dataset, paper in session.paper.data["datasets"].items():
        _check_cells(session, trials, dataset)
        _check_claims(session, trials, dataset)
        session.table(
            f"table{paper['table']}",
            f"Table {paper['table']}: {paper['title']}. {session.paper.data['caption']}",
            pd.DataFrame(_table_rows(trials, dataset, paper["rows"])),
        )
        _draw_searches(session, trials, dataset)
    _draw_growth(session, trials)

    errors = {name: trials.mean("boston", name, "test_rmse") for name in (PROPOSED, "RANEKF")}
    session.measure("boston_lead_over_ranekf", errors[PROPOSED] / errors["RANEKF"])
    gaps = [
        trials.mean("auto_mpg", name, "test_rmse") - trials.mean("auto_mpg", name)
        for name in LEARNERS[1:]
    ]
    session.measure("auto_mpg_test_errors", float(np.mean(gaps)))
    _compare_tuning(session, trials, Trials(session, "departures"))


def _table_rows(trials: Trials, dataset: str, published: dict[str, Any]) -> Iterator[dict]:
    for method in [*published, *ADDED]:
        row = {"learner": ADDED.get(method, method), "source": "paper"}
        misses = []
        if method in published:
            numbers = dict(zip(COLUMNS, published[method], strict=True))
            yield row | {COLUMNS[name]: spread(*pair) for name, pair in numbers.items()}
            misses = [
                COLUMNS[name]
                for name, (mean, sd) in numbers.items()
                if name != "seconds" and not abs(trials.mean(dataset, method, name) - mean) <= sd
            ]
        yield row | {
            "source": "ours" if method in published else "ours, added",
            **{title: trials.cell(dataset, method, name) for name, title in COLUMNS.items()},
            "parameters": trials.mean(dataset, method, "parameters"),
            "not reproduced": ", ".join(misses),
        }


def _check_cells(session: Session, trials: Trials, dataset: str) -> None:
    """Each published mean but the times, to within its published s.d."""
    data = session.paper.data
    paper, widen = data["datasets"][dataset], data["quick_widening"] if session.quick else 1
    for method, numbers in paper["rows"].items():
        for (metric, title), (mean, sd) in list(zip(COLUMNS.items(), numbers, strict=True))[1:]:
            key = f"{dataset} {method} {metric}"
            miss = data["known_misses"].get(key)
            check = Check(
                what=f"Table {paper['table']}, {paper['title']}: {title} of {method}",
                published=mean,
                # A known miss keeps its tolerance, so that a quick run cannot hide it.
                tolerance=sd if miss else widen * sd,
                known_miss=miss and miss | {"tolerance": widen * miss["tolerance"]},
            )
            session.add(key, check)
            if session.quick and key in data["narrow_misses"]:
                session.skip(key, "The full run misses this narrowly; a few trials cannot tell.")
            session.measure(key, trials.mean(dataset, method, metric))


def _check_claims(session: Session, trials: Trials, dataset: str) -> None:
    def error(method: str) -> float:
        return trials.mean(dataset, method)

    values = {
        "improves_gap": error(PROPOSED) / error("GAP-RBF"),
        "beats_pso": error("HBIACM") / error("PSO"),
        "beats_ga": error("HBIACM") / error("GA"),
        "dekf": abs(error(PROPOSED) - error("GAP-RBF+HBIACM")),
        "recommended": trials.mean(dataset, "recommended", "test_rmse"),
    }
    for claim, value in values.items():
        session.measure(f"{dataset}_{claim}", value)


def _draw_searches(session: Session, trials: Trials, dataset: str) -> None:
    paper = session.paper.data["datasets"][dataset]
    statistics: dict[str, Any] = {"Maximum": np.max, "Minimum": np.min, "Mean": np.mean}
    figure, panels = style.panels(3, aspect=0.9)
    for index, method in enumerate(SEARCHES):
        histories = [record.history for record in trials.records(dataset, method)]
        if not histories:
            continue
        size, total = histories[0].evaluations[[0, -1]]  # at first, and in all
        steps = np.arange(size, total + 1, size)
        errors = [costs_at(history, "evaluations", steps) for history in histories]
        for axes, statistic in zip(panels, statistics.values(), strict=True):
            axes.plot(steps / size, statistic(errors, axis=0), label=method, **style.line(index))
    exact = trials.of(dataset, "least squares")["train_rmse"]
    for axes, (title, statistic) in zip(panels, statistics.items(), strict=True):
        axes.axhline(statistic(exact), color=style.GRAY, linestyle=":", label="least squares")
        axes.set(title=title, xlabel="iteration")
    panels[0].set_ylabel("training RMS error")
    style.legend(figure)
    caption = (
        f"Figure {paper['figure']}: {paper['title']}. The best training error so far, over "
        f"{len(exact)} trials, as the weights of GAP-RBF with DEKF are tuned from a random start."
    )
    session.figure(f"figure{paper['figure']:02}", caption, figure)


def _draw_growth(session: Session, trials: Trials) -> None:
    datasets = session.paper.data["datasets"]
    figure, panels = style.panels(len(datasets), aspect=0.9)
    for axes, (dataset, paper) in zip(panels, datasets.items(), strict=True):
        for index, method in enumerate(LEARNERS):
            records = trials.records(dataset, method)
            if curves := [record.curves[Curve.GROWTH] for record in records]:
                axes.plot(*np.mean(curves, axis=0).T, label=method, **style.line(index))
        axes.set(title=paper["title"], xlabel="samples seen", ylim=(0, None))
    panels[0].set_ylabel("units")
    style.legend(figure)
    session.figure("growth", "Mean units against samples seen (not in the paper).", figure)


def _compare_tuning(session: Session, published: Trials, fitted: Trials) -> None:
    methods = {"HBIACM, seeded": PROPOSED} | {name: name for name in (*SEARCHES, "least squares")}
    rows = [
        {"data": dataset, "settings": kind, "units": trials.cell(dataset, PROPOSED, "units")}
        | {"untuned": trials.mean(dataset, "GAP-RBF+DEKF")}
        | {title: trials.mean(dataset, method) for title, method in methods.items()}
        | {"test error, seeded": trials.mean(dataset, PROPOSED, "test_rmse")}
        for kind, trials in {"published": published, "departure": fitted}.items()
        for dataset in trials.datasets
    ]
    caption = (
        "Mean training error of GAP-RBF with DEKF after each way of tuning its weights. A "
        "departure changes one setting, fitted to give about the published size: it is not a "
        "reproduction."
    )
    session.table("tuning", caption, pd.DataFrame(rows))
