"""format1/ and format2/ are samples of released formats. Never regenerate them: add a folder."""

import shutil
from pathlib import Path

import numpy as np
import pytest

from rbfbench import report
from rbfbench.core.errors import InputError
from rbfbench.results import Results


@pytest.fixture
def stored(tmp_path):
    return shutil.copytree(Path(__file__).with_name("format1"), tmp_path / "format1")


def test_it_opens_whole(stored):
    results = Results.open(stored)
    trials = results.trials
    assert (results.name, results.axes) == ("sample", ["method"])
    assert list(trials["method"]) == ["swarm"] * 2 + ["growing"] * 2 + ["=broken"] * 2
    assert list(trials["status"]) == ["ok"] * 4 + ["failed"] * 2
    assert results.combinations[0].settings["optimizer.particles"] == {"between": [5, 9]}
    assert [bool(each.model_file) for each in results.combinations] == [True, True, False]
    for trial in trials[:4].itertuples():
        record = results.record(trial.trial)
        rows = results.sample(trial.combination).loc[record.test_rows]
        residuals = record.model.predict(rows, warn=False) - rows.iloc[:, -1]
        assert np.sqrt(np.mean(residuals**2)) == pytest.approx(trial.test_rmse)
        assert record.row["train_rmse"] == trial.train_rmse
        assert len(record.history) if trial.method == "swarm" else record.curves
    refit = results.record(results.manifest.refit.trial)
    assert list(refit.train_rows) == list(range(16))
    assert results.model().to_dict() == refit.model.to_dict()


def test_its_report_is_built_without_its_plugin(stored):
    summary = report.build(Results.open(stored)).summary
    assert list(summary["failed"]) == [0, 0, 2]
    folds = Results.open(stored).trials["test_rmse"][2:4]  # of eight rows each
    assert folds.mean() == pytest.approx(0.2228, abs=1e-4)
    assert summary["test_rmse_mean"][1] == pytest.approx(np.sqrt(np.mean(folds**2)))


def test_a_missing_trial_is_named(stored):
    shutil.rmtree(stored / "trials")
    results = Results.open(stored)
    with pytest.raises(InputError, match="Run the study again"):
        results.record(results.best()["trial"])


def test_version_2_opens_whole(tmp_path):
    stored = shutil.copytree(Path(__file__).with_name("format2"), tmp_path / "format2")
    results = Results.open(stored)
    assert list(results.runs["method"]) == ["placed", "blend", "ridge"]
    assert (results.best_by(), results.model_row["train_rows"]) == ("extra_fits", 18)
    for combination, run in results.runs.iterrows():
        keys = results.trials["trial"][results.trials["combination"] == combination]
        errors = []
        for record in map(results.record, keys):
            actual, predicted = record.held_out
            errors += list(predicted - actual)
            if run["method"] != "ridge":
                rows = results.sample(combination).loc[record.test_rows]
                np.testing.assert_allclose(record.model.predict(rows, warn=False), predicted[:, 0])
        assert np.sqrt(np.mean(np.square(errors))) == pytest.approx(run["test_rmse"])
    assert list(report.build(results).summary["failed"]) == [0, 0, 0]
