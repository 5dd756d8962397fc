"""The predictions and exercises of lesson 05: Naive Bayes saturates."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, logit, some_count, some_number, some_shares

prediction(
    "sure-and-wrong",
    ask=(
        "Naive Bayes is at least 99% sure of 2,872 test stories, and mostly far surer. If its probabilities "
        "were right, it would probably get none of those wrong. How many does it get wrong?"
    ),
    choices={
        "None, or one": "That is what it expects. It makes 51 mistakes.",
        "About 5": "That would be overconfident already, but it makes 51 mistakes.",
        "About 50": "It makes 51 mistakes. It is a good classifier, but nowhere near as good as it claims.",
        "About 500": "It is a better classifier than that: it makes 51 mistakes, and is right on 98%.",
    },
    right=3,
)


prediction(
    "independent",
    ask=(
        "Suppose that words were independent within each class, as naive Bayes assumes. On long documents, "
        "its probabilities would be…"
    ),
    choices={
        "Moderate, well away from 0 and 1": (
            "Independent evidence really does add up, so they would still go to 0 and 1."
        ),
        "Near 0 and 1, and rightly so": (
            "Each word would be fresh evidence, and the confidence would be earned."
        ),
        "Near 0 and 1, and overconfident": (
            "With its assumption true, naive Bayes is just Bayes' rule, which is not overconfident."
        ),
    },
    right=2,
)


def _a_document(rng: Generator) -> tuple:
    return rng.integers(1, 4, 4), some_shares(rng, 4) / 4, some_shares(rng, 4) / 4, *some_shares(rng, 1)


@exercise(
    _a_document,
    [
        "One word's weight is np.log(in_positive / in_negative).",
        "Multiply each weight by its count, sum, and add the log of the prior odds.",
    ],
    {
        "The prior is a probability: make it log-odds first.": lambda n, a, b, p: p + n @ np.log(a / b),
        "You left out the prior.": lambda n, a, b, p: n @ np.log(a / b),
        "The prior enters as odds: prior / (1 - prior).": lambda n, a, b, p: np.log(p) + n @ np.log(a / b),
        "A word adds its weight each time that it occurs.": lambda n, a, b, p: log_odds(n > 0, a, b, p),
        "Add the prior once, not for each word.": lambda n, a, b, p: np.sum(logit(p) + n * np.log(a / b)),
        "A weight is the logarithm of the ratio: use np.log.": lambda n, a, b, p: logit(p) + n @ (a / b),
    },
)
def log_odds(counts: Array, in_positive: Array, in_negative: Array, prior: float) -> float:
    weights = np.log(in_positive / in_negative)
    return np.log(prior / (1 - prior)) + np.sum(counts * weights)


@exercise(
    lambda rng: tuple((rng.choice([-5, -1000]) + rng.normal(size=2)).round(1)),
    [
        "exp(-1000) is 0 to a computer, but only the difference of the two logs matters.",
        "With d = log_positive - log_negative, the posterior is 1 / (1 + exp(-d)).",
    ],
    {
        "np.exp underflowed: subtract the logs first.": lambda a, b: np.exp(a) / (np.exp(a) + np.exp(b)),
        "The inputs are logarithms: subtract them, and use np.exp to get the odds.": lambda a, b: a / (a + b),
        "The difference is the log-odds: np.exp turns it into odds.": lambda a, b: (a - b) / (1 + a - b),
    },
)
def posterior(log_positive: float, log_negative: float) -> float:
    return 1 / (1 + np.exp(log_negative - log_positive))


def _a_patient(rng: Generator) -> tuple:
    tests = rng.choice(np.arange(1, 10), rng.integers(1, 4), replace=False).tolist()
    copies = rng.choice(tests, rng.integers(1, 3)).tolist()
    return some_number(rng, 0.01, 0.2), some_count(rng, 2, 11), tests + copies


def _odds(probability: float) -> float:
    return probability / (1 - probability)


def _probability(odds: float) -> float:
    return odds / (1 + odds)


@exercise(
    _a_patient,
    [
        "`set(reports)` keeps one copy of each test number, and `len` counts them.",
        "Start at odds of prevalence / (1 - prevalence), and multiply by the ratio once for each test.",
    ],
    {
        "A copy of a result is no new evidence.": lambda p, r, ids: _probability(_odds(p) * r ** len(ids)),
        "Turn the prevalence into odds first.": lambda p, r, ids: _probability(p * r ** len(set(ids))),
        "Each test multiplies again: use **.": lambda p, r, ids: _probability(_odds(p) * r * len(set(ids))),
        "The ratio multiplies odds, not probabilities.": lambda p, r, ids: p * r ** len(set(ids)),
    },
)
def chance_of_disease(prevalence: float, ratio: float, reports: list[int]) -> float:
    separate_tests = len(set(reports))
    odds = prevalence / (1 - prevalence) * ratio**separate_tests
    return odds / (1 + odds)
