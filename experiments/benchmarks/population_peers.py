"""Population optimizers from evosax and fcmaes."""

import functools

import numpy as np

from experiments.benchmarks.swarm_peers import batched_cost

MEMBERS = 40


def cmaes_members(parameters):
    return 4 + int(3 * np.log(parameters))


@functools.cache
def _evosax_search(name, work, form):
    """The whole loop, compiled, in float32 on the unit cube, with settings near ours."""
    import jax
    import jax.numpy as jnp
    import optax
    from evosax import algorithms

    network_cost, (low, high) = batched_cost(jnp, work, form), work.box.astype(np.float32)
    solution = jnp.zeros(len(low))
    if name == "cmaes":  # diagonal where ours is
        kind = algorithms.Sep_CMA_ES if len(low) > 200 else algorithms.CMA_ES
        method = kind(cmaes_members(len(low)), solution)
        settings = method.default_params.replace(std_init=0.2)
    elif name == "random":
        draw = functools.partial(jax.random.uniform, shape=solution.shape)
        method = algorithms.RandomSearch(MEMBERS, solution, draw)
        settings = method.default_params
    elif name == "de":
        method = algorithms.DifferentialEvolution(MEMBERS, solution)
        weights = {"differential_weight_min": 0.5, "differential_weight_max": 1.0}
        settings = method.default_params.replace(**weights)
    else:
        noise = optax.exponential_decay(0.03, work.iterations, 0.01)
        method = algorithms.SimpleGA(MEMBERS, solution, noise)
        settings = method.default_params.replace(crossover_rate=0.5)

    def cost(points):
        """evosax has no bounds, so the distance beyond one is charged, as in our CMA-ES."""
        inside = jnp.clip(points, 0, 1)
        return network_cost(low + inside * (high - low)) * (1 + ((points - inside) ** 2).sum(1))

    @jax.jit
    def search(key, evaluations):
        def step(i, state):
            asking, telling = jax.random.split(jax.random.fold_in(key, i))
            points, state = method.ask(asking, state, settings)
            points = points if name == "cmaes" else jnp.clip(points, 0, 1)
            return method.tell(telling, points, cost(points), state, settings)[0]

        first = jax.random.uniform(key, (method.population_size, len(low)))
        start = (first[0],) if name in ("cmaes", "random") else (first, cost(first))
        state = method.init(key, *start, settings)
        return jax.lax.fori_loop(1, evaluations // method.population_size, step, state).best_fitness

    return search


def evosax_trial(name, work, seed, evaluations, form, generator):
    """The best RMSE."""
    import jax

    return float(
        _evosax_search(name, work, form)(jax.random.key(seed, impl=generator), evaluations)
    )


def fcmaes_trial(name, problem):
    """Its C++ steps through ask and tell, on the cost that a plugin gets."""
    from fcmaes import cmaescpp, decpp
    from scipy.optimize import Bounds

    size, box = len(problem.low), Bounds(problem.low, problem.high)
    while True:  # the budget ends this
        if name == "de":
            method = decpp.DE_C(size, box, MEMBERS, rg=problem.rng)
        else:  # it scales the box to [-1, 1]
            settings = {"input_sigma": 0.4, "popsize": cmaes_members(size), "rg": problem.rng}
            method = cmaescpp.ACMA_C(size, box, max_evaluations=2 * problem.budget, **settings)
        while method.tell(problem.cost(method.ask())) == 0:
            pass
