import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import rbfbench

PROBE = """
from rbfbench.core import clock
compiled = []
clock.on_compile.append(lambda: compiled.append(1))
from rbfbench.kernels.probe import answer
print(answer(), bool(compiled))
"""
BASIS = """
import numpy as np
from rbfbench.core import clock
compiled = []
clock.on_compile.append(lambda: compiled.append(1))
from rbfbench.kernels.forward import _forward
from rbfbench.model.basis import BASES, R2, Basis
from rbfbench.model.network import Network
BASES["probe"], one = Basis({} + R2, R2), np.ones((1, 1))
response = Network("reduced", one, one, one, basis="probe").predict(one).item()
print(response, bool(compiled), len(_forward.signatures))
"""
HELPER = "from rbfbench.kernels.jit import inline\n@inline\ndef number():\n    return {}\n"
KERNEL = """from rbfbench.kernels.helper import number
from rbfbench.kernels.jit import kernel
@kernel
def answer():
    return number()
"""


@pytest.fixture
def kernels(tmp_path):
    ignored = shutil.ignore_patterns("__pycache__")
    shutil.copytree(Path(rbfbench.__file__).parent, tmp_path / "rbfbench", ignore=ignored)
    folder = tmp_path / "rbfbench" / "kernels"
    (folder / "helper.py").write_text(HELPER.format(1))
    (folder / "probe.py").write_text(KERNEL)
    return folder


def probe(root, cache, program=PROBE):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(cache), "PYTHONPATH": str(root)}
    command = [sys.executable, "-B", "-c", program]
    return subprocess.check_output(command, cwd=root, env=environment, text=True).split()


def test_a_kernel_compiles_once_and_again_when_its_helper_changes(kernels, tmp_path):
    assert probe(tmp_path, tmp_path / "cache") == ["1", "True"]
    assert probe(tmp_path, tmp_path / "cache") == ["1", "False"]
    (kernels / "helper.py").write_text(HELPER.format(2))
    assert probe(tmp_path, tmp_path / "cache") == ["2", "True"]


def test_kernels_run_when_the_cache_cannot_be_written(kernels, tmp_path):
    (tmp_path / "file").touch()
    assert probe(tmp_path, tmp_path / "file" / "cache") == ["1", "True"]


@pytest.mark.parametrize(("suffix", "kept"), [("nbi", 0), ("nbc", 100)])
def test_a_damaged_cache_is_rebuilt(kernels, tmp_path, suffix, kept):
    probe(tmp_path, tmp_path / "cache")
    (file,) = (tmp_path / "cache").rglob(f"*.{suffix}")
    file.write_bytes(file.read_bytes()[:kept])
    assert probe(tmp_path, tmp_path / "cache") == ["1", "True"]
    assert probe(tmp_path, tmp_path / "cache") == ["1", "False"]


def test_only_the_basis_in_use_is_compiled_and_again_when_it_is_edited(tmp_path):
    root = Path(rbfbench.__file__).parents[1]
    assert probe(root, tmp_path, BASIS.format(1)) == ["1.0", "True", "1"]
    assert probe(root, tmp_path, BASIS.format(1)) == ["1.0", "False", "1"]
    assert probe(root, tmp_path, BASIS.format(2)) == ["2.0", "True", "1"]
