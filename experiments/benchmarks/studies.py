"""What a study costs besides training: 10,000 tiny trials, run and then resumed."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from experiments.benchmarks.harness import Solo, peak_megabytes
from rbfbench.core import cores
from rbfbench.results import Results
from rbfbench.results.folder import stored_row

TRIALS = 10_000
LIMIT_MS = 2.0


def study(trials: int, jobs: int, out: Path, combinations: int = 10) -> tuple[float, float]:
    """The wall time and peak memory of a new process that runs the study."""
    pulls = [1 + step / 10_000 for step in range(combinations // 10)]
    settings = {
        "dataset": {"name": "sinc", "points": 20, "test": 0.2},
        "optimizer": {"name": "pso", "particles": 4, "iterations": 2},
        "runs": trials // combinations,
        "sweep": {"network.units": "1..10", "optimizer.c1": pulls},
    }
    started = time.perf_counter()
    megabytes = peak_megabytes(
        "import pathlib; from rbfbench import config, study\n"
        f"options = study.Options(jobs={jobs}, figures=False)\n"
        f"study.run_study(config.load({settings}), pathlib.Path({str(out)!r}), options)"
    )
    return time.perf_counter() - started, megabytes


def measure() -> Iterator[Solo]:
    with tempfile.TemporaryDirectory() as scratch:
        study(10, 1, Path(scratch, "warm"))
        start_up, least_memory = study(10, 1, Path(scratch, "few"))
        for combinations, jobs in itertools.product((TRIALS, 10), sorted({1, cores.available()})):
            out = Path(scratch, f"{combinations}-{jobs}")
            wall, memory = study(TRIALS, jobs, out, combinations)
            fits = [stored_row(path)["seconds"] for path in out.glob("validation/*")]
            training = (Results.open(out).trials["seconds"].sum() + sum(fits)) / jobs
            yield Solo(
                f"{TRIALS:,} tiny trials in {combinations:,} combinations, --jobs {jobs}: "
                "wall time a trial outside training",
                (wall - start_up - training) / TRIALS * 1000,
                "ms",
                LIMIT_MS,
                note=f"{wall:.3g} s in all, with {len(fits):,} extra fits to choose the model",
            )
        again = study(TRIALS, jobs, out)[0]
        yield Solo(
            "the same study again, all reused", again, note=f"the first run took {wall:.3g} s"
        )
        note = f"{least_memory:.0f} MB for 10 trials"
        yield Solo("its main process's peak memory", memory, "MB", note=note)
