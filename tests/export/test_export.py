"""Each exported form is run, and must agree with Model.predict."""

import ctypes
import json
import runpy
import shutil
import subprocess
from dataclasses import replace

import numpy as np
import onnx
import onnxruntime
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.data.scaling import fit_encoding
from rbfbench.data.table import Table
from rbfbench.export import export
from rbfbench.model.columns import Labels
from rbfbench.model.encoding import Reading
from rbfbench.model.model import Model
from rbfbench.model.network import Network, width_shape

pytestmark = pytest.mark.filterwarnings("ignore:[\\s\\S]*has an unseen category")

AWKWARD = 'a"b\'\\ */ ??/ """\n{{ 1 }} é€'
LEVELS = ["red", AWKWARD, "2"]


def make_model(variant="classical", normalized=False, target="one", units=4, text=True):
    rng = np.random.default_rng(0)
    inputs = {"far": 1e9 + rng.normal(size=30), "small": 1e-9 * rng.normal(size=30)}
    if text:
        inputs = {AWKWARD: Labels.of(LEVELS * 10), **inputs, "two": Labels.of(["n", "y"] * 15)}
    targets = {
        "one": {AWKWARD + "y": 50 + rng.normal(size=30)},
        "two": {"y": rng.normal(size=30), "z": -1e6 * rng.random(30)},
        "text": {"y": Labels.of(LEVELS * 10)},
        "whole": {"y": Labels.of([2, 10, -1] * 10)},
    }[target]
    encoding = fit_encoding(Table(inputs, targets), "standard")
    network = Network(
        variant,
        centers=rng.normal(size=(units, encoding.width)),
        widths=rng.uniform(0.8, 2, width_shape(variant, units, encoding.width)),
        weights=rng.normal(size=(units, encoding.outputs)),
        bias=None if normalized or variant == "sigmoid" else rng.normal(size=encoding.outputs),
        normalized=normalized,
    )
    rows = pd.DataFrame({name: np.asarray(values) for name, values in inputs.items()})
    rows.loc[0, "far"], rows.loc[1, "small"], rows.loc[2, "small"] = np.nan, 1e-5, -1e-5
    if text:
        rows.loc[3, AWKWARD], rows.loc[4, "two"] = "unseen", None
    return Model(encoding, network), rows


def run_python(model, rows, folder):
    export(model, folder / "model.py")
    module = runpy.run_path(folder / "model.py")
    assert module["INPUTS"] == list(rows)
    by_name = [module["predict"](row) for row in rows.iloc[:, ::-1].to_dict("records")]
    assert by_name == [module["predict"](row) for row in rows.to_numpy(object).tolist()]
    return np.array(by_name)


def run_c(model, rows, folder):
    if shutil.which("cc") is None:
        pytest.skip("no C compiler")
    export(model, folder / "model.c", prefix="net")
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]
    subprocess.run(["cc", *flags, "model.c", "-o", "model.so", "-lm"], cwd=folder, check=True)
    library = ctypes.CDLL(folder / "model.so")

    def texts(name, count):
        return [text.decode() for text in (ctypes.c_char_p * count).in_dll(library, name)]

    def number(position, value):
        if not isinstance(value, str):
            return np.nan if value is None else value
        library.net_level.restype = ctypes.c_double
        return library.net_level(position, value.encode())

    assert texts("net_inputs", rows.shape[1]) == list(rows)
    predicted, outputs = [], model.encoding.outputs
    for row in rows.to_numpy(object):
        given = (ctypes.c_double * len(row))(*(number(*cell) for cell in enumerate(row)))
        output = (ctypes.c_double * outputs)()
        best = library.net_predict(given, output)
        predicted.append(
            texts("net_labels", outputs)[best] if model.encoding.classes else output[:]
        )
    return np.array(predicted)


def run_onnx(model, rows, folder):
    export(model, folder / "model.onnx")
    onnx.checker.check_model(folder / "model.onnx", full_check=True)
    session = onnxruntime.InferenceSession(folder / "model.onnx")
    names = {k: json.loads(v) for k, v in session.get_modelmeta().custom_metadata_map.items()}
    feed = {"numbers": rows[names["numbers"]].to_numpy()}
    if names["categories"]:
        feed["categories"] = rows[names["categories"]].fillna("").to_numpy(object)
    if model.encoding.classes:
        np.testing.assert_allclose(session.run(["scores"], feed)[0], model.scores(rows), atol=1e-9)
    return session.run(["predicted"], feed)[0]


@pytest.mark.parametrize("run", [run_python, run_c, run_onnx])
@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"variant": "reduced", "target": "two", "text": False},
        {"variant": "simplified", "target": "text"},
        {"variant": "sigmoid"},
        {"variant": "reduced", "normalized": True, "target": "whole"},
        {"normalized": True, "target": "two"},
        {"units": 1},
        {"variant": "reduced", "units": 0},
    ],
    ids=str,
)
def test_an_export_predicts_like_the_model(tmp_path, run, kind):
    model, rows = make_model(**kind)
    expected = model.predict(rows)
    found = run(model, rows, tmp_path).reshape(expected.shape)
    if model.encoding.classes:
        assert len(set(expected)) > 1
        assert found.astype(str).tolist() == expected.astype(str).tolist()
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("run", [run_python, run_c, run_onnx])
def test_tiny_normalized_widths_give_the_nearest_unit(tmp_path, run):
    model, rows = make_model("simplified", normalized=True)
    model = Model(model.encoding, replace(model.network, widths=np.full((1, 1), 1e-6)))
    np.testing.assert_allclose(run(model, rows, tmp_path).ravel(), model.predict(rows), rtol=1e-9)


@pytest.mark.parametrize("run", [run_python, run_c, run_onnx])
def test_a_number_that_marks_gaps_is_one_in_an_export(tmp_path, run):
    model, rows = make_model()
    expected = model.predict(rows)
    model = Model(replace(model.encoding, reading=Reading(("-999", "broken"))), model.network)
    found = run(model, rows.fillna({"far": -999.0}), tmp_path).ravel()
    np.testing.assert_allclose(found, expected, rtol=1e-9)


@pytest.mark.parametrize("name", ["model.py", "model.c", "model.onnx"])
def test_only_an_earlier_export_is_replaced(tmp_path, name):
    for units in (1, 2):
        export(make_model(units=units)[0], tmp_path / name)
    (tmp_path / name).write_text("import rbfbench\n")
    with pytest.raises(InputError, match="is kept"):
        export(make_model()[0], tmp_path / name)
    assert (tmp_path / name).read_text() == "import rbfbench\n"


def test_bad_requests_write_nothing(tmp_path):
    model, _ = make_model()
    with pytest.raises(InputError, match="--format"):
        export(model, tmp_path / "model.txt")
    with pytest.raises(InputError, match="letters"):
        export(model, tmp_path / "model.c", prefix="a(); b")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["model.py", "model.c"])
def test_an_edited_export_is_kept(tmp_path, name):
    export(make_model()[0], tmp_path / name)
    edited = (tmp_path / name).read_bytes().replace(b"\n\n", b"\nmine\n", 1)
    (tmp_path / name).write_bytes(edited)
    with pytest.raises(InputError, match="is kept"):
        export(make_model()[0], tmp_path / name)


def test_python_takes_codes_that_lost_their_leading_zeros(tmp_path):
    model, rows = make_model()
    inputs = (*model.encoding.inputs[:-1], replace(model.encoding.inputs[-1], levels=("01", "02")))
    coded = Model(replace(model.encoding, inputs=inputs), model.network)
    found = run_python(coded, rows.assign(two=rows.two.map({"n": 1, "y": 2})), tmp_path)
    np.testing.assert_allclose(found, model.predict(rows), rtol=1e-9)
