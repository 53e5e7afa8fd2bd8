"""Whether the parts of a model that was read from a file fit together."""

import numpy as np

from rbfbench.model.basis import BASES
from rbfbench.model.encoding import Encoding, Number
from rbfbench.model.groups import GroupSum
from rbfbench.model.lags import Lags
from rbfbench.model.network import Network, width_shape
from rbfbench.model.uncertainty import Uncertainty


def check_parts(
    encoding: Encoding, whole: GroupSum, uncertainty: tuple[Uncertainty, ...], lags: Lags | None
) -> None:
    """Raise ValueError if they do not. The kernels check no shape themselves."""
    _check_encoding(encoding, lags)
    if lags is not None:
        lags.check(encoding.width, len(encoding.targets), whole)
    _check_sum(whole, encoding.width if lags is None else len(lags.regressors), encoding.outputs)
    _check_uncertainty(uncertainty, encoding)


def _check_encoding(encoding: Encoding, lags: Lags | None) -> None:
    if (
        not (encoding.inputs or lags)
        or not encoding.outputs
        or (encoding.classes and encoding.targets)
    ):
        raise ValueError("it needs inputs, and either targets or classes")
    for column in (*encoding.inputs, *encoding.targets):
        if isinstance(column, Number):
            valid = column.scale > 0
        else:
            valid = len(np.array([*column.vectors, column.fill])) == len(column.levels) + 1
        if not valid:
            raise ValueError(f"the encoding of '{column.name}' is invalid")


def _check_sum(whole: GroupSum, width: int, count: int) -> None:
    outputs = {output for group in whole.groups for output in group.outputs}
    if outputs != {*range(count)} or len(whole.transforms) not in (0, len(outputs)):
        raise ValueError("its groups and transforms must match its outputs")
    for group in whole.groups:
        inputs = len(group.inputs)
        known = {k for k in group.inputs if 0 <= k < width}
        if len(known) != inputs or len(group.transforms) not in (0, inputs):
            raise ValueError("a group's inputs and transforms must match the encoding")
        if not 0 < len(set(group.outputs)) == len(group.outputs):
            raise ValueError("a group needs distinct outputs")
        _check_network(group.network, inputs, len(group.outputs))


def _check_uncertainty(uncertainty: tuple[Uncertainty, ...], encoding: Encoding) -> None:
    if len(uncertainty) not in (0, len(encoding.targets)):
        raise ValueError("its uncertainty must match its targets")
    for each in uncertainty:
        if each.noisiness is not None:
            _check_sum(each.noisiness, encoding.width + 1, 1)
        known = all(
            term.basis in BASES
            and {*term.inputs} <= {*range(encoding.width)}
            and term.widths.shape == (len(term.inputs),)
            for term in each.covariance.terms
        )
        if not known or each.anchors.shape[1:] != (encoding.width,):
            raise ValueError("its uncertainty must match its inputs")


def _check_network(network: Network, inputs: int, outputs: int) -> None:
    if network.basis not in BASES and network.variant != "sigmoid":
        raise ValueError(f"there is no basis '{network.basis}'")
    units = network.units
    shapes = {
        "centers": (units, inputs),
        "widths": width_shape(network.variant, units, inputs),
        "weights": (units, outputs),
        "linear": (inputs, outputs),
        "bias": (outputs,),
    }
    if network.variant == "classical" and len(network.widths) == 1:  # shared by all units
        shapes["widths"] = (1, inputs)
    for name, array in network.arrays.items():
        if array.shape != shapes[name]:
            raise ValueError(f"its {name} must have the shape {shapes[name]}")
