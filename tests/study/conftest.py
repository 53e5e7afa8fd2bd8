import contextlib
import json
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest

from rbfbench import config, plugins
from rbfbench.results import Results
from rbfbench.study import Observer, Options, run_study

PATIENCE = 240  # seconds; a loaded machine with a cold kernel cache needs many

# Commands are forked from a process that has done their imports, which take seconds.
SERVER = None if sys.platform == "win32" else multiprocessing.get_context("forkserver")
if SERVER:
    SERVER.set_forkserver_preload(["pytest", "rbfbench.cli", "rbfbench.report", "rbfbench.study"])
DETACH = """
import os, signal, sys
os.setsid()
signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job inherits "ignore"
for stream in (1, 2):
    os.dup2(output.fileno(), stream)
sys.stdout, sys.stderr = open(1, "w"), open(2, "w", buffering=1)
"""
COMMAND = """
import functools, sys
from rbfbench import cli, study
study.Options = functools.partial(study.Options, figures=False)
{first}
sys.argv = {arguments!r}
cli.main()
"""


class Command:
    """`rbfbench` in a process group of its own, with what the tests use of `Popen`."""

    def __init__(self, program):
        ours, output = SERVER.Pipe(duplex=False)
        self.process = SERVER.Process(target=exec, args=(DETACH + program, {"output": output}))
        with ours, output:
            self.process.start()
            self.stdout = os.fdopen(os.dup(ours.fileno()))
        self.pid, self.kill, self.returncode = self.process.pid, self.process.kill, None

    def wait(self, timeout=None):
        self.process.join(timeout)
        self.returncode = self.process.exitcode
        return self.returncode

    def poll(self):
        return self.wait(0)

    def communicate(self, timeout):
        assert self.wait(timeout) is not None, "the command did not end"
        return self.stdout.read(), None


class Listener(Observer):
    def __init__(self):
        self.events = []

    def planned(self, plan):
        self.events.append(("planned", plan.total, plan.reused))

    def compiling(self):
        self.events.append(("compiling",))

    def finished(self, label, row):
        self.events.append((row["status"], label, row["error"]))


class Lab:
    """A study of six trials of the `scripted` plugin, tags 1 to 3 and two runs of each."""

    def __init__(self, root):
        self.root, self.out, self.cues = root, root / "out", root / "cues"
        self.cues.mkdir()
        self.plugin = Path(shutil.copy(Path(__file__).with_name("scripted.py"), root))
        self.data = root / "data.csv"
        self.data.write_text("x,y\n" + "".join(f"{i / 7},{i * i % 11 / 3}\n" for i in range(40)))
        self.config = root / "study.yaml"
        settings = {
            "dataset": {"path": "data.csv", "test": 0},
            "network": {"units": 3},
            "optimizer": {"name": "scripted", "cues": str(self.cues)},
            "runs": 2,
            "sweep": {"optimizer.tag": [1, 2, 3]},
        }
        self.config.write_text(json.dumps(settings))
        self.processes = []

    def load(self, *overrides):
        plugins.load([self.plugin])
        return config.load(self.config, overrides=overrides)

    def run(self, *overrides, out=None, **options):
        self.heard = Listener()
        options = Options(**{"jobs": 2, "figures": False, "plugins": (self.plugin,), **options})
        return run_study(self.load(*overrides), out or self.out, options, self.heard)

    def spawn(self, *arguments):
        """Python with these arguments, in a process group of its own, as a shell would start it."""
        process = subprocess.Popen(
            [sys.executable, *map(str, arguments)],
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            start_new_session=True,
        )
        self.processes.append(process)
        return process

    def command(self, *arguments, first=""):
        """`rbfbench run`, after the Python statements `first`. It draws no figures."""
        common = [self.config, "--out", self.out, "--plugin", self.plugin]
        words = ["rbfbench", "run", *map(str, [*common, *arguments])]
        program = COMMAND.format(first=first, arguments=words)
        if SERVER is None:
            return self.spawn("-c", program)
        self.processes.append(Command(program))
        return self.processes[-1]

    def finish(self, process):
        output = process.communicate(timeout=PATIENCE)[0]
        return process.returncode, output

    def cue(self, name):
        (self.cues / name).touch()

    def clear_cues(self):
        for path in self.cues.iterdir():
            path.unlink()

    def started(self, tag="*"):
        """The process id and thread count of each trial that has begun."""
        names = [path.name.split() for path in self.cues.glob(f"started {tag} *")]
        return [(int(name[2]), int(name[3])) for name in names]

    def stored(self):
        return sorted(self.out.glob("trials/*.json.gz"))

    def wait_for(self, condition):
        deadline = time.monotonic() + PATIENCE
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            for process in self.processes:
                assert process.returncode is not None or not process.poll(), process.stdout.read()
            time.sleep(0.02)

    def hold_at_last_tag(self, *arguments, cue="wait"):
        """A running command that has stored four trials and is inside the other two."""
        self.cue(f"{cue} 3")
        process = self.command("--jobs", 2, *arguments)
        self.wait_for(lambda: len(self.started(3)) == 2 and len(self.stored()) == 4)
        return process

    def hang_first_tag(self, *arguments, cue="wait", first=""):
        """The trials of a command in which tag 1 outlasts its seconds, and the others cannot."""
        self.cue(f"{cue} 1")
        methods = {
            f"tag{tag}": {"optimizer.tag": tag, "budget.seconds": seconds}
            for tag, seconds in {1: 0.1, 2: PATIENCE, 3: PATIENCE}.items()
        }
        settings = ["--set", "sweep=null", "--set", f"methods={json.dumps(methods)}"]
        status, output = self.finish(self.command(*settings, *arguments, first=first))
        assert status == 1, output
        return Results.open(self.out).trials

    def tables(self, out=None):
        """Everything that a seed fixes."""
        out = out or self.out
        frames = [pd.read_csv(out / name, dtype=str) for name in ("trials.csv", "summary.csv")]
        texts = [frame.filter(regex="^(?!seconds)").to_csv() for frame in frames]
        models = [path.read_text() for path in sorted(out.glob("model*/*.json"))]
        return texts + [re.sub(r'"(date|checksum)": ?"[-\w]+"', "", model) for model in models]

    def undisturbed(self):
        self.clear_cues()
        self.run(out=self.root / "undisturbed", jobs=1)
        return self.tables(self.root / "undisturbed")

    def snapshot(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    @staticmethod
    def is_gone(pid):
        with contextlib.suppress(psutil.NoSuchProcess):
            return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
        return True


@pytest.fixture
def lab(tmp_path):
    lab = Lab(tmp_path)
    yield lab
    for process in lab.processes:
        process.kill()
        process.wait()
        process.stdout.close()
