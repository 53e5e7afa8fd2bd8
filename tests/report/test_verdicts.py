"""What is compared, by which score, and when no verdict can be given."""

import pandas as pd
import pytest
from studies import GUESSED, SINC, SOLVED, answer, figures, study, warnings

from rbfbench import config
from rbfbench.core.errors import InputError
from rbfbench.report import significance
from rbfbench.report.findings import findings_of
from rbfbench.report.settings_table import table as settings_table

FIXED_SPLIT = {
    "dataset": {"name": "mackey_glass", "test": "own", "points": 60},
    "network": {"units": 4},
    "runs": 7,
}
EXACT = {"placement": "ols", "network": {"width": 0.5}}
WIDER = {"placement": "ols", "network": {"width": 0.5001}}
SIZES = {"small": {"network.units": 2}, "large": {"network.units": 12}}


def first_test(view):
    return findings_of(view).comparison.tests.iloc[0]


def test_repeats_of_deterministic_methods_are_one_observation(tmp_path):
    view = study(tmp_path, FIXED_SPLIT | {"methods": {"a": EXACT, "b": WIDER}})
    test = first_test(view)
    assert (test["pairs"], test["p"], test["verdict"]) == (1, 1, "?")
    assert "one observation" in warnings(view) and "Too few runs" not in warnings(view)
    assert "±" not in answer(view) and "7 runs" not in answer(view)


def test_a_random_method_is_still_tested_against_a_deterministic_one(tmp_path):
    test = first_test(study(tmp_path, FIXED_SPLIT | {"methods": {"a": EXACT, "b": GUESSED}}))
    assert (test["pairs"], test["verdict"]) == (7, "−")


def test_equal_scores_on_different_splits_are_separate_observations(tmp_path):
    view = study(tmp_path, SINC | {"methods": SIZES, "runs": 6, "report": {"metric": "units"}})
    assert (first_test(view)["pairs"], first_test(view)["verdict"]) == (6, "−")


@pytest.mark.parametrize(
    ("metric", "column", "best"),
    [
        ("mae", "test_mae", "large"),
        ("r2", "test_r2", "large"),
        ("train_rmse", "train_rmse", "large"),
        ("parameters", "parameters", "small"),
    ],
)
def test_the_metric_that_was_asked_for_is_ranked_in_its_direction(tmp_path, metric, column, best):
    view = study(tmp_path, SINC | {"methods": SIZES, "runs": 2, "report": {"metric": metric}})
    table = findings_of(view).comparison.scores_table("")
    assert [table.frame.columns[place] for _, place in table.bold] == [best]
    mean = view.results.trials.query("method == @best")[column].mean()
    assert float(table.frame[best][0].split()[0]) == pytest.approx(mean, rel=0.05)
    assert f"with {best}" in answer(view)


def test_a_metric_that_does_not_apply_is_said_not_to(tmp_path):
    view = study(tmp_path, SINC | {"methods": SIZES, "report": {"metric": "auc"}})
    assert "the test RMSE stands in" in warnings(view)


def test_an_unknown_metric_is_refused_before_training():
    with pytest.raises(InputError, match="rmse"):
        config.load(SINC | {"report": {"metric": "rsme"}})


def test_the_tests_run_once_for_the_page_and_the_terminal(tmp_path, monkeypatch):
    from rbfbench import report
    from rbfbench.cli import outcome

    results, calls = study(tmp_path, SINC | {"methods": SIZES}).results, []
    wilcoxon = significance.wilcoxon
    monkeypatch.setattr(significance, "wilcoxon", lambda *a: calls.append(a) or wilcoxon(*a))
    outcome.show(report.build(results))
    assert len(calls) == 1


def test_baselines_and_a_learning_curve_share_the_tables_and_the_rank_diagram(tmp_path):
    settings = {
        "datasets": {
            name: {"name": name, "points": 60, "test": 0.3} for name in ("sinc", "hermite")
        },
        "network": {"units": 4},
        "methods": {"net": GUESSED, "line": {"baseline": "linear"}, "near": {"baseline": "knn"}},
        "sweep": {"dataset.train_rows": [20, 40]},
    }
    view = study(tmp_path, settings, figures=True)
    table = pd.read_csv(tmp_path / "tables" / "comparison.csv")
    assert table["problem"][0] == "sinc, training rows 20" and table["near"].notna().all()
    assert {"critical_difference", "sweep", "convergence"} <= figures(view)
    page = (tmp_path / "report.html").read_text("utf-8")
    assert "no search to show: line and near" in page


def test_no_noise_level_is_called_the_best(tmp_path):
    datasets = {name: {"name": name, "points": 30} for name in ("sinc", "hermite")}
    settings = {key: value for key, value in SINC.items() if key != "dataset"}
    view = study(tmp_path, settings | {"datasets": datasets, "sweep": {"dataset.noise": [0, 0.1]}})
    assert not view.compared_axes


def test_the_settings_show_the_box_that_a_search_took_from_the_data(tmp_path):
    view = study(tmp_path, SINC | GUESSED)
    low, high = view.results.trials.loc[0, ["chosen.weights_low", "chosen.weights_high"]]
    shown = settings_table(view).frame.set_index("setting")["value"]["bounds.weights"]
    assert list(map(float, shown.split(" to "))) == pytest.approx([low, high], rel=0.01)


def test_a_goal_that_was_missed_is_a_warning(tmp_path):
    settings = {
        "dataset": {"name": "sinc", "points": 30, "noise": 0.1},
        "placement": {"name": "ols", "goal": 1e-12},
        "network": {"units": 2},
    }
    assert "goal was not met" in warnings(study(tmp_path, settings))


@pytest.mark.parametrize("test", [0, 0.3])
def test_a_baseline_without_test_rows_is_flagged(tmp_path, test):
    methods = {"RBF": SOLVED, "KNN": {"baseline": "knn"}}
    data = {"name": "sinc", "points": 30, "test": test}
    view = study(tmp_path, {"dataset": data, "methods": methods})
    assert ("a baseline's training error" in warnings(view)) == (test == 0)
