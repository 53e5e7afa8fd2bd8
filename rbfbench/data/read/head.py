"""What a file's first rows are: titles, names, units or data."""

import re
from collections.abc import Collection
from itertools import pairwise, zip_longest

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import are_bare, is_blank, is_number, sketch
from rbfbench.data.read.sheet import Row, Sheet, option
from rbfbench.model.columns import tidy

_SYMBOL = (
    r"(?:[kcmnug]?(?:m[23]?|g|s|l|pa|n|v|a|w|j|hz|wh|mol)|bar|psi|k|deg ?[cf]?|rad|rpm|ppm|db|sec"
    r"|min|h|hrs?|hours|d|days|years|yrs?|ft|in|lbs?|hp|mph|cc|usd|eur|[$€£]|percent|celsius|kelvin"
    r"|(?:kilo|mega|giga|centi|milli|micro)?(?:pascal|newton|met(?:er|re)|gram|volt|watt)s?)"
)
_UNIT = re.compile(
    rf"[\[(].*[\])]|.{{0,6}}[/%°^µμ²³].{{0,8}}|units?:?|{_SYMBOL}(?:[ .·*]{_SYMBOL})*",
    re.IGNORECASE,
)


def _casefolded(wanted: Collection[str]) -> set[str]:
    return {name.casefold() for name in wanted if not is_number(name)}


class Head:
    """The first rows, with each cell seen as blank, a value (number or date) or a word."""

    def __init__(self, head: list[Row]) -> None:
        self.lines = [line for line, _ in head]
        self.rows = [cells for _, cells in head]
        lengths = [len(cells) for cells in self.rows[len(head) // 2 :]]
        self.width = max(sorted(set(lengths), reverse=True), key=lengths.count)
        self.bare = [are_bare(cells) for cells in self.rows]
        seen = [
            "1" * min(200, len(cells)) if bare else "".join(map(sketch, cells[:200]))
            for cells, bare in zip(self.rows, self.bare, strict=True)
        ]
        self.filled = [len(kinds) - kinds.count(" ") for kinds in seen]
        self.full = max(self.filled[len(head) // 2 :])
        columns = list(zip_longest(*seen[len(head) // 2 :]))[: self.width]
        self.numeric = [k for k, kinds in enumerate(columns) if kinds.count("1") > kinds.count("a")]
        within = {s: "".join(s[k : k + 1] for k in self.numeric) for s in set(seen)}
        self.values = [within[kinds].count("1") for kinds in seen]
        self.words = [within[kinds].count("a") for kinds in seen]

    def header(self, sheet: Sheet, given: bool | int | None, wanted: Collection[str]) -> int | None:
        if isinstance(given, bool):
            return self.first_wide() if given else None
        if given is not None:
            if given not in self.lines:
                raise InputError(f"{sheet.at(given)} is empty; correct {option('header')}.")
            return self.lines.index(given)
        names = _casefolded(wanted)
        above = range(self._data_start())
        wide = [i for i in above if self._is_wide(i) and self.words[i] > self.values[i]]
        if names:
            for i in reversed(wide or [self.first_wide()]):
                if names <= {tidy(cell).casefold() for cell in self.rows[i]}:
                    return i
        if not wide:
            return self.first_wide() if self._starts_with_names() else None
        last = wide[-1]
        if last - 1 not in wide:
            return last
        if self.lines[last - 1] != self.lines[last] - 1:
            units = self.looks_like_units(last) and self.filled[last - 1] >= self.full > 2
            return last - 1 if units else last
        if self.looks_like_units(last) or self.filled[last] < self.filled[last - 1]:
            return last - 1 if self.filled[last - 1] >= self.full - 1 else last
        labelled = self.rows[last - 1][0].strip().endswith(":")  # as in "Operator:, Ann"
        if self.filled[last - 1] < self.full or (self.full <= 2 and labelled) or self.full == 1:
            return last
        raise InputError(
            f"{sheet.at(self.lines[last - 1])} or {self.lines[last]} could hold the column names. "
            f"Give the right one's number as {option('header')}."
        )

    def titles(self, at: int) -> list[str]:
        titles = list(self.rows[at])
        titles[0] = re.sub(r"^[#%] +(?!of )", "", titles[0])  # numpy.savetxt comments its header
        return titles

    def two_levels(self, at: int, wanted: Collection[str]) -> tuple[int, list[str]] | None:
        """The upper row and the names, where headings stand over some names and some units."""
        for i in range(max(0, at - 1), min(at + 1, len(self.rows) - 2)):
            if self.values[i] or self.values[i + 1] or self.lines[i + 1] != self.lines[i] + 1:
                continue
            if not (self._is_wide(i) and self.filled[i] < self.full <= self.filled[i + 1]):
                continue
            names = [
                upper if upper.strip() and len(lower) > 1 and _UNIT.fullmatch(lower) else lower
                for upper, lower in zip_longest(self.rows[i], self.rows[i + 1], fillvalue="")
            ]
            named = {tidy(name).casefold() for name in names} >= _casefolded(wanted)
            if named and self.words[i + 1] and names != self.rows[i + 1]:
                return i, names
        return None

    def is_units(self, i: int) -> bool:
        """One word among the first row's numbers is a stray word, not a unit."""
        if self.values[i] > (self.words[i] > 1 and self.looks_like_units(i)) or not self.words[i]:
            return False
        return self.words[i] > 1 or self.looks_like_units(i)

    def first_wide(self) -> int:
        """The first row that is no title. A row of numbers is none, however many gaps it has."""
        return next(i for i in range(len(self.rows)) if self._is_wide(i) or self._is_data(i))

    def _is_wide(self, i: int) -> bool:
        return self.filled[i] > self.full / 2

    def _is_data(self, i: int) -> bool:
        return self.values[i] > self.words[i] and len(self.rows[i]) >= self.width

    def _data_start(self) -> int:
        """Where three rows of data first follow each other."""
        rows = range(len(self.rows))

        def is_data(i: int) -> bool:
            return self.values[i] > self.words[i] and self._is_wide(i)

        return next((i for i in rows if all(map(is_data, rows[i : i + 3]))), 0)

    def looks_like_units(self, i: int) -> bool:
        cells = [cell.strip() for cell in self.rows[i] if not is_blank(cell)]
        return 2 * sum(bool(_UNIT.fullmatch(cell)) for cell in cells) >= len(cells)

    def _starts_with_names(self) -> bool:
        """With no row of words above numbers, the names may be numbers, or the data all text."""
        i = self.first_wide()
        first, rest = self.rows[i], self.rows[i + 1 :]
        if not self.numeric:
            return not any(a == b != "" for row in rest for a, b in zip(first, row, strict=False))
        if self.words[i] > self.values[i]:
            return True
        numbers = [int(cell) for cell in first if cell.strip().isdecimal()]
        if len(numbers) < max(3, self.values[i]):
            return False
        steps = {b - a for a, b in pairwise(numbers)}
        whole = any(all(c.strip().isdecimal() for c in row) for row in rest)
        counts = numbers[0] == 0 and steps == {1} and not whole  # as pandas names columns
        return counts or (self.words[i] > 0 and len(steps) == 1 and steps != {0})
