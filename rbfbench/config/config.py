"""A validated config: shared settings, and the axes along which they vary."""

import functools
import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from rbfbench.config.axes import Axis
from rbfbench.config.combination import Combination, combine
from rbfbench.config.keys import MAX_COMBINATIONS, MAX_RUNS, ReportSettings
from rbfbench.config.layer import Key, Layer, dotted, override
from rbfbench.core.errors import InputError
from rbfbench.core.settings import Label

RUNS_FOLDER = Path("results", "runs")


@dataclass(frozen=True)
class Config:
    name: str
    source: str  # the file, for messages
    base: Layer
    labelled: list[Axis]
    swept: list[Axis]
    report: ReportSettings
    refit: bool
    linear_baseline: bool

    @property
    def axes(self) -> list[str]:
        return [axis.name for axis in (*self.labelled, *self.swept)]

    @property
    def default_folder(self) -> Path:
        return RUNS_FOLDER / self.name

    def combinations(self) -> list[Combination]:
        return self._combinations

    @functools.cached_property
    def _combinations(self) -> list[Combination]:
        axes = [*self.labelled, *self.swept]
        if (count := math.prod(len(axis.points) for axis in axes)) > MAX_COMBINATIONS:
            longest = max(axes, key=lambda axis: len(axis.points))
            raise longest.written.refuse(
                f"{count:,} combinations are over the limit of {MAX_COMBINATIONS:,}; sweep fewer"
            )
        found, runs = [], 0
        for named, written, swept in self._layers():
            layer = override(written, swept)
            try:
                found.append(self._with_unused(combine(named, layer, self.source)))
            except InputError as error:
                if not (found and named):
                    raise
                which = ", ".join(f"{axis}={label}" for axis, label in named.items())
                raise InputError(f"{error}\n(in the combination {which})") from None
            if (runs := runs + found[-1].runs) > MAX_RUNS:
                raise layer[("runs",)].refuse(f"the study has over {MAX_RUNS:,} runs; lower runs")
        for axis in self.swept:
            _check_matters(axis, found)
        return found

    def _layers(self) -> Iterator[tuple[dict[str, Label], Layer, Layer]]:
        """Each combination's labels, its keys before the sweep, and those that the sweep sets."""
        axes = [*self.labelled, *self.swept]
        for labels in itertools.product(*(axis.points for axis in axes)):
            layers = [axis.points[label] for axis, label in zip(axes, labels, strict=True)]
            written = functools.reduce(override, layers[: len(self.labelled)], self.base)
            # As one layer, so that the order of the swept keys is free.
            swept = functools.reduce(override, layers[len(self.labelled) :], Layer())
            yield dict(zip(self.axes, labels, strict=True)), written, swept

    def overridden(self, unless_swept: bool = False) -> str:
        """A sentence on the written keys that the sweep overrides throughout, or "" if none.

        With `unless_swept`, it leaves out a key whose value the sweep also takes.
        """
        given, kept = dict[tuple[Key, str], None](), set()
        for _, written, swept in self._layers() if self.swept else ():
            final = override(written, swept)
            for key, node in written.items():
                given[key, node.where] = None
                equal = key in final and unless_swept and final[key].value == node.value
                if equal or final.get(key) is node:
                    kept.add((key, node.where))
        lost = [f"{dotted(key)} ({where})" for key, where in given if (key, where) not in kept]
        return f"The sweep overrides {', '.join(lost)}." if lost else ""

    def _with_unused(self, combination: Combination) -> Combination:
        unused = tuple(
            axis.name
            for axis in self.swept
            if (keys := axis.points[combination.labels[axis.name]])
            and all(map(combination.ignores, keys))
        )
        return replace(combination, unused=unused) if unused else combination


def _check_matters(axis: Axis, combinations: list[Combination]) -> None:
    """Some methods may ignore a swept key, as long as one is trained with two of its values."""
    used = [each for each in combinations if axis.name not in each.unused]
    if len(used) == len(combinations) or len(axis.points) == 1:
        return
    others = {tuple(v for name, v in each.labels.items() if name != axis.name) for each in used}
    if len(others) == len(used):
        baselines = all(each.baseline for each in combinations)
        cause = "a baseline has no network" if baselines else _overruling(axis.name)
        raise axis.written.refuse(
            f"sweeping {axis.name} changes nothing, since {cause}; remove it from the sweep"
        )


def _overruling(name: str) -> str:
    causes = {
        "network": "this placement or kind of network sets it itself",
        "optimizer": "the budget sets the length of the search",
        "placement": "network.width takes the place of the width rule",
    }
    return causes.get(name.partition(".")[0], "nothing is tuned without an optimizer")
