"""Calibrators that fit the curve from score to probability directly."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import isotonic_regression, minimize
from scipy.special import expit, log_expit

from qlib._checks.arrays import Array
from qlib._checks.calibrators import Curve, checked
from qlib.calibrate._logistic import logistic_fit, logistic_loss

Calibrator = Callable[[ArrayLike], Array]


@dataclass(frozen=True)
class Sigmoid(Curve):
    """Bennett's equation 8: 1 / (1 + exp(A x + B)). A = -1, B = 0 leaves naive Bayes as it was."""

    A: float
    B: float

    def probability(self, x: Array) -> Array:
        return expit(-(self.A * x + self.B))


def platt_targets(labels: Array) -> Array:
    """Platt's (1999) stand-ins for 1 and 0, which keep the slope finite when the classes separate."""
    P = labels.sum()
    N = len(labels) - P
    return np.where(labels, (P + 1) / (P + 2), 1 / (N + 2))


def platt_scaling(scores: Array, labels: Array) -> Sigmoid:
    """`sigmoid` without its input checks, for callers that have made their own."""
    (slope,), intercept = logistic_fit([scores], platt_targets(labels))
    return Sigmoid(A=-float(slope), B=-intercept)


@checked
def sigmoid(scores: Array, labels: Array) -> Sigmoid:
    """Platt scaling (Platt 1999), as in Bennett's section 5.1: fit equation 8 by maximum likelihood."""
    return platt_scaling(scores, labels)


@dataclass(frozen=True)
class AsymmetricSigmoid(Curve):
    """The `plain` sigmoid's log-odds, less `middle`, times `low` where negative and `high` elsewhere."""

    plain: Sigmoid
    middle: float
    low: float
    high: float

    def log_odds(self, x: Array) -> Array:
        z = -(self.plain.A * x + self.plain.B) - self.middle
        return z * np.where(z < 0, self.low, self.high)

    def probability(self, x: Array) -> Array:
        return expit(self.log_odds(x))


@checked
def asymmetric_sigmoid(scores: Array, labels: Array) -> AsymmetricSigmoid:
    """A sigmoid with one slope below probability 0.5 and another above it, on Platt's targets.

    Bennett (2000, section 6) asks for one and gives no formula: this form is ours. The search starts
    at the plain sigmoid, and each slope stays within a factor of 100 of that one's.
    """
    plain = platt_scaling(scores, labels)
    targets = platt_targets(labels)

    def bent(shape: Array) -> AsymmetricSigmoid:
        middle, log_low, log_high = shape.tolist()
        return AsymmetricSigmoid(plain, middle, float(np.exp(log_low)), float(np.exp(log_high)))

    def loss_and_gradient(shape: Array) -> tuple[float, Array]:
        curve = bent(shape)
        z = curve.log_odds(scores)
        below = z < 0
        effects_on_z = [-np.where(below, curve.low, curve.high), z * below, z * ~below]
        return len(z) * logistic_loss(z, targets), np.dot(effects_on_z, expit(z) - targets)

    log_slopes = (-np.log(100), np.log(100))
    best = minimize(loss_and_gradient, [0, 0, 0], jac=True, bounds=[(None, None), log_slopes, log_slopes])
    return bent(best.x)


@dataclass(frozen=True, eq=False)
class Staircase(Curve):
    """A height at each of some scores, with straight lines between them, and level beyond the ends."""

    scores: Array
    heights: Array

    def probability(self, x: Array) -> Array:
        return np.interp(x, self.scores, self.heights).clip(0, 1)


def rising_staircase(scores: Array, labels: Array) -> Staircase:
    """Find the share of positives at each score, then pool neighbours wherever it goes down."""
    distinct, place, items = np.unique(scores, return_inverse=True, return_counts=True)
    shares = np.bincount(place, weights=labels) / items
    return Staircase(distinct, isotonic_regression(shares, weights=items).x)


@partial(checked, wants_log_odds=False)
def isotonic(scores: Array, labels: Array) -> Staircase:
    """The rising staircase with the least squared error (Zadrozny and Elkan 2002)."""
    return rising_staircase(scores, labels)


@dataclass(frozen=True)
class Beta(Curve):
    """Log-odds of a ln p - b ln(1 - p) + c. The score is the log-odds of p, so neither log saturates."""

    a: float
    b: float
    c: float

    def probability(self, x: Array) -> Array:
        return expit(self.a * log_expit(x) - self.b * log_expit(-x) + self.c)


@checked
def beta(scores: Array, labels: Array) -> Beta:
    """Beta calibration (Kull, Silva Filho and Flach 2017).

    As in their paper, the targets are the labels, and a negative a or b is fixed at 0 and the rest refitted.
    """
    for_a = log_expit(scores)
    for_b = -log_expit(-scores)
    targets = labels.astype(float)
    (a, b), c = logistic_fit([for_a, for_b], targets)
    if a < 0:
        a = 0
        (b,), c = logistic_fit([for_b], targets)
    elif b < 0:
        b = 0
        (a,), c = logistic_fit([for_a], targets)
    return Beta(float(a), float(b), c)
