"""The order and the groups that a table's own rows call for."""

import itertools

import numpy as np
import pandas as pd
import pytest

from rbfbench import data
from rbfbench.core.errors import InputError

DAYS = pd.date_range("2024-01-01", periods=40)


def specimens(count=20, repeats=6, inputs=3, noise=0.02, seed=0):
    rng = np.random.default_rng(seed)
    values = rng.normal(size=(count, inputs + 1)).repeat(repeats, axis=0)
    values += rng.normal(0, noise, values.shape)
    frame = pd.DataFrame(values, columns=[*(f"x{k}" for k in range(inputs)), "y"])
    frame.insert(0, "rod", [f"R{k}" for k in np.arange(count).repeat(repeats)])
    return frame


def shuffled(frame):
    return frame.sample(frac=1, random_state=0)


@pytest.mark.parametrize("name", ["when", "q"])
@pytest.mark.parametrize("keys", [{}, {"inputs": ["load"]}])
def test_the_latest_dates_are_held_out(read, clean, name, keys):
    frame = shuffled(clean.assign(**{name: DAYS}))
    dataset = read(frame, target="strength", **keys)
    assert dataset.settings.order == name
    assert sorted(frame[name].iloc[dataset.split(0, 1)[1]]) == list(DAYS[32:])
    assert sum(name in note and "--order" in note for note in dataset.notes) == 1
    assert read(frame, target="strength", order=name, **keys).digest == dataset.digest


@pytest.mark.parametrize("form", ["%Y%m", "%m.%Y", "%a %b %e %H:%M:%S %Y"])
@pytest.mark.parametrize("style", [{}, {"sep": ";", "decimal": ","}])
def test_months_and_ctime_dates_are_an_order(read, clean, form, style):
    months = pd.date_range("2019-06", periods=40, freq="MS").strftime(form)
    frame = shuffled(clean.assign(when=months))
    dataset = read(frame.to_csv(index=False, **style), target="strength")
    assert set(frame["when"].iloc[dataset.split(0, 1)[1]]) == set(months[32:])
    assert "when" not in dataset.inputs


def test_repeating_dates_are_an_order_only_when_sorted(read, clean):
    frame = clean.assign(day=DAYS[:8].repeat(5))
    assert read(frame, target="strength").settings.order == "day"
    assert read(shuffled(frame), target="strength").source.order is None
    assert read(clean.assign(day=DAYS[0]), target="strength").source.order is None


@pytest.mark.parametrize(
    ("key", "choice", "frame"),
    [
        ("order", "end", specimens(40, 1).assign(start=DAYS, end=shuffled(DAYS.to_series()).array)),
        ("group", "lot", specimens().assign(lot=np.arange(120) // 6)),
    ],
)
def test_several_candidates_stop_until_one_or_none_is_chosen(read, key, choice, frame):
    with pytest.raises(InputError, match=f"{choice}.*--{key}"):
        read(frame, target="y")
    assert getattr(read(frame, target="y", **{key: choice}).settings, key) == choice
    plain = read(frame, target="y", **{key: "none"})
    assert plain.source.order is None and plain.source.groups is None


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"count": 8, "repeats": 15},
        {"count": 4, "repeats": 30},
        {"count": 60, "repeats": 2},
        {"count": 20, "inputs": 1, "noise": 0.01},
        {"count": 30, "inputs": 12, "noise": 0.3},
        {"count": 3000, "repeats": 3},
        {"noise": 0},
    ],
    ids=str,
)
@pytest.mark.parametrize("numbered", [False, True])
def test_repeats_of_a_specimen_stay_together(read, shape, numbered):
    frame = shuffled(specimens(**shape))
    if numbered:
        frame["rod"] = frame["rod"].str[1:].str.zfill(4)
    dataset = read(frame)
    assert dataset.settings.group == "rod"
    assert ("rod" in dataset.inputs) == (numbered and frame["rod"].nunique() < 10)
    train, test = dataset.split(0, 1)
    assert not set(frame["rod"].iloc[train]) & set(frame["rod"].iloc[test])
    assert read(frame, group="rod", inputs=dataset.settings.inputs).digest == dataset.digest


@pytest.mark.parametrize(
    ("name", "values", "is_input"),
    [
        ("rpm", 500 + 250 * np.arange(6), True),
        ("gear", np.arange(1, 7), True),
        ("celsius", np.arange(20, 40), True),
        ("rod", np.arange(1, 21), False),
        ("serial", 500 + 250 * np.arange(6), False),
    ],
)
def test_a_numeric_group_stays_an_input_unless_it_is_plainly_an_id(read, name, values, is_input):
    frame = specimens(len(values)).drop(columns="rod")
    frame.insert(1, name, values.repeat(6))
    dataset = read(frame)
    assert dataset.settings.group == name
    assert dataset.inputs == ["x0", *[name] * is_input, "x1", "x2"]
    assert any("stays an input" in note for note in dataset.notes) == is_input
    assert name not in read(frame, group=name).inputs + read(frame, ignore=[name]).inputs


@pytest.mark.parametrize("counted", [False, True])
def test_exact_copies_with_sparse_ids_stay_together(read, counted):
    frame = specimens(noise=0).assign(rod=(37 * np.arange(20) ** 2).repeat(6))
    dataset = read(frame.assign(repeat=np.arange(120) % 6) if counted else frame, target="y")
    train, test = dataset.split(0, 1)
    assert not set(frame["rod"].iloc[train]) & set(frame["rod"].iloc[test])


@pytest.mark.parametrize("keys", [{}, {"ignore": ["rod"]}, {"categorical": ["rod"]}])
def test_other_columns_and_options_do_not_hide_repeats(read, keys):
    frame = specimens().assign(
        repeat=np.arange(120) % 6 + 1,
        age=(20 + 3 * np.random.default_rng(0).permutation(20)).repeat(6),
        sex=np.tile(["f", "m"], 10).repeat(6),
    )
    dataset = read(frame, target="y", **keys)
    assert dataset.settings.group == "rod"
    assert dataset.inputs == ["x0", "x1", "x2", "repeat", "age", "sex"]


def test_one_freely_varying_input_does_not_hide_repeats(read):
    frame = specimens().assign(operator=np.random.default_rng(0).choice(["Ann", "Bo"], 120))
    assert read(frame, target="y").settings.group == "rod"


def test_a_chosen_group_that_divides_repeats_is_warned_of(read):
    frame = specimens().assign(day=np.arange(120) % 6, lot=np.arange(120) // 24)
    assert "'rod' marks repeats" in read(frame, target="y", group="day").warnings[0]
    assert "repeats" not in " ".join(read(frame, target="y", group="lot").warnings)


def ordinary_tables():
    rng = np.random.default_rng(1)
    for levels, factors, copies in [(3, 3, 1), (3, 2, 4), (20, 2, 2), (2, 5, 3), (10, 1, 5)]:
        grid = np.array(list(itertools.product(range(levels), repeat=factors))).repeat(copies, 0)
        yield f"factorial {levels}^{factors}", pd.DataFrame(10 * grid + 20).add_prefix("f")
    yield (
        "replicated design",
        pd.DataFrame({"rpm": rng.permutation(30) * 37 + 500, "feed": rng.random(30)}).loc[
            np.arange(30).repeat(3)
        ],
    )
    alloy = np.arange(40).repeat(30)
    yield "categories", pd.DataFrame({"alloy": [f"A{k}" for k in alloy], "t": rng.random(1200)})
    yield (
        "categories with a property",
        pd.DataFrame(
            {"alloy": alloy, "density": rng.random(40)[alloy], "t": np.tile(np.arange(30) / 7, 40)}
        ),
    )
    speed = np.arange(1, 9).repeat(4) * 100
    yield "set and measured", pd.DataFrame({"set": speed, "read": speed + rng.normal(size=32)})
    age = rng.uniform(20, 60, 400)
    yield "bins", pd.DataFrame({"years": age.astype(int), "months": 12 * age})
    walk = pd.DataFrame(rng.normal(size=(600, 4)).cumsum(axis=0)).add_prefix("s")
    yield "days of a record", walk.assign(day=np.arange(600) // 24)
    yield "species", data.load(data.DatasetSettings(name="iris")).source.frame()
    yield "cars", data.load(data.DatasetSettings(name="auto_mpg")).source.frame()
    yield "tracts", data.load(data.DatasetSettings(name="boston")).source.frame()


@pytest.mark.parametrize("frame", [pytest.param(f, id=name) for name, f in ordinary_tables()])
def test_ordinary_tables_are_split_at_random(read, frame):
    numbers = frame.select_dtypes("number").fillna(0)
    dataset = read(frame.assign(y=(numbers / numbers.std()).sum(axis=1)))
    assert dataset.source.groups is None and dataset.source.order is None
    assert dataset.inputs == list(frame)


def test_operating_points_that_say_nothing_of_the_target_stay_an_input(read):
    frame = specimens(9, 100).assign(y=np.tile(np.arange(100) / 7, 9))
    assert "rod" in read(frame).inputs
