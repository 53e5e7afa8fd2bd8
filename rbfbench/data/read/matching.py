"""Reading a second file the way that the training file was read."""

from collections.abc import Iterable

from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.core.wording import listed
from rbfbench.data.dataset_settings import option
from rbfbench.data.read.parsing import Kind, Parser
from rbfbench.data.read.sheet import Chunk, Sheet
from rbfbench.model.columns import Values, filled_down, joined
from rbfbench.model.encoding import Category, Number, Reading


class Matched:
    """A sheet's columns under the names, and of the kinds, that they had in training.

    `sizes` has each column's largest magnitude there, or None for text.
    """

    def __init__(
        self,
        sheet: Sheet,
        sizes: dict[str, float | None],
        reading: Reading,
        decimal: str | None,
        check_marks: bool = False,
    ) -> None:
        self.found = _match(sheet, list(sizes))
        numbers = {self.found[name]: size for name, size in sizes.items() if size is not None}
        kinds: dict[str, Kind | None] = {
            column: "number" if column in numbers else "text" for column in self.found.values()
        }
        self.parser = Parser(sheet, kinds, reading, decimal, numbers, check_marks)
        self.fill_down = [name for name in reading.fill_down if name in sizes]
        self.above: dict[str, Values] = {}

    def read(self, chunk: Chunk) -> dict[str, Values]:
        return self._renamed(self.parser.read(chunk))

    def read_all(self) -> dict[str, Values]:
        return self._renamed(self.parser.read_all())

    def _renamed(self, parsed: dict[str, Values]) -> dict[str, Values]:
        columns = {name: parsed[found] for name, found in self.found.items()}
        for name in self.fill_down:
            above = self.above.get(name, columns[name][:1])
            columns[name] = filled_down(joined([above, columns[name]]))[1:]
            self.above[name] = columns[name][-1:]
        return columns


def sizes_of(columns: Iterable[Number | Category]) -> dict[str, float | None]:
    """The `sizes` of a model's columns."""
    return {
        c.name: max(abs(c.low), abs(c.high)) if isinstance(c, Number) else None for c in columns
    }


def _match(sheet: Sheet, names: list[str]) -> dict[str, str]:
    """By name; by position only if the file has no header and exactly the columns needed."""
    found = {name: column for name in names if (column := sheet.find(name))}
    if len(set(found.values())) == len(names):
        return found
    if not sheet.named and len(sheet.names) == len(names):
        sheet.remarks.warnings.append(
            f"{sheet.where} has no header, so its columns were taken to be, in order: "
            f"{', '.join(names)}."
        )
        return dict(zip(names, sheet.names, strict=True))
    lacking = [name for name in names if name not in found] or names
    absent = listed((f"'{name}'" for name in lacking), 10)
    if not sheet.named:
        remedy = f"no header was found: add one, or give its line as {option('header')}"
    elif spare := [name for name in sheet.names if name not in found.values()]:
        remedy = f"add or rename a column ({suggest(lacking[0], spare[:50])})"
    else:
        remedy = "add what is missing"
    raise InputError(f"{sheet.where} lacks {absent}; {remedy}.{sheet.encoding_hint}")
