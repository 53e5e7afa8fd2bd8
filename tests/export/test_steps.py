"""The step functions of a dynamic model: measured targets in the first rows, then a free run."""

import ctypes
import runpy
import subprocess

import numpy as np
import pytest
from export_runners import program
from plants import random_model

from rbfbench.core.errors import InputError
from rbfbench.export import export


def step_python(model, frame, folder):
    export(model, folder / "model.py")
    step, state, found = runpy.run_path(folder / "model.py")["step"], None, []
    for _, row in frame.iterrows():
        outputs, state = step(state, row.dropna().to_dict())
        found.append(outputs)
    return found


def step_c(model, frame, folder):
    export(model, folder / "model.c", prefix="net")
    flags = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-shared", "-fPIC"]
    subprocess.run([program("cc"), *flags, "model.c", "-o", "m.so", "-lm"], cwd=folder, check=True)
    library, state, found = ctypes.CDLL(folder / "m.so"), (ctypes.c_double * 100)(), []
    for row in frame.to_numpy(object):
        given = [("hi", "lo").index(v) if isinstance(v, str) else v for v in row]
        outputs = (ctypes.c_double * 2)()
        library.net_step(state, (ctypes.c_double * len(given))(*given), outputs)
        found.append(outputs[:])
    return found


def step_octave(model, frame, folder):
    export(model, folder / "plant.m")
    lines = ["state = [];"]
    for _, row in frame.iterrows():
        cells = ", ".join(map(repr, row.dropna().tolist()))
        given = f"{{{cells}}}" if "gear" in row else f"[{cells}]"
        lines.append(f"[y, state] = plant(state, {given}); printf('%.17g ', y);")
    (folder / "main.m").write_text("\n".join(lines), encoding="ascii")
    command = [program("octave"), "--no-gui", "--norc", "--no-history", "main.m"]
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return np.array(done.stdout.split(), float).reshape(-1, 2)


@pytest.mark.parametrize("inputs", [True, False])
@pytest.mark.parametrize("step", [step_python, step_c, step_octave])
def test_steps_agree_with_predict_and_simulate(step, inputs, tmp_path):
    model, frame = random_model(inputs)
    frame.loc[8:, ["y", "z"]] = np.nan
    found = np.array(step(model, frame, tmp_path))
    np.testing.assert_allclose(found[3:8], model.predict(frame)[3:8], rtol=1e-9)
    np.testing.assert_allclose(found[8:], model.simulate(frame, start=8)[8:], rtol=1e-9)


@pytest.mark.parametrize("name", ["model.xlsx", "model.onnx"])
def test_forms_without_a_state_are_refused(name, tmp_path):
    with pytest.raises(InputError, match="needs a state"):
        export(random_model()[0], tmp_path / name)
