import numpy as np
import pandas as pd
import pytest
from scipy import integrate, stats
from scipy import optimize as peer

from rbfbench import RBFRegressor
from rbfbench.core.errors import InputError
from rbfbench.data.scaling import fit_encoding
from rbfbench.data.table import Table
from rbfbench.model.columns import Labels
from rbfbench.model.covariance import Covariance, Term
from rbfbench.model.model import Model
from rbfbench.model.network import Network
from rbfbench.model.transforms import Transform
from rbfbench.model.uncertainty import Uncertainty
from rbfbench.use.goal import Goal
from rbfbench.use.next_runs import _Acquisition, log_expected_improvement
from rbfbench.use.optimize import optimize
from rbfbench.use.region import Region

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def kriged(inputs, targets, width=3.0, transform="none"):
    """A Gaussian process of a given width through the rows."""
    encoding = fit_encoding(Table(inputs, targets), "standard", transform)
    x, y = encoding.encode(inputs), encoding.encode_targets(targets)
    term = Term("gaussian", tuple(range(x.shape[1])), np.full(x.shape[1], width), 1.0)
    covariance = Covariance((term,), 1e-10)
    weights = np.linalg.solve(covariance.between(x, x) + 1e-10 * np.eye(len(x)), y)
    whole = Network("simplified", x, np.full((1, 1), width), weights)
    return Model(
        encoding, whole, uncertainty=(Uncertainty(covariance, x).with_reach(x),) * len(targets)
    )


def test_the_slopes_of_the_acquisition_match_differences():
    rng = np.random.default_rng(0)
    a, b = rng.uniform(1, 3, (2, 6))
    model = kriged({"a": a, "b": b}, {"cost": np.sin(3 * a) * b, "mass": a + b}, 1.0, {"a": "log"})
    logarithm = Transform.fitted(np.array([-2.0, 2.0]), 0.0, zero=-3.0)
    terms = Term("matern52", (1, 0), np.array([1.0, 2.0]), 1.0), Term("gaussian", (1,), a[:1], 0.5)
    known = Uncertainty(Covariance(terms, 1e-6, (None, logarithm)), model.network.centers, 2.0)
    goal, region = Goal.of(model, None, "cost", ["mass <= 4"]), Region.of(model.encoding)
    acquisition = _Acquisition(goal, region, [known, model.uncertainty[1]], -1.0, [])
    points, steps = rng.uniform(0.1, 0.9, (5, 2)), 1e-6 * np.eye(2)[:, None]
    expected = (acquisition.cost(points + steps) - acquisition.cost(points - steps)).T / 2e-6
    np.testing.assert_allclose(acquisition.slope(points), expected, rtol=1e-3, atol=1e-4)


def grid(side):
    return [axis.ravel() for axis in np.meshgrid(*[np.linspace(0, 1, side)] * 2)]


@pytest.fixture(scope="module")
def bowl():
    """The cost is lowest at a = 0.3 and b = 60, in the middle one of three alloys."""
    a, b = (np.tile(axis, 3) for axis in grid(7))
    alloy = np.repeat([0, 1, 2], 49)
    inputs = {"a": a, "alloy": Labels(alloy, ("al", "fe", "ti")), "b": 100 * b}
    cost = 1 + (a - 0.3) ** 2 + (b - 0.6) ** 2 + np.array([0.2, 0, 0.1])[alloy]
    return kriged(inputs, {"cost": cost, "mass": 1 + a + b}, transform={"mass": "log"})


@pytest.mark.parametrize(
    ("asked", "expected"),
    [
        ({"minimize": "cost"}, (0.3, "fe", 60)),
        ({"maximize": "cost"}, (1, "al", 0)),
        ({"minimize": "cost", "fix": {"a": 0.9, "alloy": "al"}}, (0.9, "al", 60)),
        ({"minimize": "cost", "within": {"b": (70, None), "alloy": ["al", "ti"]}}, (0.3, "ti", 70)),
        ({"minimize": "cost", "where": "mass <= 1.5"}, (0.1, "fe", 40)),
        ({"minimize": "cost", "where": ["mass>=2.3", "mass<3"]}, (0.5, "fe", 80)),
    ],
    ids=str,
)
def test_the_best_inputs_are_found(bowl, asked, expected):
    found = optimize(bowl, **asked)
    (row,) = found.table.itertuples()
    assert (row.a, row.b) == pytest.approx(expected[::2], rel=0.01)
    assert row.alloy == expected[1]
    predicted = bowl.predict(found.table)[0]
    assert (row.predicted_cost, row.predicted_mass) == pytest.approx(tuple(predicted))
    assert row.lower_cost < row.predicted_cost < row.upper_cost
    assert (row.warning, found.warnings) == ("", [])


def test_a_limit_is_kept_and_reached(bowl):
    mass = optimize(bowl, minimize="cost", where="mass<=1.5").table["predicted_mass"][0]
    assert 1.5 - 1e-5 < mass <= 1.5


@pytest.mark.parametrize("seed", range(3))
def test_no_descent_of_scipys_finds_a_lower_valley(seed):
    rng = np.random.default_rng(seed)
    inputs = {f"x{k}": np.array([0.0, 1.0]) for k in range(5)}
    encoding = fit_encoding(Table(inputs, {"y": np.zeros(2)}), "none")
    widths = rng.uniform(0.03, 0.4, (60, 5))
    network = Network("classical", rng.random((60, 5)), widths, rng.normal(size=(60, 1)))

    def value_and_slope(point):
        return network.predict(point[None]).item(), network.gradient(point[None])[0, 0]

    descents = (
        peer.minimize(value_and_slope, start, jac=True, bounds=[(0, 1)] * 5).fun
        for start in (*network.centers, *rng.random((40, 5)))
    )
    found = optimize(Model(encoding, network), minimize="y")
    assert found.table["predicted_y"][0] <= min(descents) + 1e-7
    assert "no intervals" in found.warnings[0]


def test_an_input_over_many_decades_is_searched_at_every_scale():
    load = np.geomspace(1e-6, 1e3, 19)
    model = kriged({"load": load}, {"y": (np.log10(load) + 4.2) ** 2}, transform={"load": "log"})
    assert optimize(model, minimize="y").table["load"][0] == pytest.approx(10**-4.2, rel=0.02)


def test_an_empty_corner_of_the_training_range_is_named():
    a, b = grid(12)
    a, b = a[abs(a - b) < 0.2], b[abs(a - b) < 0.2]
    found = optimize(kriged({"a": a, "b": b}, {"y": a - b}, width=6.0), maximize="y")
    assert found.table["warning"][0] == "far from the training rows"
    assert (
        "do not support" in found.warnings[0]
        and "Near the data, y reaches 0.2" in found.warnings[0]
    )


def test_bounds_beyond_the_training_range_are_named(bowl):
    found = optimize(bowl, maximize="mass", within={"a": (0, 1.1)})
    assert found.table["warning"][0] == "a outside the training range"
    assert "'a' is outside the training range" in found.warnings[0]


@pytest.mark.parametrize(
    ("asked", "reason"),
    [
        ({}, "Name a target"),
        ({"minimize": "Cost"}, "did you mean 'cost'"),
        ({"minimize": "cost", "maximize": "mass"}, "not both"),
        ({"minimize": "cost", "where": "mass=2"}, "such as"),
        ({"minimize": "cost", "where": "a<2"}, "--within"),
        ({"minimize": "cost", "where": "mass<0.5"}, "the nearest give mass = 1"),
        ({"minimize": "cost", "within": {"a": (2, 1)}}, "from low to high"),
        ({"minimize": "cost", "fix": {"a": "nan"}}, "is a number"),
        ({"minimize": "cost", "fix": {"alloy": "cu"}}, "never saw 'cu'"),
        ({"minimize": "cost", "fix": {"c": 1}}, "no input 'c'"),
        ({"suggest": 0}, "from 1 to"),
        ({"suggest": 4, "fix": {"a": 0, "b": 0}}, "only 3 different runs"),
    ],
    ids=str,
)
def test_an_impossible_request_is_refused(bowl, asked, reason):
    with pytest.raises(InputError, match=reason):
        optimize(bowl, **asked)


@pytest.mark.parametrize("gain", [3.0, 0.0, -0.5, -12.0])
def test_expected_improvement_is_its_integral(gain):
    integral = integrate.quad(lambda v: v * stats.norm.pdf(v, gain, 2), 0, 40, epsabs=0)[0]
    assert log_expected_improvement(np.array(gain), 2.0) == pytest.approx(np.log(integral))


def test_expected_improvement_keeps_its_order_where_it_underflows():
    assert (np.diff(log_expected_improvement(-np.geomspace(10, 1e12, 200), 1.0)) < 0).all()


def test_suggestions_lead_out_of_a_shallow_valley():
    def forrester(x):
        return (6 * x - 2) ** 2 * np.sin(12 * x - 4)

    x = np.array([0.0, 0.1, 0.2, 0.4, 1.0])
    for _ in range(7):
        model = kriged({"x": x}, {"y": forrester(x)}, width=0.5)
        x = np.append(x, optimize(model, minimize="y", suggest=1).table["x"])
    assert forrester(x).min() < -6.0


def test_suggestions_are_spread_out_and_heed_limits(bowl):
    table = optimize(bowl, minimize="cost", where="mass<=1.5", fix={"alloy": "fe"}, suggest=4).table
    points = np.column_stack([table["a"], table["b"] / 100])
    assert points[0] == pytest.approx([0.1, 0.4], abs=0.02)
    assert min(np.linalg.norm(p - q) for k, p in enumerate(points) for q in points[:k]) > 0.04


def test_a_failed_run_is_not_suggested_again():
    x = np.linspace(0, 1, 21)
    y = np.where(np.arange(21) == 10, 99.0, (x - 0.5) ** 2)
    model = RBFRegressor().fit(x[:, None], y).model_
    assert optimize(model, minimize="y").table["x1"][0] == pytest.approx(0.5, abs=0.01)
    assert abs(optimize(model, minimize="y", suggest=3).table["x1"] - 0.5).min() > 0.02


def test_with_no_target_suggestions_fill_the_gaps():
    x = np.concatenate([np.linspace(low, low + 0.2, 8) for low in (0, 0.4, 0.8)])
    table = optimize(kriged({"x": x}, {"y": np.sin(9 * x)}, width=0.15), suggest=2).table
    assert sorted(table["x"]) == pytest.approx([0.3, 0.7], abs=0.05)


def test_results_that_were_added_to_are_kept(bowl, tmp_path):
    found, out = optimize(bowl, minimize="cost"), tmp_path / "best.csv"
    assert found.write(out) == found.write(out) == []
    pd.read_csv(out).assign(measured=1.0).to_csv(out, index=False)
    assert "best.previous-1.csv" in found.write(out)[0]
    assert "measured" in pd.read_csv(tmp_path / "best.previous-1.csv")
