"""A paper's published numbers and claims, as data, and the verdict that a measurement earns."""

import math
from dataclasses import dataclass
from typing import Literal, Self

from pydantic import Field, model_validator

from rbfbench.core.settings import Settings
from rbfbench.reproduce.measurement import Measurement

Kind = Literal["paper", "target", "construction"]
Verdict = Literal[
    "reproduced",
    "beaten",
    "claim holds",
    "met",
    "cannot tell",
    "not reproduced",
    "not comparable",
    "skipped",
]
SUCCESSES: tuple[Verdict, ...] = ("reproduced", "beaten", "claim holds", "met")

_AGREE, _DIFFER = 2, 3  # standard errors between two means


class Reason(Settings):
    """Why a check is missed or not judged. A scorecard gives each reason once."""

    cause: str
    """A short clause that can follow "because"."""
    evidence: str
    """What we know, in full sentences."""


_UNDECIDED = Reason(
    cause="some results lie too near their limits",
    evidence=(
        f"The interval spans the limit, or two means lie {_AGREE} to {_DIFFER} standard errors "
        "apart, or there are too few runs to compare them."
    ),
)
_CLOSE = Reason(
    cause="some means differ slightly, for no reason that we know",
    evidence=(
        f"The two means lie over {_DIFFER} standard errors apart, but our interval comes within "
        "one published s.d."
    ),
)
_UNMEASURED = Reason(cause="some runs gave no value", evidence="The run gave no value.")
_UNEXPECTED = Reason(
    cause="some checks failed unexpectedly", evidence="This miss is not one that we know of."
)


class KnownMiss(Settings):
    """A miss that we have looked into. It stays visible, and must stay what it was."""

    reason: Reason
    """Why we think that the paper's result is out of reach."""
    recorded: float
    """Our own value."""
    tolerance: float = Field(ge=0)
    """How far a run's interval may lie from the recorded value."""


class Check(Settings):
    """A number, with `tolerance`, `sd` or `not_comparable`; or a claim, with a limit."""

    what: str
    """What is measured."""
    topic: str
    """What the scorecard's opening sentences call this check and its like, as a noun phrase."""
    kind: Kind = "paper"
    """The paper's own result, a target of ours, or something that holds by construction."""
    published: float | str | None = None
    """The paper's number, or the claim in a few words."""
    tolerance: float | None = Field(default=None, ge=0)
    """The number is reproduced within this distance."""
    better: Literal["lower", "higher"] | None = None
    """Beyond the tolerance on this side, the number is beaten."""
    sd: float | None = Field(default=None, gt=0)
    """The number is a mean, of trials with this standard deviation."""
    trials: int | None = Field(default=None, ge=2)
    """The number of trials behind that mean."""
    at_most: float | None = None
    """The claim holds up to this value."""
    at_least: float | None = None
    """The claim holds from this value."""
    not_comparable: Reason | None = None
    """Why our value can only be shown beside the paper's."""
    known_miss: KnownMiss | None = None
    skip: Reason | None = None
    """Why this is not measured."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        claim = self.at_most is not None or self.at_least is not None
        number = (self.tolerance is not None) + (self.sd is not None)
        if claim + number + (self.not_comparable is not None) != 1:
            raise ValueError("give one of: tolerance; sd; at_most or at_least; not_comparable")
        if number and not isinstance(self.published, float):
            raise ValueError("a tolerance or an sd needs a published number")
        if (self.sd is None) != (self.trials is None):
            raise ValueError("give sd and trials together")
        return self

    @property
    def rule(self) -> str:
        limits = {"±": self.tolerance, "s.d.": self.sd, "≥": self.at_least, "≤": self.at_most}
        return ", ".join(f"{sign} {limit:g}" for sign, limit in limits.items() if limit is not None)

    def around(self, distance: float) -> tuple[float, float]:
        """The range within this distance of the published number."""
        assert isinstance(self.published, float)
        return self.published - distance, self.published + distance

    def standard_errors(self, ours: Measurement) -> float:
        """How far our mean lies above the published one, in standard errors of the difference."""
        assert isinstance(self.published, float) and self.sd and self.trials
        own = ours.error if ours.runs > 1 else self.sd
        error = math.hypot(own, self.sd / math.sqrt(self.trials))
        return (ours.value - self.published) / error


@dataclass(frozen=True)
class Score:
    """A row of the scorecard.

    Attributes
    ----------
    low, high : float or None
        The interval of `ours`, if there were several runs.
    standard_errors, within_sd : float, bool or None
        For a published mean: how far ours lies above it, and whether that is within one s.d.
    expected : bool
        False for a miss that makes the command fail.
    """

    check: str
    kind: Kind
    topic: str
    what: str
    published: float | str | None
    ours: float | None
    low: float | None
    high: float | None
    runs: int | None
    tolerance: str
    standard_errors: float | None
    within_sd: bool | None
    verdict: Verdict
    reason: Reason | None
    expected: bool


def judge(name: str, check: Check, ours: Measurement | None) -> Score:
    """`ours` is None if the run never measured it."""
    if ours is not None and not math.isfinite(ours.value + ours.low + ours.high):
        ours = None
    verdict, reason, expected = _outcome(check, ours)
    spans = ours if ours and ours.runs > 1 else None
    apart = within_sd = None
    if ours and check.sd:
        apart = check.standard_errors(ours)
        within_sd = Measurement.exact(ours.value).within(*check.around(check.sd))
    return Score(
        check=name,
        kind=check.kind,
        topic=check.topic,
        what=check.what,
        published=check.published,
        ours=ours.value if ours else None,
        low=spans.low if spans else None,
        high=spans.high if spans else None,
        runs=ours.runs if ours else None,
        tolerance=check.rule,
        standard_errors=apart,
        within_sd=within_sd,
        verdict=verdict,
        reason=reason,
        expected=expected,
    )


def _outcome(check: Check, ours: Measurement | None) -> tuple[Verdict, Reason | None, bool]:
    """The verdict, its reason, and whether it lets the command succeed."""
    if check.skip is not None:
        return "skipped", check.skip, True
    if ours is None:
        return "not reproduced", _UNMEASURED, False
    if check.not_comparable is not None:
        return "not comparable", check.not_comparable, True
    verdict = _against_mean(check, ours) if check.sd else _against_limits(check, ours)
    if verdict in SUCCESSES:
        return verdict if check.kind == "paper" else "met", None, True
    if verdict == "cannot tell":
        return verdict, _UNDECIDED, True
    miss = check.known_miss
    if miss and ours.overlaps(miss.recorded - miss.tolerance, miss.recorded + miss.tolerance):
        return verdict, miss.reason, True
    if check.sd and ours.overlaps(*check.around(check.sd)):
        return verdict, _CLOSE, True
    if miss:
        moved = f"A known miss is no longer at our recorded {miss.recorded:g} ± {miss.tolerance:g}."
        return verdict, Reason(cause=_UNEXPECTED.cause, evidence=moved), False
    return verdict, _UNEXPECTED, False


def _against_mean(check: Check, ours: Measurement) -> Verdict:
    apart = abs(check.standard_errors(ours))
    if apart > _DIFFER:
        return "not reproduced"
    # The mean of a few runs agrees with almost anything.
    enough = ours.runs >= (check.trials or 0)
    return "reproduced" if apart <= _AGREE and enough else "cannot tell"


def _against_limits(check: Check, ours: Measurement) -> Verdict:
    low = -math.inf if check.at_least is None else check.at_least
    high = math.inf if check.at_most is None else check.at_most
    success: Verdict = "claim holds"
    if check.tolerance is not None:
        low, high = check.around(check.tolerance)
        success = "reproduced" if ours.overlaps(low, high) else "beaten"
        low = -math.inf if check.better == "lower" else low
        high = math.inf if check.better == "higher" else high
    if ours.within(low, high):
        return success
    return "cannot tell" if ours.overlaps(low, high) else "not reproduced"
