"""Other kinds of model, from scikit-learn, that a study can compare networks with."""

from rbfbench.core.settings import Registry
from rbfbench.training.baselines.baseline import Baseline

_MODELS = "rbfbench.training.baselines.standard"

BASELINES: Registry[Baseline] = Registry(
    "baseline",
    {
        "linear": f"{_MODELS}:Linear",
        "knn": f"{_MODELS}:NearestNeighbors",
        "svr": f"{_MODELS}:SupportVectors",
        "random_forest": f"{_MODELS}:RandomForest",
        "boosting": f"{_MODELS}:Boosting",
        "mlp": f"{_MODELS}:Perceptron",
        "gaussian_process": f"{_MODELS}:GaussianProcess",
    },
    hint=" (your own needs --plugin FILE)",
)
