"""The sections of a page that describe one model."""

from rbfbench.report import diagnostics, influence, trust
from rbfbench.report.best_run import BestRun
from rbfbench.report.page import Section
from rbfbench.report.plots import inputs, shape
from rbfbench.report.tables import ReportTable


def sections(run: BestRun) -> list[Section]:
    """In the order in which a user asks for them. Pixels get no tables of inputs."""
    encoding = run.model.encoding
    named = encoding.reading.image is None
    worst = diagnostics.worst_rows(run.predictions, None if named else [])
    if worst.items:
        worst.text.append("Rows are counted from 1, among those of the data that were used.")
    return [
        _agreement(run),
        *([_inputs(run)] if named and len(encoding.inputs) > 1 else []),
        worst,
        diagnostics.drift(run.predictions, run.rows_name),
        Section("Where the model holds", items=[trust.ranges(encoding)] if named else []),
    ]


def _agreement(run: BestRun) -> Section:
    section = diagnostics.agreement(run.predictions, run.rows_name)
    section.items += shape.plots(run)
    if len(run.rows) < run.scored_rows:
        section.text.append(
            f"From here on, figures and tables rest on a random {len(run.rows):,} of the "
            f"{run.scored_rows:,} {run.rows_name}. The scores above are over all of them."
        )
    return section


def _inputs(run: BestRun) -> Section:
    section, encoding = Section("What the inputs do"), run.model.encoding
    found = influence.importance(run)
    caption = (
        f"Each input's importance: how much worse the model does on {found.rows:,} {run.rows_name} "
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
