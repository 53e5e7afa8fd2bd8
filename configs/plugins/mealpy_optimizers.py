"""mealpy's optimizers as one plugin. It needs `pip install mealpy==3.0.2`."""

import mealpy
from scipy.stats import qmc

from rbfbench.core.settings import suggest
from rbfbench.plugins import optimizer


class SeededPSS(mealpy.PSS.OriginalPSS):
    """mealpy's own draws its Latin hypercubes without a seed."""

    def create_population(self, pop_size=None):
        return qmc.LatinHypercube(self.problem.n_dims, rng=self.generator).random(pop_size)


ALGORITHMS = mealpy.get_all_optimizers(verbose=False) | {"OriginalPSS": SeededPSS}
MOST_EPOCHS = 100_000  # mealpy's own limit


@optimizer
def mealpy_algorithm(problem, algorithm: str = "OriginalGWO", population: int = 40):
    """Any optimizer of mealpy, by its class name."""
    if algorithm not in ALGORITHMS:
        raise ValueError(f"mealpy has no {algorithm}; {suggest(algorithm, ALGORITHMS)}")
    calls = 0

    def counted_cost(point):
        nonlocal calls
        calls += 1
        return problem.cost(point)

    def solve(epochs):
        box = mealpy.FloatVar(lb=problem.low, ub=problem.high)
        task = {"obj_func": counted_cost, "bounds": box, "minmax": "min", "log_to": None}
        # Some constructors refuse a run that is shorter than one of their own default settings.
        model = ALGORITHMS[algorithm](epoch=MOST_EPOCHS, pop_size=population)
        model.epoch = epochs
        first = None if problem.start is None else problem.first_population(model.pop_size)
        model.solve(task, starting_solutions=first, seed=int(problem.rng.integers(2**31)))

    # Algorithms spend different amounts per epoch. A short run measures that, so that the real
    # run's schedules stretch over the rest of the budget.
    solve(2)
    per_epoch = max(1, (calls - population) / 2)
    while True:
        solve(min(MOST_EPOCHS, int((problem.budget - calls) / per_epoch) + 2))
