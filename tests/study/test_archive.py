import shutil
import zipfile

import pandas as pd
import pytest

import rbfbench
from rbfbench import report
from rbfbench.core.errors import InputError
from rbfbench.results import Results
from rbfbench.study.archive import pack
from rbfbench.training.optimizers import OPTIMIZERS

PLUGIN = """\
from rbfbench.plugins import optimizer


@optimizer
def guess(problem):
    from archived_helper import POINTS  # café

    problem.cost(problem.rng.uniform(problem.low, problem.high, (POINTS, len(problem.low))))
"""


def run(config, out, **options):
    return rbfbench.run(config, out, jobs=1, figures=False, **options)


@pytest.fixture
def home(tmp_path, clean):
    """A finished study of two files of one name, a test file and a plugin with a helper."""
    home = tmp_path / "home"
    for name, rows in {"a/x.csv": clean[:20], "b/x.csv": clean[10:30], "t.csv": clean[30:]}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        rows.to_csv(home / name, index=False)
    (home / "mine.py").write_bytes(PLUGIN.encode())
    (home / "archived_helper.py").write_bytes(b"POINTS = 5\n")
    config = {
        "dataset": {"test": str(home / "a/../t.csv"), "fill": {"load": "down"}},
        "network": {"units": 2},
        "optimizer": "guess",
        "sweep": {"dataset.path": [str(home / "a/x.csv"), str(home / "b/x.csv")]},
    }
    run(config, home / "out", plugins=[home / "mine.py"])
    return home


def test_an_archive_is_reported_on_rerun_and_extended_elsewhere(home, tmp_path):
    before = Results.open(home / "out").trials["test_rmse"]
    assert pack(home / "out", tmp_path / "study.zip") == pack(home / "out", tmp_path / "study.zip")
    shutil.rmtree(home)
    OPTIMIZERS.entries.pop("guess")
    with zipfile.ZipFile(tmp_path / "study.zip") as archive:
        assert not [name for name in archive.namelist() if b"home" in archive.read(name)]
        archive.extractall(there := tmp_path / "there")
    assert list(report.build(Results.open(there), figures=False).summary["runs"]) == [1, 1]
    assert (there / "plugins/archived_helper.py").exists()
    with pytest.raises(InputError, match="--plugin"):
        run(there / "config.yaml", there)
    pack(there, tmp_path / "again.zip")
    more = run(
        there / "config.yaml", there, plugins=[there / "plugins/mine.py"], overrides=["runs=2"]
    )
    assert (more.reused, more.trained, more.failed) == (2, 2, 0)
    assert list(more.trials["test_rmse"][::2]) == list(before)


def test_data_that_changed_or_is_gone_is_refused(home, tmp_path):
    pd.read_csv(home / "b/x.csv")[1:].to_csv(home / "b/x.csv", index=False)
    with pytest.raises(InputError, match="has changed"):
        pack(home / "out", tmp_path / "study.zip")
    (home / "t.csv").unlink()
    with pytest.raises(InputError, match=r"t\.csv, which is gone"):
        pack(home / "out", tmp_path / "study.zip")
    assert not (tmp_path / "study.zip").exists()


def test_the_trials_of_two_machines_are_merged_by_copying_them(tmp_path):
    config = {"dataset": "sinc", "strategy": 1, "runs": 2}
    for name, units in {"mine": [2, 3], "theirs": [4]}.items():
        run(config | {"sweep": {"network.units": units}}, tmp_path / name)
    shutil.copytree(tmp_path / "theirs/trials", tmp_path / "mine/trials", dirs_exist_ok=True)
    merged = run(config | {"sweep": {"network.units": [2, 3, 4]}}, tmp_path / "mine")
    assert (merged.reused, merged.trained) == (6, 0)
