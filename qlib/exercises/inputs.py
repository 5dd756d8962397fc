"""Random inputs, and the formulas of named mistakes, that several lessons' exercises share.

Exercises import NumPy alone, since the site runs them in a browser. So these stand in for SciPy's and qlib's.
"""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray


def some_scores(rng: Generator, centre: float = 0) -> Array:
    return rng.normal(centre, 1, rng.integers(6, 11)).round(1) + 0.0


def some_number(rng: Generator, low: float, high: float) -> float:
    """With two decimals, so that a failing case can be worked by hand."""
    return round(rng.uniform(low, high), 2)


def some_count(rng: Generator, low: int, high: int) -> int:
    return int(rng.integers(low, high))


def some_rates(rng: Generator) -> tuple[float, float]:
    return some_number(rng, 0.55, 0.9), some_number(rng, 0.1, 0.35)


def some_shares(rng: Generator, count: int) -> Array:
    return rng.uniform(0.05, 0.95, count).round(2)


def logit(q: Array) -> Array:
    return np.log(q / (1 - q))


def expit(x: Array) -> Array:
    return 1 / (1 + np.exp(-x))


def adjust(flagged: Any, tpr: Any, fpr: Any) -> Any:
    return (flagged - fpr) / (tpr - fpr)
