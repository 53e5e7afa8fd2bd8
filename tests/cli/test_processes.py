"""What only a real process shows: its imports, its terminal, Ctrl-C, and an unguarded script."""

import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import rbfbench

ENVIRONMENT = os.environ | {"PYTHONPATH": str(Path(rbfbench.__file__).parent.parent)}
ENDLESS = """\
import pathlib, time
from rbfbench.plugins import optimizer

@optimizer
def endless(problem):
    print("searching", flush=True)
    time.sleep(600)
"""
SCRIPT = """\
import sys, threading
import rbfbench

print("started")
if sys.argv[1] == "threads":  # as in a notebook
    threading.Thread(target=threading.Event().wait, daemon=True).start()
sizes = {"sweep.network.units": range(2, 4)}
study = rbfbench.run("tiny.yaml", "o", overrides=sizes, figures=False)
assert study.summary["network.units"].tolist() == [2, 3] and len(study.trials) == 4
assert study.model.predict([0.5]) == rbfbench.load("o").predict([0.5])
"""


def python(*arguments):
    done = subprocess.run(
        [sys.executable, *arguments], env=ENVIRONMENT, capture_output=True, text=True, timeout=300
    )
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize("command", ["--help", "validate vachkov_strategy3", "list", "schema"])
def test_light_commands_import_no_heavy_library(command):
    lines = python("-X", "importtime", "-m", "rbfbench", *command.split()).stderr.splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "typer" in imported
    assert not imported & {"numba", "pandas", "matplotlib", "scipy", "sklearn"}


@pytest.mark.parametrize("setting", ["plain", "threads"])
def test_run_from_a_script_without_a_main_guard(cli, setting):
    Path("script.py").write_text(SCRIPT)
    assert python("script.py", setting).stdout == "started\n"


def test_redirected_output_is_utf8_whatever_the_locale(cli):
    Path("named.yaml").write_text("{name: Ω°, dataset: sinc}", encoding="utf-8")
    command = [sys.executable, "-m", "rbfbench", "validate", "named.yaml", "--resolved"]
    output = subprocess.check_output(command, env=ENVIRONMENT | {"PYTHONIOENCODING": "cp1252"})
    assert "name: Ω°" in output.decode()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_a_terminal_shows_a_bar_and_ctrl_c_ends_a_long_trial(cli):
    Path("mine.py").write_text(ENDLESS)
    command = "-m rbfbench run tiny.yaml --plugin mine.py --set optimizer=endless"
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [sys.executable, *command.split()],
        env=ENVIRONMENT | {"TERM": "xterm"},
        stdout=theirs,
        stderr=theirs,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    os.close(theirs)
    shown = b""
    try:
        while not (b"searching" in shown and b"0/2" in shown):
            shown += os.read(ours, 4096)
        os.killpg(process.pid, signal.SIGINT)
        while b"Finished trials are kept" not in shown:
            shown += os.read(ours, 4096)
        assert process.wait(60) == 130
    finally:
        process.kill()
        os.close(ours)
    assert b"Traceback" not in shown
    assert b"\x1b[?25h" in shown  # the cursor is back
