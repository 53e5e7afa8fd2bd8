import json
import re
from pathlib import Path

import pandas as pd
import pytest

from rbfbench.config import shipped_configs

FAILING = """\
from rbfbench.plugins import optimizer

@optimizer
def broken(problem):
    raise RuntimeError("[red]out of ideas")
"""


def test_run_then_report(cli):
    ran = cli("run", "tiny.yaml", "--jobs", 1)
    folder = Path("results/runs/tiny")
    assert "train RMSE" in ran.out and str(folder) in ran.out and "\x1b" not in ran.out
    summary = (folder / "summary.csv").read_text()
    (folder / "summary.csv").unlink()
    assert "train RMSE" in cli("report", folder, "--pdf").out
    assert (folder / "summary.csv").read_text() == summary
    assert list((folder / "figures").glob("*.pdf"))


def test_a_rerun_reuses_and_the_resolved_config_gives_the_same_numbers(cli, no_figures):
    cli("run", "tiny.yaml", "--out", "a")
    assert "2 reused, 1 to train" in cli("run", "tiny.yaml", "--out", "a", "--set", "runs=3").out
    assert "Ran 3 trials" in cli("run", "a/config.yaml", "--out", "a", "--fresh").out
    cli("run", "a/config.yaml", "--out", "b")
    first, second = (pd.read_csv(f"{name}/trials.csv").drop(columns="seconds") for name in "ab")
    pd.testing.assert_frame_equal(first, second)


def test_sweep_adds_axes(cli, no_figures):
    over = ["--over", "network.variant=reduced,simplified"]
    cli("sweep", "tiny.yaml", "--units", "2..3,5", *over, "--out", "o")
    summary = pd.read_csv("o/summary.csv")
    assert summary["network.units"].tolist() == [2, 2, 3, 3, 5, 5]
    assert summary["network.variant"].tolist() == ["reduced", "simplified"] * 3


def test_a_bare_sweep_is_the_papers_config_from_3_to_8_units(cli):
    said = cli("sweep", "--dry-run").out
    assert "vachkov_strategy3: 72 trials in 12 combinations" in said
    assert f"Read {shipped_configs()['vachkov_strategy3']}" in said


def test_a_key_that_the_sweep_overrides_is_named(cli):
    said = cli("sweep", "tiny.yaml", "--units", "2..4", "--dry-run").out
    assert "The sweep overrides network.units (tiny.yaml:3)." in said
    assert "overrides" not in cli("sweep", "tiny.yaml", "--over", "seed=1,2", "--dry-run").out
    assert not Path("results").exists()


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_failure_is_shown_as_written_and_the_others_go_on(cli, no_figures, jobs):
    Path("mine.py").write_text(FAILING)
    over = ["--over", "optimizer=broken,auto", "--set", "runs=6", "--jobs", jobs]
    ran = cli("sweep", "tiny.yaml", "--plugin", "mine.py", *over, "--out", "o", status=1)
    shown = re.findall(r"Failed: optimizer=broken, run ([1-6]): .*\[red\]out of ideas", ran.err)
    assert len(set(shown)) == ran.err.count("out of ideas") == 3
    if jobs == 1:  # several workers finish in any order
        assert shown == ["1", "2", "3"]
    assert pd.read_csv("o/summary.csv")["failed"].tolist() == [6, 0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["run", "tniy.yaml"], "did you mean 'tiny.yaml'"),
        (["run", "tiny.yaml", "--set", "network.unts=3"], "did you mean 'units'"),
        (["run", "tiny.yaml", "--jobs", "0"], "--jobs"),
        (["run", "tiny.yaml", "--out", "."], "--out"),
        (["run", "tiny.yaml", "--out", "tiny.yaml/below"], "tiny.yaml"),
        (["run", "tiny.yaml", "--plugin", "absent.py"], "absent.py"),
        (["sweep", "tiny.yaml", "--units", "8..3"], "write 3..8"),
        (["sweep", "tiny.yaml", "--over", "seed="], "is empty"),
        (["report", "."], "no rbfbench results"),
        (["init", "tiny.yaml"], "exists already"),
        (["list", "optimisers"], "did you mean 'optimizers'"),
        (["fit", "absent.csv"], "there is no file"),
        (["export", "tiny.yaml"], "not a model"),
    ],
    ids=str,
)
def test_bad_usage_exits_2_and_writes_nothing(cli, arguments, words):
    before = Path("tiny.yaml").read_text()
    assert words in cli(*arguments, status=2).err
    assert [path.name for path in Path().iterdir()] == ["tiny.yaml"]
    assert Path("tiny.yaml").read_text() == before


def test_init_writes_a_valid_config(cli):
    cli("init")
    assert "6 combinations, 18 runs" in cli("validate", "study.yaml").out
    cli("init", "mine.yaml", "--from", "vachkov_strategy3")
    assert "inertia_start" in cli("validate", "mine.yaml", "--resolved").out


def test_list_and_schema_know_plugins(cli):
    Path("mine.py").write_text(FAILING)
    listed = cli("list", "--plugin", "mine.py").out
    assert all(name in listed for name in ("vachkov_strategy3", "iris", "grnn", "pso", "broken"))
    schema = json.loads(cli("schema", "--plugin", "mine.py").out)
    assert "broken" in schema["properties"]["optimizer"]["anyOf"][0]["enum"]
