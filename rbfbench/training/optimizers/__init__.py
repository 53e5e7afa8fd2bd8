"""The optimizers, by name. Each is one file, and sees only an objective."""

from rbfbench.core.settings import Registry
from rbfbench.training.optimizers.optimizer import Optimizer

OPTIMIZERS: Registry[Optimizer] = Registry(
    "optimizer",
    {
        "auto": "rbfbench.training.optimizers.default:Auto",
        "lm": "rbfbench.training.optimizers.lm:LevenbergMarquardt",
        "lbfgs": "rbfbench.training.optimizers.lbfgs:Lbfgs",
        "multistart": "rbfbench.training.optimizers.multistart:Multistart",
        "reseed": "rbfbench.training.optimizers.reseed:Reseed",
        "least_squares": "rbfbench.training.optimizers.least_squares:LeastSquares",
        "pso": "rbfbench.training.optimizers.pso:ParticleSwarm",
        "ga": "rbfbench.training.optimizers.ga:GeneticAlgorithm",
        "hbiacm": "rbfbench.training.optimizers.hbiacm:Hbiacm",
        "de": "rbfbench.training.optimizers.de:DifferentialEvolution",
        "lshade": "rbfbench.training.optimizers.lshade:Lshade",
        "cmaes": "rbfbench.training.optimizers.cmaes:Cmaes",
        "random": "rbfbench.training.optimizers.random_search:RandomSearch",
        "none": "rbfbench.training.optimizers.none:NoOptimizer",
    },
    hint=" (your own needs --plugin FILE)",
)
