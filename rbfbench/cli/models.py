"""predict, simulate, score and export."""

from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from rbfbench.cli import options, terminal
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted

if TYPE_CHECKING:
    from rbfbench.use.writing import Predicted

ModelFile = Annotated[
    Path, Argument(metavar="MODEL", help="A model file, or the results folder that holds it.")
]


@options.grouped
def predict(
    model: ModelFile,
    data: Annotated[
        Path, Argument(metavar="DATA", help="A table with the model's inputs, or images.")
    ],
    out: Annotated[Path, Option("--out", metavar="FILE", help="The CSV file to write.")],
    reading: options.ReadingOptions,
    level: options.Level = None,
    no_intervals: Annotated[
        bool, Option("--no-intervals", help="Leave the intervals out, which is faster.")
    ] = False,
    threshold: Annotated[
        list[str] | None,
        Option(
            "--threshold", metavar="LABEL=P", help="Predict LABEL if its probability is at least P."
        ),
    ] = None,
) -> None:
    """Add a model's predictions to each row of a table."""
    from rbfbench.api import load
    from rbfbench.model.uncertainty import LEVEL
    from rbfbench.use.predict import predict_file

    loaded, thresholds = load(model), dict(map(_threshold, threshold or ()))
    share = None if no_intervals else LEVEL if level is None else level
    done = predict_file(loaded, data, out, reading.settings(), level=share, thresholds=thresholds)
    _remark(done)
    if loaded.why_no_intervals and not no_intervals and (level or not loaded.encoding.classes):
        (terminal.warn if level else terminal.say)(loaded.why_no_intervals)
    if thresholds and not loaded.temperature:
        terminal.warn("This model's scores are not probabilities; fit it again to get them.")
    terminal.say(f"Wrote {counted(done.rows, 'row')} to {out}")


@options.grouped
def simulate(
    model: ModelFile,
    data: Annotated[
        Path, Argument(metavar="DATA", help="A time series of inputs, with the first targets.")
    ],
    out: Annotated[Path, Option("--out", metavar="FILE", help="The CSV file to write.")],
    reading: options.ReadingOptions,
    start: Annotated[
        int | None,
        Option(
            "--start",
            metavar="N",
            help="Start from the measured targets of each record's first N rows. By default, N is "
            "the longest lag.",
        ),
    ] = None,
    horizon: Annotated[
        int | None, Option("--horizon", metavar="K", help="Predict K steps ahead throughout.")
    ] = None,
    steps: Annotated[
        int, Option("--steps", metavar="N", help="Forecast N steps past the end of a plain series.")
    ] = 0,
) -> None:
    """Run a dynamic model freely, on its own outputs."""
    from rbfbench.api import load
    from rbfbench.use.simulate import simulate_file

    done = simulate_file(load(model), data, out, reading.settings(), start, horizon, steps)
    _remark(done)
    terminal.say(f"Wrote {counted(done.rows, 'row')} to {out}")


def _remark(done: "Predicted") -> None:
    from rbfbench.use.outputs import FLAG_COLUMN

    for note in done.notes:
        terminal.say(note)
    for warning in done.warnings:
        terminal.warn(warning)
    if done.doubts:
        terminal.warn(f"{' '.join(done.doubts)} The column '{FLAG_COLUMN}' marks those rows.")


def _threshold(text: str) -> tuple[str, float]:
    label, equals, probability = text.rpartition("=")
    with suppress(ValueError):
        if equals:
            return label.strip(), float(probability)
    raise InputError(
        f"--threshold takes a label and a probability, such as fail=0.2, not '{text}'."
    )


@options.grouped
def score(
    model: ModelFile,
    data: Annotated[
        Path, Argument(metavar="DATA", help="A table with the model's inputs and targets.")
    ],
    reading: options.ReadingOptions,
    out: Annotated[
        Path | None, Option("--out", metavar="DIR", help="A folder for scores.csv and a report.")
    ] = None,
    order: Annotated[
        str | None, Option("--order", metavar="COLUMN", help="Plot the errors against this column.")
    ] = None,
    missing: options.Missing = None,
) -> None:
    """Measure a saved model's error on new rows, beside its test error."""
    from rbfbench.api import load
    from rbfbench.report import score_page
    from rbfbench.use.score import score_file

    if out is not None:
        score_page.check_folder(out)
    scored = score_file(load(model), data, reading.settings(), order, missing or ())
    table = score_page.scores(scored)
    for note in scored.remarks.notes:
        terminal.say(note)
    terminal.table(table.header, ([text for text, _ in row] for row in table.rows))
    for sentence in score_page.answer(scored):
        terminal.say(sentence)
    for warning in score_page.warnings(scored):
        terminal.warn(warning)
    if out is not None:
        score_page.write(scored, out, terminal.say)
        terminal.say(f"Wrote {out / 'scores.csv'} and {out / 'report.html'}")


def export(
    model: ModelFile,
    out: Annotated[
        Path | None,
        Option("--out", metavar="FILE", help="A .py, .c, .m, .xlsx or .onnx file."),
    ] = None,
    form: Annotated[
        str | None,
        Option("--format", metavar="FORMAT", help="python, c, matlab, excel or onnx."),
    ] = None,
    prefix: Annotated[
        str, Option("--prefix", metavar="NAME", help="The prefix of every name in C.")
    ] = "rbf",
    float32: Annotated[
        bool, Option("--float32", help="Use float in place of double in C.")
    ] = False,
) -> None:
    """Write a model as a function in Python, C or MATLAB, as a workbook, or as ONNX.

    The suffix of --out picks the format. Without --out, the file is rbf_model.*.
    """
    from rbfbench import export as exports
    from rbfbench.api import load

    form = exports.form_of(out, form)
    if out is None:
        out = Path("rbf_model" + exports.SUFFIXES[form])
        if out.exists():
            raise InputError(f"{out} exists already. To replace it, give --out {out}")
    loaded = load(model)
    exports.export(loaded, out, form, prefix, float32=float32)
    for caveat in exports.caveats(loaded, float32):
        terminal.warn(caveat)
    terminal.say(f"Wrote {out}")
