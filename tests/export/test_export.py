"""Each exported form is run, and must agree with Model.predict."""

import zipfile
from dataclasses import replace

import numpy as np
import openpyxl
import pytest
from export_runners import run_c, run_calc, run_octave, run_onnx, run_python
from models import AWKWARD, general_model, make_model

from rbfbench.core.errors import InputError
from rbfbench.export import caveats, export
from rbfbench.model.encoding import Reading
from rbfbench.model.groups import GroupSum
from rbfbench.model.model import Model

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

QUICK = [run_python, run_c, run_onnx]
EVERY = [*QUICK, run_octave, run_calc]
NAMES = ["model.py", "model.c", "model.onnx", "model.m", "model.xlsx"]


def check(run, model, rows, folder):
    expected, ran = model.predict(rows), run(model, rows, folder)
    found = np.reshape(ran.predicted, expected.shape)
    if model.encoding.classes:
        assert len(set(expected)) > 1
        assert found.astype(str).tolist() == expected.astype(str).tolist()
        np.testing.assert_allclose(ran.scores, model.scores(rows), atol=1e-9)
    else:
        np.testing.assert_allclose(found, expected, rtol=1e-9)
    return ran


@pytest.mark.parametrize("run", EVERY)
def test_an_export_follows_every_basis_group_and_transform(tmp_path, run):
    model, rows = general_model()
    ran = check(run, model, rows, tmp_path)
    if run is not run_onnx:
        assert np.flatnonzero(ran.outside).tolist() == [0, 1, 2, 4, 5]


@pytest.mark.parametrize("run", EVERY)
def test_an_export_gives_probabilities_and_keeps_text_as_text(tmp_path, run):
    model, rows = make_model("text", temperature=0.3, variant="simplified")
    np.testing.assert_allclose(np.sum(check(run, model, rows, tmp_path).scores, axis=1), 1)


@pytest.mark.parametrize("run", [*QUICK, run_octave])
@pytest.mark.parametrize(
    "kind",
    [
        {"variant": "reduced", "target": "two", "text": False},
        {"variant": "sigmoid"},
        {"variant": "reduced", "normalized": True, "target": "whole"},
        {"variant": "reduced", "units": 0},
    ],
    ids=str,
)
def test_an_export_of_one_network_predicts_like_it(tmp_path, run, kind):
    check(run, *make_model(**kind), tmp_path)


@pytest.mark.parametrize("run", QUICK)
def test_tiny_normalized_widths_give_the_nearest_unit(tmp_path, run):
    model, rows = make_model(variant="simplified", normalized=True)
    model = Model(model.encoding, replace(model.network, widths=np.full((1, 1), 1e-6)))
    check(run, model, rows, tmp_path)


@pytest.mark.parametrize("run", EVERY)
def test_a_number_that_marks_gaps_is_one_in_an_export(tmp_path, run):
    model, rows = make_model()
    expected = model.predict(rows)
    model = Model(replace(model.encoding, reading=Reading(("-999", "broken"))), model.network)
    found = run(model, rows.fillna({"far": -999.0}), tmp_path).predicted
    np.testing.assert_allclose(np.ravel(found), expected, rtol=1e-9)


def test_float32_uses_no_double(tmp_path):
    model, rows = general_model()
    ran = run_c(model, rows, tmp_path, float32=True)
    np.testing.assert_allclose(ran.predicted[6:], model.predict(rows)[6:], rtol=1e-4, atol=1e-5)
    assert np.flatnonzero(ran.outside).tolist() == [0, 1, 2, 4, 5]
    assert "double" not in (tmp_path / "model.c").read_text(encoding="utf-8")
    assert caveats(model, float32=True) == []


def test_float32_keeps_double_sums_where_weights_cancel(tmp_path):
    model, rows = general_model()
    pair = model.groups[0].times(1e7), model.groups[0].times(-1e7)
    model = replace(model, sum=GroupSum((*pair, *model.groups), model.sum.transforms))
    ran = run_c(model, rows[6:], tmp_path, float32=True)
    np.testing.assert_allclose(ran.predicted, model.predict(rows[6:]), rtol=1e-4, atol=1e-5)
    assert "computes in double" in caveats(model, float32=True)[0]


def test_float32_names_an_input_that_a_float_cannot_resolve():
    assert "range of far." in caveats(make_model()[0], float32=True)[0]


def test_a_workbook_holds_no_formula_of_a_user(tmp_path):
    export(make_model("text")[0], tmp_path / "model.xlsx")
    assert zipfile.ZipFile(tmp_path / "model.xlsx").comment.startswith(b"rbfbench ")
    book = openpyxl.load_workbook(tmp_path / "model.xlsx")
    cells = [cell for sheet in book for row in sheet for cell in row]
    assert {cell.data_type for cell in cells if AWKWARD in str(cell.value)} == {"s"}


@pytest.mark.parametrize("name", NAMES)
def test_only_an_unedited_export_is_replaced(tmp_path, name):
    for units in (1, 2):
        export(make_model(units=units)[0], tmp_path / name)
    edited = b"#" + (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(edited)
    with pytest.raises(InputError, match="is kept"):
        export(make_model()[0], tmp_path / name)
    assert (tmp_path / name).read_bytes() == edited


@pytest.mark.parametrize(
    ("name", "options", "reason"),
    [
        ("model.txt", {}, "--format"),
        ("model.c", {"prefix": "a(); b"}, "letters"),
        ("my-model.m", {}, "its file's name"),
        ("model.py", {"float32": True}, "only for C"),
    ],
)
def test_bad_requests_write_nothing(tmp_path, name, options, reason):
    with pytest.raises(InputError, match=reason):
        export(make_model()[0], tmp_path / name, **options)
    assert not list(tmp_path.iterdir())


def test_python_takes_codes_that_lost_their_leading_zeros(tmp_path):
    model, rows = make_model()
    inputs = (*model.encoding.inputs[:-1], replace(model.encoding.inputs[-1], levels=("01", "02")))
    coded = Model(replace(model.encoding, inputs=inputs), model.network)
    found = run_python(coded, rows.assign(two=rows.two.map({"n": 1, "y": 2})), tmp_path)
    np.testing.assert_allclose(found.predicted, model.predict(rows), rtol=1e-9)
