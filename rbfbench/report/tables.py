"""A table for readers, and its CSV, Markdown and LaTeX forms. A user's text stays text in each."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

import pandas as pd

from rbfbench.core.files import write_atomic, write_csv
from rbfbench.report.formatting import cell, same_precision
from rbfbench.report.latex import Cell, floats

_NUMBER = re.compile(r"[-+\d.e]*( %)?")


@dataclass(frozen=True)
class ReportTable:
    """A table with its caption.

    Parameters
    ----------
    name : str
        The stem of its files.
    caption : str
    frame : DataFrame
        Its index is not shown. A column of floats is shown to one precision, and in full in
        the CSV.
    bold : set of (row, column) positions
    titles : dict
        What readers see in place of a column's name. The CSV keeps the names.
    keys : int
        The number of leading columns that name a row.
    footer : int
        The number of last rows that sum the others up.
    """

    name: str
    caption: str
    frame: pd.DataFrame
    bold: set[tuple[int, int]] = field(default_factory=set)
    titles: dict[str, str] = field(default_factory=dict)
    keys: int = 1
    footer: int = 0

    @property
    def header(self) -> list[str]:
        return [cell(self.titles.get(name, name)) for name in self.frame.columns]

    @cached_property
    def rows(self) -> list[list[Cell]]:
        """Each cell's text, and whether it is bold."""
        columns = [
            same_precision(values) if values.dtype.kind == "f" else map(cell, values)
            for _, values in self.frame.items()
        ]
        return [
            [(text, (row, column) in self.bold) for column, text in enumerate(texts)]
            for row, texts in enumerate(zip(*columns, strict=True))
        ]

    @cached_property
    def numeric(self) -> list[bool]:
        """For each column, whether it holds plain numbers alone."""
        return [
            all(_NUMBER.fullmatch(row[column][0]) for row in self.rows)
            for column in range(self.frame.shape[1])
        ]

    def markdown(self) -> str:
        lines = [[markdown_text(name) for name in self.header], ["---"] * len(self.header)]
        for row in self.rows:
            lines.append([f"**{markdown_text(t)}**" if b else markdown_text(t) for t, b in row])
        body = "".join(f"| {' | '.join(cells)} |\n" for cells in lines)
        return f"{markdown_text(self.caption)}\n\n{body}"

    def latex(self) -> str:
        return floats(self.name, cell(self.caption), self.header, self.rows, self.keys, self.footer)

    def write(self, folder: Path) -> None:
        write_csv(folder / f"{self.name}.csv", self.frame)
        write_atomic(folder / f"{self.name}.md", self.markdown())
        write_atomic(folder / f"{self.name}.tex", self.latex())


def markdown_text(text: str) -> str:
    return re.sub(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)", r"\\\g<0>", cell(text))
