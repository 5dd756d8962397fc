"""Scored items, as a `Quantifier` counts them: the labelled ones, and a batch."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from qlib._checks.arrays import Array
from qlib.quantifier.inputs import as_groups
from qlib.quantify.alarm import FitCheck, check_fit, check_fit_of_classes


def is_scored(scores: Array) -> Array:
    """A score of NaN stands for a verdict of a kind that the labels say nothing about."""
    return ~np.isnan(columns(scores)).any(axis=0)


class Labelled(NamedTuple):
    scores: Array  # held out. For more than two classes, a column for each
    codes: Array  # 1 for the positive class and 0 for the rest; or else the class's number
    clusters: Array
    is_original: Array  # False for a second copy of an item

    def take(self, rows: Any) -> "Labelled":
        return Labelled(*(values[rows] for values in self))

    def scored(self) -> "Labelled":
        return self.take(is_scored(self.scores))

    def without_copies(self) -> "Labelled":
        """A copy adds no evidence on how a class scores. In a random sample, though, it is one more draw."""
        return self.take(self.is_original & is_scored(self.scores))

    def each_class(self) -> list[tuple[Array, Array]]:
        return each_class(self.scores, self.codes)

    def smallest_class(self) -> int:
        return min(min(own.sum(), (~own).sum()) for _, own in self.without_copies().each_class())

    def check_fit(self, batch: Array) -> FitCheck:
        """Does some mixture of these classes look like the batch?"""
        scores, codes, _, _ = self.without_copies()
        if scores.ndim == 1:
            return check_fit(batch, scores[codes == 1], scores[codes == 0])
        return check_fit_of_classes(batch, [scores[codes == code] for code in np.unique(codes)])


class Batch(NamedTuple):
    scores: Array
    clusters: Array

    def take(self, rows: Any) -> "Batch":
        return Batch(self.scores[rows], self.clusters[rows])

    def scored(self) -> "Batch":
        return self.take(is_scored(self.scores))


def columns(scores: Array) -> Array:
    """Each counted class's scores: the positive class's alone, or those of all of three or more."""
    return np.atleast_2d(scores.T)


def each_class(scores: Array, codes: Array) -> list[tuple[Array, Array]]:
    """For each counted class: the labelled items' scores for it, and which of them are in it."""
    if scores.ndim == 1:
        return [(scores, codes == 1)]
    return [(column, codes == code) for code, column in enumerate(scores.T)]


@dataclass
class ClusterNumbers:
    """Numbers the user's ids, so that an id has one number among the labels and in every batch."""

    numbers: dict[Hashable, int] = field(default_factory=dict)
    used: int = 0

    def copy(self) -> "ClusterNumbers":
        return ClusterNumbers(dict(self.numbers), self.used)

    def of(self, ids: Sequence[Hashable] | None, size: int) -> Array:
        alone = np.arange(self.used, self.used + size)
        self.used += size
        if ids is None:
            return alone
        rows = zip(as_groups(ids, size, "cluster id"), alone.tolist(), strict=True)
        return np.array([self.numbers.setdefault(name, number) for name, number in rows])
