"""The predictions and exercises of lesson 07: Beyond the sigmoid."""

import numpy as np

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
    positive, negative = prior * positive_density, (1 - prior) * negative_density
    return positive / (positive + negative)


def _cost(blocked: Array, q: Array, lost_mail: float, nuisance: float) -> float:
    return np.sum(np.where(blocked, (1 - q) * lost_mail, q * nuisance))


def _an_inbox(rng: np.random.Generator) -> tuple[Array, int, int]:
    q = rng.permutation([0.99, *rng.choice([0.05, 0.3, 0.6, 0.8, 0.9], 3)])
    return q, int(rng.integers(5, 51)), int(rng.integers(1, 4))


@exercise(
    _an_inbox,
    [
        "Blocking is a mistake with probability 1 - q, and letting through with probability q.",
        "Work out both costs for every message. np.minimum (not np.min) picks the smaller of each pair.",
    ],
    {
        "You block above 50%. Let the two costs decide.": lambda q, *costs: _cost(q > 0.5, q, *costs),
        "The costs have changed places: q is the chance of spam.": lambda q, a, b: expected_cost(q, b, a),
        "Here a false alarm is a lost message, so block above lost_mail / (lost_mail + nuisance).": (
            lambda q, lost, nuisance: _cost(q > nuisance / (lost + nuisance), q, lost, nuisance)
        ),
        "Choose for each message, not once for all.": lambda q, a, b: min(sum((1 - q) * a), sum(q * b)),
        "Weight each cost by the chance of paying.": lambda q, a, b: np.sum(np.where(q > a / (a + b), a, b)),
    },
)
def expected_cost(q: Array, lost_mail: float, nuisance: float) -> float:
    if_blocked = (1 - q) * lost_mail
    if_let_through = q * nuisance
    return np.sum(np.minimum(if_blocked, if_let_through))
