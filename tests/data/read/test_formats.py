"""Every spelling of a table gives the same data as the clean file, or names its ambiguity."""

import gzip
import sys

import numpy as np
import openpyxl
import pandas as pd
import pytest
import xlwt

from rbfbench.core.errors import InputError
from rbfbench.data.read.cells import number


def text(frame, **options):
    return frame.to_csv(index=False, **options)


def below_header(frame, row):
    return text(frame).replace("\n", f"\n{row}\n", 1)


def declared(frame, extra=""):
    kinds = {"mix": "{café,'dry mix',wet}"}
    attributes = "".join(f"@attribute {n} {kinds.get(n, 'real [0, 1]')}\n" for n in frame)
    rows = text(frame, header=False).replace("dry mix", "'dry mix'").replace(",", ", ")
    return f"% about\n@relation r\n{attributes}{extra}@data\n{rows}% end\n"


SPELLINGS = {
    "semicolon": lambda f: text(f, sep=";"),
    "decimal comma": lambda f: text(f, sep=";", decimal=","),
    "quoted decimal comma": lambda f: text(f, decimal=","),
    "tab": lambda f: text(f, sep="\t", decimal=","),
    "pipe": lambda f: text(f, sep="|"),
    "spaces": lambda f: text(f, sep=" "),
    "aligned": lambda f: f.to_string(index=False, col_space=14),
    "all quoted": lambda f: text(f, quoting=1),
    "padded": lambda f: text(f).replace(",", " , "),
    "crlf": lambda f: text(f, lineterminator="\r\n"),
    "cr": lambda f: text(f, lineterminator="\r"),
    "bom": lambda f: text(f).encode("utf-8-sig"),
    "utf-16": lambda f: text(f, sep="\t").encode("utf-16"),
    "utf-16 unmarked": lambda f: text(f).encode("utf-16-le"),
    "windows": lambda f: text(f).encode("cp1252"),
    "gzip": lambda f: gzip.compress(text(f).encode()),
    "title": lambda f: "Tests of March, 2024\n\nOperator:,Ann\nYear,2024\n" + text(f),
    "padded title": lambda f: "Tests,,,\n,,,\n" + text(f),
    "comments": lambda f: "# made by the rig\n# version 2\n" + text(f),
    "sep line": lambda f: "sep=;\n" + text(f, sep=";"),
    "units": lambda f: below_header(f, "kN,°C,,MPa"),
    "units after a gap": lambda f: below_header(f, "\nkN,°C,-,N mm"),
    "one unit": lambda f: below_header(f, "-,-,-,Pa.s"),
    "spaces and a tab": lambda f: text(f, sep=" ").replace(" 0.", "\t0.").replace(" str", "\tstr"),
    "bracketed units": lambda f: below_header(f, "[kN],[°C],[-],[1]"),
    "group header": lambda f: "inputs,,,result\n" + text(f),
    "empty rows": lambda f: text(f).replace("\n", "\n,,,\n\n"),
    "empty columns": lambda f: "".join(f",{r.replace(',', ',,')},\n" for r in text(f).splitlines()),
    "repeated header": lambda f: text(f[:20]) + text(f[20:]),
    "footer": lambda f: text(f) + f"Total,{f.température.sum():.1f},,\n\nSource: the lab\n",
    "thousands": lambda f: text(f.assign(load=f.load.map("{:,.2f}".format))),
    "markdown": lambda f: "".join(
        f"|{row}|\n" for row in below_header(f, "---,---:,:---,---:").replace(",", "|").splitlines()
    ),
    "sql client": lambda f: below_header(f, "----,-----------,---,--------") + "\n(40 rows)\n",
    "index": lambda f: f.to_csv(),
    "row labels": lambda f: f.to_csv(index_label=False),
    "spelled-out units": lambda f: below_header(f, "kilonewton,celsius,-,megapascal"),
    "units in the lower of two headers": lambda f: (
        "load,climate,,strength\nkN,température,mix,MPa\n" + text(f, header=False)
    ),
    "arff with a long preface": lambda f: "% about\n" * 250 + declared(f),
    "arff with tabs": lambda f: declared(f).replace(", ", "\t"),
    "arff with notes": lambda f: declared(f).replace("1\n", "1 % checked, twice\n"),
    "keel inputs": lambda f: declared(
        f.assign(spare=f.load), "@inputs load, température, mix\n@outputs strength\n"
    ),
    "arff": declared,
    "keel": lambda f: declared(f[["strength", *f.columns[:3]]], "@outputs strength\n"),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_text_file_gives_the_clean_table(read, clean, spelling):
    assert read(SPELLINGS[spelling](clean)).digest == read(clean).digest


def test_the_clean_file_is_read_exactly(read, clean):
    clean["load"] = np.random.default_rng(1).random(40)
    pd.testing.assert_frame_equal(read(clean).source.frame(), clean, check_exact=True)


@pytest.mark.parametrize(
    "options", [{}, {"sep": ";", "decimal": ","}, {"sep": " ", "decimal": ","}]
)
def test_without_a_header_no_row_is_lost(read, clean, options):
    dataset = read(text(clean, header=False, **options), target=4)
    assert dataset.inputs == ["column_1", "column_2", "column_3"]
    np.testing.assert_array_equal(dataset.source.actual(), clean.strength)


def test_aligned_columns_may_have_blanks(read, clean):
    clean.loc[[0, 7, 30], "température"] = np.nan
    aligned = clean.to_string(index=False, na_rep="", col_space=14)
    assert read(aligned).digest == read(clean).digest


def test_a_header_written_by_numpy(read, clean, tmp_path):
    numbers = clean.drop(columns="mix")
    np.savetxt(tmp_path / "t.dat", numbers, header=" ".join(numbers), encoding="utf-8")
    assert read(None, "t.dat").digest == read(numbers).digest


@pytest.mark.parametrize("names", [[0, 1, 2, 3], [400, 410, 420, "fat"]])
def test_names_that_are_numbers(read, names):
    dataset = read(pd.DataFrame(np.random.default_rng(0).random((9, 4)), columns=names))
    assert (len(dataset), dataset.targets) == (9, [str(names[-1])])


def test_a_table_of_text_alone(read):
    assert read("sky,wind,play\n" + "sun,low,yes\nrain,high,no\n" * 5).inputs == ["sky", "wind"]
    assert len(read("sun,low,yes\nrain,high,no\n" * 5)) == 10


def test_workbooks_and_parquet(read, clean, tmp_path):
    clean["load"] = np.linspace(1.001, 9.001, 5).round(3).repeat(8)  # looks like thousands
    clean.to_excel(tmp_path / "t.xlsx", index=False, startrow=2, startcol=1)
    clean.set_axis(clean.index * 3).to_parquet(tmp_path / "t.parquet", index=True)
    book = xlwt.Workbook()
    page = book.add_sheet("data")
    for r, row in enumerate([list(clean), *clean.to_numpy().tolist()]):
        for c, cell in enumerate(row):
            page.write(r, c, cell)
    book.save(str(tmp_path / "t.xls"))
    for file in ("t.xlsx", "t.xls", "t.parquet"):
        assert read(None, file).digest == read(clean).digest
    assert read(None, "t.xlsx", decimal=",").digest == read(clean).digest


def test_merged_cells(read, clean, tmp_path):
    clean.loc[:19, "mix"] = "wet"
    clean.to_excel(tmp_path / "t.xlsx", index=False, startrow=1)
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active["A1"] = "Results"
    book.active.merge_cells("A1:D1")
    book.active.merge_cells("C3:C22")
    book.save(tmp_path / "t.xlsx")
    assert read(None, "t.xlsx").digest == read(clean).digest


def test_several_sheets_need_a_choice(read, clean, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        clean[:10].to_excel(book, sheet_name="old", index=False)
        clean.to_excel(book, sheet_name="new", index=False)
    with pytest.raises(InputError, match=r"'old' and 'new'.*--sheet"):
        read(None, "t.xlsx")
    with pytest.raises(InputError, match="did you mean 'new'"):
        read(None, "t.xlsx", sheet="neww")
    assert [len(read(None, "t.xlsx", sheet=sheet)) for sheet in ("old", 2, "2")] == [10, 40, 40]


def test_numpy_files(read, clean, tmp_path):
    np.savez(tmp_path / "named.npz", **{name: np.array(list(clean[name])) for name in clean})
    assert read(None, "named.npz").digest == read(clean).digest
    x, y = clean.iloc[:, :2].to_numpy(), clean.strength.to_numpy()
    np.savez(tmp_path / "xy.npz", y=y, X=x)
    dataset = read(None, "xy.npz")
    assert (dataset.inputs, dataset.targets) == (["X_1", "X_2"], ["y"])
    np.savez(tmp_path / "own.npz", x_train=x[:33], y_train=y[:33], x_test=x[33:], y_test=y[33:])
    assert read(None, "own.npz").prepare(0, 1).test_rows.tolist() == list(range(33, 40))


def test_pickled_arrays_are_not_loaded(read, tmp_path):
    np.savez(tmp_path / "t.npz", x=np.array([{}, {}]))
    with pytest.raises(InputError, match="Python objects"):
        read(None, "t.npz")


def test_parquet_names_its_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"pip install.*parquet"):
        read(b"PAR1....")


@pytest.mark.parametrize(
    ("cell", "mark", "value"),
    [
        ("1,234.5", ".", 1234.5),
        ("1.234,5", ",", 1234.5),
        ("1\u202f234,5", ",", 1234.5),
        ("−2e-3", ".", -0.002),
        ("(3.5)", ".", -3.5),
        ("$12", ".", 12),
        ("12.3 %", ".", 0.123),
        ("1.5D+02", ".", 150),
        ("1_000", ".", None),
        ("1,23", ".", None),
        ("0,123", ".", None),
        ("1.2.3", ".", None),
        ("e5", ".", None),
    ],
)
def test_spellings_of_numbers(cell, mark, value):
    assert number(cell, mark) == value


def test_a_doubtful_decimal_mark_needs_the_option(read):
    content = "x;y\n1,234;1\n2,500;2\n7,125;4\n"
    with pytest.raises(InputError, match=r"line 2: '1,234'.*1234 or 1.234.*--decimal"):
        read(content)
    assert read(content, decimal=",").source.inputs["x"][0] == 1.234
    assert read(content, decimal=".").source.inputs["x"][0] == 1234
    assert read(content + "3,000;0,5\n").source.inputs["x"][0] == 1.234


def test_two_possible_headers_need_the_option_or_a_named_target(read, clean):
    content = below_header(clean, "applied,ambient,recipe,measured")
    with pytest.raises(InputError, match=r"line 1 or 2.*--header"):
        read(content)
    assert read(content, header=1).digest == read(clean).digest
    assert read(content, target="strength").digest == read(clean).digest


def test_other_encodings_take_the_option(read):
    content = "сила,вес\n1.5,2\n3.5,4\n".encode("cp1251")
    assert "--encoding" in " ".join(read(content).notes)
    with pytest.raises(InputError, match=r"(?s)no column 'вес'.*--encoding"):
        read(content, target="вес")
    assert read(content, encoding="cp1251").targets == ["вес"]


@pytest.mark.parametrize("row", [0, 17, 39])
def test_a_stray_word_is_an_error_with_its_line(read, clean, row):
    dirty = clean.astype(object)
    dirty.loc[row, "strength"] = "broken"
    with pytest.raises(InputError, match=rf"line {row + 2}: 'broken' in the column 'strength'"):
        read(dirty)
    assert len(read(dirty, missing=["broken"])) == 39


def test_a_stray_word_far_down_a_long_file(read):
    with pytest.raises(InputError, match="line 60002: 'x7'"):
        read("a,b\n" + "1.5,2\n2.5,3\n" * 30_000 + "x7,4\n")


@pytest.mark.parametrize("flaw", ["", "\n", ",,,\n", '7,,"wet",\n'])
def test_long_files_are_read_alike_in_bulk(read, clean, flaw):
    long = pd.concat([clean] * 1500, ignore_index=True)
    content = text(long[:30_000]) + flaw + text(long[30_000:], header=False)
    content += f"Total,,,{long.strength.sum():.2f}\n"
    pd.testing.assert_frame_equal(read(content).source.frame(), long, check_exact=True)


def test_the_first_line_after_a_bulk_has_its_number(read):
    with pytest.raises(InputError, match="line 51022: 'x7'"):
        read("a,b\n" + "1.5,2\n" * 51_020 + "x7,4\n" + "1.5,2\n" * 99)


def test_utf_8_is_never_taken_for_windows_text(read, clean):
    assert read(
        clean.rename(columns={"strength": "负蒋漓赴", "température": "t"})[:9].drop(columns="mix")
    ).targets == ["负蒋漓赴"]


def test_a_file_that_starts_in_ascii_is_utf_8(read, monkeypatch):
    monkeypatch.setattr("rbfbench.data.read.text._SAMPLE_BYTES", 40)
    dataset = read("name,=b,y\n" + "x,0.5,1\nz,0.3,2\n" * 9 + "é,0.1,3\n")
    assert dataset.source.inputs["name"].levels == ("x", "z", "é")
    assert "Windows" not in " ".join(dataset.notes)


def test_a_last_row_named_like_a_statistic_stays(read):
    assert len(read("state,x,y\n" + "CA,1,2\nNY,2,3\n" * 9 + "SD,3,4\n")) == 19


def test_a_column_that_starts_late_keeps_its_kind(read):
    dataset = read("a,b,y\n" + "1,,2\n" * 40_000 + "2,p,3\n2,q,4\n" * 9, fill="median")
    assert dataset.source.inputs["b"].counts().tolist() == [9, 9]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("x,y\n", "no rows of data"),
        ("x,y\n1,2\n", "only one row"),
        ("y\n1\n2\n", "no usable input"),
        ("x,y\n1,2\n2,3,4\n3,4\n4,5\n", "line 3 has a cell outside"),
        ('x,y\n1,2\n2,"3\n3,4\n', "line 3.*quotation mark"),
        ("x,y\n1,2\n1e999,3\n3,4\n", "line 3.*infinite"),
        ("x;y\n1.5;2\n2.5;3\n3,5;4\n", "line 4.*decimal mark"),
        ("x y z\n1 2 3\n10 30\n4 5 6\n7 8 9\n", "line 3 does not have 3 cells"),
        ("x,y\n" + "".join(f"{k}.5 kg,1\n" for k in range(20)), "numbers with text"),
        ("x,y\n" + "".join(f"1,{k}MPa\n" for k in range(20)), "numbers with text"),
        ("x,y\n" + "".join(f"{k}.5 ± 0.5,1\n" for k in range(20)), "numbers with text"),
        pytest.param(
            "x,y\n" + "lost,1\n" * 1100 + "1.5,2\n2.5,3\n" * 99, "line 2: 'lost'", id="late"
        ),
        ("x,y\n354,8,53,26\n207,9,19,79\n116,4,22,61\n", "2 column names but 4 cells"),
        ("x,y\n3,1.5,2\n10,2.5,3\n17,3.5,4\n", "2 column names but 3 cells"),
        ("id,x\n1,1.5,2\n2,2.5,3\n3,3.5,4\n", "2 column names but 3 cells"),
        ("Strain,Stress\nrelative,absolute\n1.5,2\n2.5,3\n3.5,4\n", "line 1 or 2"),
        ("x\ty\n1.774\t5\n582\t6\n1.039\t7\n", "1.774 or 1774"),
        ("セメント、水,強度\n1,2\n3,4\n".encode("shift_jis"), "--encoding.*shift_jis"),
        ("@relation r\n@attribute x real\n@data\n{0 1}\n", "sparse"),
        (b"\x89PNG\0\0\0\0", "not a table"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"PAR1 cut", "damaged"),
        (b"\x1f\x8b cut", "failed"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(read, content, cause):
    with pytest.raises(InputError, match=cause):
        read(content)


def test_three_decimals_between_tabs_are_decimals(read):
    assert read("x\ty\n1.774\t5\n582.000\t6\n0\t7\n").source.inputs["x"].tolist() == [1.774, 582, 0]


def test_a_frame_printed_with_its_index(read, clean):
    clean = clean.assign(mix=clean["mix"].str[0])
    assert read(clean.to_string()).digest == read(clean).digest


def test_an_npz_may_name_its_target(read, clean, tmp_path):
    x, y = clean.iloc[:, :2].to_numpy(), clean.strength.to_numpy()
    for names, target in ((["strength"], "strength"), (["low", "high"], "y")):
        np.savez(tmp_path / "t.npz", X=x, y=y, target_names=names)
        assert read(None, "t.npz").targets == [target]


def test_a_nearly_empty_last_column_is_named_as_the_target(read, clean):
    with pytest.raises(InputError, match=r"'Notes', has a value in only 3 of 40.*--target"):
        read(clean.assign(Notes=["cracked", "redone", "cracked"] + [""] * 37))
    assert len(read(None, target="Notes")) == 3


def test_an_offset_table_with_merged_cells_beside_an_empty_sheet(read, clean, tmp_path):
    clean.loc[:19, "mix"] = "wet"
    clean.to_excel(tmp_path / "t.xlsx", index=False, startrow=3, startcol=2)
    book = openpyxl.load_workbook(tmp_path / "t.xlsx")
    book.active.merge_cells("E5:E24")
    book.create_sheet("empty", 0)
    book.save(tmp_path / "t.xlsx")
    assert (
        read(None, "t.xlsx").digest == read(None, "t.xlsx", header=4).digest == read(clean).digest
    )
    with pytest.raises(InputError, match="is empty"):
        read(None, "t.xlsx", sheet="empty")
