"""manifest.json: what a folder holds and where it came from."""

from pathlib import Path
from typing import Any, Literal

import pydantic_core
from pydantic import BaseModel, Field

from rbfbench.core.errors import InputError
from rbfbench.core.files import write_atomic
from rbfbench.core.settings import Label
from rbfbench.results.gzip_json import DAMAGED

FORMAT = "rbfbench-results"
VERSION = 2
NAME = "manifest.json"


class DataInfo(BaseModel):
    name: str
    digest: str
    rows: int
    inputs: list[str]
    targets: list[str]
    classification: bool
    notes: list[str]
    warnings: list[str]


class PluginSource(BaseModel):
    """A plugin's file, kept as text for `pack` and never run from here."""

    name: str = Field(pattern=r"^([^./\\:][^/\\:]*/)*[^/\\:]+$")  # relative, and never upward
    text: str  # its bytes, as Latin-1
    marked: bool  # named by --plugin, as against imported by a file that was


class SavedTrial(BaseModel):
    """The trial that a model file came from, or whose settings a refit took, and why."""

    trial: str
    by: Literal[
        "validation_error",
        "extra_fits",
        "train_rows",
        "train_rmse",
        "train_accuracy",
        "train_average_precision",
    ]
    error: float | None  # the value that decided; None if the extra fits all failed


class CombinationInfo(BaseModel):
    labels: dict[str, Label]  # its value on each axis
    settings: dict[str, Any]  # by dotted name, without the manifest's shared ones
    data: int  # position in the manifest's data
    unused: list[str] = []  # the axes whose value it was not trained with
    sample: str = ""  # the file in data/ with the rows that its best run saw
    model_file: str | None = None  # relative to the folder; None when no run made a model
    choice: SavedTrial | None = None  # not in version 1


class Refit(BaseModel):
    """The trial on all rows that made model.json."""

    combination: int
    trial: str
    error: str | None = None


class Manifest(BaseModel):
    format: Literal["rbfbench-results"] = "rbfbench-results"
    version: int = VERSION
    complete: bool = False  # until the tables and models have all been written
    fingerprint: str = ""  # of the config and its trials; empty before the first tables
    written: str = ""
    name: str = ""
    config: str = ""  # config.yaml as it was written, since users edit that file
    command: list[str] = []
    packages: dict[str, str] = {}
    cpu: str = ""
    code: str = ""  # digest of the training code
    plugins: dict[str, str] = {}  # digest of the source, by name
    plugin_sources: str = ""  # the file in data/ with their text; not in version 1
    report: dict[str, Any] = {}  # the config's options for tables and figures
    axes: list[str] = []
    data: list[DataInfo] = []
    settings: dict[str, Any] = {}  # those that all combinations share
    combinations: list[CombinationInfo] = []
    choice: SavedTrial | None = None  # for model.json; not in version 1
    refit: Refit | None = None

    def write(self, directory: Path) -> None:
        write_atomic(directory / NAME, self.model_dump_json(indent=1) + "\n", sync=True)

    @classmethod
    def read(cls, directory: Path) -> "Manifest | None":
        """None unless the folder has a manifest that rbfbench wrote."""
        path = directory / NAME
        if not path.is_file() or FORMAT.encode() not in (content := path.read_bytes())[:100]:
            return None
        try:
            stored = pydantic_core.from_json(content)
            if stored["version"] <= VERSION:
                return cls.model_validate(stored)
        except DAMAGED as error:
            raise InputError(
                f"{path} is damaged. Delete it and run the study again; its trials are reused."
            ) from error
        raise InputError(
            f"{directory} has results in format {stored['version']}, and this rbfbench reads up "
            f"to {VERSION}. Upgrade rbfbench."
        )
