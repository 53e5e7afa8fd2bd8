"""Choosing the tables and figures that suit a study, and writing them with its page."""

from collections.abc import Iterator
from dataclasses import replace

from rbfbench.report import cautions, fit_page, overview, settings_table, style
from rbfbench.report.best_run import BestRun, best_run
from rbfbench.report.findings import Findings
from rbfbench.report.page import Page, Section
from rbfbench.report.plots import (
    candidates,
    classes,
    convergence,
    free_run,
    methods,
    recorded,
    residuals,
    shape,
    sweeps,
)
from rbfbench.report.plots.panels import first_few
from rbfbench.report.predictions import ClassPredictions, Predictions
from rbfbench.report.view import MorePlots, View


def write_page(view: View, findings: Findings, more_plots: MorePlots | None) -> None:
    """Write report.html, tables/ and figures/."""
    results = view.results
    page = Page(results.name, findings.answer, [*findings.warnings])
    for data in results.manifest.data:
        prefix = f"{data.name}: " if len(results.manifest.data) > 1 else ""
        page.warnings += [prefix + text for text in data.warnings]
        page.notes += [prefix + text for text in data.notes]
    with style.applied(view.options):
        page.sections += _comparing(view, findings) if view.axes else _one_model(view, findings.run)
        if more_plots and view.any_finished:
            page.sections.append(Section("The paper's figures", items=[*more_plots(view)]))
        page.sections.append(Section("Settings", items=[settings_table.table(view)]))
        page.write(results.directory)


def _one_model(view: View, run: BestRun | None) -> Iterator[Section]:
    """The model comes first, and the trials behind it last."""
    yield Section("", items=[*overview.per_target(view, run.predictions if run else ())])
    yield Section("Simulation", items=[*free_run.plots(view)])
    if run is not None:
        yield from fit_page.sections(run)
    yield _training(view)
    yield Section("Trials", items=[overview.scores(view, "")])


def _comparing(view: View, findings: Findings) -> Iterator[Section]:
    remark, comparison = " ".join(cautions.unfairness(view)), findings.comparison
    summary = overview.scores(view, remark)
    lead = Section("", items=[summary if comparison is None else comparison.scores_table(remark)])
    if comparison is not None and comparison.friedman is not None:
        lead.items.append(methods.critical_difference(comparison.friedman, comparison.methods))
    if view.any_finished:
        lead.items += [*sweeps.curves(view), *sweeps.heat_maps(view)]
        lead.items += [*methods.boxes(view), *methods.against_parameters(view)]
    yield lead
    yield _training(view)
    details = [] if comparison is None else [summary, comparison.tests_table()]
    yield Section("Scores in full", items=[*overview.per_target(view), *details])
    yield Section("Simulation", items=[*free_run.plots(view)])
    yield from _best_models(view)


def _training(view: View) -> Section:
    # Where validation chose one model among many, their costs in a row would explain nothing.
    if not view.axes and "validation_error_mean" in view.summary:
        choices = [*candidates.plots(view.saved_record(0)), *recorded.plots(view)]
        return Section("How the model was chosen", items=[*choices])
    return Section("Training", items=[*convergence.plots(view), *recorded.plots(view)])


def _best_models(view: View) -> Iterator[Section]:
    """A user's one table gets all that `fit` shows; other problems get a panel each."""
    problems, note = first_few(view.problems.items(), style.MOST_PANELS, "problems")
    found = {title: best_run(view, _with_most_rows(view, cells)) for title, cells in problems}
    runs = {title: run for title, run in found.items() if run is not None}
    only = None if view.data_axes else runs.get("")
    if only and (
        view.entries[0].settings.get("dataset.path") or len(view.entries[0].data.inputs) > 2
    ):
        yield from (_attributed(section, only) for section in fit_page.sections(only))
        return
    panels = [
        (", ".join(filter(None, [title, run.method])), each)
        for title, run in runs.items()
        for each in run.predictions
    ]
    rows_name = " or else ".join(sorted({run.rows_name for run in runs.values()}))
    rows_name = f"the best run's {rows_name}"
    section = Section("The best run", text=[note.strip()] if note else [])
    section.items += residuals.parity(
        [(t, p) for t, p in panels if isinstance(p, Predictions)], rows_name
    )
    labelled = [(title, each) for title, each in panels if isinstance(each, ClassPredictions)]
    section.items += classes.confusion(labelled, rows_name)
    if only:
        section.items += _attributed(Section("", items=[*shape.plots(only)]), only).items
    yield section


def _with_most_rows(view: View, cells: dict[str, int]) -> list[int]:
    """Training error would favor the start of a learning curve."""
    if not view.conditions:
        return list(cells.values())
    rows = {number: view.finished(number).get("train_rows", []) for number in cells.values()}
    most = {number: max(own, default=0) for number, own in rows.items()}
    return [number for number, count in most.items() if count == max(most.values())]


def _attributed(section: Section, run: BestRun) -> Section:
    """Captions are read on their own, so each says which of the study's models it shows."""
    origin = f" From the best run, with {run.method}." * bool(run.method)
    return replace(section, items=[replace(i, caption=i.caption + origin) for i in section.items])
