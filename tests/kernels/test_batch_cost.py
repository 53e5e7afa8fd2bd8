from dataclasses import replace

import numpy as np
import pytest
import references
from hypothesis import given
from hypothesis import strategies as st

from rbfbench.core.samples import Samples
from rbfbench.training.objective.batch import BatchCost


def reference_cost(network, samples, ridge):
    q = network if network.variant == "sigmoid" else replace(network, widths=1 / network.widths)
    return np.sqrt(references.rmse(network, samples.x, samples.y) ** 2 + ridge @ q.flatten() ** 2)


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
@given(
    sizes=st.tuples(st.integers(1, 12), st.integers(1, 9), st.integers(1, 3)),
    rows=st.integers(1, 130),
    strategy=st.integers(1, 3),
    penalized=st.booleans(),
)
def test_agrees_with_numpy(variant, normalized, sizes, rows, strategy, penalized):
    rng = np.random.default_rng([*sizes, rows])
    base, *others = (references.random_network(rng, variant, normalized, *sizes) for _ in range(4))
    samples = Samples(rng.random((rows, sizes[1])), rng.normal(size=(rows, sizes[2])))
    ridge = rng.random(base.parameters) * 0.01 * penalized
    first = [base.centers.size + base.widths.size, base.centers.size, 0][strategy - 1]
    ridge[: max(first, base.centers.size)] = 0
    points = np.array([other.flatten()[first:] for other in others])
    networks = [base.unflatten(np.concatenate([base.flatten()[:first], p])) for p in points]
    expected = [reference_cost(network, samples, ridge) for network in networks]
    costs = BatchCost(base, samples, ridge, first)(points)
    np.testing.assert_allclose(costs, expected, rtol=5e-5, atol=2e-5)


@pytest.mark.parametrize("width", [1e-4, 0.005, 0.02])
def test_narrow_units_far_from_the_middle_stay_accurate(width):
    rng = np.random.default_rng(0)
    network = references.random_network(rng, "reduced", units=1)
    network = replace(network, centers=np.array([[0.9, 0.9]]), widths=np.array([[width]]))
    x = np.vstack([rng.random((100, 2)), rng.normal(0.9, width, (20, 2))])
    samples = Samples(x, references.predict(network, x))
    assert BatchCost(network, samples, np.zeros(5), 0)(network.flatten()[None]) < 2e-4


@pytest.mark.parametrize(("shift", "size"), [(1e9, 1), (0, 1e9), (0, 1e-9)])
def test_the_data_s_scale_does_not_matter(shift, size):
    rng = np.random.default_rng(1)
    unit = references.random_network(rng, "classical")
    x, y = rng.random((70, 2)), rng.random((70, 1))
    network = replace(
        unit,
        centers=unit.centers * size + shift,
        widths=unit.widths * size,
        weights=unit.weights * size,
        bias=unit.bias * size + shift,
    )
    samples = Samples(x * size + shift, y * size + shift)
    cost = BatchCost(network, samples, np.zeros(network.parameters), 0)(network.flatten()[None])
    assert cost[0] / size == pytest.approx(references.rmse(unit, x, y), rel=1e-5)


def test_a_sum_stops_at_its_ceiling_and_not_before():
    rng = np.random.default_rng(2)
    network = references.random_network(rng, "reduced")
    samples = Samples(rng.random((640, 2)), rng.random((640, 1)))
    batch = BatchCost(network, samples, np.zeros(network.parameters), 0)
    point = batch.to_frame(network.flatten()[None])
    (whole,) = batch.sums(point, np.array([np.inf]))
    assert batch.sums(point, np.array([whole * 1.001])) == whole
    assert whole / 4 <= batch.sums(point, np.array([whole / 4])) < whole / 2


def test_sums_over_many_rows_stop_at_their_own_ceilings():
    rng = np.random.default_rng(3)
    networks = [references.random_network(rng, "classical", False, 3, 9, 1) for _ in range(3)]
    samples = Samples(rng.random((40_000, 9)), rng.random((40_000, 1)))
    ridge = np.zeros(networks[0].parameters)
    ridge[-4:] = 0.01
    batch = BatchCost(networks[0], samples, ridge, 0)
    points = np.array([network.flatten() for network in networks])
    expected = [reference_cost(network, samples, ridge) for network in networks]
    np.testing.assert_allclose(batch(points), expected, rtol=1e-5)
    whole = batch.to_sum(batch(points))
    stopped = batch.sums(batch.to_frame(points), whole * [0.1, 0.6, 2]) / whole
    np.testing.assert_allclose(stopped, [0.1, 0.6, 1], atol=0.005)


def test_a_sum_does_not_depend_on_the_other_points_of_its_batch():
    rng = np.random.default_rng(4)
    network = references.random_network(rng, "classical", units=10)
    batch = BatchCost(network, Samples(rng.random((200, 2)), rng.random((200, 1))), np.zeros(51), 0)
    points = batch.to_frame(rng.uniform(1e-3, 1, (150, 51)))  # some too narrow to multiply out
    ceilings = batch.sums(points, np.full(150, np.inf)) * rng.uniform(0, 2, 150)
    alone = [batch.sums(points[i : i + 1], ceilings[i : i + 1])[0] for i in range(150)]
    np.testing.assert_array_equal(batch.sums(points, ceilings), alone)


def test_sorting_the_rows_changes_no_cost_and_stops_sums_sooner():
    rng = np.random.default_rng(5)
    network, x = references.random_network(rng, "classical", linear=True), rng.random((640, 2))
    y = (
        references.predict(network, x) + (np.arange(640) >= 608)[:, None]
    )  # only the last block errs
    samples = Samples(x, y, weights=rng.uniform(0.5, 1.5, 640))
    batch = BatchCost(network, samples, np.zeros(network.parameters), 0)
    point = batch.to_frame(network.flatten()[None])
    whole = batch.sums(point, np.array([np.inf]))
    batch.put_worst_rows_first(point[0])
    assert batch.sums(point, np.array([np.inf])) == pytest.approx(whole, rel=1e-5)
    assert batch.sums(point, np.array([1e-30])) == pytest.approx(whole, rel=1e-5)
