"""Adjusted Count at better thresholds than 0 (Forman 2006, "Quantifying trends accurately").

Every training score is a candidate, and flags the scores at or above it. Among equally good
candidates, the one with the largest gap between TPR and FPR wins.
"""

from collections.abc import Callable

import numpy as np

from qlib.checks import Array, warn
from qlib.quantify.counting import adjust, adjusted
from qlib.quantify.estimate import Estimate, guarded
from qlib.quantify.mixture import cdf


def _sweep(batch: Array, positives: Array, negatives: Array) -> Array:
    """Rows: threshold, flagged share, TPR, FPR, wherever TPR differs from FPR."""
    thresholds = np.union1d(positives, negatives)
    flagged, tpr, fpr = (cdf(-scores, -thresholds) for scores in (batch, positives, negatives))
    return np.array([thresholds, flagged, tpr, fpr])[:, tpr != fpr]


def _at_lowest(cost: Callable[[Array, Array], Array], batch: Array, *training: Array) -> Estimate:
    thresholds, flagged, tpr, fpr = _sweep(batch, *training)
    best = np.lexsort([-abs(tpr - fpr), cost(tpr, fpr).round(12)])[0]
    return adjusted(batch, flagged[best], tpr[best], fpr[best], threshold=float(thresholds[best]))


@guarded
def threshold_x(batch: Array, positives: Array, negatives: Array) -> Estimate:
    """X (Forman 2006): AC where the miss rate, 1 - TPR, crosses FPR."""
    return _at_lowest(lambda tpr, fpr: abs(1 - tpr - fpr), batch, positives, negatives)


@guarded
def threshold_max(batch: Array, positives: Array, negatives: Array) -> Estimate:
    """MAX (Forman 2006): AC where its denominator, TPR - FPR, is farthest from zero."""
    return _at_lowest(lambda tpr, fpr: -abs(tpr - fpr), batch, positives, negatives)


@guarded
def threshold_t50(batch: Array, positives: Array, negatives: Array) -> Estimate:
    """T50 (Forman 2006): AC where TPR is nearest to 50%."""
    return _at_lowest(lambda tpr, fpr: abs(tpr - 0.5), batch, positives, negatives)


@guarded
def median_sweep(batch: Array, positives: Array, negatives: Array) -> Estimate:
    """MS (Forman 2006): the median of AC over the thresholds where TPR - FPR exceeds 1/4.

    QuaPy calls this MS2. Also gives the unclipped `estimates` at all `thresholds`, and which were `used`.
    """
    thresholds, flagged, tpr, fpr = _sweep(batch, positives, negatives)
    estimates, used = adjust(flagged, tpr, fpr), tpr - fpr > 0.25
    if not used.any():
        warn("TPR - FPR is at most 1/4 at every threshold, so only the widest gaps are used: expect noise.")
        used = abs(tpr - fpr) >= abs(tpr - fpr).max() / 2
    prevalence = float(np.median(estimates[used].clip(0, 1)))
    return Estimate(
        prevalence=prevalence, thresholds=thresholds, estimates=estimates, used=used, tpr=tpr, fpr=fpr
    )
