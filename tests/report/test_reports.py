"""Reports of real, tiny studies."""

import re

import numpy as np
import pandas as pd
import pytest
from studies import GUESSED, SINC, SOLVED, answer, figures, study, warnings

from rbfbench import report
from rbfbench.report import influence, style
from rbfbench.report.best_run import best_run
from rbfbench.report.comparison import Comparison
from rbfbench.report.plots import convergence, recorded, sweeps
from rbfbench.report.settings_table import table as settings_table
from rbfbench.report.view import View
from rbfbench.results import Results


@pytest.fixture(scope="module")
def compared(tmp_path_factory):
    settings = {
        "network": {"units": 8},
        "runs": 7,
        "datasets": {"sinc": {"name": "sinc", "test": 0.3}, "iris": {"name": "iris"}},
        "methods": {"solved": SOLVED, "guessed": GUESSED, "again": SOLVED},
        "report": {"control": "guessed"},
    }
    return study(tmp_path_factory.mktemp("compared"), settings, figures=True)


def test_summary_agrees_with_the_trials(compared):
    trials = compared.results.trials.query("dataset == 'iris' and method == 'solved'")
    summary = pd.read_csv(compared.results.directory / "summary.csv")
    row = summary.query("dataset == 'iris' and method == 'solved'").iloc[0]
    assert (row.runs, row.failed) == (7, 0)
    assert row.test_accuracy_sd == pytest.approx(np.std(trials.test_accuracy, ddof=1))
    assert row.test_accuracy_best == pytest.approx(trials.test_accuracy.max())
    sinc = summary.query("dataset == 'sinc'")
    assert (sinc.test_rmse_best < sinc.test_rmse_worst).all()


def test_the_comparison_marks_wins_for_errors_and_accuracies(compared):
    comparison = Comparison(compared)
    table, tests = comparison.scores_table(""), comparison.tests_table()
    assert table.frame["score"].tolist()[:2] == ["test RMSE", "test accuracy"]
    assert table.bold == {(0, 2), (0, 4), (1, 2), (1, 4)}
    assert table.frame.iloc[2:, 2:].to_numpy().tolist() == [
        ["2/0/0", "control", "2/0/0"],
        ["1.50", "3.00", "1.50"],
    ]
    assert tests.frame["p (Holm)"].tolist() == pytest.approx([2 * 2 / 2**7] * 4)


def edited(view, change):
    results = Results.open(view.results.directory)
    change(results.trials)
    return View(results, report.summarize(results))


def test_failed_runs_are_counted_and_never_help(compared):
    def fail(trials):
        rows = (trials.method == "solved") & (trials.run > 2)
        trials.loc[rows, ["status", "test_rmse", "test_accuracy"]] = ["failed", np.nan, np.nan]

    view = edited(compared, fail)
    table = Comparison(view).scores_table("")
    assert table.frame["solved"][0].endswith("(5 failed) =")
    assert table.frame["solved"][3] == "3.00"
    assert "Trials failed" in warnings(view)


def test_a_problem_on_which_nothing_ran_is_no_tie(compared):
    def fail(trials):
        trials.loc[trials.dataset == "iris", "status"] = "failed"

    comparison = Comparison(edited(compared, fail))
    assert comparison.friedman is None
    assert comparison.scores_table("").frame.iloc[2:, 2:].to_numpy().tolist() == [
        ["1/0/0", "control", "1/0/0"],
        ["1.50", "3.00", "1.50"],
    ]


def test_too_few_runs_are_said_to_be(compared):
    def disown_last_run(trials):
        trials.loc[trials.run == 7, "combination"] = -1

    comparison = Comparison(edited(compared, disown_last_run))
    assert set(comparison.tests["verdict"]) == {"?"}
    assert "at least 7 runs" in comparison.warnings[0]


def test_the_page_leads_with_the_answer_and_needs_no_other_file(compared):
    wanted = {"boxes", "critical_difference", "convergence", "target", "confusion", "predictions"}
    assert wanted <= figures(compared)
    page = (compared.results.directory / "report.html").read_text("utf-8")
    assert page.index("Best mean rank: solved and again") < page.index("<table")
    assert page.count("<img") == len(figures(compared))
    assert not re.search(r'(src|href)="(?!data:)', page)


def test_budgets_must_be_equal(tmp_path):
    longer = {"optimizer": {"name": "pso", "particles": 4, "iterations": 9}}
    settings = {"dataset": "sinc", "network": {"units": 2}, "methods": {"a": GUESSED, "b": longer}}
    assert "unequal budgets, from 8 to 36" in warnings(study(tmp_path, settings))
    fair = study(tmp_path, settings, overrides=["budget.evaluations=40"])
    assert "unequal" not in warnings(fair)


def test_a_bad_model_and_a_papers_protocol_are_flagged(tmp_path):
    settings = {**SOLVED, "dataset": {"name": "auto_mpg"}}
    assert warnings(study(tmp_path, settings)) == ""
    bad = [
        "bounds.weights=[5, 6]",
        "network.units=1",
        "placement=kmeans",
        "dataset.inputs=[weight]",
    ]
    paper = ["dataset.scale_on=all", "dataset.errors=scaled"]
    found = warnings(study(tmp_path, settings, overrides=[*bad, *paper]))
    for words in ("no better than a constant", "on a bound", "scale_on: all", "errors: scaled"):
        assert words in found


@pytest.fixture
def table(tmp_path):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"$slope^": rng.random(120), "_idle": rng.random(120)})
    frame["kind"] = rng.choice(["low", "high"], 120)
    frame["y"] = 10 * frame["$slope^"] + 2 * (frame.kind == "high")
    frame["z"] = frame.y**2
    frame.loc[3, "_idle"] = np.nan
    frame.to_csv(tmp_path / "data.csv", index=False)
    return str(tmp_path / "data.csv")


def test_a_fit_report_finds_what_each_input_does(tmp_path, table):
    dataset = {"path": table, "target": "y", "ignore": ["z"], "folds": 3}
    settings = {**SOLVED, "network": {"units": 40, "width": 4}, "dataset": dataset}
    view = study(tmp_path / "out", settings | {"linear_baseline": True, "refit": True}, True)
    assert {"predictions", "residuals", "importance", "effects"} <= figures(view)
    fit = best_run(view, [0])
    assert sorted(fit.rows.index) == list(range(120))  # each row from the fold that left it out
    ranked = influence.importance(fit).rises
    assert ranked.index.tolist() == ["$slope^", "kind", "_idle"]
    assert ranked.iloc[0, 0] == pytest.approx(10 / np.sqrt(6), rel=0.2)
    effect = influence.effects(fit, ["$slope^"])["$slope^"]
    assert np.polyfit(effect.values, effect.means[:, 0], 1)[0] == pytest.approx(10, rel=0.05)
    assert "A linear model does better" in warnings(view)


def test_several_targets_are_reported_each_on_its_own(tmp_path, table):
    dataset = {"path": table, "target": ["y", "z"], "inputs": ["$slope^"]}
    view = study(tmp_path / "out", {**SOLVED, "dataset": dataset}, True)
    targets = pd.read_csv(tmp_path / "out" / "tables" / "targets.csv").set_index("target")
    assert float(targets["test RMSE"]["z"]) == pytest.approx(
        view.summary.test_rmse_z_mean[0], rel=1e-3
    )
    assert "curve" in figures(view)


def test_a_small_target_counts_as_much_as_a_large_one(tmp_path):
    frame = pd.DataFrame(np.random.default_rng(0).random((100, 2)), columns=["a", "b"])
    frame.assign(big=1e6 * frame.a, small=1e-4 * frame.b).to_csv(tmp_path / "d.csv", index=False)
    dataset = {"path": str(tmp_path / "d.csv"), "target": ["big", "small"]}
    view = study(tmp_path / "out", {**SOLVED, "dataset": dataset}, True)
    rises = influence.importance(best_run(view, [0])).rises
    assert rises.idxmax().to_dict() == {"big": "a", "small": "b"}
    assert {"surface", "surface_2"} <= figures(view)
    assert re.search(r"small: .* is \S+e-0\d, .* A constant scores \S+e-05\.", answer(view))


def test_a_growing_classifier_gets_its_regions_and_its_growth(tmp_path):
    view = study(tmp_path, {"dataset": "bugmann_classes", "placement": "bugmann"}, True)
    assert {"regions", "confusion", "units_against_samples_seen"} <= figures(view)


def test_the_number_of_runs_can_be_swept(tmp_path):
    view = study(tmp_path, SINC | {"sweep": {"runs": [1, 2]}})
    assert view.summary["runs"].tolist() == [1, 2]


def test_the_terminal_says_when_there_are_too_few_runs_to_tell(tmp_path):
    view = study(tmp_path, SINC | {"methods": {"a": {}, "b": {"network.units": 3}}, "runs": 2})
    assert "Too few runs" in warnings(view)


@pytest.mark.parametrize("own", [{"dataset.name": "hermite"}, {"dataset.errors": "scaled"}])
def test_methods_with_their_own_data_or_units_are_not_ranked(tmp_path, own):
    view = study(tmp_path, SINC | {"methods": {"a": {}, "b": own}})
    assert not view.compared_axes
    assert "Best" not in answer(view)


def test_a_swept_number_is_named_with_its_key_and_a_missing_model_is_explained(tmp_path):
    view = study(tmp_path, SINC | {"sweep": {"dataset.noise": [0, 0.5]}})
    assert "with noise 0" in answer(view)
    assert "own model in models/" in answer(view)


def test_a_sweep_of_an_optimizers_settings_can_have_unequal_budgets(tmp_path):
    view = study(tmp_path, SINC | GUESSED | {"sweep": {"optimizer.particles": [4, 8]}})
    assert "unequal budgets" in warnings(view)


def test_a_pdf_that_was_once_asked_for_is_redrawn(tmp_path):
    view = study(tmp_path, SINC)
    stale = tmp_path / "figures/curve.pdf"
    stale.parent.mkdir()
    stale.touch()
    report.build(view.results)
    assert stale.read_bytes().startswith(b"%PDF")


def test_one_unit_is_singular(tmp_path):
    assert "has 1 unit" in answer(study(tmp_path, SINC | {"network": {"units": 1}}))


@pytest.mark.parametrize(("factor", "share"), [(0.99, 0), (1.01, 1)])
@pytest.mark.parametrize("penalty", [0, 1])
def test_the_target_is_a_training_rmse_in_its_own_units(tmp_path, factor, share, penalty):
    view = study(tmp_path, {**SOLVED, **GUESSED, "dataset": "auto_mpg", "penalty": penalty})
    view.options.target = factor * view.mean(0, "train_rmse")
    (plot,) = (plot for plot in convergence.plots(view) if plot.name == "target")
    assert plot.figure.axes[0].lines[0].get_ydata()[-1] == share


def test_the_error_against_size_is_captioned_in_the_units_that_it_is_drawn_in(tmp_path):
    view = study(tmp_path, SINC | {"network": {"units": "auto"}})
    assert "as in the tables" in next(recorded.plots(view)).caption


def test_any_setting_can_be_drawn(tmp_path):
    keys = {"budget.evaluations": [100, 200], "network.units": [2, 4], "penalty": [0.1, 0.2]}
    drawn = {key: {"between": ends} for key, ends in keys.items()}
    swept = {"sweep": {"optimizer": ["pso", "ga"]}, "report": {"figures": ["vachkov"]}}
    view = study(tmp_path, {"dataset": "sinc", **drawn, **swept}, True)
    assert "unequal" not in warnings(view)


def test_a_shared_budget_that_is_not_spent_is_flagged(compared):
    def spend(trials):
        trials["evaluations"] = 100
        trials["seconds"] = np.where(trials.method == "guessed", 0.025, 1.0)

    view = edited(compared, spend)
    for entry in view.entries:
        entry.settings["budget.seconds"] = 1.0
    assert "unequal budgets, from 0.025 to 1 seconds" in warnings(view)


def test_a_method_that_sizes_itself_claims_no_swept_size(tmp_path):
    methods = {"grown": {"placement": "grnn"}, "placed": {}}
    view = study(tmp_path, SINC | {"methods": methods, "sweep": {"network.units": [1, 2]}}, True)
    for name in ("trials.csv", "summary.csv"):
        assert pd.read_csv(tmp_path / name)["network.units"].fillna(0).tolist() == [0, 0, 1, 2]
    assert "with grown." in answer(view)
    assert "network.units does not apply (grown)" in warnings(view)
    assert "From the best run, with grown." in (tmp_path / "report.html").read_text("utf-8")


def test_auto_among_swept_sizes_is_a_level_line(tmp_path):
    view = study(tmp_path, SINC | {"sweep": {"network.units": [2, 4, "auto"]}})
    level = next(sweeps.curves(view)).figure.axes[0].lines[-1]
    assert level.get_label() == "units auto"
    assert level.get_ydata()[0] == view.mean(2, "test_rmse")


def test_each_setting_is_listed_with_what_it_holds_for(tmp_path):
    datasets = {"wave": "sinc", "flowers": {"name": "iris", "folds": 2}}
    methods = {"a": GUESSED, "b": SOLVED}
    given = {"datasets": datasets, "methods": methods, "budget.evaluations": 8}
    frame = settings_table(study(tmp_path, given | {"sweep": {"network.units": [2, 3]}})).frame
    found = {key: dict(rows[["for", "value"]].values) for key, rows in frame.groupby("setting")}
    assert found["dataset.folds"] == {"flowers": "2"}
    assert found["dataset.scale"] == {"wave": "none", "flowers": "minmax"}
    assert found["network.units"] == {"all": "2; 3"}
    assert found["optimizer.particles"] == {"a": "4"}
    assert not {"optimizer.iterations", "dataset.gray", "dataset.ignore"} & set(found)


def test_only_installed_fonts_are_fallen_back_on(monkeypatch):
    monkeypatch.setattr(style, "_FALLBACKS", ("No Such Font", "STIXGeneral"))
    with style.applied():
        assert style.matplotlib.rcParams["font.family"] == ["sans-serif", "STIXGeneral"]
