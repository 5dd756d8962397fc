"""What the counting methods ask of their scores, kept here so that the formulas stay bare."""

import numpy as np
from scipy.special import logit

from qlib._checks.arrays import Array, Pair, Transform, warn

_ENOUGH_TO_JUDGE = 20  # fewer scores than this say too little about their scale


def check_level(level: float) -> None:
    if not 0 < level < 1:
        raise ValueError("level must lie between 0 and 1: write 95% as 0.95.")


def with_labels(positives: Array, negatives: Array) -> Pair:
    """Both classes' scores in one array, and which of them are the positives'."""
    scores = np.concatenate([positives, negatives])
    return scores, np.arange(len(scores)) < len(positives)


def widest_gap(positives: Array, negatives: Array) -> float:
    """The largest |TPR - FPR| at any threshold. Both classes come sorted."""
    thresholds = np.concatenate([positives, negatives])
    positive_cdf = positives.searchsorted(thresholds, "right") / len(positives)
    negative_cdf = negatives.searchsorted(thresholds, "right") / len(negatives)
    return abs(positive_cdf - negative_cdf).max()


def _spans_beyond(scores: Array, others: Array) -> Array:
    """How far each score lies outside the range of the others, in widths of that range."""
    return np.maximum(others.min() - scores, scores - others.max()) / np.ptp(others)


def _is_far_outside(batch: Array, labelled: Array) -> np.bool:
    """Does much of the batch lie well outside the labelled range, or a little of it very far outside?"""
    beyond = _spans_beyond(batch, labelled)
    if len(labelled) < _ENOUGH_TO_JUDGE:
        return np.mean(beyond > 15) > 0.3
    return np.mean(beyond > 0.5) > 0.3 or np.sum(beyond > 5) > max(len(batch) / 500, 2)


def _is_a_sliver(batch: Array, labelled: Array, classes: tuple) -> bool:
    """Is the whole batch squeezed into a range that most items of every class lie outside?"""
    if min(len(batch), len(labelled)) < _ENOUGH_TO_JUDGE or not 0 < np.ptp(batch) < np.ptp(labelled) / 5:
        return False
    return all(np.mean(_spans_beyond(scores, batch) > 0) > 0.5 for scores in classes)


def warn_of_another_scale(batch: Array, *classes: Array) -> None:
    """Percentages against fractions, say, or probabilities against log-odds."""
    labelled = np.concatenate(classes)
    if np.ptp(labelled) and (_is_far_outside(batch, labelled) or _is_a_sliver(batch, labelled, classes)):
        warn(
            "The batch seems to be on another scale than the labelled scores: it lies far outside their "
            "range, or fills only a sliver of it. Give both in the same units, and not, say, one in percent "
            "and one from 0 to 1."
        )


def warn_of_unsuited_threshold(batch: Array, positives: Array, negatives: Array) -> None:
    """CC and AC flag every score above 0. That suits margins, log-odds and 0/1 verdicts alone."""
    scores = np.concatenate([positives, negatives, batch])
    lowest, highest = scores.min(), scores.max()
    are_verdicts = lowest == 0 and len(np.union1d(positives, negatives)) == 2
    are_log_probabilities = lowest / 200 < highest <= 0 and np.median(positives) > lowest / 10
    if (lowest >= 0 and not are_verdicts) or are_log_probabilities:
        warn(
            "The scores all lie on one side of 0, as probabilities, their logs and ratings do, yet the "
            "threshold for flagging is 0. Subtract a threshold that suits them, as in scores - 0.5, or use "
            "Quantifier('precomputed')."
        )


def undoing_probabilities(scores: Array) -> Transform:
    """A function that gives log-odds if these scores are probabilities, and otherwise changes nothing."""
    rounding = 1e-12
    inside = scores[(scores > rounding) & (scores < 1 - rounding)]
    if len(inside) == 0 or scores.min() < -rounding or scores.max() > 1 + rounding:
        return np.asarray
    edge = min(inside.min(), 1 - inside.max()) / 2  # stands in for an exact 0, whose log-odds are infinite
    return lambda probabilities: logit(probabilities.clip(edge, 1 - edge))
