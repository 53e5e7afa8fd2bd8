import pandas as pd
from typer.testing import CliRunner

from rbfbench.cli.app import app
from rbfbench.reproduce import scorecard
from rbfbench.reproduce.checks import Check, judge
from rbfbench.reproduce.measurement import Measurement
from rbfbench.training.optimizers.pso import ParticleSwarm

MISS = {"reason": {"cause": "it rained", "evidence": "Wet roads."}, "recorded": 3, "tolerance": 1}


def score(topic, value, **keys):
    check = Check(what=topic, topic=topic, at_most=1, **keys)
    return judge(topic, check, Measurement(value, value - 0.1, value + 0.1, 0.03, 10))


SCORES = [
    score("the speed", 0.5),
    score("the speed", 3, known_miss=MISS),
    score("the range", 3, known_miss=MISS),
    score("the cost", 1),
    score("our goal", 0.5, kind="target"),
    score("our dream", 5, kind="target"),
    score("a count", 0.5, kind="construction"),
]


def test_the_papers_claims_are_counted_apart():
    assert {name: count for name, count in scorecard.counts(SCORES).items() if count} == {
        "claim holds": 1,
        "cannot tell": 1,
        "not reproduced": 2,
        "our own targets": "1 of 2",
        "by construction": "1 of 1",
        "unexpected misses": 1,
    }


def test_the_opening_says_what_was_reproduced_what_was_not_and_why():
    assert scorecard.Scorecard("paper", SCORES).opening() == [
        "We reproduced the speed (1 of 2 checks).",
        "We did not reproduce the speed (1 of 2 checks) and the range; "
        "the runs cannot tell about the cost.",
        "That is because it rained (note 1); some results lie too near their limits (note 2).",
    ]


def test_a_reason_is_given_once(tmp_path):
    scorecard.write_overall(tmp_path, {("paper", "full"): SCORES})
    for suffix in "md", "tex", "csv":
        assert (tmp_path / f"scorecard.{suffix}").read_text("utf-8").count("Wet roads.") == 1


def test_a_broken_method_fails_the_scorecard(tmp_path, monkeypatch):
    def stand_still(self, search, rng):
        search.costs(self.first_population(search, rng, self.particles))

    monkeypatch.setattr(ParticleSwarm, "explore", stand_still)
    cheap = ["--set", "runs=1", "--set", "budget.evaluations=200", "--jobs", "1"]
    command = ["reproduce", "vachkov", "--quick", "--out", str(tmp_path), *cheap]
    assert CliRunner().invoke(app, command).exit_code == 1
    card = pd.read_csv(tmp_path / "scorecard.csv").set_index("check")
    assert (card.verdict[["maximum", "wall_height"]] == "not reproduced").all()
    assert card.verdict["wall"] != "met"
    assert card.verdict["fits"] == "not reproduced"
    assert not card.expected["literal_fits"]  # the known miss has moved
    assert card.verdict["reduced_parameters"] == "met"
    drawn = {path.stem for path in (tmp_path / "vachkov" / "figures").iterdir()}
    assert drawn >= {f"figure{number:02}" for number in range(2, 17)}
