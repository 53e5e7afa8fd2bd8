"""Which of a file's first rows holds the column names."""

import re
from collections.abc import Collection
from itertools import zip_longest
from statistics import multimode

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.dataset_settings import option
from rbfbench.data.identifiers import counts_rows, names_rows
from rbfbench.data.read.cells import (
    BLANK,
    VALUE,
    WORD,
    are_bare,
    is_filled,
    is_rule,
    number,
    pattern,
)
from rbfbench.data.read.rows import Body
from rbfbench.data.read.sheet import Row, Sheet, check_size
from rbfbench.model.columns import label, tidy

HEAD_ROWS, _HEAD_COLUMNS = 100, 200  # what is studied to find the header
_SYMBOL = (
    r"(?:[kcmnug]?(?:m[23]?|g|s|l|pa|n|v|a|w|j|hz|wh|mol)|bar|psi|k|deg ?[cf]?|rad|rpm|ppm|db|sec"
    r"|min|h|hrs?|hours|d|days|years|yrs?|ft|in|lbs?|hp|mph|cc|usd|eur|[$€£]|percent|celsius|kelvin"
    r"|(?:kilo|mega|giga|centi|milli|micro)?(?:pascal|newton|met(?:er|re)|gram|volt|watt)s?)"
)
_UNIT = re.compile(
    rf"(?i)[\[(].*[\])]|.{{0,6}}[/%°^µμ²³].{{0,8}}|units?:?|{_SYMBOL}(?:[ .·*]{_SYMBOL})*"
)


class Head:
    """A file's first rows that are not empty, each seen as a pattern of blanks, values and words.

    The later half of them is taken to be data, and shows which columns are numeric. `quotes_labels`
    says that rows start with a quoted cell and end with a bare one, as R writes them.
    """

    def __init__(self, sheet: Sheet, rows: list[Row], quotes_labels: bool = False) -> None:
        rows = [row for row in rows if is_filled(row[1]) and not is_rule(row[1])][:HEAD_ROWS]
        if not rows:
            raise InputError(f"{sheet.where} is empty.")
        self.sheet, self.quotes_labels = sheet, quotes_labels
        self.lines, self.rows = [line for line, _ in rows], [cells for _, cells in rows]
        check_size(sheet.where, 0, max(len(cells) - cells.count("") for cells in self.rows))
        span = min(_HEAD_COLUMNS, max(map(len, self.rows)))
        kinds = np.array([list(pattern(cells[:span]).ljust(span)) for cells in self.rows])
        self.values, self.words, filled = kinds == VALUE, kinds == WORD, (kinds != BLANK).sum(1)
        data = self.values.any(1)
        if data.mean() < 0.5:  # a table of text, in which a lone word is still a title
            data |= filled > min(1, filled.max() - 1)
        later = np.flatnonzero(data)[data.sum() // 2 :]
        self.width = max(multimode(len(self.rows[i]) for i in later))
        self.numeric = self.values[later].sum(0) > self.words[later].sum(0)
        self.textual = self.words[later].any(0)
        self.wide = filled > filled[later].max() / 2  # false for a title
        # Each row's values and words, counted in the numeric columns only.
        self.n_values, self.n_words = ((m & self.numeric).sum(1) for m in (self.values, self.words))
        whole = (self.n_values > self.n_words) & [len(cells) >= self.width for cells in self.rows]
        self.top = int((self.wide | whole).argmax())  # the first row that is no title

    def body(self, header: bool | int | None, wanted: Collection[str]) -> Body:
        """Name the sheet's columns. If `header` is a line number, the rows start there."""
        sheet, lines = self.sheet, self.lines
        if type(header) is int and lines[0] != header:
            raise InputError(f"{sheet.at(header)} is empty or skipped; correct {option('header')}.")
        given = {True: self.top, False: None}[header] if isinstance(header, bool) else 0
        at = self._find(wanted) if header is None else given
        sheet.named, sheet.free_form = at is not None, True
        top, start = (self.top, self.top) if at is None else (at, at + 1)
        while sheet.named and start < len(lines) and self._continues_header(start):
            start += 1
        # Words that are not clearly units could be a failed sample, so they are treated as a note.
        units = [i for i in range(top + 1, start) if self._holds_units(i)]
        last = max([top, *units])
        breaks = "".join(self.rows[last]).count("\n") if sheet.delimiter else 0  # in quoted names
        first = lines[top] if at is None else lines[last] + breaks + 1
        numeric = np.flatnonzero(self.numeric).tolist()
        headers = [cells for cells in self.rows[top:start] if not are_bare(cells)]
        body = Body(sheet, first, list(range(self.width)), numeric, headers)
        if not (data := [cells for cells in self.rows[start:] if not body.is_note(cells)]):
            raise InputError(f"{sheet.where} has a header but no rows of data.")
        sheet.note_skipped("what is above the table", lines[:top])
        sheet.note_skipped("units", [lines[i] for i in units])
        if at is None:
            sheet.remarks.notes.append("Found no header: the columns are column_1 and so on.")
        names = [""] * self.width if at is None else self._names(at, start, data)
        filled = [any(is_filled(cells[k : k + 1]) for cells in data) for k in range(len(names))]
        body.used = [k for k, name in enumerate(names) if name or filled[k]] or [0]
        sheet.set_names([names[k] for k in body.used])
        sheet.blank = [n for n, k in zip(sheet.names, body.used, strict=True) if not filled[k]]
        return body

    def _find(self, wanted: Collection[str]) -> int | None:
        """The header is the one row of words that fits the table, above three samples in a row."""
        is_sample = (self.n_values > 0) & ~(self.words & ~self.textual).any(1)
        data = is_sample & self.wide
        run = data[:-2] & data[1:-1] & data[2:]
        is_worded = self.wide & (self.n_words > self.n_values)
        worded = np.flatnonzero(is_worded[: (run if run.any() else data).argmax()]).tolist()
        names = {name.casefold() for name in wanted if pattern([name]) != VALUE}
        rows = [i for i in worded if self.rows.index(self.rows[i]) == i]  # not repeated headers
        for i in rows[::-1] or [self.top]:
            if names and names <= {tidy(text).casefold() for text in self._texts(i)}:
                return i
        if not (rows := [i for i in rows if i == self.top or {*self._recurring(i)} != {True}]):
            return self._top_if_names()
        rows = [i for i in rows if not self._holds_units(i)] or rows[:1]
        # An empty line, or one that is neither words nor a sample, ends a title.
        block = self.lines - np.cumsum(is_worded | is_sample)
        rows = [i for i in rows if block[i] == block[rows[-1]]]
        if len(fitting := list(filter(self._fits, rows))) > 1 and self.width > 1:
            shown = {self.lines[i]: ", ".join(self._texts(i))[:40] for i in fitting[:5]}
            choices = [f"{option('header', line)} for '{text}'" for line, text in shown.items()]
            raise InputError(
                f"{self.sheet.at(min(shown))} or {self.lines[fitting[1]]} could hold the column "
                f"names. Set {', or '.join(choices)}."
            )
        return (fitting or rows)[-1]

    def _fits(self, i: int) -> bool:
        """Whether the row is no comment, names each numeric column and has no further cells."""
        unnamed = (self.numeric & ~self.words[i] & ~self.values[i])[1:].any()
        is_comment = re.search(r"^[#%].|:$", label(self.rows[i][0]))
        return not (unnamed or is_comment or len(self.rows[i]) > self.width)

    def _top_if_names(self) -> int | None:
        """With no words above numbers, the table may be all text, or its names may be numbers."""
        at, recurs = self.top, self._recurring(self.top)
        if not self.numeric.any():  # a name is rarely one of its column's categories
            is_names = 2 * sum(recurs) <= len(recurs)
            doubtful = not is_names and not all(recurs)
        else:  # such as wavelengths, or the 0, 1, 2, ... of pandas
            first, *rest = ([label(cell) for cell in row[:20]] for row in self.rows[at:])
            axis = _axis(first) if rest and not any(map(_axis, rest)) else []
            counts = axis[:2] == [0, 1] and not any("".join(row).isdecimal() for row in rest)
            is_names = bool(axis) and (self.n_words[at] > 0 or counts)
            doubtful = not is_names and (len(axis) > 4 or {*recurs} == {False})
        if doubtful:
            raise InputError(
                f"{self.sheet.at(self.lines[at])} could hold column names or data. Set "
                f"{option('header', self.lines[at])} or {option('header', 'false')}."
            )
        if not is_names and at and self.lines[at - 1] == self.lines[at] - 1:
            above = list(map(label, self.rows[at - 1]))  # several words are names, not a title
            if len(above) > 1 and {*pattern(above)} == {WORD} and above[0][0] not in "#%":
                return at - 1
        return at if is_names else None

    def _continues_header(self, i: int) -> bool:
        """Whether a row holds units, or several words in place of all its numbers."""
        allowed = int(self.n_words[i] > 1 and self._holds_units(i))  # a unit may be written (1)
        if self.n_values[i] > allowed or {*self._recurring(i)} == {True}:
            return False
        words = [self.rows[i][k].strip() for k in np.flatnonzero(self.words[i] & self.numeric)]
        return len(words) > 1 or any(map(_UNIT.fullmatch, words))

    def _holds_units(self, i: int) -> bool:
        texts = [text for text in self._texts(i) if pattern([text]) != BLANK]
        return 2 * sum(bool(_UNIT.fullmatch(text)) for text in texts) >= len(texts)

    def _recurring(self, i: int) -> list[bool]:
        """For each of the row's words in a column of categories, whether a later row has it."""
        positions = np.flatnonzero(self.words[i] & self.textual & ~self.numeric)
        columns = ([row[k] for row in self.rows[i:] if k < len(row)] for k in positions)
        return [c[0] in c[1:] for c in columns if len(set(c)) <= 0.7 * len(c)]

    def _texts(self, i: int) -> list[str]:
        """The row's cells, without a comment sign or a label such as `Data:` before them."""
        first, *rest = map(label, self.rows[i])
        if first.endswith(":") and len(rest) == self.width:
            return rest
        sign = r"^[#%]+ *(?!of )" if self.sheet.delimiter == " " else r"^[#%] +(?!of )"
        return [re.sub(sign, "", first), *rest]

    def _names(self, at: int, start: int, data: list[list[str]]) -> list[str]:
        """The names in the row `at`, one for each cell of the `data`, which begin at `start`."""
        sheet, names = self.sheet, self._texts(at)
        below = self._texts(at + 1) if start > at + 1 else []
        below = [t if pattern([t]) == WORD and not _UNIT.fullmatch(t) else "" for t in below]
        pairs = list(zip_longest(names, below, fillvalue=""))
        if any(lower and not upper for upper, lower in pairs[1:]):  # headings over names and units
            names = [lower or upper for upper, lower in pairs]
        too_few = sheet.delimiter and all(is_filled(cells[len(names) :]) for cells in data)
        if too_few and self.width == len(names) + 1 and self._are_row_names(names[0], data):
            sheet.remarks.notes.append("The header is one name short, as over R's row names.")
            sheet.nominal["column_1"] = []
            return ["", *names]
        if too_few or (sheet.delimiter == " " and len(names) > max(map(len, data))):
            raise InputError(
                f"{sheet.at(self.lines[at])} has {len(names)} column names but {self.width} cells "
                "follow in each row. Correct the names, and quote those that hold the delimiter, "
                "or numbers that do. To read the rows without names, use "
                f"{sheet.skipping(range(1, self.lines[start]))} and {option('header', 'false')}."
            )
        return names

    def _are_row_names(self, first_name: str, data: list[list[str]]) -> bool:
        firsts = [cells[0].strip() for cells in data]
        if len(set(firsts)) < max(2, len(firsts)) or names_rows(first_name):
            return False
        counts = all(map(str.isdecimal, firsts)) and counts_rows(np.array(firsts, float))
        return counts or self.quotes_labels or VALUE not in pattern(firsts)


def _axis(cells: list[str]) -> list[float]:
    """The row's numbers, if there are at least three and they advance in even steps."""
    numbers = [x for cell in cells if (x := number(cell, ".")) is not None]
    steps = np.diff(numbers)
    return numbers if len(steps) > 1 and np.ptp(steps) < 0.1 * abs(steps[0]) else []
