"""A user's function as a placement."""

import reprlib
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np

from rbfbench.core.errors import TrainingError
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Registry
from rbfbench.model.network import MAX_UNITS, NetworkSettings, width_shape
from rbfbench.plugins.marked import Plugin, asked_for, method_of
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.placement.clustering import ClusterRows, WidthRule
from rbfbench.training.placement.placement import Placed


class PlacementPlugin(Plugin, WidthRule):
    registry: ClassVar[Registry[Any]] = PLACEMENTS

    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        x, y = samples.x.copy(), samples.y.copy()
        result = self.call(rng, x=x, y=y, units=network.units, rng=rng)
        inputs, units = x.shape[1], None if self.sizes_itself else int(network.units)
        try:
            centers, widths = result if isinstance(result, tuple) else (result, None)
            centers = np.asarray_chkfinite(centers, np.float64, "C").reshape(units or -1, inputs)
            if not 0 < len(centers) <= MAX_UNITS:
                raise ValueError
            if widths is not None:
                widths = np.asarray_chkfinite(widths, np.float64)
                shape = width_shape(network.variant, len(centers), inputs)
                widths = np.broadcast_to(widths[:, None] if widths.ndim == 1 else widths, shape)
                if widths.min() <= 0:
                    raise ValueError
        except (TypeError, ValueError):
            raise TrainingError(
                f"the plugin {self.name} returned {reprlib.repr(result)}; return finite centers of "
                f"shape ({units or 'units'}, {inputs}), or those and positive widths for a "
                f"{network.variant} network"
            ) from None
        return self.around(centers, ClusterRows(samples.x), samples, network, widths)


def placement(function: Callable[..., Any]) -> type[PlacementPlugin]:
    """Make a function that returns centers a placement of the function's name.

    Parameters
    ----------
    function : callable
        It may take `x` (rows, inputs) and `y` (rows, outputs), the scaled training rows; `units`;
        and `rng`. Its other parameters are settings. It returns centers (units, inputs), or a
        tuple of those and widths. Without `units` it chooses the size itself.

    Examples
    --------
    >>> @placement
    ... def random_rows(x, units, rng):
    ...     return rng.choice(x, units, replace=False)
    """
    arguments = asked_for(function, ("x", "y", "units", "rng"))
    method = method_of(function, PlacementPlugin, arguments)
    method.sizes_itself = "units" not in arguments
    return method
