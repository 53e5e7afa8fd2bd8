"""Tables that would give a wrong model or too good an error if nothing were said."""

import numpy as np
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.use.predict import predict_file


def test_a_last_row_named_max_stays(read):
    assert len(read("name,x,y\nAnn,1,2\nBo,2,3\nMax,3,5\n")) == 3


def test_a_gap_mark_with_a_decimal_comma(read, clean):
    clean.loc[3, "load"] = -99.5
    dataset = read(clean.to_csv(index=False, sep=";", decimal=","), missing=["-99,5"])
    assert np.flatnonzero(np.isnan(dataset.source.inputs["load"])).tolist() == [3]


@pytest.mark.parametrize("slip", ["Wet", "wet."])
def test_a_label_spelled_in_two_ways_is_pointed_out(read, clean, slip):
    clean.loc[0, "mix"] = slip
    (warning,) = read(clean).warnings
    assert f"'{slip}'" in warning and "'wet'" in warning


def test_text_stored_as_bytes(read, clean, tmp_path):
    stored = clean.assign(mix=[text.encode() for text in clean["mix"]])
    stored.to_parquet(tmp_path / "t.parquet")
    np.savez(tmp_path / "t.npz", **{name: column.tolist() for name, column in stored.items()})
    assert read(None, "t.parquet").digest == read(None, "t.npz").digest == read(clean).digest


def test_records_that_hold_arrays_are_refused(read, tmp_path):
    np.save(tmp_path / "t.npy", np.zeros(9, [("x", "f8", 2), ("y", "f8")]))
    with pytest.raises(InputError, match="records that hold arrays"):
        read(None, "t.npy")


def test_a_test_file_that_repeats_training_rows(read, clean, tmp_path):
    clean[30:].to_csv(test := tmp_path / "test.csv", index=False)
    assert "Of the 10 test rows, 5 are copies" in read(clean[:35], test=str(test)).warnings[0]
    assert not read(clean[:30], test=str(test)).warnings


def test_the_group_column_is_named_as_left_out(read, clean):
    assert "Left out (the group column): mix." in read(clean, group="mix").notes


def test_a_frame_is_predicted_like_its_file(read, clean, model_of, tmp_path):
    frame = clean.rename(columns={"température": "heat\n(°C)"}).replace("dry mix", "dry  mix")
    dataset = read(frame, missing=[-999], fill={"load": "down"})
    model = model_of(dataset.prepare(0, 1))
    frame.loc[4, "load"], frame.loc[6, "heat\n(°C)"] = np.nan, -999
    frame.to_csv(tmp_path / "new.csv", index=False)
    predict_file(model, tmp_path / "new.csv", tmp_path / "out.tsv")
    written = pd.read_csv(tmp_path / "out.tsv", sep="\t")["predicted_strength"]
    with pytest.warns(UserWarning, match="is missing"):
        np.testing.assert_allclose(model.predict(frame), written, rtol=1e-12)
    frame.loc[4, "load"] = frame.loc[3, "load"]  # though training had no gap to fill
    with pytest.warns(UserWarning, match="is missing"):
        np.testing.assert_allclose(model.predict(frame), written, rtol=1e-12)


def test_only_earlier_predictions_are_replaced(read, clean, model_of, tmp_path):
    model = model_of(read(clean).prepare(0, 1))
    training, out = tmp_path / "table.csv", tmp_path / "out.csv"
    for _ in range(2):
        predict_file(model, training, out)
    with pytest.raises(InputError, match="is kept"):
        predict_file(model, out, training)
    assert list(pd.read_csv(training)) == list(clean)


def test_subtotals_are_dropped_but_a_category_named_total_is_not(read, clean):
    parts = [clean[:15], clean[15:]]
    sums = [part.sum(numeric_only=True).to_frame().T.assign(mix="Subtotal") for part in parts]
    assert read(pd.concat([parts[0], sums[0], parts[1], sums[1]])).digest == read(clean).digest
    assert len(read(clean.replace("wet", "total"))) == 40


def test_the_end_of_a_doubling_series_is_no_total(read):
    assert len(read(pd.DataFrame({"x": 2 ** np.arange(30), "y": 1.5 * 2 ** np.arange(30)}))) == 30


def test_later_rows_that_copy_earlier_ones(read, clean):
    twice = pd.concat([clean, clean]).assign(day=range(80))
    assert "16 of the 16 test rows are also" in read(twice, order="day").warnings[0]
