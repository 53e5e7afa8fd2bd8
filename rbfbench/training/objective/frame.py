"""The one place where data are centered and scaled for the kernels.

In a frame the data are of size 1, so that float32 serves values near 1e9 or 1e-9 alike, and a fit
does not depend on their units.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rbfbench.core.arrays import Floats, Ints, Reals, read_only
from rbfbench.core.samples import Samples
from rbfbench.kernels.blocks import fill_blocks
from rbfbench.kernels.lanes import LANES, aligned
from rbfbench.kernels.network import Rows
from rbfbench.model.network import Network


@dataclass(frozen=True)
class Frame:
    """`(x - x_origin) / x_unit` and `(y - y_origin) / y_unit`."""

    x_origin: Floats
    x_unit: Floats
    y_origin: Floats
    y_unit: float

    @classmethod
    def about(cls, samples: Samples, x_origin: Floats, x_unit: Floats, center_y: bool) -> "Frame":
        """The frame in which the targets have an RMS of 1."""
        y_origin = samples.y.mean(axis=0) * center_y
        y_unit = math.sqrt(np.mean((samples.y - y_origin) ** 2)) or 1.0
        return cls(x_origin, x_unit, y_origin, y_unit)

    def samples(self, samples: Samples) -> Samples:
        x = samples.x - self.x_origin
        x *= 1 / self.x_unit  # in place, since a second copy of many rows is slow to allocate
        y = (samples.y - self.y_origin) / self.y_unit
        return Samples(x, y, weights=samples.weights)

    def rows(self, samples: Samples, dtype: Any, spare_columns: int = 0) -> Rows:
        """The samples in blocks, with room for more columns after the inputs."""
        columns = samples.x.shape[1] + spare_columns, samples.y.shape[1], 1
        rows = Rows(*(aligned((-(-len(samples) // LANES), n), dtype) for n in columns))
        self.fill(rows, samples, np.arange(len(samples)))
        return rows

    def fill(self, rows: Rows, samples: Samples, order: Ints) -> None:
        """Put the samples in `rows`, in this order."""
        y_factor = np.full(len(self.y_origin), 1 / self.y_unit)
        fill_blocks(read_only(samples.x), order, self.x_origin, 1 / self.x_unit, rows.x)
        fill_blocks(read_only(samples.y), order, self.y_origin, y_factor, rows.y)
        mask: Reals = rows.mask.reshape(-1)
        mask[: len(order)] = 1 if samples.weights is None else np.sqrt(samples.weights[order])


class NetworkFrame:
    """A frame for the data, and the parameters of the same network in it.

    A flat parameter there is `(parameter - offset) / scale`. Moving the inputs' origin also adds
    a sigmoid's slopes to its threshold, and a linear term to the bias. That would bend a box, so
    the origin of such a network moves only if those parameters are `unbounded`.

    Parameters
    ----------
    network : Network
        Only its shape counts.
    samples : Samples
    ridge : ndarray of shape (parameters,)
        `Objective.ridge`. The attribute of this name is its form for the loss in the frame.
    unbounded : ndarray of bool, shape (parameters,), optional
    """

    def __init__(
        self,
        network: Network,
        samples: Samples,
        ridge: Floats,
        unbounded: NDArray[np.bool_] | None = None,
    ) -> None:
        self._layout = layout = network.layout
        self._radial = radial = network.basis_function.radial
        linear = network.linear is not None

        def can_absorb(name: str) -> bool:
            return name in network.arrays and not ridge[getattr(layout, name)].any()

        def is_free(name: str) -> bool:
            part = getattr(layout, name)
            return unbounded is not None and can_absorb(name) and bool(unbounded[part].all())

        movable = (radial or is_free("widths")) and (not linear or is_free("bias"))
        level = "weights" if network.normalized and can_absorb("weights") else "bias"
        unit = samples.spreads()
        if radial and network.widths.shape[1] == 1:  # round units stay round
            unit = np.full_like(unit, math.sqrt(np.mean(unit**2)))
        unit = np.where(unit > 0, unit, unit.max() or 1.0)
        origin = samples.x_statistics.mean * movable
        self.data = data = Frame.about(samples, origin, unit, can_absorb(level))

        self._moves_bias = linear and movable
        centers, widths = (unit, unit[: network.widths.shape[1]]) if radial else (1 / unit, 1.0)
        slopes = data.y_unit / unit[:, None]
        self.scale = network.per_parameter(
            data.y_unit, centers=centers, widths=widths, linear=slopes
        )
        self.offset = network.per_parameter(0.0, centers=origin * radial, **{level: data.y_origin})
        self.loss_per_square = samples.y.size / data.y_unit**2
        self.ridge = ridge * network.invert_widths(self.scale) ** 2 * self.loss_per_square

    def to_frame(self, flat: Floats) -> Floats:
        # Rounded just as the rows are, so that a center on a row stays exactly on it.
        return (self._moved(flat.copy(), self.data.x_origin) - self.offset) * (1 / self.scale)

    def from_frame(self, flat: Floats) -> Floats:
        return self._moved(flat * self.scale + self.offset, -self.data.x_origin)

    def gradient_from_frame(self, gradient: Floats) -> Floats:
        """A gradient by the network's own parameters, from that by the frame's."""
        layout, origin, gradient = self._layout, self.data.x_origin, gradient / self.scale
        if not self._radial:
            gradient[layout.centers] += np.outer(gradient[layout.widths], origin).ravel()
        if self._moves_bias:
            gradient[layout.linear] += np.outer(origin, gradient[layout.bias]).ravel()
        return gradient

    def _moved(self, flat: Floats, origin: Floats) -> Floats:
        layout = self._layout
        if not self._radial:
            flat[layout.widths] += flat[layout.centers].reshape(-1, len(origin)) @ origin
        if self._moves_bias:
            flat[layout.bias] += origin @ flat[layout.linear].reshape(len(origin), -1)
        return flat
