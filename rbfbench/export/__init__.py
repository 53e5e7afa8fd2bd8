"""A model as code that needs no rbfbench, with its scaling and encoding included."""

import hashlib
import re
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from rbfbench.core.errors import InputError, import_extra
from rbfbench.core.files import check_replaceable, write_atomic
from rbfbench.core.settings import suggest
from rbfbench.export.precision import coarse_inputs, needs_double
from rbfbench.model.model import Model


@dataclass(frozen=True)
class _FileFormat:
    suffix: str
    trailer: bytes  # holds the checksum, in a place that the format leaves free


_FORMS = {
    "python": _FileFormat(".py", b"\n\n# rbfbench %b\n"),
    "c": _FileFormat(".c", b"\n/* rbfbench %b */\n"),
    "matlab": _FileFormat(".m", b"\n%% rbfbench %b\n"),
    "excel": _FileFormat(".xlsx", b"\x19\x00rbfbench %b"),  # the zip file's comment, of 25 bytes
    "onnx": _FileFormat(".onnx", b"\x32\x19rbfbench %b"),  # a doc_string of 25 bytes
}
SUFFIXES = {name: form.suffix for name, form in _FORMS.items()}


def export(
    model: Model,
    path: str | Path,
    form: str | None = None,
    prefix: str = "rbf",
    *,
    float32: bool = False,
) -> None:
    """Write a model in a form that predicts without rbfbench.

    Parameters
    ----------
    model : Model
    path : str or Path
        An existing file is replaced only if it is an unedited export.
    form : {"python", "c", "matlab", "excel", "onnx"}, optional
        By default, what the suffix of `path` says.
    prefix : str
        Starts every name in C, so that one program can hold several models.
    float32 : bool
        Use `float` in place of `double` in C.
    """
    path = Path(path)
    form = form_of(path, form)
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,30}", prefix):
        raise InputError(f"'{prefix}' cannot start a name in C; use letters, digits and _.")
    if form == "matlab" and not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,62}", path.stem):
        raise InputError(
            f"MATLAB calls a function by its file's name, and '{path.stem}' cannot be one. Start "
            "it with a letter, and use letters, digits and _."
        )
    if float32 and form != "c":
        raise InputError("--float32 is only for C; remove it, or end the name in .c.")
    if model.lags is not None and form in ("excel", "onnx"):
        raise InputError("A dynamic model needs a state; export it to a .py, .c or .m file.")
    check_replaceable(path, _is_unedited, "an unedited export")
    content = _content(model, form, path.stem if form == "matlab" else prefix, float32)
    try:
        write_atomic(path, _with_checksum(content, _FORMS[form].trailer))
    except OSError as error:
        raise InputError(
            f"Writing {path} failed: {error.strerror}; choose another --out."
        ) from None


def _content(model: Model, form: str, name: str, float32: bool) -> bytes:
    if form == "onnx":
        import_extra("onnx", "onnx")
        from rbfbench.export.graph import graph

        return graph(model)
    if form == "excel":
        from rbfbench.export.excel import workbook

        return workbook(model)[:-2]  # the length of the comment, which the trailer gives
    from rbfbench.export.source import source

    return source(model, form, name, float32).encode()


def _with_checksum(content: bytes, trailer: bytes) -> bytes:
    return content + trailer % hashlib.sha256(content).hexdigest()[:16].encode()


def _is_unedited(file: BinaryIO) -> bool:
    old = file.read()
    for form in _FORMS.values():
        content = old[: -len(_with_checksum(b"", form.trailer))]
        if _with_checksum(content, form.trailer) == old:
            return True
    return False


def caveats(model: Model, float32: bool = False) -> list[str]:
    """What the user of an export must know to get the numbers of `predict`."""
    encoding, found = model.encoding, []
    if names := [name for name in encoding.reading.fill_down if name in encoding.input_names]:
        found.append(
            f"The model fills missing values of {', '.join(names)} from the row above. An export "
            "sees each row alone and fills them from the training rows, so carry the last value "
            "forward yourself."
        )
    if float32 and model.lags is not None:
        found.append("A simulation adds up rounding errors, so the state is kept in double.")
    elif float32 and needs_double(model):
        found.append(
            "This model's weights cancel beyond the precision of a float, so the function takes "
            "and returns floats but computes in double. For floats throughout, fit it with fewer "
            "units (--units) or a larger penalty."
        )
    if float32 and (names := coarse_inputs(model)):
        found.append(
            f"A float cannot resolve the training range of {', '.join(names)}. Subtract a "
            "constant from it before fitting, or drop --float32."
        )
    return found


def form_of(path: Path | None, form: str | None) -> str:
    """The form that is named, by its name or its suffix, or else the one of the path."""
    by_suffix = {suffix: name for name, suffix in SUFFIXES.items()}
    if form is not None:
        if form not in SUFFIXES and f".{form}" not in by_suffix:
            raise InputError(f"Unknown format '{form}'; {suggest(form, SUFFIXES)}")
        return by_suffix.get(f".{form}", form)
    if path is not None and path.suffix.lower() not in by_suffix:
        raise InputError(f"End the name {path} in one of {', '.join(by_suffix)}, or give --format.")
    return "python" if path is None else by_suffix[path.suffix.lower()]
