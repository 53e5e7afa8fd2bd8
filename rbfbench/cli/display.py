"""What the user sees while a study trains: a bar on a terminal, and plain lines elsewhere."""

import time
from collections import Counter
from datetime import timedelta
from typing import Self

from rich.progress import (
    BarColumn,
    MofNCompleteColumn,
    Progress,
    SpinnerColumn,
    TextColumn,
    TimeElapsedColumn,
)

from rbfbench.cli import terminal
from rbfbench.core.progress import Stage
from rbfbench.core.wording import counted
from rbfbench.results.record import Row
from rbfbench.study import Observer, Plan

_LINE_SECONDS = 5.0  # between plain lines
_SAME_FAILURES = 3  # shown for one message
_DESCRIBED_DATA = 3


class Display(Observer):
    """Use it in a `with` block, around one study or several. A `brief` one omits the data notes."""

    def __init__(self, brief: bool = False) -> None:
        self._brief = brief
        self._bar: Progress | None = None
        self._failures: Counter[str] = Counter()
        self._told_compiling = False
        self._training = self._fresh = False

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        self._stop()
        if kind is KeyboardInterrupt:
            kept = f" Finished trials are kept: {same_command(self._fresh)} goes on from here."
            terminal.err.print("Interrupted." + kept * self._training, soft_wrap=True)

    def planned(self, plan: Plan) -> None:
        if not self._brief:
            describe_data(plan)
        terminal.say(describe_plan(plan), "bold")
        self._training, self._fresh = True, plan.fresh
        self._done, self._total = 0, plan.pending
        self._started = self._printed = time.monotonic()
        self._pace_from = (self._started, 0)
        self._compiled, self._left = False, ""
        if plan.pending and terminal.out.is_interactive:
            self._bar = Progress(
                SpinnerColumn(),
                BarColumn(),
                MofNCompleteColumn(),
                TimeElapsedColumn(),
                TextColumn("{task.description}"),
                console=terminal.out,
                transient=True,
                refresh_per_second=4,
            )
            self._task = self._bar.add_task("", total=plan.pending)
            self._bar.start()

    def compiling(self) -> None:
        self._compiled = True
        if not self._told_compiling:
            terminal.say("Compiling kernels for this machine; later runs skip this.", "dim")
        self._told_compiling = True

    def finished(self, label: str, row: Row) -> None:
        if row["status"] != "ok":
            self._show_failure(label, str(row["error"]))
        self._done += 1
        now = time.monotonic()
        if self._compiled and self._done == 1:  # that wait says nothing of the other trials
            self._pace_from = (now, 1)
        self._left = self._time_left(now)
        self._show()

    def working(self, stage: Stage) -> None:
        self._show(stage)

    def _show(self, stage: str = "") -> None:
        now, status = time.monotonic(), ", ".join(filter(None, [self._left, stage]))
        if self._bar is not None:
            self._bar.update(self._task, completed=self._done, description=status)
        elif now - self._printed >= _LINE_SECONDS and self._done < self._total:
            self._printed = now
            terminal.say(", ".join(filter(None, [f"{self._done}/{self._total} trials", status])))

    def trained(self) -> None:
        self._stop()
        if self._done:
            seconds = time.monotonic() - self._started
            terminal.say(f"Ran {counted(self._done, 'trial')} in {seconds:.1f} s.")

    def note(self, text: str) -> None:
        terminal.say(text)

    def _time_left(self, now: float) -> str:
        since, before = self._pace_from
        if self._done == before:
            return ""
        seconds = (now - since) / (self._done - before) * max(0, self._total - self._done)
        return f"about {timedelta(seconds=round(seconds))} left"

    def _show_failure(self, label: str, message: str) -> None:
        self._failures[message] += 1
        if self._failures[message] <= _SAME_FAILURES:
            terminal.error(f"{label}: {message}", heading="Failed")
        elif self._failures[message] == _SAME_FAILURES + 1:
            terminal.error("more trials in the same way; trials.csv will list them", "Failed")

    def _stop(self) -> None:
        if self._bar is not None:
            self._bar.stop()
        self._bar = None


def same_command(fresh: bool) -> str:
    return "the same command" + " without --fresh" * fresh


def describe_plan(plan: Plan) -> str:
    line = f"{plan.config.name}: {counted(plan.total, 'trial')}"
    if len(plan.combinations) > 1:
        line += f" in {counted(len(plan.combinations), 'combination')}"
    return f"{line}; {plan.reused:,} reused, {plan.pending:,} to train." if plan.reused else line


def describe_data(plan: Plan) -> None:
    """Print what was read, and the warnings about it, before training starts."""
    datasets = plan.datasets
    if len(datasets) <= _DESCRIBED_DATA:
        for note in dict.fromkeys(note for dataset in datasets for note in dataset.notes):
            terminal.say(note)
    for warning in dict.fromkeys(warning for dataset in datasets for warning in dataset.warnings):
        terminal.warn(warning)
