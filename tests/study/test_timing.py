import pytest

from rbfbench import config
from rbfbench.core import clock
from rbfbench.study import trial
from rbfbench.study.plan import make_plan


@pytest.mark.parametrize(
    ("loading", "seconds", "kept"), [(0.5, 0.01, 2), (0, 0.01, 1), (0.5, 9, 1)]
)
def test_only_a_brief_trial_that_loaded_code_is_timed_again(monkeypatch, loading, seconds, kept):
    calls = []

    def train(*_):
        calls.append(seconds)
        clock.compile_seconds += loading
        return len(calls)

    monkeypatch.setattr(clock, "compile_seconds", 0.0)
    monkeypatch.setattr(clock, "now", lambda: sum(calls))
    monkeypatch.setattr(trial, "_train", train)
    plan = make_plan(config.load({"dataset": "sinc"}))
    assert trial._train_warm(plan.slots[0].trial, plan.data[0]) == kept
