"""Adjusted Count at better thresholds than 0 (Forman 2006, "Quantifying trends accurately").

Every training score is a candidate, and flags the scores at or above it. Among equally good
candidates, the one with the largest gap between TPR and FPR wins.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from qlib._checks.arrays import Array, as_fractions, warn
from qlib.quantify.counting import AdjustedCount, adjust, adjusted
from qlib.quantify.estimate import Estimate, guarded, result
from qlib.quantify.mixture import cdf


class Sweep(NamedTuple):
    """The three numbers of equation 2, at every threshold where TPR differs from FPR."""

    thresholds: Array
    flagged: Array
    tpr: Array
    fpr: Array


@result
class MedianOfSweep(Estimate):
    unclipped: float
    thresholds: Array
    tpr: Array
    fpr: Array
    estimates: Array  # the unclipped AC at each threshold
    used: Array  # which of them the median is taken over


def _sweep(batch: Array, positives: Array, negatives: Array) -> Sweep:
    thresholds = np.union1d(positives, negatives)

    def at_or_above(scores: Array) -> Array:
        return cdf(-scores, -thresholds)

    flagged = at_or_above(batch)
    tpr = at_or_above(positives)
    fpr = at_or_above(negatives)
    usable = tpr != fpr
    return Sweep(thresholds[usable], flagged[usable], tpr[usable], fpr[usable])


def _adjust_at_lowest(cost: Array, sweep: Sweep, batch: Array) -> AdjustedCount:
    cost = cost.round(12)  # so that rounding errors break no ties
    tied = np.flatnonzero(cost == cost.min())
    best = tied[np.argmax(abs(sweep.tpr - sweep.fpr)[tied])]
    threshold = float(sweep.thresholds[best])
    return adjusted(batch, sweep.flagged[best], sweep.tpr[best], sweep.fpr[best], threshold=threshold)


@guarded
def threshold_x(batch: Array, positives: Array, negatives: Array) -> AdjustedCount:
    """X (Forman 2006): AC where the miss rate, 1 - TPR, crosses FPR."""
    sweep = _sweep(batch, positives, negatives)
    return _adjust_at_lowest(abs(1 - sweep.tpr - sweep.fpr), sweep, batch)


@guarded
def threshold_max(batch: Array, positives: Array, negatives: Array) -> AdjustedCount:
    """MAX (Forman 2006): AC where its denominator, TPR - FPR, is farthest from zero."""
    sweep = _sweep(batch, positives, negatives)
    return _adjust_at_lowest(-abs(sweep.tpr - sweep.fpr), sweep, batch)


@guarded
def threshold_t50(batch: Array, positives: Array, negatives: Array) -> AdjustedCount:
    """T50 (Forman 2006): AC where TPR is nearest to 50%."""
    sweep = _sweep(batch, positives, negatives)
    return _adjust_at_lowest(abs(sweep.tpr - 0.5), sweep, batch)


def near_widest(gap: Array, keep: float = 0.7) -> Array:
    """Where is the gap between TPR and FPR at least `keep` of its widest?"""
    return abs(gap) >= keep * abs(gap).max(axis=-1, keepdims=True)


def over_a_quarter(gap: Array) -> Array:
    """Where does TPR - FPR exceed 1/4? If nowhere, the widest gaps must do."""
    is_wide = gap > 0.25
    return np.where(is_wide.any(axis=-1, keepdims=True), is_wide, near_widest(gap))


def _median_over(used: Array, sweep: Sweep) -> MedianOfSweep:
    estimates = adjust(sweep.flagged, sweep.tpr, sweep.fpr)
    return MedianOfSweep(
        prevalence=float(np.median(estimates[used].clip(0, 1))),
        unclipped=float(np.median(estimates[used])),
        thresholds=sweep.thresholds,
        estimates=estimates,
        used=used,
        tpr=sweep.tpr,
        fpr=sweep.fpr,
    )


@guarded
def median_sweep(batch: Array, positives: Array, negatives: Array) -> MedianOfSweep:
    """MS (Forman 2006): the median of AC over the thresholds where TPR - FPR exceeds 1/4.

    QuaPy calls this MS2.
    """
    sweep = _sweep(batch, positives, negatives)
    gap = sweep.tpr - sweep.fpr
    if gap.max() <= 0.25:
        warn("TPR - FPR is at most 1/4 at every threshold, so only the widest gaps are used: expect noise.")
    return _median_over(over_a_quarter(gap), sweep)


@guarded
def narrow_sweep(batch: Array, positives: Array, negatives: Array, keep: float = 0.7) -> MedianOfSweep:
    """NS, this kit's variant of Median Sweep: only thresholds with 70% or more of the widest TPR - FPR.

    The 70% was chosen on the bundled Reuters topics, by data/choose_recipe.py. Continuous Sweep
    (Kloos and others 2023) also tunes this bound on TPR - FPR.
    """
    as_fractions(keep, "keep")
    sweep = _sweep(batch, positives, negatives)
    return _median_over(near_widest(sweep.tpr - sweep.fpr, keep), sweep)
