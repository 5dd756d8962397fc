"""Methods that fit the batch's whole score distribution as a mixture of the two classes'."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, as_scores
from qlib._checks.outliers import pulled_in
from qlib._checks.scores import with_labels
from qlib.quantify._shortcuts import either_side_of, in_blocks
from qlib.quantify.estimate import Estimate, guarded, raw_count, result

SHARES = np.arange(201) / 200  # design choice 6: 0% to 100% in steps of 0.5%


@result
class BestMixture(Estimate):
    shares: Array  # every share that was tried
    distances: Array  # how badly each of them fits
    share: float  # the best of them
    distance: float


@result
class MixtureOfCDFs(BestMixture):
    above: float  # the shares of the batch that lie beyond every training score
    below: float
    fitted: Array  # the rest of the batch, of which `share` is positive
    thresholds: Array  # where the four CDFs are read
    positive_cdf: Array
    negative_cdf: Array
    mixture_cdf: Array
    batch_cdf: Array


def cdf(scores: ArrayLike, at: ArrayLike) -> Array:
    """The empirical CDF (design choices 2 and 3): the share of scores at or below each point."""
    ordered = np.sort(as_scores(scores))
    return ordered.searchsorted(at, side="right") / len(ordered)


def mix(share: float | Array, positive: Array, negative: Array) -> Array:
    """Equation 3, divided by the batch's size. An array of shares gives a row for each."""
    return negative + np.multiply.outer(share, positive - negative)


def pp_area(x: Array, y: Array) -> Array:
    """The area between the diagonal and the P-P curve through the points (x, y) (design choice 5).

    Both CDFs are read at the same thresholds, and run from 0 to 1. Points are joined by straight
    lines, so tied scores make a slanted step. Area on either side counts: crossings do not cancel.
    """
    gap = np.subtract(x, y)
    left, right = gap[..., :-1], gap[..., 1:]
    heights = np.abs(left + right)  # each step is a trapezium,
    crosses = left * right < 0  # or two triangles where it crosses the diagonal
    a, b = left[crosses], right[crosses]
    heights[crosses] = (a**2 + b**2) / np.abs(a - b)
    return np.vecdot(heights, np.diff(x)) / 2


def ks_distance(x: Array, y: Array) -> Array:
    """The Kolmogorov-Smirnov statistic: the largest gap between two CDFs."""
    return np.abs(np.subtract(x, y)).max(axis=-1)


def _best_share(distances: Array) -> float:
    """The paper has no rule for tied minima: ours is the middle one."""
    tied = SHARES[distances <= distances.min() + 1e-12]
    return float(tied[len(tied) // 2])


@guarded
def mixture_model(
    batch: Array,
    positives: Array,
    negatives: Array,
    distance: Callable[[Array, Array], Array] = pp_area,
    clip: bool = True,
) -> MixtureOfCDFs:
    """MM (Forman 2005, section 3.3): the mixing share whose CDF is nearest to the batch's."""
    training = np.union1d(positives, negatives)

    # Design choice 4: items beyond every training score are counted as sure, and left out of the fit.
    above = clip & (batch > training.max())
    below = clip & (batch < training.min())
    inside = ~above & ~below
    fitted = batch[inside] if inside.any() else batch  # with none inside, the fit counts for nothing

    thresholds = either_side_of(training)
    positive_cdf = cdf(positives, thresholds)
    negative_cdf = cdf(negatives, thresholds)
    batch_cdf = cdf(fitted, thresholds)

    def misfit(shares: Array) -> Array:
        return distance(mix(shares, positive_cdf, negative_cdf), batch_cdf)

    distances = in_blocks(misfit, SHARES, len(thresholds))
    share = _best_share(distances)
    positives_in_batch = above.sum() + share * inside.sum()

    return MixtureOfCDFs(
        prevalence=float(positives_in_batch / len(batch)),
        share=share,
        distance=float(distances.min()),
        above=float(above.mean()),
        below=float(below.mean()),
        fitted=fitted,
        shares=SHARES,
        distances=distances,
        thresholds=thresholds,
        positive_cdf=positive_cdf,
        negative_cdf=negative_cdf,
        mixture_cdf=mix(share, positive_cdf, negative_cdf),
        batch_cdf=batch_cdf,
    )


def area_by_chance(share: float, size: int, P: int, N: int) -> float:
    """A leftover PP-Area that sampling noise alone rarely reaches. More suggests that a class has changed.

    A rule of thumb: half the combined standard error of the three CDFs.
    """
    return 0.5 * float(np.sqrt(1 / size + share**2 / P + (1 - share) ** 2 / N))


@guarded
def dys(batch: Array, positives: Array, negatives: Array, bins: int = 8) -> Estimate:
    """DyS (Maletzke et al. 2019): MM's idea on histograms, here with the Hellinger distance.

    Equal bins span the training scores; batch scores beyond them join the end bins.
    """
    training = pulled_in(*with_labels(positives, negatives))  # or one wild score would stretch the bins
    inner_edges = np.histogram_bin_edges(training, bins)[1:-1]

    def histogram(scores: Array) -> Array:
        return np.bincount(np.digitize(scores, inner_edges), minlength=bins) / len(scores)

    positive = histogram(positives)
    negative = histogram(negatives)
    if np.allclose(positive, negative):
        return raw_count(batch, "The histograms carry no information: both classes fill the bins alike.")
    mixtures = mix(SHARES, positive, negative)
    distances = np.linalg.norm(np.sqrt(mixtures) - np.sqrt(histogram(batch)), axis=1)
    share = _best_share(distances)
    distance = float(distances.min())
    return BestMixture(prevalence=share, share=share, distance=distance, shares=SHARES, distances=distances)
