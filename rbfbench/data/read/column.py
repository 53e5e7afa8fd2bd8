"""One column's cells, as numbers or as labels."""

import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted
from rbfbench.data.dataset_settings import option
from rbfbench.data.read.cells import (
    MISSING,
    MISSING_NUMBERS,
    UNIT_SIGN,
    are_bare,
    is_number,
    number,
)
from rbfbench.data.read.sheet import Sheet
from rbfbench.data.read.summaries import statistics_named
from rbfbench.model.columns import NA_WORDS, Labels, label, tidy
from rbfbench.model.dates import is_date
from rbfbench.model.encoding import Reading

Kind = Literal["number", "text", "date", "spare"]  # a spare one is unused, so never an error
LARGEST = 1e100  # its square must still be finite
_SAMPLE = 1000
_SENTINEL = re.compile(r"-99+(\.9+|\.25)?|999+(\.9+)?")
_SWAPPED = str.maketrans(",.", ".,")
_WITH_UNIT = re.compile(
    r"[<>~]?\s*-?\d[\d.,]*\s*(?P<unit>[^\d\s.,][^\d]{0,7}\d?)|[<>~]\s*[\d.,]+"
    r"|[A-Z]{3} -?\d+[.,][\d.,]+|-?\d[\d.,]*\s*(?:±|\+/?-)\s*\d[\d.,]*\D{0,8}"
)


@dataclass
class ColumnReader:
    """A column's cells in `parts`: arrays of parsed numbers, or of cells as written."""

    sheet: Sheet
    name: str
    parts: tuple[np.ndarray, ...]
    lines: Ints
    given: Kind | None  # None to find the kind
    reading: Reading
    check_marks: bool  # whether to refuse a number such as -999, far from the others
    mark: str = "."  # the decimal mark
    strays: dict[int, str] = field(default_factory=dict)  # words among numbers, by line
    signs: dict[str, str] = field(default_factory=dict)  # a cell for each sign, such as %

    def __post_init__(self) -> None:
        self.written = [part for part in self.parts if part.dtype == object]
        self.kind = self.given if self.given not in (None, "spare") else self._find_kind()

    def _find_kind(self) -> Kind | None:
        """The kind of most cells, apart from missing ones and labels such as Total."""
        if any(part.dtype != object and not np.isnan(part).all() for part in self.parts):
            return "number"
        if not self.written or are_bare(self.written[0][:: 1 + len(self.written[0]) // 20]):
            return "number" if self.written else None
        cells = np.concatenate([part[part != ""] for part in self.written])
        sample = Counter(cells[:: 1 + len(cells) // _SAMPLE].tolist())
        texts = {label(cell): n for cell, n in sample.items() if not self._is_missing(label(cell))}
        counts = Counter({text: n for text, n in texts.items() if not statistics_named(text)})
        words = [text for text in counts if not is_number(text)]
        if 2 * sum(map(is_date, words)) > len(counts):
            return "date"
        most = 2 * len(words) > len(counts) and 2 * sum(counts[w] for w in words) >= counts.total()
        # A few repeating values like 1:10 are ratios or settings; many are durations.
        ratios = sum(text.count(":") == 1 and is_number(text) for text in counts)
        if most or (words and self.given) or 0 < ratios <= min(20, counts.total() / 2):
            return "text"
        return "number" if counts else "text" if texts else None

    def _is_missing(self, text: str) -> bool:
        # None may mean zero, so it is missing only in a prediction, or under `missing: none`.
        is_none = (
            not self.check_marks and (text.lower() if self.sheet.every_row else text) == "none"
        )
        return is_none or text.lower() in MISSING_NUMBERS or text in self.reading.missing

    def labels(self) -> Labels:
        codes, distinct = pd.factorize(np.concatenate(self.parts))
        texts = [tidy(label(cell)) for cell in distinct]
        marks = {text for text in texts if text.lower() in MISSING}
        marks = marks.difference(self.sheet.nominal.get(self.name, ())).union(self.reading.missing)
        return Labels.named(codes, ["" if text in marks else text for text in texts])

    def numbers(self, mark: str | None) -> Floats:
        """Words become NaN, and are kept in `strays`."""
        self.mark, parts, first = mark or ".", [], 0
        for cells in self.parts:
            lines = self.lines[first : (first := first + len(cells))]
            parts.append(self._parsed(cells, lines) if self.written else cells)
        values = np.concatenate(parts, dtype=np.float64)
        for value in self.reading.missing_numbers:
            values[values == value] = np.nan
        return values

    def _parsed(self, cells: np.ndarray, lines: Ints) -> Floats:
        """pandas reads the plain numbers, which leaves blanks, words and numbers such as $1,200."""
        swap = self.mark == "," and cells.dtype == object
        dotted = [c.translate(_SWAPPED) if type(c) is str else c for c in cells] if swap else cells
        values = np.array(pd.to_numeric(dotted, errors="coerce"), np.float64)
        if (plain := np.abs(values) > 0).any():
            self.signs.setdefault("", label(cells[plain.argmax()]))
        for row in np.flatnonzero(np.isnan(values) & (cells != "") & pd.notna(cells)):
            if self._is_missing(text := label(cells[row])):
                continue
            if (value := number(text, self.mark)) is None:
                self.strays[int(lines[row])] = text
            elif value:
                self.signs.setdefault("".join(UNIT_SIGN.findall(text)), text)
            values[row] = value
        return values

    def check_numbers(self, values: Floats, lines: Ints) -> None:
        """Refuses what cannot be trained on among the `values`, which are those of the `lines`."""
        at = self.sheet.at
        if self.strays and (strays := np.intersect1d(list(self.strays), lines).tolist()):
            word = self.strays[strays[0]]
            raise self._stray(word, [line for line in strays if self.strays[line] == word])
        # A currency sign may be left off some cells; any other difference changes the unit.
        if len(self.signs) > 1 + ("" in self.signs and not {"%", ":", "::"} & set(self.signs)):
            first, second = (self.signs[sign] for sign in sorted(self.signs)[-2:])
            raise self._not_plain(f"both '{first}' and '{second}', whose units may differ")
        ends = [np.fmin.reduce(values, initial=0), np.fmax.reduce(values, initial=0)]
        if abs(huge := max(ends, key=abs)) > LARGEST:
            raise InputError(
                f"{at(lines[values == huge][0])}: {huge} in the column '{self.name}' is infinite "
                f"or beyond {LARGEST:g}. Correct it, or set {option('missing', huge)}."
            )
        marks = [end for end in ends if self.check_marks and _SENTINEL.fullmatch(label(end))]
        rest = values[~np.isnan(values) & ~np.isin(values, marks)] if marks else values[:0]
        for mark in marks if len(rest) else ():
            if np.abs(rest - mark).min() > np.ptp(rest) or mark < 0 <= rest.min():
                found = lines[values == mark]
                raise InputError(
                    f"{at(found[0])}: '{self.name}' holds {label(mark)} in "
                    f"{counted(len(found), 'row')}, far from its other values. If that marks a "
                    f"missing value, set {option('missing', label(mark))}; if it is real, "
                    f"{option('missing', 'none')}."
                )

    def checked_labels(self, values: Labels) -> Labels:
        """Refuses quantities such as 53MPa. `NA` is missing unless there are other words."""
        sample = values.levels[:: 1 + len(values.levels) // 200]
        units = {text: m["unit"] for text in sample if (m := _WITH_UNIT.fullmatch(text))}
        # Codes such as 12A and 7B have various endings, and a unit is the same throughout.
        alike = len({*units.values()}) == 1 or re.search(r"[\s.,°]", min(units, default=""))
        if (
            alike
            and len(units) > max(12, 0.9 * len(sample))
            and not self.given
            and self.kind == "text"
        ):
            raise self._not_plain(f"numbers with text, such as '{min(units)}'")
        na = {text for text in values.levels if text.lower() in NA_WORDS}
        na -= {*self.sheet.nominal.get(self.name, ())}
        if na and all(text in na or is_number(text) or is_date(text) for text in sample):
            return Labels.named(values.codes, ["" if t in na else t for t in values.levels])
        if na and self.given != "spare":
            self.sheet.remarks.notes.append(
                f"In '{self.name}', '{min(na)}' is a label like any other. If it marks a missing "
                f"value, set {option('missing', min(na))}."
            )
        return values

    def _not_plain(self, what: str) -> InputError:
        return InputError(
            f"{self.sheet.where}: the column '{self.name}' holds {what}. Leave only numbers in one "
            f"unit.{self._other_uses()}"
        )

    def _stray(self, word: str, lines: list[int]) -> InputError:
        remedy = f"Correct it, or leave out its row with {self.sheet.skipping(lines)}."
        if is_number(word):
            remedy = f"The column's decimal mark is '{self.mark}'. {remedy}"
        elif not self.sheet.every_row:
            remedy += f" If it marks a missing value, set {option('missing', word[:60])}."
            remedy += self._other_uses()
        if self.sheet.free_form and len(lines) == 1 and not is_number(word):
            remedy += f" If the row holds the column names, set {option('header', lines[0])}."
        place = f"{self.sheet.at(lines[0])}: '{word[:60]}' in the column '{self.name}'"
        return InputError(f"{place} is not a number. {remedy}")

    def _other_uses(self) -> str:
        uses = f"{option('categorical', self.name)} or {option('ignore', self.name)}"
        return "" if self.given else f" If the column holds no quantity, set {uses}."
