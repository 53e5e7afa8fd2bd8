"""A trained model: the encoding of a user's columns, joined to a sum of groups of units."""

import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np
from pydantic import ConfigDict, TypeAdapter, ValidationError

from rbfbench.core.arrays import Floats, Ints, softmax
from rbfbench.core.errors import InputError
from rbfbench.model import file
from rbfbench.model.checks import check_parts
from rbfbench.model.doubts import Doubts
from rbfbench.model.encoding import Encoding
from rbfbench.model.groups import Group, GroupSum
from rbfbench.model.lags import Lags
from rbfbench.model.network import Network
from rbfbench.model.origin import Origin
from rbfbench.model.series import Series
from rbfbench.model.transforms import applied, undone
from rbfbench.model.uncertainty import LEVEL, Uncertainty


@dataclass(frozen=True, eq=False)
class Model:
    """A model that predicts from a user's own columns.

    Its methods take a DataFrame or a dict, matched by column name, or an array of inputs in order.

    Parameters
    ----------
    encoding : Encoding
        How columns become numbers, and outputs become targets or labels.
    sum : GroupSum or Network
        What training returned.
    temperature : float or None
        A classifier's probabilities are the softmax of its outputs over this. With None, its scores
        are the outputs themselves.
    uncertainty : tuple of Uncertainty
        One for each target; empty if training held out no rows to calibrate intervals on.
    origin : Origin or None
        The date, data and test scores that a study recorded in the model file.
    lags : Lags or None
        The lag step of a dynamic model. Its methods take rows in time, with their targets, and
        `predict` is one step ahead: NaN for the first rows of a record, which lack a past.

    Examples
    --------
    >>> model = Model.load("results/model.json")  # doctest: +SKIP
    >>> model.predict({"load": [14.0], "mix": ["dry"]})  # doctest: +SKIP
    """

    __pydantic_config__: ClassVar = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False)

    encoding: Encoding
    sum: GroupSum
    temperature: float | None = None
    uncertainty: tuple[Uncertainty, ...] = ()
    origin: Origin | None = None
    lags: Lags | None = None

    def __post_init__(self) -> None:
        if isinstance(self.sum, Network):
            object.__setattr__(self, "sum", GroupSum.of(self.sum))

    @property
    def groups(self) -> tuple[Group, ...]:
        """The groups of units, each with its `network`, `inputs`, `outputs` and `transforms`."""
        return self.sum.groups

    @property
    def network(self) -> Network:
        """The network of a model that has one group."""
        if len(self.groups) > 1:
            raise AttributeError(
                f"This model is a sum of {len(self.groups)} groups of units, so it has no single "
                "network; use model.groups[i].network."
            )
        return self.groups[0].network

    @property
    def units(self) -> int:
        return self.sum.units

    @property
    def parameters(self) -> int:
        return self.sum.parameters

    def outputs(self, data: Any) -> Floats:
        """The outputs before decoding, (rows, outputs): scaled targets, or one per class."""
        return self.sum.predict(self.encoded(data, warn=False))

    def predict(self, data: Any, *, warn: bool = True) -> np.ndarray:
        """Predict labels, or values in the target's own units.

        Parameters
        ----------
        data : DataFrame, dict or array of shape (rows, inputs)
        warn : bool
            Give a Python warning for each cause of doubt that occurs: an input that is outside the
            training range, an unseen category or missing.

        Returns
        -------
        array of shape (rows,), or (rows, targets) for several
        """
        predicted = self.encoding.decode(self.sum.predict(self.encoded(data, warn)))
        return predicted[:, 0] if len(self.encoding.targets) == 1 else predicted

    def simulate(
        self, data: Any, start: int | None = None, horizon: int | None = None, steps: int = 0
    ) -> Floats:
        """Run a dynamic model on its own outputs.

        Parameters
        ----------
        data : DataFrame, dict or array
            Rows in time, with the inputs and then the targets. The model's group and order columns
            are heeded if they are there.
        start : int, optional
            Each record starts from the targets of this many rows, which are returned as they are.
            By default `lags.depth`; with fewer, the system is taken to be at rest before them.
        horizon : int, optional
            Predict each row from the targets measured this many rows before, not in a free run.
        steps : int
            For a series with no inputs, add so many rows past the end. They go on from the last
            measured targets, or from the free run if `start` is given.

        Returns
        -------
        array of shape (rows + steps,), or (rows + steps, targets) for several

        Examples
        --------
        >>> model.simulate({"u": u, "y": y}, start=50)  # doctest: +SKIP
        """
        outputs = self.series(data).simulate(self.network, start, horizon, steps)
        simulated = self.encoding.decode(outputs)
        return simulated[:, 0] if simulated.shape[1] == 1 else simulated

    def series(self, data: Any, places: Ints | None = None) -> Series:
        """New rows as a dynamic model sees them; `Series.of` describes the arguments."""
        return Series.of(self.encoding, self.required_lags, data, places)

    @property
    def required_lags(self) -> Lags:
        if self.lags is None:
            raise InputError("Only a dynamic model can be simulated; fit one with --lags.")
        return self.lags

    def scores(self, data: Any) -> Floats:
        """A classifier's scores, which are probabilities if it has a `temperature`.

        Parameters
        ----------
        data : DataFrame, dict or array of shape (rows, inputs)

        Returns
        -------
        array of shape (rows, classes), in the order of `encoding.classes.labels`
        """
        if self.encoding.classes is None:
            raise InputError("Only a classifier has class scores; use predict.")
        return self.scores_of(self.sum.predict(self.encoded(data)))

    def scores_of(self, outputs: Floats) -> Floats:
        """The class scores for these `outputs`."""
        return softmax(outputs / self.temperature) if self.temperature else outputs

    def interval(self, data: Any, level: float = LEVEL) -> tuple[Floats, Floats]:
        """The range in which a new measurement of each target is expected.

        Parameters
        ----------
        data : DataFrame, dict or array
        level : float
            The share of measurements that the intervals should hold.

        Returns
        -------
        lower, upper : arrays of the shape that `predict` gives

        Raises
        ------
        InputError
            If the model has no intervals; the message says why.
        """
        lower, upper = map(self.encoding.decode, self.bounds_of(self.encoded(data), level))
        return (lower[:, 0], upper[:, 0]) if lower.shape[1] == 1 else (lower, upper)

    def deviation(self, data: Any, *, warn: bool = True) -> Floats:
        """The standard deviation of each prediction's error, in the target's own units.

        Parameters
        ----------
        data, warn
            As for `predict`.

        Returns
        -------
        array of the shape that `predict` gives
        """
        summed, deviations = self._summed_and_deviations(self.encoded(data, warn))
        lower, upper = (
            self.encoding.decode(undone(self.sum.transforms, summed + side * deviations))
            for side in (-1, 1)
        )
        deviations = (upper - lower) / 2
        return deviations[:, 0] if deviations.shape[1] == 1 else deviations

    def bounds_of(
        self, x: Floats, level: float, summed: Floats | None = None
    ) -> tuple[Floats, Floats]:
        """`interval` for encoded rows, as outputs that are not yet decoded. A caller that has
        `sum.summed(x)` already can pass it."""
        summed, reach = self._summed_and_deviations(x, summed)
        reach *= [each.half_width(level) for each in self.uncertainty]
        transforms = self.sum.transforms
        return undone(transforms, summed - reach), undone(transforms, summed + reach)

    @property
    def why_no_intervals(self) -> str | None:
        """The reason, with its remedy, or None if the model has intervals."""
        if self.encoding.classes is not None:
            return "A classifier has no intervals; its scores say how sure it is."
        if self.uncertainty:
            return None
        if self.lags is not None:
            return "A dynamic model has no intervals; its report gives the errors to expect."
        return (
            "This model has no intervals, since it was not calibrated on held-out rows. That takes "
            "`rbfbench fit` with its default method, or an optimizer with `penalty: auto`."
        )

    def _summed_and_deviations(
        self, x: Floats, summed: Floats | None = None
    ) -> tuple[Floats, Floats]:
        if reason := self.why_no_intervals:
            raise InputError(reason)
        summed = self.sum.summed(x) if summed is None else summed
        pairs = zip(self.uncertainty, summed.T, strict=True)
        deviations = np.column_stack([each.deviation(x, column) for each, column in pairs])
        # From far below a transform's floor, both ends of an interval would land on the floor.
        transforms = self.sum.transforms
        return np.maximum(summed, applied(transforms, undone(transforms, summed))), deviations

    def gradient(self, data: Any, *, warn: bool = True) -> Floats:
        """The slope of each target along each numeric input, in their own units.

        Parameters
        ----------
        data, warn
            As for `predict`.

        Returns
        -------
        array of shape (rows, targets, numeric inputs)
        """
        encoding = self.encoding
        if encoding.classes is not None or self.lags is not None:
            raise InputError("Only a regression model without lags has a gradient.")
        x = self.encoded(data, warn)
        slopes = self.sum.gradient(x)[:, :, encoding.number_positions]
        slopes *= encoding.input_slopes(x)[:, None]
        curved = any(target.transform for target in encoding.targets)
        outputs = self.sum.predict(x) if curved else np.zeros((1, encoding.outputs))
        return slopes * encoding.target_slopes(outputs)[:, :, None]

    def encoded(self, data: Any, warn: bool = True) -> Floats:
        """New rows as the groups see them, (rows, encoded inputs)."""
        if self.lags is not None:
            return self.series(data).regressors()
        rows = self.encoding.read(data)
        x = self.encoding.encode(rows)
        if warn:
            (doubts := Doubts(self.encoding)).count(rows)
            for sentence in doubts.sentences():
                warnings.warn(sentence, stacklevel=3)
        return x

    def to_dict(self) -> dict[str, Any]:
        """All that decides its predictions, as plain data: the file without origin and checksum."""
        content = file.to_content(self)
        del content["origin"]
        return content

    @classmethod
    def from_dict(cls, content: Any) -> "Model":
        """The model that `to_dict` described, in this or an earlier version of the format."""
        try:
            model = _adapter().validate_python(file.from_content(content))
            check_parts(model.encoding, model.sum, model.uncertainty, model.lags)
            return model
        except InputError:
            raise
        except ValidationError as error:
            first = error.errors()[0]
            reason = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
        except KeyError as error:
            reason = f"it lacks {error}"
        except (TypeError, ValueError, OverflowError, RecursionError) as error:
            reason = str(error)
        raise InputError(f"the model is damaged ({reason}); restore it or train it again")

    def save(self, path: str | Path) -> None:
        """Write the model file."""
        file.write_model(self.to_dict(), self.origin, Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        """Read a model file. It is plain data: loading it never runs code."""
        try:
            return cls.from_dict(file.read_model(Path(path)))
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


@cache
def _adapter() -> TypeAdapter[Model]:
    return TypeAdapter(Model)
