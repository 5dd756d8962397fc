"""Everyone's labels together. A named method counts by them, and a group with too few borrows them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from qlib import quantify
from qlib._checks.arrays import Array, beats_chance
from qlib.quantifier import own
from qlib.quantifier.items import ByGroup, Items
from qlib.quantifier.many_classes import ManyClasses
from qlib.quantifier.own import Answers
from qlib.quantify.bootstrap import Seed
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

    @property
    def counting(self) -> str:
        """The named method, or else our choice for when only the prevalence changes."""
        usual = "NS" if len(self.names) == 1 else "EM"
        return usual if self.uses_own_labels else self.method

    @cached_property
    def many_classes(self) -> ManyClasses:
        return ManyClasses(self.counting, self.labelled.without_copies(), self.seed)

    @cached_property
    def unlearnt(self) -> list:
        each_class = zip(self.names, self.labelled.without_copies().each_class(), strict=True)
        return [name for name, (scores, its) in each_class if not beats_chance(scores[its], scores[~its])]

    def estimates(self, batch: Items) -> Array:
        if self.labelled.smallest_class() == 0:  # no error rates, so the labels alone
            return self.labelled.shares()
        if len(self.names) > 1:
            return self.many_classes.count(batch.scores).prevalence
        training = self.labelled.without_copies().by_class()
        return np.array([quantify.METHODS[self.counting](batch.scores, *training).prevalence])

    def count(self, batch: Items, level: float) -> Answers:
        if self.unlearnt:  # a bootstrap would take the scores' noise for information
            ranges: Any = [(share, 0, 1) for share in self.estimates(batch)]
        elif len(self.names) > 1:
            ranges = self.many_classes.ranges(batch.scores, level)
        else:
            positives, negatives = self.labelled.without_copies().by_class()
            ranges = quantify.interval_each(
                self.counting, [batch.scores], positives, negatives, self.seed, level
            )
        twin = own.by_score if self.method in UNCORRECTED else own.against_the_rest
        twins = twin(self.labelled, batch, level)
        if self.method == "CC":  # it owes none of its error to the labels, so none cancels between batches
            is_in_batch = np.repeat([False, True], [self.labelled.without_copies().size, batch.size])
            twins = [answer._replace(parts=answer.parts * is_in_batch) for answer in twins]
        return own.with_ranges(twins, ranges, level)

    def labels_needed(self, found: Range, batch_size: int, width: float, level: float) -> int:
        needed = []
        each_class = zip(np.column_stack(found), self.labelled.scored().each_class(), strict=True)
        for (share, low, high), (scores, its) in each_class:
            if not 0 < share < 1:  # never known to be exactly that, so plan for the middle of its interval
                share = (low + high) / 2
            together = _correlation_at(share, scores[its], scores[~its])
            needed.append(quantify.labels_needed(width, share, together, batch_size, level))
        return max(needed)
