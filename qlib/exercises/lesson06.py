"""The predictions and exercises of lesson 06: Sigmoid calibration."""

import numpy as np

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, logit, some_shares

prediction(
    "corn",
    ask=(
        "Only 2% of training stories are about corn. After the sigmoid, 88 test stories get between 10% and "
        "50% for corn, and their average is 21%. What share of them really is about corn?"
    ),
    choices={
        "Well under 21%: it is still too high": (
            "Naive Bayes was far too eager to say corn, but the sigmoid has gone too far the other way."
        ),
        "About 21%: it has been calibrated": (
            "That was the aim. But a fitted curve is only the best of its shape, so it still needs checking."
        ),
        "Well over 21%: it is now too low": (
            "It is 38%. The sigmoid has overshot, and on rarer topics it does so by more."
        ),
    },
    right=3,
)


def _a_sigmoid_and_a_target(rng: np.random.Generator) -> tuple[float, float, float]:
    A = -round(rng.uniform(0.05, 0.5), 2)
    B = round(rng.uniform(0.5, 3), 1)
    return A, B, float(rng.choice([0.1, 0.2, 0.75, 0.9, 0.99]))


@exercise(
    _a_sigmoid_and_a_target,
    [
        "Turn both sides upside down, and subtract 1. That leaves exp(A * x + B) = (1 - q) / q.",
        "np.log undoes exp. Then subtract B, and divide by A.",
    ],
    {
        "The odds are upside down: exp(A * x + B) is (1 - q) / q.": lambda A, B, q: (logit(q) - B) / A,
        "Undo the exponential with np.log.": lambda A, B, q: ((1 - q) / q - B) / A,
        "That is where the curve crosses 50%. Find where it reaches q.": lambda A, B, q: -B / A,
    },
)
def log_odds_needed(A: float, B: float, q: float) -> float:
    exponent = np.log((1 - q) / q)
    return (exponent - B) / A


def _a_diary(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    stated = np.sort(rng.choice(np.arange(1, 10), 3, replace=False)) / 10
    days = 10 * rng.integers(1, 6, 3)
    return stated, days, rng.binomial(days, some_shares(rng, 3))


@exercise(
    _a_diary,
    [
        "`wet / days` is how often it really rained, for each announcement.",
        "Take each gap without its sign, and average them with `days` as the weights.",
    ],
    {
        "Weight each gap by its number of days.": lambda q, days, wet: np.mean(abs(q - wet / days)),
        "Opposite gaps must not cancel: use abs.": lambda q, days, wet: np.sum(q * days - wet) / days.sum(),
        "Gaps above and below must not cancel: use abs.": lambda q, n, wet: np.sum(wet - q * n) / n.sum(),
        "Take abs before you add up, or gaps cancel.": lambda q, n, wet: abs(np.sum(q * n - wet)) / n.sum(),
        "Divide by the total number of days.": lambda q, days, wet: np.sum(abs(q * days - wet)),
        "Use abs, not the square.": lambda q, days, wet: np.average((q - wet / days) ** 2, weights=days),
        "`wet` is a count: divide it by `days`.": lambda q, days, wet: forecaster_ece(q, days, wet * days),
    },
)
def forecaster_ece(stated: Array, days: Array, wet: Array) -> float:
    gaps = abs(stated - wet / days)
    return np.sum(days * gaps) / np.sum(days)
