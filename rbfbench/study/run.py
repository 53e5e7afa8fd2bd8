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
from rbfbench.results import Manifest, Results, folder
from rbfbench.results.keeping import keeping_edits, move_aside
from rbfbench.study.archive import plugin_sources
from rbfbench.study.model_choice import ModelChoice
from rbfbench.study.observer import Observer
from rbfbench.study.plan import Plan, make_plan
from rbfbench.study.provenance import make_manifest
from rbfbench.study.publish import publish
from rbfbench.study.run_options import Options
from rbfbench.study.workers import LocalWorkers

if TYPE_CHECKING:
    import pandas as pd

    from rbfbench.report import Report
    from rbfbench.study.cluster import Cluster

    Runner = LocalWorkers | Cluster

_MOST_JOBS_PER_CORE = 4  # a mistyped --jobs must not fill the memory with processes


@dataclass(frozen=True)
class Outcome:
    """What `run_study` did.

    Attributes
    ----------
    results : Results
    report : Report
        Its `summary` is summary.csv.
    trained, reused, failed : int
        Numbers of trials.
    moved_to : Path or None
        Where the tables, figures and models of an earlier config went.
    """

    results: Results
    report: "Report"
    trained: int
    reused: int
    failed: int
    moved_to: Path | None

    @property
    def summary(self) -> "pd.DataFrame":
        return self.report.summary


def run_study(
    config: Config, out: Path, options: Options | None = None, observer: Observer | None = None
) -> Outcome:
    """Bring the folder `out` up to date with `config`. Stopping it loses no finished trial.

    Parameters
    ----------
    config : Config
        From `rbfbench.config.load`.
    out : Path
        A new or empty folder, or one of results.
    options : Options, optional
    observer : Observer, optional
        Is told of the progress.

    Returns
    -------
    Outcome

    Raises
    ------
    InputError
        If the data or the folder cannot be used. A trial that fails raises nothing.
    """
    options, observer = options or Options(), observer or Observer()
    if options.jobs is not None and options.jobs < 1:
        raise InputError(f"--jobs must be at least 1, not {options.jobs}.")
    folder.check(out)
    plan = make_plan(config)
    plan.sources = plugin_sources(map(Path, options.plugins))
    with folder.locked(out):
        folder.initialize(out)
        plan.fresh = options.fresh
        set_aside = _set_aside(plan, out) if plan.fresh else None
        choice = _train(plan, out, options, observer)
        manifest = make_manifest(plan)
        moved_to = move_aside(out, manifest.fingerprint, []) or set_aside

        from rbfbench import report

        with keeping_edits(out, observer.note):
            publish(plan, choice, manifest, out)
            results = Results.open(out)
            built = report.build(results, figures=options.figures, more_plots=options.more_plots)
    failed = sum(row["status"] != "ok" for row in plan.rows.values())
    trained = len(plan.rows) - plan.reused - failed
    return Outcome(results, built, trained, plan.reused, failed, moved_to)


def _set_aside(plan: Plan, out: Path) -> Path | None:
    """Move the plan's stored trials to previous/, with their tables, so that none is reused."""
    paths = (folder.trial_path(out, key) for key in plan.possible_keys())
    if not (stored := [path for path in paths if path.exists()]):
        return None
    target = move_aside(out, None, stored)
    Manifest().write(out)
    return target


def _train(plan: Plan, out: Path, options: Options, observer: Observer) -> ModelChoice:
    plan.look_up(out)
    with contextlib.closing(_runner(plan, out, options, observer)) as runner:
        runner.start(len(plan.missing()))
        observer.planned(plan)
        _train_missing(plan, out, runner, observer)
        choice = ModelChoice(plan)
        _fit_extras(choice, plan, out, runner, observer)
        if plan.refits and plan.refit is None and (chosen := choice.best()) is not None:
            plan.refit = plan.refit_slot(chosen.slot.combination, chosen.slot.trial.run)
            plan.look_up(out)
            _train_missing(plan, out, runner, observer)
    observer.trained()
    return choice


def _fit_extras(
    choice: ModelChoice, plan: Plan, out: Path, runner: "Runner", observer: Observer
) -> None:
    tell_once = functools.cache(observer.note)
    for next_fits in (choice.first_fits, choice.final_fits):
        fits = next_fits()
        for fit in () if plan.fresh else fits:
            if (row := folder.stored_row(folder.extra_fit_path(out, fit.key))) is not None:
                choice.rows[fit.key] = row
        if missing := [fit for fit in fits if fit.key not in choice.rows]:
            tell_once("Choosing the model by extra fits on the training rows.")
        for fit, done in runner.run(missing):
            if done.record is not None:
                write_atomic(folder.extra_fit_path(out, fit.key), done.record)
            choice.rows[fit.key] = done.row


def _train_missing(plan: Plan, out: Path, runner: "Runner", observer: Observer) -> None:
    missing = plan.missing()
    for trial, done in runner.run([slot.trial for slot in missing.values()]):
        if done.record is not None:
            write_atomic(folder.trial_path(out, trial.key), done.record)
        plan.rows[trial.key] = done.row
        observer.finished(plan.describe(missing[trial.key]), done.row)


def _runner(plan: Plan, out: Path, options: Options, observer: Observer) -> "Runner":
    datasets = {dataset.digest: dataset for dataset in plan.datasets}
    plugin_files = tuple(Path(file).resolve() for file in options.plugins)
    if options.scheduler is not None:
        from rbfbench.study.cluster import Cluster

        return Cluster(options.scheduler, datasets, plugin_files, out, observer.note)
    jobs = min(options.jobs or cores.available(), _MOST_JOBS_PER_CORE * cores.available())
    return LocalWorkers(
        jobs, datasets, plugin_files, functools.cache(observer.compiling), observer.working
    )
