"""The predictions and exercises of lesson 07: Beyond the sigmoid."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, some_shares

prediction(
    "rare-topics",
    ask="On rare topics the sigmoid cut macro F1 from 0.40 to 0.13. How much can a better curve win back?",
    choices={
        "None: the sigmoid's low probabilities are right": (
            "They are too low. Where it says about 21%, 61% of the stories are really positive."
        ),
        "Some, but under half": ("The curve is one cause of the low probabilities, but there is a second."),
        "Nearly all: it was just the wrong curve": (
            "The curve is one cause. But the test stories also differ from those that any curve is fitted to."
        ),
    },
    right=2,
)


@exercise(
    lambda rng: (some_shares(rng, 3), some_shares(rng, 3), *some_shares(rng, 1)),
    [
        "Weight each density by its class's prior: prior, and 1 - prior.",
        "Divide the positive class's weight by the sum of the two.",
    ],
    {
        "You left out the prior, which matters most for rare topics.": lambda a, b, q: a / (a + b),
        "The negatives need their prior too, which is 1 - prior.": lambda a, b, q: a * q / (a * q + b),
        "Weight the densities below the line too, by prior and 1 - prior.": lambda a, b, q: a * q / (a + b),
    },
)
def bayes_rule(positive_density: Array, negative_density: Array, prior: float) -> Array:
    positive = prior * positive_density
    negative = (1 - prior) * negative_density
    return positive / (positive + negative)


def _a_diary(rng: Generator) -> tuple:
    stated = np.sort(rng.choice(np.arange(1, 10), 3, replace=False)) / 10
    days = 10 * rng.integers(1, 6, 3)
    return stated, days, rng.binomial(days, some_shares(rng, 3))


@exercise(
    _a_diary,
    [
        "`wet / days` is how often it really rained, for each announcement.",
        "Take each error without its sign, and average them with `days` as the weights.",
    ],
    {
        "Weight each error by its number of days.": lambda q, days, wet: np.mean(abs(q - wet / days)),
        "Errors must not cancel: use abs.": lambda q, days, wet: np.sum(q * days - wet) / days.sum(),
        "Errors above and below must not cancel: use abs.": lambda q, n, wet: np.sum(wet - q * n) / n.sum(),
        "Take abs before you add up, or errors cancel.": lambda q, n, wet: abs(np.sum(q * n - wet)) / n.sum(),
        "Divide by the total number of days.": lambda q, days, wet: np.sum(abs(q * days - wet)),
        "Use abs, not the square.": lambda q, days, wet: np.average((q - wet / days) ** 2, weights=days),
        "`wet` is a count: divide it by `days`.": lambda q, days, wet: forecaster_ece(q, days, wet * days),
    },
)
def forecaster_ece(stated: Array, days: Array, wet: Array) -> float:
    errors = abs(stated - wet / days)
    return np.sum(days * errors) / np.sum(days)
