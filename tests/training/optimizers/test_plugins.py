import pickle
import sys
import textwrap

import numpy as np
import pytest
import references
from problems import PAPER_BOUNDS, bumps, trained
from pydantic import ValidationError

from rbfbench import plugins
from rbfbench.core import shipped
from rbfbench.core.errors import InputError, TrainingError
from rbfbench.training.optimizers import OPTIMIZERS


@pytest.fixture(autouse=True)
def fresh_registry():
    yield
    vars(OPTIMIZERS).pop("entries", None)


def write(folder, body, name="mine", settings=""):
    head = "import sys, numpy as np\nfrom rbfbench.plugins import optimizer\n@optimizer\n"
    file = folder / f"{name}.py"
    file.write_text(f"{head}def {name}(problem{settings}):\n{textwrap.indent(body, '    ')}\n")
    return file


def run(optimizer, evaluations=500):
    budget = {"evaluations": evaluations}
    recipe = {"network": {"units": 3}, "bounds": PAPER_BOUNDS, "budget": budget}
    return trained(bumps(), optimizer=optimizer, **recipe)


@pytest.mark.parametrize(
    ("file", "optimizer"),
    [
        ("simple_optimizers", {"name": "hill_climb"}),
        ("simple_optimizers", {"name": "sign_descent"}),
        *(
            ("mealpy_optimizers", {"name": "mealpy_algorithm", "algorithm": f"Original{name}"})
            for name in ("GWO", "WOA", "ABC")
        ),
    ],
)
def test_the_shipped_examples_spend_the_budget_improve_and_repeat(file, optimizer):
    plugins.load([shipped.CONFIGS / "plugins" / f"{file}.py"])
    result, samples = run(optimizer, 1500), bumps()
    assert result.evaluations == 1500
    assert references.rmse(result.network, samples.x, samples.y) < 0.8 * result.history[0, 2]
    np.testing.assert_array_equal(run(optimizer, 1500).network.flatten(), result.network.flatten())


def test_a_point_outside_is_evaluated_and_kept_as_the_nearest_inside(tmp_path):
    body = "assert problem.cost(problem.high + 5) == problem.cost(problem.high)"
    plugins.load([write(tmp_path, body)])
    assert run("mine").network.flatten().tolist() == [1] * 6 + [0.7] * 3 + [1] * 4


def test_the_budget_ends_a_plugin_that_catches_exceptions(tmp_path):
    body = "while True:\n try: problem.cost([problem.low] * 7)\n except Exception: pass"
    plugins.load([write(tmp_path, body)])
    assert run("mine").evaluations == 500
    assert run({"name": "mine", "evaluations": 20}, evaluations=None).evaluations == 20


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1 / 0", r"ZeroDivisionError.*mine.py, line 5"),
        ("sys.exit(3)", "SystemExit"),
        ("return 'done'", "returned 'done'"),
        ("return problem.low * np.nan", "13 finite numbers"),
        ("return problem.low, 0.5", "13 finite numbers"),
        ("problem.cost([1, 2])", "a point has 13 numbers"),
        ("pass", "no point with a finite error"),
        ("problem.cost(problem.low * np.nan)", "no point with a finite error"),
    ],
)
def test_a_broken_plugin_fails_with_its_cause(tmp_path, body, message):
    plugins.load([write(tmp_path, body)])
    with pytest.raises(TrainingError, match=message):
        run("mine")


def test_settings_are_validated_passed_on_and_picklable(tmp_path):
    plugins.load([write(tmp_path, "return problem.low + step", settings=", step: float = 0.1")])
    optimizer = pickle.loads(pickle.dumps(OPTIMIZERS.parse({"name": "mine", "step": 0.25})))
    assert (run(optimizer).network.centers == 0.25).all()
    for wrong in {"step": "far"}, {"stepp": 1}:
        with pytest.raises(ValidationError):
            OPTIMIZERS.parse({"name": "mine", **wrong})


def test_the_digest_follows_the_file(tmp_path):
    digests = []
    for body in "return problem.low", "return problem.high", "return problem.low":
        plugins.load([write(tmp_path, body)])
        digests.append(plugins.digest(OPTIMIZERS.parse("mine")))
    assert digests[0] == digests[2] != digests[1]
    assert plugins.digest(OPTIMIZERS.parse("pso")) is None


def test_files_that_cannot_be_loaded_are_refused(tmp_path):
    (tmp_path / "plain.py").write_text("x = 1")
    for file, message in [
        (tmp_path / "absent.py", "cannot read"),
        (tmp_path / "plain.py", "no function here is marked"),
        (write(tmp_path, "return ("), "SyntaxError"),
        (write(tmp_path, "pass", name="pso"), "already an optimizer pso"),
        (write(tmp_path, "pass", name="taken", settings=", start=1"), "'start' of taken is taken"),
    ]:
        with pytest.raises(InputError, match=message):
            plugins.load([file])


def test_an_installed_package_adds_its_optimizer(tmp_path, monkeypatch):
    write(tmp_path, "return problem.low", name="packaged")
    record = tmp_path / "packaged-1.0.dist-info"
    record.mkdir()
    (record / "METADATA").write_text("Name: packaged\nVersion: 1.0\n")
    (record / "entry_points.txt").write_text("[rbfbench.optimizers]\npackaged = packaged:packaged")
    monkeypatch.syspath_prepend(tmp_path)
    vars(OPTIMIZERS).pop("entries", None)
    assert run("packaged").evaluations == 1
    assert plugins.digest(OPTIMIZERS.parse("packaged"))


def test_a_plugin_imports_a_file_beside_it_and_may_take_any_keywords(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    (tmp_path / "beside_mine.py").write_text("CALLS = 3")
    body = "import beside_mine\nfor _ in range(beside_mine.CALLS): problem.cost(problem.low)"
    plugins.load([write(tmp_path, body, settings=", **kw")])
    assert run("mine").evaluations == 3
