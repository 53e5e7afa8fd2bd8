"""Chai et al.: six sequential learners on three tables, and HBIACM against PSO and GA."""

import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from rbfbench import data
from rbfbench.core.progress import Curve
from rbfbench.core.samples import Samples
from rbfbench.report import style
from rbfbench.report.formatting import mean_and_sd, rounded
from rbfbench.report.plots.convergence import costs_at
from rbfbench.reproduce.checks import Check
from rbfbench.reproduce.estimate import by_run, estimate
from rbfbench.reproduce.measurement import Measurement
from rbfbench.reproduce.session import Session
from rbfbench.results.record import Record
from rbfbench.training.recipe import Recipe

PROPOSED = "GAP-RBF+DEKF+HBIACM"
SIZED = "abalone, kappa = 0.75"  # the departure whose network has the published size
TRIALS = 50  # behind each of the paper's numbers and curves
SEARCHES = ("HBIACM", "PSO", "GA")
LEARNERS = ("RAN", "RANEKF", "MRAN", "GAP-RBF")
ADDED = {"least squares": "GAP-RBF+DEKF+least squares", "recommended": "recommended recipe"}
COLUMNS = {  # in the order of the published rows
    "seconds": "seconds",
    "train_rmse": "training error",
    "test_rmse": "test error",
    "units": "units",
}
_LEAST_SECONDS = 0.03  # to time, since the CPU clock of Windows ticks every 16 ms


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

    def runs(self, dataset: str, method: str, metric: str = "train_rmse") -> pd.Series:
        return self.of(dataset, method).set_index("run")[metric]

    def ratio(
        self, dataset: str, first: str, second: str, metric: str = "train_rmse"
    ) -> Measurement:
        both = pd.DataFrame({name: self.runs(dataset, name, metric) for name in (first, second)})
        return estimate(both, lambda mean: mean[first] / mean[second])

    def cell(self, dataset: str, method: str, metric: str = "train_rmse") -> str:
        values = self.of(dataset, method)[metric]
        return mean_and_sd(values.mean(), values.std())

    def records(self, dataset: str, method: str) -> list[Record]:
        """Of as many trials as the paper has, since their maximum grows with their number."""
        rows = self.of(dataset, method).head(TRIALS).itertuples()
        return [self._results[row.study].record(row.trial) for row in rows]


def run(session: Session) -> None:
    trials = Trials(session, "ran", "mran", "gap", "recommended")
    departures = Trials(session, "departures")
    for dataset, paper in session.paper.data["datasets"].items():
        _check_means(session, trials, dataset)
        rows = list(_table_rows(trials, dataset, paper["rows"]))
        name, title = f"figure{paper['figure']:02}", f"Figure {paper['figure']}: {paper['title']}"
        if dataset == "abalone":
            rows += [
                _our_row(departures, SIZED, method, "ours, departure")
                for method in paper["rows"]
                if method.startswith("GAP-RBF")
            ]
            _check_claims(session, departures, SIZED, "abalone")
            _check_claims(session, trials, dataset, "abalone_literal")
            _draw_searches(session, departures, SIZED, name, f"{title}, departure κ = 0.75")
            _draw_searches(session, trials, dataset, f"{name}_literal", f"{title}, as published")
        else:
            _check_claims(session, trials, dataset, dataset)
            _draw_searches(session, trials, dataset, name, title)
        recommended = trials.runs(dataset, "recommended", "test_rmse")
        session.measure(f"{dataset}_recommended", estimate(recommended))
        caption = f"Table {paper['table']}: {paper['title']}. {session.paper.data['caption']}"
        session.table(f"table{paper['table']}", caption, pd.DataFrame(rows))
    _draw_growth(session, trials)

    lead = trials.ratio("boston", PROPOSED, "RANEKF", "test_rmse")
    session.measure("boston_lead_over_ranekf", lead)
    gaps = {
        name: trials.runs("auto_mpg", name, "test_rmse") - trials.runs("auto_mpg", name)
        for name in LEARNERS[1:]
    }
    session.measure("auto_mpg_test_errors", estimate(pd.DataFrame(gaps).mean(axis=1)))
    _compare_tuning(session, trials, departures)
    _compare_filters(session)


def _table_rows(trials: Trials, dataset: str, published: dict[str, Any]) -> Iterator[dict]:
    for method, numbers in published.items():
        cells = {t: mean_and_sd(*pair) for t, pair in zip(COLUMNS.values(), numbers, strict=True)}
        yield {"learner": method, "source": "paper", "trials": TRIALS, **cells}
        yield _our_row(trials, dataset, method, "ours")
    yield from (_our_row(trials, dataset, method, "ours, added") for method in ADDED)


def _our_row(trials: Trials, dataset: str, method: str, source: str) -> dict[str, Any]:
    return {
        "learner": ADDED.get(method, method),
        "source": source,
        "trials": len(trials.of(dataset, method)),
        **{title: trials.cell(dataset, method, name) for name, title in COLUMNS.items()},
        "seconds": rounded(trials.runs(dataset, method, "seconds").median(), digits=2),
        "parameters": trials.mean(dataset, method, "parameters"),
    }


def _check_means(session: Session, trials: Trials, dataset: str) -> None:
    """Each published mean but the times."""
    paper = session.paper.data["datasets"][dataset]
    for method, numbers in paper["rows"].items():
        for (metric, title), (mean, sd) in list(zip(COLUMNS.items(), numbers, strict=True))[1:]:
            key = f"{dataset} {method} {metric}"
            check = Check(
                what=f"Table {paper['table']}, {paper['title']}: {title} of {method}",
                topic=f"the mean {'sizes' if metric == 'units' else 'errors'} of tables 3 to 5",
                published=mean,
                sd=sd,
                trials=TRIALS,
                known_miss=session.paper.data["known_misses"].get(key),
            )
            session.measure(key, estimate(trials.runs(dataset, method, metric)), check)


def _check_claims(session: Session, trials: Trials, dataset: str, problem: str) -> None:
    """The claims that the paper makes of every data set, under the keys `<problem>_<claim>`."""
    change = trials.runs(dataset, PROPOSED) - trials.runs(dataset, "GAP-RBF+HBIACM")
    values = {
        "improves_gap": trials.ratio(dataset, "HBIACM", "GAP-RBF"),
        "seeded_improves_gap": trials.ratio(dataset, PROPOSED, "GAP-RBF"),
        "beats_pso": trials.ratio(dataset, "HBIACM", "PSO"),
        "beats_ga": trials.ratio(dataset, "HBIACM", "GA"),
        "dekf": estimate(change),
    }
    paper = session.paper.data
    own = paper["problems"][problem]
    for claim, value in values.items():
        key, fields = f"{problem}_{claim}", dict(paper["claims"][claim])
        fields["what"] = f"{own['title']}: {fields['what']}"
        if reason := own.get("not_comparable"):
            literal = {"at_most": None, "at_least": None, "topic": own["topic"]}
            fields |= literal | {"not_comparable": reason}
        session.measure(key, value, Check(**fields, known_miss=paper["known_misses"].get(key)))


def _draw_searches(session: Session, trials: Trials, dataset: str, name: str, title: str) -> None:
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
    exact, untuned = (
        trials.runs(dataset, m).head(TRIALS) for m in ("least squares", "GAP-RBF+DEKF")
    )
    for axes, (heading, statistic) in zip(panels, statistics.items(), strict=True):
        axes.axhline(statistic(untuned), color=style.GRAY, linewidth=0.6, label="before tuning")
        axes.axhline(statistic(exact), color=style.GRAY, linestyle=":", label="least squares")
        axes.set(title=heading, xlabel="iteration")
        style.log_scale(axes)
    panels[0].set_ylabel("training RMS error")
    style.legend(figure)
    caption = (
        f"{title}. The best training error so far, over {len(exact)} trials, as the weights of "
        "GAP-RBF with DEKF are tuned from a random start. Its mean number of units is "
        f"{trials.mean(dataset, PROPOSED, 'units'):.3g}."
    )
    session.figure(name, caption, figure)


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


def _compare_filters(session: Session) -> None:
    """Time the sequential pass here, by the CPU's clock: a trial's seconds include any waiting."""
    rows = []
    for combination in session.config("filters").combinations():
        dataset = data.load(combination.dataset)
        for number in range(1, combination.runs + 1):
            samples = dataset.prepare(combination.seed, number).samples
            units, seconds = _timed_pass(combination.recipe, samples)
            rows.append(combination.labels | {"run": number, "units": units, "ms": 1e3 * seconds})
    passes, table = pd.DataFrame(rows), []
    for size, own in passes.groupby("dataset", sort=False):
        times = by_run(own, "ms", "method")
        speedup = estimate(times, lambda median: median["EKF"] / median["DEKF"], np.median)
        if (key := f"dekf_faster_{size}") in session.checks:
            session.measure(key, speedup)
        table.append(
            {"size": size, "units": own["units"].mean()}
            | {f"{name} (ms)": times[name].median() for name in ("EKF", "DEKF")}
            | {"speed-up": str(speedup)}
        )
    caption = (
        "GAP-RBF on abalone with the full and the decoupled filter: median CPU time of "
        f"{passes['run'].nunique()} passes over the training rows, and the ratio with its "
        "interval. Every size is a departure."
    )
    session.table("filters", caption, pd.DataFrame(table))


def _timed_pass(recipe: Recipe, samples: Samples) -> tuple[int, float]:
    """The network's units, and the CPU seconds of one pass."""
    placement, rng = recipe.placement, np.random.default_rng(0)
    assert placement is not None
    placement.place(samples.at_most(10, rng), recipe.network, rng)  # loads the kernel
    start, passes, seconds = time.thread_time(), 0, 0.0
    while seconds < _LEAST_SECONDS:
        network = placement.place(samples, recipe.network, rng).network
        passes, seconds = passes + 1, time.thread_time() - start
    return network.units, seconds / passes
