"""A model's best inputs, and the runs that are most worth doing next."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.files import replacing_output, write_csv
from rbfbench.core.wording import listed
from rbfbench.model.doubts import Doubts
from rbfbench.model.groups import Group
from rbfbench.model.model import Model
from rbfbench.model.transforms import undone
from rbfbench.model.uncertainty import LEVEL
from rbfbench.use import global_search
from rbfbench.use.best_point import best_point
from rbfbench.use.goal import Goal, best_of, excess
from rbfbench.use.next_runs import informative, promising
from rbfbench.use.outputs import FLAG_COLUMN, Outputs, check_holds_predictions
from rbfbench.use.region import Region

MOST_SUGGESTIONS = 500
_FAR = "far from the training rows"


@dataclass
class Optimum:
    """What `optimize` found.

    Attributes
    ----------
    table : DataFrame
        A row for the best inputs or for each suggested run: the inputs, then what `predict` adds.
    warnings : list of str
        Why the result may not hold.
    """

    table: pd.DataFrame
    warnings: list[str] = field(default_factory=list)

    def write(self, out: Path) -> list[str]:
        """Write the table as CSV. Returns a note if an earlier file was kept beside it."""
        check_holds_predictions(out)
        notes: list[str] = []
        with replacing_output(out, notes) as scratch:
            write_csv(scratch, self.table)
        return notes


def optimize(
    model: Model,
    *,
    minimize: str | None = None,
    maximize: str | None = None,
    where: str | Sequence[str] = (),
    within: Mapping[str, Sequence[Any]] | None = None,
    fix: Mapping[str, Any] | None = None,
    suggest: int | None = None,
    level: float = LEVEL,
    seed: int = 0,
) -> Optimum:
    """Find the inputs at which a model predicts the best value of a target.

    Parameters
    ----------
    model : Model
        A model of numeric targets.
    minimize, maximize : str, optional
        The target. Only `suggest` can do without one.
    where : str or list of str
        Limits on the predicted targets, such as `"mass <= 5"`.
    within : dict, optional
        For a number its `(low, high)`, in place of the training range; for a category the levels
        to choose among.
    fix : dict, optional
        Inputs that are held at a value.
    suggest : int, optional
        In place of the best inputs, this many runs to do next. With no target, they are those
        that would most improve the model.
    level : float
        Of the intervals.
    seed : int
        Of the random points from which the search starts.

    Returns
    -------
    Optimum

    Examples
    --------
    >>> optimize(model, minimize="mass", where="stress <= 200").table  # doctest: +SKIP
    """
    if model.lags is not None:
        raise InputError("A dynamic model has no best inputs apart from their past; use simulate.")
    goal = Goal.of(model, minimize, maximize, [where] if isinstance(where, str) else where)
    region, outputs = Region.of(model.encoding, within, fix), Outputs(model, level)
    rng = np.random.default_rng(seed)
    with threadpool_limits(1):  # or the result would depend on the number of cores
        runs = _points(region, [each.anchors for each in model.uncertainty])
        candidates = global_search.samples(region, rng)
        if suggest is not None:
            points = _suggested(model, goal, region, runs, candidates, suggest)
            return Optimum(_table(outputs, region, points), _range_warnings(model, region, points))
        if not goal.has_target:
            raise InputError("Name a target with --minimize or --maximize, or give --suggest N.")
        peaks = region.nearest_inside(np.vstack([runs, _centers(goal.sum.groups, region, rng)]))
        return _best(outputs, goal, region, np.vstack([peaks, candidates]))


def _suggested(
    model: Model, goal: Goal, region: Region, runs: Floats, candidates: Floats, count: int
) -> Floats:
    if not 1 <= count <= MOST_SUGGESTIONS:
        raise InputError(f"--suggest takes a number of runs from 1 to {MOST_SUGGESTIONS}.")
    if reason := model.why_no_intervals:
        raise InputError(f"--suggest weighs promise against uncertainty. {reason}")
    if len(distinct := np.unique(candidates, axis=0)) < count:
        raise InputError(f"The inputs allow only {len(distinct)} different runs; lower --suggest.")
    if not goal.has_target:
        return informative(model, goal, region, candidates, count)
    # Late in a search, the promise lies in a small patch around the best run.
    inside = region.nearest_inside(runs)
    best = inside[best_of(goal.terms(region.encoded(inside)))]
    shares = np.geomspace(0.01, 0.5, len(candidates) // 8)[:, None] * region.is_number
    around = best + shares * (candidates[: len(shares)] - best)
    outliers = _points(region, [each.set_aside for each in model.uncertainty])
    candidates = np.vstack([around, candidates])
    return promising(model, goal, region, runs, outliers, candidates, count)


def _best(outputs: Outputs, goal: Goal, region: Region, candidates: Floats) -> Optimum:
    model = outputs.model
    point = best_point(goal, region, candidates)[None]
    table = _table(outputs, region, point)
    found = Optimum(table, _range_warnings(model, region, point))
    if excess(goal.terms(x := region.encoded(point)))[0] > 0:
        values = model.encoding.decode(model.sum.predict(x))[0]
        nearest = dict.fromkeys(
            f"{model.encoding.target_names[m]} = {values[m]:.4g}" for m in goal.outputs[1:]
        )
        raise InputError(
            f"No inputs were found that meet {' and '.join(goal.limits)}; the nearest give "
            f"{', '.join(nearest)}. Loosen --where, or widen the ranges with --within."
        )
    if reason := model.why_no_intervals:
        found.warnings.append(
            f"{reason} Nor does it record where its training rows lie, so these "
            "inputs may be a combination that the data do not support."
        )
    elif not _supported(model, goal, region, point)[0]:
        table[FLAG_COLUMN] = "; ".join(filter(None, [table[FLAG_COLUMN][0], _FAR]))
        warning = (
            f"These inputs lie {_FAR}, farther than those lie from each other, so the data do not "
            "support the prediction. Confirm it by a run."
        )
        found.warnings.append(warning + _nearer(outputs, goal, region, candidates))
    return found


def _nearer(outputs: Outputs, goal: Goal, region: Region, candidates: Floats) -> str:
    """A sentence on the best of the sampled points that the data support, if there is one."""
    model = outputs.model
    terms = goal.terms(region.encoded(candidates))
    fit = _supported(model, goal, region, candidates) & (excess(terms) == 0)
    if not fit.any():
        return ""
    row = _table(outputs, region, candidates[fit][[terms[fit, 0].argmin()]]).iloc[0]
    shown = {name: v if isinstance(v, str) else f"{v:.4g}" for name, v in row.items()}
    inputs = listed([f"{name} = {shown[name]}" for name in model.encoding.input_names])
    target = model.encoding.target_names[goal.outputs[0]]
    return f" Near the data, {target} reaches {shown[f'predicted_{target}']} at {inputs}."


def _supported(model: Model, goal: Goal, region: Region, points: Floats) -> np.ndarray:
    return model.uncertainty[goal.outputs[0]].supports(region.encoded(points))


def _points(region: Region, parts: Sequence[Floats | None]) -> Floats:
    """The distinct points of some sets of encoded rows."""
    x = np.vstack([np.empty((0, region.encoding.width)), *(p for p in parts if p is not None)])
    return region.points(region.encoding.decode_inputs(np.unique(x, axis=0)))


def _centers(groups: Sequence[Group], region: Region, rng: np.random.Generator) -> Floats:
    """Points on the centers of units, where narrow peaks lie that random points would miss."""
    parts = []
    for group in groups:
        if group.network.units and group.network.basis_function.radial:
            centers = rng.permutation(group.network.centers)[: 4000 // len(groups)]
            parts.append(region.encoded(region.sample(len(centers), rng)))
            parts[-1][:, group.inputs] = undone(group.transforms, centers)
    return _points(region, parts)


def _range_warnings(model: Model, region: Region, points: Floats) -> list[str]:
    doubts = Doubts(model.encoding)
    doubts.count(region.rows(points))
    return doubts.sentences()


def _table(outputs: Outputs, region: Region, points: Floats) -> pd.DataFrame:
    rows = region.rows(points)
    columns = {name: np.asarray(values) for name, values in rows.items()}
    columns |= dict(zip(outputs.names, outputs.columns(region.encoded(points)), strict=True))
    return pd.DataFrame(columns | {FLAG_COLUMN: Doubts(region.encoding).flags(rows, len(points))})
