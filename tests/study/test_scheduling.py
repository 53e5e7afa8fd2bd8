"""Where and beside what a trial runs never changes its numbers."""

import json

import pytest

from rbfbench import config
from rbfbench.core import shipped
from rbfbench.core.errors import InputError
from rbfbench.study import Options, keep_workers, run_study
from rbfbench.training.recipe import Recipe

METHODS = {
    "swarm": {"optimizer": {"name": "pso", "particles": {"between": [10, 20]}, "iterations": 20}},
    "exact": {"strategy": 1, "optimizer": "least_squares"},
}


def numbers(tmp_path, settings, jobs):
    out = tmp_path / str(len(list(tmp_path.iterdir())))
    outcome = run_study(config.load(settings), out, Options(jobs=jobs, figures=False))
    assert not outcome.failed
    return outcome.results.trials.drop(columns=["seconds", "combination"])


def test_jobs_and_the_rest_of_the_sweep_change_no_number(tmp_path):
    settings = {"dataset": {"name": "three_peaks", "test": 0.2}, "methods": METHODS, "runs": 2}
    wide = {**settings, "sweep": {"network.units": [3, 4, 5]}}
    one, two = (numbers(tmp_path, wide, jobs) for jobs in (1, 2))
    assert one.equals(two)
    assert one["train_rmse"].nunique() == 12
    narrow = numbers(tmp_path, {**settings, "sweep": {"network.units": [4]}}, 2)
    assert narrow.equals(one[one["network.units"] == 4].reset_index(drop=True))


@pytest.mark.parametrize("method", METHODS)
def test_one_large_trial_is_the_same_on_one_core_and_on_several(tmp_path, method):
    settings = {"dataset": {"name": "sinc", "points": 40_000}, "network.units": 12}
    settings |= METHODS[method]
    assert numbers(tmp_path, settings, 1).equals(numbers(tmp_path, settings, 3))


def test_many_trials_share_the_cores_and_a_lone_one_gets_them_all(lab):
    lab.run(jobs=2)
    assert len({pid for pid, _ in lab.started()}) == 2
    assert {threads for _, threads in lab.started(1)} == {1}
    lab.clear_cues()
    lab.run("runs=1", "sweep.optimizer.tag=[9]", jobs=2)
    assert [threads for _, threads in lab.started()] == [2]


def test_kept_workers_serve_several_studies_and_see_an_edited_plugin(lab):
    with keep_workers():
        lab.run(jobs=1)
        lab.plugin.write_text(lab.plugin.read_text().replace("range(3)", "range(4)"))
        outcome = lab.run("dataset.scale=minmax", jobs=1)
    assert set(outcome.results.trials["evaluations"]) == {40}
    (pid,) = {pid for pid, _ in lab.started()}
    assert lab.is_gone(pid)


@pytest.mark.parametrize("before", ["", "threading.Timer(0, threading.Event().wait)"])
def test_a_script_needs_no_main_guard_whether_workers_are_forked_or_spawned(lab, before):
    script = lab.root / "script.py"
    script.write_text(
        "import pathlib, threading\n"
        "from rbfbench import config, plugins, study\n"
        "print('script began', flush=True)\n"
        + (f"thread = {before}; thread.daemon = True; thread.start()\n" if before else "")
        + f"files = (pathlib.Path({str(lab.plugin)!r}),)\n"
        "plugins.load(files)\n"
        "options = study.Options(jobs=2, plugins=files, figures=False)\n"
        f"out = pathlib.Path({str(lab.out)!r})\n"
        f"study.run_study(config.load({str(lab.config)!r}), out, options)"
    )
    assert lab.finish(lab.spawn(script)) == (0, "script began\n")
    assert lab.tables() == lab.undisturbed()


def test_compilation_is_told_once(lab):
    lab.cue("compile 1")
    lab.run()
    assert lab.heard.events[:2] == [("planned", 6, 0), ("compiling",)]
    assert lab.heard.events.count(("compiling",)) == 1


def test_jobs_must_be_positive(lab):
    with pytest.raises(InputError, match="at least 1"):
        lab.run(jobs=0)


@pytest.mark.parametrize("path", sorted(shipped.CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_a_worker_reads_back_the_recipe_that_was_planned(path):
    for combination in config.load(path).combinations():
        recipe, _ = combination.draw(0, 1)
        sent = recipe.model_dump_json()
        assert Recipe.model_validate(json.loads(sent)).model_dump_json() == sent
