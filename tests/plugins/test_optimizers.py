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


def write(folder, body, name="mine", settings=""):
    head = "import sys, numpy as np\nfrom rbfbench.plugins import optimizer\n@optimizer\n"
    file = folder / f"{name}.py"
    file.write_text(f"{head}def {name}(problem{settings}):\n{textwrap.indent(body, '    ')}\n")
    return file


def run(optimizer, evaluations=500, **keys):
    budget = {"evaluations": evaluations}
    recipe = {"network": {"units": 3}, "bounds": PAPER_BOUNDS, "budget": budget}
    return trained(bumps(), optimizer=optimizer, **recipe, **keys)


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


@pytest.mark.parametrize(
    "algorithm",
    [
        *("JADE", "L_SHADE", "OriginalSHADE", "OriginalPSS"),  # they draw from other generators
        *("OCRO", "OriginalCHIO", "DevCHIO", "OriginalGSKA", "HI_WOA"),  # they refuse short runs
    ],
)
def test_mealpys_awkward_optimizers_run_and_follow_the_seed(algorithm):
    plugins.load([shipped.CONFIGS / "plugins" / "mealpy_optimizers.py"])
    first, second = (run({"name": "mealpy_algorithm", "algorithm": algorithm}) for _ in range(2))
    assert first.evaluations == 500
    np.testing.assert_array_equal(first.network.flatten(), second.network.flatten())


def test_the_global_generators_are_seeded_for_a_plugin_and_then_restored(tmp_path):
    body = "import random\nreturn problem.low + 0.1 * (np.random.rand() + random.random())"
    plugins.load([write(tmp_path, body)])
    results = []
    for seed in 1, 2:
        np.random.seed(seed)
        results.append(run("mine").network.flatten())
        assert np.random.rand() == np.random.RandomState(seed).rand()
    np.testing.assert_array_equal(*results)


OWN_LOSS = """
assert problem.x.shape == (120, 2) and not problem.y.flags.writeable
point, lowest = problem.low.copy(), np.inf
point[problem.parts["weights"]] = 0
for level in np.linspace(0, 0.5, {count}):
    point[problem.parts["bias"]] = level
    residuals = problem.residuals(point)
    assert np.allclose(residuals, level - problem.y)
    if np.abs(residuals).mean() < lowest:
        best, lowest = point.copy(), np.abs(residuals).mean()
        {keep}
return best
"""


@pytest.mark.parametrize(("count", "keep"), [(500, ""), (600, "problem.keep(best)")])
def test_a_plugin_minimizes_its_own_loss_of_counted_residuals(tmp_path, count, keep):
    plugins.load([write(tmp_path, OWN_LOSS.format(count=count, keep=keep))])
    result, y = run("mine"), bumps().y
    assert result.evaluations == 500
    assert result.network.bias[0] == pytest.approx(np.median(y), abs=0.005)
    assert abs(np.median(y) - y.mean()) > 0.015


def test_a_plugins_points_are_made_to_meet_the_constraints(tmp_path):
    body = "point = problem.first_population(1)[0]\nproblem.gradient(point)\n"
    body += "assert np.isclose(problem.cost(point), problem.cost(problem.feasible(point)))"
    plugins.load([write(tmp_path, body)])
    weights = run("mine", constraints={"weights": ["ordered", "simplex"]}).network.weights[:, 0]
    assert weights.sum() == pytest.approx(1)
    assert weights[0] >= weights[1] >= weights[2] >= 0


def test_single_points_and_batches_of_any_size_or_order_cost_the_same(tmp_path):
    body = (
        "points = 1.2 * problem.first_population(150)\nsingly = list(map(problem.cost, points))\n"
    )
    body += "assert (problem.cost(np.asfortranarray(points)) == singly).all()\n"
    body += "assert problem.cost(points[:0]).shape == (0,)"
    plugins.load([write(tmp_path, body)])
    result, samples = run("mine"), bumps()
    assert result.evaluations == 300
    error = references.rmse(result.network, samples.x, samples.y)
    assert result.history[-1, 2] == pytest.approx(error, rel=1e-4)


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
