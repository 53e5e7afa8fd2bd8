"""The interface of a placement: the step that puts a network's units in place."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from rbfbench.core.progress import Curves
from rbfbench.core.samples import Samples
from rbfbench.core.settings import Method
from rbfbench.model.network import Network, NetworkSettings


@dataclass(frozen=True)
class Placed:
    """The result of a placement."""

    network: Network  # complete, weights included
    curves: Curves = field(default_factory=dict)  # such as units against samples seen
    chosen: dict[str, float] = field(default_factory=dict)  # settings derived from the data


class Placement(Method):
    """A method's settings, and its work. The class docstring's first line is shown by `list`."""

    # A growing or GRNN placement finds its own size, and by default nothing is tuned after it.
    sizes_itself: ClassVar[bool] = False
    weighs_rows: ClassVar[bool] = False  # whether its own output weights honor `Samples.weights`

    def adapt(self, network: NetworkSettings) -> NetworkSettings:
        """The network that this placement makes of the one asked for. Raise ValueError, with the
        remedy, if they do not go together. Adapting twice must change nothing."""
        return network

    def require_gaussian(self, network: NetworkSettings) -> None:
        """For `adapt`, in a published method whose rules and kernels hold only for Gaussians."""
        if network.basis != "gaussian" or network.linear:
            key = "network.linear" if network.linear else f"network.basis: {network.basis}"
            raise ValueError(
                f"{self.name} is defined for Gaussian units with no linear term; drop {key}, "
                "or use the placement kmeans, fcm, ols or exact"
            )

    def check_size(self, network: NetworkSettings, rows: int) -> None:
        """Raise TrainingError, with the remedy, if it cannot work on this many training rows."""

    @abstractmethod
    def place(self, samples: Samples, network: NetworkSettings, rng: np.random.Generator) -> Placed:
        """Make a complete network for the training rows.

        Parameters
        ----------
        samples : Samples
        network : NetworkSettings
            As `adapt` returned them. `units` is a number unless the placement sizes itself.
        rng : numpy.random.Generator
            The only source of random numbers.

        Returns
        -------
        Placed
        """
