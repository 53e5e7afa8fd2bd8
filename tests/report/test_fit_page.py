"""The report of one model."""

import re

import numpy as np
import pandas as pd
import pytest
from studies import SOLVED, answer, figures, study, warnings

from rbfbench.model.encoding import Encoding, Number
from rbfbench.report import diagnostics, influence, style, trust
from rbfbench.report.findings import findings_of
from rbfbench.report.plots import candidates, residuals
from rbfbench.report.predictions import ClassPredictions, Predictions, suits_logarithms
from rbfbench.report.view import View

FIT = SOLVED | {"network": {"units": 20, "width": 3}, "refit": True, "linear_baseline": True}


def inputs(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).random((rows, columns))).add_prefix("x")


def fitted(folder, frame, pictures=False, settings=FIT, **keys):
    frame.to_csv(folder / "data.csv", index=False)
    dataset = {"path": str(folder / "data.csv"), **keys}
    return study(folder / "out", settings | {"dataset": dataset}, pictures)


@pytest.fixture(scope="module")
def targets(tmp_path_factory):
    frame = inputs(90, 3)
    noise = np.random.default_rng(1).normal(size=90)
    frame = frame.assign(flow=np.exp(6 * frame.x0), heat=np.sin(4 * frame.x1), junk=noise)
    keys = {"target": ["flow", "heat", "junk"], "folds": 3}
    return fitted(tmp_path_factory.mktemp("targets"), frame, True, **keys)


def test_each_target_is_scored_over_all_held_out_rows_together(targets):
    found = findings_of(targets)
    for each, sentence in zip(found.run.predictions, found.answer, strict=False):
        assert len(each.actual) == 90
        said = re.match(rf"{each.target}: .* is ([\d.]+), and R²", sentence)
        rmse = np.sqrt(np.mean((each.predicted - each.actual) ** 2))
        assert float(said[1]) == pytest.approx(rmse, rel=1e-3)
    assert "model.json has 20 units, and was trained on all 90 rows" in answer(targets)
    assert "no better than a constant on junk." in warnings(targets)


def test_a_target_that_spans_decades_is_also_scored_in_percent(targets):
    found = findings_of(targets)
    flow, heat, _ = found.run.predictions
    percent = float(re.search(r"within ([\d.]+) %", found.answer[0])[1])
    assert percent == pytest.approx(
        100 * np.median(abs(flow.predicted / flow.actual - 1)), rel=0.05
    )
    assert "within" not in found.answer[1]
    with style.applied():
        (plot,) = residuals.parity([("", flow), ("", heat)], "rows")
    assert [axes.get_xscale() for axes in plot.figure.axes] == ["log", "linear"]


def test_values_that_only_come_near_zero_keep_a_linear_axis():
    assert not suits_logarithms(np.linspace(0.001, 1, 500))
    assert suits_logarithms(np.geomspace(0.001, 1, 500))


def test_the_page_starts_with_the_model_and_ends_with_the_trials(targets):
    page = (targets.results.directory / "report.html").read_text("utf-8")
    parts = [
        "typical error",
        "Do not trust",
        "Predicted against actual",
        "importance",
        "worst rows",
    ]
    places = [page.index(part) for part in (*parts, ">evaluations<")]
    assert places == sorted(places)
    assert {"predictions", "importance", "effects", "effects_2", "effects_3"} <= figures(targets)


def test_the_worst_rows_are_numbered_as_in_the_data(tmp_path):
    frame = inputs(60, 2).assign(y=lambda rows: rows.x0)
    frame.loc[41, "y"] += 3
    fitted(tmp_path, frame, True, folds=3)
    worst = pd.read_csv(tmp_path / "out" / "tables" / "worst_rows.csv").iloc[0]
    assert (worst["row"], worst["x0"]) == (42, pytest.approx(frame.x0[41]))


def test_ordered_data_get_their_errors_over_time(tmp_path):
    days = pd.date_range("2024-01-01", periods=60).strftime("%Y-%m-%d")
    frame = inputs(60, 2).assign(day=days, y=lambda rows: rows.x0)
    view = fitted(tmp_path, frame, True)
    assert "errors_over_time" in figures(view) and "later by day" in answer(view)
    assert findings_of(view).run.predictions[0].order.max() == pd.Timestamp(days[-1])
    frame[:15].to_csv(tmp_path / "early.csv", index=False)
    assert "later" not in answer(fitted(tmp_path, frame[15:], test=str(tmp_path / "early.csv")))


@pytest.mark.parametrize("factor", [1, 4])
def test_a_weak_region_is_named_only_if_there_is_one(factor):
    rows = inputs(400, 30)
    errors = np.random.default_rng(1).normal(size=400) * np.where(rows.x7 > 0.75, factor, 1)
    encoding = Encoding(tuple(Number(name, 0, 1, 0, 1, 0.5) for name in rows))
    found = trust.weak_region(Predictions("y", np.zeros(400), errors, rows), encoding)
    assert found is None if factor == 1 else "where x7 is at least 0.7" in found


def test_a_rare_class_is_judged_by_average_precision(tmp_path):
    frame = inputs(600, 3)
    risk = frame.x1 + np.random.default_rng(1).normal(0, 0.1, 600)
    view = fitted(tmp_path, frame.assign(y=np.where(risk > 1, "fail", "pass")), True, folds=3)
    assert view.metric([0]) == "test_average_precision"
    assert "constant" not in warnings(view)
    assert "precision_recall" in figures(view)
    importance = pd.read_csv(tmp_path / "out" / "tables" / "importance.csv")
    assert list(importance) == ["input", "fall in average precision"]
    assert importance["input"][0] == "x1"


def test_the_table_of_thresholds_counts_alarms():
    risk = np.array([0.8, 0.25, 0.4, *[0.01] * 97])
    actual = np.array(["fail"] * 2 + ["pass"] * 98)
    scores = np.column_stack([risk, 1 - risk])
    found = ClassPredictions("y", actual, ("fail", "pass"), scores, inputs(100, 1))
    table = diagnostics.thresholds(found, found.rare, "rows").frame.set_index("threshold")
    assert table.loc[0.3].tolist() == [1, 1, 1, 0.5, 0.5]
    assert table.loc[0.2].tolist() == [2, 0, 1, 0.667, 1]


def test_of_many_inputs_those_that_matter_are_shuffled(tmp_path):
    frame = inputs(300, 120).assign(y=lambda rows: 2 * rows.x111 + rows.x3)
    settings = SOLVED | {"network": {"units": 1, "linear": True}}
    rises = influence.importance(findings_of(fitted(tmp_path, frame, settings=settings)).run).rises
    assert len(rises) == influence.MOST_SHUFFLED and list(rises.index[:2]) == ["x111", "x3"]


def test_the_default_model_gets_its_interval_and_the_candidates_that_it_blends(tmp_path):
    frame = inputs(40, 2)
    frame["y"] = np.sin(3 * frame.x0) - frame.x1 + np.random.default_rng(1).normal(0, 0.05, 40)
    settings = {"network": {"basis": "auto"}, "refit": True}
    view = fitted(tmp_path, frame, True, settings, folds=2)
    (found,) = findings_of(view).run.predictions
    inside = np.mean((found.lower <= found.actual) & (found.actual <= found.upper))
    assert f"held {100 * inside:.0f} % of the held-out rows" in answer(view)
    assert "candidates" in figures(view) and "convergence" not in figures(view)
    assert "too narrow" not in warnings(view)
    summary = view.summary.assign(test_coverage_mean=0.6)
    assert "too narrow" in warnings(View(view.results, summary))
    saved = view.record(view.results.manifest.refit.trial)
    with style.applied():
        axes = next(candidates.plots(view.saved_record(0))).figure.axes[0]
    weights = [each.weight for each in saved.selections[0].candidates if each.weight]
    shown = [float(text.get_text()) for text in axes.texts]
    assert sorted(shown) == pytest.approx(sorted(weights), abs=0.006)
