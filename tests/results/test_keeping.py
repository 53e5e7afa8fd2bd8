import shutil
from pathlib import Path

import pytest

import rbfbench
from rbfbench.core.errors import InputError
from rbfbench.results import Results
from rbfbench.results.keeping import keeping_edits

CONFIG = {"dataset": "sinc", "network": {"units": 3}, "strategy": 1}


def run(out, **options):
    return rbfbench.run(CONFIG, out, jobs=1, figures=False, **options)


def contents(folder):
    paths = (path for path in folder.rglob("*") if path.parent != folder / "trials")
    return {path: path.is_file() and path.read_bytes() for path in paths}


@pytest.mark.parametrize("name", ["summary.csv", "trials.csv", "models/1.json"])
def test_an_edited_file_is_kept_once_and_an_untouched_one_never(tmp_path, name):
    run(tmp_path)
    run(tmp_path)
    assert not (tmp_path / "previous").exists()
    original = (tmp_path / name).read_bytes()
    (tmp_path / name).write_bytes(original + b"my remark\n")
    for _ in range(2):
        run(tmp_path)
        (kept,) = filter(Path.is_file, (tmp_path / "previous").rglob("*"))
        assert kept.read_bytes() == original + b"my remark\n"
        assert (tmp_path / name).read_bytes() == original


def test_an_edit_that_one_command_spares_is_still_known_to_the_next(tmp_path):
    run(tmp_path)
    (tmp_path / "model.json").write_text("mine", encoding="utf-8")
    with keeping_edits(tmp_path, pytest.fail):
        pass
    assert not (tmp_path / "previous").exists()
    run(tmp_path)
    assert [path.read_bytes() for path in tmp_path.glob("previous/*/model.json")] == [b"mine"]


def test_report_keeps_what_it_replaces_in_a_folder_of_version_1(tmp_path):
    from typer.testing import CliRunner

    from rbfbench.cli.app import app

    old = shutil.copytree(Path(__file__).parents[1] / "study" / "format1", tmp_path / "old")
    (old / "report.html").write_text("my page", encoding="utf-8")
    assert CliRunner().invoke(app, ["report", str(old)]).exit_code == 0
    assert [path.read_bytes() for path in old.glob("previous/*/*")] == [b"my page"]


@pytest.mark.parametrize("options", [{"overrides": {"network.units": 4}}, {"fresh": True}])
def test_a_move_that_fails_halfway_leaves_the_folder_as_it_was(tmp_path, monkeypatch, options):
    run(tmp_path)
    with (tmp_path / "config.yaml").open("ab") as config:
        config.write(b"# mine\n")
    before, rename = contents(tmp_path), Path.rename

    def locked(path, target):
        if path.name == "summary.csv":
            raise PermissionError(13, "The file is in use")
        return rename(path, target)

    with monkeypatch.context() as patch, pytest.raises(InputError, match=r"summary\.csv.*Close it"):
        patch.setattr(Path, "rename", locked)
        run(tmp_path, **options)
    assert contents(tmp_path) == before and len(Results.open(tmp_path).trials) == 1
    run(tmp_path, **options)
    assert len(list(tmp_path.glob("previous/*/config.edited.yaml"))) == 1
