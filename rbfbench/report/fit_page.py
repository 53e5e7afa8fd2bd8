"""The sections of a page that describe one model, in the order in which a user asks for them."""

from collections.abc import Callable

from rbfbench.report import diagnostics, influence, trust
from rbfbench.report.best_run import BestRun
from rbfbench.report.page import Section
from rbfbench.report.plots import inputs, shape
from rbfbench.report.tables import ReportTable
from rbfbench.report.view import View


def _agreement(view: View, run: BestRun) -> Section:
    section = diagnostics.agreement(run.predictions, run.rows_are)
    section.items += shape.plots(run)
    if len(run.rows) < run.judged_rows:
        section.text.append(
            f"From here on, figures and tables rest on a random {len(run.rows):,} of the "
            f"{run.judged_rows:,} {run.rows_are}. The scores above are over all of them."
        )
    return section


def _inputs(view: View, run: BestRun) -> Section:
    section, encoding = Section("What the inputs do"), run.model.encoding
    if not _has_named_inputs(run) or len(encoding.inputs) == 1:
        return section
    found = influence.importance(run)
    caption = (
        f"Each input's importance: how much worse the model does on {found.rows:,} {run.rows_are} "
        "when the input's values are shuffled. Inputs that move together share their importance."
    )
    if len(found.rises) < len(encoding.inputs):
        caption += (
            f" Of the {len(encoding.inputs):,} inputs, the {len(found.rises)} along which the "
            "model is steepest were shuffled."
        )
    names = [
        f"{measure} of {target}" if len(found.measures) > 1 else measure
        for measure, target in zip(found.measures, found.rises, strict=True)
    ]
    frame = found.rises.set_axis(names, axis=1).reset_index(names="input")
    section.items += [*inputs.importances(found, caption), *inputs.effects(run, found)]
    section.items.append(ReportTable("importance", caption, frame))
    return section


def _has_named_inputs(run: BestRun) -> bool:
    return run.model.encoding.reading.image is None


def _worst_rows(view: View, run: BestRun) -> Section:
    section = diagnostics.worst_rows(run.predictions, None if _has_named_inputs(run) else [])
    if section.items:
        section.text.append("Rows are counted from 1, among those of the data that were used.")
    return section


def _drift(view: View, run: BestRun) -> Section:
    return diagnostics.drift(run.predictions, run.rows_are)


def _ranges(view: View, run: BestRun) -> Section:
    tables = [trust.ranges(run.model.encoding)] if _has_named_inputs(run) else []
    return Section("Where the model holds", items=[*tables])


# A section with nothing in it is left out of the page.
SECTIONS: tuple[Callable[[View, BestRun], Section], ...] = (
    _agreement,
    _inputs,
    _worst_rows,
    _drift,
    _ranges,
)
