import math

import pandas as pd
import pytest
from typer.testing import CliRunner

from rbfbench.cli.app import app
from rbfbench.core.errors import InputError
from rbfbench.reproduce import folder, paper
from rbfbench.reproduce.checks import Check, judge
from rbfbench.training.optimizers.pso import ParticleSwarm

NUMBER = {"published": 1.0, "tolerance": 0.1, "better": "lower"}
MISS = {"at_most": 1, "known_miss": {"evidence": "Because.", "recorded": 3, "tolerance": 0.5}}


@pytest.mark.parametrize(
    ("check", "ours", "verdict", "expected"),
    [
        (NUMBER, 1.05, "reproduced", True),
        (NUMBER, 0.8, "beaten", True),
        (NUMBER, 1.2, "not reproduced", False),
        (NUMBER | {"better": None}, 0.8, "not reproduced", False),
        (NUMBER, None, "not reproduced", False),
        (NUMBER | {"skip": "No data."}, None, "skipped", True),
        ({"at_least": 2}, 2, "claim holds", True),
        ({"at_least": 2}, 1.9, "not reproduced", False),
        ({"at_most": 2}, math.nan, "not reproduced", False),
        ({"not_comparable": "Other data."}, 7, "not comparable", True),
        (MISS, 3.2, "not reproduced", True),
        (MISS, 4, "not reproduced", False),
        (MISS, 0.5, "claim holds", True),
    ],
)
def test_verdicts(check, ours, verdict, expected):
    score = judge("name", Check(what="x", **check), ours)
    assert (score.verdict, score.expected) == (verdict, expected)


def test_a_check_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="give one of"):
        Check(what="x", published=1.0)


@pytest.mark.parametrize("name", paper.names())
def test_every_papers_checks_are_valid_in_a_quick_run_too(name):
    for check in paper.read(name).checks.values():
        quick = check.when_quick().model_dump()
        for key, value in check.quick.items():
            assert quick[key] == value


def test_a_users_folder_is_refused(tmp_path):
    (tmp_path / "scorecard.md").write_text("mine")
    with pytest.raises(InputError, match="--out"), folder.claimed(tmp_path, ["vachkov"]):
        pass
    assert [path.name for path in tmp_path.iterdir()] == ["scorecard.md"]


def test_outputs_of_another_request_are_moved_aside(tmp_path):
    full, quick = ({"quick": each, "overrides": []} for each in (False, True))
    folder.begin(tmp_path, full)
    (tmp_path / "scorecard.md").write_text("full")
    folder.begin(tmp_path, full)
    assert (tmp_path / "scorecard.md").exists()
    folder.begin(tmp_path, quick)
    assert (tmp_path / "previous" / "1" / "scorecard.md").read_text() == "full"


def test_a_broken_method_fails_the_scorecard(tmp_path, monkeypatch):
    def stand_still(self, search, rng):
        search.costs(self.first_population(search, rng, self.particles))

    monkeypatch.setattr(ParticleSwarm, "explore", stand_still)
    cheap = ["--set", "runs=1", "--set", "budget.evaluations=200", "--jobs", "1"]
    command = ["reproduce", "vachkov", "--quick", "--out", str(tmp_path), *cheap]
    assert CliRunner().invoke(app, command).exit_code == 1
    card = pd.read_csv(tmp_path / "scorecard.csv").set_index("check")
    assert (card.verdict[["maximum", "wall"]] == "not reproduced").all()  # no --set reaches these
    assert card.verdict["fits"] == "not reproduced"
    assert "no longer at our recorded" in card.reason["literal_fits"]
    assert card.verdict["reduced_parameters"] == "reproduced"
    drawn = {path.stem for path in (tmp_path / "vachkov" / "figures").iterdir()}
    assert drawn >= {f"figure{number:02}" for number in range(2, 17)}
