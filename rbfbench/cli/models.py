"""predict and export."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rbfbench.cli import options, terminal
from rbfbench.cli.terminal import counted
from rbfbench.core.errors import InputError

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
    reading: options.Reading,
) -> None:
    """Add a model's predictions to each row of a table."""
    from rbfbench.api import load
    from rbfbench.use.predict import FLAG_COLUMN, predict_file

    settings = None
    if reading != options.Reading():  # rare, and importing config takes a tenth of a small job
        from rbfbench.config.fitting import file_settings

        settings = file_settings(asdict(reading))
    done = predict_file(load(model), data, out, settings)
    for note in done.notes:
        terminal.say(note)
    for warning in done.warnings:
        terminal.warn(warning)
    if done.flagged:
        terminal.warn(
            f"{done.flagged:,} of the rows had an input that is missing, outside the training "
            f"range or an unseen category, or may be totals or notes. The column "
            f"'{FLAG_COLUMN}' says which."
        )
    terminal.say(f"Wrote {counted(done.rows, 'row')} to {out}")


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
        str, Option("--prefix", metavar="NAME", help="Starts every name in C.")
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
