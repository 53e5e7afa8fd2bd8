"""What a results folder holds, and what is refused."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

from rbfbench import config, report
from rbfbench.core.errors import InputError
from rbfbench.model.model import Model
from rbfbench.results import Results
from rbfbench.results.ranking import best_trial
from rbfbench.study import run_study


def test_errors_are_those_of_the_stored_model_on_the_stored_split(lab):
    results = lab.run("dataset.test=0.2").results
    table = pd.read_csv(lab.data)
    for trial in results.trials.itertuples():
        record = results.record(trial.trial)
        assert sorted([*record.train_rows, *record.test_rows]) == list(range(40))
        for rows, error in (
            (record.train_rows, trial.train_rmse),
            (record.test_rows, trial.test_rmse),
        ):
            predicted = record.model.predict(table.iloc[rows], warn=False)
            residuals = predicted - table["y"].to_numpy()[rows]
            assert error == pytest.approx(np.sqrt(np.mean(residuals**2)), rel=1e-12)
        assert record.history[-1, 0] == trial.evaluations == 30


def test_a_run_has_the_same_split_in_every_combination(lab):
    results = lab.run("dataset.test=0.2").results
    splits = [tuple(results.record(key).test_rows) for key in results.trials["trial"]]
    assert splits == splits[:2] * 3
    assert splits[0] != splits[1]


def test_models_are_the_best_runs_by_training_error(lab):
    results = lab.run("runs=4", "sweep={network.units: [2, 5]}").results
    trials = results.trials

    def stored(rows):
        return results.record(trials["trial"][rows["train_rmse"].idxmin()]).model.to_dict()

    for index, rows in trials.groupby("combination"):
        assert Model.load(results.combinations[index].model_file).to_dict() == stored(rows)
    assert results.model().to_dict() == stored(trials)
    assert results.best_by() == "train_rmse"


def test_the_best_is_by_validation_error_when_all_have_one_and_never_by_test_error():
    rows = [
        {"status": "failed"},
        {"status": "ok", "validation_error": 2, "train_rmse": 1, "test_rmse": 5},
        {"status": "ok", "validation_error": 1, "train_rmse": 2, "test_rmse": 5},
        {"status": "ok", "validation_error": 3, "train_rmse": 3, "test_rmse": 0},
    ]
    assert best_trial(rows) == (2, "validation_error")
    assert best_trial([*rows, {"status": "ok", "train_rmse": 9}]) == (1, "train_rmse")
    accuracies = [{"status": "ok", "train_accuracy": value} for value in (0.5, 0.9, 0.9)]
    assert best_trial(accuracies) == (1, "train_accuracy")
    assert best_trial(rows[:1]) is None


def test_swept_data_sets_have_no_overall_model(lab):
    results = lab.run("sweep=null", "datasets={a: {name: sinc}, b: {name: iris}}").results
    assert results.model() is None
    assert [each.data.classification for each in results.combinations] == [False, True]
    assert all(each.model_file.exists() for each in results.combinations)
    assert set(results.sample(1).iloc[:, -1].map(type)) == {str}


@pytest.mark.parametrize("sweep", ["null", "{network.units: [2, 5]}"])
def test_the_refit_trains_on_all_rows_and_is_no_row_of_the_table(lab, sweep):
    settings = [f"sweep={sweep}", "runs=1", "dataset.folds=4", "refit=true", "linear_baseline=true"]
    outcome = lab.run(*settings)
    results, trials = outcome.results, outcome.results.trials
    assert list(trials["fold"]) == [1, 2, 3, 4] * len(results.combinations)
    assert trials["linear_test_rmse"].notna().all()
    assert lab.heard.events[0] == ("planned", len(trials) + 1, 0)
    refit = results.record(results.manifest.refit.trial)
    assert len(refit.train_rows) == 40
    assert refit.model.network.units == results.best()["units"]
    assert results.model().to_dict() == refit.model.to_dict()
    assert lab.run(*settings).reused == outcome.trained == len(trials) + 1


def test_labels_stay_text_in_the_table_and_exact_in_python(lab):
    labels = ["=1+1", "NA", "007", "../Up", "../up"]
    methods = json.dumps({label: {} for label in labels})
    results = lab.run("sweep=null", "runs=1", f"methods={methods}").results
    assert list(results.trials["method"]) == labels
    assert (lab.out / "trials.csv").read_text().splitlines()[1].startswith("'=1+1,")
    assert len({path.name.lower() for path in lab.out.glob("models/*")}) == 5


def test_a_large_data_set_is_sampled_and_its_split_is_small(lab):
    big = ["dataset={name: sinc, points: 200000, test: 0.2}", "sweep=null", "runs=1"]
    results = lab.run(*big).results
    sample, record = results.sample(0), results.record(results.best()["trial"])
    assert len(sample) == 10_000
    assert 0.15 < sample.index.isin(record.test_rows).mean() < 0.25
    assert lab.stored()[0].stat().st_size < 80_000


def test_the_sample_has_the_noise_that_the_best_run_saw(lab):
    results = lab.run("dataset={name: sinc, noise: 0.2}", "sweep=null", "runs=4").results
    best, sample = results.best(), results.sample(0)
    record = results.record(best["trial"])
    rows = sample.loc[record.train_rows]
    residuals = record.model.predict(rows) - rows.iloc[:, -1]
    assert np.sqrt(np.mean(residuals**2)) == pytest.approx(best["train_rmse"])


@pytest.mark.parametrize("name", ["thesis.tex", "manifest.json", "trials.csv"])
def test_a_foreign_folder_is_refused_untouched(lab, name):
    lab.out.mkdir()
    (lab.out / name).write_text('{"version": 1}')
    before = lab.snapshot()
    with pytest.raises(InputError, match="not empty"):
        lab.run()
    assert lab.snapshot() == before


def test_a_file_is_no_folder(lab):
    with pytest.raises(InputError, match="is a file"):
        lab.run(out=lab.data)
    with pytest.raises(InputError, match="Could not write"):
        lab.run(out=lab.data / "inside")


def test_bad_data_writes_nothing(lab):
    with pytest.raises(InputError):
        lab.run("sweep.dataset.test=[0.2, 400]")
    assert not lab.out.exists()


def test_a_newer_format_is_neither_read_nor_overwritten(lab):
    lab.run()
    manifest = lab.out / "manifest.json"
    manifest.write_text(manifest.read_text().replace('"version": 2', '"version": 3'))
    before = lab.snapshot()
    for attempt in (lab.run, lambda: Results.open(lab.out)):
        with pytest.raises(InputError, match="Upgrade"):
            attempt()
    assert lab.snapshot() == before


def test_a_damaged_manifest_says_how_to_recover_and_that_works(lab):
    lab.run()
    manifest = lab.out / "manifest.json"
    manifest.write_text(manifest.read_text()[:200])
    with pytest.raises(InputError, match="Delete it"):
        lab.run()
    manifest.unlink()
    (lab.out / ".rbfbench.lock").unlink(missing_ok=True)  # as on Windows
    assert lab.run().reused == 6


def test_the_report_is_rebuilt_whole_when_the_data_file_has_gone(lab):
    lab.run(figures=True)
    figures = {path.name: path.read_bytes() for path in (lab.out / "figures").iterdir()}
    lab.data.unlink()
    shutil.rmtree(lab.out / "figures")
    report.build(Results.open(lab.out))
    assert len(figures) > 2
    assert {path.name: path.read_bytes() for path in (lab.out / "figures").iterdir()} == figures


def test_an_edited_config_is_kept_beside_the_one_that_made_the_old_results(lab):
    lab.run()
    path = lab.out / "config.yaml"
    original = path.read_text()
    edited = original.replace("runs: 2", "runs: 1  # for now")
    path.write_text(edited)
    lab.config = path
    moved_to = lab.run().moved_to
    assert (moved_to / "config.yaml").read_text() == original
    assert (moved_to / "config.edited.yaml").read_text() == edited
    assert lab.run().moved_to is None


def test_the_same_command_again_does_not_overwrite_an_edited_config(lab):
    lab.run()
    (lab.out / "config.yaml").write_text("runs: 9")
    assert (lab.run().moved_to / "config.edited.yaml").read_text() == "runs: 9"


def test_no_model_outlives_a_fresh_run_that_fails(lab):
    lab.run("sweep.optimizer.tag=[1]")
    lab.cue("raise 1")
    assert lab.run("sweep.optimizer.tag=[1]", fresh=True).results.model() is None
    assert not list(lab.out.glob("models/*"))


def test_ways_of_scaling_one_data_set_are_validated_in_its_units_and_share_a_model(lab):
    table = pd.read_csv(lab.data)
    table.assign(y=1000 * table["y"]).to_csv(lab.data, index=False)
    solved = ["optimizer=least_squares", "strategy=1", "penalty=auto", "runs=1"]
    results = lab.run(*solved, "sweep={dataset.scale: [minmax, standard]}").results
    assert results.model() is not None
    assert results.best_by() == "validation_error"
    for trial in results.trials.itertuples():
        curve = results.record(trial.trial).curves["validation error against penalty"]
        assert trial.validation_error == pytest.approx(trial.train_rmse, rel=0.5)
        assert curve[:, 1].min() == pytest.approx(trial.train_rmse, rel=0.5)


def test_a_fresh_run_that_fails_leaves_nothing_stale_and_loses_nothing(lab):
    before = lab.run("refit=true").results.trials
    stored = {path.name: path.read_bytes() for path in lab.stored()}
    for tag in (1, 2, 3):
        lab.cue(f"raise {tag}")
    moved_to = lab.run("refit=true", fresh=True).moved_to
    assert {path.name: path.read_bytes() for path in moved_to.glob("trials/*")} == stored
    old = Results.open(moved_to)
    assert old.record(before["trial"][0]).row["train_rmse"] == before["train_rmse"][0]
    assert len(old.sample(0)) == 40
    lab.clear_cues()
    assert lab.run("refit=true").reused == 0


def test_asking_for_pdf_moves_nothing(lab):
    lab.run()
    assert lab.run("report.pdf=true").moved_to is None


@pytest.mark.parametrize(
    "settings",
    [
        {"network.units": 10_000, "optimizer": {"name": "pso", "particles": 100_000}},
        {"network.units": 1000, "optimizer": "lm"},
        {"network.units": 442, "strategy": 1},
        {"network.units": {"between": [2, 442]}, "strategy": 1},
    ],
)
def test_an_absurd_size_is_refused_before_anything_is_written(tmp_path, settings):
    with pytest.raises(InputError, match=r"on three_peaks, .* fewer"):
        run_study(config.load({"dataset": "three_peaks", **settings}), tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_exact_is_refused_at_once_if_only_its_refit_is_too_large(tmp_path, monkeypatch):
    monkeypatch.setattr("rbfbench.training.placement.exact.MOST_ROWS", 390)
    settings = {"dataset": "auto_mpg", "placement": "exact", "refit": True}
    with pytest.raises(InputError, match="at most 390 distinct rows, not 398"):
        run_study(config.load(settings), tmp_path / "out")
    assert not (tmp_path / "out").exists()
