import pytest

from rbfbench import config
from rbfbench.study import trial, warm_up
from rbfbench.study.plan import make_plan


@pytest.fixture
def trainings(monkeypatch):
    """The optimizer and the number of rows of every call of `train`."""
    calls, train = [], trial.train

    def recorded(recipe, samples, seed):
        calls.append((recipe.optimizer.name, len(samples)))
        return train(recipe, samples, seed)

    monkeypatch.setattr(warm_up, "_warmed_up", set())
    monkeypatch.setattr(warm_up, "train", recorded)
    monkeypatch.setattr(trial, "train", recorded)
    return calls


def run_trials(study):
    plan = make_plan(study)
    return [trial.run_trial(slot.trial, plan.data[0]).row["status"] for slot in plan.slots]


def test_a_method_is_rehearsed_once_and_each_trial_is_trained_once(trainings):
    settings = {"dataset": "sinc", "optimizer": "lm", "sweep": {"network.units": [2, 3]}}
    assert run_trials(config.load(settings)) == ["ok", "ok"]
    assert trainings == [("lm", 24), ("lm", 200), ("lm", 200)]


def test_a_plugin_is_never_rehearsed(trainings, lab):
    assert run_trials(lab.load("runs=1", "optimizer.tag=1")) == ["ok"]
    assert trainings == [("random", 24), ("scripted", 40)]
