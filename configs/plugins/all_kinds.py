"""A placement, a baseline, a table and a test function of one's own, for all_kinds.yaml."""

import numpy as np

from rbfbench.plugins import baseline, dataset, placement


@placement
def farthest(x, units, rng):
    """Each next center is the row farthest from all centers so far."""
    centers = [x[rng.integers(len(x))]]
    distances = np.full(len(x), np.inf)
    while len(centers) < units:
        distances = np.minimum(distances, np.linalg.norm(x - centers[-1], axis=1))
        centers.append(x[distances.argmax()])
    return np.array(centers)


@baseline
def extra_trees(classification, trees: int = 100):
    """Extremely randomized trees, with the leaf size tuned."""
    from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor

    kind = ExtraTreesClassifier if classification else ExtraTreesRegressor
    return kind(n_estimators=trees), {"min_samples_leaf": [1, 3, 10]}


@dataset
def diabetes():
    """scikit-learn's table of 442 patients."""
    from sklearn.datasets import load_diabetes

    return load_diabetes(as_frame=True).frame


@dataset(x1=(-2, 2), x2=(-1, 1))
def camel(x1, x2):
    """The six-hump camel function."""
    return (4 - 2.1 * x1**2 + x1**4 / 3) * x1**2 + x1 * x2 + (4 * x2**2 - 4) * x2**2
