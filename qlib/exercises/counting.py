"""Exercises on counting (lessons 01 to 04, 09 and 10): inputs, hints, mistakes and worked solutions."""

# Some mistakes are written in terms of the solution below them, whose type mypy does not know yet.
# mypy: disable-error-code="has-type"

import numpy as np

from qlib.checks import Array
from qlib.exercises.checker import exercise


def _scores(rng: np.random.Generator, centre: float = 0) -> Array:
    return rng.normal(centre, 1, rng.integers(6, 11)).round(1) + 0.0


def _rates(rng: np.random.Generator) -> tuple[float, float]:
    return round(rng.uniform(0.55, 0.9), 2), round(rng.uniform(0.1, 0.35), 2)


@exercise(
    lambda rng: (_scores(rng, 1), _scores(rng, -0.7)),
    [
        "`positives > 0` is an array of True and False.",
        "The mean of such an array is the share that is True.",
    ],
    {
        "That is the true-negative rate: FPR counts the negatives that ARE flagged.": lambda p, n: (
            np.mean(p > 0),
            np.mean(n <= 0),
        ),
        "Those are counts: divide each by the size of its own class.": lambda p, n: (
            np.sum(p > 0),
            np.sum(n > 0),
        ),
        "A score of exactly 0 is not flagged: use >, not >=.": lambda p, n: (
            np.mean(p >= 0),
            np.mean(n >= 0),
        ),
        "Return TPR first, then FPR.": lambda p, n: (np.mean(n > 0), np.mean(p > 0)),
    },
)
def rates(positives: Array, negatives: Array) -> tuple:
    return np.mean(positives > 0), np.mean(negatives > 0)


@exercise(
    _rates,
    [
        "Set the misses, p * (1 - tpr), equal to the false alarms, (1 - p) * fpr.",
        "Gather the terms in p: p * (1 - tpr + fpr) = fpr.",
    ],
    {
        "You used TPR where the miss rate, 1 - TPR, belongs.": lambda t, f: f / (f + t),
        "That is the share of negatives at the balance.": lambda t, f: (1 - t) / (1 - t + f),
        "False alarms come from the negatives only, a share 1 - p.": lambda t, f: f / (1 - t),
    },
)
def break_even(tpr: float, fpr: float) -> float:
    return fpr / (1 - tpr + fpr)


@exercise(
    lambda rng: (round(rng.random(), 2), *_rates(rng)),
    [
        "Subtract FPR, then divide by the gap between the two rates.",
        "np.clip(x, 0, 1) keeps x between 0 and 1.",
    ],
    {
        "You did not clip to the range 0 to 1.": lambda s, t, f: (s - f) / (t - f),
        "You clipped at 0, but not at 1.": lambda s, t, f: max((s - f) / (t - f), 0),
        "Divide by TPR - FPR, not by TPR alone.": lambda s, t, f: np.clip((s - f) / t, 0, 1),
        "Subtract FPR from the flagged share first.": lambda s, t, f: np.clip(s / (t - f), 0, 1),
    },
)
def adjusted_count(flagged: float, tpr: float, fpr: float) -> float:
    return np.clip((flagged - fpr) / (tpr - fpr), 0, 1)


@exercise(
    lambda rng: (round(rng.uniform(0.05, 0.5), 2), *_rates(rng), round(rng.uniform(0.45, 0.95), 2)),
    [
        "First find the share that really gets flagged, with the true TPR.",
        "Then apply equation 2 with the measured TPR, and subtract p.",
    ],
    {
        "Equation 2 needs the share flagged, not p.": lambda p, t, f, m: (p - f) / (m - f) - p,
        "That is AC's estimate: subtract the truth.": lambda p, t, f, m: p * (t - f) / (m - f),
        "The true and the measured TPR have changed places.": lambda p, t, f, m: p * (m - f) / (t - f) - p,
        "The sign is reversed: return the estimate minus the truth.": lambda p, t, f, m: (
            p - p * (t - f) / (m - f)
        ),
    },
)
def ac_error(p: float, tpr: float, fpr: float, measured_tpr: float) -> float:
    flagged = tpr * p + fpr * (1 - p)
    return (flagged - fpr) / (measured_tpr - fpr) - p


@exercise(
    lambda rng: ((scores := _scores(rng)), rng.choice(scores, 3)),
    ["For one threshold t, it is the mean of `scores <= t`.", "Do that for each t in a list comprehension."],
    {
        "A score equal to the threshold counts: use <=.": lambda s, at: [np.mean(s < t) for t in at],
        "That is the share above each threshold.": lambda s, at: [np.mean(s > t) for t in at],
        "Those are counts: divide by the number of scores.": lambda s, at: [np.sum(s <= t) for t in at],
    },
)
def cdf(scores: Array, thresholds: Array) -> Array:
    return np.array([np.mean(scores <= t) for t in thresholds])


def _crossing_cdfs(rng: np.random.Generator) -> tuple[Array, Array]:
    x = np.linspace(0, 1, 5001) ** rng.uniform(1.5, 2)
    return x, x + rng.uniform(0.05, 0.15) * np.sin(2 * np.pi * x)


@exercise(
    _crossing_cdfs,
    [
        "At each point, the curve is abs(y - x) away from the diagonal.",
        "np.trapezoid(heights, x) adds up the strips.",
    ],
    {
        "Area above and below the diagonal cancelled: take abs() of each gap first.": lambda x, y: (
            np.trapezoid(y - x, x)
        ),
        "That is the largest gap, the KS statistic.": lambda x, y: np.max(abs(y - x)),
        "The points are unevenly spaced: weight each gap by its width along x.": lambda x, y: np.mean(
            abs(y - x)
        ),
        "That is the area under the curve, not between it and the diagonal.": lambda x, y: np.trapezoid(y, x),
    },
)
def pp_area(x: Array, y: Array) -> float:
    return np.trapezoid(abs(y - x), x)


def _divergence(p: float, x: float, log: np.ufunc = np.log2) -> float:
    return p * log(np.divide(p, x)) + (1 - p) * log(np.divide(1 - p, 1 - x))


@exercise(
    lambda rng: (
        round(rng.uniform(0.05, 0.95), 2),
        rng.choice([0, 1, 0.2, 0.45, 0.7]),
        rng.integers(50, 500),
    ),
    [
        "Back off first: x = np.clip(estimate, 0.5 / size, 1 - 0.5 / size).",
        "Then return p log2(p / x) + (1 - p) log2((1 - p) / (1 - x)).",
    ],
    {
        "An estimate of 0 or 1 must back off by half an item.": lambda p, x, n: _divergence(p, x),
        "Use logarithms to base 2.": lambda p, x, n: _divergence(p, np.clip(x, 0.5 / n, 1 - 0.5 / n), np.log),
        "A perfect estimate must score 0: take logs of the ratios, as in p / x.": lambda p, x, n: (
            cross_entropy(p, x, n) + 1 - _divergence(p, 0.5)
        ),
    },
)
def cross_entropy(p: float, estimate: float, size: int) -> float:
    x = np.clip(estimate, 0.5 / size, 1 - 0.5 / size)
    return p * np.log2(p / x) + (1 - p) * np.log2((1 - p) / (1 - x))


@exercise(
    lambda rng: (
        rng.integers(100, 900),
        rng.integers(100, 900),
        rng.choice([0.125, 0.25, 0.375, 0.625, 0.75]),
    ),
    [
        "The positives allow a batch of at most positives / p.",
        "The negatives set a limit too. Take the smaller, and round down.",
    ],
    {
        "The negatives can run out first.": lambda a, b, p: int(a / p),
        "The scarcer class sets the limit: take the smaller.": lambda a, b, p: int(max(a / p, b / (1 - p))),
        "Round down to a whole number of items.": lambda a, b, p: min(a / p, b / (1 - p)),
    },
)
def largest_batch(positives: int, negatives: int, p: float) -> int:
    return int(min(positives / p, negatives / (1 - p)))


def _sweep(rng: np.random.Generator) -> tuple[Array, Array, Array]:
    tpr, fpr = np.array([1, 0.98, 0.9, 0.7, 0.5, 0.1]), np.array([0.9, 0.8, 0.4, 0.1, 0.05, 0])
    fpr[1] = rng.choice([0.6, 0.8])  # so that the votes are sometimes even in number
    return (fpr + (tpr - fpr) * rng.uniform(0.3, 0.7, 6)).round(3), tpr, fpr


@exercise(
    _sweep,
    [
        "Equation 2 works on whole arrays at once.",
        "`estimates[tpr - fpr > 0.25]` keeps the trustworthy ones.",
    ],
    {
        "Leave out the thresholds where TPR - FPR is 1/4 or less.": lambda s, t, f: np.median(
            (s - f) / (t - f)
        ),
        "That is the mean, which one wild threshold can drag away.": lambda s, t, f: np.mean(
            ((s - f) / (t - f))[t - f > 0.25]
        ),
    },
)
def median_sweep(flagged: Array, tpr: Array, fpr: Array) -> float:
    estimates = (flagged - fpr) / (tpr - fpr)
    return np.median(estimates[tpr - fpr > 0.25])


@exercise(
    lambda rng: (rng.beta(4, 9, 200), rng.choice([0.8, 0.9, 0.95])),
    [
        "What is left out, 1 - level, is shared between two tails.",
        "np.quantile(draws, q) takes q as a fraction.",
    ],
    {
        "Each tail gets half of 1 - level.": lambda d, c: np.quantile(d, [1 - c, c]),
        "np.percentile wants 0 to 100: use np.quantile.": lambda d, c: np.percentile(
            d, [(1 - c) / 2, (1 + c) / 2]
        ),
    },
)
def middle_range(draws: Array, level: float) -> tuple[float, float]:
    tail = (1 - level) / 2
    return np.quantile(draws, tail), np.quantile(draws, 1 - tail)


@exercise(
    lambda rng: (rng.normal(size=12).round(2) + 0.001, rng.choice([2, 3, 4]), *_rates(rng)),
    [
        "`scores.reshape(-1, size)` gives a row for each window.",
        "Take `(rows > 0).mean(axis=1)`, then apply equation 2 and clip.",
    ],
    {
        "Those are raw counts: correct them with equation 2.": lambda s, n, t, f: (s.reshape(-1, n) > 0).mean(
            1
        ),
        "You did not clip to the range 0 to 1.": lambda s, n, t, f: (
            ((s.reshape(-1, n) > 0).mean(1) - f) / (t - f)
        ),
    },
)
def track(scores: Array, size: int, tpr: float, fpr: float) -> Array:
    flagged = (scores.reshape(-1, size) > 0).mean(axis=1)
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
