"""One wild score, such as 999 for "failed", stretches a histogram's bins and flattens a fitted curve."""

import numpy as np

from qlib._checks.arrays import Array

_ENOUGH_TO_JUDGE = 20


def _highest_usual(ordered: Array, median: float, spans: float) -> float:
    """The highest score short of a gap that is so many times as wide as the range of all below it."""
    few = 1 + len(ordered) // 50
    top = ordered[-few - 1 :]
    below = top[:-1] - ordered[few]  # the other end may have strays of its own
    # A rare verdict is no outlier, and nor is a small class that lies far from the other as a whole.
    cut_off = (np.diff(top) > spans * below) & (below > 0) & (top[1:] > median)
    return top[np.argmax(cut_off)] if cut_off.any() else top[-1]


def pulled_in(scores: Array, labels: Array) -> Array:
    """The scores, with any wild one moved to the edge of the rest."""
    if len(scores) < 5 or labels.all() or not labels.any():
        return scores
    ordered = np.sort(scores)
    spans = 3 * max(_ENOUGH_TO_JUDGE / len(scores), 1) ** 3  # a few scores often have a wide gap by chance
    medians = np.median(scores[labels]), np.median(scores[~labels])
    lowest = -_highest_usual(-ordered[::-1], -min(medians), spans)
    return scores.clip(lowest, _highest_usual(ordered, max(medians), spans))
