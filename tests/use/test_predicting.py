import tracemalloc

import numpy as np
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.core.files import replacing, write_csv
from rbfbench.data.read import text
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.use.outputs import Outputs
from rbfbench.use.predict import predict_file


@pytest.fixture
def model(read, clean, model_of):
    return model_of(read(clean, test=0).prepare(0, 1))


@pytest.fixture
def predict(tmp_path):
    def predict(model, frame, header=True, **dialect):
        frame.to_csv(tmp_path / "new.csv", index=False, header=header, **dialect)
        result = predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv")
        return pd.read_csv(tmp_path / "out.csv", keep_default_na=False, **dialect), result

    return predict


@pytest.mark.parametrize("dialect", [{}, {"sep": ";", "decimal": ","}])
def test_columns_are_matched_by_name_and_kept(model, clean, predict, dialect):
    new = clean.iloc[:, ::-1].assign(note='a "b", c; d')
    out, result = predict(model, new, **dialect)
    pd.testing.assert_frame_equal(out[new.columns], new)
    np.testing.assert_allclose(out.predicted_strength, model.predict(clean))
    assert result.rows == 40 and not result.doubts


def test_doubtful_rows_are_flagged(model, clean, predict):
    clean.loc[0, "load"], clean.loc[1, "mix"] = 1e6, "new"
    clean.loc[2, ["load", "mix"]] = np.nan
    out, result = predict(model, clean)
    assert list(out.warning[:4]) == [
        "load outside the training range",
        "mix has an unseen category",
        "load missing; mix missing",
        "",
    ]
    assert result.doubts and np.isfinite(out.predicted_strength).all()


@pytest.mark.parametrize("rows", [1, 2, 3, 7])
def test_no_row_is_lost_however_few_or_empty_its_cells(model, clean, predict, rows):
    new = clean[:rows].drop(columns="strength")
    for row in (0, rows - 1):
        sparse = new.copy()
        sparse.loc[row, ["load", "température"]] = np.nan
        assert len(predict(model, sparse)[0]) == rows


def test_a_file_with_no_header_needs_exactly_the_inputs(model, clean, predict):
    out, result = predict(model, clean.iloc[:, :3], header=False)
    np.testing.assert_allclose(out.predicted_strength, model.predict(clean))
    assert "in order: load" in result.warnings[0]
    with pytest.raises(InputError, match="no header was found"):
        predict(model, clean, header=False)


def test_a_single_column_with_decimal_commas(read, clean, model_of, predict):
    model = model_of(read(clean, inputs=["load"]).prepare(0, 1))
    out, _ = predict(model, clean[["load"]], sep=";", decimal=",")
    np.testing.assert_allclose(out.predicted_strength, model.predict(clean))


def test_classes_get_labels_and_scores(read, clean, model_of, predict):
    clean["mix"] = ["=1+1", "007"] * 20
    model = model_of(
        read(clean, target="mix", task="classification", test=0).prepare(0, 1), 40, 0.01
    )
    out, _ = predict(model, clean.assign(**{"@note": "-2+3"}))
    assert list(out.predicted_mix[:2]) == list(out["mix"][:2]) == ["'=1+1", "007"]
    assert out["'@note"][0] == "'-2+3"
    np.testing.assert_allclose(out[["score_007", "score_=1+1"]], model.scores(clean))


def test_missing_marks_and_fill_down_carry_over_chunks(read, clean, model_of, predict, monkeypatch):
    sparse = clean.assign(load=clean.load[::4])
    model = model_of(read(sparse, fill="down", missing=[-999]).prepare(0, 1))
    monkeypatch.setattr(text, "HEAD_ROWS", 5)
    monkeypatch.setattr(text, "_LARGEST_PAGE", 60)
    out, _ = predict(model, sparse.fillna(-999))
    np.testing.assert_allclose(out.predicted_strength, model.predict(sparse.ffill()))


def test_a_long_file_keeps_its_cells_and_their_order(model, clean, predict):
    long = pd.concat([clean] * 100, ignore_index=True).assign(note="fine")
    long.loc[2000, "note"] = "=1+1"
    out, _ = predict(model, long)
    pd.testing.assert_frame_equal(out[long.columns], long.replace("=1+1", "'=1+1"))
    np.testing.assert_allclose(out.predicted_strength, model.predict(long))


def test_an_error_leaves_every_file_as_it_was(model, clean, predict, tmp_path):
    predict(model, clean)
    before = (tmp_path / "out.csv").read_bytes()
    with pytest.raises(InputError, match=r"lacks 'load'.*did you mean 'loads'"):
        predict(model, clean.rename(columns={"load": "loads"}))
    with pytest.raises(InputError, match="line 41: 'oops'"):
        predict(model, clean.assign(load=[*clean.load[:-1], "oops"]))
    with pytest.raises(InputError, match="never overwritten"):
        predict_file(model, tmp_path / "out.csv", tmp_path / ".." / tmp_path.name / "out.csv")
    assert (tmp_path / "out.csv").read_bytes() == before
    assert not list(tmp_path.glob(".*"))


def test_memory_does_not_grow_with_the_rows(model, clean, tmp_path, monkeypatch):
    monkeypatch.setattr(text, "_LARGEST_PAGE", 10_000)
    monkeypatch.setattr("rbfbench.data.read.text._SAMPLE_BYTES", 10_000)
    peaks = []
    for copies in (1, 40, 400):
        pd.concat([clean] * copies).to_csv(tmp_path / "new.csv", index=False)
        tracemalloc.start()
        assert predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv").rows == 40 * copies
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.5 * peaks[1]


def test_written_text_is_never_a_formula(tmp_path):
    frame = pd.DataFrame({"=a": ["+b", " @c", "-1.5", "-"], "n": [-1, 2, 3, 4]})
    write_csv(tmp_path / "t.csv", frame)
    assert (tmp_path / "t.csv").read_text() == "'=a,n\n'+b,-1\n' @c,2\n-1.5,3\n-,4\n"


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    (tmp_path / "a").write_text("old")
    with pytest.raises(KeyboardInterrupt), replacing(tmp_path / "a") as scratch:
        scratch.write_text("half")
        raise KeyboardInterrupt
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize(
    ("lines", "warned"),
    [
        (["Base,9,1,wet", "Minimum,9,1,wet", "Average,9,1,wet"], [False, True, True]),
        (["mix 1,9,1,wet", "mix 2,9,1,wet", "mix 3,,,wet"], [False, False, True]),
        ([",,,", "a,9,1,wet", ",,,", "b,9,1,wet", ",,,"], [True, False, True, False, True]),
        (["a,9,1,wet", "case,load,température,mix", "b,9,1,wet"], [False, True, False]),
        (["a,open,open,wet", "b,9,1,wet", "c,9,1,wet"], [True, False, False]),
        (["a,9,1,wet", "b,9,1,wet", "Source: the lab"], [False, False, True]),
    ],
)
def test_rows_that_look_like_no_samples_are_kept_and_flagged(model, tmp_path, lines, warned):
    lines = [line.replace(",9,", ",900,") for line in lines]
    content = "\n".join(["case,load,température,mix", *lines, "", ""])
    (tmp_path / "new.csv").write_text(content, "utf-8")
    predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv", keep_default_na=False)
    assert list(out["case"]) == [line.split(",")[0] for line in lines]
    assert list(out.warning != "") == warned
    whole = [line.endswith("1,wet") for line in lines]
    np.testing.assert_allclose(out.predicted_strength[whole], model.predict([900, 1, "wet"])[0])


def test_a_single_column_keeps_its_gaps_and_may_differ_in_case(read, clean, model_of, tmp_path):
    model = model_of(read(clean, inputs=["load"]).prepare(0, 1))
    (tmp_path / "new.csv").write_text("Load\n300,5\n\n310,5\n\n")
    predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv", sep=";", decimal=",")
    with pytest.warns(UserWarning, match="'load' is missing"):
        np.testing.assert_allclose(out.predicted_strength, model.predict([300.5, np.nan, 310.5]))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("load\ttempérature\tmix\n2.500\t7\twet\n", "2.5 or 2500"),
        ("load,température,mix\n300,5,7,wet\n", "3 column names but 4 cells"),
    ],
)
def test_an_ambiguous_row_is_not_predicted(model, tmp_path, content, cause):
    (tmp_path / "new.csv").write_text(content, "utf-8")
    with pytest.raises(InputError, match=cause):
        predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv")


def test_three_decimals_that_suit_the_training_range_are_decimals(model, predict):
    new = pd.DataFrame({"load": [900], "température": [2.125], "mix": ["wet"]})
    np.testing.assert_allclose(
        predict(model, new, sep="\t")[0].predicted_strength, model.predict(new)
    )


@pytest.mark.parametrize(
    "edit",
    [
        lambda out: out.assign(measured=1.5).to_csv().encode(),
        lambda out: out.rename(columns={"predicted_strength": "guess"}).to_csv().encode(),
        lambda out: out.drop(columns="warning").to_csv(sep=";").encode(),
        lambda out: ("Checked in May\n" + out.to_csv(sep="\t")).encode("utf-16"),
    ],
)
def test_edited_predictions_are_kept_beside_the_new(model, clean, predict, tmp_path, edit):
    first, _ = predict(model, clean)
    (tmp_path / "out.csv").write_bytes(edit(first))
    assert predict(model, clean)[0].equals(first)
    assert (tmp_path / "out.previous-1.csv").read_bytes() == edit(first)


def test_codes_that_lost_their_leading_zeros(read, clean, model_of):
    clean["mix"] = ["01", "02", "007", "07"] * 10
    model = model_of(read(clean, categorical="mix", test=0).prepare(0, 1))
    with pytest.warns(UserWarning, match="such as '7'"):  # which could be either
        found = model.predict(clean.astype({"mix": int}))
    sure = clean["mix"].isin(["01", "02"])
    np.testing.assert_array_equal(found[sure], model.predict(clean)[sure])


def test_only_the_causes_that_occurred_are_named(model, clean, predict):
    clean.loc[[0, 1], "load"] = 1e6
    outside = "In 2 of the rows, 'load' is outside the training range, so the model extrapolates."
    assert predict(model, clean)[1].doubts == [outside]
    clean.loc[2, "mix"] = None
    with pytest.warns(UserWarning) as caught:
        model.predict(clean)
    said = [str(warning.message) for warning in caught]
    assert said == predict(model, clean)[1].doubts
    assert said == [
        outside,
        "In 1 of the rows, 'mix' is missing. A typical training value stands in.",
    ]


@pytest.mark.parametrize(
    ("thresholds", "named"),
    [({}, "aab"), ({"c": 0.2}, "acc"), ({"a": 0.7}, "acb"), ({"a": 1, "b": 1, "c": 1}, "aab")],
)
def test_a_threshold_names_its_label_from_that_probability_on(read, clean, thresholds, named):
    encoding = read(clean.assign(mix=[*"abca"] * 10), target="mix", test=0).prepare(0, 1).encoding
    none = np.empty((0, 3))
    model = Model(encoding, Network("classical", none, none, none, linear=np.eye(3)), 1.0)
    chances = np.array([[0.8, 0.1, 0.1], [0.6, 0.1, 0.3], [0.1, 0.6, 0.3]])
    labels, *scores = Outputs(model, thresholds=thresholds).columns(np.log(chances))
    assert "".join(labels) == named
    np.testing.assert_allclose(np.transpose(scores), chances)
    with pytest.raises(InputError, match="no class 'd'"):
        Outputs(model, thresholds={"d": 0.5})


@pytest.mark.parametrize("dialect", [{"quoting": 2}, {"sep": ";", "decimal": ","}, {"sep": " "}])
@pytest.mark.parametrize("suffix", [".csv", ".tsv"])
def test_rows_read_in_bulk_are_copied_as_written(model, clean, tmp_path, dialect, suffix):
    long = pd.concat([clean.replace("dry mix", "wet")] * 10, ignore_index=True)
    long = long.assign(code=["007", "1.50"] * 200)
    long.to_csv(tmp_path / "new.csv", index=False, **dialect)
    predict_file(model, tmp_path / "new.csv", out := tmp_path / f"out{suffix}")
    sep = "\t" if suffix == ".tsv" else dialect.get("sep", ",").replace(" ", ",")
    found = pd.read_csv(out, sep=sep, decimal=dialect.get("decimal", "."), dtype={"code": str})
    pd.testing.assert_frame_equal(found[long.columns], long)
    np.testing.assert_allclose(found.predicted_strength, model.predict(long))
