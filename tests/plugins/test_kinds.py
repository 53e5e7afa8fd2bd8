"""Placements, baselines and data sets from a user's file, in whole studies."""

import textwrap

import numpy as np
import pytest

import rbfbench
from rbfbench import config, data, plugins
from rbfbench.core import shipped
from rbfbench.core.errors import InputError
from rbfbench.results import Results

HEAD = "import numpy as np, pandas as pd\nfrom rbfbench.plugins import *\n"


@pytest.fixture
def write(tmp_path):
    def write(source):
        file = tmp_path / "mine.py"
        file.write_text(HEAD + textwrap.dedent(source), encoding="utf-8")
        return file

    return write


@pytest.fixture
def run(tmp_path, write):
    def run(source, **keys):
        return rbfbench.run(keys, tmp_path / "out", plugins=[write(source)], jobs=1, figures=False)

    return run


@pytest.fixture
def load(write):
    def load(source, **keys):
        plugins.load([write(source)])
        return data.load(data.DatasetSettings(name="mine", **keys))

    return load


def test_the_shipped_example_runs(tmp_path):
    folder = shipped.CONFIGS / "plugins"
    study = rbfbench.run(
        folder / "all_kinds.yaml",
        tmp_path,
        overrides={"runs": 1, "methods.trees.baseline.trees": 5},
        plugins=[folder / "all_kinds.py"],
        figures=False,
    )
    assert (study.trials["test_rmse"] < study.trials["constant_test_rmse"]).all()


GRID = """
    @placement
    def grid(x, units, margin: float = 0.0):
        return np.linspace(x.min() + margin, x.max() - margin, units)
"""


def test_a_placement_gets_settings_widths_and_weights_and_is_watched_for_edits(run):
    keys = {"dataset": "sinc", "network": {"units": 11}, "strategy": 1}
    study = run(GRID, placement={"name": "grid", "margin": 1.0}, **keys)
    np.testing.assert_allclose(study.model.network.centers[:, 0], np.linspace(-9, 9, 11))
    assert study.trials["train_rmse"][0] < 0.01
    assert run(GRID, placement={"name": "grid", "margin": 1.0}, **keys).trained == 0
    assert (
        run(GRID + "    # edited", placement={"name": "grid", "margin": 1.0}, **keys).trained == 1
    )
    with pytest.raises(InputError, match=r"placement\.margin must be a number"):
        config.load({"placement": {"name": "grid", "margin": "wide"}, **keys})


def test_a_placement_may_choose_its_own_size_and_widths(run):
    source = "@placement\ndef peaks(x, y): return x[y[:, 0] > 0.98], 2.0"
    network = run(source, dataset="sinc", placement="peaks").model.network
    assert network.widths.ravel().tolist() == [2.0] * 6


def test_the_weights_after_a_placement_heed_the_rows_weights(run, tmp_path):
    rows = [f"{k // 2},{1 + 8 * (k % 2)},{k % 2}" for k in range(20)]
    (tmp_path / "data.csv").write_text("\n".join(["x,w,y", *rows]), encoding="utf-8")
    dataset = {"path": str(tmp_path / "data.csv"), "weight": "w", "test": 0, "task": "regression"}
    model = run("@placement\ndef one(x): return x[:1], 1.0", dataset=dataset, placement="one").model
    assert model.predict([5.0]) == pytest.approx(0.9, abs=1e-3)


@pytest.mark.parametrize(
    ("kind", "body", "message"),
    [
        ("placement", "(x, units): return x", r"shape \(3, 1\)"),
        ("placement", "(x, units): return x[:3], -1.0", "positive widths"),
        ("placement", "(x, units): return 1 / 0", r"ZeroDivisionError.*mine.py, line 4"),
        ("baseline", "(): return 5", "return a scikit-learn estimator"),
        ("baseline", "(): return Ridge", "returned <class.*provide an instance"),
        ("baseline", "(): return Ridge(), {'alpha': 1.0}", "bad returned.*needs to be a list"),
    ],
)
def test_a_faulty_method_fails_its_trials_with_the_cause(run, kind, body, message):
    with pytest.warns(UserWarning, match=message):
        source = f"@{kind}\ndef bad{body}\nfrom sklearn.linear_model import Ridge"
        run(source, dataset="sinc", network={"units": 3}, **{kind: "bad"})


def test_a_baseline_is_tuned_on_its_grid_and_seeded(run, tmp_path):
    source = """
        from sklearn.tree import DecisionTreeClassifier, ExtraTreeRegressor

        @baseline
        def tree(classification):
            kind = DecisionTreeClassifier if classification else ExtraTreeRegressor
            return kind(), {"max_depth": [30, 1]}
    """
    keys = {"datasets": {"flowers": "iris", "curve": {"name": "sinc", "test": "own"}}}
    first = run(source, baseline="tree", **keys).trials
    assert list(first["chosen.max_depth"]) == [30, 30] and first["test_accuracy"][0] > 0.85
    assert (
        run(source + "\n", baseline="tree", **keys).trials["test_rmse"][1] == first["test_rmse"][1]
    )
    assert list(Results.open(tmp_path / "out").manifest.plugins) == ["tree"]


@pytest.mark.parametrize(
    ("returned", "inputs", "targets"),
    [
        ("pd.DataFrame({'a': x[:, 0], 'kind': ['p', 'q'] * 15, 'b': x[:, 1]})", "a kind", "b"),
        ("{'a': x[:, 0], 'b': x[:, 1]}", "a", "b"),
        ("x, x.sum(axis=1)", "x1 x2", "y"),
        ("x[:, 0], x**2", "x", "y1 y2"),
    ],
)
def test_a_table(load, returned, inputs, targets):
    draw = "x = np.random.default_rng(0).random((30, 2))"
    table = load(f"@dataset\ndef mine(): {draw}; return {returned}")
    assert (table.inputs, table.targets, len(table)) == (inputs.split(), targets.split(), 30)


def test_a_table_can_be_a_series(load):
    source = "@dataset\ndef mine(): t = np.arange(80); return {'u': np.sin(t), 'y': np.cos(t)}"
    assert load(source, lags=2).split(0, 1)[1].tolist() == list(range(64, 80))


def test_a_test_function_has_points_noise_and_a_clean_test_set(load):
    source = "@dataset(t=(2, 3), x=[(0, 1), (-5, 5)])\ndef mine(t, x): return t * x.sum(axis=1)"
    prepared = load(source, points=400, noise=0.5).prepare(0, 1)
    frame = prepared.table.frame()
    errors = frame["y"] - frame["t"] * (frame["x1"] + frame["x2"])
    assert (len(prepared.train_rows), len(prepared.test_rows)) == (400, 1000)
    assert errors[:400].std() == pytest.approx(0.5, rel=0.15) and errors[400:].abs().max() < 1e-12
    assert frame["t"].between(2, 3).all() and frame["x2"].min() < -4.9
    assert load("@dataset(x=(0, 1))\ndef mine(x): return x > 0.5").classification


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("@dataset\ndef mine(x): return x", "a range"),
        ("@dataset(x=(1, 0))\ndef mine(x): return x", "a range"),
        ("@dataset(x=(-1, 1))\ndef mine(x): return x * np.nan", "finite number"),
        ("@dataset\ndef mine(): return 5", "must return a DataFrame"),
        ("@dataset\ndef mine(): return open('absent')", r"FileNotFoundError.*line 4"),
        ("@dataset\ndef iris(): pass", "already a data set iris"),
        ("@baseline\ndef svr(): pass", "already a baseline svr"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(load, source, message):
    with pytest.raises(InputError, match=message):
        load(source)
