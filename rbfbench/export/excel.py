"""A model as a workbook whose formulas recalculate, with no macros."""

import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from openpyxl import Workbook
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.formula import ArrayFormula

from rbfbench import __version__
from rbfbench.core.errors import InputError
from rbfbench.core.expression import Expression
from rbfbench.export import equations
from rbfbench.model.encoding import Category, Number
from rbfbench.model.groups import Group
from rbfbench.model.model import Model

_MOST_COLUMNS = 16_384  # of a sheet in Excel
_READY_ROWS, _READY_CELLS = 100, 20_000  # the most rows, and cells, that come with formulas
_ROW = "§"  # stands for the row's own number in a formula
_FUNCTIONS = {"exp": "EXP({})", "log": "LN({})", "sqrt": "SQRT({})"}
_SCALAR = equations.Syntax(
    _FUNCTIONS | {"maximum": "MAX({},{})", "minimum": "MIN({},{})"}, lambda v: repr(v).upper()
)
# MAX and MIN would reduce an array to one number.
_ARRAY = replace(
    _SCALAR,
    functions=_FUNCTIONS | {"maximum": "IF({0}>{1},{0},{1})", "minimum": "IF({0}<{1},{0},{1})"},
)
_UNWRITABLE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_ABOUT = """Type or paste a case in each row of the sheet Predict, in the yellow columns.
An empty cell is a missing value. For more cases, copy a whole row downwards.
The column `warning` marks rows outside the training range, or with an unseen category.
The gray columns hold the steps between, and the sheet Model holds the units."""


@dataclass(frozen=True)
class _Formula:
    title: str
    formula: str
    array: bool = False


class _PredictSheet:
    """Lays out the sheet Predict: inputs, then results, then the steps between them."""

    def __init__(self, model: Model) -> None:
        self.book = Workbook()
        self.sheet, self.numbers = self.book.active, self.book.create_sheet("Model")
        self.sheet.title = "Predict"
        encoding = model.encoding
        self.inputs = len(encoding.inputs)
        self.before_steps = self.inputs + encoding.outputs + bool(encoding.classes) + 1
        self.steps: list[_Formula] = []
        self._stored_rows = 0

    def step(self, title: str, formula: str, array: bool = False) -> str:
        """Add a column, and return its cell in the row."""
        self.steps.append(_Formula(title, formula, array))
        return _cell(self.before_steps + len(self.steps))

    def mapped(self, title: str, formula: Expression, cell: str) -> str:
        return self.step(title, _SCALAR.inline(formula, cell))

    def store(self, title: str, rows: Any) -> str:
        """Add a titled matrix to the sheet Model, and return its range."""
        rows = rows.tolist() if isinstance(rows, np.ndarray) else rows
        _check_width(len(rows[0]))
        first = self._stored_rows + 2
        _put(self.numbers, first - 1, 1, title).font = Font(bold=True)
        for row, values in enumerate(rows, first):
            for column, value in enumerate(values, 1):
                _put(self.numbers, row, column, value)
        self._stored_rows = first + len(rows)
        return f"Model!$A${first}:${get_column_letter(len(rows[0]))}${first + len(rows) - 1}"


def workbook(model: Model) -> bytes:
    """The sheet Predict has a row per case, under the column names that `predict` writes."""
    build, encoding = _PredictSheet(model), model.encoding
    _check_width(build.before_steps)
    x: list[str] = []
    outside = []
    for position, column in enumerate(encoding.inputs, 1):
        if isinstance(column, Number):
            cells, test = _number(build, column, _cell(position), encoding.reading.missing_numbers)
        else:
            cells, test = _category(build, column, position)
        x += cells
        outside.append(_Formula(f"{column.name} outside", f"IF({test},1,0)"))
    flags = _span([build.step(step.title, step.formula) for step in outside])
    terms: list[list[str]] = [[] for _ in range(encoding.outputs)]
    for number, group in enumerate(model.groups, 1):
        for output, cell in zip(
            group.outputs, _group(build, group, f"group {number}", x), strict=True
        ):
            terms[output].append(cell)
    sums = [build.step(f"sum {m}", "+".join(cells)) for m, cells in enumerate(terms, 1)]
    warning = _Formula("warning", f'IF(SUM({flags})>0,"outside the training range","")')
    _fill(build, model, [*_results(build, model, sums), warning])
    about = build.book.create_sheet("About", 1)
    title = f"A radial basis function model of {model.units} units, from rbfbench {__version__}."
    for line in (title, *_ABOUT.splitlines()):
        about.append([line])
    build.book.save(content := io.BytesIO())
    return content.getvalue()


def _number(
    build: _PredictSheet, column: Number, cell: str, marks: list[float]
) -> tuple[list[str], str]:
    missing = [f'{cell}=""', *(f"{cell}={_SCALAR.number(m)}" for m in marks if np.isfinite(m))]
    fill, low, high = map(_SCALAR.number, (column.fill, column.low, column.high))
    value = build.step(f"{column.name} filled", f"IF(OR({','.join(missing)}),{fill},{cell}+0)")
    encoded = build.mapped(f"{column.name} encoded", equations.encoded(column), value)
    return [encoded], f"OR({value}<{low},{value}>{high})"


def _category(build: _PredictSheet, column: Category, position: int) -> tuple[list[str], str]:
    spellings, cell = column.spellings(), _cell(position)
    if not spellings:
        return [_SCALAR.number(value) for value in column.fill], f'{cell}<>""'
    texts = build.store(f"{column.name}: spellings", [[text] for text in spellings])
    rows = [column.vectors[column.levels.index(level)] for level in spellings.values()]
    vectors = build.store(f"{column.name}: vectors, the last if missing", [*rows, column.fill])
    # MATCH on the text itself would ignore case, and read * and ? as patterns.
    match = f'IFERROR(MATCH(1,EXACT({texts},{cell}&"")+0,0),{len(rows) + 1})'
    level = build.step(f"{column.name} level", match, array=True)
    levels = build.store(f"{column.name}: levels", [[text] for text in column.levels])
    choices = DataValidation("list", levels, allow_blank=True)
    choices.add(f"{get_column_letter(position)}2:{get_column_letter(position)}{_READY_ROWS + 1}")
    build.sheet.add_data_validation(choices)
    cells = [
        build.step(f"{column.name} encoded {k}", f"INDEX({vectors},{level},{k})")
        for k in range(1, column.width + 1)
    ]
    return cells, f'AND({level}>{len(rows)},{cell}<>"")'


def _group(build: _PredictSheet, group: Group, title: str, x: list[str]) -> list[str]:
    """The cell of each of the group's outputs."""
    network, inputs = group.network, len(group.inputs)
    pairs = zip(group.inputs, group.transforms or (None,) * inputs, strict=True)
    z = _span(
        [build.mapped(f"{title} input {k + 1}", equations.forward(t), x[k]) for k, t in pairs]
    )
    responses = total = ""
    if network.units:
        radial = network.basis_function.radial
        names = ("centers", "widths") if radial else ("slopes", "thresholds")
        centers = build.store(f"{title}: {names[0]} of {network.basis} units", network.centers)
        widths = build.store(f"{title}: {names[1]}", network.widths)
        ones = build.store(f"{title}: ones, which sum over the inputs", np.ones((inputs, 1)))
        argument = (
            f"MMULT((({centers}-{z})/{widths})^2,{ones})"
            if radial
            else f"(MMULT({centers}*{z},{ones})+{widths})"
        )
        nearest = ""
        if network.normalized:
            nearest = build.step(f"{title} nearest", f"MIN({argument})", array=True)
        responses = _ARRAY.inline(equations.response(network), argument, nearest=nearest)
        if network.normalized:
            total = "/" + build.step(f"{title} total", f"SUM({responses})", array=True)
    cells = []
    for m, output in enumerate(group.outputs):
        terms = [_SCALAR.number(0.0 if network.bias is None else float(network.bias[m]))]
        if network.units:
            weights = build.store(f"{title}: weights {output + 1}", network.weights[:, [m]])
            terms.append(f"SUM(({responses})*{weights}){total}")
        if network.linear is not None:
            linear = build.store(f"{title}: linear term {output + 1}", network.linear.T[[m]])
            terms.append(f"SUMPRODUCT({z},{linear})")
        cells.append(build.step(f"{title} output {output + 1}", "+".join(terms), array=True))
    return cells


def _results(build: _PredictSheet, model: Model, sums: list[str]) -> list[_Formula]:
    values = [_SCALAR.inline(*pair) for pair in zip(equations.decoded(model), sums, strict=True)]
    names = [f"predicted_{name}" for name in model.encoding.target_names]
    if (classes := model.encoding.classes) is None:
        return list(map(_Formula, names, values))
    every = _span(sums)
    labels = build.store("labels", [[text] for text in classes.labels])
    best = _Formula(names[0], f"INDEX({labels},MATCH(MAX({every}),{every},0))")
    if model.temperature:
        odds = f"EXP(({{}}-MAX({every}))/{_SCALAR.number(model.temperature)})"
        total = build.step("total of the odds", f"SUM({odds.format(every)})", array=True)
        values = [f"{odds.format(cell)}/{total}" for cell in sums]
    return [best, *map(_Formula, (f"score_{text}" for text in classes.labels), values)]


def _fill(build: _PredictSheet, model: Model, results: list[_Formula]) -> None:
    """Write the sheet Predict. Its first case is a typical one, and the others are empty."""
    sheet, steps = build.sheet, [*results, *build.steps]
    width = build.inputs + len(steps)
    rows = range(2, 2 + max(1, min(_READY_ROWS, _READY_CELLS // width)))
    bold, gray, yellow = Font(bold=True), Font(color="808080"), PatternFill("solid", "FFF9DB")
    for column, title in enumerate([*model.encoding.input_names, *(s.title for s in steps)], 1):
        heading = _put(sheet, 1, column, title)
        heading.font = bold if column <= build.before_steps else gray
        heading.alignment = Alignment(wrap_text=True)
        shown = 26 if column == build.before_steps else len(title) + 3
        sheet.column_dimensions[heading.column_letter].width = min(30, max(12, shown))
    for column, given in enumerate(model.encoding.inputs, 1):
        _put(
            sheet,
            2,
            column,
            given.fill if isinstance(given, Number) else min(given.levels, default=""),
        )
        for row in rows:
            sheet.cell(row, column).fill = yellow
            if isinstance(given, Category):
                sheet.cell(row, column).number_format = "@"  # or 01 would be typed as 1
    empty = f"COUNTA({_cell(1)}:{_cell(build.inputs)})=0"
    for column, step in enumerate(steps, build.inputs + 1):
        for row in rows:
            cell = sheet.cell(row, column)
            formula = f'=IF({empty},"",{step.formula})'.replace(_ROW, str(row))
            cell.value = ArrayFormula(cell.coordinate, formula) if step.array else formula
            if column > build.before_steps:
                cell.font = gray
    sheet.freeze_panes = "A2"


def _put(sheet: Any, row: int, column: int, value: str | float) -> Any:
    """Text is stored as text, whatever it starts with."""
    cell = sheet.cell(row, column)
    if isinstance(value, str):
        cell.value = _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        cell.data_type, cell.quotePrefix = "s", True
    else:
        cell.value = value
    return cell


def _cell(column: int) -> str:
    _check_width(column)
    return f"${get_column_letter(column)}{_ROW}"


def _span(cells: Sequence[str]) -> str:
    return f"{cells[0]}:{cells[-1]}"


def _check_width(columns: int) -> None:
    if columns > _MOST_COLUMNS:
        raise InputError(
            f"This model needs more than the {_MOST_COLUMNS:,} columns of a worksheet. Export it "
            "as .py, .c, .m or .onnx."
        )
