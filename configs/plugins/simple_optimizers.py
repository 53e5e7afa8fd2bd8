"""Two small optimizers, as a pattern for your own."""

import numpy as np

from rbfbench.plugins import optimizer


@optimizer
def hill_climb(problem, step: float = 0.03, tries: int = 20):
    """Move to the best of a few random steps."""
    best = problem.first_population(1)[0]
    lowest = problem.cost(best)
    while True:  # the budget ends this
        steps = problem.rng.normal(0, step, (tries, len(best))) * (problem.high - problem.low)
        points = problem.feasible(best + steps)
        costs = problem.cost(points)
        if costs.min() < lowest:
            best, lowest = points[costs.argmin()], costs.min()


@optimizer
def sign_descent(problem, rate: float = 0.002):
    """Step against the sign of the gradient."""
    point = problem.first_population(1)[0]
    while True:
        _, gradient = problem.gradient(point)
        point -= rate * np.sign(gradient) * (problem.high - problem.low)
        point = problem.feasible(point)
