"""Exercises on probabilities (lessons 05 to 08): inputs, hints, mistakes and worked solutions."""

# Some mistakes are written in terms of the solution below them, whose type mypy does not know yet.
# mypy: disable-error-code="has-type"

import numpy as np
from scipy.special import expit

from qlib.checks import Array
from qlib.exercises.checker import exercise


def _shares(rng: np.random.Generator, count: int) -> Array:
    return rng.uniform(0.05, 0.95, count).round(2)


@exercise(
    lambda rng: (rng.integers(0, 4, 4), _shares(rng, 4) / 4, _shares(rng, 4) / 4, *_shares(rng, 1)),
    [
        "One word's push is np.log(in_positive / in_negative).",
        "Multiply each push by its count, sum, and add the log of the prior odds.",
    ],
    {
        "The prior is a probability: make it log-odds first.": lambda n, a, b, p: p + n @ np.log(a / b),
        "You left out the prior.": lambda n, a, b, p: n @ np.log(a / b),
        "The prior enters as odds: log(prior / (1 - prior)).": lambda n, a, b, p: (
            np.log(p) + n @ np.log(a / b)
        ),
        "A word pushes once for each time that it occurs.": lambda n, a, b, p: (
            np.log(p / (1 - p)) + np.log(a / b).sum()
        ),
    },
)
def log_odds(counts: Array, in_positive: Array, in_negative: Array, prior: float) -> float:
    pushes = np.log(in_positive / in_negative)
    return np.log(prior / (1 - prior)) + np.sum(counts * pushes)


@exercise(
    lambda rng: tuple((rng.choice([-5, -1000]) + rng.normal(size=2)).round(1)),
    [
        "exp(-1000) is 0 to a computer, but only the difference of the two logs matters.",
        "With d = log_positive - log_negative, the posterior is 1 / (1 + exp(-d)).",
    ],
    {
        "Both exponentials underflowed to 0: subtract the logs first.": lambda a, b: (
            np.exp(a) / (np.exp(a) + np.exp(b))
        ),
        "That is the probability of the negative class.": lambda a, b: expit(b - a),
        "Those are the odds: the probability is odds / (1 + odds).": lambda a, b: np.exp(a - b),
    },
)
def posterior(log_positive: float, log_negative: float) -> float:
    return 1 / (1 + np.exp(log_negative - log_positive))


@exercise(
    lambda rng: (
        -_shares(rng, 1)[0],
        round(rng.normal(), 1),
        rng.normal(0, 3, 6).round(1),
        rng.permutation(6) % 2,
    ),
    [
        "Equation 8 gives q for every score at once.",
        "np.where(labels == 1, q, 1 - q) is the probability given to the truth.",
    ],
    {
        "In equation 8 the exponent is +(A x + B), so A is negative.": lambda A, B, x, y: sigmoid_loss(
            -A, -B, x, y
        ),
        "For a negative, the truth was given 1 - q.": lambda A, B, x, y: sigmoid_loss(A, B, x, y**0),
        "Take the mean, not the sum.": lambda A, B, x, y: len(x) * sigmoid_loss(A, B, x, y),
        "That is the log-likelihood: the loss is its negative.": lambda A, B, x, y: -sigmoid_loss(A, B, x, y),
        "Negatives count too, each by -log(1 - q).": lambda A, B, x, y: np.mean(
            y * np.logaddexp(0, A * x + B)
        ),
    },
)
def sigmoid_loss(A: float, B: float, scores: Array, labels: Array) -> float:
    q = 1 / (1 + np.exp(A * scores + B))
    return -np.mean(np.log(np.where(labels == 1, q, 1 - q)))


@exercise(
    lambda rng: (np.r_[0.9, _shares(rng, 9)], rng.permutation(10) % 2),
    [
        "`q > 0.5` picks the items. (There is always at least one.)",
        "Compare the mean of q with the mean of the labels, on those items only.",
    ],
    {
        "Use only the items with q above 0.5.": lambda q, y: q.mean() - y.mean(),
        "The sign is reversed: stated minus observed.": lambda q, y: -overconfidence(q, y),
    },
)
def overconfidence(q: Array, labels: Array) -> float:
    flagged = q > 0.5
    return q[flagged].mean() - labels[flagged].mean()


@exercise(
    lambda rng: (_shares(rng, 3), _shares(rng, 3), *_shares(rng, 1)),
    [
        "Weight each density by its class's prior: prior, and 1 - prior.",
        "Divide the positive class's weight by the sum of the two.",
    ],
    {
        "You left out the prior, which matters most for rare topics.": lambda a, b, q: a / (a + b),
        "Those are the odds: divide by the sum of both weights.": lambda a, b, q: a * q / (b * (1 - q)),
    },
)
def bayes_rule(positive_density: Array, negative_density: Array, prior: float) -> Array:
    positive, negative = prior * positive_density, (1 - prior) * negative_density
    return positive / (positive + negative)


@exercise(
    lambda rng: (rng.normal(0, 5, 5).round(1), round(rng.normal(), 1), *_shares(rng, 2)),
    [
        "np.where(scores < middle, low, high) gives each score its slope.",
        "Multiply by (scores - middle), then apply 1 / (1 + exp(-z)).",
    ],
    {
        "The two slopes have changed sides.": lambda x, m, a, b: two_slopes(x, m, b, a),
        "The slope changes at `middle`, not at 0.": lambda x, m, a, b: expit(np.where(x < 0, a, b) * (x - m)),
        "Those are log-odds: turn them into probabilities.": lambda x, m, a, b: (
            np.where(x < m, a, b) * (x - m)
        ),
    },
)
def two_slopes(scores: Array, middle: float, low: float, high: float) -> Array:
    z = np.where(scores < middle, low, high) * (scores - middle)
    return 1 / (1 + np.exp(-z))


@exercise(
    lambda rng: (_shares(rng, 5), *_shares(rng, 2)),
    [
        "Weight q by guess / old, and 1 - q by (1 - guess) / (1 - old).",
        "Divide the first weight by the sum of both, then take the mean.",
    ],
    {
        "That is PCC: restate the probabilities for the guess first.": lambda q, o, g: q.mean(),
        "Reweight the negative class too, then divide by the sum.": lambda q, o, g: np.mean(q * g / o),
        "Divide out the old prevalence before you multiply in the guess.": lambda q, o, g: em_step(q, 0.5, g),
        "The old prevalence and the guess have changed places.": lambda q, o, g: em_step(q, g, o),
    },
)
def em_step(q: Array, old: float, guess: float) -> float:
    positive, negative = q * guess / old, (1 - q) * (1 - guess) / (1 - old)
    return np.mean(positive / (positive + negative))


@exercise(
    lambda rng: tuple(_shares(rng, 2)),
    [
        "The restated probability is 0.5 where q * new / old = (1 - q) * (1 - new) / (1 - old).",
        "So the odds q / (1 - q) must equal old * (1 - new) / (new * (1 - old)).",
    ],
    {
        "It moves the other way: rarer positives call for a higher threshold.": lambda o, n: new_threshold(
            n, o
        ),
        "Those are the odds: turn them into a probability.": lambda o, n: o * (1 - n) / (n * (1 - o)),
        "That holds only when the old prevalence is 0.5.": lambda o, n: 1 - n,
    },
)
def new_threshold(old: float, new: float) -> float:
    odds = old * (1 - new) / (new * (1 - old))
    return odds / (1 + odds)
