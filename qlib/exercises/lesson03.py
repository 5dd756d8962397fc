"""The predictions and exercises of lesson 03: The Mixture Model."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, some_scores

prediction(
    "no-flags",
    ask=(
        "Trained on ten takeover stories, a classifier misses most takeovers. Pick a new takeover story "
        "and a new story of another kind. How often does the takeover get the higher score?"
    ),
    choices={
        "About 4 times in 10": "That is about how often it flags a takeover. But low scores differ too.",
        "About 5 times in 10": "Then it would have learnt nothing. But -0.3 says more than -1.2 does.",
        "Over 9 times in 10": "The threshold is in the wrong place, but the scores are in a good order.",
    },
    right=3,
)


def _scores_and_thresholds(rng: Generator) -> tuple:
    scores = some_scores(rng)
    return scores, rng.choice(scores, 3)


@exercise(
    _scores_and_thresholds,
    ["For one threshold t, it is the mean of `scores <= t`.", "Do that for each t in a list comprehension."],
    {
        "A score equal to the threshold counts: use <=.": lambda s, at: [np.mean(s < t) for t in at],
    },
)
def cdf(scores: Array, thresholds: Array) -> Array:
    return np.array([np.mean(scores <= t) for t in thresholds])


def _crossing_cdfs(rng: Generator) -> tuple:
    x = np.linspace(0, 1, 5001) ** rng.uniform(1.5, 2)
    wave = rng.uniform(0.07, 0.12) * np.sin(2 * np.pi * x)
    bow = rng.uniform(-0.05, 0.05) * np.sin(np.pi * x)  # or the areas on the two sides would always be equal
    return x, x + wave + bow


@exercise(
    _crossing_cdfs,
    [
        "At each point, the curve is abs(y - x) away from the diagonal.",
        "np.diff(x) gives the widths. Multiply them by heights[:-1], which leaves out the last, and add up.",
    ],
    {
        "Areas on the two sides cancelled: take abs() of each height.": lambda x, y: np.trapezoid(y - x, x),
        "Areas above and below cancelled: take abs() of each height.": lambda x, y: np.trapezoid(x - y, x),
        "Take abs() before you add up, or the two sides cancel.": lambda x, y: abs(np.trapezoid(y - x, x)),
        "Those are the heights alone: multiply each by its strip's width.": lambda x, y: np.sum(abs(y - x)),
        "A strip's width is the step to the next x, not x itself.": lambda x, y: np.sum(x * abs(y - x)),
        "That is the largest distance, the KS statistic.": lambda x, y: np.max(abs(y - x)),
        "The points are unevenly spaced: weight each height by its width.": lambda x, y: np.mean(abs(y - x)),
        "That is the area under the curve, not between it and the diagonal.": lambda x, y: np.trapezoid(y, x),
    },
)
def pp_area(x: Array, y: Array) -> float:
    return np.trapezoid(abs(y - x), x)


def _three_nets(rng: Generator) -> tuple:
    """Lengths in centimetres, of known adults, known young, and a catch whose mean lies between theirs."""
    adults = rng.integers(45, 70, 6)
    young = rng.integers(20, 35, 6)
    large = rng.integers(45, 60, rng.integers(2, 6))
    small = rng.integers(28, 35, rng.integers(3, 6))
    return adults, young, np.concatenate([large, small])


@exercise(
    _three_nets,
    [
        "If a share p is adult, then mean(catch) = p * mean(adults) + (1 - p) * mean(young).",
        "Solve that for p. It has the same shape as Adjusted Count.",
    ],
    {
        "Even the young have a length: subtract their mean first.": lambda a, y, c: c.mean() / a.mean(),
        "Use means, not sums.": lambda a, y, c: np.divide(c.sum() - y.sum(), a.sum() - y.sum()),
        "Divide by the difference of the classes' means.": lambda a, y, c: (c.mean() - y.mean()) / a.mean(),
    },
)
def share_of_adults(adults: Array, young: Array, catch: Array) -> float:
    return (catch.mean() - young.mean()) / (adults.mean() - young.mean())
