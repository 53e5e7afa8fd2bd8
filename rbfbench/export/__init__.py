"""A model as code that needs no rbfbench, with its scaling and encoding included."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

import numpy as np

from rbfbench.core.errors import InputError, import_extra
from rbfbench.core.files import check_replaceable, write_atomic
from rbfbench.core.settings import suggest
from rbfbench.model.model import Model
from rbfbench.model.network import width_shape

SUFFIXES = {"python": ".py", "c": ".c", "onnx": ".onnx"}
# An export ends in its checksum: a comment in source, and in ONNX a doc_string of 25 bytes.
_SEALS = {
    "python": b"\n\n# rbfbench %b\n",
    "c": b"\n/* rbfbench %b */\n",
    "onnx": b"\x32\x19rbfbench %b",
}


def export(model: Model, path: str | Path, form: str | None = None, prefix: str = "rbf") -> None:
    """Write `python`, `c` or `onnx`: by default, what the suffix of `path` says.

    `prefix` starts every name in C, so that one program can hold several models.
    """
    form = form_of(Path(path), form)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", prefix):
        raise InputError(f"'{prefix}' cannot start a name in C; use letters, digits and _.")
    check_replaceable(Path(path), _is_unedited, "an unedited export")
    model = _with_a_unit(model)
    if form == "onnx":
        import_extra("onnx", "onnx")
        from rbfbench.export.graph import graph

        content = graph(model)
    else:
        from rbfbench.export.source import source

        content = source(model, form, prefix).encode()
    write_atomic(Path(path), _sealed(content, _SEALS[form]))


def _sealed(content: bytes, seal: bytes) -> bytes:
    return content + seal % hashlib.sha256(content).hexdigest()[:16].encode()


def _is_unedited(file: BinaryIO) -> bool:
    old = file.read()
    return any(_sealed(old[: -len(_sealed(b"", seal))], seal) == old for seal in _SEALS.values())


def caveat(model: Model) -> str | None:
    """What the caller of an export must do to get the numbers of `predict`."""
    names = [
        name for name in model.encoding.reading.fill_down if name in model.encoding.input_names
    ]
    if not names:
        return None
    return (
        f"The model fills gaps in {', '.join(names)} from the row above. An export sees each row "
        "alone and fills them from the training rows, so carry the last value forward yourself."
    )


def form_of(path: Path | None, form: str | None) -> str:
    if form is not None and form not in SUFFIXES:
        raise InputError(f"Unknown format '{form}'; {suggest(form, SUFFIXES)}")
    if form is not None or path is None:
        return form or "python"
    by_suffix = {suffix: name for name, suffix in SUFFIXES.items()}
    if path.suffix.lower() not in by_suffix:
        raise InputError(f"End the name {path} in .py, .c or .onnx, or give --format.")
    return by_suffix[path.suffix.lower()]


def _with_a_unit(model: Model) -> Model:
    """C has no empty arrays, so a network that was pruned to nothing gets a unit of weight 0."""
    network, inputs = model.network, model.encoding.width
    if network.units:
        return model
    idle = replace(
        network,
        centers=np.zeros((1, inputs)),
        widths=np.ones(width_shape(network.variant, 1, inputs)),
        weights=np.zeros((1, model.encoding.outputs)),
    )
    return Model(model.encoding, idle)
