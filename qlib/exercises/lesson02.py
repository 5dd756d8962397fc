"""The predictions and exercises of lesson 02: Adjusted Count."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import some_count, some_number, some_rates

prediction(
    "undo",
    ask=(
        "A classifier flags 80% of positives and 10% of negatives. It flags 31% of a new batch. What "
        "share of that batch is positive?"
    ),
    choices={
        "21%: take off the 10% of false alarms": "That does not put back the positives that were missed.",
        "30%": "It flags 80% of the 30, which is 24, and 10% of the other 70, which is 7. That makes 31.",
        "39%: it only finds 80% of them": "That puts back the misses, but takes every flag for a positive.",
        "There is no way to know": "Not which items are positive. But only one share leads to 31% flagged.",
    },
    right=2,
)


prediction(
    "small-gap",
    ask="A worse classifier flags 55% of positives and 45% of negatives. What becomes of Adjusted Count?",
    choices={
        "Nothing: the formula corrects any classifier": "Even exact rates leave the share flagged noisy.",
        "It settles near 50%": "The raw count does. The correction stretches it back out, noise and all.",
        "It swings wildly from sample to sample": "It divides by 0.10, so each point of noise becomes ten.",
    },
    right=3,
)


prediction(
    "rare-disease",
    ask=(
        "One person in 1,000 has a disease. A test finds 90% of the ill, and wrongly flags 5% of the "
        "healthy. Of the people whom it flags, about how many are ill?"
    ),
    choices={
        "9 in 10": "That is the share of the ill who are flagged, not the share of the flagged who are ill.",
        "1 in 2": "That would be so if about 5% of people were ill. Here the healthy are 999 in 1,000.",
        "1 in 50": "Among 1,000 people, the test flags about 50 who are healthy, and about one who is ill.",
    },
    right=3,
)


@exercise(
    lambda rng: (some_number(rng, 0.2, 0.95), *some_rates(rng), some_number(rng, 0.45, 0.8)),
    [
        "First find the share that really gets flagged, with the true TPR.",
        "Then apply equation 2 with the measured TPR, and subtract p.",
    ],
    {
        "Equation 2 needs the share flagged, not p.": lambda p, t, f, m: (p - f) / (m - f) - p,
        "The share flagged includes the false alarms.": lambda p, t, f, m: (t * p - f) / (m - f) - p,
        "Do not clip the estimate here.": lambda p, t, f, m: np.clip(p * (t - f) / (m - f), 0, 1) - p,
    },
)
def ac_error(p: float, tpr: float, fpr: float, measured_tpr: float) -> float:
    flagged = tpr * p + fpr * (1 - p)
    return (flagged - fpr) / (measured_tpr - fpr) - p


def _a_survey(rng: Generator) -> tuple:
    tested = 100 * some_count(rng, 5, 50)
    # Some surveys need clipping at each end.
    low, high = rng.choice([(0.005, 0.02), (0.13, 0.6), (0.88, 0.97)], p=[0.2, 0.6, 0.2])
    positive_tests = int(tested * rng.uniform(low, high))
    sensitivity = some_number(rng, 0.7, 0.87)
    specificity = some_number(rng, 0.88, 0.98)
    return tested, positive_tests, sensitivity, specificity


def _unclipped(tested: int, positive_tests: int, sensitivity: float, specificity: float) -> float:
    """The number of ill people, which may be impossible."""
    return (positive_tests - tested * (1 - specificity)) / (sensitivity + specificity - 1)


@exercise(
    _a_survey,
    [
        "Sensitivity is TPR. Specificity is the share of the healthy who test negative, so FPR is the rest.",
        "Apply equation 2 to positive_tests / tested, clip it, and turn the share back into people.",
    ],
    {
        "FPR is 1 - specificity, not the specificity.": lambda n, k, se, sp: people_ill(n, k, se, 1 - sp),
        "Equation 2 needs the share flagged, not a count.": lambda n, k, se, sp: people_ill(n, n * k, se, sp),
        "That is a share: multiply it by the number tested.": lambda n, *test: people_ill(n, *test) / n,
        "That can be an impossible number. Clip the share to 0 to 1, then multiply.": _unclipped,
        "That puts back the misses, but leaves the false alarms in.": lambda n, k, se, sp: k / se,
    },
)
def people_ill(tested: int, positive_tests: int, sensitivity: float, specificity: float) -> float:
    flagged = positive_tests / tested
    fpr = 1 - specificity
    prevalence = (flagged - fpr) / (sensitivity - fpr)
    return tested * np.clip(prevalence, 0, 1)
