"""A file's table with its columns named, before its cells are interpreted."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from rbfbench.core.arrays import Ints
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.core.wording import listed, plural
from rbfbench.data.dataset_settings import MAX_ROWS, option
from rbfbench.data.read.cells import as_cells
from rbfbench.data.table import Remarks
from rbfbench.model.columns import tidy

MAX_COLUMNS = 20_000
MAX_CELLS = 250_000_000
Row = tuple[int, list[Any]]  # the line number, and the cells


class Chunk(NamedTuple):
    """Consecutive rows, column by column. A cell is text as written, a number that is parsed
    already, or None where its row ends early."""

    lines: Ints
    columns: list[np.ndarray]
    text: str | None = None  # the rows as written, if pandas parsed them
    aside: Sequence[int] = ()  # positions of notes and repeated headers, under `every_row`


@dataclass
class Sheet:
    """An open table: its column names, what the file declares, and its rows in chunks."""

    where: str  # the file, for messages
    skip: frozenset[int] = frozenset()  # the lines that the user leaves out
    can_skip: bool = True
    names: list[str] = field(default_factory=list)
    chunks: Iterable[Chunk] = ()
    preview: Chunk | None = None  # the first rows, if their cells may be text
    count_rows: Callable[[int], int] = lambda limit: 0  # up to the limit, if that is quick
    remarks: Remarks = field(default_factory=Remarks)
    named: bool = True  # false if the file has no header
    free_form: bool = False  # laid out by people, so it may hold totals
    delimiter: str | None = None  # of a text file
    encoding: str | None = None
    encoding_hint: str = ""  # ends a message about names, if the encoding was assumed
    blank: list[str] = field(default_factory=list)  # columns with no value in the first rows
    nominal: dict[str, list[str]] = field(default_factory=dict)  # declared text, with its levels
    inputs: list[str] = field(default_factory=list)  # declared inputs
    outputs: list[str] = field(default_factory=list)  # declared targets
    own_test_from: int | None = None  # the first row of a split that the file brings
    # Set by whoever reads the chunks:
    every_row: bool = False  # also deliver blank rows, notes and repeated headers
    as_written: set[str] = field(default_factory=set)  # columns whose cells must stay text
    decimal: str | None = None  # the file's decimal mark, if that is known

    def at(self, line: int) -> str:
        return f"{self.where}, {'line' if self.delimiter else 'row'} {line}"

    def skipping(self, lines: Iterable[int]) -> str:
        """The option that leaves out these lines, beside those that are left out already."""
        ordered = np.array(sorted({*self.skip, *lines}))
        runs = np.split(ordered, np.flatnonzero(np.diff(ordered) > 1) + 1)[:50]
        parts = [f"{run[0]}-{run[-1]}" if len(run) > 2 else ",".join(map(str, run)) for run in runs]
        spans = ",".join(parts)
        return option("skip_rows", spans) if self.can_skip else f"an edit that deletes {spans}"

    def note_skipped(self, what: str, lines: Iterable[int]) -> None:
        if numbers := list(lines):
            word = plural("line" if self.delimiter else "row", len(numbers))
            self.remarks.notes.append(f"Skipped {what}: {word} {listed(numbers, 10)}.")

    def set_names(self, header: Sequence[str]) -> None:
        check_size(self.where, 0, len(header))
        self.names = column_names(header)
        for given, name in zip(map(tidy, header), self.names, strict=True):
            if given and given != name:
                self.remarks.notes.append(f"A second column named '{given}' is called '{name}'.")

    def numbered(self, first: int, columns: Sequence[Any]) -> Chunk:
        """A chunk of a format that has typed columns, and rows but no lines."""
        lines = np.arange(first, first + len(columns[0]))
        kept = ~np.isin(lines, list(self.skip)) if self.skip else slice(None)
        return Chunk(lines[kept], [as_cells(np.asarray(column)[kept]) for column in columns])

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
                + self.encoding_hint
            )
        return by_name


def check_size(where: str, rows: int, columns: int) -> None:
    if rows > MAX_ROWS or columns > MAX_COLUMNS or rows * columns > MAX_CELLS:
        limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns and {MAX_CELLS:,} cells"
        raise too_large(where, limits)


def too_large(where: str, limit: str) -> InputError:
    return InputError(f"{where} is too large: the limit is {limit}. Use a part of it.")


def chunk_rows(columns: int) -> int:
    return max(1000, 200_000 // max(1, columns))


def column_names(header: Sequence[str]) -> list[str]:
    """Distinct names: `column_3` for a blank one, `x_2` for a second `x`."""
    given = [tidy(name) or f"column_{k}" for k, name in enumerate(header, 1)]
    counts, taken, names = dict.fromkeys(given, 0), set(given), []
    for name in given:
        counts[name] += 1
        while counts[name] > 1 and f"{name}_{counts[name]}" in taken:
            counts[name] += 1
        names.append(name if counts[name] == 1 else f"{name}_{counts[name]}")
        taken.add(names[-1])
    return names
