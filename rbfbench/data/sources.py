"""Measured data: a built-in table, a user's file or images, with its test file if any."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rbfbench.core.arrays import Ints
from rbfbench.core.errors import InputError
from rbfbench.core.settings import suggest
from rbfbench.core.wording import counted, listed
from rbfbench.data.building import MAX_LEVELS, TableBuilder, rows_with_targets
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.data.dataset_settings import DatasetSettings, option
from rbfbench.data.images import ImageSet, list_images, pixel_columns
from rbfbench.data.overlap import without_seen_rows
from rbfbench.data.read import open_sheet
from rbfbench.data.read.matching import Matched
from rbfbench.data.read.records import open_frame
from rbfbench.data.read.sheet import MAX_CELLS, Sheet
from rbfbench.data.table import Remarks, Table, group_numbers
from rbfbench.data.time_order import in_time_order
from rbfbench.model.columns import Labels, Values, as_floats, label
from rbfbench.model.encoding import Reading
from rbfbench.model.timeline import Timeline

_TABLES = Path(__file__).parent / "builtin" / "tables"
_ABALONE_CODES = {"sex": {"M": 0.0, "F": 0.5, "I": 1.0}}


def read_source(settings: DatasetSettings) -> tuple[Table, Remarks]:
    path = Path(settings.path or _TABLES / f"{settings.name}.csv")
    if (images := list_images(path)) is not None:
        table, remarks = _image_table(images, settings), Remarks()
    else:
        table, remarks = _sheet_table(path, settings)
    _check(table, settings.label, remarks)
    remarks.notes[:0] = _describe(table, path.name if settings.path else settings.label)
    if settings.name == "boston":
        remarks.notes.append(f"{BUILT_IN['boston'].about}.")
    if isinstance(settings.test, str) and settings.test != "own":
        table = table.with_test(_test_table(Path(settings.test), table, settings, remarks))
    if settings.finds_split:
        table = without_seen_rows(table, remarks)
    if (classes := table.classes) is not None and table.own_test is not None:
        unseen = (classes[~table.own_test].counts() == 0) & (classes.counts() > 0)
        if unseen.any():
            names = listed([classes.levels[code] for code in np.flatnonzero(unseen)])
            remarks.warnings.append(
                f"The test rows hold classes that no training row has: {names}. That makes "
                f"{counted(classes.counts()[unseen].sum(), 'row')} wrong for any model."
            )
    return table, remarks


def _sheet_table(path: Path, settings: DatasetSettings) -> tuple[Table, Remarks]:
    settings.refuse(["resize", "gray", "train_poses"], "images")
    if settings.name == "digits" and settings.target is None and settings.task is None:
        settings = settings.model_copy(update={"task": "classification"})
    targets = settings.target if isinstance(settings.target, list) else [settings.target]
    if settings.name and (make := BUILT_IN[settings.name].frame):
        frame = make()
        sheet = Sheet(settings.name, outputs=frame.attrs.get("targets", []))
        open_frame(sheet, frame)
        table = TableBuilder(sheet, settings).build()
    else:
        with open_sheet(path, settings, [t for t in targets if isinstance(t, str)]) as sheet:
            table = TableBuilder(sheet, settings).build()
    if settings.name == "abalone" and "sex" not in settings.categorical:
        table = replace(table, codes=_ABALONE_CODES)
    if settings.classes:
        table = table.take(_chosen(table.targets, settings.classes, strict=True))
    return table, sheet.remarks


def _image_table(images: ImageSet, settings: DatasetSettings, like: Table | None = None) -> Table:
    """Test images are made `like` the training images."""
    settings.refuse(
        ["inputs", "ignore", "categorical", "group", "order", "weight", "fill", "lags"], "tables"
    )
    regression = settings.task == "regression"
    name = settings.target[0] if isinstance(settings.target, list) else settings.target
    if settings.classes:
        images = images.take(
            _chosen(images.target(name, regression), settings.classes, like is None)
        )
    targets, own_test = images.target(name, regression), images.own_test
    if settings.train_poses:
        if images.angles is None:
            raise InputError(
                f"dataset.train_poses needs angles, and {images.where} has none: they come from "
                "names like obj12__35.png, or from an .npz's array `angle`."
            )
        own_test = images.angles % settings.train_poses != 0
        if own_test.all() or not own_test.any():
            part = "train" if own_test.all() else "test"
            raise InputError(f"dataset.train_poses leaves no pose to {part} on; change it.")
    if like is not None and (shape := like.reading.image):
        pixels, shape = images.pixels((shape[1], shape[0]), shape[2] == 1)
        targets = dict(zip(like.targets, targets.values(), strict=True))
    else:
        sides = np.broadcast_to(settings.resize or 0, 2).tolist()
        pixels, shape = images.pixels(
            tuple(sides) if settings.resize else None, settings.gray or None
        )
    reading = Reading(image=shape)
    return Table(pixel_columns(pixels), targets, None, None, own_test, images.angles, {}, reading)


def _test_table(path: Path, train: Table, settings: DatasetSettings, remarks: Remarks) -> Table:
    if train.reading.image:
        if (images := list_images(path)) is None:
            raise InputError(f"The training data are images, but the test file {path.name} is not.")
        test = _image_table(images, settings, like=train)
    else:
        sizes = {
            name: None if isinstance(values, Labels) else float(np.nanmax(np.abs(values)))
            for name, values in (train.inputs | train.targets).items()
        }
        # Line numbers are those of the training file.
        with open_sheet(path, settings, list(sizes), can_skip=False) as sheet:
            # The group and weight columns need not be there.
            group = [name for name in train.ids if name in sizes or sheet.find(name)]
            weight = [n for n in [settings.weight] if isinstance(n, str) and sheet.find(n)]
            order = {c.name: c.size for c in [train.clock] if c and sheet.find(c.name)}
            wanted = dict.fromkeys(group) | dict.fromkeys(weight, 1.0) | order | sizes
            check_marks = "none" not in settings.missing
            matched = Matched(sheet, wanted, train.reading, settings.decimal, check_marks)
            columns = matched.read_all()
        for name, known in (train.inputs | train.targets | train.ids).items():
            if isinstance(known, Labels) and isinstance(found := columns.get(name), Labels):
                columns[name] = found.respelled(known.levels)
        inputs, targets, ids = (
            {name: columns[name] for name in names}
            for names in (train.inputs, train.targets, group)
        )
        weights = as_floats(columns[weight[0]]) if weight else None
        groups = next(map(group_numbers, ids.values()), None)
        test = Table(inputs, targets, groups, ids=ids, weights=weights)
        test = test.take(kept := rows_with_targets(targets, sheet))
        if settings.lags is not None:
            names = (next(iter(found), None) for found in (group, order))
            line = Timeline.of(kept, matched.parser.lines, columns, *names)
            test = in_time_order(test, line, sheet.remarks.notes)
            if train.clock is not None:
                train.clock.check(line.clock)
        if train.ids and not ids:
            remarks.warnings.append(
                f"{path.name} has no column '{next(iter(train.ids))}', so all of its rows are "
                "taken to be of new groups."
            )
        if settings.classes:
            test = test.take(_chosen(test.targets, settings.classes, strict=False))
        remarks.notes += [f"{path.name}: {note}" for note in sheet.remarks.notes]
        remarks.warnings += sheet.remarks.warnings
    remarks.notes.append(f"Read {len(test):,} test rows from {path.name}.")
    return test


def _chosen(targets: dict[str, Values], wanted: list[str | int], strict: bool) -> Ints:
    """The rows of the wanted classes, all of which must exist if `strict`."""
    classes = next(iter(targets.values()))
    if not isinstance(classes, Labels):
        raise InputError(f"dataset.classes needs classes; set {option('task')} to classification.")
    names = [label(name) for name in wanted]
    absent = [name for name in names if name not in classes.levels]
    if absent and (strict or absent == names):
        raise InputError(f"There is no class '{absent[0]}'; {suggest(absent[0], classes.levels)}")
    return np.flatnonzero(classes.positions(names) >= 0)


def _check(table: Table, name: str, remarks: Remarks) -> None:
    target = listed(list(table.targets))
    if len(table) < 2:
        raise InputError(
            f"{name} has only one row with a value for the target {target}; training needs at "
            f"least two. Add rows, or check {option('target')}."
        )
    width = sum(len(v.levels) if isinstance(v, Labels) else 1 for v in table.inputs.values())
    if width * len(table) > MAX_CELLS:
        raise InputError(
            f"With its categories encoded, {name} has more than {MAX_CELLS:,} cells. List a column "
            f"of many categories under {option('ignore')}."
        )
    if (classes := table.classes) is None:
        if constant := [f"'{key}'" for key, v in table.targets.items() if _is_constant(v)]:
            remarks.warnings.append(
                f"The target {listed(constant)} has the same value in every row."
            )
        return
    counts = classes.counts()
    if (found := np.count_nonzero(counts)) == 1:
        raise InputError(
            f"The target {target} has only one class, '{classes.levels[counts.argmax()]}'; "
            f"classification needs at least two. Add rows of another, or check {option('target')}."
        )
    if found > MAX_LEVELS or found > max(20, len(table) / 1.5):
        raise InputError(
            f"The target {target} has {found:,} different values in {len(table):,} rows, too many "
            f"for classes. Check {option('target')} and {option('task')}."
        )
    if lone := [classes.levels[code] for code in np.flatnonzero(counts == 1)]:
        remarks.warnings.append(
            f"A class with only one row cannot be both learned and tested: {listed(lone)}."
        )


def _is_constant(values: Values) -> bool:
    numbers = as_floats(values)
    return bool(numbers[0] == numbers[-1] and np.ptp(numbers) == 0)


def _describe(table: Table, where: str) -> list[str]:
    if (classes := table.classes) is not None:
        names = list(classes.pruned().levels)
        kind = f"{len(names)} classes: {listed(names, 10)}"
    else:
        kind = "number" if len(table.targets) == 1 else "numbers"
    target = f"Target: {listed(list(table.targets))} ({kind})."
    if shape := table.reading.image:
        size = f"{shape[1]} x {shape[0]} {'gray' if shape[2] == 1 else 'color'} pixels"
        return [f"Read {len(table):,} images of {size} from {where}.", target]
    notes = [f"Read {len(table):,} rows from {where}.", target]
    text = {name: v for name, v in table.inputs.items() if isinstance(v, Labels)}
    if numbers := [name for name in table.inputs if name not in text]:
        notes.append(f"Numeric inputs: {listed(numbers)}.")
    if text:
        kinds = [f"{name} ({len(values.levels)} categories)" for name, values in text.items()]
        notes.append(f"Text inputs: {listed(kinds)}.")
    if constant := [name for name, v in table.inputs.items() if _is_constant(v)]:
        notes.append(f"Constant, so nothing is learned from them: {listed(constant)}.")
    return notes
