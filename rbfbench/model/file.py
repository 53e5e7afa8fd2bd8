"""The model file: JSON with a version and a checksum. docs/model-file.md gives the format.

Every field of the model's dataclasses is stored under its own name, so a new field with a default
needs no code here. It must be plain data, a dataclass or a NumPy array of floats.
"""

import base64
import hashlib
import json
import math
import zlib
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any

import numpy as np

from rbfbench.core.arrays import Floats
from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.model.origin import Origin

FORMAT = "rbfbench-model"
VERSION = 2
_MOST_LISTED = 1024  # numbers in an array that is stored as a list


def to_content(model: Any) -> dict[str, Any]:
    """A model as plain data, without the checksum."""
    return {"format": FORMAT, "version": VERSION, **_plain(model)}


def from_content(content: Any) -> dict[str, Any]:
    """The model's fields as the current version has them, with their arrays unpacked."""
    _check_format(content)
    return _from_version_1(content) if content["version"] == 1 else _unpacked(content)


def write_model(content: dict[str, Any], origin: Origin | None, path: Path) -> None:
    """The file of a model that is given as `Model.to_dict` made it."""
    content = content | {"origin": _plain(origin)}
    content |= {"checksum": _checksum(content)}
    entries = (f'"{key}": {json.dumps(v, allow_nan=False)}' for key, v in content.items())
    write_atomic(path, "{\n" + ",\n".join(entries) + "\n}\n")


def read_model(path: Path) -> dict[str, Any]:
    """The content of an undamaged file. Errors do not name the path."""
    try:
        content = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{error.strerror}; give the path of a model.json") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"this is truncated or not a model file: it is not valid JSON ({error})"
        ) from None
    _check_format(content)
    if content.pop("checksum", None) != _checksum(content):
        raise InputError(
            "the model was edited or damaged after it was saved (its checksum does not match); "
            "restore it or train it again"
        )
    return content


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


def _plain(value: Any) -> Any:
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, np.ndarray):
        return _packed(value)
    if is_dataclass(value):
        return {field.name: _plain(getattr(value, field.name)) for field in fields(value)}
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value.item() if isinstance(value, np.generic) else [_plain(item) for item in value]


def _packed(array: Floats) -> dict[str, Any]:
    if array.size <= _MOST_LISTED:
        return {"shape": list(array.shape), "values": array.astype(float).ravel().tolist()}
    by_column = array.astype("<f8").tobytes("F")  # a column's values repeat, and compress well
    return {
        "shape": list(array.shape),
        "packed": base64.b64encode(zlib.compress(by_column, 1)).decode(),
    }


def _unpacked(value: Any) -> Any:
    if isinstance(value, list):
        return [_unpacked(item) for item in value]
    if not isinstance(value, dict):
        return value
    if value.keys() == {"shape", "values"}:
        return _finite(value["values"]).reshape(value["shape"])
    if value.keys() == {"shape", "packed"}:
        size = 8 * math.prod(map(int, value["shape"]))
        try:
            raw = zlib.decompressobj().decompress(base64.b64decode(value["packed"]), size + 1)
        except zlib.error as error:
            raise ValueError(f"an array cannot be unpacked: {error}") from None
        return _finite(np.frombuffer(raw, "<f8").reshape(value["shape"], order="F"))
    return {key: _unpacked(item) for key, item in value.items()}


def _finite(values: Any) -> Floats:
    array = np.array(values, np.float64, order="C")
    if not np.isfinite(array).all():
        raise ValueError("its arrays must be finite")
    return array


def _from_version_1(content: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held one network of Gaussian or sigmoid units, with its arrays as nested lists."""
    encoding, network = content["encoding"], dict(content["network"])
    inputs = sum(len(c["fill"]) if c["kind"] == "category" else 1 for c in encoding["inputs"])
    outputs = len(encoding["classes"]["labels"] if encoding["classes"] else encoding["targets"])
    columns = {
        "centers": inputs,
        "widths": inputs if network["variant"] == "classical" else 1,
        "weights": outputs,
    }
    for name, count in columns.items():  # a list cannot tell the shape of an empty matrix
        network[name] = _finite(network[name]) if network[name] else np.empty((0, count))
    if network["bias"] is not None:
        network["bias"] = _finite(network["bias"])
    group = {"network": network, "inputs": list(range(inputs)), "outputs": list(range(outputs))}
    return {"encoding": encoding, "sum": {"groups": [group]}}
