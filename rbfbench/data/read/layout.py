"""Where the table starts among a file's first rows: below titles, the header and units."""

import re
from collections import Counter
from collections.abc import Callable, Collection
from itertools import zip_longest
from typing import Any

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.identifiers import counts_rows, names_rows
from rbfbench.data.read.body import Body
from rbfbench.data.read.cells import BLANK, VALUE, WORD, is_bare, is_filled, number, pattern
from rbfbench.data.read.sheet import Row, Sheet, check_size, option
from rbfbench.model.columns import label, tidy

HEAD_ROWS, _HEAD_COLUMNS = 100, 200  # what is studied to find the layout
_SYMBOL = (
    r"(?:[kcmnug]?(?:m[23]?|g|s|l|pa|n|v|a|w|j|hz|wh|mol)|bar|psi|k|deg ?[cf]?|rad|rpm|ppm|db|sec"
    r"|min|h|hrs?|hours|d|days|years|yrs?|ft|in|lbs?|hp|mph|cc|usd|eur|[$€£]|percent|celsius|kelvin"
    r"|(?:kilo|mega|giga|centi|milli|micro)?(?:pascal|newton|met(?:er|re)|gram|volt|watt)s?)"
)
_UNIT = re.compile(
    rf"[\[(].*[\])]|.{{0,6}}[/%°^µμ²³].{{0,8}}|units?:?|{_SYMBOL}(?:[ .·*]{_SYMBOL})*",
    re.IGNORECASE,
)


def lay_out(
    sheet: Sheet, rows: list[Row], header: bool | int | None, wanted: Collection[str]
) -> Body:
    """Name the sheet's columns from its first rows, which start at the header if that is given."""
    if not (rows := [row for row in rows if is_filled(row[1])][:HEAD_ROWS]):
        raise InputError(f"{sheet.where} is empty.")
    if type(header) is int and rows[0][0] != header:
        raise InputError(f"{sheet.at(header)} is empty or skipped; correct {option('header')}.")
    check_size(sheet.where, 0, max(len(cells) - cells.count("") for _, cells in rows))
    head = _Head(sheet, rows)
    if header is None:
        at = head.find_header(wanted)
    else:
        at = 0 if type(header) is int else head.first_wide if header else None
    top = head.first_wide if at is None else at
    sheet.note_skipped("what is above the table", head.lines[:top])
    start = top if at is None else at + 1
    while at is not None and start < len(rows) and head.holds_units(start):
        start += 1
    if start == len(rows):
        raise InputError(f"{sheet.where} has a header but no rows of data.")
    sheet.named, sheet.free_form = at is not None, True
    titles = [] if at is None else head.titles(at, start)
    if at is None:
        sheet.remarks.notes.append("Found no header: the columns are column_1, column_2 and so on.")
    data = [cells for _, cells in rows[start:] if not head.is_note(cells)]
    titles += [""] * (0 if titles else head.width)
    filled = [any(is_filled(cells[k : k + 1]) for cells in data) for k in range(len(titles))]
    used = [k for k, title in enumerate(titles) if title.strip() or filled[k]] or [0]
    sheet.set_names([titles[k] for k in used])
    sheet.blank = [name for name, k in zip(sheet.names, used, strict=True) if not filled[k]]
    # Words that are not clearly units could be a failed sample, so `Body` treats them as a note.
    units = [i for i in range(top + 1, start) if head.looks_like_units(i)]
    sheet.note_skipped("units", [head.lines[i] for i in units])
    first = head.lines[top] if at is None else head.lines[max([at, *units])] + 1
    headers = [cells for _, cells in rows[top:start] if WORD in pattern(cells)]
    return Body(sheet, used, first, headers, head.is_note)


class _Head:
    """The first rows that are not empty, each seen as a pattern of blanks, values and words."""

    def __init__(self, sheet: Sheet, rows: list[Row]) -> None:
        self.sheet, self.lines = sheet, [line for line, _ in rows]
        self.rows = [cells for _, cells in rows]
        self.patterns = [pattern(cells[:_HEAD_COLUMNS]) for cells in self.rows]
        indices = range(len(rows))
        lower = [i for i in indices if VALUE in self.patterns[i]]
        if 2 * len(lower) < len(rows):
            lower = [i for i in indices if self.patterns[i].strip() != WORD] or list(indices)
        lower = lower[len(lower) // 2 :]  # these are taken to be data
        lengths = Counter(len(self.rows[i]) for i in lower)
        self.width = max(lengths, key=lambda length: (lengths[length], length))
        self.typical = Counter(self.patterns[i] for i in lower).most_common(1)[0][0]
        columns = list(zip_longest(*(self.patterns[i] for i in lower)))[: self.width]
        self.numeric = [k for k, seen in enumerate(columns) if seen.count(VALUE) > seen.count(WORD)]
        self.textual = {k for k, seen in enumerate(columns) if WORD in seen}
        texts = sorted(self.textual.difference(self.numeric))
        labels = {k: [cells[k] for cells in self.rows if k < len(cells)] for k in texts}
        self.categories = [k for k, cells in labels.items() if len(set(cells)) <= 0.7 * len(cells)]
        within = {p: "".join(p[k : k + 1] for k in self.numeric) for p in set(self.patterns)}
        self.values = [within[p].count(VALUE) for p in self.patterns]
        self.words = [within[p].count(WORD) for p in self.patterns]
        self.filled = [len(p) - p.count(BLANK) for p in self.patterns]
        self.full = max(self.filled[i] for i in lower)
        self.wide = [filled > self.full / 2 for filled in self.filled]
        self.is_data = [
            values > words for values, words in zip(self.values, self.words, strict=True)
        ]
        whole = (self.is_data[i] and len(self.rows[i]) >= self.width for i in indices)
        self.first_wide = next((i for i, row in enumerate(whole) if row or self.wide[i]), 0)

    def is_note(self, cells: list[Any]) -> bool:
        """A comment, or text without any value that is too little to be a sample."""
        if cells[0] in ("#", "%") and self.sheet.delimiter == " ":
            return True
        if self.width == 1 or any(map(is_bare, cells)):
            return False
        if VALUE in (seen := pattern(cells)) or WORD not in seen:
            return False
        if self.sheet.every_row and sum(seen[k : k + 1] == WORD for k in self.numeric) > 1:
            return True  # it is flagged, so it need not stop the predictions
        prose = re.search(r"^[#%*]|\s|:$", cells[seen.index(WORD)].strip())
        if (prose and len(cells) < self.width) or (
            self.sheet.delimiter == " " and len(cells) > self.width
        ):
            return True
        return bool(self.numeric) and seen.count(WORD) <= (self.full / 2 if prose else 1)

    def find_header(self, wanted: Collection[str]) -> int | None:
        start = self._data_start()
        worded = [i for i in range(start) if self.wide[i] and self.words[i] > self.values[i]]
        if names := {name.casefold() for name in wanted if pattern([name]) != VALUE}:
            for i in worded[::-1] or [self.first_wide]:
                if names <= {tidy(text).casefold() for text in self._texts(i)}:
                    return i
        worded = worded[:1] + [i for i in worded[1:] if not self._has_known_labels(i)]
        if not worded:
            return self._first_row_if_names()
        block = [worded.pop()]  # the rows of words next to the data
        while worded and (
            self.lines[worded[-1]] == self.lines[block[0]] - 1
            or (self.full > 2 and all(map(self._are_plainly_units, block)))
        ):
            block.insert(0, worded.pop())
        block = [i for i in block if not self.looks_like_units(i)] or block[:1]
        block = [i for i in block if not re.search(r"^[#%].|:$", self._start(i))] or block[-1:]
        signs: list[Callable[[int], object]] = [
            lambda i: len(self._texts(i)) <= self.width,
            lambda i: (
                BLANK not in [self.patterns[i][k : k + 1] or BLANK for k in self.numeric if k]
            ),
        ]
        for sign in signs:
            block = list(filter(sign, block)) or block
        if len(block) > 1 and self.full > 1:
            choices = [f"{option('header', self.lines[i])} for {self._shown(i)}" for i in block]
            raise InputError(
                f"{self.sheet.at(self.lines[block[0]])} or {self.lines[block[1]]} could hold the "
                f"column names. Set {', or '.join(choices[:5])}."
            )
        return block[-1]

    def titles(self, at: int, start: int) -> list[str]:
        """The names in the row `at`, one for each cell of the rows from `start` on."""
        titles = self._texts(at)
        pairs = list(
            zip_longest(titles, self._texts(at + 1) if start > at + 1 else [], fillvalue="")
        )
        below = ["" if _UNIT.fullmatch(low) or pattern([low]) != WORD else low for _, low in pairs]
        if any(name and not upper for (upper, _), name in zip(pairs[1:], below[1:], strict=True)):
            # Headings stand over a row of names and units.
            titles = [name or upper for (upper, _), name in zip(pairs, below, strict=True)]
        data = [cells for cells in self.rows[start:] if not self.is_note(cells)]
        if self.sheet.delimiter and all(is_filled(cells[len(titles) :]) for cells in data):
            if self.width != len(titles) + 1 or not self._are_row_names(titles[0], data):
                raise self._mismatch(at)
            self.sheet.remarks.notes.append("The header is one name short, as over R's row names.")
            self.sheet.nominal["column_1"] = []
            return ["", *titles]
        if self.sheet.delimiter == " " and len(titles) > max(map(len, data)):
            raise self._mismatch(at)
        return titles

    def holds_units(self, i: int) -> bool:
        """One word in a row without numbers is a stray word, unless it is a known unit."""
        known = self.looks_like_units(i)
        if self.values[i] > (self.words[i] > 1 and known) or self._has_known_labels(i):
            return False  # one value may be a unit, written [1]
        in_numeric = [label(self.rows[i][k]) for k in self.numeric if k < len(self.rows[i])]
        return self.words[i] > 1 or (self.words[i] == 1 and any(map(_UNIT.fullmatch, in_numeric)))

    def looks_like_units(self, i: int) -> bool:
        texts = [text for text in self._texts(i) if pattern([text]) != BLANK]
        return 2 * sum(bool(_UNIT.fullmatch(text)) for text in texts) >= len(texts)

    def _are_plainly_units(self, i: int) -> bool:
        """Single letters, such as m, V and A, are as likely to be names."""
        return self.looks_like_units(i) and max(map(len, self._texts(i))) > 1

    def _recurring(self, i: int) -> list[bool]:
        """For each of the row's words in a column of categories, whether a later row has it."""
        return [
            any(row[k : k + 1] == [self.rows[i][k]] for row in self.rows[i + 1 :])
            for k in self.categories
            if self.patterns[i][k : k + 1] == WORD
        ]

    def _has_known_labels(self, i: int) -> bool:
        """Then the row is a sample, even if it has words in place of numbers."""
        return bool(recurs := self._recurring(i)) and all(recurs)

    def _texts(self, i: int) -> list[str]:
        """The row's cells, without a comment sign or a label such as `Data:` before them."""
        first, *rest = map(label, self.rows[i])
        sign = first in ("#", "%") and self.sheet.delimiter == " "
        if rest and (sign or (first.endswith(":") and len(rest) == self.width)):
            return rest
        comment = r"^[#%]+ *(?!of )" if self.sheet.delimiter == " " else r"^[#%] +(?!of )"
        return [re.sub(comment, "", first), *rest]

    def _start(self, i: int) -> str:
        """The row's first cell; between spaces, with a lone comment sign joined to the next."""
        first = label(self.rows[i][0])
        is_sign = first in ("#", "%") and self.sheet.delimiter == " "
        return " ".join(self.rows[i][:2]) if is_sign else first

    def _shown(self, i: int) -> str:
        return "'" + ", ".join(self._texts(i))[:40] + "'"

    def _data_start(self) -> int:
        """The first typical row right below words, or else the first of three rows of data."""
        data = [is_data and wide for is_data, wide in zip(self.is_data, self.wide, strict=True)]
        # Lines such as "Samples, 24, 24" have a word where the table has none.
        clean = [
            is_data and all(k in self.textual for k, sort in enumerate(seen) if sort == WORD)
            for is_data, seen in zip(data, self.patterns, strict=True)
        ]
        for rows in (clean, data):
            for i, seen in enumerate(self.patterns):
                headed = i and self.wide[i - 1] and not self.values[i - 1] and seen == self.typical
                if all(rows[i : i + 3]) or (headed and rows[i] and all(data[i + 2 : i + 4])):
                    return i
        return 0

    def _first_row_if_names(self) -> int | None:
        """With no words above numbers, the table may be all text, or its names may be numbers."""
        at = self.first_wide
        first, rest = self.rows[at], self.rows[at + 1 :]
        if self.words[at] > self.values[at]:
            return at
        recurs = self._recurring(at)
        if not self.numeric:  # a name is rarely one of its column's categories
            is_names = 2 * sum(recurs) <= len(recurs)
            doubtful = not is_names and not all(recurs)
        else:  # such as wavelengths, or the 0, 1, 2, ... of pandas
            axis = _axis(first) if rest and not any(map(_axis, rest)) else []
            whole = any(all(label(cell).isdecimal() for cell in row) for row in rest)
            is_names = bool(axis) and (self.words[at] > 0 or (axis[:2] == [0, 1] and not whole))
            doubtful = not is_names and (len(axis) > 4 or (bool(recurs) and not any(recurs)))
        if doubtful:
            raise InputError(
                f"{self.sheet.at(self.lines[at])} could hold column names or data. Set "
                f"{option('header', self.lines[at])} or {option('header', 'false')}."
            )
        if not is_names and at and self.lines[at - 1] == self.lines[at] - 1:
            above = self._texts(at - 1)  # several words are more likely names than a title
            is_comment = self._start(at - 1).startswith(("#", "%")) or not self.sheet.delimiter
            if len(above) > 1 and set(pattern(above)) == {WORD} and not is_comment:
                raise self._mismatch(at - 1)
        return at if is_names else None

    def _are_row_names(self, first_title: str, data: list[list[str]]) -> bool:
        firsts = [cells[0].strip() for cells in data]
        if len(set(firsts)) < max(2, len(firsts)) or names_rows(first_title):
            return False
        if self.sheet.quotes_first_column or VALUE not in pattern(firsts):
            return True
        return all(map(str.isdecimal, firsts)) and counts_rows(np.array(firsts, float))

    def _mismatch(self, at: int) -> InputError:
        start = max(at + 1, self._data_start())
        return InputError(
            f"{self.sheet.at(self.lines[at])} has {len(self._texts(at))} column names but "
            f"{self.width} cells follow in each row. Correct the names, and quote those that hold "
            "the delimiter, or numbers that do. To read the rows without names, use "
            f"{self.sheet.skipping(range(1, self.lines[min(start, len(self.lines) - 1)]))} and "
            f"{option('header', 'false')}."
        )


def _axis(cells: list[Any]) -> list[float]:
    """The row's numbers, if there are at least three and they advance in even steps."""
    numbers = [x for cell in cells[:20] if (x := number(label(cell), ".")) is not None]
    steps = np.diff(numbers)
    return numbers if len(steps) > 1 and np.ptp(steps) < 0.1 * abs(steps[0]) else []
