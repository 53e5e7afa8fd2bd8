import math

import pytest

from rbfbench.reproduce import paper
from rbfbench.reproduce.checks import Check, judge
from rbfbench.reproduce.measurement import Measurement

REASON = {"cause": "it rained", "evidence": "The road is wet."}
NUMBER = {"published": 1.0, "tolerance": 0.1, "better": "lower"}
MISS = {"at_most": 1, "known_miss": {"reason": REASON, "recorded": 3, "tolerance": 0.5}}
MEAN = {"published": 10.0, "sd": 1.0, "trials": 100}


def score(check, value, error=0.0, runs=100):
    margin = 3 * error
    ours = (
        None if value is None else Measurement(value, value - margin, value + margin, error, runs)
    )
    return judge("name", Check(what="x", topic="y", **check), ours)


@pytest.mark.parametrize(
    ("check", "ours", "error", "verdict", "expected"),
    [
        (NUMBER, 1.05, 0, "reproduced", True),
        (NUMBER, 0.85, 0.05, "reproduced", True),
        (NUMBER, 0.8, 0, "beaten", True),
        (NUMBER, 1.05, 0.05, "cannot tell", True),
        (NUMBER, 1.2, 0, "not reproduced", False),
        (NUMBER | {"better": None}, 0.8, 0, "not reproduced", False),
        (NUMBER, None, 0, "not reproduced", False),
        (NUMBER | {"skip": REASON}, None, 0, "skipped", True),
        ({"at_least": 2}, 2, 0, "claim holds", True),
        ({"at_least": 2}, 2.1, 0.1, "cannot tell", True),
        ({"at_least": 2}, 1.9, 0.1, "cannot tell", True),
        ({"at_least": 2}, 1.9, 0.01, "not reproduced", False),
        ({"at_least": 2, "kind": "target"}, 3, 0.1, "met", True),
        ({"at_least": 2, "kind": "target"}, 1, 0.1, "not reproduced", False),
        ({"at_most": 2}, math.nan, 0, "not reproduced", False),
        ({"not_comparable": REASON}, 7, 0, "not comparable", True),
        (MISS, 3.2, 0, "not reproduced", True),
        (MISS, 4, 0.3, "not reproduced", True),
        (MISS, 4, 0, "not reproduced", False),
        (MISS, 0.5, 0, "claim holds", True),
        (MEAN, 10.25, 0.1, "reproduced", True),
        (MEAN, 10.25, 0.01, "cannot tell", True),
        (MEAN, 10.5, 0.1, "not reproduced", True),
        (MEAN, 8.5, 0.1, "not reproduced", False),
    ],
)
def test_verdicts(check, ours, error, verdict, expected):
    found = score(check, ours, error)
    assert (found.verdict, found.expected) == (verdict, expected)


def test_a_mean_within_one_sd_is_said_to_be_so_apart_from_its_verdict():
    close, far = score(MEAN, 10.5, 0.1), score(MEAN, 11.1, 0.1)
    assert close.standard_errors == pytest.approx(0.5 / math.hypot(0.1, 0.1))
    assert (close.verdict, close.within_sd) == ("not reproduced", True)
    assert (far.verdict, far.within_sd) == ("not reproduced", False)


def test_fewer_runs_than_the_papers_cannot_confirm_a_mean():
    assert score(MEAN, 10.0, 0.3, runs=10).verdict == "cannot tell"


def test_a_check_that_could_not_fail_is_refused():
    with pytest.raises(ValueError, match="give one of"):
        Check(what="x", topic="y", published=1.0)


@pytest.mark.parametrize("name", paper.names())
def test_a_paper_has_claims_of_its_own(name):
    assert any(check.kind == "paper" for check in paper.read(name).checks.values())
