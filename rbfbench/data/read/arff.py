"""Weka's ARFF, and KEEL's dialect of it. SciPy's reader takes no strings, accents or KEEL."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime

from rbfbench.core.errors import InputError
from rbfbench.data.read.rows import Body
from rbfbench.data.read.sheet import Row, Sheet
from rbfbench.model.columns import tidy

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\w*)\s*(.*)", re.IGNORECASE)
_WEKA_CELL = re.compile(rf"{_QUOTED}|%.*|[^\s,%]+")
_KEEL_CELL = re.compile(rf"{_QUOTED}|%.*|[^\s,%][^,%]*")  # it may hold spaces without quotes
_JAVA_DATE = {"yyyy": "%Y", "yy": "%y", "MMM": "%b", "MM": "%m", "dd": "%d", "HH": "%H"}
_JAVA_DATE |= {"mm": "%M", "ss": "%S", "SSS": "%f", "Z": "%z", "'": ""}


class Declarations:
    """Names the sheet's columns from the lines up to `@data`, and splits the lines below."""

    def __init__(self, sheet: Sheet, head: list[tuple[int, str]]) -> None:
        self.sheet, self.date_formats = sheet, {}
        names: list[str] = []
        for number, line in ((number, line.strip()) for number, line in head):
            if attribute := _ATTRIBUTE.match(line):
                name, kind, rest = tidy(_unquoted(attribute[1])), attribute[2].lower(), attribute[3]
                if kind in ("", "string"):
                    sheet.nominal[name] = _cells(rest.lstrip("{").rpartition("}")[0], _KEEL_CELL)
                elif kind == "date" and (form := _cells(rest)):
                    strptime = re.sub("|".join(_JAVA_DATE), lambda m: _JAVA_DATE[m[0]], form[0])
                    self.date_formats[len(names)] = strptime
                names.append(name)
            elif line.lower().startswith(("@input", "@output")):
                listed = sheet.inputs if line[1] in "iI" else sheet.outputs
                listed += [tidy(name) for name in line.split(None, 1)[-1].split(",")]
            elif line.lower().startswith("@data"):
                sheet.delimiter = ","
                sheet.set_names(names)
                self.body = Body(sheet, number + 1, list(range(max(1, len(names)))))
                return
        raise InputError(f"{sheet.where} has no @data line below its attributes; add it.")

    def is_regular(self, text: str) -> bool:
        """Whether these lines are plain CSV."""
        return not self.date_formats and not any(sign in text for sign in "'\"%{")

    def rows(self, lines: Iterable[tuple[int, str]]) -> Iterator[Row]:
        for number, line in lines:
            if number < self.body.first:
                continue
            if line.lstrip().startswith("{"):
                raise InputError(
                    f"{self.sheet.where} is sparse ARFF; save it as dense ARFF or CSV."
                )
            if len(cells := _cells(line)) != len(self.sheet.names):
                cells = _cells(line, _KEEL_CELL) if not self.is_regular(line) else line.split(",")
            for k, form in self.date_formats.items():
                with suppress(ValueError, IndexError):
                    cells[k] = str(datetime.strptime(cells[k], form))
            yield number, cells


def _cells(line: str, cell: re.Pattern[str] = _WEKA_CELL) -> list[str]:
    tokens = [token.strip() for token in cell.findall(line) if token[0] != "%"]
    return ["" if token == "?" else _unquoted(token) for token in tokens]


def _unquoted(token: str) -> str:
    if token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda m: " " if m[1] in "nrt" else m[1], token[1:-1])
