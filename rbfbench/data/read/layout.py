"""Where the table is among a file's rows: below titles, header and units, above notes."""

from collections.abc import Collection, Iterator
from itertools import chain

from rbfbench.core.errors import InputError
from rbfbench.data.names import says_id
from rbfbench.data.read.body import chunks
from rbfbench.data.read.cells import sketch
from rbfbench.data.read.head import Head
from rbfbench.data.read.sheet import Row, Sheet, column_names, is_filled, option

HEAD = 100  # rows studied to find the layout


def lay_out(
    sheet: Sheet, rows: Iterator[Row], header: bool | int | None, wanted: Collection[str]
) -> Sheet:
    """Fill in the sheet's names and chunks from its rows."""
    read, head = [], []
    for row in rows:
        read.append(row)
        if is_filled(row):
            head.append(row)
            if len(head) == HEAD + (header or 0):
                break
    if not head:
        raise InputError(f"{sheet.where} is empty.")
    study = Head(head)
    at = study.header(sheet, header, wanted)
    start = study.first_wide() if at is None else at + 1
    titles = [] if at is None else study.titles(at)
    if header is None and at is None:
        _refuse_short_header(sheet, head[start - 1] if start else None, study.width)
    elif header is None and at is not None and (both := study.two_levels(at, wanted)):
        at, titles = both
        start = at + 2
    if top := head[: start if at is None else at]:
        sheet.remarks.notes.append(f"Skipped {len(top)} {sheet.row_word}(s) above the table.")
    first = head[start][0] if at is None else head[start - 1][0] + 1
    if at is not None and start < len(head) and study.is_units(start):
        line = head[start][0]
        if study.looks_like_units(start):
            sheet.remarks.notes.append(f"Skipped the units in {sheet.row_word} {line}.")
            first = line + 1
        else:  # left to the body, which skips it unless every row is wanted
            sheet.remarks.notes.append(f"Took the words in {sheet.row_word} {line} for units.")
        start += 1
    body = [cells for _, cells in head[start:]]
    if not body:
        raise InputError(f"{sheet.where} has a header but no rows of data.")
    if sheet.delimiter and titles and all(len(c) == len(titles) + 1 and c[-1] for c in body):
        titles = _name_row_labels(sheet, titles, body)
    columns = range(len(titles) or study.width)
    used = [k for k in columns if any(k < len(c) and c[k].strip() for c in chain([titles], body))]
    sheet.named = at is not None
    if at is None:
        sheet.remarks.notes.append("Found no header: the columns are column_1, column_2 and so on.")
    sheet.names = column_names(
        [titles[k] if titles else "" for k in used], sheet.where, sheet.remarks
    )
    repeated = [] if at is None else [cells for _, cells in head[at:start]]
    # Only between commas is a bare 1.234 sure to be no thousand, whatever later rows hold.
    bare = len(body) if sheet.delimiter == "," and all(study.bare[start:]) else 0
    below = chain((row for row in read if row[0] >= first), rows)
    sheet.chunks = chunks(sheet, below, used, repeated, bare)
    return sheet


def _name_row_labels(sheet: Sheet, titles: list[str], body: list[list[str]]) -> list[str]:
    """R and pandas write row numbers under no name at all. Any other name could be the lost one."""
    firsts = [cells[0].strip() for cells in body]
    numbered = any(firsts == [str(k + first) for k in range(len(body))] for first in (0, 1))
    if not numbered or len(body) < 2 or says_id(titles[0]):
        raise _mismatch(sheet, len(titles), len(titles) + 1)
    sheet.remarks.notes.append("The header is one name short: the first column has none.")
    return ["", *titles]


def _refuse_short_header(sheet: Sheet, above: Row | None, width: int) -> None:
    """Several words right above a table with no header are more likely its names than a title."""
    if above is None or sheet.delimiter in (None, " ") or above[1][0].startswith(("#", "%")):
        return
    if 1 < len(above[1]) < width and all(sketch(cell) == "a" for cell in above[1]):
        raise _mismatch(sheet, len(above[1]), width)


def _mismatch(sheet: Sheet, names: int, cells: int) -> InputError:
    return InputError(
        f"{sheet.where} has {names} column names but {cells} cells in each row. Add the missing "
        f"names, quote numbers that have a decimal comma, or set {option('delimiter')} or "
        f"{option('header')}."
    )
