"""A file's table with its columns named, before its cells are interpreted."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.data.table import Remarks
from rbfbench.model.columns import tidy

MAX_COLUMNS = 20_000
FOOT = 20  # rows at the end that may be totals or notes
Cells = Sequence[str] | np.ndarray  # text as written, or the numbers of a typed format
Row = tuple[int, list[str]]  # the line number, and the cells


class Chunk(NamedTuple):
    lines: Sequence[int]
    columns: Sequence[Cells]
    text: list[str] | None = None  # the lines as written, if they were parsed in bulk
    aside: Sequence[int] = ()  # positions of rows that look like totals, notes or headers


@dataclass
class Sheet:
    where: str  # the file, for messages
    names: list[str]
    chunks: Iterator[Chunk]
    remarks: Remarks = field(default_factory=Remarks)
    named: bool = True  # false if the file has no header
    row_word: str = "row"
    delimiter: str | None = None  # of a text file
    plain_encoding: bool = True  # UTF-8 with no byte order mark
    nominal: list[str] = field(default_factory=list)  # columns that the file declares categories
    inputs: list[str] = field(default_factory=list)  # columns that the file declares inputs
    outputs: list[str] = field(default_factory=list)  # columns that the file declares targets
    own_test_from: int | None = None  # the first row of a split that the file brings
    every_row: bool = False  # set before reading the chunks, to get what is no sample as well
    if_garbled: str = ""  # ends a message about names, if the encoding was a guess
    plain: set[str] = field(default_factory=set)  # columns that the parser takes as bare numbers
    bulk: Callable[[int], Chunk | None] = lambda size: None  # a quicker way to the next rows

    def at(self, line: int) -> str:
        return f"{self.where}, {self.row_word} {line}"

    def find(self, name: str) -> str | None:
        """The column of this name, or the only one that differs from it just in case."""
        name = tidy(name)
        if name in self.names:
            return name
        alike = [other for other in self.names if other.casefold() == name.casefold()]
        return alike[0] if len(alike) == 1 else None

    def resolve_list(self, column: str | int, key: str) -> list[str]:
        """People write `a,b,c` for three columns, unless one is named so."""
        if isinstance(column, int) or self.find(column):
            return [self.resolve(column, key)]
        return [self.resolve(part.strip(), key) for part in column.split(",")]

    def resolve(self, column: str | int, key: str) -> str:
        """The column that a setting gives by name or by number."""
        by_name = self.find(str(column))
        if str(column).isdecimal() and (by_name is None or isinstance(column, int)):
            if 1 <= int(column) <= len(self.names):
                return self.names[int(column) - 1]
            remedy = f"its columns are numbered 1 to {len(self.names)}"
        else:
            remedy = suggest(column, self.names[:50])
        if by_name is None:
            raise InputError(
                f"{self.where} has no column '{column}' for {option(key)}; {remedy}"
                + self.if_garbled
            )
        return by_name


def option(key: str) -> str:
    return f"dataset.{key} (--{key})"


def is_filled(row: Row) -> bool:
    return bool("".join(row[1]).strip(" \t\r\n\xa0\x1a"))


def chunk_rows(columns: int) -> int:
    return max(100, 100_000 // max(1, columns))


def column_names(header: Sequence[str], where: str, remarks: Remarks) -> list[str]:
    """Distinct names: `column_3` for a blank one, `x_2` for a second `x`."""
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{where} has {len(header):,} columns; the limit is {MAX_COLUMNS:,}.")
    given = [tidy(name) or f"column_{k}" for k, name in enumerate(header, 1)]
    names: dict[str, None] = {}
    taken = set(given)
    for name in given:
        unique, count = name, 1
        while unique in names or (count > 1 and unique in taken):
            count += 1
            unique = f"{name}_{count}"
        if unique != name:
            remarks.notes.append(f"Another column is also named '{name}'; it is called '{unique}'.")
        names[unique] = None
    return list(names)
