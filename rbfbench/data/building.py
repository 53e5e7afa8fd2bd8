"""From a sheet to a table: the rows and columns that are used, and what is said of the others."""

import numpy as np

from rbfbench.core.arrays import Ints
from rbfbench.core.errors import InputError
from rbfbench.data import advice
from rbfbench.data.dates import date_ranks, holds_dates
from rbfbench.data.identifiers import is_identifier, repeating_id
from rbfbench.data.read.cells import number
from rbfbench.data.read.parsing import Kind, Parser
from rbfbench.data.read.sheet import Sheet, option
from rbfbench.data.read.unused import Unused
from rbfbench.data.roles import Roles
from rbfbench.data.settings import DatasetSettings
from rbfbench.data.table import Table, listing
from rbfbench.data.totals import summary_rows
from rbfbench.model.columns import Labels, Values, as_floats, filled_down, is_missing, label
from rbfbench.model.encoding import Reading

MAX_LEVELS = 1000


class TableBuilder:
    """Reads a sheet into a table, and records in the sheet's remarks what it did."""

    def __init__(self, sheet: Sheet, settings: DatasetSettings) -> None:
        self.sheet, self.settings, self.notes = sheet, settings, sheet.remarks.notes
        self.roles = Roles.of(sheet, settings)
        self.missing = _marks(settings.missing)
        parser = Parser(sheet, self._given_kinds(), Reading(self.missing), settings.decimal)
        self.unused = Unused(sheet, [name for name in sheet.names if name not in parser.kinds])
        self.columns, self.kinds = parser.read_all(), parser.kinds

    def build(self) -> Table:
        roles, rows = self.roles, len(next(iter(self.columns.values())))
        own_from = self.sheet.own_test_from
        # Before gaps are filled down, since a total's empty cells tell it from a sample.
        totals = total_rows(self.columns, self.sheet) if self.settings.path else []
        fill_down = self._fill_down()
        kept = rows_with_targets({n: self.columns[n] for n in roles.targets}, self.sheet, totals)
        kept = self._rows_with_inputs(kept)
        if len(kept) < rows:
            self.columns = {
                name: values[kept].pruned() if isinstance(values, Labels) else values[kept]
                for name, values in self.columns.items()
            }
        table = Table(
            inputs=self._inputs(),
            targets=self._targets(),
            groups=None if roles.group is None else self._ranks(roles.group, "group"),
            order=None if roles.order is None else self._ranks(roles.order, "order"),
            own_test=None if own_from is None else kept >= own_from,
            reading=Reading(self.missing, fill_down),
        )
        if self.settings.path:
            self.sheet.remarks.warnings += filter(None, self._warnings(table, kept))
        return table

    def _given_kinds(self) -> dict[str, Kind | None]:
        roles, task = self.roles, self.settings.task
        kinds: dict[str, Kind | None] = dict.fromkeys([*roles.candidates, *roles.targets])
        if roles.order is not None:
            kinds[roles.order] = None
        if roles.group is not None:
            kinds.setdefault(roles.group, "text")
        classes = roles.targets if task == "classification" else []
        kinds |= {
            n: "text" for n in (*self.sheet.nominal, *roles.categorical, *classes) if n in kinds
        }
        if task == "regression":
            kinds |= dict.fromkeys(roles.targets, "number")
        return kinds

    def _fill_down(self) -> tuple[str, ...]:
        roles, everywhere = self.roles, self.settings.fill == "down"
        filled = []
        for name, values in self.columns.items():
            asked = roles.fill.get(name) == "down" or (everywhere and name not in roles.targets)
            if not asked:
                continue
            filled.append(name)  # even with no gap here, since new rows may have some
            self.columns[name] = filled_down(values)
            if gaps := is_missing(values).sum() - is_missing(self.columns[name]).sum():
                self.notes.append(f"Filled {gaps:,} gap(s) in '{name}' with the value above.")
        return tuple(filled)

    def _rows_with_inputs(self, rows: Ints) -> Ints:
        """A lone number under the target is a total, not a sample."""
        others = [v for name, v in self.columns.items() if name not in self.roles.targets]
        last = rows[-1:]
        if len(others) > 1 and len(rows) > 1 and all(is_missing(v[last])[0] for v in others):
            self.notes.append("Dropped the last row, which has a target but no input.")
            return rows[:-1]
        return rows

    def _targets(self) -> dict[str, Values]:
        targets = {name: self.columns[name] for name in self.roles.targets}
        for name, values in targets.items():
            if self.kinds[name] == "date":
                raise InputError(f"The target '{name}' holds dates; set {option('target')}.")
            if isinstance(values, Labels) and len(targets) > 1:
                raise InputError(
                    f"'{name}' holds classes, so it must be the only target. Train one model for "
                    "it and one for the others."
                )
        return targets

    def _inputs(self) -> dict[str, Values]:
        reasons = {name: self._why_not(name) for name in self.roles.candidates}
        if all(reasons.values()):  # a lone 1, 2, 3, ... is what the target depends on
            counters = [n for n, why in reasons.items() if why == "identifier-like"]
            reasons |= {name: None for name in counters if self.kinds[name] == "number"}
        for reason in dict.fromkeys(filter(None, reasons.values())):
            names = [name for name in reasons if reasons[name] == reason]
            self.notes.append(f"Left out ({reason}): {listing(names)}.")
        if {"date", "identifier-like"} & {*reasons.values()}:
            self.notes.append(
                f"To use one of those, list it with the other inputs under {option('inputs')}."
            )
        for key, name in (("group", self.roles.group), ("order", self.roles.order)):
            if name is not None and name not in reasons and name not in self.roles.targets:
                self.notes.append(f"Left out (the {key} column): {name}.")
        inputs = {name: self.columns[name] for name, reason in reasons.items() if not reason}
        if not inputs:
            raise InputError(
                f"{self.sheet.where} has no usable input beside the target; its columns are "
                f"{listing(self.sheet.names)}. Name some under {option('inputs')}, or check "
                f"{option('delimiter')}."
            )
        for name, values in inputs.items():
            self._check_input(name, values)
        return inputs

    def _why_not(self, name: str) -> str | None:
        values = self.columns[name]
        gaps = np.count_nonzero(is_missing(values)) / len(values)
        how = self.roles.fill.get(name)
        if gaps == 1:
            return "empty"
        if how == "ignore" or (gaps > 0.2 and self.settings.fill == "ignore"):
            return "too many gaps"
        if name in self.roles.insisted:
            return None
        if holds_dates(name, values):
            return "date"
        return "identifier-like" if is_identifier(name, values) else None

    def _check_input(self, name: str, values: Values) -> None:
        if self.kinds[name] == "date":
            raise InputError(
                f"The input '{name}' holds dates. Replace it by a number, such as days since the "
                f"start, or list it under {option('categorical')}."
            )
        if isinstance(values, Labels) and len(values.levels) > MAX_LEVELS:
            raise InputError(
                f"The input '{name}' has {len(values.levels):,} categories; the limit is "
                f"{MAX_LEVELS:,}. List it under {option('ignore')}."
            )
        if not (gaps := np.count_nonzero(is_missing(values))):
            return
        chosen = name in self.roles.fill or isinstance(self.settings.fill, str)
        if gaps > len(values) / 5 and not chosen:
            raise InputError(
                f"{self.sheet.where}: '{name}' is missing in {gaps:,} of {len(values):,} rows, "
                f"more than a fifth. Set {option('fill')} to down (copy the value above, as for "
                "merged cells), median, or ignore (leave the column out)."
            )
        source = "mix of categories" if isinstance(values, Labels) else "median"
        self.notes.append(f"Filled {gaps:,} gap(s) in '{name}' with the training rows' {source}.")

    def _ranks(self, name: str, key: str) -> Ints:
        values = self.columns[name]
        if gaps := is_missing(values).sum():
            raise InputError(
                f"The {key} column '{name}' is missing in {gaps:,} row(s). Complete it, or set "
                f"{option('fill')} to down."
            )
        if key == "group" or not isinstance(values, Labels):
            return np.unique(as_floats(values), return_inverse=True)[1]
        readings = date_ranks(values)
        if len(readings) != 1:
            problem = "could have the day or the month first" if readings else "are not all dates"
            raise InputError(
                f"The values of the order column '{name}', such as '{values.levels[0]}', "
                f"{problem}. Write them as numbers, or as dates like 2024-01-31."
            )
        return readings[0]

    def _warnings(self, table: Table, kept: Ints) -> list[str | None]:
        roles, warnings = self.roles, []
        if self.settings.task is None:
            warnings += [advice.looks_like_classes(name, y) for name, y in table.targets.items()]
        # A column that is no input leaks all the same, through the rows that it ties together.
        unused = {name: v[kept[kept < len(v)]] for name, v in self.unused.columns().items()}
        for name, values in (self.columns | unused).items():
            if name in roles.targets or name == roles.order or not len(values):
                continue
            if not holds_dates(name, values):
                warnings.append(repeating_id(name, values, table))
            elif roles.order is None:
                warnings.append(advice.sorted_date(name, values))
        for name, values in (table.inputs | table.targets).items():
            check = advice.spelled_twice if isinstance(values, Labels) else advice.gap_mark
            warnings.append(check(name, values))
        return [*warnings, *advice.leaks(table)]


def _marks(given: list[str | int | float]) -> tuple[str, ...]:
    """Each as it was given and, if it is a number such as -999,5, also as a plain one."""
    texts = [label(mark) for mark in given]
    numbers = [label(number(text, ".") or number(text, ",")) for text in texts]
    return tuple(dict.fromkeys(filter(None, texts + numbers)))


def total_rows(columns: dict[str, Values], sheet: Sheet) -> list[int]:
    rows = summary_rows(list(columns.values())).tolist()
    if rows:
        sheet.remarks.notes.append(
            "Dropped totals or averages of other rows: the table's row(s) "
            f"{listing([str(row + 1) for row in rows])}."
        )
    return rows


def rows_with_targets(targets: dict[str, Values], sheet: Sheet, but: list[int]) -> Ints:
    lacking = np.any([is_missing(values) for values in targets.values()], axis=0)
    if lacking.all():
        raise InputError(
            f"No row of {sheet.where} has a value for {listing(list(targets))}; check "
            f"{option('target')}."
        )
    if lacking.any():
        sheet.remarks.notes.append(f"Dropped {lacking.sum():,} row(s) with no target.")
    lacking[but] = True
    return np.flatnonzero(~lacking)
