"""Turn scores into probabilities: `METHODS[name](scores, labels)(new_scores)`."""

# ruff: noqa: F401 (whatever is imported here is exported)
from collections.abc import Callable

from numpy.typing import ArrayLike

from qlib.calibrate.curves import Calibrator, Sigmoid, asymmetric_sigmoid, beta, isotonic, sigmoid
from qlib.calibrate.densities import asymmetric_laplace, gaussian
from qlib.calibrate.temperatures import temperature

METHODS = {
    "sigmoid": sigmoid,
    "asymmetric-sigmoid": asymmetric_sigmoid,
    "gaussian": gaussian,
    "asymmetric-laplace": asymmetric_laplace,
    "isotonic": isotonic,
    "beta": beta,
}
