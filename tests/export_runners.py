"""Each runner exports a model, runs the export on rows, and returns what it gave."""

import ctypes
import json
import runpy
import shutil
import subprocess
from typing import Any, NamedTuple

import numpy as np
import onnx
import onnxruntime
import openpyxl
import pytest
from scipy.io import loadmat

from rbfbench.export import export


class Ran(NamedTuple):
    predicted: Any
    scores: Any = None
    outside: Any = None


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not installed")


def run_python(model, rows, folder):
    export(model, folder / "model.py")
    module = runpy.run_path(folder / "model.py")
    assert module["INPUTS"] == list(rows)
    lists = rows.to_numpy(object).tolist()
    by_name = [module["predict"](row) for row in rows.iloc[:, ::-1].to_dict("records")]
    assert by_name == [module["predict"](row) for row in lists]
    scores = list(map(module["scores"], lists)) if model.encoding.classes else None
    return Ran(by_name, scores, [bool(module["out_of_range"](row)) for row in lists])


def run_c(model, rows, folder, float32=False):
    export(model, folder / "model.c", prefix="net", float32=float32)
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-Wdouble-promotion"]
    command = [program("cc"), *flags, "-shared", "-fPIC", "model.c", "-o", "model.so", "-lm"]
    subprocess.run(command, cwd=folder, check=True)
    library = ctypes.CDLL(folder / "model.so")
    real = ctypes.c_float if float32 else ctypes.c_double

    def texts(name, count):
        return [text.decode() for text in (ctypes.c_char_p * count).in_dll(library, name)]

    def number(position, value):
        if not isinstance(value, str):
            return np.nan if value is None else value
        library.net_level.restype = real
        return library.net_level(position, value.encode())

    assert texts("net_inputs", rows.shape[1]) == list(rows)
    best, outputs, outside = [], [], []
    for row in rows.to_numpy(object):
        given = (real * len(row))(*(number(*cell) for cell in enumerate(row)))
        output = (real * model.encoding.outputs)()
        best.append(library.net_predict(given, output))
        outputs.append(output[:])
        outside.append(library.net_out_of_range(given) > 0)
    if not model.encoding.classes:
        return Ran(outputs, None, outside)
    return Ran(np.array(texts("net_labels", model.encoding.outputs))[best], outputs, outside)


def run_onnx(model, rows, folder):
    export(model, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    names = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    feed = {"numbers": rows[names["numbers"]].to_numpy()}
    if names["categories"]:
        feed["categories"] = rows[names["categories"]].fillna("").to_numpy(object)
    return Ran(*session.run(None, feed))


def run_octave(model, rows, folder):
    export(model, folder / "surrogate.m")

    def literal(value):
        if isinstance(value, str):
            return f"char({list(value.encode())})"
        return "[]" if value is None else repr(value)

    cells = "; ".join(", ".join(map(literal, row)) for row in rows.to_numpy(object).tolist())
    given = f"[{cells}]" if model.encoding.only_numbers else f"{{{cells}}}"
    results = "predicted, scores, outside" if model.encoding.classes else "predicted, outside"
    (folder / "main.m").write_text(
        f"scores = []; [{results}] = surrogate({given}); names = surrogate();\n"
        "save -v6 out.mat scores outside; inputs = names.inputs;\n"
        "if iscell(predicted) text = predicted; predicted = []; else text = {}; end\n"
        "save -v6 -append out.mat predicted; fputs(stdout, jsonencode({inputs, text}));\n",
        encoding="ascii",
    )
    command = [program("octave"), "--no-gui", "--norc", "--no-history", "main.m"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    (inputs, text), out = json.loads(done.stdout), loadmat(folder / "out.mat")
    assert inputs == list(rows)
    predicted = text or out["predicted"]
    if model.encoding.classes and not text:
        predicted = predicted.astype(int)
    return Ran(predicted, out["scores"], out["outside"].ravel() > 0)


def run_calc(model, rows, folder):
    """Types the rows into the workbook, and has LibreOffice recalculate it."""
    export(model, folder / "model.xlsx")
    book = openpyxl.load_workbook(folder / "model.xlsx")
    for row, values in enumerate(rows.to_numpy(object).tolist(), 2):
        for column, value in enumerate(values, 1):
            cell = book["Predict"].cell(row, column)
            cell.value = None if value != value else value
            if isinstance(value, str):
                cell.data_type = "s"
    book.save(folder / "typed.xlsx")
    profile = f"-env:UserInstallation={(folder.parent / 'office').as_uri()}"
    command = [program("soffice"), profile, "--convert-to", "xlsx", "--outdir", "out", "typed.xlsx"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    header, *body = openpyxl.load_workbook(folder / "out/typed.xlsx", data_only=True)[
        "Predict"
    ].values
    assert list(header[: rows.shape[1]]) == list(rows)
    assert not any(body[len(rows)])
    end = header.index("warning")
    results = np.array([row[rows.shape[1] : end] for row in body[: len(rows)]], object)
    outside = [bool(row[end]) for row in body[: len(rows)]]
    if model.encoding.classes:
        return Ran(results[:, 0], results[:, 1:].astype(float), outside)
    return Ran(results.astype(float), None, outside)
