import multiprocessing
import os
import sys

from rbfbench.study import workers


def test_trials_run_without_a_console(lab, monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)  # as under pythonw
    assert lab.run().failed == 0


def test_more_pipes_than_windows_can_wait_on_at_once():
    pairs = [multiprocessing.Pipe() for _ in range(130)]
    for index in (3, 129):
        pairs[index][1].send(None)
    assert workers._readable([ours for ours, _ in pairs]) == [pairs[3][0], pairs[129][0]]


def test_a_spawned_worker_inherits_one_blas_thread_and_the_parent_keeps_its_own(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "7")
    monkeypatch.delenv("VECLIB_MAXIMUM_THREADS", raising=False)
    with workers._spawning():
        assert os.environ["VECLIB_MAXIMUM_THREADS"] == os.environ["OMP_NUM_THREADS"] == "1"
    assert os.environ["OMP_NUM_THREADS"] == "7"
    assert "VECLIB_MAXIMUM_THREADS" not in os.environ
