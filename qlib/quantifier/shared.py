"""Everyone's labels together. A named method counts by them, and a group with too few borrows them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from qlib import quantify
from qlib._checks.arrays import Array, beats_chance
from qlib.quantifier.items import ByGroup, Items
from qlib.quantifier.many_classes import ManyClasses
from qlib.quantify.bootstrap import Seed
from qlib.quantify.estimate import Range


def _correlation_at(share: float, positives: Array, negatives: Array) -> float:
    """The correlation of score with label, in a batch with this share of positives."""
    separation = positives.mean() - negatives.mean() if min(len(positives), len(negatives)) >= 2 else 0
    if separation <= 0:
        return 0.0
    between = share * (1 - share) * separation**2
    within = share * positives.var(ddof=1) + (1 - share) * negatives.var(ddof=1)
    return np.sqrt(between / (between + within))


@dataclass
class SharedLabels:
    labelled: Items
    of_groups: ByGroup  # each group's own
    names: list  # of the counted classes
    method: str
    seed: Seed
    offset: float  # the threshold, if it has been added back to every score

    @property
    def uses_own_labels(self) -> bool:
        """Any other method counts every group by everyone's labels."""
        return self.method in ("auto", "PPI")

    @cached_property
    def many_classes(self) -> ManyClasses:
        name = "EM" if self.uses_own_labels else self.method
        return ManyClasses(name, self.labelled.without_copies(), self.seed)

    @cached_property
    def unlearnt(self) -> list:
        """The classes that the scores find no better than chance. The default only warns of them."""
        each_class = zip(self.names, self.labelled.without_copies().each_class(), strict=True)
        return [name for name, (scores, its) in each_class if not beats_chance(scores[its], scores[~its])]

    def estimates(self, batch: Items) -> Array:
        if self.labelled.smallest_class() == 0:  # no error rates, so the labels alone
            return self.labelled.shares()
        if len(self.names) > 1:
            return self.many_classes.count(batch.scores).prevalence
        training = self.labelled.without_copies().by_class()
        count = quantify.METHODS["NS" if self.uses_own_labels else self.method]
        return np.array([count(batch.scores, *training).prevalence])

    def labels_needed(self, found: Range, batch_size: int, width: float, level: float) -> int:
        needed = []
        each_class = zip(np.column_stack(found), self.labelled.scored().each_class(), strict=True)
        for (share, low, high), (scores, its) in each_class:
            if not 0 < share < 1:  # never known to be exactly that, so plan for the middle of its interval
                share = (low + high) / 2
            together = _correlation_at(share, scores[its], scores[~its])
            needed.append(quantify.labels_needed(width, share, together, batch_size, level))
        return max(needed)
