import numpy as np
import pytest

from rbfbench import config
from rbfbench.config.resolved import to_yaml

PSO = {"dataset": "three_peaks", "optimizer": {"name": "pso", "particles": 7, "iterations": 9}}
DRAWN = {
    "dataset": "three_peaks",
    "optimizer": {"name": "pso", "particles": {"between": [15, 17]}, "c1": {"between": [1, 2]}},
}


def recipes(*arguments, **keywords):
    return [each.recipe for each in config.load(*arguments, **keywords).combinations()]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_yaml_1_2_as_people_save_it(tmp_path, encoding):
    text = "name: no\ndataset: sinc\npenalty: 1e-4\nbudget: {evaluations: 1e5}\nseed: 010 # é\n"
    (tmp_path / "a.yaml").write_text(text, encoding=encoding, newline="\r\n")
    loaded = config.load(tmp_path / "a.yaml")
    (only,) = loaded.combinations()
    assert (loaded.name, only.seed) == ("no", 10)
    assert (only.recipe.penalty, only.recipe.budget.evaluations) == (0.0001, 100_000)


def test_aliases_and_merges(tmp_path):
    (tmp_path / "a.yaml").write_text(
        "dataset: sinc\nmethods:\n  a: {optimizer: &pso {name: pso, particles: 5, c1: 1}}\n"
        "  b: {optimizer: {<<: *pso, particles: 6}}\n"
    )
    found = [(r.optimizer.particles, r.optimizer.c1) for r in recipes(tmp_path / "a.yaml")]
    assert found == [(5, 1), (6, 1)]


def test_every_combination_of_all_axes():
    loaded = config.load(
        {
            "datasets": {"a": "sinc", "b": {"name": "iris", "runs": 4}},
            "methods": {"m": None, "n": {"strategy": 1}},
            "sweep": {"network.units": ["3..4", 8], "bounds": {"widths": [[0.1, 1], None]}},
        }
    )
    found = loaded.combinations()
    assert loaded.axes == ["dataset", "method", "network.units", "bounds.widths"]
    assert len(found) == 2 * 2 * 3 * 2
    assert list(found[0].labels.values()) == ["a", "m", 3, "[0.1, 1]"]
    last = found[-1]
    assert list(last.labels.values()) == ["b", "n", 8, "null"]
    assert (last.dataset.name, last.runs, last.recipe.strategy) == ("iris", 4, 1)
    assert (found[0].recipe.penalty, last.recipe.penalty) == (0, "auto")


def test_another_method_inherits_nothing_and_the_same_one_everything():
    methods = {"same": {"optimizer": {"name": "pso", "c1": 1}}, "other": {"optimizer": "auto"}}
    for axis in ({"methods": methods}, {"sweep": {"optimizer.name": ["pso", "auto"]}}):
        same, other = recipes(PSO | axis)
        assert (same.optimizer.particles, other.optimizer.name) == (7, "auto")


def test_set_wins_over_methods_and_sweeps():
    study = PSO | {
        "methods": {"a": {"optimizer.iterations": 50}, "b": {}},
        "sweep": {"network.units": "3..8"},
    }
    found = recipes(study, ["optimizer.iterations=2", "network.units=5"])
    assert [(r.optimizer.iterations, r.network.units) for r in found] == [(2, 5), (2, 5)]


def test_an_empty_section_means_its_defaults():
    (recipe,) = recipes(PSO | {"bounds": {"widths": [1, 2]}, "network": None}, ["bounds=null"])
    assert (recipe.bounds.widths, recipe.network.units) == (None, "auto")


def test_set_reaches_into_axes():
    study = PSO | {"methods": {"a": {}, "b": {}}, "sweep": {"network.units": "3..8"}}
    changes = ["methods.a=null", "methods.b.optimizer.c1=0.5", "sweep.network.units=[2, 4]"]
    found = recipes(study, changes)
    assert [(r.optimizer.c1, r.network.units) for r in found] == [(0.5, 2), (0.5, 4)]
    assert config.load(study, ["sweep=null"], ["seed=1,2"]).axes == ["method", "seed"]


def test_files_are_relative_to_where_they_are_named(tmp_path, monkeypatch):
    (tmp_path / "sub").mkdir()
    for name in ("sub/a.csv", "a.csv"):
        (tmp_path / name).write_text("x,y\n1,2\n")
    (tmp_path / "sub/c.yaml").write_text("dataset: {path: a.csv}")
    monkeypatch.chdir(tmp_path)
    for changes, expected in [([], "sub/a.csv"), (["dataset.path=a.csv"], "a.csv")]:
        dataset = config.load("sub/c.yaml", changes).combinations()[0].dataset
        assert dataset.path == str(tmp_path / expected)


def test_draws_cover_their_range_with_the_settings_type():
    combination = config.load(DRAWN).combinations()[0]
    draws = [combination.draw(0, run) for run in range(1, 41)]
    assert {recipe.optimizer.particles for recipe, _ in draws} == {15, 16, 17}
    c1 = np.array([drawn["optimizer.c1"] for _, drawn in draws])
    assert len(set(c1)) == 40 and 1 < c1.min() < c1.max() < 2
    assert c1.tolist() == [recipe.optimizer.c1 for recipe, _ in draws]
    assert combination.draw(1, 1)[1] != combination.draw(0, 1)[1]


def test_a_draw_does_not_depend_on_the_rest_of_the_config():
    alone = config.load(DRAWN).combinations()[0].draw(3, 2)[1]
    wider = config.load(DRAWN, ["optimizer.c2={between: [1, 2]}"], ["network.units=2..4"])
    for combination in wider.combinations():
        drawn = combination.draw(3, 2)[1]
        assert drawn.pop("optimizer.c2") != alone["optimizer.c1"]
        assert drawn == alone


@pytest.mark.parametrize(
    "study",
    [
        DRAWN | {"name": "1e3", "sweep": {"network.units": "2..3"}, "report": {"pdf": True}},
        PSO | {"sweep": {"optimizer": ["auto", {"name": "pso", "c1": 1e-7}], "strategy": [2, 3]}},
        {
            "datasets": {"no": "sinc", "0.10": {"name": "iris", "folds": 3}},
            "methods": {"a: b": {"strategy": 1}, "c": {"optimizer": "pso"}},
        },
        PSO | {"bounds": {"widths": [0.1, 1]}, "dataset": {"name": "iris", "ignore": [1]}},
        *config.shipped_configs(),
    ],
    ids=lambda study: study if isinstance(study, str) else "",
)
def test_the_resolved_config_means_the_same(tmp_path, study):
    first = config.load(study)
    (tmp_path / "config.yaml").write_text(to_yaml(first), encoding="utf-8")
    second = config.load(tmp_path / "config.yaml")
    assert to_yaml(second) == to_yaml(first)
    assert (second.name, second.report) == (first.name, first.report)
    for one, other in zip(first.combinations(), second.combinations(), strict=True):
        assert (one.labels, one.dataset) == (other.labels, other.dataset)
        assert one.draw(1, 1)[0].model_dump() == other.draw(1, 1)[0].model_dump()


def test_the_resolved_config_states_defaults():
    methods = {"a": {"optimizer": "pso"}, "b": {}}
    text = to_yaml(config.load({"dataset": "sinc", "methods": methods}))
    assert "variant: reduced" in text and "inertia_start: 0.9" in text


@pytest.mark.parametrize(("given", "held_out"), [({}, "own"), ({"dataset.test": 0.3}, 0.3)])
def test_every_level_of_noise_is_tested_alike(given, held_out):
    loaded = config.load({"dataset": "sinc", "sweep": {"dataset.noise": [0, 0.1]}, **given})
    assert [each.dataset.held_out for each in loaded.combinations()] == [held_out] * 2


@pytest.mark.parametrize(
    ("changes", "lost"),
    [
        ({"methods": {"a": {"network.units": 5}, "b": {}}}, "network.units"),
        ({"optimizer": {"name": "pso", "c1": 1}, "sweep.optimizer.name": ["ga"]}, "optimizer.c1"),
    ],
)
def test_keys_that_the_sweep_overrides_are_named(changes, lost):
    study = {"dataset": "sinc", "sweep": {"network.units": [2, 3]}}
    assert config.load(study).overridden() == ""
    assert lost in config.load(study, changes).overridden(unless_swept=True)


@pytest.mark.parametrize(
    ("dataset", "budget", "penalty"),
    [
        ("boston", {}, "auto"),
        ("boston", {"evaluations": 6000}, 0),
        ("sinc", {}, 0),
        ({"name": "sinc", "noise": 0.1}, {"seconds": 1}, "auto"),
        ({"name": "sinc", "noise": 0.1}, {"evaluations": 6000}, 0),
    ],
)
def test_auto_is_penalized_on_noisy_data_unless_optimizers_are_compared(dataset, budget, penalty):
    study = {"dataset": dataset, "budget": budget, "sweep": {"optimizer": ["auto", "reseed", "de"]}}
    assert [recipe.penalty for recipe in recipes(study)] == [penalty, 0, 0]


@pytest.mark.parametrize(
    ("dataset", "centers", "scale"),
    [
        ("auto_mpg", [0, 1], "minmax"),
        ("auto_mpg", [-3, 3], None),
        ({"name": "auto_mpg", "scale": "standard"}, [0, 1], "standard"),
        ("digits", [0, 1], None),
        ("sinc", [0, 1], None),
    ],
)
def test_a_table_is_scaled_to_the_range_that_its_centers_are_bounded_to(dataset, centers, scale):
    (only,) = config.load({"dataset": dataset, "bounds": {"centers": centers}}).combinations()
    assert only.dataset.scale == scale
