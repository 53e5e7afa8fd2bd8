"""Text files: delimited, or aligned with spaces."""

import codecs
import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import Any

import chardet

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import is_number
from rbfbench.data.read.declared import open_declared
from rbfbench.data.read.delimited import Delimited
from rbfbench.data.read.layout import HEAD, lay_out
from rbfbench.data.read.sheet import Row, Sheet, option
from rbfbench.data.settings import FileSettings
from rbfbench.model.columns import tidy

_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_SAMPLE_BYTES = 1 << 22
_DELIMITERS = {"tab": "\t", ";": ";", "|": "|", ",": ",", "space": " "}  # the first wins a tie
_BADLY_SPLIT = re.compile(r'[\t;|,"]|^[-\d.?]+(\s+[-\d.?]+)+$')
_WORD = re.compile(r'"([^"]*)"|(\S+)')
_PHRASE = re.compile(r"\S+(?: \S+)*")
_RUN = re.compile(r"\S+")


def open_text(file: Any, where: str, settings: FileSettings, wanted: Collection[str]) -> Sheet:
    sheet = Sheet(where, [], iter(()), row_word="line")
    lines = chain.from_iterable(_pages(file, sheet, settings.encoding))
    head = list(islice(lines, HEAD + (settings.header or 0)))
    while all(line.lstrip()[:1] in "%" for line in head[-HEAD:]) and (
        more := [*islice(lines, HEAD)]
    ):
        head += more  # ARFF's opening comments can be of any length
    if any(line.lower().startswith(("@relation", "@attribute")) for line in head if line[0] == "@"):
        return open_declared(sheet, chain(head, lines))
    delimiter = _DELIMITERS[settings.delimiter] if settings.delimiter else _delimiter(head, wanted)
    sheet.delimiter = delimiter
    if delimiter == " ":
        rows = _aligned(sheet, head, lines)
    else:
        source = Delimited(sheet, chain(head, lines))
        rows, sheet.bulk = source.rows({"delimiter": delimiter, "strict": True}), source.bulk
    return lay_out(sheet, rows, settings.header, wanted)


def _pages(file: Any, sheet: Sheet, encoding: str | None) -> Iterator[list[str]]:
    """The lines, many at a time."""
    encoding = codecs.lookup(encoding or _encoding(file, sheet.where)).name
    sheet.plain_encoding = encoding == "utf-8"
    if encoding == "cp1252":
        note = f"Read as Windows-1252 text; if letters look wrong, set {option('encoding')}."
        sheet.remarks.notes.append(note)
        sheet.if_garbled = f"\n{note}"
    try:
        with io.TextIOWrapper(file, encoding, newline=None) as text:
            yield [text.readline().removeprefix("\ufeff") or "\n"]
            yield from iter(lambda: text.readlines(1 << 16), [])
    except UnicodeError as error:
        raise InputError(
            f"{sheet.where} is not {encoding} text ({error}). Set {option('encoding')} to the one "
            "that it was saved in, such as cp1251, shift_jis or gbk, or save the file as UTF-8."
        ) from None


def _encoding(file: Any, where: str) -> str:
    sample = file.read(_SAMPLE_BYTES)
    file.seek(0)
    if sample.isascii():  # then its start says as much as all of it
        sample = sample[:64]
    found = chardet.detect(sample, max_bytes=_SAMPLE_BYTES, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError(
            f"{where} is not a table that rbfbench reads (text, Excel, ARFF, KEEL, Parquet or "
            f".npz). If it is text, set {option('encoding')}."
        )
    return found["encoding"].replace("ascii", "utf-8")  # the sample may not be the whole file


def _delimiter(head: list[str], wanted: Collection[str]) -> str:
    """The one that cuts the most lines into equally many clean cells."""
    lines = [line for line in head if line.strip()]
    text = "".join(lines)
    if lines and tidy(lines[0]).casefold() in map(str.casefold, wanted):
        return ";" if "," in text else ","  # a single column, so any comma is a decimal mark
    if text.isascii() and not any(mark in text for mark in _DELIMITERS.values() if mark != ","):
        return ","

    def merit(delimiter: str) -> float:
        try:
            reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
            rows = [_words(line) for line in lines] if delimiter == " " else list(reader)
        except csv.Error:
            return 0
        if not (widths := Counter(len(row) for row in rows if len(row) > 1)):
            return 0
        cells = [cell.strip() for row in rows[-20:] for cell in row[:20]]
        clean = sum(is_number(cell) or not _BADLY_SPLIT.search(cell) for cell in cells) / len(cells)
        split = (max(widths.values()) + widths.total()) / (2 * len(rows))
        return split * (clean + 0.1) * (0.9 if delimiter == " " else 1) if split >= 0.3 else 0

    merits = {delimiter: merit(delimiter) for delimiter in _DELIMITERS.values()}
    return max(merits, key=merits.__getitem__) if any(merits.values()) else ","


def _words(line: str) -> list[str]:
    return [a or b for a, b in _WORD.findall(line)] if '"' in line else line.split()


def _aligned(sheet: Sheet, head: list[str], rest: Iterator[str]) -> Iterator[Row]:
    """Cells are words; or, where some are blank or hold spaces, what stands in their column."""
    lower = [line for line in head[len(head) // 2 :] if line.strip()] or head
    spans = _spans(lower)
    counts = Counter(len(_words(line)) for line in lower)
    phrases = max(len(_PHRASE.findall(line)) for line in lower)
    width = len(spans) if 1 < phrases == len(spans) else max(counts, key=counts.__getitem__)
    spaced = width == len(spans) and any(_words(text) != _PHRASE.findall(text) for text in lower)
    started = False
    for number, line in enumerate(chain(head, rest), 1):
        if not line.strip(" \t\n-=+|"):
            continue  # empty, or a rule under the header
        cells = _words(line.lstrip("#%") if not started else line)
        if len(cells) != width or spaced:
            phrased = _PHRASE.findall(line)
            if len(phrased) != width and len(spans) == width:
                phrased = _place(line, spans, _PHRASE) or _place(line, spans, _RUN) or phrased
            cells = phrased if len(phrased) == width or len(cells) != width else cells
        values = sum(map(is_number, _words(line))) if len(cells) != width or not started else 0
        if started and len(cells) != width and values > 1:
            raise InputError(
                f"{sheet.at(number)} does not have {width} cells separated by spaces. Write NA "
                f"for a missing value, quote text that holds spaces, or set {option('delimiter')}."
            )
        started = started or (len(cells) == width and values > 0)
        yield number, cells


def _spans(lines: list[str]) -> list[tuple[int, int]]:
    """The stretches of positions at which some line has text."""
    ink = bytearray(b" " * max(map(len, lines)))
    for line in lines:
        for phrase in _PHRASE.finditer(line):
            ink[phrase.start() : phrase.end()] = b"x" * len(phrase[0])
    return [stretch.span() for stretch in re.finditer(b"x+", ink)]


def _place(line: str, spans: list[tuple[int, int]], cell: re.Pattern[str]) -> list[str] | None:
    cells = [""] * len(spans)
    for phrase in cell.finditer(line):
        under = [k for k, (a, b) in enumerate(spans) if phrase.start() < b and a < phrase.end()]
        if len(under) != 1 or cells[under[0]]:
            return None
        cells[under[0]] = phrase[0]
    return cells
