"""One group's rows: those that the rule in `default` counts, those set aside, and those already read."""

from dataclasses import dataclass, field, replace

import numpy as np

from qlib._checks.arrays import Array, quietly
from qlib._checks.scores import check_level
from qlib.quantifier import default, sums
from qlib.quantifier.default import Count
from qlib.quantifier.items import Batch, Labelled
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.assumptions import could_be_anything


def _joined(parts: list) -> list[Array]:
    return [np.concatenate(column) for column in zip(*parts, strict=True)]


@dataclass
class Group:
    batch: Batch
    labelled: Labelled  # its own
    shared: SharedLabels
    sampling: str | None
    with_labelled: bool  # are its labelled rows counted too?
    borrows: bool  # is it counted by everyone's labels?
    is_countable: bool = True  # named PPI counts no group by another's labels
    _counts: dict[float, Count] = field(default_factory=dict, init=False)

    @property
    def size(self) -> int:
        return len(self.batch.scores) + self.with_labelled * len(self.labelled.codes)

    def joined_with(self, others: list["Group"]) -> "Group":
        batch = Batch(*_joined([group.batch for group in [self, *others]]))
        labelled = Labelled(*_joined([group.labelled for group in [self, *others]]))
        return replace(self, batch=batch, labelled=labelled)

    def count(self, level: float) -> Count:
        check_level(level)
        if level not in self._counts:
            self._counts[level] = self._with_read_rows(self._of_unread_rows(level), level)
        return self._counts[level]

    def _of_unread_rows(self, level: float) -> Count:
        batch = self.batch.scored()
        if len(batch.scores) == 0 or not self.is_countable:
            anything = [could_be_anything(0.5, (batch.clusters[:0], batch.clusters))] * len(self.shared.names)
            return Count(np.full(len(anything), np.nan), anything, anything)
        if self.borrows:
            estimates, *shifts = default.by_shared_labels(batch, self.shared, level)
        else:
            with quietly():
                estimates, *shifts = default.by_own_labels(
                    self.labelled, batch, self.sampling, self.shared, level
                )
        unknown = 1 - len(batch.scores) / len(self.batch.scores)
        return Count(
            estimates, *([sums.with_unknown_rows(one, unknown) for one in shift] for shift in shifts)
        )

    def _with_read_rows(self, count: Count, level: float) -> Count:
        has_no_estimate = np.isnan(count.estimates)
        already_speaks_for_them = self.sampling == "random" and not has_no_estimate.any()  # as PPI's does
        if not self.with_labelled or len(self.labelled.codes) == 0 or already_speaks_for_them:
            return count
        unread = len(self.batch.scores) / self.size
        memberships = [its for _, its in self.labelled.each_class()]
        read_shares = np.mean(memberships, axis=1)
        unread_shares = np.where(has_no_estimate, read_shares, count.estimates)

        def whole(answers: list) -> list:
            each_class = zip(answers, memberships, strict=True)
            return [sums.with_read_rows(*one, unread, self.labelled.clusters, level) for one in each_class]

        estimates = unread * unread_shares + (1 - unread) * read_shares
        return Count(estimates, whole(count.if_label_shift), whole(count.if_covariate_shift))
