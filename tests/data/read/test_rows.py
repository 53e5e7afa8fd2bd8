"""Which rows are samples: summaries, notes, short rows and skipped lines."""

import numpy as np
import pandas as pd
import pytest

from rbfbench.core.errors import InputError
from rbfbench.use.predict import predict_file


def statistics(frame, column="mix", digits=2, **labels):
    numbers = frame.select_dtypes("number")
    rows = [numbers.agg(how).round(digits).to_dict() | {column: k} for k, how in labels.items()]
    return pd.DataFrame(rows)


@pytest.mark.parametrize("column", ["mix", "load"])
@pytest.mark.parametrize(
    "labels",
    [
        {"Total": "sum"},
        {"Gesamt": "sum", "Mittelwert": "mean"},
        {"n": "count", "Average": "mean", "S.D.": "std", "Min": "min", "Maximum:": "max"},
    ],
)
def test_summaries_whose_label_and_values_agree_are_skipped(read, clean, labels, column):
    closed = pd.concat([clean, statistics(clean, column, **labels)])
    assert read(closed).digest == read(clean).digest


def test_a_summary_is_found_by_a_label_that_is_no_input(read, clean):
    closed = pd.concat([clean, statistics(clean, Mean="mean")])
    assert len(read(closed, ignore="mix")) == 40


def test_statistics_below_each_group_and_a_total_on_top(read, clean):
    parts = [clean[k : k + 5] for k in range(0, 40, 5)]
    blocks = [pd.concat([part, statistics(part, Mean="mean", SD="std")]) for part in parts]
    assert read(pd.concat(blocks)).digest == read(clean).digest
    on_top = pd.concat([statistics(clean, Total="sum"), clean])[clean.columns]
    assert read(on_top).digest == read(clean).digest


@pytest.mark.parametrize("label", ["Mean", "SD", "Total", "Max"])
def test_a_label_alone_makes_no_summary(read, clean, label):
    clean.loc[39, "mix"] = label
    assert len(read(clean)) == 40


@pytest.mark.parametrize("label", ["center", "mean", ""])
def test_a_center_point_stays(read, label):
    a, b = np.mgrid[:2, :2].reshape(2, -1).repeat(2, axis=1) * 10
    rows = [f"corner,{p},{q},{p + q + k / 10}" for k, (p, q) in enumerate(zip(a, b, strict=True))]
    assert len(read("\n".join(["point,a,b,y", *rows, f"{label},5,5,12.3"]))) == 9


@pytest.mark.parametrize(
    ("labels", "stale"),
    [({"": "sum"}, 1), ({"Итого": "sum"}, 1), ({"Total": "sum"}, 0.9)],
)
def test_a_doubtful_total_stops(read, advice, clean, labels, stale):
    total = statistics(clean, **labels)
    total[["load", "strength"]] *= stale
    offered = advice(pd.concat([clean, total]), "line 42 may hold totals")
    assert read(None, **offered).digest == read(clean).digest


def test_an_unknown_statistic_beside_known_ones_stops(read, advice, clean):
    footer = statistics(clean, Mean="mean", Skewness="skew")
    offered = advice(pd.concat([clean, footer]), "line 43 may hold totals")
    assert read(None, **offered).digest == read(clean).digest


def test_a_row_with_a_target_alone_is_no_sample(read, clean):
    content = clean.to_csv(index=False) + f",,,{clean.strength.sum()}\n"
    assert read(content).digest == read(clean).digest


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize("at", [5, 20_000])
def test_short_rows_may_lack_only_text(read, advice, delimiter, at):
    lines = ["x y note", *(f"{k % 97}.5 {k % 13}.25 {'ab'[k % 2]}" for k in range(at + 300))]
    lines[at] = "1.5 2.5"
    assert len(read("\n".join(lines).replace(" ", delimiter), target="y")) == at + 300
    lines[at] = "1.5"
    cause = f"line {at + 1} does not have 3 cells"
    offered = advice("\n".join(lines).replace(" ", delimiter), cause, target="y")
    assert len(read(None, target="y", **offered)) == at + 299


def test_predict_keeps_rows_that_start_with_a_hash(read, model_of, tmp_path):
    rows = "".join(f"#{3 + k % 3},0.{k + 1},{k % 7}.5{',ok' * (k % 2)}\n" for k in range(30))
    model = model_of(read("rebar,x,y,note\n# checked\n" + rows, target="y").prepare(0, 1))
    assert predict_file(model, tmp_path / "table.csv", tmp_path / "out.csv").rows == 30


@pytest.mark.parametrize("file", ["t.csv", "t.xlsx", "t.parquet", "t.json"])
def test_skipped_rows(read, clean, tmp_path, file):
    write = {
        "csv": lambda path: clean.to_csv(path, index=False),
        "xlsx": lambda path: clean.to_excel(path, index=False),
        "parquet": clean.to_parquet,
        "json": lambda path: clean.to_json(path, orient="records"),
    }
    write[file[2:]](tmp_path / file)
    header = int(file in ("t.csv", "t.xlsx"))
    dataset = read(None, file, skip_rows=["3-5,9", 30])
    kept = clean.drop(index=[line - 1 - header for line in (3, 4, 5, 9, 30)])
    np.testing.assert_allclose(dataset.source.actual(), kept.strength)


def test_advice_keeps_the_lines_that_are_skipped_already(read, advice, clean):
    content = 'an "open quote\n' + clean.to_csv(index=False) + "lost,1,wet,2\n"
    assert advice(content, "line 43", skip_rows=1)["skip_rows"] == "1,43"


def test_skipped_rows_are_those_of_the_training_file(read, clean, tmp_path):
    clean[30:].to_csv(test := tmp_path / "test.csv", index=False)
    assert read(clean[:30], test=str(test), skip_rows=[2, 3]).source.own_test.sum() == 10


@pytest.mark.parametrize("lines", ["0", "5-3", "x", "1-99999999999"])
def test_bad_line_numbers(read, clean, lines):
    with pytest.raises(ValueError, match="skip_rows"):
        read(clean, skip_rows=lines)


def test_a_given_header_skips_anything_above_it(read, clean):
    above = '1;2;3;4;5\n"open\n' * 150
    assert read(above + clean.to_csv(index=False), header=301).digest == read(clean).digest


@pytest.mark.parametrize("names", ["caqbzk", [51, 3, 120, 7, 900, 33]])
def test_row_names_as_r_writes_them(read, names):
    rows = "".join(f'"{name}" {k}.5 {k * k}.25 {k % 3}.1\n' for k, name in enumerate(names))
    assert read('"gap" "heat" "wear"\n' + rows).inputs == ["gap", "heat"]


def test_a_last_column_that_starts_late_is_not_passed_over(read):
    with pytest.raises(InputError, match=r"'y', has a value in only 1,800 of 2,100.*--target"):
        read("a,b,y\n" + "1.5,2.5,\n" * 300 + "2.5,3.5,1\n3.5,1.5,2\n" * 900)


@pytest.mark.parametrize("above", ["", ",b\n5,a\n"])
def test_a_sample_with_a_word_is_neither_units_nor_names(read, above):
    content = f"dose,kind\n{above}None,a\n" + "5,b\n10,a\n20,b\n" * 5
    with pytest.raises(InputError, match="'None' in the column 'dose'"):
        read(content)


def test_names_that_are_numbers_beside_words_stop(read, advice):
    rows = "".join(f"s{k},0.{k + 1},0.{k * k + 3},{'ab'[k % 2]}\n" for k in range(9))
    offered = advice("id,412,443,kind\n" + rows, "names or data")
    assert read(None, **offered).inputs == ["412", "443"]


def test_prose_below_a_table_of_spaces(read):
    assert len(read("#x y\n" + "1.5 2\n2.5 4\n" * 3 + "End of the data\n", target="y")) == 6


def test_an_all_text_first_row_that_could_be_either(read, advice):
    content = "smoker,drinker,ill\n" + "smoker,drinker,yes\nnever,never,no\n" * 6
    assert len(read(None, **advice(content, "names or data"))) == 12


@pytest.mark.parametrize("delimiter", [",", "\t", " "])
def test_settings_that_look_like_samples_are_no_part_of_the_table(read, advice, delimiter):
    table = "kind,y\n" + "".join(f"{'abc'[k % 3]},{k}.5\n" for k in range(12))
    for above in ("Operator:,Ann\nYear:,2024\n", "Operator,Ann\nYear,2024\n\n"):
        dataset = read((above + table).replace(",", delimiter))
        assert (len(dataset), dataset.inputs) == (12, ["kind"])
    advice(("Operator,Ann\nYear,2024\n" + table).replace(",", delimiter), "line 1 or 3")
    assert len(read(None, header=3)) == 12


@pytest.mark.parametrize("at", [2, 300])
def test_a_row_that_is_commented_out_between_spaces(read, at):
    lines = ["kind x y", *(f"{'ab'[k % 2]} {k}.5 {k % 7}.25" for k in range(400))]
    lines.insert(at, "# 1.5 2.5")
    dataset = read("\n".join(lines))
    assert (len(dataset), dataset.source.inputs["kind"].levels) == (400, ("a", "b"))


def test_predict_copies_unused_text_with_gaps(read, clean, model_of, tmp_path):
    model = model_of(read(clean).prepare(0, 1))
    new = clean.assign(ok=["TRUE", "false"] * 20, note=["", "NA", "=1", "fine"] * 10)
    new.to_csv(tmp_path / "new.csv", index=False)
    predict_file(model, tmp_path / "new.csv", tmp_path / "out.csv")
    out = pd.read_csv(tmp_path / "out.csv", dtype=str, keep_default_na=False)
    assert list(out.ok[:2]) + list(out.note[:4]) == ["TRUE", "false", "", "NA", "'=1", "fine"]
