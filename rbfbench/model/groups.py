"""What training returns: groups of units, summed on the targets' transformed scale."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from rbfbench.core.arrays import Floats, row_parts, take_columns
from rbfbench.model.network import Network
from rbfbench.model.transforms import Transform, Transforms, applied, slopes, undo_slopes, undone

_PART_ROWS = 32_768  # whose transformed copies stay in the cache


@dataclass(frozen=True, eq=False)
class Group:
    """A network that sees some of the encoded inputs, and adds to some of the outputs.

    Parameters
    ----------
    network : Network
        It may have no units, and be a bias and a linear term alone.
    inputs, outputs : tuple of int
        The positions of the network's inputs and outputs among those of the whole model.
    transforms : tuple of Transform or None
        One for each of `inputs`, applied before the network sees it; empty if there are none.
    """

    network: Network
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    transforms: Transforms = ()

    @classmethod
    def of(cls, network: Network, transforms: Transforms = ()) -> "Group":
        """The group that has all inputs and all outputs."""
        inputs, outputs = network.centers.shape[1], network.weights.shape[1]
        return cls(network, tuple(range(inputs)), tuple(range(outputs)), transforms)

    def seen(self, x: Floats) -> Floats:
        """The network's own inputs, from all encoded ones."""
        return applied(self.transforms, take_columns(x, self.inputs))

    def times(self, factor: float | Floats) -> "Group":
        """This group with its outputs multiplied by a number, or by one for each, as in a blend."""
        arrays = self.network.arrays
        linear = {n: arrays[n] * factor for n in ("weights", "linear", "bias") if n in arrays}
        return replace(self, network=replace(self.network, **linear))  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class GroupSum:
    """From `Samples.x` to `Samples.y`: the groups are summed, then each transform is undone.

    Parameters
    ----------
    groups : tuple of Group
        Each output must have at least one.
    transforms : tuple of Transform or None
        One for each output; empty if there are none.
    """

    groups: tuple[Group, ...]
    transforms: Transforms = ()

    @classmethod
    def of(cls, network: Network) -> "GroupSum":
        """One network, with no transforms."""
        return cls((Group.of(network),))

    @property
    def outputs(self) -> int:
        return 1 + max(max(group.outputs) for group in self.groups)

    @property
    def units(self) -> int:
        return sum(group.network.units for group in self.groups)

    @property
    def parameters(self) -> int:
        return sum(group.network.parameters for group in self.groups)

    @property
    def is_finite(self) -> bool:
        return all(np.isfinite(group.network.flatten()).all() for group in self.groups)

    def summed(self, x: Floats) -> Floats:
        """The sum itself, on the transformed scale: (rows, outputs)."""
        first, every = self.groups[0], tuple(range(self.outputs))
        if len(self.groups) == 1 and first.outputs == every and not any(first.transforms):
            return first.network.predict(first.seen(x))
        total = np.zeros((len(x), len(every)))
        for part in row_parts(len(x), _PART_ROWS):
            for group, seen in zip(self.groups, self._by_group(applied, x[part]), strict=True):
                total[part, group.outputs] += group.network.predict(seen)
        return total

    def predict(self, x: Floats) -> Floats:
        """The outputs on the scale of `Samples.y`: (rows, outputs)."""
        return undone(self.transforms, self.summed(x))

    def summed_gradient(self, x: Floats) -> Floats:
        """The derivative of `summed`: (rows, outputs, inputs)."""
        total = np.zeros((len(x), self.outputs, x.shape[1]))
        parts = self.groups, self._by_group(applied, x), self._by_group(slopes, x)
        for group, seen, inner in zip(*parts, strict=True):
            outputs = np.array(group.outputs)[:, None]
            total[:, outputs, group.inputs] += group.network.gradient(seen) * inner[:, None]
        return total

    def gradient(self, x: Floats) -> Floats:
        """The derivative of `predict`: (rows, outputs, inputs)."""
        total = self.summed_gradient(x)
        if any(self.transforms):
            total *= undo_slopes(self.transforms, self.summed(x))[:, :, None]
        return total

    def _by_group(
        self, function: Callable[[Transforms, Floats], Floats], x: Floats
    ) -> Iterator[Floats]:
        """`function` of each group's transforms and inputs. What groups share is computed once."""
        inputs, transforms, places = self._transformed_inputs
        shared = function(transforms, take_columns(x, inputs))
        for group, own in zip(self.groups, places, strict=True):
            yield take_columns(shared, own) if own else function((), take_columns(x, group.inputs))

    @cached_property
    def _transformed_inputs(self) -> tuple[tuple[int, ...], Transforms, list[tuple[int, ...]]]:
        """The distinct pairs of an input and its transform, and each group's places among them."""
        pairs: dict[tuple[int, Transform | None], int] = {}
        places = [
            tuple(pairs.setdefault(pair, len(pairs)) for pair in zip(g.inputs, g.transforms))  # noqa: B905
            for g in self.groups
        ]
        return tuple(k for k, _ in pairs), tuple(transform for _, transform in pairs), places
