"""Learning from a stream: feed rows in chunks, save, and go on later."""

import json
import zipfile
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.files import replacing
from rbfbench.model.network import Network, NetworkSettings
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.placement.sequential.data_scales import MEASURED_ROWS, measured_rows
from rbfbench.training.placement.sequential.hyperparameters import Sequential

if TYPE_CHECKING:
    from rbfbench.training.placement.sequential.single_pass import SinglePass

FORMAT, VERSION = "rbfbench learner", 1


class Learner:
    """A sequential learner that is fed rows as they come. However they are cut into chunks, and
    whenever it is saved and loaded, its network is exactly that of one pass over them.

    Parameters
    ----------
    placement : str or dict
        `ran`, `ranekf`, `mran` or `gap`, or a dict with that `name` and its settings.
    network : dict, optional
        Settings of the network, of which only `normalized` and `bias` count.

    Attributes
    ----------
    settings : Sequential
        The placement's settings, with the missing ones derived from the rows seen.

    Examples
    --------
    >>> x = np.linspace(0, 1, 200)[:, None]
    >>> learner = Learner("ranekf").feed(x[::2], np.sin(x[::2])).feed(x[1::2], np.sin(x[1::2]))
    >>> learner.seen, learner.network.predict(x).shape
    (200, (200, 1))
    """

    def __init__(
        self,
        placement: Sequential | dict[str, Any] | str,
        network: NetworkSettings | dict[str, Any] | None = None,
    ) -> None:
        parsed = PLACEMENTS.parse(placement)
        if not isinstance(parsed, Sequential):
            raise InputError("only ran, ranekf, mran and gap learn from a stream; choose one")
        self.placement = parsed
        self.settings = parsed  # with the missing values filled in, once rows have come
        self._network_settings = parsed.adapt(NetworkSettings.model_validate(network or {}))
        self._pass: SinglePass | None = None
        self._early: list[Floats] = []  # the rows so far, while more could change the defaults

    @property
    def seen(self) -> int:
        """The number of rows learned."""
        return self._pass.seen if self._pass else 0

    @property
    def network(self) -> Network:
        """The network so far."""
        return self._started().network(bool(self._network_settings.bias))

    def feed(self, x: ArrayLike, y: ArrayLike) -> Self:
        """Learn from more rows, in their order.

        Parameters
        ----------
        x : array_like of shape (rows, inputs)
        y : array_like of shape (rows,) or (rows, outputs)

        Returns
        -------
        Learner
            This learner.
        """
        x, y = self._checked(x, y)
        if not len(x):
            return self
        inputs, seen = x.shape[1], self.seen
        provisional = self.placement.missing() and seen < MEASURED_ROWS
        if self._pass is None:
            found = self.placement.defaults(x, y, self._network_settings.normalized)
            self._start(self.placement.model_copy(update=found), inputs, y.shape[1])
        elif provisional and measured_rows(seen + len(x)) > seen:
            # Start over in a new learner, so that a failure loses none of the earlier rows.
            rows = np.vstack([*self._early, np.hstack([x, y])])
            fresh = Learner(self.placement, self._network_settings).feed(
                rows[:, :inputs], rows[:, inputs:]
            )
            vars(self).update(vars(fresh))
            return self
        try:
            self._started().feed(x, y)
        finally:  # after an interruption too, the rows kept are the rows learned
            if provisional and self.seen < MEASURED_ROWS:
                self._early.append(np.hstack([x[: self.seen - seen], y[: self.seen - seen]]))
            else:
                self._early = []
        return self

    def save(self, path: str | PathLike[str]) -> None:
        """Write the state as a NumPy .npz file. An older file is replaced only on success."""
        single = self._started()
        header = {
            "format": FORMAT,
            "version": VERSION,
            "placement": self.placement.model_dump(),
            "settings": self.settings.model_dump(),
            "network": {
                "normalized": self._network_settings.normalized,
                "bias": self._network_settings.bias,
            },
            "inputs": single.inputs,
            "outputs": single.outputs,
        }
        arrays: dict[str, Any] = {"header": json.dumps(header), **single.arrays()}
        arrays["rows"] = np.vstack([np.empty((0, single.inputs + single.outputs)), *self._early])
        with replacing(Path(path)) as scratch, scratch.open("wb") as file:
            np.savez(file, **arrays)

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Self:
        """The learner that `save` wrote. Reading a file never runs code."""
        try:
            with Path(path).open("rb") as file, np.lib.npyio.NpzFile(file) as arrays:
                return cls._restore(dict(arrays))
        except (OSError, ValueError, KeyError, TypeError, zipfile.BadZipFile) as error:
            raise InputError(f"{path} cannot be read as a saved learner: {error}") from error

    @classmethod
    def _restore(cls, arrays: dict[str, np.ndarray]) -> Self:
        header = json.loads(str(arrays["header"]))
        if header["format"] != FORMAT:
            raise ValueError("it is another kind of file")
        if header["version"] > VERSION:
            raise ValueError(f"its format version is {header['version']}; upgrade rbfbench")
        learner = cls(header["placement"], header["network"])
        settings = type(learner.placement).model_validate(header["settings"])
        inputs, outputs, rows = header["inputs"], header["outputs"], arrays["rows"]
        if settings.missing() or min(inputs, outputs) < 1 or rows.shape[1:] != (inputs + outputs,):
            raise ValueError("its header does not describe its contents")
        learner._start(settings, inputs, outputs)
        learner._started().restore(arrays)
        learner._early = [rows]
        return learner

    def _start(self, settings: Sequential, inputs: int, outputs: int) -> None:
        from rbfbench.training.placement.sequential.single_pass import SinglePass

        self.settings = settings
        self._pass = SinglePass(
            settings.rules(inputs, self._network_settings.normalized), inputs, outputs
        )

    def _started(self) -> "SinglePass":
        if self._pass is None:
            raise InputError("the learner has seen no rows yet; call feed(x, y) first")
        return self._pass

    def _checked(self, x: ArrayLike, y: ArrayLike) -> tuple[Floats, Floats]:
        x, y = np.asarray(x, np.float64), np.asarray(y, np.float64)
        y = y[:, None] if y.ndim == 1 else y
        if x.ndim != 2 or y.ndim != 2 or len(x) != len(y) or 0 in (x.shape[1], y.shape[1]):
            raise InputError(
                f"expected x as (rows, inputs) and y as (rows,) or (rows, outputs), "
                f"not {x.shape} and {y.shape}"
            )
        if self._pass and (x.shape[1], y.shape[1]) != (self._pass.inputs, self._pass.outputs):
            raise InputError(
                f"earlier rows had {self._pass.inputs} inputs and {self._pass.outputs} outputs, "
                f"these have {x.shape[1]} and {y.shape[1]}"
            )
        finite = np.isfinite(x).all(axis=1) & np.isfinite(y).all(axis=1)
        if not finite.all():
            raise InputError(
                f"row {finite.argmin() + 1} of this chunk holds NaN or infinity, so none of it "
                "was learned; drop or fill that row"
            )
        return x, y
