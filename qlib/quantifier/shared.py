"""Everyone's labels together. A named method counts by them, and a group with too few borrows them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qlib._checks.arrays import Array, beats_chance
from qlib.quantifier import own
from qlib.quantifier.items import Batch, Labelled
from qlib.quantifier.label_shift import ManyClasses, TwoClasses
from qlib.quantify import labels_needed
from qlib.quantify.assumptions import Answer
from qlib.quantify.estimate import Range
from qlib.quantify.methods import UNCORRECTED


def _correlation_at(share: float, positives: Array, negatives: Array) -> float:
    """The correlation of score with label, in a batch with this share of positives."""
    if min(len(positives), len(negatives)) < 2 or not beats_chance(positives, negatives):
        return 0.0
    between = share * (1 - share) * (positives.mean() - negatives.mean()) ** 2
    within = share * positives.var(ddof=1) + (1 - share) * negatives.var(ddof=1)
    return float(np.sqrt(between / (between + within)))


@dataclass
class SharedLabels:
    labelled: Labelled
    names: list[Any]  # of the counted classes
    own_rows: dict[Any, list[int]]  # each group's labelled items
    method: str
    seed: int | None
    offset: float  # the threshold, if it has been added back to every score

    def no_batch(self) -> Batch:
        return Batch(self.labelled.scores[:0], self.labelled.clusters[:0])

    @cached_property
    def counting(self) -> TwoClasses | ManyClasses:
        """The named method, or else our choice for when only the prevalence changes."""
        kind, usual = (TwoClasses, "NS") if len(self.names) == 1 else (ManyClasses, "EM")
        name = usual if self.method in ("auto", "PPI") else self.method
        return kind(name, self.labelled.without_copies(), self.seed)

    @cached_property
    def unlearnt(self) -> list[Any]:
        each_class = zip(self.names, self.labelled.without_copies().each_class(), strict=True)
        return [name for name, (scores, its) in each_class if not beats_chance(scores[its], scores[~its])]

    def estimate(self, batch: Batch) -> list[float]:
        if self.labelled.smallest_class() == 0:
            return [
                its.mean() for _, its in self.labelled.each_class()
            ]  # no error rates, so the labels alone
        return self.counting.estimate(batch.scores)

    def count(self, batch: Batch, level: float) -> list[Answer]:
        twin = own.by_score if self.method in UNCORRECTED else own.against_the_rest
        if self.unlearnt:
            ranges = [(share, 0, 1) for share in self.estimate(batch)]
        else:
            ranges = self.counting.ranges(batch.scores, level)
        return own.with_ranges(twin(self.labelled, batch, level), ranges, level)

    def labels_needed(self, found: Range, batch_size: int, width: float, level: float) -> int:
        needed = []
        each_class = zip(np.column_stack(found), self.labelled.scored().each_class(), strict=True)
        for (share, low, high), (scores, its) in each_class:
            if not 0 < share < 1:  # never known to be exactly that, so plan for the middle of its interval
                share = (low + high) / 2
            together = _correlation_at(share, scores[its], scores[~its])
            needed.append(labels_needed(width, share, together, batch_size, level))
        return max(needed)
