"""From a sheet's cells to columns of numbers or labels."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Literal

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import (
    CLOCK,
    GAPS,
    NUMBER_GAPS,
    UNIT_SIGN,
    is_bare,
    is_date,
    is_number,
    number,
)
from rbfbench.data.read.sheet import MAX_CELLS, Cells, Chunk, Sheet, check_size, option
from rbfbench.data.read.summaries import summary_labels, summary_rows
from rbfbench.data.settings import MAX_ROWS
from rbfbench.model.columns import NA_WORDS, Labels, Values, joined, label, tidy
from rbfbench.model.encoding import Reading

Kind = Literal["number", "text", "date", "spare"]  # a spare column is never an error
LARGEST = 1e100  # its square must still be finite
_SAMPLE = 200
_GAP_MARKS = re.compile(r"-99+(\.9+|\.25)?|999+(\.9+)?")
_WITH_UNIT = re.compile(
    r"[<>~]?\s*-?\d[\d.,]*\s*(?P<unit>[^\d\s.,][^\d]{0,7}\d?)|[<>~]\s*[\d.,]+"
    r"|[A-Z]{3} -?\d+[.,][\d.,]+|-?\d[\d.,]*\s*(?:±|\+/?-)\s*\d[\d.,]*\D{0,8}"
)


class Parser:
    """Types a sheet's columns, chunk by chunk.

    A column's kind and decimal mark are settled by the first cells that show them. A later cell
    that does not fit is an error.

    Parameters
    ----------
    kinds
        The columns to read, each with its kind, or None to find it.
    sizes
        The largest magnitudes that numeric columns had in training.
    check_marks
        Whether `read_all` refuses a number such as -999 that lies far from the others.
    """

    def __init__(
        self,
        sheet: Sheet,
        kinds: dict[str, Kind | None],
        reading: Reading,
        decimal: str | None,
        sizes: dict[str, float] | None = None,
        check_marks: bool = True,
    ) -> None:
        self.sheet, self.sizes, self.check_marks = sheet, sizes or {}, check_marks
        self.wanted = list(kinds)
        self.spare = {name for name in sheet.names if kinds.get(name, "spare") == "spare"}
        self.kinds = {name: None if name in self.spare else kinds[name] for name in sheet.names}
        self.free = {name for name, kind in self.kinds.items() if kind is None}
        self.marks = dict.fromkeys(sheet.names, decimal) if decimal else {}
        self.missing, self.missing_numbers = set(reading.missing), reading.missing_numbers
        self.signs: dict[str, dict[str, str]] = {}  # by column, a cell for each sign such as %
        self.rows = 0
        self.called: dict[int, tuple[str, str]] = {}  # by row, a label such as Total and its column
        self.labels_among_numbers: list[tuple[str, str, list[int]]] = []  # column, label, lines
        self.first_words: dict[str, tuple[str, int]] = {}  # of columns taken for text, with lines
        self.short: dict[int, list[int]] = {}  # the lines of short rows, by their number of cells

    def read_all(self) -> dict[str, Values]:
        """The whole columns, without the rows that sum up others."""
        sheet, width = self.sheet, len(self.wanted)
        check_size(sheet.where, sheet.count_rows(min(MAX_ROWS, MAX_CELLS // width)), width)
        parts: dict[str, list[Values]] = {name: [] for name in self.wanted}
        numbered = []
        for chunk in sheet.chunks:
            check_size(sheet.where, self.rows + len(chunk.lines), width)
            numbered.append(chunk.lines)
            for name, values in self.read(chunk).items():
                parts[name].append(values)
        if not self.rows:
            raise InputError(f"{sheet.where} has no rows of data.")
        self._check_short(finished=True)
        columns = {name: joined(parts.pop(name)) for name in self.wanted}
        lines = np.concatenate(
            [np.arange(n.start, n.stop) if isinstance(n, range) else n for n in numbered]
        ).astype(np.int64)
        if sheet.free_form:
            used = {name: values for name, values in columns.items() if name not in self.spare}
            summaries = summary_rows(sheet, used, self.called, lines)
            for name, cell, at in self.labels_among_numbers:
                if strays := np.setdiff1d(at, lines[summaries]).tolist():
                    raise self._stray(name, cell, strays)
            if summaries.any():
                sheet.note_skipped("totals or statistics of other rows", lines[summaries].tolist())
                columns = {
                    name: v[~summaries].pruned() if isinstance(v, Labels) else v[~summaries]
                    for name, v in columns.items()
                }
                lines = lines[~summaries]
        return {name: self._finished(name, values, lines) for name, values in columns.items()}

    def read(self, chunk: Chunk) -> dict[str, Values]:
        """The chunk's part of each wanted column."""
        sheet = self.sheet
        cells = dict(zip(sheet.names, map(_as_array, chunk.columns), strict=True))
        for name in (name for name, kind in self.kinds.items() if kind is None):
            self.kinds[name] = self._kind(name, cells[name], chunk.lines)
        for line, count in chunk.short:
            self.short.setdefault(count, []).append(line)
        self._check_short(finished=False)
        self._settle_marks(cells, chunk.lines)
        if sheet.free_form and not sheet.every_row:
            for name, column in cells.items():
                for row in summary_labels(column) if column.dtype == object else ():
                    self.called[self.rows + row] = name, column[row]
        self.rows += len(chunk.lines)
        self._delegate_numbers()
        return {name: self._values(name, cells[name], chunk) for name in self.wanted}

    def _delegate_numbers(self) -> None:
        """Tell the sheet which columns pandas may parse from now on, and with which mark."""
        sheet, marks = self.sheet, set(self.marks.values())
        if marks == {","} and sheet.delimiter != ",":
            sheet.decimal = ","
        else:
            sheet.decimal = "." if "." in marks or sheet.delimiter != ";" else None
        sheet.as_written = {
            name
            for name in self.wanted
            if self.kinds[name] != "number" or self.marks.get(name, sheet.decimal) != sheet.decimal
        }

    def _values(self, name: str, cells: np.ndarray, chunk: Chunk) -> Values:
        if self.kinds[name] in ("number", None):
            try:
                return self._numbers(name, cells, chunk)
            except InputError:
                if name not in self.spare:
                    raise
                self.kinds[name] = "text"
        codes, distinct = pd.factorize(cells)
        declared = self.sheet.nominal.get(name, ())
        texts = [tidy(cell if type(cell) is str else label(cell)) for cell in distinct]
        gaps = (t in self.missing or (t.lower() in GAPS and t not in declared) for t in texts)
        return Labels.named(codes, ["" if gap else t for t, gap in zip(texts, gaps, strict=True)])

    def _is_gap(self, cell: object) -> bool:
        """Among numbers. `None` may mean zero, so only a prediction, which is flagged, takes it."""
        text = label(cell)
        if text.lower() == "none" and (
            self.sheet.every_row or (text == "none" and not self.check_marks)
        ):
            return True
        return text.lower() in NUMBER_GAPS or text in self.missing

    def _kind(self, name: str, cells: np.ndarray, lines: Sequence[int]) -> Kind | None:
        if cells.dtype != object:
            return None if np.isnan(cells).all() else "number"
        if all(map(is_bare, cells[:: 1 + len(cells) // 10])) and label(cells[0]):
            return "number"
        distinct = pd.unique(cells)
        distinct = [c for c in distinct[:: 1 + len(distinct) // _SAMPLE] if not self._is_gap(c)]
        words = {cell for cell in distinct if not is_number(cell)}
        if not distinct:
            return None
        if 2 * sum(map(is_date, words)) > len(distinct):
            return "date"
        if 2 * len(words) > len(distinct) and not self._mostly_numbers(cells, words):
            self._refuse_units(name, words)
            self.first_words[name] = next(
                p for p in zip(cells, lines, strict=True) if p[0] in words
            )
            return "text"
        # A few repeating values like 1:10 are ratios or settings; many are durations.
        ratios = [c for c in distinct if (m := CLOCK.fullmatch(label(c))) and not m[3]]
        return "text" if 0 < len(ratios) <= min(20, len(cells) / 2) else "number"

    def _mostly_numbers(self, cells: np.ndarray, words: set[str]) -> bool:
        """Counting rows, not distinct values, and passing over labels such as Total."""
        if len(words) > _SAMPLE // 4:
            return False
        cells = np.delete(cells, summary_labels(cells))
        counts = Counter(cells.tolist())
        return sum(n if is_number(c) else -n for c, n in counts.items() if not self._is_gap(c)) > 0

    def _refuse_units(self, name: str, words: set[str]) -> None:
        units = {word: m["unit"] for word in words if (m := _WITH_UNIT.fullmatch(word.strip()))}
        # Codes such as 12A and 7B have various endings, and a unit is the same throughout.
        if name in self.spare or len(units) <= max(12, 0.9 * len(words)):
            return
        if len(set(units.values())) == 1 or re.search(r"[\s.,°]", min(units)):
            raise InputError(
                f"{self.sheet.where}: the column '{name}' holds numbers with text, such as "
                f"'{min(units)}'. Leave only the numbers, or set {_other_uses(name)}."
            )

    @property
    def omitted(self) -> list[str]:
        """The columns that short rows lack."""
        return self.sheet.names[min(self.short) :] if self.short else []

    def _check_short(self, finished: bool) -> None:
        """A row may lack text at its end. If it lacks a number, any of its cells may be lost."""
        for name in self.omitted:
            unknown = finished and self.kinds[name] is None and name not in self.spare
            if not unknown and self.kinds[name] != "number":
                continue
            position = self.sheet.names.index(name)
            lines = sorted(chain(*(at for count, at in self.short.items() if count <= position)))
            remedy = f"leave out such rows with {self.sheet.skipping(lines)}"
            if unknown:
                remedy = f"set {option('ignore', name)} if that is the empty column"
            raise InputError(
                f"{self.sheet.at(lines[0])} does not have {len(self.sheet.names)} cells, so it is "
                f"not clear which one is missing. Write NA in its place, or {remedy}."
            )

    def _settle_marks(self, columns: dict[str, np.ndarray], lines: Sequence[int]) -> None:
        """`1,234` is read as its column's other cells are, or else as the other columns are."""
        doubtful: dict[str, str] = {}
        for name, cells in columns.items():
            if name in self.marks or self.kinds[name] != "number" or cells.dtype != object:
                continue
            for cell in (c for c in cells if isinstance(c, str) and ("." in c or "," in c)):
                fits = [mark for mark in ".," if number(cell, mark) is not None]
                if len(fits) == 1:
                    self.marks[name] = fits[0]
                    break
                if fits and not CLOCK.fullmatch(cell):
                    doubtful.setdefault(name, cell)
        shown = set(self.marks.values())
        for name, cell in doubtful.items():
            if name in self.marks or name in self.spare:
                continue
            if len(shown) == 1:
                self.marks[name] = mark = min(shown)
                if mark not in cell:
                    note = f"In '{name}', {cell.strip()} is read as {label(number(cell, mark))}."
                    self.sheet.remarks.notes.append(note)
            elif "." in cell and not self._may_be_thousands(name, list(map(label, columns[name]))):
                self.marks[name] = "."
            else:
                raise InputError(
                    f"{self.sheet.at(lines[list(columns[name]).index(cell)])}: '{cell}' in the "
                    f"column '{name}' could be {label(number(cell, '.'))} or "
                    f"{label(number(cell, ','))}. Give the decimal mark as {option('decimal')}."
                )

    def _may_be_thousands(self, name: str, cells: list[str]) -> bool:
        """Whether a column of numbers like 1.234 gives reason to doubt that they are decimals."""
        if self.sheet.delimiter in (";", ","):
            return self.sheet.delimiter == ";"
        if name in self.sizes:
            return max(abs(number(cell, ",") or 0) for cell in cells) <= 3 * self.sizes[name]
        # A program that writes three decimals would write 582.000.
        return any(re.fullmatch(r"-?[1-9]\d{1,2}", c) and not self._is_gap(c) for c in cells)

    def _numbers(self, name: str, cells: np.ndarray, chunk: Chunk) -> Floats:
        mark, signs = self.marks.get(name, "."), self.signs.setdefault(name, {})
        plain = cells
        if mark == "," and cells.dtype == object:
            swap = str.maketrans(",.", ".,")
            plain = np.array(
                [c.translate(swap) if isinstance(c, str) else c for c in cells], object
            )
        values = np.array(pd.to_numeric(plain, errors="coerce"), np.float64)
        if "" not in signs and (bare := np.abs(values) > 0).any():
            signs[""] = label(cells[bare.argmax()])
        rows = np.flatnonzero(np.isnan(values)) if cells.dtype == object else np.arange(0)
        codes, spelled = (
            pd.factorize(cells[rows], use_na_sentinel=False) if len(rows) else (rows, ())
        )
        for code, cell in enumerate(spelled := list(spelled)):
            spelled[code] = value = np.nan if self._is_gap(cell) else number(cell, mark)
            if value is None:
                self._check_word(name, cell, rows[codes == code], chunk)
            elif abs(value) > 0:
                signs.setdefault("".join(UNIT_SIGN.findall(cell)), cell.strip())
        values[rows] = np.array(spelled, np.float64)[codes]
        if len(signs) > 1:
            self._check_signs(name, signs)
        for value in self.missing_numbers:
            values[values == value] = np.nan
        if (huge := np.abs(values) > LARGEST).any():
            cell, line = label(cells[huge.argmax()]), chunk.lines[int(huge.argmax())]
            raise InputError(
                f"{self.sheet.at(line)}: {cell} in the column '{name}' is "
                f"infinite or beyond {LARGEST:g}. Correct it, or set {option('missing', cell)}."
            )
        return values

    def _check_word(self, name: str, cell: str, rows: Ints, chunk: Chunk) -> None:
        """A word among numbers passes in a note, or as a label such as Total, checked later."""
        lines = [chunk.lines[row] for row in rows if row not in chunk.aside]
        if self.sheet.free_form and summary_labels(np.array([cell], object)):
            if name not in self.spare and not self.sheet.every_row:
                self.labels_among_numbers.append((name, cell, lines))
        elif lines:
            no_number = not any(is_number(cells[rows[0]]) for cells in chunk.columns)
            raise self._stray(name, cell, lines, could_be_header=no_number)

    def _check_signs(self, name: str, signs: dict[str, str]) -> None:
        """A currency sign may be left off some cells; any other difference changes the unit."""
        marked = set(signs) - {""}
        if len(marked) > 1 or marked <= {"%", ":", "::"}:
            first, second = (signs[sign] for sign in sorted(signs)[-2:])
            raise InputError(
                f"{self.sheet.where}: the column '{name}' holds both '{first}' and '{second}', "
                f"whose units may differ. Write them alike, or set {_other_uses(name)}."
            )

    def _stray(
        self, name: str, cell: str, lines: list[int], could_be_header: bool = False
    ) -> InputError:
        remedy = f"Correct it, or leave out its row with {self.sheet.skipping(lines)}."
        if is_number(cell):
            remedy = f"The column's decimal mark is '{self.marks.get(name, '.')}'. {remedy}"
        elif not self.sheet.every_row:
            remedy += f" If it marks a gap, set {option('missing', cell.strip()[:60])}."
            if name in self.free:
                remedy += f" If the column holds no quantity, set {_other_uses(name)}."
        if self.sheet.free_form and (could_be_header or not self.sheet.named):
            remedy += f" If the row holds the column names, set {option('header', lines[0])}."
        place = f"{self.sheet.at(lines[0])}: '{cell[:60]}' in the column '{name}'"
        return InputError(f"{place} is not a number. {remedy}")

    def _finished(self, name: str, values: Values, lines: Ints) -> Values:
        """The checks that need the whole column."""
        if not isinstance(values, Labels):
            if self.check_marks and name not in self.spare:
                self._refuse_gap_mark(name, values, lines)
            return values
        sample = values.levels[:: 1 + len(values.levels) // _SAMPLE]
        numbers = sum(is_number(text) and ":" not in text for text in sample)
        if name in self.first_words and name not in self.spare and 2 * numbers > len(sample):
            word, line = self.first_words[name]  # the numbers started below the first chunk
            raise self._stray(name, word, [line])
        na = {t for t in values.levels if len(t) < 5 and t.lower() in NA_WORDS}
        if na := na.difference(self.sheet.nominal.get(name, ())):
            if all(text in na or is_number(text) or is_date(text) for text in sample):
                return Labels.named(values.codes, ["" if t in na else t for t in values.levels])
            if name not in self.spare:
                self.sheet.remarks.notes.append(
                    f"In '{name}', '{min(na)}' is a label like any other. If it marks a gap, set "
                    f"{option('missing', min(na))}."
                )
        return values

    def _refuse_gap_mark(self, name: str, values: Floats, lines: Ints) -> None:
        """A number such as -999 that is the only negative one, or far from the other values."""
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        if not (marks := [end for end in ends if _GAP_MARKS.fullmatch(label(end))]):
            return
        rest = values[~np.isnan(values) & ~np.isin(values, marks)]
        for mark in marks if len(rest) else ():
            if np.abs(rest - mark).min() > np.ptp(rest) or mark < 0 <= rest.min():
                at = lines[values == mark]
                raise InputError(
                    f"{self.sheet.at(at[0])}: '{name}' holds {label(mark)} in {len(at):,} row(s), "
                    f"far from its other values. If that marks a gap, set "
                    f"{option('missing', label(mark))}; if it is real, {option('missing', 'none')}."
                )


def _as_array(cells: Cells) -> np.ndarray:
    is_numeric = isinstance(cells, np.ndarray) and cells.dtype.kind in "iuf"
    return np.asarray(cells, None if is_numeric else object)


def _other_uses(name: str) -> str:
    return f"{option('categorical', name)} or {option('ignore', name)}"
