"""Data sets: built-in functions and tables, users' files and images."""

from functools import partial

import numpy as np

from rbfbench.core.errors import InputError
from rbfbench.data.builtin import functions, systems
from rbfbench.data.builtin.catalog import BUILT_IN
from rbfbench.data.dataset import Dataset, Prepared
from rbfbench.data.dataset_settings import DatasetSettings
from rbfbench.data.table import Table

__all__ = ["BUILT_IN", "Dataset", "DatasetSettings", "Prepared", "Table", "load"]


def load(settings: DatasetSettings) -> Dataset:
    """Read and check the data. Whatever is wrong with it raises InputError here."""
    dataset = _measured(settings) if settings.is_table else _function(settings).settled()
    if settings.lags is not None:
        from rbfbench.data.simulated import DynamicSplit

        DynamicSplit(dataset.prepare(0, 1, dataset.folds - 1), dataset.settings).check()
    return dataset


def _function(settings: DatasetSettings) -> Dataset:
    name = settings.label
    points = settings.points or BUILT_IN[name].points or 0
    sample = (
        systems.sample if settings.lags else partial(functions.sample, horizon=settings.horizon)
    )
    draw = partial(sample, name, points, settings.noise, settings.held_out == "own")
    plugin = BUILT_IN[name].sample  # evaluated once, here; its noise is added as a table's is
    table = plugin(points, settings.held_out == "own") if plugin else draw(np.random.default_rng(0))
    task = "regression" if table.classes is None else "classification"
    if settings.task not in (None, task):
        raise InputError(f"{name} is a {task} problem; remove dataset.task.")
    fresh = not plugin and (settings.noise or name in functions.DRAWN_PER_RUN)
    return Dataset(settings, table, redraw=draw if fresh else None)


def _measured(settings: DatasetSettings) -> Dataset:
    from rbfbench.data.overlap import check_split
    from rbfbench.data.sources import read_source

    table, remarks = read_source(settings)
    settings = settings.model_copy(update=remarks.found)
    dataset = Dataset(settings, table, remarks.notes, remarks.warnings).settled()
    # With neither, copies stay together; and a record in time may well repeat its values.
    if settings.lags is None and (table.groups is not None or table.order is not None):
        check_split(table, dataset.test_split(0, 1, 0), remarks)
    return dataset
