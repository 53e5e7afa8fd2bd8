import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from models import general_model, make_model

from rbfbench.core.errors import InputError
from rbfbench.model.model import Model

STORED = Path(__file__).parent / "model_v1.json"


def test_a_file_of_version_1_still_predicts():
    rows = {"mix": ["dry", "wet", "new"], "load": [14, 10, np.nan]}
    x = np.array([[2, 0], [0, 1], [0.5, 0.25]])
    unit = np.exp(-np.square(x - [1, 0]).sum(axis=1) / (2 * 2.0**2))
    with (
        pytest.warns(UserWarning, match="'load' is missing"),
        pytest.warns(UserWarning, match="'mix' has an unseen category, such as 'new'"),
    ):
        np.testing.assert_allclose(Model.load(STORED).predict(rows), 100 + 5 * (3 * unit - 1))


@pytest.mark.parametrize("target", ["strength", "mix", ["load", "strength"]])
def test_a_saved_model_predicts_the_same(read, clean, model_of, tmp_path, target):
    model = model_of(read(clean, target=target).prepare(0, 1))
    model.save(tmp_path / "model.json")
    loaded = Model.load(tmp_path / "model.json")
    assert loaded.encoding == model.encoding
    array = clean[model.encoding.input_names].to_numpy()
    for rows in (clean.iloc[:, ::-1], clean.convert_dtypes(), array, array.tolist()):
        np.testing.assert_array_equal(loaded.predict(rows), model.predict(clean))


def test_units_may_share_one_width_per_input():
    content = json.loads(STORED.read_text(encoding="utf-8"))
    content["network"] |= {"variant": "classical", "widths": [[1, 2]], "weights": [[1], [2]]}
    content["network"]["centers"] = [[0, 0], [1, 1]]
    assert Model.from_dict(content).network.widths.shape == (1, 2)


def test_numeric_labels_come_back_as_numbers(read, clean, model_of):
    clean["strength"] = [10.0, 2.0] * 20
    prepared = read(clean, task="classification", test=0).prepare(0, 1)
    assert model_of(prepared, 40, 0.01).predict(clean).tolist() == [10, 2] * 20


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda text: text[:-40], "truncated"),
        (lambda text: text.replace("[[3.0]]", "[[3.1]]"), "edited"),
        (lambda text: text.replace('"checksum"', '"sum"'), "edited"),
        (lambda text: text.replace('"version": 1', '"version": 3'), "newer.*upgrade"),
        (lambda text: "[1, 2]", "not an rbfbench model"),
    ],
)
def test_a_changed_file_is_refused_with_the_reason(tmp_path, change, reason):
    (tmp_path / "m.json").write_text(change(STORED.read_text()))
    with pytest.raises(InputError, match=reason):
        Model.load(tmp_path / "m.json")


def test_white_space_is_no_edit(tmp_path):
    (tmp_path / "m.json").write_text(json.dumps(json.loads(STORED.read_text()), indent=4))
    assert Model.load(tmp_path / "m.json").network.units == 1


@pytest.mark.parametrize(
    "change", [{"weights": [[1, 2]]}, {"widths": [[np.nan]]}, {"basis": "quartic"}, {"centers": 3}]
)
def test_an_inconsistent_network_never_reaches_a_kernel(change):
    content = json.loads(STORED.read_text(encoding="utf-8"))
    content["network"] |= change
    with pytest.raises(InputError, match="damaged"):
        Model.from_dict(content)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (pd.DataFrame({"Load": [1], "mix": ["wet"]}), "did you mean 'Load'"),
        ({"load": ["heavy"], "mix": ["wet"]}, "must hold numbers"),
        ({"load": [np.inf], "mix": ["wet"]}, "infinite"),
        ({"load": [1, 2], "mix": ["wet"]}, "equally long"),
        (np.ones((2, 3)), "rows of 2 inputs"),
    ],
)
def test_unusable_rows_are_refused(rows, cause):
    with pytest.raises(InputError, match=cause):
        Model.load(STORED).predict(rows)


def test_one_row_may_be_a_dict_or_a_series():
    model, row = Model.load(STORED), {"load": 14, "mix": "dry"}
    expected = model.predict(pd.DataFrame([row])).tolist()
    assert model.predict(row).tolist() == model.predict(pd.Series(row)).tolist() == expected


def test_a_file_of_version_2_still_predicts():
    """The stored file has a transform of each kind, two groups and a packed array."""
    model = Model.load(STORED.with_name("model_v2.json"))
    load, mix = np.array([7.0, 12.0]), np.array([0.0, 1.0])
    x = (np.log(load) - 2) / 0.5
    units = np.exp(-np.abs(x[:, None] - np.arange(1100) / 512)).sum(axis=1) / 1024
    summed = units + 0.25 * 2 * (np.sqrt(x + 4) - 1) - mix + 0.5
    found = model.predict({"load": load, "mix": ["dry", "wet"]})
    np.testing.assert_allclose(found, 5 * np.exp(summed) + 100)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_general_model_is_saved_exactly(tmp_path):
    model, rows = general_model()
    model.save(tmp_path / "model.json")
    np.testing.assert_array_equal(
        Model.load(tmp_path / "model.json").predict(rows), model.predict(rows)
    )


def test_thousands_of_units_take_about_their_binary_size(tmp_path):
    model, _ = make_model(units=3000)
    model.save(tmp_path / "model.json")
    assert (tmp_path / "model.json").stat().st_size < 11 * model.parameters
    loaded = Model.load(tmp_path / "model.json")
    np.testing.assert_array_equal(loaded.network.flatten(), model.network.flatten())


@pytest.mark.parametrize(
    "change",
    [
        {"inputs": [4, 0, 6]},
        {"inputs": [4, 0, -1]},
        {"outputs": [3]},
        {"outputs": [0, 0]},
        {"outputs": []},
        {"transforms": [None]},
        {"transforms": [None, None, {"power": 0, "low": 0, "high": 1}]},
        {"transforms": [None, None, {"power": 900, "low": 1, "high": 1000}]},
        {"network": {"centers": {"shape": [4, 3], "packed": "AAAA"}}},
        {"network": {"centers": [[0.0] * 3] * 4}},
    ],
    ids=str,
)
def test_an_inconsistent_group_is_refused(change):
    content = general_model()[0].to_dict()
    group = content["sum"]["groups"][0]
    group |= change | {"network": group["network"] | change.get("network", {})}
    with pytest.raises(InputError, match="damaged"):
        Model.from_dict(content)
