import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rbfbench import data
from rbfbench.core import splitting
from rbfbench.core.errors import InputError
from rbfbench.core.samples import Samples


def load(name, **keys):
    return data.load(data.DatasetSettings(name=name, **keys))


@given(
    st.lists(st.integers(1, 30), min_size=3, max_size=20), st.booleans(), st.booleans(), st.data()
)
def test_no_split_divides_a_group_or_leaves_a_side_empty(sizes, classes, ordered, draw):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(len(sizes)).repeat(sizes))
    rows = len(groups)
    y = np.eye(3)[rng.integers(0, 3, rows)]
    samples = Samples(
        np.arange(rows * 1.0)[:, None], y, classes, groups, groups if ordered else None
    )
    folds = splitting.kfold(samples, draw.draw(st.integers(2, 25)), rng)
    inner = splitting.validation_splits(samples, draw.draw(st.integers(1, rows)), rng)
    for train, held in [*folds, *(map(samples.take, split) for split in inner)]:
        assert len(train) and len(held) and not set(train.groups) & set(held.groups)
        assert train.order.max() < held.order.min() if ordered else len(train) + len(held) == rows
    tested = np.concatenate([held.x[:, 0] for _, held in folds])
    assert len(set(tested)) == len(tested) and (ordered or len(tested) == rows)


def test_identical_inputs_stay_together_in_testing_and_validation(read, clean):
    repeats = pd.concat([clean] * 3).assign(strength=np.random.default_rng(0).random(120))
    prepared = read(repeats).prepare(0, 1)
    assert len(prepared.test_rows) == 24
    assert not set(prepared.train_rows % 40) & set(prepared.test_rows % 40)
    ((train, held),) = splitting.validation_splits(prepared.samples, 1, np.random.default_rng(0))
    assert not set(prepared.samples.x[train, 0]) & set(prepared.samples.x[held, 0])


@pytest.mark.parametrize(("levels", "divided"), [(3, True), (12, False)])
def test_categories_are_tested_on_combinations_that_recur(read, levels, divided):
    rng = np.random.default_rng(0)
    codes = rng.integers(levels, size=(40, 2)).repeat(3, axis=0)
    frame = pd.DataFrame(np.array([*"ABCDEFGHIJKL"])[codes], columns=["alloy", "die"])
    prepared = read(frame.assign(y=rng.random(120))).prepare(0, 1)
    cells = codes @ [levels, 1]
    trained = cells[prepared.train_rows]
    ((train, held),) = splitting.validation_splits(prepared.samples, 1, rng)
    assert bool(set(trained) & set(cells[prepared.test_rows])) == divided
    assert bool(set(trained[train]) & set(trained[held])) == divided


def test_two_rows_are_too_few_to_test_on_and_validate(read, clean):
    with pytest.raises(InputError, match=r"only 2 distinct rows.*--test\) to 0"):
        read(clean[:2], folds="auto")
    assert len(read(clean[:2], folds="auto", test=0)) == 2


def test_group_and_order_reach_the_training_samples(read, clean):
    frame = clean.assign(key=np.arange(40)[::-1] // 4)
    grouped = read(frame, group="key").prepare(0, 1)
    np.testing.assert_array_equal(grouped.samples.groups, frame.key[grouped.train_rows])
    ordered = read(frame, order="key", shuffle=False).prepare(0, 1)
    assert ordered.test_rows.tolist() == list(range(8))
    assert ordered.samples.order.tolist() == sorted(frame.key[8:])


def test_one_group_cannot_be_validated():
    samples = Samples(np.eye(3), np.eye(3), groups=np.zeros(3, int))
    with pytest.raises(InputError, match="Nothing can be held out"):
        splitting.validation_splits(samples, 1, np.random.default_rng(0))


@pytest.mark.parametrize("keys", [{}, {"folds": 5}])
def test_classes_are_stratified(keys):
    dataset = load("iris", **keys)
    for fold in range(dataset.folds):
        counts = dataset.source.classes[dataset.prepare(1, 1, fold).test_rows].counts()
        assert np.abs(counts - 10).max() <= 1


def test_a_row_count_is_exact_despite_repeated_rows():
    dataset = load("iris", test=37)
    assert {len(dataset.prepare(0, run).test_rows) for run in range(60)} == {37}


def test_seed_and_run_fix_the_split():
    def rows(seed, run, **keys):
        prepared = load("auto_mpg", **keys).prepare(seed, run)
        return tuple(prepared.train_rows), tuple(prepared.test_rows)

    assert rows(7, 1) == rows(7, 1, scale="minmax", ignore=["origin"])
    assert len({rows(7, 0), rows(7, 1), rows(8, 0), rows(0, 7)}) == 4
    first, second = rows(7, 1, same_split=True), rows(7, 2, same_split=True)
    assert first[1] == second[1] and first[0] != second[0]
    assert rows(7, 1, test=0, shuffle=False) == (tuple(range(398)), ())


def test_automatic_folds(read, clean):
    assert load("iris", folds="auto").folds == 5
    assert read(clean, folds="auto", group="mix").folds == 3
    large = load("abalone", folds="auto")
    assert (large.folds, len(large.prepare(0, 1).test_rows)) == (1, 835)
    assert len(large.prepare(0, 1, None).train_rows) == 4177


def test_groups_that_overlap_in_time_are_tested_on_later_rows_only(read, clean):
    rod = np.arange(40) // 2
    day = rod + np.arange(40) % 2 * 12
    dataset = read(clean.assign(rod=rod, day=day), group="rod", order="day", folds=3)
    for fold in range(3):
        train, test = dataset.split(0, 1, fold)
        assert day[train].max() < day[test].min() and not set(rod[train]) & set(rod[test])


def test_fewer_training_rows_are_not_blamed_on_groups(read, clean):
    dataset = read(clean.assign(day=range(40)), order="day", train_rows=10)
    assert not any("overlap" in note for note in dataset.notes)


def test_a_small_series_is_cross_validated_forward(read, clean):
    dataset = read(clean.assign(day=range(40)), order="day", folds="auto")
    assert dataset.folds == 5
    for fold in range(5):
        train, test = dataset.split(0, 1, fold)
        assert train.tolist() == list(range(test[0]))


def test_the_final_model_also_trains_on_the_test_file(read, clean, tmp_path):
    clean[30:].to_csv(tmp_path / "test.csv", index=False)
    dataset = read(clean[:30], test=str(tmp_path / "test.csv"))
    assert [len(dataset.prepare(0, 1, fold).samples) for fold in (0, None)] == [30, 40]


@pytest.mark.parametrize("name", ["auto_mpg", "iris", "sinc"])
def test_fewer_training_rows_are_a_part_of_more_with_the_same_test_rows(name):
    few, more, whole = (load(name, test=0.2, train_rows=n).split(3, 2) for n in (12, 60, None))
    assert (len(few[0]), len(more[0])) == (12, 60)
    assert set(few[0]) < set(more[0]) < set(whole[0])
    assert few[1].tolist() == more[1].tolist() == whole[1].tolist()


def test_training_rows_keep_every_class_or_are_the_latest(read, clean):
    iris = load("iris", train_rows=6)
    assert iris.source.classes[iris.split(0, 1)[0]].counts().tolist() == [2, 2, 2]
    dated = read(clean.assign(day=range(40)), order="day", train_rows=5)
    assert dated.split(0, 1)[0].tolist() == list(range(27, 32))
    with pytest.raises(InputError, match="leaves only 120 rows"):
        load("iris", train_rows=121)


def test_noise_reaches_only_the_training_rows_of_a_table():
    dataset = load("auto_mpg", noise=2.0, same_split=False)
    first, second = dataset.prepare(0, 1), dataset.prepare(0, 2)
    added = first.table.actual() - dataset.source.actual()
    assert added[first.train_rows].std() == pytest.approx(2, rel=0.15)
    assert not added[first.test_rows].any()
    assert (first.table.actual() != second.table.actual()).mean() > 0.9
    trained = first.encoding.decode(first.samples.y)[:, 0]
    np.testing.assert_allclose(trained, first.table.actual()[first.train_rows])


def test_noise_is_named_if_it_breaks_a_logarithm():
    with pytest.raises(InputError, match="lower the noise"):
        load("auto_mpg", noise=20.0, transform={"mpg": "log"}).prepare(0, 1)


def test_inner_folds_hold_only_training_rows():
    dataset = load("auto_mpg", group="model_year")
    train, groups = dataset.split(0, 1)[0], dataset.source.groups
    for kept, held in dataset.inner_folds(0, 1):
        assert sorted([*kept, *held]) == list(train) and not set(groups[kept]) & set(groups[held])


def test_weights_reach_training_and_a_zero_leaves_its_row_out(read, clean):
    frame = clean.assign(w=np.arange(40) % 4)
    prepared = read(frame, weight="w", test=0).prepare(0, 1)
    assert prepared.encoding.target_names == ["strength"] and len(prepared.samples) == 30
    np.testing.assert_allclose(prepared.samples.weights, frame["w"][prepared.train_rows] / 2)
    with pytest.raises(InputError, match="must not be negative"):
        read(frame.assign(w=-1), weight="w")
