"""The analytic derivatives against finite differences of the NumPy network."""

import numpy as np
import pytest
import references
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.optimize import lsq_linear

from rbfbench.core import cores
from rbfbench.core.samples import Samples
from rbfbench.kernels import dense, derivatives
from rbfbench.training.objective.bounds import Bounds
from rbfbench.training.objective.curvature import curvatures
from rbfbench.training.objective.ledger import Budget, BudgetSpent, Ledger
from rbfbench.training.objective.network_cost import Objective, Task

shapes = st.tuples(st.integers(1, 5), st.integers(1, 4), st.integers(1, 3), st.integers(3, 600))


def problem(variant, normalized, shape, strategy=3, penalty=0.0, evaluations=None):
    units, inputs, outputs, rows = shape
    rng = np.random.default_rng(shape)
    network = references.random_network(rng, variant, normalized, units, inputs, outputs)
    samples = Samples(rng.random((rows, inputs)), 3 + rng.random((rows, outputs)))
    wide = Bounds() if variant == "sigmoid" else Bounds(centers=(-1.0, 2.0), widths=(0.01, 9.0))
    task = Task(samples, network, True, strategy, wide, penalty)
    return Objective(task, Ledger(Budget(evaluations=evaluations)))


def differences(function, point, step=1e-6):
    moves = step * np.eye(len(point))
    return np.array([function(point + m) - function(point - m) for m in moves]) / (2 * step)


def numpy_jacobian(scaled, q):
    samples = scaled.samples(np.arange(len(scaled.given)))

    def residuals(q):
        return (references.predict(scaled.network_at(q), samples.x) - samples.y).ravel()

    return differences(residuals, q), residuals(q)


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
@settings(max_examples=12)
@given(shapes)
def test_normal_equations_match_a_finite_difference_jacobian(variant, normalized, shape):
    objective = problem(variant, normalized, shape)
    scaled = objective.scaled
    q = scaled.from_point(objective.start)
    jacobian, residuals = numpy_jacobian(scaled, q)
    tile = derivatives.make_tile(scaled.shape, np.float64)
    normal, rows = derivatives.make_normal(len(q)), scaled.rows(np.float64)
    for first in 0, scaled.layout.widths.start, scaled.layout.weights.start:
        loss = derivatives.normal_equations(scaled.shape, q, rows, first, tile, normal)
        part, matrix = jacobian[first:], normal.matrix[first : len(q), first : len(q)]
        assert loss == pytest.approx(residuals @ residuals)
        np.testing.assert_allclose(np.tril(matrix), np.tril(part @ part.T), rtol=1e-6, atol=1e-5)
        np.testing.assert_allclose(normal.vector[first:], part @ residuals, rtol=1e-6, atol=1e-4)


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
@settings(max_examples=12)
@given(shapes, st.sampled_from([1, 2, 3]), st.sampled_from([0.0, 0.1]))
def test_gradient_matches_differences_of_the_cost(variant, normalized, shape, strategy, penalty):
    objective = problem(
        variant, normalized, shape, 3 if variant == "sigmoid" else strategy, penalty
    )
    cost, gradient = objective.gradient(objective.start)
    assert cost == pytest.approx(objective.cost(objective.start))
    np.testing.assert_allclose(gradient, differences(objective.cost, objective.start), atol=1e-7)


@pytest.mark.parametrize(("variant", "normalized"), references.KINDS)
def test_float32_gradient_is_close_and_the_same_on_two_threads(variant, normalized):
    objective = problem(variant, normalized, (5, 4, 2, 70_001))
    scaled = objective.scaled
    q = scaled.from_point(objective.start)
    (loss, slope), (exact_loss, exact_slope) = scaled.fast(q), scaled.exact(q)
    assert loss == pytest.approx(exact_loss, rel=1e-5)
    np.testing.assert_allclose(slope, exact_slope, atol=1e-4 * abs(exact_slope).max())
    with cores.use(2):
        np.testing.assert_array_equal(scaled.fast(q)[1], slope)


@pytest.mark.parametrize("variant", ["classical", "reduced", "simplified", "sigmoid"])
def test_curvatures_are_near_the_gauss_newton_diagonal(variant):
    objective = problem(variant, False, (4, 2, 3, 200))
    scaled = objective.scaled
    q = scaled.from_point(objective.start)
    diagonal = np.square(numpy_jacobian(scaled, q)[0]).sum(axis=1)
    floor = 0.05 * diagonal[: scaled.layout.weights.start].mean()
    np.testing.assert_allclose(np.log(curvatures(scaled, q)), np.log(diagonal + floor), atol=1.2)


def test_a_gradient_counts_two_evaluations_and_ends_at_the_budget():
    objective = problem("reduced", False, (2, 2, 1, 20), evaluations=3)
    objective.gradient(objective.start)
    assert objective.ledger.evaluations == 2
    with pytest.raises(BudgetSpent):
        objective.gradient(objective.start)
    assert objective.ledger.evaluations == 3


@given(st.integers(0, 1000))
def test_repeated_box_steps_reach_the_bounded_least_squares_answer(seed):
    rng = np.random.default_rng(seed)
    design, target = rng.normal(size=(12, 7)), 3 * rng.normal(size=12)
    box, point = np.array([[-0.5] * 7, [0.5] * 7]), np.zeros(7)
    for _ in range(5):
        before = design @ point - target
        gain = dense.box_step(design.T @ design, design.T @ before, np.zeros(7), box, 0, point)
        after = design @ point - target
        assert gain == pytest.approx(before @ before - after @ after, abs=1e-9)
    np.testing.assert_allclose(point, lsq_linear(design, target, box, "bvls").x, atol=1e-8)
