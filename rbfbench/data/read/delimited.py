"""Delimited text, row by row or, where it is plain, in bulk."""

import csv
from collections.abc import Iterator
from itertools import islice
from typing import Any

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.read.sheet import FOOT, Chunk, Row, Sheet


class Delimited:
    """`rows` and `bulk` take turns on the same lines. `line` is the number of lines before them."""

    def __init__(self, sheet: Sheet, lines: Iterator[str], line: int = 0) -> None:
        self.sheet, self.lines, self.line = sheet, lines, line
        self.returned: list[str] = []  # lines that `bulk` read but left, last first

    def rows(self, dialect: dict[str, Any]) -> Iterator[Row]:
        reader = csv.reader(self._counted(), skipinitialspace=True, **dialect)
        first = self.line + 1
        try:
            for cells in reader:
                yield first, cells
                first = self.line + 1
        except csv.Error as error:
            raise InputError(
                f"{self.sheet.at(first)} is not valid CSV ({error}); look for a quotation mark "
                "that is misplaced or never closed."
            ) from None

    def bulk(self, size: int) -> Chunk | None:
        """The next lines parsed by NumPy, if the sheet's plain columns hold only bare numbers."""
        sheet = self.sheet
        if not sheet.plain:
            return None
        lines = self.returned[::-1]
        lines += islice(self.lines, max(0, size + FOOT - len(lines)))
        self.returned, block = lines[::-1], lines[:-FOOT]
        if not block or "\n" in block or '"' in "".join(block):
            return None
        dtype = [("", "f8" if name in sheet.plain else "O") for name in sheet.names]
        try:
            table = np.loadtxt(block, dtype, comments=None, delimiter=sheet.delimiter, ndmin=1)
        except ValueError:
            return None
        del self.returned[FOOT:]
        numbers = range(self.line + 1, self.line + 1 + len(block))
        self.line += len(block)
        columns = [table[name] for name in table.dtype.names or ()]
        return Chunk(numbers, [c.tolist() if c.dtype == object else c for c in columns], block)

    def _counted(self) -> Iterator[str]:
        while text := self.returned.pop() if self.returned else next(self.lines, ""):
            self.line += 1
            yield text
