"""The manual's commands, configs and programs work as written, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

import rbfbench
from rbfbench import config
from rbfbench.core import shipped

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
# `make`, `uv` and `reproduce` are run by CI itself; the others need a network or a SLURM cluster.
ELSEWHERE = re.compile(r"^(make|pip|uv|rbfbench reproduce)\b|dask_jobqueue")


def blocks(page):
    return re.findall(r"^```(\w+)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


def python(*arguments, folder, package=ROOT):
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(package), str(folder)])}
    command = [sys.executable, *arguments]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, f"{arguments}\n{done.stdout}\n{done.stderr}"


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(encoding="utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_links(page):
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8"))
    for name, anchor in links:
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


@pytest.mark.parametrize("page", [p for p in PAGES if p.stem != "extending"], ids=lambda p: p.stem)
def test_examples(page, tmp_path):
    shutil.copytree(ROOT / "configs", tmp_path / "configs")
    if page.stem == "results":  # it opens the main job's folder
        out, short = tmp_path / "results/runs/vachkov_strategy3", {"optimizer.iterations": 20}
        rbfbench.run("vachkov_strategy3", out, overrides=short, figures=False)
    for number, (language, text) in enumerate(blocks(page)):
        if language == "sh":
            for line in filter(lambda line: not ELSEWHERE.search(line), text.splitlines()):
                program, *arguments = shlex.split(line, comments=True)
                start = {"rbfbench": ["-m", "rbfbench"], "python": []}[program]
                python(*start, *arguments, folder=tmp_path)
        elif language == "python" and not ELSEWHERE.search(text):
            python("-c", text, folder=tmp_path)
        elif language == "yaml" and re.search(r"^datasets?:", text, re.M):
            (file := tmp_path / f"example{number}.yaml").write_text(text, encoding="utf-8")
            if paths := re.findall(r"^[^#\n]*path: ([^,}\s]+)", text, re.M):  # the reader's files
                for path in paths:
                    (tmp_path / path).touch()
                assert config.load(file).combinations()
            else:
                assert rbfbench.run(file, tmp_path / file.stem, figures=False).failed == 0


def test_docstring_examples(tmp_path):
    """In a process of their own, since some define plugins."""
    files = [f for f in (ROOT / "rbfbench").rglob("*.py") if ">>>" in f.read_text(encoding="utf-8")]
    python("-m", "pytest", "--doctest-modules", "-p", "no:cacheprovider", *files, folder=tmp_path)


@pytest.mark.parametrize("file", sorted(shipped.CONFIGS.glob("*.yaml")), ids=lambda f: f.stem)
def test_every_shipped_config_runs(file, tmp_path):
    short = {"runs": 1, "budget.evaluations": 200}
    assert rbfbench.run(file.stem, tmp_path, overrides=short, figures=False).failed == 0


@pytest.fixture
def extended(tmp_path):
    """A copy of the package with all the additions of extending.md."""
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(ROOT / "rbfbench", tmp_path / "rbfbench", ignore=ignored)
    texts = [text for _, text in blocks(ROOT / "docs" / "extending.md")]
    for source, line in zip(texts[::2], texts[1::2], strict=True):
        file = tmp_path / source.splitlines()[0].removeprefix("# ")
        if file.exists():
            registry, old, new = file, "BASES = {\n", source + "BASES = {\n" + line
        else:
            file.write_text(source, encoding="utf-8")
            registry, old, new = file.with_name("__init__.py"), "    },\n", line + "    },\n"
        text = registry.read_text(encoding="utf-8").replace(old, new)
        registry.write_text(text, encoding="utf-8")
    return tmp_path


def learns(study, folder):
    (folder / "new.yaml").write_text(study, encoding="utf-8")
    python("-m", "rbfbench", "run", "new.yaml", "--out", "out", folder=folder, package=folder)
    trial = pd.read_csv(folder / "out" / "trials.csv").iloc[0]
    return trial["train_rmse"] < 0.5 * trial["constant_train_rmse"]


def test_a_new_method_is_one_file_and_one_registry_line(extended):
    study = "{dataset: sinc, network.units: 8, placement: sampled, optimizer: shrinking}"
    assert learns(study, extended)


def test_a_new_basis_is_one_definition_and_one_registry_line(extended):
    study = "{dataset: {name: sinc, scale: none}, network: {units: 4, basis: cauchy}}"
    assert learns(study, extended)
    export = "export", "out/model.json", "--out", "exported.py"
    python("-m", "rbfbench", *export, folder=extended, package=extended)
    check = """
import exported, numpy as np, rbfbench
model, x = rbfbench.load("out/model.json"), np.linspace(-5, 5, 9)[:, None]
network = model.network
h = 1 / (1 + ((x - network.centers.T) / network.widths.T) ** 2)
expected = (h @ network.weights + network.bias).ravel()
np.testing.assert_allclose(model.predict(x), expected, atol=1e-9)
np.testing.assert_allclose([exported.predict(row) for row in x.tolist()], expected, atol=1e-9)
"""
    python("-c", check, folder=extended, package=extended)
