"""The predictions and exercises of lesson 04: Judging a quantifier."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, some_number, some_rates, some_shares

prediction(
    "training-share",
    ask=(
        "Cross-validation deals half-and-half data into folds at random. A method ignores the batch, and "
        "always answers the training share. How far off is it in that test?"
    ),
    choices={
        "About 0 points": "Every fold is half and half too, so this test cannot catch it out.",
        "About 25 points": "It would be, over many prevalences. But cross-validation tries only one.",
        "About 50 points": "That is how often it would mislabel an item. Its count is another matter.",
    },
    right=1,
)


prediction(
    "ten-positives",
    ask=(
        "Always answering 50% is off by 24 points, on average over prevalences from 5% to 95%. With only "
        "10 training positives, which methods beat that, on average over these tasks?"
    ),
    choices={
        "MM alone": "The classifier's threshold misses most positives, but MM fits the scores without it.",
        "MM and AC": "The classifier flags so little that TPR - FPR is tiny or zero, and AC divides by it.",
        "All three": "CC misses most of the positives here, so it is about 40 points off.",
    },
    right=1,
)


prediction(
    "same-labels",
    ask=(
        "You label a random 100 stories of a large batch, and 40 are positive. You also train a classifier "
        "on those same 100. Can it improve on the answer 40%?"
    ),
    choices={
        "No: it knows only what the 100 labels told it": "But it can read the stories that you did not.",
        "Yes: the better it is, the more it helps": "It can see how your sample differs from the batch.",
        "Yes: any classifier helps about equally": "Scores that know nothing cannot correct the labels.",
    },
    right=2,
)


def _divergence(p: float, x: float) -> float:
    return p * np.log2(np.divide(p, x)) + (1 - p) * np.log2(np.divide(1 - p, 1 - x))


def _an_estimate(rng: Generator) -> tuple:
    return some_number(rng, 0.05, 0.95), rng.choice([0, 1, 0.2, 0.45, 0.7]), rng.integers(50, 500)


@exercise(
    _an_estimate,
    [
        "Back off first: x = np.clip(estimate, 0.5 / size, 1 - 0.5 / size).",
        "Then return p log2(p / x) + (1 - p) log2((1 - p) / (1 - x)).",
    ],
    {
        "An estimate of 0 or 1 must back off by half an item.": lambda p, x, n: _divergence(p, x),
        "An estimate of 1 must back off too.": lambda p, x, n: _divergence(p, max(x, 0.5 / n)),
        "A perfect estimate must score 0: take logs of the ratios, as in p / x.": lambda p, x, n: (
            cross_entropy(p, x, n) + 1 - _divergence(p, 0.5)
        ),
    },
)
def cross_entropy(p: float, estimate: float, size: int) -> float:
    x = np.clip(estimate, 0.5 / size, 1 - 0.5 / size)
    return p * np.log2(p / x) + (1 - p) * np.log2((1 - p) / (1 - x))


def _abs_of_the_bias(tpr: float, fpr: float, shares: Array) -> tuple:
    bias, _ = judge_camera(tpr, fpr, shares)
    return bias, abs(bias)


@exercise(
    lambda rng: (*some_rates(rng), some_shares(rng, 5)),
    [
        "On each street the camera reports tpr * share + fpr * (1 - share). Subtract the share itself.",
        "The bias is the mean of those errors. For the second number, take abs() before the mean.",
    ],
    {
        "Take abs() first, or the errors cancel.": _abs_of_the_bias,
        "The bias is the estimate minus the truth.": lambda *given: np.multiply(
            judge_camera(*given), [-1, 1]
        ),
    },
)
def judge_camera(tpr: float, fpr: float, shares: Array) -> tuple:
    reported = tpr * shares + fpr * (1 - shares)
    errors = reported - shares
    return np.mean(errors), np.mean(abs(errors))
