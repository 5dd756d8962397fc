"""A goodness-of-fit test: is there a sign, in the scores, that more than the prevalence has changed?

A failed test is a reason for distrust. A passed one is no proof: when negatives come to score just
as positives do, the batch looks exactly like one with more positives. Only new labels can show that.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, as_scores, quietly
from qlib.quantify._shortcuts import MOST_SCORES, thinned
from qlib.quantify.mixture import area_by_chance, cdf, mixture_model, pp_area
from qlib.quantify.multiclass import Shares, nearest_mixture


class FitCheck(NamedTuple):
    leftover: float  # the PP-Area between the batch and the nearest mixture of the labelled classes
    limit: float  # an area that chance alone rarely exceeds
    rings: bool
    mixture: Any  # that nearest mixture, as `mixture_model` gives it


def check_fit(batch: ArrayLike, positives: ArrayLike, negatives: ArrayLike) -> FitCheck:
    """If only the prevalence has changed, some mixture of the labelled classes must look like the batch.

    Held-out scores never match new ones perfectly, so the limit stops shrinking at 500 labels a class.
    """
    batch = as_scores(batch, "batch")
    positives = thinned(as_scores(positives, "positives"))
    negatives = thinned(as_scores(negatives, "negatives"))
    with quietly():
        mixture = mixture_model(batch, positives, negatives, clip=False)
    limit = area_by_chance(mixture.prevalence, len(batch), len(positives), len(negatives))
    leftover = np.nan if mixture.fell_back else mixture.distance
    return FitCheck(leftover, limit, mixture.fell_back or leftover > limit, mixture)


def check_fit_of_classes(batch: Array, classes: Sequence[Array]) -> FitCheck:
    """`check_fit` where an item has a column of scores for each class. One mixture must fit them all."""
    class_cdfs, batch_cdfs = [], []
    for column in range(batch.shape[1]):
        labelled = np.concatenate([items[:, column] for items in classes])
        thresholds = np.r_[-np.inf, np.quantile(labelled, np.linspace(0, 1, 51)), np.inf]
        class_cdfs.append(np.column_stack([cdf(items[:, column], thresholds) for items in classes]))
        batch_cdfs.append(cdf(batch[:, column], thresholds))
    shares = nearest_mixture(np.concatenate(class_cdfs), np.concatenate(batch_cdfs))
    areas = [pp_area(cdfs @ shares, seen) for cdfs, seen in zip(class_cdfs, batch_cdfs, strict=True)]
    leftover = float(np.mean(areas))

    sizes = np.minimum([len(items) for items in classes], MOST_SCORES)
    limit = 0.5 * float(np.sqrt(1 / len(batch) + np.sum(shares**2 / sizes)))  # as in `area_by_chance`
    return FitCheck(leftover, limit, leftover > limit, Shares(shares))
