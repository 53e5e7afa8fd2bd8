"""One column's cells, as numbers or as labels."""

import re
from collections import Counter
from dataclasses import dataclass, field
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
from rbfbench.data.read.sheet import Chunk, Sheet, option
from rbfbench.data.read.summaries import summary_labels
from rbfbench.model.columns import NA_WORDS, Labels, Values, label, tidy
from rbfbench.model.encoding import Reading

Kind = Literal["number", "text", "date", "spare"]  # a spare column is never an error
LARGEST = 1e100  # its square must still be finite
_SAMPLE = 200
_GAP_MARK = re.compile(r"-99+(\.9+|\.25)?|999+(\.9+)?")
_SWAPPED_MARKS = str.maketrans(",.", ".,")
_WITH_UNIT = re.compile(
    r"[<>~]?\s*-?\d[\d.,]*\s*(?P<unit>[^\d\s.,][^\d]{0,7}\d?)|[<>~]\s*[\d.,]+"
    r"|[A-Z]{3} -?\d+[.,][\d.,]+|-?\d[\d.,]*\s*(?:±|\+/?-)\s*\d[\d.,]*\D{0,8}"
)


@dataclass
class Column:
    """Reads a column chunk by chunk. Its kind and decimal mark are settled by the first cells that
    show them, and a later cell that does not fit is an error."""

    sheet: Sheet
    name: str
    given: Kind | None  # None to find the kind
    reading: Reading
    mark: str | None  # the decimal mark
    check_marks: bool  # whether to refuse a number such as -999, far from the others
    signs: dict[str, str] = field(default_factory=dict)  # a cell for each sign, such as %
    excused: list[tuple[str, list[int]]] = field(default_factory=list)  # labels like Total; lines
    first_word: tuple[str, list[int]] | None = None  # if the column was taken for text

    def __post_init__(self) -> None:
        self.is_spare = self.given == "spare"
        self.kind = None if self.is_spare else self.given

    def find_kind(self, cells: np.ndarray, chunk: Chunk) -> Kind | None:
        if cells.dtype != object:
            return None if np.isnan(cells).all() else "number"
        if all(map(is_bare, cells[:: 1 + len(cells) // 10])) and label(cells[0]):
            return "number"
        sample = np.delete(cells, summary_labels(cells)) if len(cells) > 2 else cells
        sample = sample[:: 1 + len(sample) // (10 * _SAMPLE)] if len(sample) else cells
        counts = {cell: n for cell, n in Counter(sample.tolist()).items() if not self.is_gap(cell)}
        words = [cell for cell in counts if not is_number(cell)]
        if not counts:
            return "text" if len(sample) < len(cells) else None
        if 2 * sum(map(is_date, words)) > len(counts):
            return "date"
        if 2 * len(words) > len(counts) and 2 * sum(map(counts.__getitem__, words)) >= sum(
            counts.values()
        ):
            self._refuse_units(words)
            self.first_word = words[0], [chunk.lines[cells.tolist().index(words[0])]]
            return "text"
        # A few repeating values like 1:10 are ratios or settings; many are durations.
        ratios = [c for c in counts if (m := CLOCK.fullmatch(label(c))) and not m[3]]
        return "text" if 0 < len(ratios) <= min(20, len(cells) / 2) else "number"

    def find_mark(self, cells: np.ndarray) -> str | None:
        """Settles the decimal mark if a cell shows it; else returns a cell that reads two ways."""
        doubtful = None
        for cell in (c for c in cells if isinstance(c, str) and ("." in c or "," in c)):
            fits = [mark for mark in ".," if number(cell, mark) is not None]
            if len(fits) == 1:
                self.mark = fits[0]
                return None
            if fits and not CLOCK.fullmatch(cell):
                doubtful = doubtful or cell
        return doubtful

    def read(self, cells: np.ndarray, chunk: Chunk) -> Values:
        if self.kind in ("number", None):
            try:
                return self._numbers(cells, chunk)
            except InputError:
                if not self.is_spare:
                    raise
                self.kind = "text"
        codes, distinct = pd.factorize(cells)
        texts = [tidy(cell if type(cell) is str else label(cell)) for cell in distinct]
        gaps = {text for text in texts if text.lower() in GAPS}
        gaps = gaps.difference(self.sheet.nominal.get(self.name, ())).union(self.reading.missing)
        return Labels.named(codes, ["" if text in gaps else text for text in texts])

    def finish(self, values: Values, lines: Ints) -> Values:
        """The checks that need the whole column, of which `lines` are left."""
        for word, at in self.excused:
            if strays := np.intersect1d(at, lines).tolist():
                raise self._stray(word, strays)
        if not isinstance(values, Labels):
            if self.check_marks and not self.is_spare:
                self._refuse_gap_mark(values, lines)
            return values
        sample = values.levels[:: 1 + len(values.levels) // _SAMPLE]
        numbers = sum(is_number(text) and ":" not in text for text in sample)
        if self.first_word and not self.is_spare and 2 * numbers > len(sample):
            raise self._stray(*self.first_word)  # the numbers started below the first chunk
        na = {text for text in values.levels if len(text) < 5 and text.lower() in NA_WORDS}
        if na := na.difference(self.sheet.nominal.get(self.name, ())):
            if all(text in na or is_number(text) or is_date(text) for text in sample):
                return Labels.named(values.codes, ["" if t in na else t for t in values.levels])
            if not self.is_spare:
                self.sheet.remarks.notes.append(
                    f"In '{self.name}', '{min(na)}' is a label like any other. If it marks a gap, "
                    f"set {option('missing', min(na))}."
                )
        return values

    def is_gap(self, cell: object) -> bool:
        """Whether it is missing among numbers."""
        text = label(cell)
        if text.lower() in NUMBER_GAPS or text in self.reading.missing:
            return True
        # None may mean zero. It is a gap in a prediction, which is flagged, or by `missing: none`.
        return (
            text.lower() == "none"
            if self.sheet.every_row
            else text == "none" and not self.check_marks
        )

    def _numbers(self, cells: np.ndarray, chunk: Chunk) -> Floats:
        dotted = cells
        if self.mark == "," and cells.dtype == object:
            dotted = np.array(
                [c.translate(_SWAPPED_MARKS) if type(c) is str else c for c in cells], object
            )
        values = np.array(pd.to_numeric(dotted, errors="coerce"), np.float64)
        if "" not in self.signs and (bare := np.abs(values) > 0).any():
            self.signs[""] = label(cells[bare.argmax()])
        if cells.dtype == object and len(rows := np.flatnonzero(np.isnan(values))):
            codes, distinct = pd.factorize(cells[rows], use_na_sentinel=False)
            spelled = [self._spelled(cell) for cell in distinct]
            for code in (code for code, value in enumerate(spelled) if value is None):
                self._check_word(distinct[code], rows[codes == code], chunk)
            values[rows] = np.array(spelled, np.float64)[codes]
        # A currency sign may be left off some cells; any other difference changes the unit.
        if len(self.signs) > 1 + ("" in self.signs and not {"%", ":", "::"} & set(self.signs)):
            first, second = (self.signs[sign] for sign in sorted(self.signs)[-2:])
            raise self._not_plain(f"both '{first}' and '{second}', whose units may differ")
        for value in self.reading.missing_numbers:
            values[values == value] = np.nan
        if (huge := np.abs(values) > LARGEST).any():
            cell, line = label(cells[huge.argmax()]), chunk.lines[int(huge.argmax())]
            raise InputError(
                f"{self.sheet.at(line)}: {cell} in the column '{self.name}' is infinite or beyond "
                f"{LARGEST:g}. Correct it, or set {option('missing', cell)}."
            )
        return values

    def _spelled(self, cell: str) -> float | None:
        """A cell that pandas does not read: a gap, a number such as $1,200, or None for a word."""
        value = np.nan if self.is_gap(cell) else number(cell, self.mark or ".")
        if value and not np.isnan(value):
            self.signs.setdefault("".join(UNIT_SIGN.findall(cell)), cell.strip())
        return value

    def _check_word(self, word: str, rows: Ints, chunk: Chunk) -> None:
        """A word among numbers passes in a note, or as the label of what proves to be a summary."""
        lines = [chunk.lines[row] for row in rows if row not in chunk.aside]
        if self.sheet.free_form and summary_labels(np.array([word], object)):
            self.excused += [] if self.is_spare or self.sheet.every_row else [(word, lines)]
        elif lines:
            has_number = any(is_number(cells[rows[0]]) for cells in chunk.columns)
            raise self._stray(word, lines, could_be_header=not has_number)

    def _refuse_units(self, words: list[str]) -> None:
        units = {word: m["unit"] for word in words if (m := _WITH_UNIT.fullmatch(word.strip()))}
        if self.is_spare or len(units) <= max(12, 0.9 * len(words)):
            return
        # Codes such as 12A and 7B have various endings, and a unit is the same throughout.
        if len(set(units.values())) == 1 or re.search(r"[\s.,°]", min(units)):
            raise self._not_plain(f"numbers with text, such as '{min(units)}'")

    def _refuse_gap_mark(self, values: Floats, lines: Ints) -> None:
        """A number such as -999 that is the only negative one, or far from the other values."""
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        marks = [end for end in ends if _GAP_MARK.fullmatch(label(end))]
        rest = values[~np.isnan(values) & ~np.isin(values, marks)] if marks else values[:0]
        for mark in marks if len(rest) else ():
            if np.abs(rest - mark).min() > np.ptp(rest) or mark < 0 <= rest.min():
                at = lines[values == mark]
                raise InputError(
                    f"{self.sheet.at(at[0])}: '{self.name}' holds {label(mark)} in {len(at):,} "
                    "row(s), far from its other values. If that marks a gap, set "
                    f"{option('missing', label(mark))}; if it is real, {option('missing', 'none')}."
                )

    def _not_plain(self, what: str) -> InputError:
        return InputError(
            f"{self.sheet.where}: the column '{self.name}' holds {what}. Leave only numbers in one "
            f"unit.{self._other_uses()}"
        )

    def _stray(self, cell: str, lines: list[int], could_be_header: bool = False) -> InputError:
        remedy = f"Correct it, or leave out its row with {self.sheet.skipping(lines)}."
        if is_number(cell):
            remedy = f"The column's decimal mark is '{self.mark or '.'}'. {remedy}"
        elif not self.sheet.every_row:
            missing = option("missing", cell.strip()[:60])
            remedy += f" If it marks a gap, set {missing}.{self._other_uses()}"
        if self.sheet.free_form and (could_be_header or not self.sheet.named):
            remedy += f" If the row holds the column names, set {option('header', lines[0])}."
        place = f"{self.sheet.at(lines[0])}: '{cell[:60]}' in the column '{self.name}'"
        return InputError(f"{place} is not a number. {remedy}")

    def _other_uses(self) -> str:
        uses = f"{option('categorical', self.name)} or {option('ignore', self.name)}"
        return "" if self.given else f" If the column holds no quantity, set {uses}."
