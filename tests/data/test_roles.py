import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from rbfbench import data
from rbfbench.core.errors import InputError


def test_columns_by_name_or_number(read, clean):
    dataset = read(clean, target=["Strength", 1], ignore="3")
    assert (dataset.targets, dataset.inputs) == (["strength", "load"], ["température"])
    assert read(clean, inputs="mix, load").inputs == ["mix", "load"]


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({"target": "strenght"}, "did you mean 'strength'"),
        ({"target": 0}, "numbered 1 to 4"),
        ({"target": "load", "inputs": ["load"]}, "is the target"),
        ({"target": ["mix", "load"]}, "only target"),
        ({"target": "mix", "task": "regression"}, "not a number"),
        ({"task": "classification"}, "too many for classes"),
        ({"order": "mix"}, "not all dates"),
        ({"test": 40}, "only 40 rows"),
        ({"test": "own"}, "no split of its own"),
        ({"group": "mix", "folds": 4}, "only 3 groups"),
        ({"resize": 8}, "only for images"),
    ],
)
def test_settings_that_do_not_fit_the_table(read, clean, keys, cause):
    with pytest.raises(InputError, match=cause):
        read(clean, **keys)


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ({}, "either `name`"),
        ({"name": "irris"}, "did you mean 'iris'"),
        ({"path": "absent.csv"}, "there is no file"),
        ({"name": "iris", "test": 1.5}, "fraction below 1"),
        ({"name": "iris", "test": 0.2, "folds": 3}, "keep one"),
        ({"name": "iris", "points": 10}, "only for built-in functions"),
        ({"name": "sinc", "points": 10**12}, "less than or equal"),
        ({"name": "iris", "encoding": "rot13"}, "unknown encoding"),
    ],
)
def test_settings_that_are_wrong_in_themselves(keys, cause):
    with pytest.raises(ValidationError, match=cause):
        data.DatasetSettings(**keys)


def test_identifiers_and_dates_are_left_out_and_named(read, clean):
    days = pd.date_range("2024-01-01", periods=40).strftime("%d.%m.%Y")
    extra = pd.DataFrame({"SampleID": np.arange(40) + 700, "code": [f"A{k}" for k in range(40)]})
    messy = pd.concat([extra.assign(made=days, date="", nr=range(5001, 5041)), clean], axis=1)
    dataset = read(messy, order="none")
    assert dataset.digest == read(clean).digest
    assert "Left out (identifier-like): SampleID, code and nr." in dataset.notes
    assert "Left out (date): made." in dataset.notes
    assert read(messy, inputs=["SampleID"]).inputs == ["SampleID"]


def test_a_counter_that_is_a_quantity_stays(read, clean):
    assert "hour" in read(clean.assign(hour=range(40)), target="strength").inputs
    assert read(pd.DataFrame({"n": range(40), "y": clean.load})).inputs == ["n"]


def test_gaps_are_filled_from_the_training_rows_alone(read, clean):
    dirty = clean.astype(object)
    dirty.loc[:3, "load"] = ["?", "NA", "", -999]
    dirty.loc[39, "strength"] = ""
    dataset = read(dirty, missing=[-999])
    prepared = dataset.prepare(0, 1)
    known = clean.load[prepared.train_rows[prepared.train_rows > 3]]
    assert prepared.encoding.inputs[0].fill == known.median()
    assert prepared.encoding.inputs[0].offset == pytest.approx(known.mean())
    assert np.isfinite(prepared.samples.x).all()
    assert "Dropped 1 row with no target." in dataset.notes
    assert any(note.startswith("Filled 4 missing values in 'load'") for note in dataset.notes)


def test_past_a_fifth_missing_the_user_chooses(read, clean):
    clean["load"] = clean.load[::4].repeat(4).to_numpy()
    sparse = clean.assign(load=clean.load[::4])
    with pytest.raises(InputError, match=r"'load' is missing in 30 of 40.*--fill"):
        read(sparse)
    for fill in ("down", {"load": "down"}):
        np.testing.assert_array_equal(read(sparse, fill=fill).source.inputs["load"], clean.load)
    assert "load" not in read(sparse, fill="ignore").inputs
    assert "load" in read(sparse, fill="median").inputs


def test_numbers_can_be_categories(read, clean):
    clean["mix"] = ["1", "2", "NA", "10"] * 10
    category = read(clean, categorical=["mix"], fill="median").prepare(0, 1).encoding.inputs[2]
    assert (category.levels, category.width) == (("1", "2", "10"), 3)


@pytest.mark.parametrize("factor", [1e9, 1e-9])
@pytest.mark.parametrize("scale", ["standard", "minmax"])
def test_units_change_neither_the_split_nor_the_samples(read, clean, factor, scale):
    clean["constant"] = 3.0
    clean = clean[["constant", "load", "mix", "strength"]]
    scaled = clean.assign(**{n: clean[n] * factor for n in ("constant", "load", "strength")})
    a, b = (read(frame, scale=scale).prepare(3, 2).samples for frame in (clean, scaled))
    np.testing.assert_allclose(np.hstack([a.x, a.y]), np.hstack([b.x, b.y]), atol=1e-12)


WARNINGS = {
    "repeating id": (lambda f: {"specimen": np.arange(40) // 4}, {"group": "specimen"}),
    "alone gives": (lambda f: {"psi": (f.strength * 145).round()}, {"ignore": ["psi"]}),
    "whole-number": (lambda f: {"strength": np.arange(40) % 3}, {"task": "regression"}),
}


@pytest.mark.parametrize("phrase", WARNINGS)
def test_a_warning_and_the_option_that_ends_it(read, clean, phrase):
    columns, remedy = WARNINGS[phrase]
    frame = clean.assign(**columns(clean))
    (warning,) = read(frame, target="strength").warnings
    assert phrase in warning and f"--{next(iter(remedy))}" in warning
    assert read(frame, target="strength", **remedy).warnings == []


def test_a_code_for_the_class_gives_it_away(read, clean):
    clean["grade"] = clean["mix"].str.upper()
    assert "'grade' alone gives 'mix' away" in read(clean, target="mix").warnings[0]


def test_dates_that_read_two_ways(read, clean):
    dates = pd.Series([f"{1 + k % 10:02}/{1 + k // 10:02}/2024" for k in range(40)])
    in_sequence = read(clean.assign(day=dates), order="day")
    assert in_sequence.prepare(0, 1).test_rows.tolist() == list(range(32, 40))
    with pytest.raises(InputError, match="could be read in several ways"):
        read(clean.assign(day=dates).sample(frac=1, random_state=0), order="day")


def test_one_class_only(read, clean):
    with pytest.raises(InputError, match="only one class, 'wet'"):
        read(clean.assign(mix="wet"), target="mix")


def test_a_class_with_one_row_trains(read, clean):
    clean.loc[5, "mix"] = "rare"
    dataset = read(clean, target="mix", test=0.5)
    assert "only one row" in dataset.warnings[0]
    assert all(5 in dataset.prepare(0, run).train_rows for run in range(1, 20))


def test_a_test_file_with_unseen_labels(read, clean, model_of, tmp_path):
    test = clean[:10].assign(load=clean["load"] + 0.01)
    test.loc[:1, "mix"] = "new"
    test.iloc[:, ::-1].to_csv(tmp_path / "test.csv", index=False, sep=";")
    dataset = read(clean, target="mix", test=str(tmp_path / "test.csv"))
    prepared = dataset.prepare(0, 1)
    assert "new. That makes 2 rows wrong" in dataset.warnings[-1]
    scores = dataset.score(model_of(prepared, units=40, width=1e-3), prepared)
    assert (scores["train_accuracy"], scores["test_accuracy"]) == (1, 0.8)


def test_the_digest_follows_content_and_settings_but_not_the_path(read, clean):
    digest = read(clean).digest
    assert read(clean, "other.csv").digest == digest
    others = [{"test": 0.3}, {"scale": "none"}, {"shuffle": False}, {"group": "mix"}, {"folds": 2}]
    digests = {read(clean, **keys).digest for keys in others} | {read(clean[1:]).digest, digest}
    assert len(digests) == 7


def test_a_name_alone_leaves_no_measurement_out(read, clean):
    rng = np.random.default_rng(0)
    extra = {
        "Yield to date": rng.uniform(3000, 9000, 40),
        "Days since date": rng.integers(0, 90, 40),
        "Pipe ID": rng.integers(3, 30, 40) * 5,
        "NO": rng.integers(20, 120, 40),
        "layers": range(1, 41),
        "Date": range(45000, 45040),
    }
    dataset = read(clean.assign(**extra, run=range(40)), target="strength", order="none")
    assert dataset.inputs[3:] == list(extra)
    assert "--inputs" in dataset.notes[-1]
