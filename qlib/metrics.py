"""How wrong is a count, and how wrong is a probability?"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from qlib._checks.arrays import Array, Pair, as_fractions, as_labels, as_scores
from qlib.calibrate.curves import rising_staircase

ROUNDING = 5e-8  # a probability this far under a bin's edge is on it: computers hold 0.29 as 0.28999...


def normalized_cross_entropy(actual: ArrayLike, estimate: ArrayLike, size: ArrayLike) -> Array:
    """Forman's equation 4, in bits. An estimate of 0 or 1 first backs off by half of one item."""
    p = as_fractions(actual, "actual")
    x = as_fractions(estimate, "estimate")
    if not np.all(np.asarray(size) >= 1):
        raise ValueError("size is the number of items in the batch, so it must be at least 1.")
    half_count = 0.5 / np.asarray(size)
    x = np.where(x == 0, half_count, x)
    x = np.where(x == 1, 1 - half_count, x)
    return (rel_entr(p, x) + rel_entr(1 - p, 1 - x)) / np.log(2)


def wilson_interval(hits: ArrayLike, count: ArrayLike, z: float = 1.96) -> Pair:
    """Wilson's (1927) interval for a share, 95% by default. It is 0 to 1 where nothing was counted."""
    k, n = np.asarray(hits, dtype=float), np.asarray(count, dtype=float)  # whole numbers could overflow
    if not np.all((k >= 0) & (k <= n)):
        raise ValueError("hits must lie between 0 and count.")
    centre = (k + z**2 / 2) / (n + z**2)
    half = z * np.sqrt(k * (n - k) / np.maximum(n, 1) + z**2 / 4) / (n + z**2)
    return np.maximum(centre - half, 0), np.minimum(centre + half, 1)


def _forecasts(probabilities: ArrayLike, labels: ArrayLike) -> Pair:
    p = as_fractions(as_scores(probabilities, "probabilities"), "probabilities")
    return p, as_labels(labels, len(p))


def mse(probabilities: ArrayLike, labels: ArrayLike) -> float:
    """Mean squared error of the probabilities, also called the Brier score."""
    p, y = _forecasts(probabilities, labels)
    return float(np.mean((p - y) ** 2))


def log_loss(probabilities: ArrayLike, labels: ArrayLike) -> float:
    """Mean of -ln(probability given to the truth). One item costs at most -ln(1e-15), about 34.5."""
    p, y = _forecasts(probabilities, labels)
    given_to_truth = np.where(y, p, 1 - p)
    return float(-np.mean(np.log(np.maximum(given_to_truth, 1e-15))))


def f1(flagged: ArrayLike, labels: ArrayLike) -> float:
    """2 TP / (2 TP + FP + FN), and 0 when nothing is flagged and nothing is positive."""
    said = as_labels(flagged, np.size(flagged))
    y = as_labels(labels, len(said))
    return float(2 * np.sum(said & y) / max(said.sum() + y.sum(), 1))


class Reliability(NamedTuple):
    counts: Array  # items in each bin; an empty bin is kept, with NaN for its means
    predicted: Array  # mean probability
    observed: Array  # share that was really positive
    low: Array  # Wilson interval of `observed`
    high: Array


def reliability(probabilities: ArrayLike, labels: ArrayLike, bins: int = 10) -> Reliability:
    """Sort the probabilities into equal-width bins, and compare each bin with what happened.

    A bin holds its lower edge, and the last one holds 1 as well.
    """
    p, y = _forecasts(probabilities, labels)
    if not isinstance(bins, int | np.integer) or bins < 1:
        raise ValueError("bins must be a whole number, at least 1.")
    inner_edges = np.arange(1, bins) / bins
    index = np.digitize(p + ROUNDING, inner_edges)
    counts = np.bincount(index, minlength=bins)
    total = np.bincount(index, weights=p, minlength=bins)
    hits = np.bincount(index, weights=y, minlength=bins)
    divisor = np.where(counts > 0, counts, np.nan)
    return Reliability(counts, total / divisor, hits / divisor, *wilson_interval(hits, counts))


def expected_calibration_error(probabilities: ArrayLike, labels: ArrayLike, bins: int = 10) -> float:
    """ECE: the distance between stated and observed in each bin, averaged over the items."""
    table = reliability(probabilities, labels, bins)
    gaps = abs(table.predicted - table.observed)
    return float(np.nansum(table.counts * gaps) / table.counts.sum())


class BrierParts(NamedTuple):
    calibration: float  # stated probabilities differ from what happens
    refinement: float  # bins mix positives with negatives
    within_bins: float  # the remainder, from grouping unequal probabilities


def brier_parts(probabilities: ArrayLike, labels: ArrayLike, bins: int = 10) -> BrierParts:
    """DeGroot and Fienberg's (1983) split of the MSE. The three parts add up to it; lower is better.

    A bin forgets the order within it, which inflates the refinement of saturated probabilities.
    To compare a classifier before and after calibration, use `isotonic_parts`.
    """
    table = reliability(probabilities, labels, bins)
    weight = table.counts / table.counts.sum()
    calibration = float(np.nansum(weight * (table.predicted - table.observed) ** 2))
    refinement = float(np.nansum(weight * table.observed * (1 - table.observed)))
    return BrierParts(calibration, refinement, mse(probabilities, labels) - calibration - refinement)


class IsotonicParts(NamedTuple):
    calibration: float  # what the best rising curve would remove: CORP's miscalibration, MCB
    refinement: float  # what it would leave: CORP's uncertainty less discrimination, UNC - DSC


def isotonic_parts(probabilities: ArrayLike, labels: ArrayLike) -> IsotonicParts:
    """The CORP split of the MSE (Dimitriadis, Gneiting and Jordan 2021), which needs no bins.

    Refinement depends only on the order of the probabilities, so a strictly rising curve cannot change it.
    """
    p, y = _forecasts(probabilities, labels)
    refinement = mse(rising_staircase(p, y)(p), y)
    return IsotonicParts(mse(p, y) - refinement, refinement)
