"""A real Dask scheduler and two worker processes, all on loopback.

Dask stays out of this process, where its threads would make later tests spawn their workers.
"""

import json
import socket
import sys

import pytest

from rbfbench.results import Results

pytestmark = pytest.mark.skipif(
    sys.platform == "win32", reason="a worker's process id is hidden behind Python's launcher"
)


class Cluster:
    def __init__(self, lab):
        self.lab = lab
        listing = lab.root / "scheduler.json"
        local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        self.local = local
        self.scheduler = lab.spawn(
            "-m", "distributed.cli.dask_scheduler", "--port", 0, "--scheduler-file", listing, *local
        )
        lab.wait_for(lambda: listing.exists() and listing.read_text().endswith("}"))
        self.address = json.loads(listing.read_text())["address"]

    def add_worker(self):
        options = ["--nthreads", 1, "--no-nanny", "--local-directory", self.lab.root / "scratch"]
        module = ["-m", "distributed.cli.dask_worker"]
        return self.lab.spawn(*module, self.address, *options, *self.local)


@pytest.fixture
def cluster(lab):
    return Cluster(lab)


def test_late_and_killed_workers_need_no_files_and_give_the_local_numbers(lab, cluster):
    lab.cue("wait 3")
    process = lab.command("--scheduler", cluster.address)
    assert any("Waiting for a worker" in line for line in process.stdout)
    hidden = {path: path.read_bytes() for path in (lab.data, lab.plugin)}
    for path in hidden:
        path.unlink()
    workers = {worker.pid: worker for worker in (cluster.add_worker(), cluster.add_worker())}
    lab.wait_for(lambda: lab.started(3))
    victim = workers.pop(lab.started(3)[0][0])
    victim.kill()
    victim.wait()
    (lab.cues / "wait 3").unlink()
    status, output = lab.finish(process)
    assert status == 0, output
    assert len(lab.started(3)) == 3
    assert set(workers) <= {pid for pid, _ in lab.started(3)}
    for path, content in hidden.items():
        path.write_bytes(content)
    assert lab.tables() == lab.undisturbed()


def test_other_code_then_a_raising_trial_then_a_lost_scheduler(lab, cluster):
    """One test, since a cluster takes seconds to start."""
    cluster.add_worker()
    change = "from rbfbench.study import identity; identity.source_digest = lambda: 'other'"
    status, output = lab.finish(lab.command("--scheduler", cluster.address, first=change))
    assert status == 1
    assert "other training code" in " ".join(output.split())
    assert not lab.started()

    lab.cue("raise 1")
    assert lab.finish(lab.command("--scheduler", cluster.address))[0] == 1
    errors = Results.open(lab.out).trials["error"]
    assert list(errors.str.contains("on cue", na=False)) == [True] * 2 + [False] * 4

    lab.clear_cues()
    lab.cue("wait 1")
    process = lab.command("--scheduler", cluster.address)
    lab.wait_for(lab.started)
    cluster.scheduler.kill()
    cluster.scheduler.wait()
    status, output = lab.finish(process)
    assert status == 2
    assert cluster.address in output
    assert "Traceback" not in output, output
    assert len(lab.stored()) == 4


def test_an_unreachable_scheduler_is_named(lab):
    hurry = "from rbfbench.study import cluster; cluster._CONNECT_SECONDS = 0.3"
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unused.getsockname()[1]}"
        status, output = lab.finish(lab.command("--scheduler", address, first=hurry))
    assert status == 2
    assert address in output
    assert "Traceback" not in output


def test_a_hanging_plugin_fails_alone(lab, cluster):
    cluster.add_worker()
    trials = lab.hang_first_tag("--scheduler", cluster.address, "--set", "runs=1")
    assert list(trials["status"]) == ["failed", "ok", "ok"]


def test_trials_blamed_for_another_one_s_crash_are_tried_again(lab, monkeypatch):
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__ALLOWED_FAILURES", "0")
    monkeypatch.setenv("DASK_DISTRIBUTED__SCHEDULER__WORKER_SATURATION", "inf")
    cluster = Cluster(lab)
    worker = cluster.add_worker()
    lab.cue("die 1")
    process = lab.command("--scheduler", cluster.address, "--set", "runs=1")
    for _ in range(2):  # beside the others, and then alone
        worker.wait(240)
        worker = cluster.add_worker()
    assert lab.finish(process)[0] == 1
    assert list(Results.open(lab.out).trials["status"]) == ["failed", "ok", "ok"]
