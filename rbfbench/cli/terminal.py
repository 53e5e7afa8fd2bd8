"""Printing. Whatever passes through here is shown as it is: never as markup or escape codes."""

import re
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.table import Table
from rich.text import Text

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True)

_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def text(content: object, style: str = "") -> Text:
    return Text(_CONTROL.sub(" ", str(content)), style)


def say(message: str, style: str = "") -> None:
    out.print(text(message, style), soft_wrap=not out.is_terminal)


def warn(message: str) -> None:
    _complain("Warning", "bold yellow", message)


def error(message: str, heading: str = "Error") -> None:
    _complain(heading, "bold red", message)


def _complain(heading: str, style: str, message: str) -> None:
    line = Text.assemble((f"{heading}: ", style), text(message))
    err.print(line, soft_wrap=not err.is_terminal)


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Too wide for a terminal, cells wrap; in a file or a pipe each row stays on one line."""
    grid = Table(box=None, pad_edge=False)
    for name in header:
        grid.add_column(text(name), overflow="fold")
    for row in rows:
        grid.add_row(*map(text, row))
    if out.is_terminal:
        out.print(grid)
        return
    for line in Console(width=10_000).render_lines(grid, pad=False):
        say("".join(segment.text for segment in line).rstrip())
