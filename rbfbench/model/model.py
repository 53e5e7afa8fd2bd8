"""A network with its encoding, and the model file."""

import hashlib
import json
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import TypeAdapter, ValidationError

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.model.encoding import Encoding, Number
from rbfbench.model.network import Network, width_shape

FORMAT = "rbfbench-model"
VERSION = 1
_BASIS = dict.fromkeys(("classical", "reduced", "simplified"), "gaussian") | {"sigmoid": "sigmoid"}


@dataclass(frozen=True, eq=False)
class Model:
    """Takes a DataFrame or dict, matched by column name, or an array of inputs in order."""

    encoding: Encoding
    network: Network

    def outputs(self, data: Any) -> Floats:
        """The network's own outputs, (rows, outputs): scaled targets, or one per class."""
        return self._outputs(data, warn=False)

    def predict(self, data: Any, *, warn: bool = True) -> np.ndarray:
        """Labels or values in the target's own units: (rows,), or (rows, targets) for several."""
        predicted = self.encoding.decode(self._outputs(data, warn))
        return predicted[:, 0] if len(self.encoding.targets) == 1 else predicted

    def scores(self, data: Any) -> Floats:
        """A score per label of `encoding.classes`. The largest wins; they are not probabilities."""
        if self.encoding.classes is None:
            raise InputError("Only a classifier has class scores; use predict.")
        return self._outputs(data, warn=True)

    def _outputs(self, data: Any, warn: bool) -> Floats:
        rows = self.encoding.read(data)
        for name, texts in self.encoding.unseen(rows).items() if warn else ():
            warnings.warn(
                f"'{name}' has an unseen category, such as '{texts[0]}'. Those rows "
                "are predicted for the training rows' mix of categories.",
                stacklevel=3,
            )
        return self.network.predict(self.encoding.encode(rows))

    def to_dict(self) -> dict[str, Any]:
        network = self.network
        return {
            "format": FORMAT,
            "version": VERSION,
            "encoding": _adapter().dump_python(self.encoding, mode="json"),
            "network": {
                "basis": _BASIS[network.variant],
                "variant": network.variant,
                "normalized": network.normalized,
                "bias": None,
                **{name: group.tolist() for name, group in network.arrays.items()},
            },
        }

    @classmethod
    def from_dict(cls, content: Any) -> "Model":
        _check_format(content)
        try:
            encoding = _adapter().validate_python(content["encoding"])
            _check_encoding(encoding)
            return cls(encoding, _network(content["network"], encoding))
        except ValidationError as error:
            first = error.errors()[0]
            reason = f"encoding.{'.'.join(map(str, first['loc']))}: {first['msg']}"
        except KeyError as error:
            reason = f"it lacks {error}"
        except (TypeError, ValueError, OverflowError) as error:
            reason = str(error)
        raise InputError(f"the model is damaged ({reason}); restore it or train it again")

    def save(self, path: str | Path) -> None:
        write_model(self.to_dict(), Path(path))

    @classmethod
    def load(cls, path: str | Path) -> "Model":
        """The file is plain data: loading it never runs code."""
        try:
            content = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}; give the path of a model.json") from None
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"{path} is truncated or not a model file: it is not valid JSON ({error})"
            ) from None
        try:
            _check_format(content)
            if content.pop("checksum", None) != _checksum(content):
                raise InputError(
                    "the model was edited or damaged after it was saved (its checksum does not "
                    "match); restore it or train it again"
                )
            return cls.from_dict(content)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def write_model(content: dict[str, Any], path: Path) -> None:
    """The file of a model that is given as `Model.to_dict` made it."""
    content = content | {"checksum": _checksum(content)}
    entries = (f'"{key}": {json.dumps(v, allow_nan=False)}' for key, v in content.items())
    write_atomic(path, "{\n" + ",\n".join(entries) + "\n}\n")


@cache
def _adapter() -> TypeAdapter[Encoding]:
    return TypeAdapter(Encoding)


def _checksum(content: dict[str, Any]) -> str:
    canonical = json.dumps(content, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()


def _check_format(content: Any) -> None:
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise InputError("this is not an rbfbench model; give a results folder's model.json")
    version = content.get("version")
    if not isinstance(version, int) or version < 1:
        raise InputError(f"the model is damaged: its format version is {version!r}")
    if version > VERSION:
        raise InputError(
            f"the model has format version {version}, newer than this rbfbench reads "
            f"({VERSION}); upgrade rbfbench"
        )


def _check_encoding(encoding: Encoding) -> None:
    if not encoding.inputs or not encoding.outputs or (encoding.classes and encoding.targets):
        raise ValueError("it needs inputs, and either targets or classes")
    for column in (*encoding.inputs, *encoding.targets):
        if isinstance(column, Number):
            valid = column.scale > 0 and np.isfinite([column.offset, column.fill]).all()
        else:
            table = np.array([*column.vectors, column.fill])
            valid = len(table) == len(column.levels) + 1 and np.isfinite(table).all()
        if not valid:
            raise ValueError(f"the encoding of '{column.name}' is invalid")


def _network(content: dict[str, Any], encoding: Encoding) -> Network:
    variant, units = content["variant"], len(content["centers"])
    if _BASIS.get(variant) != content["basis"]:
        raise ValueError(f"there is no {variant} network of {content['basis']} units")
    shapes: dict[str, tuple[int, ...]] = {
        "centers": (units, encoding.width),
        "widths": width_shape(variant, units, encoding.width),
        "weights": (units, encoding.outputs),
    }
    if variant == "classical" and len(content["widths"]) == 1:  # shared by all units
        shapes["widths"] = (1, encoding.width)
    if content["bias"] is not None:
        shapes["bias"] = (encoding.outputs,)
    groups = {name: np.array(content[name], np.float64) for name in shapes}
    for name, group in groups.items():
        if units == 0:  # JSON cannot tell the shape of an empty matrix
            groups[name] = group = group.reshape(shapes[name])
        if group.shape != shapes[name] or not np.isfinite(group).all():
            raise ValueError(f"its {name} must be finite and of shape {shapes[name]}")
    return Network(variant, normalized=bool(content["normalized"]), **groups)
