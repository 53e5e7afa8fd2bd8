import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from rbfbench.core.errors import InputError, TrainingError
from rbfbench.core.samples import Samples
from rbfbench.model.network import NetworkSettings
from rbfbench.training.placement import PLACEMENTS
from rbfbench.training.placement.sequential import Learner
from rbfbench.training.placement.sequential.data_scales import MEASURED_ROWS

STORED = Path(__file__).with_name("learner_v1.npz")  # STORED_SETTINGS after 40 rows of `stream`
STORED_SETTINGS = {"name": "mran", "preset": "paper", "gamma": 0.97, "kappa": 0.7, "window": 10}


def stream(rows):
    x = np.modf(np.arange(rows)[:, None] * np.sqrt([2, 3]))[0]
    return x, np.column_stack([np.sin(5 * x[:, 0]) * x[:, 1], x[:, 0]])


def one_pass(settings, x, y):
    placed = PLACEMENTS.parse(settings).place(Samples(x, y), NetworkSettings(), None)
    return placed.network.flatten()


@pytest.mark.parametrize("preset", [None, "paper"])
@pytest.mark.parametrize("name", ["ran", "ranekf", "mran", "gap"])
def test_chunks_saved_and_continued_equal_one_pass(name, preset, tmp_path):
    settings = {"name": name, "preset": preset, "kappa": 0.7, "gamma": 0.98}
    x, y = stream(300)
    learner = Learner(settings)
    for part in np.split(np.arange(len(x)), [1, 2, 3, 3, 50, 64, 127, 128, 270, 271]):
        learner.feed(x[part], y[part]).save(tmp_path / "state.npz")
        learner = Learner.load(tmp_path / "state.npz")
        seen = learner.seen
        expected = one_pass(settings, x[:seen], y[:seen])
        np.testing.assert_array_equal(learner.network.flatten(), expected)
    assert learner.seen == len(x)


def test_long_stream_equals_one_pass_and_keeps_no_rows(tmp_path):
    x, y = stream(2 * MEASURED_ROWS + 500)
    learner = Learner("gap")
    for first in range(0, len(x), 3000):
        learner = pickle.loads(pickle.dumps(learner))  # as scikit-learn copies estimators
        learner.feed(x[first : first + 3000], y[first : first + 3000])
    np.testing.assert_array_equal(learner.network.flatten(), one_pass("gap", x, y))
    learner.save(tmp_path / "state.npz")
    with np.load(tmp_path / "state.npz") as arrays:
        assert len(arrays["rows"]) == 0


def test_failure_while_starting_over_loses_no_rows():
    x, y = stream(600)
    settings = {"name": "ranekf", "memory_limit_mb": 0.05}
    learner = Learner(settings).feed(x[:15], y[:15])
    with pytest.raises(TrainingError, match="memory_limit_mb"):
        learner.feed(x[15:], y[15:])
    np.testing.assert_array_equal(learner.network.flatten(), one_pass(settings, x[:15], y[:15]))


def test_first_format_can_be_continued():
    x, y = stream(80)
    learner = Learner.load(STORED).feed(x[40:], y[40:])
    expected = one_pass(STORED_SETTINGS, x, y)
    np.testing.assert_allclose(learner.network.flatten(), expected, atol=1e-9)


@pytest.mark.parametrize(
    ("header", "changes", "reason"),
    [
        ({"version": 2}, {}, "upgrade rbfbench"),
        ({"inputs": 3}, {}, "does not describe"),
        ({}, {"covariance": np.eye(3)}, "covariance should be"),
        ({}, {"peak": np.nan}, "peak should be finite"),
        ({}, {"seen": -1}, "impossible"),
        ({}, {"idle": np.array([{}])}, "Object arrays cannot be loaded"),
    ],
)
def test_edited_file_is_refused(header, changes, reason, tmp_path):
    with np.load(STORED) as stored:
        arrays = {**stored, **changes}
    arrays["header"] = json.dumps(json.loads(str(arrays["header"])) | header)
    np.savez(tmp_path / "edited.npz", **arrays)
    with pytest.raises(InputError, match=reason):
        Learner.load(tmp_path / "edited.npz")


def test_truncated_or_absent_file_is_refused(tmp_path):
    (tmp_path / "cut.npz").write_bytes(STORED.read_bytes()[:-200])
    for name in "cut.npz", "absent.npz":
        with pytest.raises(InputError, match="cannot be read as a saved learner"):
            Learner.load(tmp_path / name)


@pytest.mark.parametrize(
    ("x", "y", "reason"),
    [
        ([[0, 1], [0, np.nan]], np.ones((2, 2)), "row 2 of this chunk"),
        ([[0, 1, 2]], [[1, 1]], "earlier rows had 2 inputs"),
        ([[0, 1]], [1], "2 outputs"),
        ([[0, 1]], np.ones((2, 2)), "expected x as"),
    ],
)
def test_bad_chunk_is_refused_and_changes_nothing(x, y, reason):
    learner = Learner("gap").feed(*stream(20))
    with pytest.raises(InputError, match=reason):
        learner.feed(x, y)
    np.testing.assert_array_equal(learner.network.flatten(), one_pass("gap", *stream(20)))


def test_misuse_is_named():
    with pytest.raises(InputError, match="learn from a stream"):
        Learner("kmeans")
    with pytest.raises(InputError, match="no rows yet"):
        _ = Learner("ran").network
