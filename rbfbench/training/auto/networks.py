"""The candidates whose few units are tuned: a mean of networks, and a distilled one."""

from dataclasses import replace

import numpy as np

from rbfbench.core.samples import Samples
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.network import Network, NetworkSettings
from rbfbench.model.transforms import Transforms, applied, undone
from rbfbench.training.auto.blend import Blend
from rbfbench.training.auto.candidate import Candidate
from rbfbench.training.auto.distill import distill
from rbfbench.training.auto.folds import Validation
from rbfbench.training.auto.prune import mean_of, prune
from rbfbench.training.auto.sizing import Sizing
from rbfbench.training.recipe import Recipe
from rbfbench.training.selection import Structure

_MOST_ROWS = 400_000  # hundreds for each parameter; more would lower the error by about 0.1 %


class TunedNetworks(Candidate):
    """Gaussian units with widths of their own, on inputs under the given transforms."""

    def __init__(self, validation: Validation, transforms: Transforms, bias: bool) -> None:
        self.transforms = transforms
        seen = validation.changed(self._seen)
        recipe = Recipe(network=NetworkSettings(variant="classical", bias=bias), penalty="auto")
        self.sizing = Sizing(recipe, seen)
        self.fits = self.sizing.best_penalty()
        structure = Structure("network", ("gaussian",), powers=any(transforms))
        super().__init__(structure, validation)

    def _seen(self, samples: Samples) -> Samples:
        rows = samples.at_most(_MOST_ROWS, np.random.default_rng(0))
        return replace(rows, x=applied(self.transforms, rows.x))

    def on_folds(self) -> list[GroupSum]:
        return [*map(self.as_sum, self.fits.networks)]

    def as_sum(self, network: Network) -> GroupSum:
        return GroupSum((Group.of(network, self.transforms),))

    @property
    def units(self) -> int:
        return sum(network.units for network in self.fits.networks)

    def on_all_rows(self) -> GroupSum:
        return self.as_sum(mean_of(self.sizing.ensemble(self.fits)))


class Distilled(Candidate):
    """One tuned network, taught by a blend. Each fold's is taught by that fold's blend."""

    def __init__(self, teacher: Blend, tuned: TunedNetworks, units: int) -> None:
        self._teacher, self._tuned, fits = teacher, tuned, tuned.fits
        self._recipe = fits.recipe.with_units(min(units, fits.networks[0].units))
        folds = zip(
            fits.networks, teacher.on_folds(), tuned.sizing.validation.training, strict=True
        )
        self._students = [self._taught(*fold) for fold in folds]
        structure = replace(tuned.structure, kind="distilled")
        super().__init__(structure, tuned.validation)

    def on_folds(self) -> list[GroupSum]:
        return [*map(self._tuned.as_sum, self._students)]

    def _taught(self, start: Network, teacher: GroupSum, samples: Samples) -> Network:
        tuned, recipe = self._tuned, self._recipe
        if start.units > self.units:
            start = prune(start, samples, self.units, recipe.fixed_penalty)
        return distill(
            start,
            lambda x: teacher.summed(undone(tuned.transforms, x)),
            recipe,
            samples,
            tuned.sizing.validation,
        )

    @property
    def units(self) -> int:
        return int(self._recipe.network.units)

    def on_all_rows(self) -> GroupSum:
        samples = self._tuned.sizing.validation.sample
        return self._tuned.as_sum(
            self._taught(self._students[0], self._teacher.on_all_rows(), samples)
        )
