"""ARFF and KEEL: declarations up to `@data`, then rows."""

import re
from collections.abc import Iterator

from rbfbench.core.errors import InputError
from rbfbench.data.read.body import chunks
from rbfbench.data.read.delimited import Delimited
from rbfbench.data.read.sheet import Sheet, column_names
from rbfbench.model.columns import tidy

_ATTRIBUTE = re.compile(r"""@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(.*)""", re.IGNORECASE)
_QUOTED = r"'(?:\\.|[^'\\])*'"
_COMMENT = re.compile(rf"({_QUOTED})|(?:^|\s+)%.*")
_CELL = re.compile(rf"{_QUOTED}|\S+")


def open_declared(sheet: Sheet, lines: Iterator[str]) -> Sheet:
    names, number = [], 0
    for line in map(str.strip, lines):
        number += 1
        if attribute := _ATTRIBUTE.match(line):
            names.append(tidy(attribute[1].strip('"')))
            sheet.nominal += names[-1:] if attribute[2].startswith("{") else []
        elif line.lower().startswith(("@input", "@output")):
            listed = sheet.inputs if line[1] in "iI" else sheet.outputs
            listed += [tidy(name) for name in line.split(None, 1)[-1].split(",")]
        elif line.lower().startswith("@data"):
            break
    if not names:
        raise InputError(f"{sheet.where} has no @attribute line before its @data.")

    def data() -> Iterator[str]:
        for line in map(str.strip, lines):
            if line.startswith("{"):
                raise InputError(f"{sheet.where} is sparse ARFF; save it as dense ARFF or CSV.")
            line = line.replace('"', "'")
            if "%" in line:
                line = _COMMENT.sub(r"\1", line)
            if len(names) > 1 and "," not in re.sub(_QUOTED, "", line):
                line = ",".join(_CELL.findall(line))  # tabs or spaces separate cells as well
            yield line + "\n"

    sheet.names = column_names(names, sheet.where, sheet.remarks)
    sheet.delimiter = ","
    rows = Delimited(sheet, data(), number).rows({"quotechar": "'", "escapechar": "\\"})
    sheet.chunks = chunks(sheet, rows, list(range(len(names))), [])
    return sheet
