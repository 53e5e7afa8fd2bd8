"""A paper's published numbers and claims, as data, and the verdict that a measurement earns."""

import math
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from rbfbench.core.settings import Settings

Verdict = Literal[
    "reproduced", "beaten", "claim holds", "not reproduced", "not comparable", "skipped"
]


class KnownMiss(Settings):
    """A miss that we have looked into. It stays visible, and must stay what it was."""

    evidence: str
    """Why we think that the paper's result is out of reach."""
    recorded: float
    """Our own value."""
    tolerance: float = Field(ge=0)
    """How far a run may lie from the recorded value."""


class Check(Settings):
    """A number, with `tolerance` or `not_comparable`; or a claim, with `at_most` or `at_least`."""

    what: str
    """What is measured."""
    published: float | str | None = None
    """The paper's number, or the claim in a few words."""
    tolerance: float | None = Field(default=None, ge=0)
    """The number is reproduced within this distance."""
    better: Literal["lower", "higher"] | None = None
    """Beyond the tolerance on this side, the number is beaten."""
    at_most: float | None = None
    """The claim holds up to this value."""
    at_least: float | None = None
    """The claim holds from this value."""
    not_comparable: str | None = None
    """Why the two numbers can only be shown side by side."""
    known_miss: KnownMiss | None = None
    skip: str | None = None
    """Why this is not judged; mostly for use under `quick`."""
    quick: dict[str, Any] = Field(default_factory=dict)
    """The keys that differ in a quick run."""

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        claim = self.at_most is not None or self.at_least is not None
        if claim + (self.tolerance is not None) + (self.not_comparable is not None) != 1:
            raise ValueError("give one of: tolerance; at_most or at_least; not_comparable")
        if self.tolerance is not None and not isinstance(self.published, float):
            raise ValueError("a tolerance needs a published number")
        return self

    def when_quick(self) -> "Check":
        return Check.model_validate({**self.model_dump(exclude={"quick"}), **self.quick})

    @property
    def rule(self) -> str:
        limits = {"±": self.tolerance, "≥": self.at_least, "≤": self.at_most}
        return ", ".join(f"{sign} {limit:g}" for sign, limit in limits.items() if limit is not None)


@dataclass(frozen=True)
class Score:
    """A row of the scorecard."""

    check: str
    what: str
    published: float | str | None
    ours: float | None
    tolerance: str
    verdict: Verdict
    reason: str
    expected: bool  # false for a miss that was not declared, which makes the command fail

    @property
    def known_miss(self) -> bool:
        return self.expected and self.verdict == "not reproduced"


def judge(name: str, check: Check, ours: float | None) -> Score:
    """`ours` is None if the run never measured it."""
    if ours is not None and not math.isfinite(ours):
        ours = None
    verdict, reason = _verdict(check, ours)
    expected = verdict != "not reproduced"
    if not expected and ours is not None and (miss := check.known_miss):
        expected = abs(ours - miss.recorded) <= miss.tolerance
        state = "Known miss, at" if expected else "Known miss, but no longer at"
        reason = f"{state} our recorded {miss.recorded:g} ± {miss.tolerance:g}. {miss.evidence}"
    return Score(name, check.what, check.published, ours, check.rule, verdict, reason, expected)


def _verdict(check: Check, ours: float | None) -> tuple[Verdict, str]:
    if check.skip is not None:
        return "skipped", check.skip
    if ours is None:
        return "not reproduced", "The run gave no value."
    if check.not_comparable is not None:
        return "not comparable", check.not_comparable
    if check.tolerance is not None and isinstance(check.published, float):
        gap = ours - check.published
        if abs(gap) <= check.tolerance:
            return "reproduced", f"Differs by {abs(gap):.2g}, within the tolerance."
        side = "lower" if gap < 0 else "higher"
        reason = f"{side.capitalize()} by {abs(gap):.2g}, beyond the tolerance."
        return "beaten" if side == check.better else "not reproduced", reason
    if check.at_most is not None and ours > check.at_most:
        return "not reproduced", f"Above {check.at_most:g}."
    if check.at_least is not None and ours < check.at_least:
        return "not reproduced", f"Below {check.at_least:g}."
    return "claim holds", f"{ours:.4g} is {check.rule}."
