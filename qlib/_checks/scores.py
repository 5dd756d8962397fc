"""What the counting methods ask of their scores, kept here so that the formulas stay bare."""

from collections.abc import Callable

import numpy as np
from scipy.special import logit

from qlib._checks.arrays import Array, warn

_ENOUGH_TO_JUDGE = 20  # fewer scores than this say too little about their scale


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise ValueError("level must lie between 0 and 1: write 95% as 0.95.")


def with_labels(positives: Array, negatives: Array) -> tuple[Array, Array]:
    """Both classes' scores in one array, and which of them are the positives'."""
    scores = np.concatenate([positives, negatives])
    return scores, np.arange(len(scores)) < len(positives)


def widest_gap(positives: Array, negatives: Array) -> float:
    """The largest |TPR - FPR| at any threshold. Both classes come sorted."""
    thresholds = np.concatenate([positives, negatives])
    positive_cdf = positives.searchsorted(thresholds, "right") / len(positives)
    negative_cdf = negatives.searchsorted(thresholds, "right") / len(negatives)
    return float(np.abs(positive_cdf - negative_cdf).max())


def warn_of_little_information(gap: float, P: int, N: int) -> None:
    by_chance = 1.63 * np.sqrt(1 / P + 1 / N)  # the Kolmogorov-Smirnov test, at the 1% level
    if gap < min(0.25, by_chance):
        warn("The scores carry little or no information: the classes differ no more than by chance.")


def _share_beyond(scores: Array, low: float, high: float) -> float:
    return np.count_nonzero((scores < low) | (scores > high)) / len(scores)


def _is_far_outside(batch: Array, labelled: Array) -> bool:
    """Does much of the batch lie well outside the labelled range, or a little of it very far outside?"""
    low, high = labelled.min(), labelled.max()

    def share_beyond(spans: float) -> float:
        return _share_beyond(batch, low - spans * (high - low), high + spans * (high - low))

    if share_beyond(0.5) == 0:
        return False
    if len(labelled) < _ENOUGH_TO_JUDGE:
        return share_beyond(15) > 0.3
    return share_beyond(0.5) > 0.3 or share_beyond(5) > max(0.002, 2 / len(batch))


def _is_a_sliver(batch: Array, classes: tuple[Array, ...], span: float) -> bool:
    """Is the whole batch squeezed into a range that most items of every class lie outside?"""
    low, high = batch.min(), batch.max()
    if len(batch) < _ENOUGH_TO_JUDGE or not 0 < high - low < span / 5:
        return False
    return all(_share_beyond(scores, low, high) > 0.5 for scores in classes)


def warn_of_another_scale(batch: Array, *classes: Array) -> None:
    """Percentages against fractions, say, or probabilities against log-odds."""
    labelled = np.concatenate(classes)
    span = np.ptp(labelled)
    if span == 0:
        return
    if _is_far_outside(batch, labelled):
        symptom = "many of its scores lie far outside their range"
    elif len(labelled) >= _ENOUGH_TO_JUDGE and _is_a_sliver(batch, classes, span):
        symptom = "its scores fill only a sliver of their range"
    else:
        return
    warn(
        f"The batch seems to be on another scale than the labelled scores: {symptom}. "
        "Give both in the same units, and not, say, one in percent and one from 0 to 1."
    )


def warn_of_unsuited_threshold(batch: Array, positives: Array, negatives: Array) -> None:
    """CC and AC flag every score above 0. That suits margins, log-odds and 0/1 verdicts alone."""
    lowest = min(negatives.min(), positives.min(), batch.min())
    highest = max(negatives.max(), positives.max(), batch.max())
    if lowest >= 0:
        values = np.union1d(positives, negatives)
        if len(values) == 2 and values[0] == 0:  # verdicts
            return
        symptom = "No score is below 0, as with probabilities or ratings"
    elif lowest / 200 < highest <= 0 and np.median(positives) > lowest / 10:
        symptom = "No score is above 0, as with log-probabilities"
    else:
        return
    warn(
        f"{symptom}, yet the threshold for flagging is 0. Subtract a threshold that suits them, "
        "as in scores - 0.5, or use Quantifier('precomputed')."
    )


def undoing_probabilities(scores: Array) -> Callable[[Array], Array]:
    """A function that gives log-odds if these scores are probabilities, and otherwise changes nothing."""
    rounding = 1e-12
    inside = scores[(scores > rounding) & (scores < 1 - rounding)]
    if len(inside) == 0 or scores.min() < -rounding or scores.max() > 1 + rounding:
        return np.asarray
    edge = min(inside.min(), 1 - inside.max()) / 2  # stands in for an exact 0, whose log-odds are infinite
    return lambda probabilities: logit(probabilities.clip(edge, 1 - edge))
