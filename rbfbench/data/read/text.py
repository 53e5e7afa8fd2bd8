"""Text files. pandas parses each page of regular rows; the csv module splits the others, since it
tells which line is short, long or a note."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from functools import partial
from typing import Any, TextIO

import chardet
import numpy as np
import pandas as pd

from rbfbench.core.errors import InputError
from rbfbench.data.dataset_settings import FileSettings, option
from rbfbench.data.read import aligned, arff
from rbfbench.data.read.cells import is_number
from rbfbench.data.read.header import HEAD_ROWS, Head
from rbfbench.data.read.records import open_json
from rbfbench.data.read.rows import Body
from rbfbench.data.read.sheet import MAX_COLUMNS, Chunk, Row, Sheet, too_large
from rbfbench.model.columns import tidy

# Detectors that may choose among all encodings garble the accents of ordinary Excel files.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_BYTES = 1 << 22
_MAX_LINE = 100 * MAX_COLUMNS
_PAGE, _LARGEST_PAGE = 1 << 20, 1 << 24  # in characters
_FOOT = 20  # lines
_DELIMITERS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}  # the first wins a tie
_BADLY_SPLIT = re.compile(r'[\t;|,"]|^[-\d.?]+(\s+[-\d.?]+)+$')
_MISSING = ["", "?", "NA", "NaN", "nan"]  # the common ones; `ColumnReader` knows more
Line = tuple[int, str]


def open_text(sheet: Sheet, file: Any, settings: FileSettings, wanted: Collection[str]) -> None:
    """Open delimited or aligned text, ARFF, KEEL or JSON."""
    stream = _decoded(sheet, file, settings.encoding)
    is_json = re.match(r'\ufeff?\s*(\[\s*\{|\{\s*")', stream.read(1000))
    stream.seek(0)
    if is_json or re.search(r"(?i)\.jsonl?$", sheet.where):
        return open_json(sheet, stream)
    head = _head(sheet, stream, settings.header or 1)
    split: Callable[[list[Line]], Iterable[Row]]
    if any(text[:10].lower() == "@attribute" for _, text in head):
        declared = arff.Declarations(sheet, head)
        body, split, is_regular = declared.body, declared.rows, declared.is_regular
    else:
        texts = [text for _, text in head if text.strip()][:HEAD_ROWS] or [""]
        sheet.delimiter = _DELIMITERS.get(settings.delimiter or "") or _delimiter(texts, wanted)
        split, is_regular = partial(_rows, sheet), lambda text: True
        if sheet.delimiter == " ":
            columns = aligned.Columns(texts)
            split, is_regular = columns.rows, columns.is_regular
        like_r = bool(re.fullmatch(r'".*[^"\s]\s*', texts[-1]))  # quoted row names, bare numbers
        body = Head(sheet, list(split(head)), like_r).body(settings.header, wanted)

    def parts(lines: range, text: str) -> Iterator[Chunk | Iterable[Row]]:
        """Footers are common, so a page that pandas cannot take is tried again without its end."""
        for foot in (0, _FOOT) if is_regular(text) and len(lines) > _FOOT else ():
            top = text.rsplit("\n", foot + 1)[0] + "\n" if foot else text
            if chunk := _parsed(body, lines[: len(lines) - foot], top):
                yield chunk
                lines, text = lines[len(chunk.lines) :], text[len(top) :]
                break
        yield split(_lines(sheet, lines, text))

    # pandas spends time on each column of each page, so wide tables get larger pages.
    size = min(max(_PAGE, 10_000 * len(sheet.names)), _LARGEST_PAGE)
    pages = _pages(sheet, stream, body.first, size)
    body.deliver(split(head), (part for page in pages for part in parts(*page)))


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
        sheet.encoding_hint = f"\n{note}"
    file.seek(0)
    return io.TextIOWrapper(file, sheet.encoding.replace("ascii", "utf-8"))  # its superset


def _line(sheet: Sheet, stream: TextIO) -> str:
    if len(line := stream.readline(_MAX_LINE)) == _MAX_LINE:
        limit = f"{MAX_COLUMNS:,} columns, and {_MAX_LINE:,} characters a line"
        raise too_large(sheet.where, limit)
    return line


def _pages(sheet: Sheet, stream: TextIO, first: int, size: int) -> Iterator[tuple[range, str]]:
    """The text from the line `first` on, in pages of whole lines, each with their numbers."""
    stream.seek(0)
    for _ in range(1, first):
        _line(sheet, stream)
    while text := stream.read(size).removeprefix("\ufeff"):
        parts = [text, _line(sheet, stream)]
        quotes = sum(part.count('"') for part in parts if '"' in part)
        # A page ends neither inside a quoted cell nor, unless it is the last, with an empty line.
        while len(parts) < 100 and (quotes % 2 or parts[-1] == "\n"):
            parts.append(_line(sheet, stream))
            quotes += parts[-1].count('"')
        text = "".join(parts)
        count, filled = text.count("\n"), text.rstrip("\n")
        yield range(first, first + count + 1 + len(filled) - len(text)), filled + "\n"
        first += count


def _lines(sheet: Sheet, numbers: range, text: str) -> list[Line]:
    return [at for at in zip(numbers, text.split("\n"), strict=False) if at[0] not in sheet.skip]


def _head(sheet: Sheet, stream: TextIO, first: int) -> list[Line]:
    """Enough lines to show the layout: fewer if they are long, and ARFF's declarations besides."""
    head: list[Line] = []
    rows = 0
    for numbers, text in _pages(sheet, stream, first, 2000):
        head += (lines := _lines(sheet, numbers, text))
        rows += sum(min(5, 1 + len(t) // 2000) for _, t in lines if t.lstrip()[:1] not in "%@")
        if rows > HEAD_ROWS or numbers.stop > first + 1000 * HEAD_ROWS:
            break
    return head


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


def _parsed(body: Body, lines: range, text: str) -> Chunk | None:
    """The page as pandas parses it, if each of its lines is a whole sample."""
    sheet, used, is_spaced = body.sheet, body.used, body.sheet.delimiter == " "
    if "\0" in text or any(line in lines for line in sheet.skip):
        return None
    written = {k for k, name in zip(used, sheet.names, strict=True) if name in sheet.as_written}
    parsed = {*range(used[-1] + 2)} - written
    mark = sheet.decimal or ("." if sheet.delimiter == "," else None)
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=r"\s+" if is_spaced else sheet.delimiter,
            header=None,
            decimal=mark if mark not in (None, sheet.delimiter) else "\x01",  # whole numbers only
            dtype=dict.fromkeys(written, object) or None,
            na_values=dict.fromkeys(parsed, _MISSING) if written else _MISSING,
            keep_default_na=False,
            skip_blank_lines=False,
            skipinitialspace=True,
            low_memory=False,
        )
    except ValueError:
        return None
    columns = [column.to_numpy() for _, column in frame.items()]
    unused = {*range(len(columns))} - {*used}
    has_stray_cells = any(pd.notna(columns[k]).any() for k in unused)
    if len(frame) != len(lines) or len(columns) <= used[-1] or has_stray_cells:
        return None
    # A row with no number may be blank or a note. In a table of text, its first cell tells.
    lacking = [np.isnan(column) for column in columns if column.dtype.kind in "iuf"]
    if not (lacking or body.numeric):
        lacking = [pd.Series(columns[0]).isin(["", np.nan, *(row[0] for row in body.headers)])]
    if not lacking or np.all(lacking, axis=0).any():
        return None
    # pandas pads short rows, so if the last column has an empty cell, the cells are counted.
    if pd.isna(last := columns[used[-1]]).any() or (last.dtype == object and "" in last):
        bare = re.sub('"[^"\n]*"', "_", text)
        count = len(bare.split()) if is_spaced else bare.count(sheet.delimiter or ",") + len(lines)
        if count != frame.size:
            return None
    if sheet.every_row and (unused or (is_spaced and '"' in text)):
        return None  # the lines could not be copied as they are
    cells = [c.astype(str).astype(object) if c.dtype == bool else c for c in columns]
    return Chunk(np.arange(lines.start, lines.stop), [cells[k] for k in used], text)


def _delimiter(lines: list[str], wanted: Collection[str]) -> str:
    """The delimiter that cuts the most lines into equally many clean cells."""
    text = "".join(lines)
    if tidy(lines[0]).casefold() in map(str.casefold, wanted):
        return ";" if "," in text else ","  # a single column, so any comma is a decimal mark

    def score(delimiter: str) -> float:
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
        try:
            rows = list(map(aligned.words, lines) if delimiter == " " else reader)
        except csv.Error:
            return 0
        if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
            return 0
        cells = [cell.strip() for row in rows[-20:] for cell in row[:20]]
        clean = sum(not _BADLY_SPLIT.search(cell) or is_number(cell) for cell in cells) / len(cells)
        split = (max(widths.values()) + widths.total()) / (2 * len(rows))
        return split * (clean + 0.1) * (0.9 if delimiter == " " else 1) if split >= 0.3 else 0

    scores = {mark: score(mark) for mark in _DELIMITERS.values() if mark in text}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
