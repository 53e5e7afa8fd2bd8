"""What cells mean: labels as written, gaps, units and identifiers."""

import json

import numpy as np
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.use.predict import predict_file


@pytest.mark.parametrize("word", ["NA", "null", "Na", "None", "NaN"])
def test_among_words_a_gap_word_is_a_word(read, clean, word):
    frame = clean.replace("wet", word)
    assert word in read(frame).source.inputs["mix"].levels
    assert word not in read(frame, missing=[word], fill="median").source.inputs["mix"].levels


def test_among_numbered_classes_na_is_a_gap(read, clean):
    dataset = read(clean.assign(strength=["0", "1", "NA", "1"] * 10), task="classification")
    assert (len(dataset), dataset.source.classes.levels) == (30, ("0", "1"))


@pytest.mark.parametrize("rows", [40, 4000])
def test_labels_are_kept_as_written(read, rows):
    frame = pd.DataFrame({"x": np.arange(rows) / 7, "code": ["250.1", "250.10"] * (rows // 2)})
    classes = read(frame, task="classification").source.classes
    assert (classes.levels, classes.counts().tolist()) == (("250.1", "250.10"), [rows // 2] * 2)


def test_a_model_with_version_1_labels_matches_its_file(read, clean, model_of, tmp_path):
    """Version 1 stored 2.5 for 2.50 and True for TRUE, and took NA for a gap."""
    stored = clean.assign(mix=["2.5", "True", "3", "0.5", ""] * 8)
    model = model_of(read(stored, categorical="mix", test=0).prepare(0, 1))
    clean.assign(mix=["2.50", "TRUE", "3.0", "0,50", "NA"] * 8).to_csv(tmp_path / "new.csv")
    predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv").fillna("")
    with pytest.warns(UserWarning, match="'mix' is missing"):
        np.testing.assert_allclose(out.predicted_strength, model.predict(stored))
    assert list(out.warning[:5]) == ["", "", "", "", "mix missing"]


def test_a_test_file_may_respell_labels(read, clean, tmp_path):
    clean["mix"] = [True, False] * 20
    (tmp_path / "test.csv").write_text(clean[30:].to_csv(index=False).upper(), "utf-8")
    dataset = read(clean[:30], target="mix", test=str(tmp_path / "test.csv"))
    assert dataset.source.classes.levels == ("False", "True")


@pytest.mark.parametrize("late", [0, 3000])
@pytest.mark.parametrize("cells", [("$5", "€5", "¥5"), ("45", "45%")])
def test_mixed_units_stop(read, advice, cells, late):
    frame = pd.DataFrame({"p": [cells[0]] * late + list(cells) * 9})
    frame = frame.assign(x=frame.index / 3, y=np.sin(frame.index))
    assert "p" not in read(None, ignore=advice(frame, "units may differ")["ignore"]).inputs


def test_a_bare_zero_or_price_is_no_other_unit(read):
    table = read("share,price,y\n45%,$5,1.5\n0,6,2.5\n47%,$7,3\n").source
    assert (table.inputs["share"].tolist(), table.inputs["price"][1]) == ([0.45, 0, 0.47], 6)


@pytest.mark.parametrize("mark", [-999, -99.9, 99999])
def test_a_gap_mark_stops_until_it_is_declared(read, clean, mark):
    clean.loc[[3, 7], "load"] = mark
    with pytest.raises(InputError, match=rf"line 5: 'load' holds {mark} in 2.*--missing none"):
        read(clean)
    assert np.isnan(read(clean, missing=mark).source.inputs["load"]).sum() == 2
    assert read(clean, missing="none").source.inputs["load"][3] == mark


def test_999_among_its_like_is_a_number(read, clean):
    clean.loc[5, "load"] = 999
    assert read(clean).source.inputs["load"][5] == 999


def test_the_keyword_none_leaves_a_category_none_alone(read, clean):
    frame = clean.replace("wet", "none")
    assert "none" in read(frame, missing="none").source.inputs["mix"].levels
    frame["load"] = ["none", *frame.load[1:]]
    assert np.isnan(read(frame, missing="none").source.inputs["load"][0])


def test_durations_are_numbers(read, clean):
    laps = {"lap": [f"1:{k + 10}.5" for k in range(40)], "age": ["0:14:00", "26:00:01"] * 20}
    inputs = read(clean.assign(**laps), target="strength").source.inputs
    assert (inputs["lap"][0], inputs["age"][:2].tolist()) == (70.5, [840, 93601])


def test_many_repeating_categories_are_an_input(read):
    rng = np.random.default_rng(0)
    alloy = np.tile(np.arange(60), 20)
    frame = pd.DataFrame({"alloy": [f"a{k}" for k in alloy], "x": rng.random(1200)})
    assert len(read(frame.assign(y=alloy + frame.x)).source.inputs["alloy"].levels) == 60


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("id", np.arange(40)[::-1], False),
        ("Run No.", np.delete(np.arange(1, 44), [3, 9, 20]), False),
        ("RunOrder", np.arange(1, 41), False),
        ("", np.arange(40), False),
        ("stage", np.arange(1, 41), True),
        ("Pipe ID", np.arange(40) * 5, True),
        ("run", np.arange(40) % 12, True),
    ],
)
def test_a_counter_needs_its_values_and_its_name(read, clean, name, values, is_input):
    clean.insert(0, name, values)
    assert len(read(clean).inputs) == 3 + is_input


def test_numbers_that_read_as_dates(read, clean):
    days = pd.date_range("2024-01-20", periods=40).strftime("%Y%m%d")
    dataset = read(clean.assign(made=days[::-1]), target="strength")
    assert sorted(dataset.prepare(0, 1).test_rows) == list(range(8))


def test_a_day_count_is_an_input_with_a_warning(read, clean):
    dataset = read(clean.assign(Date=range(45000, 45040)), target="strength")
    assert "Date" in dataset.inputs and "--order" in dataset.warnings[0]
    assert not read(None, target="strength", order="Date").warnings


def test_arff_as_weka_reads_it(read):
    rows = [
        '"men\'s",NA,"31/01/2024",1.5',
        r"'5\" pipe',EU,01/02/2024,2.5 % a note",
        "?,NA,02/02/2024,3",
    ]
    rows += [f"'a, b',EU,{day:02}/02/2024,{day}.5" for day in range(3, 13)]
    declarations = [
        "@relation r",
        r"""@attribute 'the kind' {"men's", '5\" pipe', 'a, b'}""",
        "@attribute region {NA, EU}",
        '@attribute day date "dd/MM/yyyy"',
        "@attribute y numeric",
        "@data",
    ]
    table = read("\n".join(declarations + rows), "t.arff").source
    assert list(np.asarray(table.inputs["the kind"])[:4]) == ["men's", '5" pipe', None, "a, b"]
    assert table.inputs["region"].levels == ("EU", "NA")
    assert table.order.tolist() == list(range(13))


@pytest.mark.parametrize("form", ["lines", "wrapped", "columns", "pandas"])
def test_json_forms(read, clean, form):
    content = {
        "lines": clean.to_json(orient="records", lines=True),
        "wrapped": json.dumps({"units": ["kN"], "data": clean.to_dict("records")}),
        "pandas": clean.to_json(),
        "columns": json.dumps(clean.to_dict("list")),
    }
    assert read(content[form], "t.json").digest == read(clean).digest


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('[{"x": 1},\n{"x": }]', "line 2 is not valid JSON"),
        ('[{"x": [1, 2]}]', "must hold records"),
    ],
)
def test_bad_json(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content, "t.json")


def test_matlab_files(read, clean, tmp_path):
    from scipy.io import savemat

    columns = {name: clean[name].to_numpy() for name in ("load", "mix", "strength")}
    savemat(tmp_path / "t.mat", {"tests": columns, "version": 2}, do_compression=True)
    assert read(None, "t.mat").digest == read(clean[list(columns)]).digest
    savemat(tmp_path / "t.mat", {"y": clean.strength.to_numpy(), "X": clean.iloc[:, :2].to_numpy()})
    assert read(None, "t.mat").inputs == ["X_1", "X_2"]
    numbers = clean.drop(columns="mix")
    savemat(
        tmp_path / "t.mat", {"data": numbers.to_numpy(), "colheaders": numbers.columns.to_numpy()}
    )
    assert read(None, "t.mat").digest == read(numbers).digest
    x, y = numbers.iloc[:, :2].to_numpy(), clean.strength.to_numpy()
    savemat(
        tmp_path / "t.mat", {"Xtrain": x[:33], "ytrain": y[:33], "Xtest": x[33:], "ytest": y[33:]}
    )
    assert read(None, "t.mat").source.own_test.sum() == 7
    with pytest.raises(InputError, match="-v7"):
        read(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM" + bytes(400), "t.mat")


def test_a_hidden_sheet_is_read_only_when_named(read, clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        clean[:10].to_excel(book, sheet_name="lookup", index=False)
        clean.to_excel(book, sheet_name="data", index=False)
        book.book["lookup"].sheet_state = "hidden"
    assert [len(read(None, "t.xlsx", sheet=name)) for name in (None, 1, "lookup")] == [40, 40, 10]


def test_one_cause_gives_one_warning(read):
    level = np.random.default_rng(0).random(60)
    frame = pd.DataFrame({f"w{k}": level * (k + 1) for k in range(59)}).assign(y=level)
    (warning,) = read(frame).warnings
    assert "'w0' alone gives" in warning and "w1, w2" in warning
