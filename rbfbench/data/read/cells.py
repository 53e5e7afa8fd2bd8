"""What one cell means. A cell is text, or a number where the format has typed cells."""

import datetime
import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache
from typing import Any

from rbfbench.model.columns import NA_WORDS, label

BLANK, VALUE, WORD = " ", "1", "a"  # so that a row's pattern is a string, such as "a11 1"
GAPS = frozenset({"", "?", "#n/a", "<null>", "<na>", "\\n"})  # missing in any column
NUMBER_GAPS = GAPS | NA_WORDS | {"n.a.", ".", "-", "--", "---", "–", "\u2014", "-nan", "nat"}
NUMBER_GAPS |= {"#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?", "#nv"}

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
_BARE = re.compile(r"-?[0-9]++(?:[.,][0-9]++)?+(?:[eE][-+]?[0-9]{1,3}+)?+")
_BARE_ROW = re.compile(rf"{_BARE.pattern}(?:\0{_BARE.pattern})*+")
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{{4}}|\d\d)|(?:19|20)\d\d-[01]\d"
    rf"|(?:\d\d?\.?[- ])?{_MONTH}[- ](?:\d\d?,? )?\d{{2,4}})"
    rf"(?:,?[ t]{_TIME}(?: ?[ap]m)?(?: ?(?:z|utc|[-+]\d\d:?\d\d))?)?|{_TIME} ?[ap]m",
    re.IGNORECASE,
)


def as_cell(value: Any) -> Any:
    """A workbook's, Parquet's or JSON's value as a number or as text. Durations are in seconds."""
    if type(value) in (float, int, str):
        return value
    if isinstance(value, datetime.time):
        return 3600 * value.hour + 60 * value.minute + value.second + value.microsecond / 1e6
    if isinstance(value, datetime.timedelta):
        return value.total_seconds()
    return float(value) if isinstance(value, Decimal) else label(value)


def number(cell: str, mark: str) -> float | None:
    """The cell's value if it is a number with this decimal mark, as spreadsheets show them."""
    if clock := CLOCK.fullmatch(cell):  # in units of its last field
        count = 60 * int(clock[1]) + int(clock[2])
        return float(f"{60 * count + int(clock[3]) if clock[3] else count}.{clock[4] or 0}")
    text = _DECORATION.sub("", cell.strip()).strip().replace("−", "-").replace("–", "-")
    sign = ""
    if text[:1] == "(" and text[-1:] == ")":
        sign, text = "-", text[1:-1]
    elif text[:1] in ("-", "+"):
        sign, text = text[0], text[1:]
    elif text[-1:] == "-":
        sign, text = "-", text[:-1]
    match = _NUMBER[mark].fullmatch(text.strip())
    if not match or not (match["whole"] or match["fraction"]):
        return None
    whole = match["whole"].replace(match["sep"] or " ", "")
    power = int(match["power"] or match["up"] or 0) - (2 if match["percent"] else 0)
    return float(f"{sign}{whole}.{match['fraction'] or 0}e{power}")


def is_bare(cell: Any) -> bool:
    """Whether it is a number as a program writes it: a quick test that most cells pass."""
    return not isinstance(cell, str) or _BARE.fullmatch(cell) is not None


def is_number(cell: Any) -> bool:
    return is_bare(cell) or any(number(cell, mark) is not None for mark in ".,")


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell.strip()) is not None


def pattern(cells: list[Any]) -> str:
    """BLANK, VALUE (a number or a date) or WORD for each cell."""
    if _BARE_ROW.fullmatch("\0".join(map(str, cells))):
        return VALUE * len(cells)
    return "".join([VALUE if is_bare(cell) else _sort(cell) for cell in cells])


@lru_cache(1024)
def _sort(cell: str) -> str:
    if cell.strip(" \t\n\xa0\x1a").lower() in NUMBER_GAPS:
        return BLANK
    return VALUE if is_date(cell) or is_number(cell) else WORD


def is_filled(cells: list[Any]) -> bool:
    return any(type(cell) is not str or cell.strip(" \t\n\xa0\x1a") for cell in cells)


def gap_marks(given: Iterable[str | int | float]) -> tuple[str, ...]:
    """Marks of a missing value as given and, for a number such as -999,5, also as a plain one."""
    texts = [label(mark) for mark in given]
    numbers = [label(number(text, ".") or number(text, ",")) for text in texts]
    return tuple(dict.fromkeys(filter(None, texts + numbers)))
