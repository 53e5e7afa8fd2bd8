"""Rows of a test file that training has seen."""

import numpy as np
import pandas as pd
import pytest

from rbfbench.core.errors import InputError


@pytest.fixture
def tested(read, tmp_path):
    def tested(train, test, **keys):
        test.to_csv(tmp_path / "test.csv", index=False)
        return read(train, test=str(tmp_path / "test.csv"), **keys)

    return tested


@pytest.fixture
def rods():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(20, 3)).repeat(4, axis=0) + rng.normal(0, 0.01, (80, 3))
    return pd.DataFrame({"rod": np.arange(80) // 4} | dict(zip("aby", values.T, strict=True)))


def test_copies_are_not_scored(tested, clean):
    assert tested(clean[:30], clean[25:]).split(0, 1)[1].tolist() == list(range(35, 45))
    with pytest.raises(InputError, match=r"No test row is left.*--test"):
        tested(clean, clean[:10])


def test_copies_that_chance_explains_are_scored(tested):
    dice = pd.DataFrame(np.random.default_rng(0).integers(0, 3, (300, 3)), columns=list("aby"))
    assert len(tested(dice[:200], dice[200:]).split(0, 1)[1]) == 100


@pytest.mark.parametrize("keys", [{}, {"group": "rod"}])
def test_groups_that_were_trained_on_are_not_scored(tested, rods, keys):
    dataset = tested(rods[:58], rods[58:], **keys)
    assert dataset.split(0, 1)[1].tolist() == list(range(60, 80))
    final = dataset.prepare(0, 1, None)
    np.testing.assert_array_equal(final.samples.groups, rods["rod"][final.train_rows])
    with pytest.raises(InputError, match=r"No test row is left.*--group"):
        tested(rods[::2], rods[1::2], **keys)
    assert len(tested(rods[::2], rods[1::2], group="none").split(0, 1)[1]) == 40


def test_a_test_file_without_the_group_column_is_scored_whole(tested, rods):
    dataset = tested(rods[:60], rods[60:].drop(columns="rod"))
    assert len(dataset.split(0, 1)[1]) == 20 and "no column 'rod'" in dataset.warnings[0]
