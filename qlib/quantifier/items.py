"""Scored items, as a `Quantifier` counts them: the labelled ones, and a batch."""

from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from qlib._checks.arrays import Array, Pair
from qlib.quantify.alarm import FitCheck, check_fit, check_fit_of_classes

UNLABELLED = -1


def columns(scores: Array) -> Array:
    """Each counted class's scores: the positive class's alone, or those of all of three or more."""
    return np.atleast_2d(scores.T)


class Items(NamedTuple):
    scores: Array  # held out, if the item is labelled. For more than two classes, a column for each
    clusters: Array
    codes: Array  # 1 for the positive class and 0 for the rest; or else the class's number; or UNLABELLED
    kinds: Array  # the class's number among all the labels, which tells apart those that make up the rest
    is_original: Array  # False for a second copy of a labelled item

    @property
    def size(self) -> int:
        return len(self.scores)

    def take(self, rows: Any) -> "Items":
        return Items(*(values[rows] for values in self))

    def by_group(self, groups: list) -> dict[Any, "Items"]:
        rows = defaultdict(list)
        for row, group in enumerate(groups):
            rows[group].append(row)
        return {group: self.take(its_rows) for group, its_rows in rows.items()}

    def scored(self) -> "Items":
        """A score of NaN stands for a verdict of a kind that the labels say nothing about."""
        return self.take(~np.isnan(columns(self.scores)).any(axis=0))

    def without_copies(self) -> "Items":
        """A copy adds no evidence on how a class scores. In a random sample, though, it is one more draw."""
        return self.take(self.is_original).scored()

    def each_class(self) -> list[Pair]:
        """For each counted class: the items' scores for it, and which of them are in it."""
        if self.scores.ndim == 1:
            return [(self.scores, self.codes == 1)]
        return [(column, self.codes == code) for code, column in enumerate(self.scores.T)]

    def by_class(self) -> list[Array]:
        """Each class's scores. Of two, the positives come first, as the methods in `quantify` take them."""
        order = (1, 0) if self.scores.ndim == 1 else range(self.scores.shape[1])
        return [self.scores[self.codes == code] for code in order]

    def smallest_class(self) -> int:
        return min(map(len, self.without_copies().by_class()))

    def shares(self) -> Array:
        return np.array([its.mean() for _, its in self.each_class()])

    def check_fit(self, batch: "Items") -> FitCheck:
        """Does some mixture of these classes look like the batch?"""
        scores = batch.scored().scores
        classes = self.without_copies().by_class()
        return check_fit(scores, *classes) if scores.ndim == 1 else check_fit_of_classes(scores, classes)


ByGroup = dict[Any, Items]


def joined(parts: list[Items]) -> Items:
    return Items(*map(np.concatenate, zip(*parts, strict=True)))
