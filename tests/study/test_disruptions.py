"""Real processes, disturbed: the rerun must give the tables of an undisturbed run."""

import os
import shutil
import signal
import sys
from pathlib import Path

import psutil
import pytest

from rbfbench.core.errors import InputError
from rbfbench.results import Results

posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals or its C library")


def test_kill_leaves_no_worker_and_loses_no_finished_trial(lab):
    process = lab.hold_at_last_tag(cue="freeze" if sys.platform == "linux" else "wait")
    workers = [pid for pid, _ in lab.started(3)]
    process.kill()
    process.wait()
    lab.wait_for(lambda: all(map(lab.is_gone, workers)))
    with pytest.raises(InputError, match="has not finished"):
        Results.open(lab.out)
    half_written = lab.out / f"trials/.{'a' * 32}.tmp"
    half_written.touch()
    lab.clear_cues()
    assert lab.run().reused == 4
    assert not half_written.exists()
    assert lab.tables() == lab.undisturbed()


@posix
def test_ctrl_c_does_not_wait_for_compiled_code(lab):
    process = lab.hold_at_last_tag("--fresh", cue="freeze")
    os.killpg(process.pid, signal.SIGINT)
    status, output = lab.finish(process)
    assert status == 130
    assert "the same command without --fresh goes on" in output
    assert "Traceback" not in output
    assert all(lab.is_gone(pid) for pid, _ in lab.started())
    lab.clear_cues()
    assert lab.run().reused == 4
    assert lab.tables() == lab.undisturbed()


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's file size")
def test_a_disk_that_fills_up_midway(lab):
    process = lab.hold_at_last_tag()
    psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (100, 100))
    lab.clear_cues()
    status, output = lab.finish(process)
    assert status == 2
    assert "Finished trials are kept" in " ".join(output.split())
    assert len(list(lab.out.glob("trials/*"))) == 4
    assert lab.run().reused == 4
    assert lab.tables() == lab.undisturbed()


def test_a_second_command_on_the_folder_is_refused(lab):
    process = lab.hold_at_last_tag()
    with pytest.raises(InputError, match="Another rbfbench command"):
        lab.run("network.units=2")
    lab.clear_cues()
    assert lab.finish(process)[0] == 0
    assert len(lab.stored()) == 6
    assert lab.tables() == lab.undisturbed()


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize(("cue", "message"), [("die", "worker process died"), ("raise", "on cue")])
def test_a_failure_is_told_at_once_counted_and_retried(lab, cue, message, jobs):
    lab.cue(f"{cue} 1")
    outcome = lab.run(jobs=jobs)
    assert (outcome.trained, outcome.failed) == (4, 2)
    assert list(outcome.summary["failed"]) == [2, 0, 0]
    trials = outcome.results.trials
    assert list(trials["status"]) == ["failed"] * 2 + ["ok"] * 4
    assert message in trials["error"][0]
    assert outcome.results.best(0) is None
    assert "3,2,ok,,3,10,40,0," in (lab.out / "trials.csv").read_text()
    told = [event for event in lab.heard.events if event[0] == "failed"]
    assert {label for _, label, _ in told} == {"optimizer.tag=1, run 1", "optimizer.tag=1, run 2"}
    lab.clear_cues()
    again = lab.run()
    assert (again.trained, again.reused, again.failed) == (2, 4, 0)
    assert lab.tables() == lab.undisturbed()


def test_a_failure_is_printed_before_the_study_ends_and_exits_1(lab):
    lab.cue("die 1")
    lab.cue("wait 3")
    process = lab.command()
    assert any("died" in line for line in process.stdout)
    lab.clear_cues()
    assert lab.finish(process)[0] == 1


def test_a_study_whose_trials_all_fail_still_has_its_table(lab):
    lab.cue("raise 1")
    outcome = lab.run("sweep.optimizer.tag=[1]", "refit=true", figures=True)
    assert outcome.results.model() is None
    assert {"units", "train_rmse", "test_rmse", "seconds"} <= set(outcome.results.trials)


def test_stopping_at_any_step_of_replacing_the_tables_loses_neither_config(lab, monkeypatch):
    small = ["runs=1", "sweep.optimizer.tag=[1]"]
    lab.run(*small, out=lab.root / "new")
    lab.run()
    old, new = lab.tables(), lab.tables(lab.root / "new")
    steps = 0
    while True:
        left = [steps := steps + 1]

        def failing(real, left=left):
            def step(path, target):
                left[0] -= 1
                if not left[0]:
                    raise KeyboardInterrupt
                return real(path, target)

            return step

        with monkeypatch.context() as patch:
            patch.setattr(Path, "rename", failing(Path.rename))
            patch.setattr(Path, "replace", failing(Path.replace))
            try:
                lab.run(*small)
                break
            except KeyboardInterrupt:
                pass
        lab.run(*small)
        assert lab.tables() == new
        (kept,) = (lab.out / "previous").iterdir()
        assert lab.tables(kept) == old
        lab.run()
        shutil.rmtree(lab.out / "previous")
    assert steps > 10


def test_a_dead_worker_does_not_fail_the_trials_queued_behind_it(lab):
    lab.cue("die 2")
    outcome = lab.run("runs=1", "sweep.optimizer.tag=1..30", jobs=1)
    assert list(outcome.results.trials.query("status != 'ok'")["optimizer.tag"]) == [2]
    assert len(lab.started()) == 30


@pytest.mark.parametrize("cue", ["wait", pytest.param("freeze", marks=posix)])
def test_a_plugin_that_hangs_past_its_seconds_fails_alone(lab, cue):
    hurry = "from rbfbench.core import clock; clock._GRACE_SECONDS = 0.3"
    trials = lab.hang_first_tag(cue=cue, first=hurry)
    assert list(trials["status"]) == ["failed"] * 2 + ["ok"] * 4
    assert "budget.seconds" in trials["error"][0]


def test_so_does_a_placement_that_hangs(lab):
    stuck = lab.root / "stuck.py"
    stuck.write_text(
        "import time\nfrom rbfbench.plugins import placement\n"
        "@placement\ndef stuck(x): time.sleep(600)"
    )
    hurry = "from rbfbench.core import clock; clock._GRACE_SECONDS = 0.3"
    keys = [f"--set={key}" for key in ("placement=stuck", "budget.seconds=0.1", "sweep=null")]
    status, output = lab.finish(lab.command("--plugin", stuck, *keys, first=hurry))
    assert status == 1
    assert output.count("ran far past budget.seconds") >= 2
