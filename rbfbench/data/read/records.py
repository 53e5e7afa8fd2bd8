"""Parquet and JSON, whose records name their own fields."""

import json
import re
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

import pandas as pd

from rbfbench.core.errors import InputError, import_extra
from rbfbench.data.read.sheet import Chunk, Sheet, check_size, chunk_rows, too_large

_MAX_JSON = 200_000_000  # characters
_RECORD_END = re.compile(r"\}(?=[ \t]*\n\s*\{)")  # in a file with a record a line


def open_parquet(sheet: Sheet, file: BinaryIO) -> None:
    arrow, parquet = import_extra("pyarrow", "parquet"), import_extra("pyarrow.parquet", "parquet")
    damaged = InputError(f"{sheet.where} is a damaged Parquet file; write it again.")
    try:
        source = parquet.ParquetFile(file)
    except arrow.ArrowException:
        raise damaged from None
    index = (source.schema_arrow.pandas_metadata or {}).get("index_columns", [])
    names = [name for name in source.schema_arrow.names if not name.startswith("__index_level_")]
    names.sort(key=lambda name: name not in index)  # pandas stores its index last

    def chunks() -> Iterator[Chunk]:
        first = 1
        try:
            for batch in source.iter_batches(chunk_rows(len(names)), columns=names):
                yield sheet.numbered(first, [batch[name].to_pandas() for name in names])
                first += len(batch)
        except arrow.ArrowException:
            raise damaged from None

    sheet.set_names(names)
    sheet.chunks, sheet.count_rows = chunks(), lambda limit: source.metadata.num_rows


def open_json(sheet: Sheet, stream: TextIO) -> None:
    """A list of records, alone or inside an object; a record a line; or an object of columns."""
    if len(text := stream.read(_MAX_JSON + 1).removeprefix("\ufeff")) > _MAX_JSON:
        raise too_large(sheet.where, f"{_MAX_JSON:,} characters of JSON")
    check_size(sheet.where, text.count("{") - 1, 0)
    try:
        records = _records(json.loads("[" + _RECORD_END.sub("},", text) + "]"))
        names = {key for record in records for key in record}
    except json.JSONDecodeError as error:
        raise InputError(
            f"{sheet.where}, line {error.lineno} is not valid JSON ({error.msg}); correct it."
        ) from None
    except (AttributeError, IndexError, RecursionError, TypeError, ValueError):
        records, names = [], set()
    check_size(sheet.where, len(records), len(names))
    frame = pd.json_normalize(records if {*map(type, records)} == {dict} else [])
    if frame.empty or any(list in map(type, c) for _, c in frame.items() if c.dtype == object):
        raise InputError(
            f"{sheet.where} must hold records of numbers and text, such as "
            '[{"x": 1, "y": 2}, {"x": 3, "y": 4}]. Save it so, or as CSV.'
        )
    open_frame(sheet, frame)


def open_frame(sheet: Sheet, frame: pd.DataFrame) -> None:
    """A table that is in memory already."""
    sheet.set_names(list(map(str, frame)))
    sheet.chunks = [sheet.numbered(1, [column for _, column in frame.items()])]


def _records(values: list[Any]) -> list[dict[str, Any]]:
    if len(values) > 1 or isinstance(values[0], list):
        return values if len(values) > 1 else values[0]
    (top,) = values
    if all(isinstance(value, dict) and "".join(value).isdecimal() for value in top.values()):
        top = {key: list(column.values()) for key, column in top.items()}  # as pandas writes them
    lists = {key: value for key, value in top.items() if isinstance(value, list) and value}
    if nested := [value for value in lists.values() if isinstance(value[0], dict)]:
        (records,) = nested
        return records
    rows = zip(*lists.values(), strict=True)
    return [dict(zip(lists, row, strict=True)) for row in rows] or values
