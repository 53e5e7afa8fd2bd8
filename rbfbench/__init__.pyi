from rbfbench.api import Study as Study
from rbfbench.api import load as load
from rbfbench.api import run as run
from rbfbench.core.errors import InputError as InputError
from rbfbench.estimators import RBFClassifier as RBFClassifier
from rbfbench.estimators import RBFRegressor as RBFRegressor
from rbfbench.model.model import Model as Model
from rbfbench.training.placement.sequential import Learner as Learner

__version__: str
