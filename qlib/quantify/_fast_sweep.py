"""The two sweeps' bootstrap draws, quick enough to follow a slider. This file is only a speed trick.

Resampling items changes nothing but the counts between thresholds. So we keep 40 thresholds, and
draw those counts for every resample at once.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from qlib._checks.arrays import Array, Transform
from qlib.quantify.counting import adjust
from qlib.quantify.estimate import Method
from qlib.quantify.mixture import cdf
from qlib.quantify.thresholds import median_sweep, narrow_sweep, near_widest, over_a_quarter

_THRESHOLDS = 40
# Which gaps between TPR and FPR a sweep uses, and the share of the widest gap that a resample might use.
SWEEPS: dict[Method, tuple[Transform, float]] = {
    median_sweep: (over_a_quarter, 0.15),
    narrow_sweep: (near_widest, 0.5),
}


def _likely_thresholds(positives: Array, negatives: Array, keep: float) -> Array:
    """Thresholds spread over those that some resample may use."""
    candidates = np.union1d(positives, negatives)
    gap = cdf(-positives, -candidates) - cdf(-negatives, -candidates)
    candidates = candidates[near_widest(gap, keep)]
    return np.unique(np.quantile(candidates, np.linspace(0, 1, _THRESHOLDS), method="nearest"))


def _resampled_shares(scores: Array, thresholds: Array, rng: Generator, resamples: int) -> Array:
    """The share at or above each threshold, in a row for each resample."""
    counts = np.bincount(thresholds.searchsorted(scores, side="right"), minlength=len(thresholds) + 1)
    drawn = rng.multinomial(len(scores), counts / len(scores), resamples)
    below = drawn.cumsum(axis=1)[:, :-1]
    return (len(scores) - below) / len(scores)


def resampler(
    method: Method, positives: Array, negatives: Array, rng: Generator, resamples: int
) -> Callable[[Array, Generator], Array]:
    """What `qlib.quantify.bootstrap.resampler` gives for one of the `SWEEPS`."""
    uses, keep = SWEEPS[method]
    thresholds = _likely_thresholds(positives, negatives, keep)
    tpr = _resampled_shares(positives, thresholds, rng, resamples)
    fpr = _resampled_shares(negatives, thresholds, rng, resamples)
    used = uses(tpr - fpr)
    tpr[tpr == fpr] = np.nan  # such a resample has no answer

    def redraw(batch: Array, rng: Generator) -> Array:
        flagged = _resampled_shares(batch, thresholds, rng, resamples)
        estimates = np.ma.array(adjust(flagged, tpr, fpr), mask=~used)
        return np.ma.median(estimates, axis=1).filled(np.nan)

    return redraw
