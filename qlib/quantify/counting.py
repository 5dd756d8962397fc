"""Classify & Count and Adjusted Count (Forman 2005, sections 3.1 and 3.2)."""

from __future__ import annotations

from math import nan
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, as_scores
from qlib._checks.scores import warn_of_unsuited_threshold
from qlib.quantify.estimate import Estimate, clipped, guarded, raw_count, result


@result
class Count(Estimate):
    flagged: float


@result
class AdjustedCount(Count):
    threshold: float
    tpr: float
    fpr: float
    unclipped: float  # the answer before it was kept between 0 and 1


def flagged_share(scores: ArrayLike, threshold: float = 0) -> float:
    """The share of scores above the threshold. On positives this is TPR; on negatives, FPR."""
    return float(np.mean(as_scores(scores) > threshold))


def expected_flagged(prevalence: Any, tpr: Any, fpr: Any) -> Any:
    """Equation 1: true positives plus false positives, as a share of the batch."""
    return tpr * prevalence + fpr * (1 - prevalence)


def adjust(flagged: Any, tpr: Any, fpr: Any) -> Any:
    """Equation 2, divided by the batch's size, and not yet clipped. Takes numbers or arrays."""
    if np.any(np.equal(tpr, fpr)):
        raise ValueError("TPR = FPR, so equation 2 divides by zero: the flags say nothing about the class.")
    return (flagged - fpr) / (tpr - fpr)


def break_even(tpr: float, fpr: float) -> float | None:
    """The one prevalence at which the two kinds of error cancel; None if there are no errors."""
    errors = fpr + 1 - tpr
    return fpr / errors if errors > 0 else None


def adjusted(batch: Array, flagged: float, tpr: float, fpr: float, threshold: float = 0) -> AdjustedCount:
    """Equation 2, clipped to [0, 1]. The paper has no rule for TPR = FPR: ours is the raw count."""
    fell_back = bool(abs(tpr - fpr) < 1e-12)
    if fell_back:
        unclipped = nan
        prevalence = raw_count(batch, f"TPR = FPR = {tpr:.2f}, so the flags carry no information.").prevalence
    else:
        unclipped = float(adjust(flagged, tpr, fpr))
        prevalence = clipped(unclipped)
    return AdjustedCount(
        prevalence=prevalence,
        fell_back=fell_back,
        unclipped=unclipped,
        threshold=float(threshold),
        flagged=float(flagged),
        tpr=float(tpr),
        fpr=float(fpr),
    )


@guarded
def classify_and_count(batch: Array, positives: Array, negatives: Array) -> Count:
    """CC (Forman 2005, section 3.1): the share flagged. It makes no use of the training scores."""
    warn_of_unsuited_threshold(batch, positives, negatives)
    flagged = flagged_share(batch)
    return Count(prevalence=flagged, flagged=flagged)


@guarded
def adjusted_count(batch: Array, positives: Array, negatives: Array) -> AdjustedCount:
    """AC (Forman 2005, equation 2): correct the share flagged by the two rates."""
    warn_of_unsuited_threshold(batch, positives, negatives)
    flagged = flagged_share(batch)
    tpr = flagged_share(positives)
    fpr = flagged_share(negatives)
    return adjusted(batch, flagged, tpr, fpr)
