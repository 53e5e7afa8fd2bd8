"""What one cell means. A cell is text, or a number where the format has typed cells."""

import datetime
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from rbfbench.model.columns import NA_WORDS, label
from rbfbench.model.dates import is_date

BLANK, VALUE, WORD = " ", "1", "a"  # so that a row's pattern is a string, such as "a11 1"
MISSING = frozenset({"", "?", "#n/a", "<null>", "<na>", "\\n"})  # in any column
MISSING_NUMBERS = MISSING | NA_WORDS | {"n.a.", ".", "-", "--", "---", "–", "\u2014", "-nan", "nat"}
MISSING_NUMBERS |= {"#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?", "#nv"}

_SPACE = " \t\n\xa0\x1a"
_CURRENCY = "$£¥\u20a0-\u20bf"
UNIT_SIGN = re.compile(f"[{_CURRENCY}%:]")
CLOCK = re.compile(r"\s*(\d{1,4}):([0-5]\d)(?::([0-5]\d))?(?:[.,](\d+))?\s*")
_DECORATION = re.compile(rf"""^'|^="|"$|[{_CURRENCY}\u200b\ufeff]""")
_SPACING = " '\u2019\u00a0\u202f\u2009"
_NUMBER = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<sep>[{other}{_SPACING}])(?:\d{{2,3}}(?P=sep))*\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:[eEdD](?P<power>[-+]\d{{1,3}})|[eE](?P<up>\d{{1,3}}))?"
        r"\s*(?P<percent>%)?"
    )
    for mark, other in (".,", ",.")
}
_BARE = r"-?[0-9]++(?:[.,][0-9]++)?+(?:[eE][-+]?[0-9]{1,3}+)?+"  # as programs write numbers
_BARE_CELLS = re.compile(rf"{_BARE}(?:\0{_BARE})*+")
_RULE = re.compile(r"(?=.*[-=]{3})[-=+|:\s]+")


def as_cell(value: Any) -> Any:
    """A workbook's, Parquet's or JSON's value as a number or as text. Durations are in seconds."""
    if type(value) in (float, int, str):
        return value
    if isinstance(value, datetime.time):
        return 3600 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return float(value) if isinstance(value, Decimal) else label(value)


def as_cells(column: np.ndarray) -> np.ndarray:
    if column.dtype.kind in "iuf":
        return column
    return np.array(["" if pd.isna(v) else as_cell(v) for v in pd.Series(column)], object)


def number(cell: str, mark: str) -> float | None:
    """The cell's value if it is a number with this decimal mark, as spreadsheets show them."""
    if clock := CLOCK.fullmatch(cell):  # in units of its last field
        count = 60 * int(clock[1]) + int(clock[2])
        return float(f"{60 * count + int(clock[3]) if clock[3] else count}.{clock[4] or 0}")
    text = _DECORATION.sub("", cell.strip()).strip().replace("−", "-").replace("–", "-")
    negative = re.fullmatch(r"\((.*)\)|-(.*)|(.*)-", text)
    sign, text = ("-", "".join(negative.groups(""))) if negative else ("", text.removeprefix("+"))
    match = _NUMBER[mark].fullmatch(text.strip())
    if not match or not (match["whole"] or match["fraction"]):
        return None
    whole = match["whole"].replace(match["sep"] or " ", "")
    power = int(match["power"] or match["up"] or 0) - (2 if match["percent"] else 0)
    return float(f"{sign}{whole}.{match['fraction'] or 0}e{power}")


def is_number(cell: Any) -> bool:
    return not isinstance(cell, str) or any(number(cell, mark) is not None for mark in ".,")


def shown_mark(cells: Iterable[Any]) -> str | None:
    """The decimal mark of the first cell that is a number with one mark only, as 1,234 is not."""
    for cell in (c for c in cells if type(c) is str and ("." in c or "," in c)):
        if len(marks := [mark for mark in ".," if number(cell, mark) is not None]) == 1:
            return marks[0]
    return None


def is_bare(cell: Any) -> bool:
    return _BARE_CELLS.fullmatch(str(cell)) is not None


def are_bare(cells: Iterable[Any]) -> bool:
    """Whether all are numbers as programs write them: a quick test that most cells pass."""
    return is_bare("\0".join(map(str, cells)))


def pattern(cells: list[Any]) -> str:
    """BLANK, VALUE (a number or a date) or WORD for each cell."""
    return VALUE * len(cells) if are_bare(cells) else "".join(map(_kind, map(str, cells)))


@lru_cache(4096)
def _kind(cell: str) -> str:
    if cell.strip(_SPACE).lower() in MISSING_NUMBERS:
        return BLANK
    return VALUE if is_bare(cell) or is_date(cell) or is_number(cell) else WORD


def is_filled(cells: Iterable[Any]) -> bool:
    return any(type(cell) is not str or cell.strip(_SPACE) for cell in cells)


def is_rule(cells: list[Any]) -> bool:
    """Whether a row only draws a line, as Markdown and SQL clients do below the header."""
    return type(cells[-1]) is str and _RULE.fullmatch("".join(map(str, cells))) is not None


def missing_marks(given: Iterable[str | int | float]) -> tuple[str, ...]:
    """Marks of a missing value as given and, for a number such as -999,5, also as a plain one."""
    texts = [label(mark) for mark in given]
    numbers = [label(number(text, ".") or number(text, ",")) for text in texts]
    return tuple(dict.fromkeys(filter(None, texts + numbers)))
