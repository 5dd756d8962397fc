"""The predictions and exercises of lesson 10: Your own data."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, adjust, some_rates

prediction(
    "when-it-helps",
    ask=(
        "With 400 labelled stories, you track earnings reports, which are common, and oil stories, which "
        "are rare. Which comes closer to the truth, the raw count or the corrected one?"
    ),
    choices={
        "The corrected one, on both": "It removes bias, but on oil it swings more than the raw count does.",
        "The raw one, on both": "On earnings the raw count is nearly always too low.",
        "Raw on earnings, corrected on oil": "It is on earnings that the raw count has a large bias.",
        "Corrected on earnings, raw on oil": (
            "The correction trades bias for noise, so it pays only where there is bias to remove."
        ),
    },
    right=4,
)

prediction(
    "overlapping-intervals",
    ask=(
        "One classifier, checked on 100 labels, counted 3,000 messages in each month. January's 95% interval "
        "is 17% to 43%, and February's is 28% to 53%. About what is the 95% interval for the rise?"
    ),
    choices={
        "+6 to +16 points": "The same labels corrected both months, so most of the error cancels.",
        "−8 to +28 points": (
            "That would be right if the two errors were separate. But the same labels corrected both "
            "months, so when one estimate is too high, the other is too."
        ),
        "−15 to +36 points": (
            "That pairs one month's highest value with the other's lowest. But the same labels corrected "
            "both months, so they err in the same direction."
        ),
    },
    right=1,
)


def _flagged_in_windows(scores: Array, size: int) -> Array:
    return (scores.reshape(-1, size) > 0).mean(axis=1)


@exercise(
    lambda rng: (rng.normal(size=12).round(2) + 0.001, rng.choice([2, 3, 4]), *some_rates(rng)),
    [
        "`range(0, len(scores), size)` gives the start of each window.",
        "A window's flagged share is `np.mean(window > 0)`. Apply Adjusted Count's equation, and clip.",
    ],
    {
        "Those are raw counts: correct them first.": lambda s, n, t, f: _flagged_in_windows(s, n),
        "That averages the scores. Average the flags, window > 0.": (
            lambda s, n, t, f: adjust(s.reshape(-1, n).mean(axis=1), t, f).clip(0, 1)
        ),
        "Despite its name, Adjusted Count is a share.": lambda s, n, t, f: n * track(s, n, t, f),
    },
)
def track(scores: Array, size: int, tpr: float, fpr: float) -> Array:
    flagged = _flagged_in_windows(scores, size)
    return np.clip((flagged - fpr) / (tpr - fpr), 0, 1)


@exercise(
    lambda rng: (rng.random(4).round(2), rng.integers(10, 500, 4)),
    ["A group holds share * size positives.", "Add up the positives, and divide by all the documents."],
    {
        "A small group should count for less than a large one.": lambda s, n: np.mean(s),
        "That is the number of positives: divide by the number of documents.": lambda s, n: np.sum(s * n),
    },
)
def overall_share(shares: Array, sizes: Array) -> float:
    return np.sum(shares * sizes) / np.sum(sizes)


def _two_surveys(rng: Generator) -> tuple:
    sensitivity = rng.integers(60, 80) / 100
    specificity = rng.integers(85, 99) / 100
    spring, autumn = np.sort(rng.choice(np.arange(36, 55), 2, replace=False)) / 100
    return spring, autumn, sensitivity, specificity


@exercise(
    _two_surveys,
    [
        "Sensitivity is the TPR, and specificity is 1 − FPR.",
        "The change in positive tests is (TPR − FPR) times the true change.",
    ],
    {
        "That is the rise in positive tests, which understates the true one.": lambda s, a, se, sp: a - s,
        "Specificity is not the FPR: the FPR is 1 − specificity.": lambda s, a, se, sp: (a - s) / (se - sp),
        "The test has shrunk the rise by TPR − FPR, so divide.": lambda s, a, se, sp: (a - s) * (se + sp - 1),
        "We want autumn minus spring, not their ratio.": lambda s, a, se, sp: (a - 1 + sp) / (s - 1 + sp),
        "Take no FPR off: both surveys have it.": lambda s, a, se, sp: true_rise(s, a - (1 - sp), se, sp),
    },
)
def true_rise(spring: float, autumn: float, sensitivity: float, specificity: float) -> float:
    return (autumn - spring) / (sensitivity + specificity - 1)
