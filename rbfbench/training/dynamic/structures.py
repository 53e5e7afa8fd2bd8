"""What a candidate model is made of: its regressors, its size, and whether it integrates."""

from typing import NamedTuple

from rbfbench.model.lags import Lags, Regressor
from rbfbench.training.dynamic.arx import ORDERS
from rbfbench.training.dynamic.stretches import Records

UNITS = 6  # of one network, at first


class NarxStructure(NamedTuple):
    lags: Lags
    units: int = UNITS
    integrating: bool = False  # it adds to the targets' last values, which it otherwise ignores


def with_slopes(records: Records, lags: Lags) -> NarxStructure:
    """Add each target's latest change, which is too small beside its level for a unit to see."""
    targets = [target for target in records.targets if {1, 2} <= {*lags.of_signal(target)}]
    slopes = [Regressor(target, 1, difference=True) for target in targets]
    return NarxStructure(Lags((*lags.regressors, *slopes)))


def integrating(records: Records, lags: Lags) -> NarxStructure:
    """The same past as each target's last value and its changes, if its lags have no gaps."""
    regressors = [r for r in lags.regressors if r.signal not in records.targets]
    for target in records.targets:
        if not (own := lags.of_signal(target)) or own[-1] != len(own):
            return with_slopes(records, lags)
        regressors += [Regressor(target, 1), *(Regressor(target, k, True) for k in own[:-1])]
    return NarxStructure(Lags(tuple(regressors)), integrating=True)


def thinned(structure: NarxStructure) -> NarxStructure:
    """With ever wider gaps between its lags. Neighbors in the far past tell much the same, and a
    step of training costs the square of their number. Changes do not stand in for one another."""
    if structure.integrating:
        return structure
    kept = {0, *ORDERS, structure.lags.depth}
    regressors = tuple(r for r in structure.lags.regressors if r.lag in kept)
    return structure._replace(lags=Lags(regressors))
