"""What every benchmark reports, and how it times."""

import math
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

NO_LIBRARY = "no library; our NumPy version"  # the peer of a method that no package offers


@dataclass(frozen=True)
class Row:
    """Our figure beside a real peer's for the same work, from the same run. Lower is better."""

    work: str
    ours: float
    peer: str
    theirs: float
    unit: str = "s"
    must_reach: float | None = None  # the least acceptable `ratio`
    note: str = ""

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours if self.ours else math.inf

    def cells(self) -> list[str]:
        least = self.must_reach
        target = "" if least is None else f"{least:.3g}: {_verdict(self.ratio >= least)}"
        ours, theirs, ratio = map(_figure, (self.ours, self.theirs, self.ratio))
        return [self.work, f"{ours} {self.unit}", self.peer, theirs, ratio, target, self.note]


@dataclass(frozen=True)
class Solo:
    """A figure of ours that has no peer, and so no ratio. Lower is better."""

    work: str
    ours: float
    unit: str = "s"
    at_most: float | None = None
    note: str = ""

    def cells(self) -> list[str]:
        most = self.at_most
        target = "" if most is None else f"at most {_figure(most)}: {_verdict(self.ours <= most)}"
        return [
            self.work,
            f"{_figure(self.ours)} {self.unit}",
            "no peer",
            "",
            "",
            target,
            self.note,
        ]


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 1000 else f"{value:.3g}"


def _verdict(met: bool) -> str:
    return "met" if met else "MISSED"


def timed(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of `repeats` calls. Warm up first, so that nothing compiles."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def peak_megabytes(code: str) -> float:
    """The peak resident memory of a new Python process that runs `code` (Linux only)."""
    report = "print(open('/proc/self/status').read().split('VmHWM:')[1].split()[0])"
    command = [sys.executable, "-c", f"{code}\n{report}"]
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    return int(output.split()[-1]) / 1024


def side_by_side(work: str, ours: Callable, peers: dict[str, Callable]) -> Row:
    """Ours against the fastest of the peers, each warmed up, with the memory that each added."""
    seconds, megabytes = _cost_of(ours)
    costs = {peer: _cost_of(run) for peer, run in peers.items()}
    peer = min(costs, key=costs.__getitem__)
    note = f"peak memory +{megabytes:.0f} MB against +{costs[peer][1]:.0f} MB"
    return Row(work, seconds, peer, costs[peer][0], must_reach=1, note=note)


def _cost_of(work: Callable) -> tuple[float, float]:
    Path("/proc/self/clear_refs").write_text("5")  # Linux: forget the peak so far
    before, first = _peak(), timed(work)
    return timed(work, repeats=max(1, min(20, int(1 / first)))), max(0, _peak() - before)


def _peak() -> float:
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


def generated(rows: int, inputs: int) -> tuple[np.ndarray, np.ndarray]:
    """Scattered points of the unit cube, and a smooth function of them drawn from a seed."""
    rng = np.random.default_rng([rows, inputs])
    x = rng.random((rows, inputs))
    waves = np.sin(x @ rng.normal(0, 4 / np.sqrt(inputs), (inputs, 3)))
    return x, 0.15 * waves.sum(axis=1, keepdims=True)
