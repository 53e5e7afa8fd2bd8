"""Callbacks for a study's progress."""

from rbfbench.core.progress import Stage
from rbfbench.results.record import Row
from rbfbench.study.plan import Plan


class Observer:
    """Override the methods that you need. All are called on the thread that runs the study.

    Workers start quickest while no other thread runs, so start a progress bar's in `planned`.
    """

    def planned(self, plan: Plan) -> None:
        """Training is about to begin."""

    def compiling(self) -> None:
        """Kernels are being compiled for this machine. It is called at most once in a study."""

    def working(self, stage: Stage) -> None:
        """A trial on this machine has begun another stage of `network.basis: auto`."""

    def finished(self, label: str, row: Row) -> None:
        """A trial has been trained and stored, or has failed: see `status` and `error`."""

    def trained(self) -> None:
        """No trial is left; the tables and figures come next."""

    def note(self, text: str) -> None:
        """Something else that the user should know."""
