"""From a sheet's cells to columns of numbers or labels."""

import re
from collections.abc import Sequence
from typing import Literal

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import MISSING, is_blank, is_date, is_number, number
from rbfbench.data.read.sheet import Cells, Chunk, Sheet, option
from rbfbench.data.settings import MAX_ROWS
from rbfbench.model.columns import Labels, Values, joined, label, level
from rbfbench.model.encoding import Reading

Kind = Literal["number", "text", "date"]
MAX_CELLS = 250_000_000
LARGEST = 1e100  # its square must still be finite
_SAMPLE = 200
_COMMON_GAPS = dict.fromkeys(["", "?", "NA", "N/A", "NaN", "nan"], "nan")
_PLAIN = {mark: f"0123456789+-eE na{mark}".encode() for mark in ".,"}
_WITH_UNIT = re.compile(
    r"[<>~]?\s*-?\d[\d.,]*\s*(?P<unit>[^\d\s.,][^\d]{0,7}\d?)|[<>~]\s*[\d.,]+"
    r"|-?\d[\d.,]*\s*(?:±|\+/?-)\s*\d[\d.,]*\D{0,8}"
)
_SURELY_DOTTED = re.compile(r"-?(0\.\d+|\d+\.(\d\d?|\d{4,}))")


class Parser:
    """Reads some columns chunk by chunk. A column's kind, if not given, and its decimal mark are
    settled by the first cells that show them; a later cell that does not fit is an error."""

    def __init__(
        self,
        sheet: Sheet,
        kinds: dict[str, Kind | None],
        reading: Reading,
        decimal: str | None,
        sizes: dict[str, float] | None = None,
    ) -> None:
        """`sizes` are the largest magnitudes that the columns had in training."""
        self.sizes = sizes or {}
        self.first_words: dict[str, tuple[str, int]] = {}  # of columns taken for text, with lines
        self.sheet = sheet
        self.kinds = dict(kinds)
        self.free = {name for name, kind in kinds.items() if kind is None}
        self.marks = dict.fromkeys(kinds, decimal) if decimal else {}
        self.missing, self.missing_numbers = set(reading.missing), reading.missing_numbers
        self.positions = {name: k for k, name in enumerate(sheet.names) if name in kinds}

    def read_all(self) -> dict[str, Values]:
        parts: dict[str, list[Values]] = {name: [] for name in self.kinds}
        rows = 0
        for chunk in self.sheet.chunks:
            rows += len(chunk.lines)
            if rows > min(MAX_ROWS, MAX_CELLS // len(parts)):
                raise InputError(
                    f"{self.sheet.where} is too large: the limits are {MAX_ROWS:,} rows and "
                    f"{MAX_CELLS:,} cells. Train on a sample of it."
                )
            for name, values in self.read(chunk).items():
                parts[name].append(values)
        if not rows:
            raise InputError(f"{self.sheet.where} has no rows of data.")
        columns = {name: joined(parts.pop(name)) for name in self.kinds}
        for name, (word, line) in self.first_words.items():  # the numbers may start further down
            levels = Labels.of(columns[name]).levels
            sample = levels[:: 1 + len(levels) // _SAMPLE]
            if 2 * sum(map(is_number, sample)) > len(sample):
                raise self._stray(name, word, line)
        return columns

    def read(self, chunk: Chunk) -> dict[str, Values]:
        columns = {name: chunk.columns[k] for name, k in self.positions.items()}
        bare: dict[str, Floats | None] = {}  # parsed to tell the kind, and kept to parse but once
        for name, cells in columns.items():
            if self.kinds[name] is None:
                bare[name] = values = _plain(cells, ".")
                known = values is not None and not (
                    values[0] != values[0] and np.isnan(values).all()
                )
                self.kinds[name] = "number" if known else self._kind(name, cells, chunk.lines)
            elif chunk.aside and self.kinds[name] == "number":
                columns[name] = [
                    "" if k in chunk.aside and not is_number(cell) else cell
                    for k, cell in enumerate(cells)
                ]
        self._settle_marks(columns, chunk.lines)
        dotted = self.sheet.delimiter != ";" and "," not in self.marks.values()
        self.sheet.plain = {
            name
            for name, kind in self.kinds.items()
            if kind == "number" and self.marks.get(name, "." if dotted else None) == "."
        }
        return {
            name: self._numbers(name, cells, chunk.lines, bare.get(name))
            if self.kinds[name] in ("number", None)
            else self._labels(cells)
            for name, cells in columns.items()
        }

    def _is_gap(self, cell: str) -> bool:
        return is_blank(cell) or cell.strip() in self.missing

    def _kind(self, name: str, cells: Cells, lines: Sequence[int]) -> Kind | None:
        if isinstance(cells, np.ndarray):
            return "number"
        distinct = [cell for cell in dict.fromkeys(cells) if not self._is_gap(cell)]
        if not (distinct := distinct[:: 1 + len(distinct) // _SAMPLE]):
            return None
        words = {cell for cell in distinct if not is_number(cell)}
        if 2 * sum(map(is_date, words)) > len(distinct):
            return "date"
        if len(words) <= len(distinct) / 2 or (
            len(distinct) < _SAMPLE // 2
            and 2 * sum(cell in words for cell in cells) < sum(not self._is_gap(c) for c in cells)
        ):
            return "number"
        units = {word: m["unit"] for word in words if (m := _WITH_UNIT.fullmatch(word.strip()))}
        measured = list(units)
        # Codes such as 12A and 7B have various endings, and a unit is the same throughout.
        if len(measured) > max(12, 0.9 * len(words)) and (
            len(set(units.values())) == 1 or re.search(r"[\s.,°]", min(measured))
        ):
            raise InputError(
                f"{self.sheet.where}: the column '{name}' holds numbers with text, such as "
                f"'{min(measured)}'. Leave only the numbers, or list the column under "
                f"{option('ignore')} or {option('categorical')}."
            )
        self.first_words[name] = next(p for p in zip(cells, lines, strict=True) if p[0] in words)
        return "text"

    def _settle_marks(self, columns: dict[str, Cells], lines: Sequence[int]) -> None:
        """`1,234` is read as its column's other cells are, or else as the other columns are."""
        doubtful: dict[str, str] = {}
        for name, cells in columns.items():
            if name in self.marks or self.kinds[name] != "number" or isinstance(cells, np.ndarray):
                continue
            if "." not in (text := "".join(cells)) and "," not in text:
                continue
            if "," not in text and _SURELY_DOTTED.fullmatch(cells[0]):
                self.marks[name] = "."
                continue
            votes = {".": 0, ",": 0}
            for cell in (cell for cell in dict.fromkeys(cells) if "." in cell or "," in cell):
                fits = [mark for mark in votes if number(cell, mark) is not None]
                if len(fits) == 1:
                    votes[fits[0]] += 1
                elif fits:
                    doubtful.setdefault(name, cell)
                if sum(votes.values()) >= 3:
                    break
            if any(votes.values()):
                self.marks[name] = max(votes, key=votes.__getitem__)
        shown = set(self.marks.values())
        for name, cell in doubtful.items():
            if name in self.marks:
                continue
            if len(shown) == 1:
                self.marks[name] = mark = min(shown)
                if mark not in cell:
                    note = f"In '{name}', {cell.strip()} is read as {label(number(cell, mark))}."
                    self.sheet.remarks.notes.append(note)
            elif "." in cell and not self._may_be_thousands(name, columns[name]):
                self.marks[name] = "."
            else:
                raise InputError(
                    f"{self.sheet.at(lines[list(columns[name]).index(cell)])}: '{cell}' in the "
                    f"column '{name}' could be {label(number(cell, '.'))} or "
                    f"{label(number(cell, ','))}. Give the decimal mark as {option('decimal')}."
                )

    def _may_be_thousands(self, name: str, cells: Cells) -> bool:
        """Whether a column of numbers like 1.234 gives reason to doubt that they are decimals."""
        if self.sheet.delimiter in (";", ","):
            return self.sheet.delimiter == ";"
        if name in self.sizes:
            return max(abs(number(cell, ",") or 0) for cell in cells) <= 3 * self.sizes[name]
        # A program that writes three decimals would write 582.000.
        written = (cell.strip() for cell in cells if not self._is_gap(cell))
        return any(re.fullmatch(r"-?[1-9]\d{1,2}", cell) for cell in written)

    def _numbers(
        self, name: str, cells: Cells, lines: Sequence[int], dotted: Floats | None
    ) -> Floats:
        mark = self.marks.get(name, ".")
        values = dotted if dotted is not None and mark == "." else _plain(cells, mark)
        if values is None:
            known = {}
            for cell in dict.fromkeys(cells):
                known[cell] = np.nan if self._is_gap(cell) else number(cell, mark)
                if known[cell] is None:
                    raise self._stray(name, cell, lines[list(cells).index(cell)])
            self._check_percents(name, known)
            values = np.array([known[cell] for cell in cells])
        for value in self.missing_numbers:
            values[values == value] = np.nan
        if (huge := (np.abs(values) > LARGEST).nonzero()[0]).size:
            raise InputError(
                f"{self.sheet.at(lines[huge[0]])}: {cells[huge[0]]} in the column '{name}' is "
                f"infinite or beyond {LARGEST:g}. Correct it, or list it as {option('missing')}."
            )
        return values

    def _check_percents(self, name: str, numbers: dict[str, float | None]) -> None:
        if not any("%" in cell for cell in numbers):
            return
        warning = f"'{name}' has numbers with and without %: 45% is read as 0.45, but 45 as 45."
        bare = any(abs(value or 0) > 1 for cell, value in numbers.items() if "%" not in cell)
        if bare and warning not in self.sheet.remarks.warnings:
            self.sheet.remarks.warnings.append(warning)

    def _stray(self, name: str, cell: str, line: int) -> InputError:
        remedy = "Correct or empty the cell."
        if is_number(cell):
            remedy = f"The column's decimal mark is '{self.marks.get(name, '.')}'. {remedy}"
        elif name in self.free:
            remedy = (
                f"Correct it, list it as {option('missing')}, or list the column under "
                f"{option('categorical')} or {option('ignore')}."
            )
        if not self.sheet.named:
            remedy += f" If that row holds the column names, set {option('header')} to {line}."
        place = f"{self.sheet.at(line)}: '{cell[:60]}' in the column '{name}'"
        return InputError(f"{place} is not a number. {remedy}")

    def _labels(self, cells: Cells) -> Labels:
        texts = [label(cell) for cell in cells] if isinstance(cells, np.ndarray) else cells
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        rows = np.fromiter(map(codes.__getitem__, texts), np.int64, len(texts))
        return Labels.named(rows, [self._label(text) for text in codes])

    def _label(self, cell: str) -> str:
        text = level(cell)
        gap = text.lower() in MISSING or not self.missing.isdisjoint((text, cell.strip()))
        return "" if gap else text


def _plain(cells: Cells, mark: str) -> Floats | None:
    """The fast path: None unless every cell is a bare number or a common gap."""
    if isinstance(cells, np.ndarray):
        return cells.astype(np.float64)
    for attempt in (cells, map(_COMMON_GAPS.get, cells, cells)):
        texts = list(attempt)
        if "".join(texts).encode().translate(None, _PLAIN[mark]):
            continue
        if mark == ",":
            texts = [text.replace(",", ".") for text in texts]
        try:
            return np.fromiter(map(float, texts), np.float64, len(texts))
        except ValueError:
            continue
    return None
