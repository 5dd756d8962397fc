"""The predictions and exercises of lesson 06: Sigmoid calibration."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, logit, some_count, some_number

prediction(
    "the-bill",
    ask=(
        "You send every story that naive Bayes puts above 90%. If its probabilities came true, its mistakes "
        "on 3,019 stories would cost you about £39. What do they really cost?"
    ),
    choices={
        "About £39": "That is what it promises. The bill is £542, since its 90% is not worth 90%.",
        "About £100": "That is near its number of mistakes, 86. But most are the dear kind, so it is £542.",
        "Over £500": "The bill is £542. It sends 57 wrong stories, and was sure of nearly all of them.",
    },
    right=3,
)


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


def _a_sigmoid_and_a_target(rng: Generator) -> tuple:
    A = -some_number(rng, 0.05, 0.5)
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


def _cost(blocked: Array, q: Array, lost_mail: float, nuisance: float) -> float:
    return np.sum(np.where(blocked, (1 - q) * lost_mail, q * nuisance))


def _an_inbox(rng: Generator) -> tuple:
    q = rng.permutation([0.99, *rng.choice([0.05, 0.3, 0.6, 0.8, 0.9], 3)])
    return q, some_count(rng, 5, 51), some_count(rng, 1, 4)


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
