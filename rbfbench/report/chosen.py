"""What `network.basis: auto` chose, in words."""

from collections import Counter
from collections.abc import Iterator

from rbfbench.core.wording import counted, listed, plural
from rbfbench.model.columns import label
from rbfbench.model.groups import Group
from rbfbench.model.model import Model
from rbfbench.model.transforms import Transform
from rbfbench.report.vocabulary import MOST_TARGETS
from rbfbench.results.record import Record
from rbfbench.training.selection import Selection

_MOST_ROWS = 10  # outliers that are named


def sentences(record: Record | None) -> Iterator[str]:
    """A line for each target: the size, the bases, the transforms, and whether it holds inputs."""
    if record is None or (model := record.model) is None:
        return
    names = model.encoding.target_names
    for output, selection in enumerate(record.selections[:MOST_TARGETS]):
        groups = [group for group in model.groups if output in group.outputs]
        parts = [_units(model, groups), _transforms(model, groups, output)]
        holds = "the inputs of training rows" if selection.holds_inputs else "no training inputs"
        whose = f" for {names[output]}" * (len(names) > 1)
        yield f"Chosen{whose}: {'; '.join(parts)}. The model holds {holds}."


def _units(model: Model, groups: list[Group]) -> str:
    by_basis: Counter[str] = Counter()
    for group in groups:
        by_basis[group.network.basis] += group.network.units
    by_basis = +by_basis  # without those that have none
    counts = listed(f"{count:,} {basis}" for basis, count in by_basis.most_common())
    units = f"{counts} {plural('unit', by_basis.total())}" if by_basis else ""
    if any(group.network.linear is not None for group in groups):
        line = "logistic regression" if model.encoding.classes else "a linear model"
        return f"{units} with a linear term" if units else f"{line} with no units"
    return units or "a constant"


def _transforms(model: Model, groups: list[Group], output: int) -> str:
    pairs = (zip(group.inputs, group.transforms, strict=False) for group in groups)
    powered = {k for pair in pairs for k, transform in pair if transform}
    parts = [f"powers of {counted(len(powered), 'input')}"] * bool(powered)
    if model.sum.transforms and (own := model.sum.transforms[output]) and own.power != 1:
        parts.insert(0, _power(own))
    return listed(parts) or "no learned transforms"


def _power(transform: Transform) -> str:
    if transform.power == 0:
        return "the logarithm of the target"
    return f"the target to the power {transform.power:g}"


def outlier_warnings(record: Record | None) -> Iterator[str]:
    if record is None or record.model is None:
        return
    for name, selection in zip(record.model.encoding.target_names, record.selections, strict=False):
        if selection.outliers:
            yield _outliers(name, selection)


def _outliers(name: str, selection: Selection) -> str:
    rows, values = selection.outliers, selection.outlier_values
    named = f"{plural('row', len(rows))} {listed((row + 1 for row in rows), _MOST_ROWS)}"
    commonest = Counter(values).most_common(1)[0][0]
    span = f"{commonest:g}" if len(set(values)) == 1 else f"{min(values):g} to {max(values):g}"
    return (
        f"'{name}' has {counted(len(rows), 'gross outlier')} ({span}) that the inputs do not "
        f"explain, in {named} of those that have a target. Outliers are left out of training, but "
        "scored among the test rows. If a value marks a missing result, give it as in "
        f"`--missing {label(commonest)}` (dataset.missing); otherwise check those rows."
    )
