"""What a study reports and saves, end to end."""

import numpy as np
import pandas as pd
import pytest
import yaml

import rbfbench
from rbfbench.results import Results

QUICK = {"network": {"units": 3}, "strategy": 1, "penalty": 0}
OVERFIT = {"penalty": 0, "optimizer": {"name": "lm", "iterations": 30}}


@pytest.fixture
def run(tmp_path):
    def run(config, frame=None, **dataset):
        if frame is not None:
            frame.to_csv(tmp_path / "data.csv", index=False)
            config = config | {"dataset": {"path": str(tmp_path / "data.csv"), **dataset}}
        return rbfbench.run(config, tmp_path / "out", jobs=1, figures=False)

    return run


def noisy_line(rows, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.random((rows, 3)), columns=list("abc"))
    return frame.assign(y=frame["a"] + rng.normal(0, 0.3, rows))


def test_the_resolved_config_names_the_order_and_group_and_reruns_nothing(run, tmp_path):
    frame = noisy_line(20).loc[np.arange(100) // 5].reset_index(names="rod")
    frame[list("abcy")] += np.random.default_rng(1).normal(0, 0.003, (100, 4))
    study = run(QUICK, frame.assign(day=pd.date_range("2024", periods=100)), target="y")
    resolved = yaml.safe_load((study.directory / "config.yaml").read_bytes())["dataset"]
    assert (resolved["group"], resolved["order"]) == ("rod", "day")
    again = run(study.directory / "config.yaml")
    assert again.trained == 0 and not (study.directory / "previous").exists()


def test_a_random_walk_is_judged_on_later_rows(run):
    walk = np.random.default_rng(0).normal(size=(200, 4)).cumsum(axis=0)
    frame = pd.DataFrame(walk, columns=list("abcy"), index=pd.date_range("2024", periods=200))
    frame, config = frame.reset_index().sample(frac=1, random_state=0), {"placement": "grnn"}
    honest, flattering = (run(config, frame, order=o).trials.test_rmse[0] for o in (None, "none"))
    assert honest > 1.5 * flattering


def test_folds_are_scored_together_and_each_target_alone(run):
    frame = noisy_line(43).assign(z=lambda f: np.exp(9 * f["b"]))
    results = Results.open(run(QUICK, frame, target=["y", "z"], folds=5).directory)
    predicted = np.zeros((43, 2))
    for record in map(results.record, results.trials["trial"]):
        predicted[record.test_rows] = record.model.predict(frame.iloc[record.test_rows], warn=False)
    (pooled,) = results.runs.to_dict("records")
    for target, errors in (frame[["y", "z"]] - predicted).items():
        squared = np.mean(errors**2)
        assert pooled[f"test_rmse_{target}"] == pytest.approx(np.sqrt(squared))
        assert pooled[f"test_mae_{target}"] == pytest.approx(errors.abs().mean())
        assert pooled[f"test_r2_{target}"] == pytest.approx(1 - squared / np.var(frame[target]))
        assert pooled[f"constant_test_rmse_{target}"] > np.std(frame[target])
    assert pooled["test_rows"] == 43


def test_classes_are_pooled_even_one_row_at_a_time(run):
    frame = noisy_line(12).assign(y=lambda f: np.where(f["a"] > f["a"].median(), "high", "low"))
    results = Results.open(run(QUICK, frame, folds=12, inputs="a").directory)
    assert results.trials["test_auc"].isna().all() and results.runs["test_auc"][0] > 0.8
    assert results.runs["test_accuracy"][0] == pytest.approx(results.trials["test_accuracy"].mean())


@pytest.mark.parametrize("refit", [False, True])
def test_the_saved_model_is_not_the_one_that_overfits(run, refit):
    config = OVERFIT | {"sweep": {"network.units": [25, 2]}, "refit": refit}
    study = run(config, noisy_line(150), test=0.3)
    results = Results.open(study.directory)
    assert study.trials["train_rmse"].idxmin() == 0 and set(study.trials["train_rows"]) == {105}
    assert study.model.units == results.model_row["units"] == 2
    assert results.best_by() == "extra_fits"
    fits = {path: path.stat().st_mtime_ns for path in study.directory.glob("validation/*")}
    run(config, noisy_line(150), test=0.3)
    assert fits and fits == {path: path.stat().st_mtime_ns for path in fits}


def test_only_the_best_of_a_large_sweep_get_further_extra_fits(run):
    config = OVERFIT | {"sweep": {"network.units": "1..30"}}
    study = run(config, noisy_line(150), test=0.3)
    assert len(list(study.directory.glob("validation/*"))) == 30 + 2 * 20
    assert study.model.units < 10 < study.trials["units"][study.trials["train_rmse"].idxmin()]


def test_drawn_sizes_are_validated_too(run):
    config = OVERFIT | {"network": {"units": {"between": [1, 25]}}, "runs": 4}
    study = run(config, noisy_line(150))
    assert study.model.units == study.trials["units"].min()


@pytest.mark.parametrize(("penalty", "test"), [(0, 0.2), ("auto", 0.2), (0, 0)])
def test_with_a_rare_class_the_model_that_finds_it_is_saved(run, penalty, test):
    frame = noisy_line(600)
    failed = (frame["a"] > 0.7) & (np.random.default_rng(1).random(600) < 0.15)
    config = QUICK | {"network": {"units": 1}, "sweep": {"network.width": [1e-4, 1.0]}}
    frame = frame.assign(y=np.where(failed, "failed", "fine"), a=np.exp(8 * frame["a"]))
    study = run(config | {"penalty": penalty}, frame, inputs="a", test=test)
    assert study.trials["train_accuracy"].nunique() == 1
    assert Results.open(study.directory).best()["network.width"] == 1.0


def test_the_test_rows_choose_nothing(run, tmp_path):
    config, errors = OVERFIT | {"sweep": {"network.units": [2, 4]}}, set()
    for seed in (1, 2):
        noisy_line(30, seed).to_csv(tmp_path / "test.csv", index=False)
        study = run(config, noisy_line(60), test=str(tmp_path / "test.csv"))
        errors.add(Results.open(study.directory).manifest.choice.error)
    assert len(errors) == 1


@pytest.mark.parametrize("sweep", [{"dataset.test": [0.9, 0.2]}, {"dataset.train_rows": [9, 80]}])
def test_a_learning_curve_saves_the_model_with_the_most_rows(run, sweep):
    methods = {"km": {"strategy": 1}, "ols": {"placement": "ols"}}
    config = {"network": {"units": 5}, "runs": 2, "methods": methods, "sweep": sweep}
    assert Results.open(run(config, noisy_line(100)).directory).model_row["train_rows"] == 80


def test_without_a_bias_the_model_holds_no_constant(run):
    x = np.linspace(0, 10, 60)
    frame = pd.DataFrame({"x": x, "y": 7 * np.exp(-((x - 4) ** 2) / 2)})
    study = run({"network": {"units": 1, "bias": False}}, frame, test=0)
    assert study.trials["train_rmse"][0] < 1e-4
    assert study.model.predict([1e3], warn=False)[0] == pytest.approx(0, abs=1e-12)


def test_nor_does_its_linear_term(run):
    frame = pd.DataFrame({"x": np.linspace(50, 60, 30)}).assign(y=lambda f: 2 * f["x"])
    network = {"units": 1, "bias": False, "linear": True}
    model = run(QUICK | {"network": network}, frame, test=0).model
    np.testing.assert_allclose(model.predict([[0], [-100]], warn=False), [0, -200], atol=1e-3)


def test_noise_can_be_swept_over_tables_and_functions_together(run):
    datasets = {"cars": "auto_mpg", "curve": "sinc"}
    trials = run(QUICK | {"datasets": datasets, "sweep": {"dataset.noise": [0, 5]}}).trials
    assert list(trials["test_rows"]) == [80, 80, 1000, 1000]
    assert (trials["train_rmse"][1::2].to_numpy() > trials["train_rmse"][::2].to_numpy()).all()
