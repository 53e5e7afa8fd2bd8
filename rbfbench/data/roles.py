"""Which column is what: targets, inputs, group, order and weight."""

from dataclasses import dataclass

from rbfbench.core.errors import InputError
from rbfbench.core.wording import listed
from rbfbench.data.dataset_settings import Column, DatasetSettings, option
from rbfbench.data.read.sheet import Sheet


@dataclass(frozen=True)
class Roles:
    """The settings' columns, by their names in the sheet."""

    targets: list[str]
    candidates: list[str]  # for inputs
    insisted: set[str]  # inputs that stay, whatever they look like
    categorical: list[str]
    group: str | None
    order: str | None
    weight: str | None
    fill: dict[str, str]

    @classmethod
    def of(cls, sheet: Sheet, settings: DatasetSettings) -> "Roles":
        def named(key: str) -> list[str]:
            given: Column | list[Column] | None = getattr(settings, key)
            columns = [] if given is None else given if isinstance(given, list) else [given]
            return list(dict.fromkeys(n for c in columns for n in sheet.resolve_list(c, key)))

        inputs, ignored, categorical = named("inputs"), named("ignore"), named("categorical")
        group, order, weight = (
            None if column in (None, "none") else sheet.resolve(column, key)
            for key in ("group", "order", "weight")
            for column in [getattr(settings, key)]
        )
        aside = {*ignored, group, order, weight}
        others = [name for name in sheet.names if name not in aside and name not in inputs]
        filled = [name for name in others if name not in sheet.blank] or others
        declared = [name for name in sheet.outputs if name in others]
        if not (targets := named("target") or declared or filled[-1:]):
            raise InputError(
                f"No column of {sheet.where} is left to predict; set {option('target')}."
            )
        for key, names in (("inputs", inputs), ("ignore", ignored)):
            if both := [name for name in targets if name in names]:
                raise InputError(f"'{both[0]}' is the target; remove it from {option(key)}.")
        offered = inputs or [name for name in sheet.inputs if name in others] or others
        candidates = [name for name in offered if name not in targets and name not in ignored]
        if not inputs and (undeclared := [n for n in others if n not in (*offered, *targets)]):
            sheet.remarks.notes.append(f"Left out (not in @inputs): {listed(undeclared)}.")
        fill = settings.fill if isinstance(settings.fill, dict) else {}
        fills: dict[str, str] = {sheet.resolve(name, "fill"): how for name, how in fill.items()}
        insisted = {*inputs, *categorical}
        return cls(targets, candidates, insisted, categorical, group, order, weight, fills)
