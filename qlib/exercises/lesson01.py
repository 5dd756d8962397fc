"""The predictions and exercises of lesson 01: Classify & Count."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, some_rates, some_scores, some_shares

prediction(
    "drift",
    ask="Our classifier counts well when half of the batch is positive. What does it say when 90% is?",
    choices={
        "Clearly less than 90%": "There are now many positives to miss, and few negatives to flag instead.",
        "About 90%": "Its two kinds of error nearly cancelled at 50%. At 90% the misses are far ahead.",
        "Clearly more than 90%": "Overcounting takes false alarms, and only 10% of this batch can give one.",
    },
    right=1,
)


prediction(
    "more-negatives",
    ask=(
        "You keep your 100 training positives, and go from 100 training negatives to 1,000. What "
        "happens to the count on a batch that is half positive?"
    ),
    choices={
        "It gets closer to the truth": "It does rank better. But its scores slide down, so it flags fewer.",
        "It drops far below the truth": "Holding so many different negatives down drags positives down too.",
        "It rises far above the truth": "More negatives teach it to say no more often, not less.",
    },
    right=2,
)


@exercise(
    some_rates,
    [
        "Set the misses, p * (1 - tpr), equal to the false alarms, (1 - p) * fpr.",
        "Gather the terms in p: p * (1 - tpr + fpr) = fpr.",
    ],
    {
        "You used TPR where the miss rate, 1 - TPR, belongs.": lambda t, f: f / (f + t),
        "False alarms come from the negatives only, a share 1 - p.": lambda t, f: f / (1 - t),
        "That is CC's count at 50%. Find the p at which the count equals p.": lambda t, f: (t + f) / 2,
        "The line must meet the diagonal: set flagged equal to p, and solve.": lambda t, f: f / (t - f),
    },
)
def break_even(tpr: float, fpr: float) -> float:
    return fpr / (1 - tpr + fpr)


def _scores_and_labels(rng: Generator) -> tuple:
    scores = some_scores(rng)
    return scores, rng.random(len(scores)) < 0.5


def _cells(flagged: Array, labels: Array) -> list:
    """Row by row."""
    return [np.sum(row & column) for row in (labels, ~labels) for column in (flagged, ~flagged)]


@exercise(
    _scores_and_labels,
    [
        "Start with `flagged = scores > 0`. Then `flagged[labels]` keeps just the positives' flags.",
        "The true positives are `np.sum(flagged[labels])`. The other three need `~`, which means not.",
    ],
    {
        "A score of exactly 0 is not flagged: use >, not >=.": lambda s, y: _cells(s >= 0, y),
        "The misses come second, and the false alarms third.": lambda s, y: _cells(y, s > 0),
        "Those are shares of the batch: return counts.": lambda s, y: np.divide(_cells(s > 0, y), len(s)),
    },
)
def confusion_matrix(scores: Array, labels: Array) -> tuple:
    flagged = scores > 0
    true_positives = np.sum(flagged[labels])
    false_negatives = np.sum(~flagged[labels])
    false_positives = np.sum(flagged[~labels])
    true_negatives = np.sum(~flagged[~labels])
    return true_positives, false_negatives, false_positives, true_negatives


@exercise(
    lambda rng: (*np.sort(some_shares(rng, 2)).tolist(), *some_rates(rng)),
    [
        "`caught` is the filter's TPR, and `wrongly_binned` is its FPR.",
        "Work out the share binned in each month with equation 1, and subtract the first from the second.",
    ],
    {
        "That is the real rise. The dashboard sees only what is binned.": lambda a, b, t, f: b - a,
        "More spam means less good mail, and so fewer false alarms.": lambda a, b, t, f: t * (b - a),
        "As spam rises, the false alarms fall: the two rates subtract.": lambda a, b, t, f: (t + f) * (b - a),
    },
)
def reported_rise(may: float, june: float, caught: float, wrongly_binned: float) -> float:
    binned_in_may = caught * may + wrongly_binned * (1 - may)
    binned_in_june = caught * june + wrongly_binned * (1 - june)
    return binned_in_june - binned_in_may
