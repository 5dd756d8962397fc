"""Input checks, kept here so that the formulas elsewhere stay bare."""

import inspect
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from traceback import walk_stack
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.stats import mannwhitneyu

Array = NDArray
Transform = Callable[[Array], Array]  # gives a number for each number, or for each row
Pair = tuple[Array, Array]
T = TypeVar("T")

NO_LABELS = "There are no labels. If they come from `read_table`, name their column with label=."


class EstimateWarning(UserWarning):
    """The answer is finite, but there is a reason not to trust it."""

    groups: Sequence[object] = ()  # every group that it is about, where the message names only a few


def _depth_of_caller() -> int:
    """The stack level of the first line outside qlib: that is the one that the user can act on."""
    for depth, (frame, _) in enumerate(walk_stack(inspect.currentframe())):
        if not frame.f_globals.get("__name__", "").startswith("qlib."):
            return depth
    return 1


def warn(message: str, groups: Sequence[object] = ()) -> None:
    warning = EstimateWarning(message)
    warning.groups = tuple(groups)
    warnings.warn(warning, stacklevel=_depth_of_caller())


def quietly() -> warnings.catch_warnings:
    """For experiments that measure a method's failures, and so expect them."""
    return warnings.catch_warnings(action="ignore", category=EstimateWarning)


def as_scores(values: ArrayLike, name: str = "scores") -> Array:
    try:
        scores = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers, one for each item ({error}).") from None
    if scores.ndim != 1:
        raise ValueError(f"{name} must be 1-D, one number for each item, but has shape {scores.shape}.")
    if scores.size == 0:
        raise ValueError(f"{name} is empty: pass at least one item.")
    if not np.isfinite(scores).all():
        where = np.argmin(np.isfinite(scores))
        raise ValueError(f"{name} holds NaN or an infinite value at position {where}: mend or remove it.")
    return scores


def as_fractions(values: ArrayLike, name: str) -> Array:
    fractions = np.asarray(values, dtype=float)
    as_scores(fractions.ravel(), name)
    if fractions.min() < 0 or fractions.max() > 1:
        raise ValueError(f"{name} must lie between 0 and 1: write 30% as 0.3.")
    return fractions


def as_labels(values: ArrayLike, size: int, both: bool = False) -> Array:
    labels = as_plain_array(values)
    if labels.shape != (size,):
        raise ValueError(f"Expected {size} labels, one for each item, but got shape {labels.shape}.")
    if labels.dtype != bool and not any(np.isin(labels, codes).all() for codes in [(0, 1), (-1, 1)]):
        raise ValueError("Labels must be booleans, 0/1 or -1/+1. For names, pass `labels == 'spam'`.")
    labels = labels == 1
    if both and (labels.all() or not labels.any()):
        raise ValueError("The labels hold one class only: give at least one positive and one negative.")
    return labels


def as_cells(X: Any) -> Array:
    """A row of cells for each item. NumPy would pad every text of a list to the length of the longest."""
    cells = np.asarray(X, dtype=None if hasattr(X, "shape") else object)
    if cells.ndim == 0:
        raise ValueError("Here X must be a list, an array or a data frame, and not a sparse matrix.")
    return cells.reshape(len(cells), -1)


def label_list(labels: Iterable[T] | None) -> list[T]:
    if labels is None:
        raise ValueError(NO_LABELS)
    return list(labels)


def is_missing(label: object) -> bool:
    if isinstance(label, str):
        return not label.strip()
    return str(label) in ("None", "nan", "<NA>", "NaT")


def check_present(values: Iterable[object], what: str = "label") -> None:
    for position, value in enumerate(values):
        if isinstance(value, list | set | dict | np.ndarray):
            raise ValueError(
                f"The {what} at position {position} is a collection: give one value for each item."
            )
        if is_missing(value):
            raise ValueError(
                f"The {what} at position {position} is missing: give it one, or leave the item out."
            )


def as_plain_array(labels: ArrayLike) -> Array:
    """NumPy would stumble over lists of labels, or over pandas' NA, and not say which label it was."""
    are_whole_numbers = isinstance(labels, np.ndarray) and labels.dtype.kind in "biu"
    if not are_whole_numbers:
        check_present(np.asarray(labels, dtype=object).ravel())
    return np.asarray(labels)


def beats_chance(positives: Array, negatives: Array) -> bool:
    """Do held-out positives outrank negatives, at the 1% level of the Mann-Whitney test?

    A learner with nothing to learn ranks them backwards, since holding an item out makes its class
    rarer. The counting methods would take that for information, so whoever trains must ask this.
    """
    if len(positives) == 0 or len(negatives) == 0:
        return False
    return mannwhitneyu(positives, negatives, alternative="greater", method="asymptotic").pvalue < 0.01


def first_few(items: Iterable[object], most: int = 6) -> str:
    """For a message, which must not run on for pages."""
    words = list(map(str, items))
    shown = ", ".join(words[:most])
    return shown if len(words) <= most else f"{shown} and {len(words) - most} more"


def pick(table: Mapping[str, T], name: str, what: str) -> T:
    if name not in list(table):  # it may be a list, which has no hash
        raise ValueError(f"Unknown {what} {name!r}. Choose from: {', '.join(table)}.")
    return table[name]
