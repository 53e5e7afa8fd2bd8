"""Train what is missing, then write the tables."""

import contextlib
import functools
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rbfbench.config import Config
from rbfbench.core import cores
from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.results import Results, folder
from rbfbench.study.observer import Observer
from rbfbench.study.options import Options
from rbfbench.study.plan import Plan, make_plan
from rbfbench.study.publish import publish
from rbfbench.study.workers import LocalWorkers

if TYPE_CHECKING:
    import pandas as pd

    from rbfbench.report import Report
    from rbfbench.study.cluster import Cluster

_MOST_JOBS_PER_CORE = 4  # a mistyped --jobs must not fill the memory with processes


@dataclass(frozen=True)
class Outcome:
    results: Results
    report: "Report"
    trained: int
    reused: int
    failed: int
    moved_to: Path | None  # where the earlier tables, figures and models went

    @property
    def summary(self) -> "pd.DataFrame":
        return self.report.summary


def run_study(
    config: Config, out: Path, options: Options | None = None, observer: Observer | None = None
) -> Outcome:
    """Bring the folder `out` up to date with `config`. Stopping it loses no finished trial."""
    options, observer = options or Options(), observer or Observer()
    if options.jobs is not None and options.jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {options.jobs}.")
    folder.check(out)
    plan = make_plan(config)
    with folder.locked(out):
        folder.initialize(out)
        plan.fresh = options.fresh
        set_aside = folder.set_aside(out, plan.possible_keys()) if plan.fresh else None
        _train(plan, out, options, observer)
        moved_to = publish(plan, out) or set_aside
        results = Results.open(out)

        from rbfbench import report

        built = report.build(results, figures=options.figures)
    failed = sum(row["status"] != "ok" for row in plan.rows.values())
    trained = len(plan.rows) - plan.reused - failed
    return Outcome(results, built, trained, plan.reused, failed, moved_to)


def _train(plan: Plan, out: Path, options: Options, observer: Observer) -> None:
    plan.look_up(out)
    with contextlib.closing(_runner(plan, out, options, observer)) as runner:
        runner.start(len(plan.missing()))
        observer.planned(plan)
        _train_missing(plan, out, runner, observer)
        if plan.config.refit and plan.has_one_model and plan.refit is None:
            if (best := plan.best(plan.slots)) is not None:
                plan.refit = plan.refit_slot(best.combination, best.trial.run)
            plan.look_up(out)
            _train_missing(plan, out, runner, observer)
    observer.trained()


def _train_missing(
    plan: Plan, out: Path, runner: "LocalWorkers | Cluster", observer: Observer
) -> None:
    missing = plan.missing()
    for trial, done in runner.run([slot.trial for slot in missing.values()]):
        if done.record is not None:
            write_atomic(folder.trial_path(out, trial.key), done.record)
        plan.rows[trial.key] = done.row
        observer.finished(plan.describe(missing[trial.key]), done.row)


def _runner(
    plan: Plan, out: Path, options: Options, observer: Observer
) -> "LocalWorkers | Cluster":
    datasets = {dataset.digest: dataset for dataset in plan.datasets}
    plugin_files = tuple(Path(file).resolve() for file in options.plugins)
    if options.scheduler is not None:
        from rbfbench.study.cluster import Cluster

        return Cluster(options.scheduler, datasets, plugin_files, out, observer.note)
    jobs = min(options.jobs or cores.available(), _MOST_JOBS_PER_CORE * cores.available())
    return LocalWorkers(jobs, datasets, plugin_files, functools.cache(observer.compiling))
