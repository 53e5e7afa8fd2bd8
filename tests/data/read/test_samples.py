"""Made-up files that a reader can get wrong, each with its right result."""

from pathlib import Path

import numpy as np
import pytest

WEAR = (24, ["gap", "heat"], "wear")


def sample(name):
    return (Path(__file__).parent / "samples" / name).read_bytes()


@pytest.mark.parametrize(
    ("file", "keys", "expected"),
    [
        ("doe_center.csv", {}, (11, ["temp", "pressure", "time"], "yield")),
        ("doe_center_label.csv", {}, (9, ["point", "temp", "pressure", "time"], "yield")),
        ("cat_sum.csv", {}, (24, ["pooling", "lr"], "acc")),
        ("stats_footer.csv", {}, (30, ["mix", "cement", "water"], "strength")),
        ("hash_short.csv", {"target": "y"}, (30, ["rebar", "x", "note"], "y")),
        ("class_Na.csv", {}, (60, ["wavelength", "intensity"], "element")),
        ("count_layers.csv", {}, (40, ["layers", "temp"], "wear")),
        ("grid_row_col.csv", {}, (144, ["row", "col"], "height")),
        ("gas_no.csv", {}, (200, ["CO", "NO", "NO2"], "O3")),
        ("ratio.csv", {}, (30, ["mix", "x"], "y")),
        ("dur.xlsx", {}, (28, ["dur", "b"], "y")),
        ("alltext_same.csv", {}, (30, ["smoker", "sex"], "diabetic")),
        ("label_in_header.dat", {"target": "gap"}, (24, ["heat", "wear"], "gap")),
        ("r_rownames_with_gaps.txt", {}, (22, ["gap", "heat"], "wear")),
        ("prose_above.dat", {"header": 5}, (24, ["gap"], "wear")),
        ("logger.dat", {}, (24, ["Soil_Avg", "Air_Avg"], "Flux_Tot")),
        ("logger.dat", {"header": 2}, (24, ["Soil_Avg", "Air_Avg"], "Flux_Tot")),
        ("note_right_of_header.xlsx", {}, WEAR),
        ("table.ods", {}, WEAR),
        ("records.json", {}, WEAR),
        ("table.mat", {}, (24, ["P_1", "P_2"], "T")),
        ("gbk.csv", {"encoding": "gbk"}, (24, ["序号", "间隙", "温度"], "磨损量")),
        ("stray_down.xlsx", {}, (24, ["matériau", "température", "load"], "strength")),
    ],
)
def test_a_file_is_read_whole(read, file, keys, expected):
    dataset = read(sample(file), file, **keys)
    assert (len(dataset), dataset.inputs, *dataset.targets) == expected


def test_values_lie_under_their_names(read):
    wear = read(sample("records.json"), "t.json").source
    for file in ("label_in_header.dat", "table.ods", "table.mat", "note_right_of_header.xlsx"):
        np.testing.assert_allclose(read(sample(file), file).source.frame(), wear.frame())
    assert read(sample("dur.xlsx"), "t.xlsx").source.inputs["dur"][:2].tolist() == [840, 1260]
    assert read(sample("class_Na.csv")).source.classes.levels == ("K", "Li", "Na")


@pytest.mark.parametrize(
    ("file", "keys", "cause", "follow", "rows"),
    [
        ("dose_none.csv", {}, "line 2: 'None'", ["missing"], 60),
        ("dose_none.csv", {}, "line 2: 'None'", ["categorical"], 60),
        ("dose_none.csv", {}, "line 2: 'None'", ["skip_rows"], 50),
        ("m999.csv", {}, "line 2: 'y' holds -999", ["missing"], 114),
        ("pct.csv", {}, "'85' and '54%'", ["ignore"], 120),
        ("short.csv", {"target": "y"}, "line 6 does not have 4 cells", ["skip_rows"], 118),
        ("rig_no_x.lvm", {}, "line 16 does not have 4 cells", ["ignore"], 24),
        ("sweep_export.txt", {}, "line 7 has 10 column names", ["skip_rows", "header"], 24),
    ],
)
def test_an_ambiguous_file_stops_with_advice_that_works(
    read, advice, file, keys, cause, follow, rows
):
    offered = advice(sample(file), cause, file, **keys)
    assert len(read(None, file, **keys, **{key: offered[key] for key in follow})) == rows


def test_an_assumed_encoding_is_named(read):
    assert any("Windows-1252" in n and "--encoding" in n for n in read(sample("gbk.csv")).notes)
