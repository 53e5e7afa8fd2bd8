"""pack: a study as one file to send."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from rbfbench.cli import terminal


def pack(
    directory: Annotated[Path, Argument(metavar="DIR", help="A results folder.")],
    out: Annotated[Path, Option("--out", metavar="FILE", help="The .zip file to write.")],
) -> None:
    """Put a study's config, data, plugins and trials in one archive."""
    from rbfbench.study import archive

    for note in archive.pack(directory, out):
        terminal.say(note)
    terminal.say(f"Wrote {out}. Its README.txt says how to rerun, extend or report on the study.")
