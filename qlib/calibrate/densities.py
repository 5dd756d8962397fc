"""Calibrators that model each class's scores, then invert by Bayes' rule (Bennett 2000, section 6)."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from qlib._checks.arrays import Array
from qlib._checks.calibrators import Curve, checked


class Gaussian(NamedTuple):
    mean: float
    variance: float

    def log_density(self, x: Array) -> Array:
        return -((x - self.mean) ** 2 / self.variance + np.log(2 * np.pi * self.variance)) / 2


class Laplace(NamedTuple):
    peak: float
    left: float  # how fast the log density falls on each side of the peak
    right: float

    def log_density(self, x: Array) -> Array:
        height = self.left * self.right / (self.left + self.right)
        slope = np.where(x < self.peak, self.left, self.right)
        return np.log(height) - slope * abs(x - self.peak)


Density = Gaussian | Laplace


@dataclass(frozen=True)
class BayesRule(Curve):
    """The `prior` log-odds, plus the log of the ratio of the two classes' densities."""

    prior: float
    positive: Density
    negative: Density
    level_beyond: tuple[float, float] = (-np.inf, np.inf)

    def probability(self, x: Array) -> Array:
        x = x.clip(*self.level_beyond)
        evidence = self.positive.log_density(x) - self.negative.log_density(x)
        return expit(self.prior + evidence)


def _fit_each_class(fit: Callable[[Array, float], Density], positives: Array, negatives: Array) -> BayesRule:
    prior = float(np.log(len(positives) / len(negatives)))
    scores = np.concatenate([positives, negatives])
    deviations = np.concatenate([positives - positives.mean(), negatives - negatives.mean()])
    # Each class borrows one item's worth of this spread, so that a class of one still has a width.
    spread = deviations.std() or scores.std()
    if np.ptp(scores) == 0 or spread == 0:  # rounding can make either one 0 without the other
        alike = Gaussian(0, 1)
        return BayesRule(prior, alike, alike)
    return BayesRule(prior, fit(positives, spread), fit(negatives, spread))


def _fit_gaussian(scores: Array, spread: float) -> Gaussian:
    mean = scores.mean()
    variance = (np.sum((scores - mean) ** 2) + spread**2) / (len(scores) + 1)
    return Gaussian(float(mean), float(variance))


def _fit_laplace(scores: Array, spread: float) -> Laplace:
    peaks = np.sort(scores)
    size = len(scores)
    # With each score tried as the peak: the total distance to the scores below it, and above it.
    below = np.arange(1, size + 1) * peaks - np.cumsum(peaks) + spread / 2
    above = below + peaks.sum() - size * peaks
    # The likelihood is highest where their roots add up to least. Of tied peaks, take the lowest.
    best = np.argmin((np.sqrt(below) + np.sqrt(above)).round(6))
    shared = np.sqrt(below[best] * above[best])
    left = (size + 1) / (below[best] + shared)
    right = (size + 1) / (above[best] + shared)
    return Laplace(float(peaks[best]), float(left), float(right))


@checked
def gaussian(scores: Array, labels: Array) -> BayesRule:
    """A Gaussian for each class (Bennett 2000, section 4.2), each with its own variance.

    Maximum likelihood plus one item of pooled spread. The curve may turn back in the tails.
    """
    return _fit_each_class(_fit_gaussian, scores[labels], scores[~labels])


@checked
def asymmetric_laplace(scores: Array, labels: Array) -> BayesRule:
    """For each class, a peak with its own exponential slope on each side (Bennett 2003).

    Maximum likelihood plus one item of pooled spread, with the peak at one of the scores. Beyond the two
    peaks the curve would turn back if the nearer class had the thinner tail. There we hold it level.
    """
    rule = _fit_each_class(_fit_laplace, scores[labels], scores[~labels])
    if not (isinstance(rule.positive, Laplace) and isinstance(rule.negative, Laplace)):
        return rule
    lower, upper = sorted([rule.negative, rule.positive])
    lowest = lower.peak if lower.left > upper.left else -np.inf
    highest = upper.peak if upper.right > lower.right else np.inf
    return replace(rule, level_beyond=(lowest, highest))
