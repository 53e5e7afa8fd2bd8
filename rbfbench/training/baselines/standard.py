"""The built-in baselines."""

import math
from typing import ClassVar, Literal

import numpy as np

from rbfbench.core.samples import Samples
from rbfbench.training.baselines.baseline import Baseline, SearchSpace

_LIKELIHOOD_ROWS = 400  # that a Gaussian process learns its kernel from
_MOST_LENGTH_SCALES = 30  # more inputs share one
_BATCH_ROWS = 2000  # above this, a perceptron learns from minibatches


def _powers(base: float, first: int, last: int, unit: float = 1.0) -> list[float]:
    return [unit * base**power for power in range(first, last + 1)]


class Linear(Baseline):
    """Ridge regression, or logistic regression for classes."""

    name: Literal["linear"] = "linear"
    library: ClassVar[str] = "sklearn.linear_model"
    standardizes_inputs: ClassVar[bool] = True

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.linear_model import LogisticRegression, Ridge

        if samples.classification:
            return SearchSpace(LogisticRegression(max_iter=1000), {"C": _powers(10, -4, 4)})
        return SearchSpace(Ridge(), {"alpha": _powers(10, -6, 6)})


class NearestNeighbors(Baseline):
    """The mean or the vote of the k nearest rows, equal or weighted by distance."""

    name: Literal["knn"] = "knn"
    library: ClassVar[str] = "sklearn.neighbors"
    weighs_rows: ClassVar[bool] = False

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

        kind = KNeighborsClassifier if samples.classification else KNeighborsRegressor
        counts = [k for k in (1, 2, 3, 5, 8, 13, 21, 34, 55) if k <= max(1, len(samples) // 2)]
        return SearchSpace(kind(), {"n_neighbors": counts, "weights": ["uniform", "distance"]})


class SupportVectors(Baseline):
    """A support vector machine with a Gaussian kernel, for regression or classes."""

    name: Literal["svr"] = "svr"
    library: ClassVar[str] = "sklearn.svm"
    most_rows: ClassVar[float] = 100_000
    tuning_rows: ClassVar[int] = 2000

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.svm import SVC, SVR

        usual_gamma = 1 / (float(samples.x.var(axis=0).sum()) or 1.0)
        grid = {"C": _powers(5, -3, 3, 8), "gamma": _powers(3, -6, 6, usual_gamma)}
        if samples.classification:
            return SearchSpace(SVC(), grid, stepwise=True)
        return SearchSpace(SVR(), grid | {"epsilon": [0.003, 0.02, 0.1, 0.3]}, stepwise=True)


class RandomForest(Baseline):
    """A random forest of 300 trees."""

    name: Literal["random_forest"] = "random_forest"
    library: ClassVar[str] = "sklearn.ensemble"
    tuning_rows: ClassVar[int] = 3000

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

        kind = RandomForestClassifier if samples.classification else RandomForestRegressor
        shares = [0.05, 0.15, 0.33, 0.6] if samples.classification else [0.2, 0.33, 0.6, 1.0]
        grid: dict[str, list[float]] = {"max_features": shares, "min_samples_leaf": [1, 3, 10]}
        return SearchSpace(kind(n_estimators=40), grid, final={"n_estimators": 300}, stepwise=True)


class Boosting(Baseline):
    """Gradient-boosted trees on histograms."""

    name: Literal["boosting"] = "boosting"
    library: ClassVar[str] = "sklearn.ensemble"

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor

        classes = samples.classification
        kind = HistGradientBoostingClassifier if classes else HistGradientBoostingRegressor
        # Its own early stopping would split at random, through groups and against the order.
        trees = kind(early_stopping=False, min_samples_leaf=min(20, 1 + len(samples) // 50))
        grid = {"max_iter": [12, 35, 100, 300, 900], "max_leaf_nodes": [4, 12, 36]}
        return SearchSpace(trees, grid, stepwise=True)


class Perceptron(Baseline):
    """A multilayer perceptron with one or two hidden layers."""

    name: Literal["mlp"] = "mlp"
    library: ClassVar[str] = "sklearn.neural_network"
    standardizes_inputs: ClassVar[bool] = True

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.neural_network import MLPClassifier, MLPRegressor

        kind = MLPClassifier if samples.classification else MLPRegressor
        if len(samples) > _BATCH_ROWS:
            network, sizes = kind(learning_rate_init=0.003), [(32,), (64, 64), (128, 128)]
        else:
            network = kind(activation="tanh", solver="lbfgs", max_iter=400, tol=1e-6)
            sizes = [(6,), (24,), (24, 24)]
        alphas = _powers(10, -4, 2)
        return SearchSpace(network, {"hidden_layer_sizes": sizes, "alpha": alphas}, stepwise=True)


class GaussianProcess(Baseline):
    """A Gaussian process with a length scale for each input, found by marginal likelihood."""

    name: Literal["gaussian_process"] = "gaussian_process"
    library: ClassVar[str] = "sklearn.gaussian_process"
    weighs_rows: ClassVar[bool] = False
    most_rows: ClassVar[float] = 10_000
    tuning_rows: ClassVar[int] = 2000

    def search_space(self, samples: Samples, rng: np.random.Generator) -> SearchSpace:
        from sklearn.gaussian_process import GaussianProcessRegressor
        from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

        part, spreads = samples.at_most(_LIKELIHOOD_ROWS, rng), samples.spreads()
        lengths = np.where(spreads > 0, spreads, 1.0) * math.sqrt(len(spreads))
        if len(lengths) > _MOST_LENGTH_SCALES:
            lengths = np.array([np.linalg.norm(spreads) or 1.0])

        def fitted(smoothness: float) -> GaussianProcessRegressor:
            shape = Matern(lengths / 2, np.outer(lengths, [1e-3, 1e3]), smoothness)
            kernel = ConstantKernel(1.0, (1e-3, 1e4)) * shape + WhiteKernel(0.05, (1e-8, 2))
            return GaussianProcessRegressor(kernel).fit(part.x, part.y)

        likeliest = max(map(fitted, (2.5, math.inf)), key=lambda p: p.log_marginal_likelihood())
        # The likelihood takes rows to be independent; validation may call for more noise.
        process = GaussianProcessRegressor(likeliest.kernel_, optimizer=None)
        return SearchSpace(process, {"alpha": [1e-10, 1e-3, 1e-1]})
