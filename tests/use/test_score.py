from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

from rbfbench.core.errors import InputError
from rbfbench.model.covariance import Covariance, Term
from rbfbench.model.origin import Origin
from rbfbench.model.uncertainty import Uncertainty
from rbfbench.report import score_page
from rbfbench.use.score import score_file

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def model(read, clean, model_of):
    prepared = read(clean, target=["load", "strength"], test=0).prepare(0, 1)
    x = prepared.samples.x
    term = Term("gaussian", tuple(range(x.shape[1])), np.ones(x.shape[1]), 0.1)
    origin = Origin("2026-03-02", "old.csv", "", 40, "day", 8, {"strength": {"rmse": 0.25}})
    uncertainty = (Uncertainty(Covariance((term,), 0.5), x),) * 2
    return replace(model_of(prepared), uncertainty=uncertainty, origin=origin)


@pytest.fixture
def score(tmp_path):
    def score(model, frame, **options):
        frame.to_csv(tmp_path / "new.csv", index=False)
        return score_file(model, tmp_path / "new.csv", **options)

    return score


def test_each_target_is_scored_on_the_rows_that_have_it(model, clean, score):
    clean.loc[[0, 1], "strength"], clean.loc[[1, 2], "température"] = np.nan, 500
    table = score(model, clean.iloc[:, ::-1]).table.set_index("target")
    known = clean[2:]
    actual, predicted = known["strength"], model.predict(known)[:, 1]
    lower, upper = (ends[:, 1] for ends in model.interval(known))
    expected = {
        "rows": 38,
        "rmse": metrics.root_mean_squared_error(actual, predicted),
        "mae": metrics.mean_absolute_error(actual, predicted),
        "r2": metrics.r2_score(actual, predicted),
        "bias": (predicted - actual).mean(),
        "coverage": actual.between(lower, upper).mean(),
        "out_of_range": 1,
        "test_rmse": 0.25,
    }
    assert table.loc["strength", list(expected)].to_dict() == pytest.approx(expected)
    assert 0.3 < expected["coverage"] < 1
    assert table.loc["load", ["rows", "out_of_range"]].tolist() == [40, 2]


def test_a_target_that_the_file_lacks_is_left_out(model, clean, score):
    scored = score(model, clean.drop(columns="load"))
    assert scored.table["target"].tolist() == ["strength"]
    assert "no value of 'load'" in scored.remarks.notes[-1]
    with pytest.raises(InputError, match="lacks 'load' and 'strength'"):
        score(model, clean.drop(columns=["load", "strength"]))


def test_a_mark_for_gaps_is_not_scored_as_a_value(model, clean, score):
    clean.loc[[3, 9, 20], "strength"] = -999
    with pytest.raises(InputError, match="--missing"):
        score(model, clean)
    assert score(model, clean, missing=["-999"]).table["rows"].tolist() == [40, 37]
    assert score(model, clean, missing=["none"]).table["rows"].tolist() == [40, 40]


def test_a_class_that_the_model_never_saw_counts_as_wrong(read, clean, model_of, score, tmp_path):
    model = model_of(read(clean, target="mix", test=0).prepare(0, 1), 40, 0.01)
    clean.loc[:3, "mix"] = "new"
    scored = score(model, clean)
    assert scored.table["accuracy"].tolist() == [0.9]
    assert "never saw the class new" in scored.remarks.warnings[0]
    score_page.write(scored, tmp_path / "out", print)
    assert (tmp_path / "out/figures/confusion.png").exists()


def test_the_page_shows_errors_against_the_recorded_order(model, clean, score, tmp_path):
    days, out = pd.date_range("2026-04-01", periods=40), tmp_path / "out"
    scored = score(model, clean.assign(day=days.strftime("%d/%m/%Y")))
    assert scored.order.tolist() == days.tolist()
    score_page.write(scored, out, print)
    page = (out / "report.html").read_text(encoding="utf-8")
    assert "2026-03-02" in page and "against 0.25 when it was tested" in page
    columns = ["target", "rows", "rmse", "mae", "r2", "bias", "coverage"]
    assert list(pd.read_csv(out / "scores.csv"))[:7] == columns
    assert (out / "figures/errors_over_time.png").exists()

    (out / "report.html").write_text("my remarks", encoding="utf-8")
    score_page.write(score(model, clean), out, print)
    assert not (out / "figures/errors_over_time.png").exists()
    (kept,) = out.glob("previous/*/*")
    assert kept.read_text(encoding="utf-8") == "my remarks"
    with pytest.raises(InputError, match="not empty"):
        score_page.write(scored, tmp_path, print)
