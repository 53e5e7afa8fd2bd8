"""What `optimize` seeks: a target to minimize or maximize, under limits on targets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.model.groups import GroupSum
from rbfbench.model.model import Model
from rbfbench.model.transforms import applied

_LIMIT = re.compile(r"(.+?)\s*([<>]=?|[≤≥])\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)")


@dataclass(frozen=True)
class Goal:
    """Each of its terms is `sign * (summed[output] - bound)`, on the scale where groups are summed.

    Transforms are increasing, so the best point is the same there, and intervals are symmetric.
    The first term is to be minimized, and has the sign 0 if no target is named. The others are
    the limits, which hold where they are at most 0.
    """

    sum: GroupSum  # only the groups that add to these outputs
    outputs: tuple[int, ...]
    signs: Floats
    bounds: Floats
    limits: tuple[str, ...]  # as they were written

    @classmethod
    def of(
        cls, model: Model, minimize: str | None, maximize: str | None, where: Sequence[str]
    ) -> "Goal":
        if model.encoding.classes:
            raise InputError("optimize needs a model of numeric targets, and this is a classifier.")
        if minimize is not None and maximize is not None:
            raise InputError("Give --minimize or --maximize, not both; limit the other by --where.")
        name = maximize if minimize is None else minimize
        first = (0, 0, 0.0) if name is None else (_output(model, name), 1 if minimize else -1, 0.0)
        outputs, signs, bounds = zip(first, *(_limit(model, text) for text in where), strict=True)
        needed = GroupSum(tuple(g for g in model.groups if {*g.outputs} & {*outputs}))
        return cls(needed, outputs, np.array(signs, float), np.array(bounds), tuple(where))

    @property
    def has_target(self) -> bool:
        return bool(self.signs[0])

    def terms(self, x: Floats) -> Floats:
        """(rows, 1 + limits), for encoded rows."""
        return self.signs * (self.sum.summed(x)[:, self.outputs] - self.bounds)

    def slopes(self, x: Floats) -> Floats:
        """The derivative of `terms`: (rows, 1 + limits, inputs)."""
        return self.signs[:, None] * self.sum.summed_gradient(x)[:, self.outputs]


def best_of(terms: Floats) -> int:
    """The best row that keeps the limits, or else the one that comes nearest to them."""
    return int(np.lexsort((terms[:, 0], excess(terms)))[0])


def excess(terms: Floats) -> Floats:
    """By how much each row breaks the limits."""
    return np.maximum(terms[..., 1:], 0).sum(axis=-1)


def _output(model: Model, name: str) -> int:
    names = model.encoding.target_names
    if name in model.encoding.input_names:
        raise InputError(f"'{name}' is an input, not a target. To bound it, give --within.")
    if name not in names:
        raise InputError(f"The model has no target '{name}'; {suggest(name, names)}")
    return names.index(name)


def _limit(model: Model, text: str) -> tuple[int, int, float]:
    if not (match := _LIMIT.fullmatch(text.strip())) or not np.isfinite(float(match[3])):
        example = model.encoding.target_names[-1]
        raise InputError(
            f'--where takes a limit on a target, such as "{example}<=5", not "{text}".'
        )
    output = _output(model, match[1])
    values = {name: np.array([float(match[3])]) for name in model.encoding.target_names}
    bound = applied(model.sum.transforms, model.encoding.encode_targets(values))[0, output]
    return output, 1 if match[2][0] in "<≤" else -1, float(bound)
