"""Text files. pandas parses each page of regular rows; the csv module splits the others, since it
tells which line is short, long or a note."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from itertools import chain
from typing import Any

import chardet
import numpy as np
import pandas as pd

from rbfbench.core.errors import InputError
from rbfbench.data.read import aligned, arff
from rbfbench.data.read.body import Body
from rbfbench.data.read.cells import is_number
from rbfbench.data.read.layout import HEAD_ROWS, lay_out
from rbfbench.data.read.records import open_json
from rbfbench.data.read.sheet import MAX_COLUMNS, Chunk, Row, Sheet, option, too_large
from rbfbench.data.settings import FileSettings
from rbfbench.model.columns import tidy

# Detectors that may choose among all encodings garble the accents of ordinary Excel files.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_BYTES = 1 << 22
_MAX_LINE = 100 * MAX_COLUMNS
_PAGE, _LARGEST_PAGE = 1 << 20, 1 << 24  # in characters
_DELIMITERS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}  # the first wins a tie
_BADLY_SPLIT = re.compile(r'[\t;|,"]|^[-\d.?]+(\s+[-\d.?]+)+$')
_GAPS = ["", "?", "NA", "NaN", "nan"]  # the common ones; the parser knows more
Line = tuple[int, str]
Page = tuple[range, str]  # the numbers of some whole lines, and their text


def open_text(sheet: Sheet, file: Any, settings: FileSettings, wanted: Collection[str]) -> None:
    """Open delimited or aligned text, ARFF, KEEL or JSON."""
    stream = _decoded(sheet, file, settings.encoding)
    start = stream.read(1000).removeprefix("\ufeff")
    if re.match(r'\s*(\[\s*\{|\{\s*")', start) or re.search(r"(?i)\.jsonl?$", sheet.where):
        return open_json(sheet, start, stream)
    stream.seek(0)
    pages, head = _pages(sheet, stream), []
    top, filled, size = settings.header or 1, 0, 0
    for page in pages:
        head += (lines := [line for line in _lines(sheet, page) if line[0] >= top])
        filled += sum(text.lstrip()[:1] not in "%@" for _, text in lines)  # ARFF's may be many
        size += len(page[1]) if lines else 0
        if filled > HEAD_ROWS or size > 4 * _MAX_LINE or len(head) > 1000 * HEAD_ROWS:
            break
    split: Callable[[list[Line]], Iterable[Row]]
    if any(text[:10].lower() == "@attribute" for _, text in head):
        declared = arff.Declarations(sheet, head)
        body, split, regular = declared.body, declared.rows, declared.is_regular
    else:
        texts = [text for _, text in head if text.strip()][:HEAD_ROWS] or [""]
        sheet.delimiter = _DELIMITERS.get(settings.delimiter or "") or _delimiter(texts, wanted)
        sheet.quotes_first_column = bool(re.fullmatch(r'".*[^"\s]\s*', texts[-1]))
        split, regular = partial(_rows, sheet), lambda text: True
        if sheet.delimiter == " ":
            columns = aligned.Columns(texts)
            split, regular = columns.rows, lambda text: not columns.hold_spaces
        body = lay_out(sheet, list(split(head)), settings.header, wanted)
    rest = ((regular(p[1]) and _parsed(body, p)) or split(_lines(sheet, p)) for p in pages)
    sheet.chunks = body.chunks(chain([split(head)], rest))


def _decoded(sheet: Sheet, file: Any, encoding: str | None) -> io.TextIOWrapper:
    found = encoding or chardet.detect(
        file.read(_SAMPLE_BYTES), max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS
    ).get("encoding")
    if found is None:
        raise InputError(
            f"{sheet.where} is not a table that rbfbench reads (text, a workbook, ARFF, KEEL, "
            f"JSON, Parquet, .npz or .mat). If it is text, set {option('encoding', 'utf-8')} or "
            "the one that it was saved in."
        )
    sheet.encoding = codecs.lookup(found).name
    if sheet.encoding == "cp1252" and not encoding:
        note = f"Assumed Windows-1252 text; if letters look wrong, set {option('encoding')}."
        sheet.remarks.notes.append(note)
        sheet.if_garbled = f"\n{note}"
    file.seek(0)
    return io.TextIOWrapper(file, sheet.encoding.replace("ascii", "utf-8"))  # its superset


def _pages(sheet: Sheet, stream: io.TextIOWrapper) -> Iterator[Page]:
    first, size, least = 1, 1, HEAD_ROWS + 10  # the first page is the head
    while text := stream.read(size):
        parts, quotes = [text.removeprefix("\ufeff")], text.count('"') if '"' in text else 0
        # A page ends with a whole line, and not inside a quoted cell.
        while len(parts) <= least or (quotes % 2 and len(parts) < least + 100):
            parts.append(line := stream.readline(_MAX_LINE))
            quotes += line.count('"')
            if len(line) == _MAX_LINE:
                limit = f"{MAX_COLUMNS:,} columns, and {_MAX_LINE:,} characters a line"
                raise too_large(sheet.where, limit)
            least = min(least, 2 + 4 * _MAX_LINE // (1 + len(line)))
        text = "".join(parts)
        text += "" if text.endswith("\n") else "\n"
        count = text.count("\n")
        yield range(first, first + count), text
        first += count
        # pandas spends time on each column of each page, so wide tables get larger pages.
        size, least = min(max(_PAGE, 1000 * len(text) // count), _LARGEST_PAGE), 1


def _lines(sheet: Sheet, page: Page) -> list[Line]:
    lines = zip(page[0], page[1].split("\n"), strict=False)
    return [line for line in lines if line[0] not in sheet.skip]


def _rows(sheet: Sheet, lines: list[Line]) -> Iterator[Row]:
    texts = (text + "\n" for _, text in lines)
    reader = csv.reader(texts, delimiter=sheet.delimiter or ",", skipinitialspace=True, strict=True)
    done = 0
    try:
        for cells in reader:
            yield lines[done][0], cells
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{sheet.at(lines[done][0])} is not valid CSV ({error}). Correct a quotation mark that "
            f"is misplaced or never closed, or use {sheet.skipping([lines[done][0]])}."
        ) from None


def _parsed(body: Body, page: Page) -> Chunk | None:
    """The page, if each of its lines is a whole row that holds a number."""
    sheet, used, (lines, text) = body.sheet, body.used, page
    if "\0" in text or body.blank or any(line in lines for line in sheet.skip):
        return None
    if sheet.every_row and '"' in text and sheet.delimiter == " ":
        return None  # the lines could not be copied as they are
    written = {k for k, name in zip(used, sheet.names, strict=True) if name in sheet.as_written}
    if len(written) == len(used):
        return None
    others = {*range(used[-1] + 2)} - written
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if sheet.delimiter == " " else sheet.delimiter,
            header=None,
            decimal=sheet.decimal or "\x01",  # so that only whole numbers are parsed
            dtype=dict.fromkeys(written, object) or None,
            na_values=dict.fromkeys(others, _GAPS) if written else _GAPS,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except ValueError:
        return None
    width = frame.shape[1]
    if len(frame) != len(lines) or width <= used[-1] or (width > len(used) and sheet.every_row):
        return None
    columns = [column.to_numpy() for _, column in frame.items()]
    if not all(pd.isna(columns[k]).all() for k in {*range(width)} - {*used}):
        return None
    no_number = np.ones(len(lines), bool)
    for column in columns:
        if column.dtype.kind in "iuf" and no_number.any():
            no_number &= np.isnan(column)
    # pandas pads short rows, so where the last column has gaps the cells are counted.
    last = columns[used[-1]]
    if pd.isna(last).any() or (last.dtype == object and "" in last):
        if sheet.delimiter == " ":
            whole = '"' not in text and len(text.split()) == width * len(lines)
        else:
            unquoted = re.sub('"[^"\n]*"', "", text)
            whole = unquoted.count(sheet.delimiter or ",") == (width - 1) * len(lines)
        no_number |= not whole
    if no_number.any():
        return None
    return Chunk(
        lines, [c.astype(str) if c.dtype == bool else c for c in (columns[k] for k in used)], text
    )


def _delimiter(lines: list[str], wanted: Collection[str]) -> str:
    """The one that cuts the most lines into equally many clean cells."""
    text = "".join(lines)
    if tidy(lines[0]).casefold() in map(str.casefold, wanted):
        return ";" if "," in text else ","  # a single column, so any comma is a decimal mark

    def merit(delimiter: str) -> float:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            rows = list(map(aligned.words, lines) if delimiter == " " else reader)
        except csv.Error:
            return 0
        if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
            return 0
        cells = [cell.strip() for row in rows[-20:] for cell in row[:20]]
        clean = sum(is_number(cell) or not _BADLY_SPLIT.search(cell) for cell in cells) / len(cells)
        split = (max(widths.values()) + widths.total()) / (2 * len(rows))
        return split * (clean + 0.1) * (0.9 if delimiter == " " else 1) if split >= 0.3 else 0

    merits = {mark: merit(mark) for mark in _DELIMITERS.values() if mark in text}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else ","
