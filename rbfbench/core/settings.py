"""The base of every settings class, and the registry that finds a method by its name."""

import difflib
import pkgutil
from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, ClassVar, Generic, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Strict, model_validator

from rbfbench.core.errors import InputError


class Settings(BaseModel):
    """Validated settings. The docstring under a field is its only documentation."""

    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False, defer_build=True)


def _ordered(pair: tuple[float, float]) -> tuple[float, float]:
    if pair[0] > pair[1]:
        raise ValueError(f"low ({pair[0]:g}) is above high ({pair[1]:g}); write [low, high]")
    return pair


Label = str | bool | int | float  # a value on an axis of a study
Range = Annotated[tuple[float, float], Strict(False), AfterValidator(_ordered)]


def did_you_mean(word: object, choices: Iterable[str]) -> str | None:
    """A question that offers the nearest valid name, if one is near."""
    folded = {name.casefold(): name for name in choices}
    nearest = difflib.get_close_matches(str(word).casefold(), folded, n=1)
    return f"did you mean '{folded[nearest[0]]}'?" if nearest else None


def suggest(word: object, choices: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest valid one, or else all of them."""
    if not (names := list(choices)):
        return "there are none"
    return did_you_mean(word, names) or f"choose from {', '.join(names)}"


class Method(Settings):
    """A placement or an optimizer. A subclass narrows `name` to its own Literal."""

    is_plugin: ClassVar[bool] = False

    name: str


class PublishedMethod(Method):
    """A method whose paper's settings differ from our defaults."""

    paper: ClassVar[dict[str, Any]]

    preset: Literal["paper"] | None = None
    """`paper` makes the published settings the defaults. Keys that you give override them."""

    @model_validator(mode="before")
    @classmethod
    def _apply_preset(cls, given: Any) -> Any:
        wanted = isinstance(given, dict) and given.get("preset") == "paper"
        return {**cls.paper, **given} if wanted else given


M = TypeVar("M", bound=Method)


class Registry(Generic[M]):
    """Methods by name. An entry is a class, or its `module:Class` to import on first use.

    Installed packages add theirs through the entry point group `rbfbench.<kind>s`.
    """

    def __init__(self, kind: str, built_in: dict[str, str], hint: str = "") -> None:
        self.kind = kind
        self.built_in = built_in
        self.hint = hint  # ends the message about an unknown name

    @cached_property
    def entries(self) -> dict[str, str | type[M]]:
        from importlib.metadata import entry_points

        installed = entry_points(group=f"rbfbench.{self.kind}s")
        others = {point.name: point.value for point in installed if point.name not in self.built_in}
        return {**self.built_in, **others}

    def __getitem__(self, name: object) -> type[M]:
        if not isinstance(name, str) or not (name in self.built_in or name in self.entries):
            remedy = suggest(name, self.entries)
            raise ValueError(f"unknown {self.kind} {name!r}; {remedy}{self.hint}")
        entry = self.built_in.get(name) or self.entries[name]
        if not isinstance(entry, str):
            return entry
        try:
            method: type[M] = pkgutil.resolve_name(entry)
            if method.model_fields["name"].default != name:
                raise AttributeError("it has another name")
        except (ImportError, AttributeError) as error:
            raise InputError(f"{entry} cannot serve as the {self.kind} {name}: {error}") from error
        return method

    def parse(self, value: Any) -> Any:
        """The method described by `{name: ..., settings}`, or by its name alone."""
        if isinstance(value, str):
            value = {"name": value}
        if not isinstance(value, dict):
            return value
        if "name" not in value:
            raise ValueError(f"the {self.kind} needs a name; choose from {', '.join(self.entries)}")
        return self[value["name"]].model_validate(value)
