"""The `dataset` keys of a config."""

import codecs
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from rbfbench.core.errors import InputError
from rbfbench.core.settings import Settings, suggest
from rbfbench.data.builtin.catalog import BUILT_IN, Scale
from rbfbench.model.lags import MAX_LAG

MAX_ROWS = 20_000_000
_MAX_SKIPPED = 10_000
Column = str | int  # a name, or a number from 1
Fill = Literal["median", "down", "ignore"]
Power = Literal["none", "auto", "log", "sqrt", "power"] | Annotated[float, Field(ge=-4, le=4)]
TransformSetting = Literal["none", "auto"] | dict[str, Power]
Lag = Annotated[int, Field(ge=0, le=MAX_LAG)]
Pixels = Annotated[int, Field(ge=1, le=512)]


def option(key: str, value: object = None) -> str:
    """A setting as a config and as the command line spell it, with the value to give, if known."""
    typed = "" if value is None else f" {value}"
    if not re.fullmatch(r"( [-\w.,]+)?", typed):
        typed = f' "{value}"'
    return f"dataset.{key} (--{key.replace('_', '-')}{typed})"


class FileSettings(Settings):
    """How to read a file, where that cannot be told from the file itself."""

    sheet: str | int | None = None
    """A workbook's sheet, by name or by number from 1. Needed if several hold data."""
    header: bool | Annotated[int, Field(ge=1, le=1_000_000)] | None = None
    """The line number of the column names; everything above it is skipped. Give `false` if there
    are no names, or `true` if they are the table's first row. By default it is detected."""
    skip_rows: list[Annotated[int, Field(ge=1)]] = Field(default_factory=list)
    """Lines of the file to leave out, numbered from 1, such as `[3, 4]` or `[1-7, 30]`. They are
    not left out of a `test` file."""
    delimiter: Literal[",", ";", "|", "tab", "space"] | None = None
    """The character that separates the cells of a text file. By default it is detected."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark. The other of the two may then separate thousands. By default it is
    detected."""
    encoding: str | None = None
    """A text file's encoding, such as `gbk`. Unicode and Windows-1252 are detected without it."""

    @field_validator("skip_rows", mode="before")
    @classmethod
    def _line_numbers(cls, given: Any) -> list[int]:
        lines: set[int] = set()
        for item in given if isinstance(given, list | tuple | range) else [given]:
            for part in str(item).split(","):
                if not (span := re.fullmatch(r"\s*(\d+)(?:-(\d+))?\s*", part)):
                    raise ValueError(f"'{part}' is no line number; write them like 3,4 or 1-7")
                first, last = int(span[1]), int(span[2] or span[1])
                if not 0 <= last - first < _MAX_SKIPPED - len(lines):
                    raise ValueError(f"ranges must ascend, and hold {_MAX_SKIPPED:,} lines at most")
                lines.update(range(first, last + 1))
        return sorted(lines)

    @field_validator("encoding")
    @classmethod
    def _known_encoding(cls, encoding: str | None) -> str | None:
        try:
            codecs.encode("a", encoding or "utf-8").decode(encoding or "utf-8")
        except (LookupError, TypeError, AttributeError):
            raise ValueError(f"unknown encoding '{encoding}'; try cp1252 or utf-16") from None
        return encoding


class _Source(Settings):
    name: str | None = None
    """A built-in data set or a plugin's, as shown by `rbfbench list`."""
    path: str | None = None
    """A table, a folder of images or an .npz file, relative to the config file."""


class DatasetSettings(FileSettings, _Source):
    """The data, how it is split and how it is scaled. Give `name` or `path`. A column is given by
    its name or by its number from 1."""

    target: Column | Annotated[list[Column], Field(min_length=1)] | None = None
    """The column or columns to predict; the last one by default."""
    task: Literal["regression", "classification"] | None = None
    """By default `classification` for a text target and `regression` for a numeric one."""
    inputs: Annotated[list[Column], Field(min_length=1)] | None = None
    """The columns to predict from. By default these are all other columns, except identifiers and
    dates."""
    ignore: list[Column] = Field(default_factory=list)
    """Columns to leave out."""
    categorical: list[Column] = Field(default_factory=list)
    """Columns to treat as categories although they hold numbers."""
    group: Column | None = None
    """A column of groups, such as specimens, whose rows stay together in every split. In your own
    table, a column that marks repeated measurements is found by default; `none` turns that off."""
    order: Column | None = None
    """A column of dates or numbers that orders the rows, so that the latest ones are held out for
    testing and validation. In your own table, a column of mostly distinct or sorted dates is found
    by default; `none` turns that off."""
    weight: Column | None = None
    """A column that says how much each row counts in training. Rows of weight 0 do not train.
    Scores are not weighted."""
    lags: Literal["auto"] | Annotated[Lag, Field(ge=1)] | dict[str, Lag | list[Lag]] | None = None
    """Makes a dynamic model, whose inputs are past targets and present and past inputs. A number n
    takes the targets 1 to n rows back, and the inputs 0 to n rows back. You can also give a number
    or a list for each column, as in `{y: 3, u: [4, 5]}`; an input that you leave out then gives
    only its present value, and a target nothing. `auto` chooses the lags that simulate best."""
    horizon: int | None = Field(default=None, ge=1, le=1000)
    """With `lags`, score predictions this many steps ahead in place of a free run. For
    `mackey_glass` without `lags`, how far ahead its target lies; 6 by default."""
    missing: list[str | int | float] | Literal["none"] = Field(default_factory=list)
    """Further values that mean a cell is missing, such as -999. Blanks and `?` always do, as do
    `NA` and the like among numbers. `none` declares that a number such as -999 is a real value."""
    fill: Fill | dict[str, Fill] | None = None
    """How to fill missing inputs, for all columns or by column name: with the `median` of the
    training rows, by copying the last value `down`, or not at all with `ignore`, which drops the
    column. The default is the median, but you must choose if over a fifth of a column is
    missing."""

    test: Annotated[int, Field(ge=0)] | Annotated[float, Field(ge=0, lt=1)] | str | None = None
    """The test rows: a fraction below 1, a count, a second file, or `own`, which is a function's
    noise-free test set or the split that a file defines. By default a table without a split of its
    own holds out 0.2. A function holds out nothing, or uses `own` if it has noise."""
    folds: Annotated[int, Field(ge=2, le=1000)] | Literal["auto"] | None = None
    """Cross-validate with this many folds in each run, in place of `test`. With `order`, each fold
    trains on the past only. `auto` is 5 folds below 1,000 rows, else the default `test`."""
    train_rows: int | None = Field(default=None, ge=2, le=MAX_ROWS)
    """Train on only this many of the training rows, as for a learning curve. The test rows stay the
    same. A smaller count takes a subset of the rows of a larger one, or with `order` the latest
    rows. A refit still uses all rows."""
    same_split: bool = False
    """Use one split for all runs, in place of a fresh one per run."""
    shuffle: bool = True
    """Shuffle the training rows. With `false` they keep the order of the file, or of `order`."""
    scale: Scale | None = None
    """Scaling of the inputs and of each regression target: `minmax` to [0, 1], `standard` to mean
    0 and s.d. 1, or `shared`, one [0, 1] range for all inputs, as suits pixels. By default
    `standard` for regression tables, `minmax` for classification tables, else `none`."""
    transform: TransformSetting = "none"
    """Transforms of numeric inputs and targets, by column name, such as `{load: log}`. Each is
    `log`, `sqrt`, an exponent, `power` (the exponent that makes the column most nearly normal),
    `auto` or `none`. `auto`, for one column or all, leaves it to training: `basis: auto` learns
    powers, and a named basis takes the logarithm of a positive, skewed column that spans over two
    decades. Errors stay in the target's own units."""
    scale_on: Literal["train", "all"] = "train"
    """The rows from which scaling and fill values are computed. `all` includes the test rows, which
    leaks information, so use it only to follow a paper."""
    errors: Literal["original", "scaled"] = "original"
    """The units of the reported errors. Use `scaled` only to follow a paper that reports errors on
    the scaled target."""

    points: int | None = Field(default=None, ge=2, le=MAX_ROWS)
    """The number of training samples of a built-in function."""
    noise: float = Field(default=0.0, ge=0, le=1e6)
    """The s.d. of Gaussian noise on the training targets (on the numeric inputs, for classes), in
    their own units. It is drawn afresh in each run, and test rows get none."""

    resize: Pixels | Annotated[list[Pixels], Field(min_length=2, max_length=2)] | None = None
    """Resize images to this many pixels square, or to `[width, height]`."""
    gray: bool = False
    """Turn color images to gray."""
    classes: Annotated[list[str | int], Field(min_length=2)] | None = None
    """Keep only the rows or images of these classes, such as COIL object numbers."""
    train_poses: int | None = Field(default=None, ge=1, le=360)
    """Train on the images whose angle is a multiple of this many degrees; test on the others."""

    @field_validator("inputs", "ignore", "categorical", "missing", mode="before")
    @classmethod
    def _one_is_a_list(cls, value: Any, info: ValidationInfo) -> Any:
        if info.field_name == "missing" and value == "none":
            return value
        return [value] if isinstance(value, str | int | float) else value

    @field_validator("name")
    @classmethod
    def _built_in(cls, name: str | None) -> str | None:
        if name is not None and name not in BUILT_IN:
            remedy = "for a file use `path`" if "." in name else suggest(name, BUILT_IN)
            raise ValueError(f"unknown data set '{name}'; {remedy} (your own needs --plugin FILE)")
        return name

    @field_validator("test", mode="before")
    @classmethod
    def _fraction_or_count(cls, test: Any) -> Any:
        if isinstance(test, int | float) and not (0 <= test < 1 or (test > 0 and test % 1 == 0)):
            raise ValueError("give a fraction below 1, a whole row count, a file or `own`")
        if isinstance(test, float) and test == 1:
            raise ValueError(
                "1.0 would hold out every row; give a fraction below 1, or 1 for a row"
            )
        return int(test) if isinstance(test, float) and test >= 1 else test

    @field_validator("path", "test")
    @classmethod
    def _existing(cls, value: Any, info: ValidationInfo) -> Any:
        """The context may give the `base` folder, and `check_files: False`."""
        if not isinstance(value, str) or (value == "own" and info.field_name == "test"):
            return value
        context = info.context or {}
        path = (Path(context.get("base") or ".") / Path(value).expanduser()).resolve()
        if context.get("check_files", True) and not path.exists():
            other = ", or give a fraction such as 0.2" if info.field_name == "test" else ""
            raise ValueError(f"there is no file {path}; correct the path{other}")
        return str(path)

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.name is None) == (self.path is None):
            raise ValueError("give either `name` (a built-in set) or `path` (a file)")
        if self.folds and self.test:
            raise ValueError("`folds` and `test` both choose the test rows; keep one")
        if self.train_poses and (self.folds or self.test not in (None, "own")):
            raise ValueError("`train_poses` chooses the test rows; drop `test` and `folds`")
        self._check_lags()
        if self.is_table:
            self.refuse(["points"], "built-in functions")
        else:
            columns = ["inputs", "ignore", "categorical", "group", "order", "missing", "fill"]
            self.refuse(["target", *columns, "weight", "classes"], "tables")
            if isinstance(self.test, str) and self.test != "own":
                raise ValueError("a built-in function takes no test file; use `test: own`")
        if self.name is not None:
            self.refuse([*FileSettings.model_fields, "resize", "gray", "train_poses"], "files")
        return self

    def _check_lags(self) -> None:
        if self.name is not None and (usual := BUILT_IN[self.name].lags) and self.lags is None:
            self.lags = dict(usual)
        if self.lags is None:
            self.refuse(["horizon"] * (self.name != "mackey_glass"), "`lags` and mackey_glass")
            return
        self.refuse(["weight", "classes", "resize", "gray", "train_poses"], "models without `lags`")
        if self.name is not None and not BUILT_IN[self.name].series:
            raise ValueError(f"{self.name} is no series in time; remove `lags`")

    def refuse(self, keys: list[str], owner: str) -> None:
        for key in keys:
            if getattr(self, key) and getattr(self, key) != "none":
                raise InputError(f"`{key}` is only for {owner}; remove it")

    @property
    def is_table(self) -> bool:
        """Measured data, as against a built-in function."""
        return self.name is None or BUILT_IN[self.name].points is None

    @property
    def finds_split(self) -> bool:
        """Whether the rows themselves may decide how they are split and which are scored."""
        users = self.name is None or BUILT_IN[self.name].frame is not None
        return users and self.train_poses is None and self.lags is None

    @property
    def label(self) -> str:
        return self.name or Path(self.path or "").stem

    @property
    def held_out(self) -> int | float | str:
        """`test`, or its default."""
        if self.test is not None or isinstance(self.folds, int):
            return self.test or 0
        if self.is_table:
            return "own" if self.train_poses else 0.2
        return "own" if self.noise or self.lags or BUILT_IN[self.label].tested else 0
