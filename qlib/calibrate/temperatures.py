"""Temperature scaling (Guo, Pleiss, Sun and Weinberger 2017): one number calibrates any number of classes."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import softmax

from qlib._checks.arrays import Array, warn
from qlib._checks.calibrators import as_columns, as_logits, check_no_wild_row

_WIDEST = 700  # the log of the temperature; e to a higher power is more than a computer can hold


@dataclass(frozen=True)
class Temperature:
    """softmax(logits / T). For two classes this is Bennett's equation 8, with A = -1 / T and B = 0."""

    T: float

    def probability(self, logits: Array) -> Array:
        below_top = logits - logits.max(axis=1, keepdims=True)
        with np.errstate(over="ignore"):  # minus infinity is a probability of 0, as it should be
            return softmax(below_top / self.T, axis=1)

    def __call__(self, logits: ArrayLike) -> Array:
        return self.probability(as_logits(logits))


def temperature(logits: ArrayLike, labels: ArrayLike) -> Temperature:
    """The temperature with the least log loss. `logits` is items by classes; `labels` are column numbers.

    Log loss is least where the logit that the probabilities expect is, on average, the true class's logit.
    """
    logits = as_logits(logits)
    labels = as_columns(labels, logits.shape)
    check_no_wild_row(logits, labels)
    items, classes = logits.shape
    targets = np.eye(classes)[labels]
    if np.all(logits[np.arange(items), labels] == logits.max(axis=1)):
        # With no mistake to learn from, T would fall to 0. As Platt does, allow for one not yet seen.
        doubt = 1 / (items + 2)
        targets = np.where(targets == 1, 1 - doubt, doubt / (classes - 1))
    below_top = logits - logits.max(axis=1, keepdims=True)

    def overconfidence(log_T: float) -> float:
        probabilities = Temperature(np.exp(log_T)).probability(logits)
        return np.sum((probabilities - targets) * below_top / items)

    if overconfidence(_WIDEST) >= 0:
        warn("The logits do not favour the true class, so every class gets the same probability.")
        return Temperature(float(np.exp(_WIDEST)))
    return Temperature(float(np.exp(brentq(overconfidence, -_WIDEST, _WIDEST, maxiter=200))))
