"""One column's cells, as numbers or as labels."""

import re
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import (
    GAPS,
    NUMBER_GAPS,
    UNIT_SIGN,
    are_bare,
    is_date,
    is_number,
    number,
)
from rbfbench.data.read.sheet import Sheet, option
from rbfbench.data.read.summaries import statistics_named
from rbfbench.model.columns import NA_WORDS, Labels, Values, label, tidy
from rbfbench.model.encoding import Reading

Kind = Literal["number", "text", "date", "spare"]  # a spare column is never an error
LARGEST = 1e100  # its square must still be finite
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
    strays: dict[int, str] = field(default_factory=dict)  # words among numbers, by line
    lacking: list[int] = field(default_factory=list)  # the lines that end before this column

    def __post_init__(self) -> None:
        self.is_spare = self.given == "spare"
        self.kind = None if self.is_spare else self.given

    def learn(self, cells: np.ndarray) -> str | None:
        """Settles what these cells show. Returns one that reads two ways, if none shows the mark."""
        self.kind = self.kind or self._kind_of(cells)
        doubtful = None
        if self.kind == "number" and not self.mark and cells.dtype == object:
            for text in (c for c in cells if type(c) is str and ("." in c or "," in c)):
                if len(fits := [m for m in ".," if number(text, m) is not None]) == 1:
                    self.mark = fits[0]
                    return None
                doubtful = doubtful or (text if fits and ":" not in text else None)
        return doubtful

    def _kind_of(self, cells: np.ndarray) -> Kind | None:
        """That of most cells, apart from gaps and labels such as Total."""
        if cells.dtype != object:
            return None if np.isnan(cells).all() else "number"
        if are_bare(cells[:1000]):
            return "number"
        texts = [text for text in map(label, cells) if not self.is_gap(text)][:2000]
        texts = [text for text in texts if not statistics_named(text)] or texts
        words = {text for text in set(texts) if not is_number(text)}
        if 2 * sum(map(is_date, words)) > len(set(texts)):
            return "date"
        most = 2 * len(words) > len(set(texts)) and 2 * sum(t in words for t in texts) >= len(texts)
        # A few repeating values like 1:10 are ratios or settings; many are durations.
        ratios = {text for text in texts if text.count(":") == 1 and text not in words}
        if most or (words and self.is_spare) or 0 < len(ratios) <= min(20, len(texts) / 2):
            return "text"
        return "number" if texts else None

    def is_gap(self, text: str) -> bool:
        """Whether it is missing among numbers."""
        if text.lower() in NUMBER_GAPS or text in self.reading.missing:
            return True
        # None may mean zero. It is a gap in a prediction, which is flagged, or by `missing: none`.
        return not self.check_marks and (text.lower() if self.sheet.every_row else text) == "none"

    def read(self, cells: np.ndarray, lines: Ints) -> Values:
        if self.kind in ("number", None):
            return self._numbers(cells, lines)
        codes, distinct = pd.factorize(cells)
        texts = [tidy(label(text)) for text in distinct]
        gaps = {text for text in texts if text.lower() in GAPS}
        gaps = gaps.difference(self.sheet.nominal.get(self.name, ())).union(self.reading.missing)
        return Labels.named(codes, ["" if text in gaps else text for text in texts])

    def _numbers(self, cells: np.ndarray, lines: Ints) -> Floats:
        dotted = cells
        if cells.dtype == object:
            if self.mark == ",":
                dotted = [c.translate(_SWAPPED_MARKS) if type(c) is str else c for c in cells]
            dotted = pd.to_numeric(dotted, errors="coerce")
        values = np.array(dotted, np.float64)
        if "" not in self.signs and (bare := np.abs(values) > 0).any():
            self.signs[""] = label(cells[bare.argmax()])
        if cells.dtype == object and len(rows := np.flatnonzero(np.isnan(values))):
            texts = list(map(label, cells[rows]))
            spelled = {text: self._spelled(text) for text in dict.fromkeys(texts)}
            values[rows] = np.array([spelled[text] for text in texts], np.float64)
            found = zip(lines[rows].tolist(), texts, strict=True)
            self.strays |= {line: text for line, text in found if spelled[text] is None}
        for value in self.reading.missing_numbers:
            values[values == value] = np.nan
        if not self.is_spare and (huge := np.abs(values) > LARGEST).any():
            text, line = label(cells[huge.argmax()]), lines[huge.argmax()]
            raise InputError(
                f"{self.sheet.at(line)}: {text} in the column '{self.name}' is infinite or beyond "
                f"{LARGEST:g}. Correct it, or set {option('missing', text)}."
            )
        return values

    def _spelled(self, text: str) -> float | None:
        """A cell that pandas does not read: a gap, a number such as $1,200, or None for a word."""
        value = np.nan if self.is_gap(text) else number(text, self.mark or ".")
        if value and not np.isnan(value):
            self.signs.setdefault("".join(UNIT_SIGN.findall(text)), text)
        return value

    def check_numbers(self, excused: set[int]) -> None:
        """Refuses mixed units, and words among numbers except on the `excused` lines."""
        strays, self.strays = {k: v for k, v in self.strays.items() if k not in excused}, {}
        if strays:
            word = strays[min(strays)]
            raise self._stray(word, [line for line in strays if strays[line] == word])
        # A currency sign may be left off some cells; any other difference changes the unit.
        if len(self.signs) > 1 + ("" in self.signs and not {"%", ":", "::"} & set(self.signs)):
            first, second = (self.signs[sign] for sign in sorted(self.signs)[-2:])
            raise self._not_plain(f"both '{first}' and '{second}', whose units may differ")

    def check_gap_marks(self, values: Floats, lines: Ints) -> None:
        """Refuses a number such as -999 that is the only negative one, or far from the others."""
        ends = np.fmin.reduce(values), np.fmax.reduce(values)
        marks = [end for end in ends if abs(end) >= 99 and _GAP_MARK.fullmatch(label(end))]
        rest = values[~np.isnan(values) & ~np.isin(values, marks)] if marks else values[:0]
        for mark in marks if len(rest) else ():
            if np.abs(rest - mark).min() > np.ptp(rest) or mark < 0 <= rest.min():
                at = lines[values == mark]
                raise InputError(
                    f"{self.sheet.at(at[0])}: '{self.name}' holds {label(mark)} in {len(at):,} "
                    "row(s), far from its other values. If that marks a gap, set "
                    f"{option('missing', label(mark))}; if it is real, {option('missing', 'none')}."
                )

    def checked_labels(self, values: Labels, lines: Ints) -> Labels:
        """Refuses labels that are really quantities. `NA` is a gap unless there are other words."""
        sample = values.levels[:: 1 + len(values.levels) // 200]
        words = [text for text in sample if not is_number(text) or ":" in text]
        if self.given is None and self.kind == "text":
            if 0 < 2 * len(words) < len(sample):  # the numbers started below the first rows
                raise self._stray(words[0], lines[np.asarray(values) == words[0]].tolist())
            units = {word: m["unit"] for word in words if (m := _WITH_UNIT.fullmatch(word))}
            # Codes such as 12A and 7B have various endings, and a unit is the same throughout.
            alike = len({*units.values()}) == 1 or re.search(r"[\s.,°]", min(units, default=""))
            if alike and len(units) > max(12, 0.9 * len(words)):
                raise self._not_plain(f"numbers with text, such as '{min(units)}'")
        na = {text for text in values.levels if text.lower() in NA_WORDS}
        na -= {*self.sheet.nominal.get(self.name, ())}
        if na and all(text in na or is_number(text) or is_date(text) for text in words):
            return Labels.named(values.codes, ["" if t in na else t for t in values.levels])
        if na and not self.is_spare:
            self.sheet.remarks.notes.append(
                f"In '{self.name}', '{min(na)}' is a label like any other. If it marks a gap, set "
                f"{option('missing', min(na))}."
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
            remedy = f"The column's decimal mark is '{self.mark or '.'}'. {remedy}"
        elif not self.sheet.every_row:
            remedy += f" If it marks a gap, set {option('missing', word[:60])}.{self._other_uses()}"
        if self.sheet.free_form and len(lines) == 1 and not is_number(word):
            remedy += f" If the row holds the column names, set {option('header', lines[0])}."
        place = f"{self.sheet.at(lines[0])}: '{word[:60]}' in the column '{self.name}'"
        return InputError(f"{place} is not a number. {remedy}")

    def _other_uses(self) -> str:
        uses = f"{option('categorical', self.name)} or {option('ignore', self.name)}"
        return "" if self.given else f" If the column holds no quantity, set {uses}."
