"""What one cell's text means."""

import re
from collections.abc import Iterable

# In a text column these may be real categories, so only the first set counts there.
MISSING = frozenset({"", "?", "na", "n/a", "nan", "null", "<null>", "<na>", "#n/a", "\\n"})
MISSING_NUMBER = MISSING | {"none", "n.a.", ".", "-", "--", "---", "–", "\u2014", "-nan", "nat"}
MISSING_NUMBER |= {"#div/0!", "#value!", "#num!", "#ref!", "#null!", "#name?", "#nv"}

_BARE = re.compile(r"-?\d+(\.\d+)?")
_BARE_CELL = r"-?[0-9]++(?:\.[0-9]++)?+(?:[eE][-+]?[0-9]{1,3}+)?+"
_BARE_ROW = re.compile(rf"{_BARE_CELL}(?:\0{_BARE_CELL})*+")
_DECORATION = re.compile(r"""^'|^="|"$|[$€£¥\u200b\ufeff]""")
_SPACING = " '\u2019\u00a0\u202f\u2009"
_NUMBER = {
    mark: re.compile(
        rf"(?P<whole>\d*|[1-9]\d{{0,2}}(?P<sep>[{other}{_SPACING}])(?:\d{{2,3}}(?P=sep))*\d{{3}})"
        rf"(?:[{mark}](?P<fraction>\d*))?(?:[eEdD](?P<power>[-+]\d{{1,3}})|[eE](?P<up>\d{{1,3}}))?"
        r"\s*(?P<percent>%)?"
    )
    for mark, other in (".,", ",.")
}
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_STARTS_A_VALUE = re.compile(rf"\W*(?:\d|{_MONTH})", re.IGNORECASE)
_TIME = r"\d{1,2}:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[ap]m)?(?: ?(?:z|utc|[-+]\d\d:?\d\d))?"
_DATE = re.compile(
    rf"(?:\d{{4}}([-/.])\d\d?\1\d\d?|\d\d?([-/.])\d\d?\2(?:\d{{4}}|\d\d)|(?:19|20)\d\d-[01]\d"
    rf"|(?:\d\d?\.?[- ])?{_MONTH}[- ](?:\d\d?,? )?\d{{2,4}})(?:,?[ t]{_TIME})?|{_TIME}",
    re.IGNORECASE,
)


def is_blank(cell: str) -> bool:
    return cell.strip().lower() in MISSING_NUMBER


def number(cell: str, mark: str) -> float | None:
    """The cell's value if it is a number with this decimal mark, as spreadsheets show them."""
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


def is_number(cell: str) -> bool:
    return bool(_BARE.fullmatch(cell)) or any(number(cell, mark) is not None for mark in ".,")


def is_date(cell: str) -> bool:
    return _DATE.fullmatch(cell.strip()) is not None


def are_bare(cells: Iterable[str]) -> bool:
    """Whether all are numbers as a program writes them: much quicker than asking each."""
    return _BARE_ROW.fullmatch("\0".join(cells)) is not None


def sketch(cell: str) -> str:
    """A space for a blank, `1` for a value (number or date), `a` for a word."""
    if _BARE.fullmatch(cell):
        return "1"
    if is_blank(cell):
        return " "
    return "1" if _STARTS_A_VALUE.match(cell) and (is_number(cell) or is_date(cell)) else "a"
