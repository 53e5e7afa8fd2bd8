"""optimize."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from rbfbench.cli import options, terminal
from rbfbench.cli.models import ModelFile
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted

if TYPE_CHECKING:
    import pandas as pd

    from rbfbench.model.encoding import Encoding

_SHOWN = 20  # suggested runs, in the terminal


def _repeated(flag: str, metavar: str, about: str) -> Any:
    return Option(flag, metavar=metavar, help=f"{about} Can be repeated.")


def optimize(
    model: ModelFile,
    minimize: Annotated[
        str | None, Option("--minimize", metavar="TARGET", help="The target to minimize.")
    ] = None,
    maximize: Annotated[
        str | None, Option("--maximize", metavar="TARGET", help="The target to maximize.")
    ] = None,
    where: Annotated[
        list[str] | None, _repeated("--where", "LIMIT", 'A limit on a target, such as "mass<=5".')
    ] = None,
    within: Annotated[
        list[str] | None,
        _repeated(
            "--within", "X=1..3", "The range in which to search an input, or its levels: X=a,b."
        ),
    ] = None,
    fix: Annotated[list[str] | None, _repeated("--fix", "X=VALUE", "Hold an input fixed.")] = None,
    suggest: Annotated[
        int | None, Option("--suggest", metavar="N", help="Propose the N runs to do next.")
    ] = None,
    level: options.Level = None,
    out: Annotated[
        Path | None, Option("--out", metavar="FILE", help="The CSV file to write.")
    ] = None,
) -> None:
    """Find a model's best inputs, or the runs most worth doing next.

    With --suggest and no target, the runs are those that would most improve the model.
    """
    from rbfbench.api import load
    from rbfbench.model.uncertainty import LEVEL
    from rbfbench.use import optimize as search
    from rbfbench.use.outputs import check_csv_name

    if out is not None:
        check_csv_name(out)
    loaded = load(model)
    found = search.optimize(
        loaded,
        minimize=minimize,
        maximize=maximize,
        where=where or (),
        within=_bounds(loaded.encoding, within or []),
        fix=_assigned(loaded.encoding, fix or [], "--fix"),
        suggest=suggest,
        level=LEVEL if level is None else level,
    )
    notes = [] if out is None else found.write(out)
    _show(found.table, as_rows=suggest is not None)
    for warning in found.warnings:
        terminal.warn(warning)
    for note in notes:
        terminal.say(note)
    if out is not None:
        terminal.say(f"Wrote {counted(len(found.table), 'row')} to {out}")


def _assigned(encoding: "Encoding", texts: list[str], flag: str) -> dict[str, str]:
    """NAME=VALUE, where either may hold an equals sign too."""
    values = {}
    for text in texts:
        named = [name for name in encoding.input_names if text.startswith(f"{name}=")]
        name = max(named, key=len, default=text.partition("=")[0])
        if name == text or name.strip() in values:
            raise InputError(f"{flag} takes INPUT=VALUE, once for each input, not '{text}'.")
        values[name.strip()] = text[len(name) + 1 :].strip()
    return values


def _bounds(encoding: "Encoding", texts: list[str]) -> dict[str, list[Any]]:
    numbers = {column.name for column in encoding.numbers}
    return {
        name: [end or None for end in text.split("..")] if name in numbers else text.split(",")
        for name, text in _assigned(encoding, texts, "--within").items()
    }


def _show(table: "pd.DataFrame", as_rows: bool) -> None:
    names = [name for name in table if (table[name] != "").any()]
    rows = [
        [cell if isinstance(cell, str) else f"{cell:.6g}" for cell in row]
        for row in table[names][:_SHOWN].itertuples(index=False)
    ]
    if as_rows:
        terminal.table(names, rows)
    else:
        terminal.table(["", "at the best inputs"], zip(names, rows[0], strict=True))
