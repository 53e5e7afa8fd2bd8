import gc

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from rbfbench import data
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.training.baselines import BASELINES
from rbfbench.training.optimizers import OPTIMIZERS
from rbfbench.training.placement import PLACEMENTS

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=40,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis mixes in the constants of whichever of our modules are loaded, so that a test's
# examples would depend on the tests before it.
providers._get_local_constants = lambda: providers._local_constants


@pytest.fixture(autouse=True)
def _restore_process(monkeypatch):
    """Undo what loading a plugin and calling the command line change for the whole process."""
    for registry in (BASELINES, OPTIMIZERS, PLACEMENTS):
        monkeypatch.setattr(registry, "entries", dict(registry.entries))
    datasets, thresholds = set(data.BUILT_IN), gc.get_threshold()
    yield
    gc.set_threshold(*thresholds)
    for name in set(data.BUILT_IN) - datasets:
        del data.BUILT_IN[name]


@pytest.fixture
def clean():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "load": rng.uniform(0, 5000, 40).round(2),
            "température": rng.normal(0, 20, 40).round(3),
            "mix": rng.choice(["café", "dry mix", "wet"], 40),
            "strength": rng.random(40).round(4),
        }
    )


@pytest.fixture
def read(tmp_path):
    """Load text, bytes or a DataFrame as a file."""

    def read(content, file="table.csv", **keys):
        if isinstance(content, pd.DataFrame):
            content = content.to_csv(index=False)
        if content is not None:
            (tmp_path / file).write_bytes(content.encode() if isinstance(content, str) else content)
        return data.load(data.DatasetSettings(path=str(tmp_path / file), **keys))

    return read


@pytest.fixture
def model_of():
    """An untrained model with a unit on each of the first training rows."""

    def model_of(prepared, units=5, width=1.0):
        x, y = prepared.samples.x[:units], prepared.samples.y[:units]
        network = Network("simplified", x, np.full((1, 1), width), y, normalized=True)
        return Model(prepared.encoding, network)

    return model_of
