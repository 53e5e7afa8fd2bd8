"""fit: from a table to a config with good defaults, run like any other."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from rbfbench.cli import options
from rbfbench.cli.studies import RunOptions


def _columns(flag: str, about: str) -> Any:
    return Option(flag, metavar="COLUMN", help=f"{about} Can be repeated.")


@dataclass(frozen=True)
class ProblemOptions:
    """The `dataset` keys that say what to learn and how to test it."""

    target: Annotated[
        list[str] | None,
        _columns("--target", "What to predict, by name or number; the last column by default."),
    ] = None
    task: Annotated[
        str | None, Option("--task", metavar="TASK", help="regression or classification.")
    ] = None
    test: Annotated[
        str | None,
        Option(
            "--test",
            metavar="0.2",
            help="The rows held out: a fraction, a count, a file, or 0 for none. By default 0.2, "
            "and cross-validation below 1,000 rows.",
        ),
    ] = None
    inputs: Annotated[list[str] | None, _columns("--inputs", "Use only these inputs.")] = None
    ignore: Annotated[list[str] | None, _columns("--ignore", "A column to leave out.")] = None
    categorical: Annotated[
        list[str] | None, _columns("--categorical", "Treat its numbers as categories.")
    ] = None
    group: Annotated[
        str | None,
        Option(
            "--group",
            metavar="COLUMN",
            help="Keep the rows of each value together when splitting. By default a column that "
            "marks repeated measurements is used; none turns that off.",
        ),
    ] = None
    order: Annotated[
        str | None,
        Option(
            "--order",
            metavar="COLUMN",
            help="Test on the latest rows by this column. By default a column of dates is used; "
            "none turns that off.",
        ),
    ] = None
    weight: Annotated[
        str | None, Option("--weight", metavar="COLUMN", help="A column of row weights.")
    ] = None
    lags: Annotated[
        list[str] | None,
        Option(
            "--lags",
            metavar="N",
            help="Fit a dynamic model that looks N rows back. Give auto to choose N, or repeat "
            "COLUMN=N to set it for each column.",
        ),
    ] = None
    missing: options.Missing = None
    fill: Annotated[
        list[str] | None,
        Option(
            "--fill",
            metavar="HOW",
            help="How to fill missing inputs: median, down or ignore. Repeat COLUMN=HOW to choose "
            "for each column.",
        ),
    ] = None
    transform: Annotated[
        list[str] | None,
        Option(
            "--transform",
            metavar="HOW",
            help="auto (the default) or none. To transform a column yourself, repeat COLUMN=HOW "
            "with log, sqrt, power or an exponent.",
        ),
    ] = None


@options.grouped
def fit(
    *,
    data: Annotated[
        Path, Argument(metavar="DATA", help="A table, a folder of images or a built-in set.")
    ],
    problem: ProblemOptions,
    units: Annotated[
        str | None, Option("--units", metavar="N", help="Fit one network of N Gaussian units.")
    ] = None,
    max_units: Annotated[
        str | None,
        Option("--max-units", metavar="N", help="Use at most N units; 64 gives a compact model."),
    ] = None,
    reading: options.ReadingOptions,
    request: RunOptions,
) -> None:
    """Fit a model to your data, and measure its error on unseen rows."""
    from rbfbench.config.fitting import fit_config

    network = {"units": units, "max_units": max_units}
    dataset = asdict(problem) | asdict(reading)
    request.execute(fit_config(data, dataset, network, request.overrides or ()))
