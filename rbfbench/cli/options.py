"""The arguments and options that several commands share."""

import functools
import inspect
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, fields, is_dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

if TYPE_CHECKING:
    from rbfbench.data.dataset_settings import FileSettings

ConfigName = Annotated[
    str, Argument(metavar="CONFIG", help="A YAML file, or the name of a shipped config.")
]
Out = Annotated[
    Path | None,
    Option("--out", metavar="DIR", help="The results folder; results/runs/<name> by default."),
]
Jobs = Annotated[
    int | None, Option("--jobs", min=1, max=1024, metavar="N", help="Cores to use; all by default.")
]
Overrides = Annotated[
    list[str] | None,
    Option("--set", metavar="KEY=VALUE", help="Override a config key. Can be repeated."),
]
Fresh = Annotated[bool, Option("--fresh", help="Train again, even where a trial is stored.")]
Plugins = Annotated[
    list[Path] | None,
    Option("--plugin", metavar="FILE", help="A Python file of your own methods. Can be repeated."),
]
Scheduler = Annotated[
    str | None, Option("--scheduler", metavar="ADDRESS", help="Run the trials on a Dask cluster.")
]
DryRun = Annotated[bool, Option("--dry-run", help="Count the trials, and write nothing.")]
Level = Annotated[
    float | None,
    Option(
        "--level", metavar="0.9", help="The share of measurements that an interval should hold."
    ),
]
Missing = Annotated[
    list[str] | None,
    Option(
        "--missing",
        metavar="VALUE",
        help="A value that means missing, such as -999. Can be repeated.",
    ),
]
Pdf = Annotated[bool, Option("--pdf", help="Write each figure as PDF too.")]


@dataclass(frozen=True)
class ReadingOptions:
    """How to read a table, where the file leaves that unclear."""

    sheet: Annotated[
        str | None, Option("--sheet", metavar="NAME", help="A workbook's sheet, or its number.")
    ] = None
    header: Annotated[
        str | None, Option("--header", metavar="LINE", help="The line of column names, or false.")
    ] = None
    skip_rows: Annotated[
        list[str] | None,
        Option("--skip-rows", metavar="LINES", help="Lines to leave out, such as 3,4 or 1-7."),
    ] = None
    delimiter: Annotated[
        str | None,
        Option("--delimiter", metavar="MARK", help="What separates the cells: , ; | tab or space."),
    ] = None
    decimal: Annotated[
        str | None, Option("--decimal", metavar="MARK", help="The decimal mark: . or ,")
    ] = None
    encoding: Annotated[
        str | None,
        Option("--encoding", metavar="NAME", help="A text file's encoding, such as gbk."),
    ] = None

    def settings(self) -> "FileSettings | None":
        """None if no option is given, since importing config takes a tenth of a small job."""
        if self == ReadingOptions():
            return None
        from rbfbench.config.fitting import file_settings

        return file_settings(asdict(self))


def grouped(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a dataclass of options, which typer sees as one option per field."""
    parameters: list[inspect.Parameter] = []
    groups = {}
    for name, parameter in inspect.signature(command).parameters.items():
        if isinstance(group := parameter.annotation, type) and is_dataclass(group):
            groups[name] = group
            parameters += inspect.signature(group).parameters.values()
        else:
            parameters.append(parameter)

    def expanded(**given: Any) -> None:
        for name, group in groups.items():
            given[name] = group(**{field.name: given.pop(field.name) for field in fields(group)})
        command(**given)

    functools.update_wrapper(expanded, command)
    keywords = [each.replace(kind=each.KEYWORD_ONLY) for each in parameters]
    expanded.__signature__ = inspect.Signature(keywords)  # type: ignore[attr-defined]
    expanded.__annotations__ = {each.name: each.annotation for each in parameters}
    return expanded


def load_plugins(files: Sequence[Path] | None) -> tuple[Path, ...]:
    """Register the plugins in `files`. Call it before reading a config."""
    from rbfbench import plugins

    plugins.load(files or ())
    return tuple(files or ())
