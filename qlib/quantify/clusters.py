"""Rows that are not independent. Three raters who agree on an item are one draw, and not three.

To a good approximation an estimate's chance error is a sum, with a part from each row. Independent parts
add as squares. The parts of one cluster may all lean the same way, so they are added up first.
`clusters` holds each row's cluster, as a whole number from 0.
"""

import numpy as np
from scipy.special import ndtri, stdtrit

from qlib._checks.arrays import Array, Pair

Clusters = Pair  # of the labelled items, and of the batch


def _count(clusters: Array) -> int:
    return int(np.count_nonzero(np.bincount(clusters)))


def design_effect(parts: Array, clusters: Array) -> float:
    """Kish's design effect: how many times the variance is what independent rows would give."""
    if np.abs(parts).max() < 1e-12:  # nothing varies, so assume the worst
        return len(parts) / _count(clusters)
    totals = np.bincount(clusters, weights=parts)
    return round(totals @ totals / (parts @ parts), 9)  # exactly 1 if every row stands alone


def for_few_clusters(clusters: Array, level: float) -> float:
    """A variance measured on a few clusters is itself unsure. Student's t says how much to add to it."""
    count = _count(clusters)
    if count == len(clusters):
        return 1.0
    tail = (1 + level) / 2
    t = stdtrit(max(count - 1, 0.5), tail)
    return (t / ndtri(tail)) ** 2 * count / max(count - 1, 1)


def widening(parts: Array, clusters: Clusters, level: float) -> float:
    """What the clusters multiply the variance by. It is 1 where every row stands alone."""
    few = max(for_few_clusters(side, level) for side in clusters)
    return max(design_effect(parts, np.concatenate(clusters)), 1) * few
