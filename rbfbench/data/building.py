"""From a sheet to a table: the rows and columns that are used, and what is said of the others."""

from dataclasses import replace

import numpy as np

from rbfbench.core.arrays import Floats, Ints
from rbfbench.core.errors import InputError
from rbfbench.core.wording import counted, listed
from rbfbench.data import advice
from rbfbench.data.dataset_settings import DatasetSettings, option
from rbfbench.data.dependence import is_timeline, repeat_columns
from rbfbench.data.identifiers import is_identifier, may_be_setting
from rbfbench.data.read.cells import missing_marks
from rbfbench.data.read.parsing import Kind, Parser
from rbfbench.data.read.sheet import Sheet
from rbfbench.data.roles import Roles
from rbfbench.data.table import Table, group_numbers
from rbfbench.data.time_order import in_time_order, is_clock, uneven_time
from rbfbench.model.columns import Labels, Values, as_floats, filled_down, is_missing
from rbfbench.model.dates import dates_or_numbers, holds_dates
from rbfbench.model.encoding import Reading
from rbfbench.model.timeline import Timeline

MAX_LEVELS = 1000
_SPARE_COLUMNS = 50  # that are no inputs, but are searched for dates and repeats


class TableBuilder:
    """Reads a sheet into a table, and records in the sheet's remarks what it did."""

    def __init__(self, sheet: Sheet, settings: DatasetSettings) -> None:
        self.sheet, self.settings, self.notes = sheet, settings, sheet.remarks.notes
        self.roles = Roles.of(sheet, settings)
        self.missing = missing_marks([] if settings.missing == "none" else settings.missing)
        kinds = self._given_kinds()
        self.spare = [name for name in sheet.names if name not in kinds][:_SPARE_COLUMNS]
        parser = Parser(
            sheet,
            kinds | dict.fromkeys(self.spare, "spare"),
            Reading(self.missing),
            settings.decimal,
            check_marks="none" not in settings.missing,
        )
        self.columns, self.kinds = parser.read_all(), parser.kinds
        self.omitted, self.lines = parser.omitted, parser.lines
        if settings.target is None:
            self._check_default_target()

    def build(self) -> Table:
        roles, rows = self.roles, len(next(iter(self.columns.values())))
        own_from = self.sheet.own_test_from
        fill_down = self._fill_down()
        kept = rows_with_targets({n: self.columns[n] for n in roles.targets}, self.sheet)
        kept = self._rows_with_inputs(kept)
        whole = self.columns
        if len(kept) < rows:
            self.columns = {
                name: values[kept].pruned() if isinstance(values, Labels) else values[kept]
                for name, values in self.columns.items()
            }
        self.reasons = {name: self._reason_to_omit(name) for name in roles.candidates}
        if self.settings.finds_split:
            self._find_order()
            self._find_group()
        group, order = self.roles.group, self.roles.order
        ids = {} if group is None else {group: self._complete(group, "group")}
        times = None if order is None else dates_or_numbers(order, self._complete(order, "order"))
        table = Table(
            inputs=self._inputs(),
            targets=self._targets(),
            ids=ids,
            groups=None if group is None else group_numbers(ids[group]),
            order=None if times is None else np.unique(times, return_inverse=True)[1],
            times=times,
            order_name=order,
            weights=None if roles.weight is None else self._weights(roles.weight),
            own_test=None if own_from is None else kept >= own_from,
            reading=Reading(self.missing, fill_down),
        )
        if self.settings.path:
            self.sheet.remarks.warnings += filter(None, self._warnings(table))
        if self.settings.lags is not None:
            line = Timeline.of(kept, self.lines, whole, group, order)
            table = in_time_order(table, line, self.notes)
        return table

    def _given_kinds(self) -> dict[str, Kind | None]:
        roles, task = self.roles, self.settings.task
        kinds: dict[str, Kind | None] = dict.fromkeys([*roles.candidates, *roles.targets])
        if roles.order is not None:
            kinds[roles.order] = None
        if roles.group is not None:
            kinds.setdefault(roles.group, "text")
        if roles.weight is not None:
            kinds[roles.weight] = "number"
        classes = roles.targets if task == "classification" else []
        kinds |= {
            n: "text" for n in (*self.sheet.nominal, *roles.categorical, *classes) if n in kinds
        }
        if task == "regression":
            kinds |= dict.fromkeys(roles.targets, "number")
        return kinds

    def _check_default_target(self) -> None:
        """It is the last column with values in the first rows, which may be one of remarks."""
        sheet, target = self.sheet, self.roles.targets[-1]
        later = [n for n in sheet.names[sheet.names.index(target) + 1 :] if n in sheet.blank]
        for name in (target, *(n for n in later if n in self.roles.candidates)):
            known = np.count_nonzero(~is_missing(self.columns[name]))
            if known and (name != target or known < len(self.lines) / 2):
                raise InputError(
                    f"{sheet.where}: the last column, '{name}', has a value in only {known:,} of "
                    f"{len(self.lines):,} rows. Name the column to predict with {option('target')}."
                )

    def _fill_down(self) -> tuple[str, ...]:
        roles, everywhere = self.roles, self.settings.fill == "down"
        filled = []
        for name, values in self.columns.items():
            asked = roles.fill.get(name) == "down" or (everywhere and name not in roles.targets)
            if not asked or name in self.spare:
                continue
            filled.append(name)  # even if none is missing here, since new rows may lack some
            self.columns[name] = filled_down(values)
            if missing := is_missing(values).sum() - is_missing(self.columns[name]).sum():
                self.notes.append(
                    f"Filled {counted(missing, 'missing value')} in '{name}' with the value above."
                )
        return tuple(filled)

    def _rows_with_inputs(self, rows: Ints) -> Ints:
        """A lone number under the target is a total, not a sample."""
        others = [self.columns[name] for name in self.roles.candidates]
        last = rows[-1:]
        if len(others) > 1 and len(rows) > 1 and all(is_missing(v[last])[0] for v in others):
            self.notes.append("Dropped the last row, which has a target but no input.")
            return rows[:-1]
        return rows

    def _without_role(self) -> dict[str, Values]:
        """Columns that are no inputs count too: they tie rows together all the same."""
        roles = self.roles
        taken = {*roles.targets, roles.group, roles.order, roles.weight}
        return {name: self.columns[name] for name in self.columns if name not in taken}

    def _find_order(self) -> None:
        if self.settings.order is None:
            columns = self._without_role().items()
            found = [name for name, v in columns if holds_dates(v) and is_timeline(v)]
            self._assign("order", found, "holds dates", "the latest rows are held out")

    def _find_group(self) -> None:
        if self.settings.group == "none":
            return
        columns = self._without_role()
        inputs = {n: columns[n] for n, why in self.reasons.items() if not why and n in columns}
        found = repeat_columns(columns, inputs, self._targets())
        if (group := self.roles.group) is None:
            self._assign("group", found, "marks repeats of one specimen", "no split divides them")
            if any(name in inputs and may_be_setting(name, inputs[name]) for name in found):
                self._keep_group_as_input(found[0], list(inputs))
        else:
            groups = group_numbers(self.columns[group])
            divided = (advice.divided_repeats(name, columns[name], groups) for name in found)
            self.sheet.remarks.warnings += filter(None, divided)

    def _assign(self, key: str, found: list[str], sign: str, effect: str) -> None:
        """Give the one column that was found this role, as if the user had."""
        if len(found) > 1:
            raise InputError(
                f"{self.sheet.where}: each of the columns {listed(found)} {sign}, so a random "
                f"split would flatter the model. Set {option(key)} to one of them, or to none. "
                f"That column is then no input, unless you list it under {option('inputs')}."
            )
        for name in found:
            self.roles = replace(self.roles, **{key: name})  # type: ignore[arg-type]
            if self.settings.inputs is None:
                self.reasons.pop(name, None)
            self.sheet.remarks.found[key] = name
            self.notes.append(
                f"The {key} column is '{name}': it {sign}, so {effect}. To do without, set "
                f"{option(key)} to none."
            )

    def _keep_group_as_input(self, group: str, inputs: list[str]) -> None:
        """As if the user had listed all the `inputs`, so that the resolved config does the same."""
        if self.settings.inputs is None:
            self.reasons = dict.fromkeys(inputs) | self.reasons
            self.sheet.remarks.found["inputs"] = inputs
            self.notes.append(
                f"'{group}' stays an input too, since it may be a setting. If it is only an id, "
                f"set {option('group', group)}."
            )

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
        reasons = self.reasons
        static = self.settings.lags is None
        if static and all(reasons.values()):  # a lone 1, 2, 3, ... is what the target depends on
            counters = [n for n, why in reasons.items() if why == "identifier-like"]
            reasons |= {name: None for name in counters if self.kinds[name] == "number"}
        for reason in dict.fromkeys(filter(None, reasons.values())):
            names = [name for name in reasons if reasons[name] == reason]
            self.notes.append(f"Left out ({reason}): {listed(names)}.")
        if {"date", "a clock", "identifier-like"} & {*reasons.values()}:
            self.notes.append(
                f"To use one of those, list it with the other inputs under {option('inputs')}."
            )
        for key in ("group", "order", "weight"):
            name, told = getattr(self.roles, key), key in self.sheet.remarks.found
            if not told and name not in (None, *reasons, *self.roles.targets):
                self.notes.append(f"Left out (the {key} column): {name}.")
        inputs = {name: self.columns[name] for name, reason in reasons.items() if not reason}
        if static and not inputs:
            raise InputError(
                f"{self.sheet.where} has no usable input beside the target; its columns are "
                f"{listed(self.sheet.names)}. Name some under {option('inputs')}, or check "
                f"{option('delimiter')}. For a time series, set {option('lags', 'auto')}."
            )
        notes = {name: note for name, v in inputs.items() if (note := self._check_input(name, v))}
        self.notes += list(notes.values())[:3]
        if len(notes) > 3:
            self.notes.append(f"Filled missing values likewise in {listed(list(notes)[3:], 10)}.")
        return inputs

    def _reason_to_omit(self, name: str) -> str | None:
        values = self.columns[name]
        missing = np.count_nonzero(is_missing(values)) / len(values)
        how = self.roles.fill.get(name)
        if missing == 1:
            return "empty"
        if how == "ignore" or (missing > 0.2 and self.settings.fill == "ignore"):
            return "too many missing values"
        if name in self.roles.insisted:
            return None
        if holds_dates(values):
            return "date"
        if self.settings.lags is not None and is_clock(
            values, self.columns.get(self.roles.group or "")
        ):
            return "a clock"
        return "identifier-like" if is_identifier(name, values) else None

    def _check_input(self, name: str, values: Values) -> str | None:
        """Refuses an unusable input, and returns the note on its missing values, if any."""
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
        if not (missing := np.count_nonzero(is_missing(values))):
            return None
        chosen = name in self.roles.fill or isinstance(self.settings.fill, str)
        # Remarks that rows leave off their end are no merged cells, and one label fills one way.
        chosen |= isinstance(values, Labels) and (name in self.omitted or len(values.levels) == 1)
        if missing > len(values) / 5 and not chosen:
            raise InputError(
                f"{self.sheet.where}: '{name}' is missing in {missing:,} of {len(values):,} rows, "
                f"more than a fifth. Set {option('fill')} to down (copy the value above, as for "
                "merged cells), median, or ignore (leave the column out)."
            )
        source = "mix of categories" if isinstance(values, Labels) else "median"
        count = counted(missing, "missing value")
        return f"Filled {count} in '{name}' with the training rows' {source}."

    def _complete(self, name: str, key: str) -> Values:
        values = self.columns[name]
        if missing := is_missing(values).sum():
            raise InputError(
                f"The {key} column '{name}' is missing in {counted(missing, 'row')}. Complete it, "
                f"set {option('fill')} to down, or set {option(key)} to none."
            )
        return values

    def _weights(self, name: str) -> Floats:
        weights = as_floats(self._complete(name, "weight"))
        if weights.min() < 0 or np.count_nonzero(weights) < 2:
            raise InputError(
                f"The weights in '{name}' must not be negative, and at least two must be above 0. "
                f"Correct them, or check {option('weight')}."
            )
        return weights

    def _warnings(self, table: Table) -> list[str | None]:
        warnings = []
        if self.settings.task is None:
            warnings.append(advice.combined(advice.looks_like_classes, table.targets))
        if self.settings.finds_split and self.settings.group is None and table.groups is None:
            warnings.append(advice.combined(advice.repeating_id, self._without_role()))
        if self.settings.finds_split and self.settings.order is None and table.order is None:
            warnings.append(advice.combined(advice.dates_as_numbers, table.inputs))
        if self.settings.lags is not None and self.roles.order is self.roles.group is None:
            times = [name for name, why in self.reasons.items() if why in ("date", "a clock")]
            warnings += [uneven_time(name, self.columns[name]) for name in times]
        warnings.append(advice.combined(advice.spikes, table.inputs))
        warnings.append(advice.combined(advice.spelled_twice, table.inputs | table.targets))
        return [*warnings, advice.leaks(table)]


def rows_with_targets(targets: dict[str, Values], sheet: Sheet) -> Ints:
    lacking = np.any([is_missing(values) for values in targets.values()], axis=0)
    if lacking.all():
        raise InputError(
            f"No row of {sheet.where} has a value for {listed(list(targets))}; check "
            f"{option('target')}."
        )
    if lacking.any():
        sheet.remarks.notes.append(f"Dropped {counted(lacking.sum(), 'row')} with no target.")
    return np.flatnonzero(~lacking)
