"""Counting when the labelled items are a random sample of what is counted.

Then the labels alone give an honest answer, and the classifier's only job is to make it more precise.
Nothing is assumed about how the classes look, or about how good the classifier is.
"""

from __future__ import annotations

from bisect import bisect_left
from math import inf

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import gammaincinv

from qlib._checks.arrays import as_fractions, as_scores
from qlib._checks.scores import warn_of_another_scale, with_labels
from qlib.quantify.bootstrap import wilson_range
from qlib.quantify.estimate import Estimate, Interval, clipped, result


@result
class PredictionPowered(Estimate):
    unclipped: float
    labels_alone: float
    batch_mean: float
    labelled_mean: float
    weight: float
    effective_labels: float  # how many labels would be as precise with no classifier


def prediction_powered(batch: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> PredictionPowered:
    """Prediction-powered inference with a tuned weight: PPI++ (Angelopoulos, Duchi and Zrnic 2023).

    If the batch scores higher than the labelled sample, the sample was probably short of positives.
    So move the labels' own share by that difference, with a weight that says how far to trust it.

    The positives and negatives together must be a random sample of the batch's source, and either may
    be empty. Their scores may be held-out margins, probabilities, ratings or 0/1 verdicts.
    """
    batch = as_scores(batch, "batch")
    if np.size(positives) + np.size(negatives) == 0:
        raise ValueError("There are no labelled items: positives and negatives are both empty.")
    scores, labels = with_labels(np.asarray(positives), np.asarray(negatives))
    scores = as_scores(scores, "positives + negatives")
    warn_of_another_scale(batch, scores)
    n, N = len(scores), len(batch)

    # This weight gives the smallest variance. A useless classifier gets 0, which leaves the labels alone.
    covariance = np.mean((labels - labels.mean()) * (scores - scores.mean()))
    score_variance = np.concatenate([scores, batch]).var(ddof=1)
    weight = clipped(covariance / ((1 + n / N) * score_variance)) if score_variance > 0 else 0.0

    unclipped = float(labels.mean() + weight * (batch.mean() - scores.mean()))
    variance = np.var(labels - weight * scores) / n + np.var(weight * batch) / N
    variance_left = variance / (labels.var() / n) if weight > 0 else 1.0

    return PredictionPowered(
        prevalence=clipped(unclipped),
        unclipped=unclipped,
        labels_alone=float(labels.mean()),
        batch_mean=float(batch.mean()),
        labelled_mean=float(scores.mean()),
        weight=weight,
        effective_labels=_effective_labels(n, labels.mean(), variance_left),
    )


def _effective_labels(n: int, share: float, variance_left: float) -> float:
    """How many labels alone would be as precise as n with a classifier that leaves this much variance.

    A classifier can look perfect on a handful of positives by luck. So we add to the rarer class two
    imagined items, on which the classifier was no help.
    """
    rarer = n * min(share, 1 - share)
    cautious = (rarer * variance_left + 2) / (rarer + 2)
    return float(n / cautious)


def sample_interval(share: float, labels: float, level: float) -> Interval:
    """Wilson's interval for a share of so many labels. PPI's is this, with its `effective_labels`.

    Wilson's is too sure when only one or two items of a class were seen. There it is widened to the
    Poisson limit, as Brown, Cai and DasGupta (2001) advise.
    """
    low, high = wilson_range(share, labels, level)
    positives = share * labels
    negatives = (1 - share) * labels
    if 0 < positives < 2.5:
        low = np.fmin(low, gammaincinv(positives, 1 - level) / labels)
    if 0 < negatives < 2.5:
        high = np.fmax(high, 1 - gammaincinv(negatives, 1 - level) / labels)
    return min(float(low), share), max(float(high), share)


def labels_needed(
    width: float,
    prevalence: float = 0.5,
    correlation: float = 0,
    batch_size: float = inf,
    level: float = 0.95,
) -> int:
    """How many random labels give a prediction-powered interval this wide, from end to end?

    `correlation` is between score and label; at 0 the answer is for the labels alone.
    The prevalence that needs the most labels is 0.5.
    """
    if not 0.0001 <= width < 1:
        raise ValueError("width must lie between 0.0001 and 1: write 10 points (5 either way) as 0.1.")
    if not (abs(correlation) <= 1 and batch_size >= 1):
        raise ValueError("correlation must lie between -1 and 1, and batch_size must be at least 1.")
    as_fractions(prevalence, "prevalence")

    def is_enough(n: int) -> bool:
        variance_left = 1 - max(correlation, 0) ** 2 / (1 + n / batch_size)
        low, high = sample_interval(prevalence, _effective_labels(n, prevalence, variance_left), level)
        return high - low <= width

    return 1 + bisect_left(range(1, 10**12), True, key=is_enough)
