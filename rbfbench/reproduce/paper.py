"""What a paper's folder says about it."""

from typing import Any

import yaml
from pydantic import Field

from rbfbench.core import shipped
from rbfbench.core.errors import InputError
from rbfbench.core.settings import Settings, suggest
from rbfbench.reproduce.checks import Check, Reason


class Paper(Settings):
    """The contents of paper.yaml."""

    title: str
    citation: str
    note: str = ""
    """What a reader must know before the scorecard, such as which problems are stand-ins."""
    quick: dict[str, list[str]] = Field(default_factory=dict)
    """For each study, by its label or config, the `KEY=VALUE` overrides of a quick run."""
    reasons: dict[str, Reason] = Field(default_factory=dict)
    """Why checks are missed or not judged. Checks refer to them by YAML's aliases."""
    data: dict[str, Any] = Field(default_factory=dict)
    """Published tables and other numbers that the paper's module reads."""
    checks: dict[str, Check] = Field(default_factory=dict)


def names() -> list[str]:
    return sorted(path.parent.name for path in shipped.PAPERS.glob("*/paper.yaml"))


def known(name: str) -> str:
    if name not in names():
        raise InputError(f"Unknown paper {name!r}; {suggest(name, names())}")
    return name


def read(name: str) -> Paper:
    text = (shipped.PAPERS / known(name) / "paper.yaml").read_text(encoding="utf-8")
    return Paper.model_validate(yaml.safe_load(text))
