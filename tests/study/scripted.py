"""A plugin whose trials misbehave on cue. The cues are files, so they change no trial's key."""

import ctypes
import os
import signal
import time
from pathlib import Path

from rbfbench.core import clock, cores
from rbfbench.plugins import optimizer


@optimizer
def scripted(problem, cues: str, tag: int = 0):
    def cued(action):
        return Path(cues, f"{action} {tag}").exists()

    threads = cores.threads_for(1000, 1e12)
    Path(cues, f"started {tag} {os.getpid()} {threads} {time.time_ns()}").touch()
    if cued("compile"):
        for listener in clock.on_compile:
            listener()
    if cued("raise"):
        raise RuntimeError("on cue")
    if cued("die"):
        os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))
    if cued("freeze"):
        ctypes.PyDLL(None).sleep(600)  # compiled code that keeps the GIL
    while cued("wait"):
        time.sleep(0.02)
    for _ in range(3):
        problem.cost(problem.rng.uniform(problem.low, problem.high, (10, len(problem.low))))
