"""What every method returns, and the guard that every method wears."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, TypeVar, dataclass_transform

import numpy as np
from numpy.typing import ArrayLike

from qlib._checks import scores as score_checks
from qlib._checks.arrays import Array, as_scores, warn


@dataclass_transform(kw_only_default=True)
def result(cls: type) -> Any:
    """Declares a class of results: fields that are filled by name, and never changed."""
    return dataclass(frozen=True, eq=False, repr=False, kw_only=True)(cls)


@result
class Estimate:
    """A method's answer. A method that has working to show adds its own fields, in a subclass."""

    prevalence: float
    fell_back: bool = False  # True if the method had nothing to work with, and gave the raw count

    def __repr__(self) -> str:
        shown = [f"{name}={value:.3f}" for name, value in vars(self).items() if isinstance(value, float)]
        return f"{type(self).__name__}({', '.join(shown)})"


Method = Callable[..., Estimate]
Result = TypeVar("Result", bound=Estimate)
Interval = tuple[float, float]  # low and high
Range = tuple[Any, Any, Any]  # an estimate, and the low and high ends of its interval
Ranges = dict[Any, Range]  # by group, or by method


def clipped(share: float) -> float:
    return float(min(max(share, 0), 1))


def raw_count(batch: Array, reason: str) -> Estimate:
    """What a method falls back on when it cannot correct anything."""
    warn(f"{reason} The raw count is returned uncorrected. Label more items, or use a better classifier.")
    return Estimate(prevalence=float(np.mean(batch > 0)), fell_back=True)


def guarded(method: Callable[..., Result]) -> Callable[..., Result]:
    """Check a method's three arrays, and speak up when they cannot give a good answer."""

    @wraps(method)
    def run(batch: ArrayLike, positives: ArrayLike, negatives: ArrayLike, *more: Any, **options: Any) -> Any:
        batch = as_scores(batch, "batch")
        positives = np.sort(as_scores(positives, "positives"))
        negatives = np.sort(as_scores(negatives, "negatives"))
        gap = score_checks.widest_gap(positives, negatives)
        if gap == 0:
            return raw_count(batch, "The scores carry no information: TPR = FPR at every threshold.")
        by_chance = 1.63 * np.sqrt(1 / len(positives) + 1 / len(negatives))  # Kolmogorov-Smirnov, at 1%
        if gap < min(0.25, by_chance):
            warn("The scores carry little or no information: the classes differ no more than by chance.")
        score_checks.warn_of_another_scale(batch, positives, negatives)
        return method(batch, positives, negatives, *more, **options)

    return run
