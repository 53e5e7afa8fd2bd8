"""Choosing the tables and figures that suit a study, and writing them with its page."""

import itertools
from dataclasses import replace

from rbfbench.report import (
    findings,
    inputs,
    overview,
    plots_model,
    plots_progress,
    plots_study,
    settings_table,
    style,
    vachkov,
)
from rbfbench.report.drawing import save_all
from rbfbench.report.fitted import best_of
from rbfbench.report.page import Page
from rbfbench.report.style import Plot
from rbfbench.report.view import View

_FIGURE_SETS = {"vachkov": vachkov.plots}


def write_page(view: View, found: findings.Findings) -> None:
    results = view.results
    comparison = found.comparison
    page = Page(results.name, found.answer, [*found.warnings])
    remark = " ".join(findings.unused_axes(view) + findings.unequal_budgets(view))
    page.tables = [overview.scores(view, remark), *overview.per_target(view)]
    if comparison is not None:
        table, tests = comparison.tables(remark)
        page.tables = [table, *page.tables, tests]
    for data in results.manifest.data:
        prefix = f"{data.name}: " if len(results.manifest.data) > 1 else ""
        page.warnings += [prefix + text for text in data.warnings]
        page.notes += [prefix + text for text in data.notes]
    page.warnings, page.notes = (list(dict.fromkeys(t)) for t in (page.warnings, page.notes))
    with style.applied():
        plots = _plots(view, page) if view.any_finished else []
        if comparison is not None and comparison.friedman is not None:
            plots[:0] = plots_study.critical_difference(comparison.friedman, comparison.methods)
        save_all(plots, results.directory / "figures", bool(view.options.get("pdf")))
    page.figures = {plot.name: plot.caption for plot in plots}
    page.tables.append(settings_table.table(view))
    for table in page.tables:
        table.write(results.directory / "tables")
    page.write(results.directory)


def _plots(view: View, page: Page) -> list[Plot]:
    """In the order of the page, to which this adds the tables that go with them."""
    plots = [*plots_study.against_swept(view), *plots_study.boxes(view)]
    plots += _models(view, page)
    plots += [*plots_progress.plots(view), *plots_study.against_parameters(view)]
    for name in view.options.get("figures", ()):
        plots += _FIGURE_SETS[name](view)
    return plots


def _models(view: View, page: Page) -> list[Plot]:
    problems = itertools.islice(view.problems.items(), style.MOST_PANELS)
    bests = [best_of(view, title, list(cells.values())) for title, cells in problems]
    fits = [fit for fit in bests if fit is not None]
    plots = [*plots_model.predictions(fits), *plots_model.confusion(fits)]
    if view.data_axes or not fits:
        return plots
    fit, encoding = fits[0], fits[0].model.encoding
    plots += map(fit.named, plots_model.shape(fit))
    from_file = view.entries[0].settings.get("dataset.path") is not None
    if from_file or len(encoding.inputs) > 2:
        if encoding.classes is None:
            plots += map(fit.named, plots_model.residuals(fit))
        if 1 < len(encoding.inputs) <= inputs.MOST_INPUTS and encoding.reading.image is None:
            ranked = inputs.importance(fit)
            page.tables.append(replace(ranked, caption=ranked.caption + fit.origin))
            plots += map(fit.named, inputs.plots(fit, ranked))
    return plots
