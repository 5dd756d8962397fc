"""Three ways in which the labelled items may have been picked, and the count that each one allows.

Each function takes the batch's scores, the labelled items' scores and their labels, and `clusters`:
an id for each labelled item, and one for each item of the batch.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from qlib._checks.arrays import Array, Pair
from qlib.quantify.bootstrap import if_errors_were_unseen, wilson_range
from qlib.quantify.clusters import Clusters, widening
from qlib.quantify.estimate import clipped
from qlib.quantify.random_sample import prediction_powered, sample_interval


class Answer(NamedTuple):
    """A share, and how far its interval reaches. Nothing is clipped yet, so answers can be added up."""

    share: float
    chance: Array  # the reach down and up that is due to chance. Between independent counts it partly cancels
    parts: Array  # each labelled item's part in that error, then each batch item's: see clusters.py
    clusters: Clusters
    unknown: Array = np.zeros(2)  # further reach, for items that could be anything. This never cancels


def reach(share: float, low: float, high: float) -> Array:
    return np.array([share - low, high - share])


def parts_of_mean(values: Array) -> Array:
    return (values - values.mean()) / len(values)


def could_be_anything(share: float, clusters: Clusters) -> Answer:
    no_parts = np.zeros(sum(map(len, clusters)))
    return Answer(share, np.zeros(2), no_parts, clusters, unknown=reach(share, 0, 1))


def random_sample(batch: Array, scores: Array, labels: Array, clusters: Clusters, level: float) -> Answer:
    """Picked at random, so the labelled items are like the batch in every way: PPI."""
    fit = prediction_powered(batch, scores[labels], scores[~labels])
    parts = np.concatenate([parts_of_mean(labels - fit.weight * scores), fit.weight * parts_of_mean(batch)])
    worth = fit.effective_labels / widening(parts, clusters, level)
    low, high = sample_interval(fit.prevalence, worth, level)
    return Answer(fit.prevalence, reach(fit.prevalence, low, high), parts, clusters)


def label_shift(batch: Array, scores: Array, labels: Array, clusters: Clusters, level: float) -> Answer:
    """Picked by class, so each class scores as its labelled items do: PACC, with Fieller's interval.

    That keeps every share at which the batch's mean score is within chance of the mixture's.
    """
    positives = scores[labels]
    negatives = scores[~labels]
    P, N = len(positives), len(negatives)
    separation = positives.mean() - negatives.mean() if min(P, N) >= 2 else 0
    if separation < 1e-9:
        return could_be_anything(batch.mean(), clusters)
    shares = np.linspace(-1, 2, 3001)
    unclipped = np.clip((batch.mean() - negatives.mean()) / separation, shares[0], shares[-1])
    share = clipped(unclipped)

    labelled_parts = np.empty(len(labels))
    labelled_parts[labels] = -share * parts_of_mean(positives)
    labelled_parts[~labels] = -(1 - share) * parts_of_mean(negatives)
    parts = np.concatenate([labelled_parts, parts_of_mean(batch)])
    widened = widening(parts, clusters, level)

    misfit = batch.mean() - (negatives.mean() + shares * separation)
    variance = (
        batch.var() / len(batch)
        + shares**2 * positives.var(ddof=1) / P
        + (1 - shares) ** 2 * negatives.var(ddof=1) / N
    )
    t = stdtrit(min(P, N) - 1, (1 + level) / 2)
    allowed = shares[abs(misfit) <= t * np.sqrt(variance * widened)]

    # As in `bootstrap_range`: a batch is only a sample, and a few labels may show no error at all.
    sampled = wilson_range(share, len(batch) / widened, level)
    if_unseen = if_errors_were_unseen(share, P / widened, N / widened, level)
    ends = [unclipped, *allowed, *sampled, *if_unseen]
    return Answer(unclipped, reach(unclipped, min(ends), max(ends)), parts, clusters)


def covariate_shift(
    batch: Array, scores: Array, labels: Array, clusters: Clusters, level: float, bands: Pair
) -> Answer:
    """Picked by score, so a score means the same in the batch: average its calibrated probabilities.

    No curve is exactly right, so the scores are cut into `bands`, numbered for the labelled items and for
    the batch. Each band's own labels correct the curve there, which surveys call post-stratification.
    A band with no labels could be anything.
    """
    labelled_bands, batch_bands = bands
    corrected = batch.copy()
    labelled_parts = np.zeros(len(labels))
    reaches = []
    unknown = np.zeros(2)
    for band in np.unique(batch_bands):
        read = labelled_bands == band
        unread = batch_bands == band
        weight = unread.mean()
        curve_says = batch[unread].mean()
        if not read.any():
            unknown += weight * reach(curve_says, 0, 1)
            continue
        curve_errors = labels[read] - scores[read]
        band_share = clipped(curve_says + curve_errors.mean())
        corrected[unread] += band_share - curve_says
        labelled_parts[read] = weight * parts_of_mean(curve_errors)
        reaches.append(weight * reach(band_share, *sample_interval(band_share, read.sum(), level)))

    # The batch is only a sample too, so the bands' weights are themselves unsure.
    share = clipped(corrected.mean())
    explained = (corrected.var() + 1 / len(batch)) / (share * (1 - share) + 1 / len(batch))
    reaches.append(reach(share, *wilson_range(share, len(batch) / explained, level)))

    parts = np.concatenate([labelled_parts, parts_of_mean(corrected)])
    chance = np.linalg.norm(reaches, axis=0) * np.sqrt(widening(parts, clusters, level))
    return Answer(share, chance, parts, clusters, unknown)
