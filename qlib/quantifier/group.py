"""One group's rows: those that the rule in `default` counts, those set aside, and those already read."""

from dataclasses import dataclass, field

import numpy as np

from qlib._checks.arrays import Array
from qlib._checks.scores import check_level
from qlib.quantifier import default, named, sums
from qlib.quantifier.default import Sampling
from qlib.quantifier.items import Items
from qlib.quantifier.own import Answers
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.assumptions import could_be_anything

Count = tuple[Array, default.Spanned]  # an estimate for each counted class, and what its interval spans


def _shares(answers: Answers) -> Array:
    shares = np.clip([answer.share for answer in answers], 0, 1)
    return shares if len(shares) == 1 else shares / shares.sum()


@dataclass
class Group:
    batch: Items
    labelled: Items  # its own
    shared: SharedLabels
    sampling: Sampling
    with_labelled: bool  # are its labelled rows counted too?
    borrows: bool  # is it counted by everyone's labels?
    is_mixed: bool  # is it some unknown mix of the groups that the labels have?
    _counts: dict[float, Count] = field(default_factory=dict, init=False)

    @property
    def size(self) -> int:
        return self.batch.size + self.with_labelled * self.labelled.size

    def count(self, level: float) -> Count:
        check_level(level)
        if level not in self._counts:
            self._counts[level] = self._with_read_rows(*self._of_unread_rows(level), level)
        return self._counts[level]

    def _of_unread_rows(self, level: float) -> Count:
        batch = self.batch.scored()
        shared = self.shared
        may_not_borrow = shared.method == "PPI" and not self.is_mixed
        if batch.size == 0 or (self.borrows and may_not_borrow):
            anything = [could_be_anything(0.5, (batch.clusters[:0], batch.clusters))] * len(shared.names)
            return np.full(len(anything), np.nan), [anything] * 2
        if self.borrows:
            estimates = shared.estimates(batch)
            if shared.uses_own_labels:
                spanned = default.by_shared_labels(batch, shared, level, self.is_mixed)
            else:
                spanned = named.count(batch, shared, estimates, level)
        else:
            spanned = default.by_own_labels(self.labelled, batch, self.sampling, shared, level)
            estimates = np.mean([_shares(answers) for answers in spanned], axis=0)
        unknown = 1 - batch.size / self.batch.size
        return estimates, [[sums.with_unknown_rows(one, unknown) for one in answers] for answers in spanned]

    def _with_read_rows(self, estimates: Array, spanned: default.Spanned, level: float) -> Count:
        read = self.labelled
        has_estimates = not np.isnan(estimates).any()
        already_speaks_for_them = self.sampling == "random" and has_estimates  # as PPI's does
        if not self.with_labelled or read.size == 0 or already_speaks_for_them:
            return estimates, spanned
        unread = self.batch.size / self.size

        def whole(answers: Answers) -> Answers:
            each_class = zip(answers, read.each_class(), strict=True)
            return [
                sums.with_read_rows(one, its, unread, read.clusters, level) for one, (_, its) in each_class
            ]

        shares = unread * estimates + (1 - unread) * read.shares() if has_estimates else read.shares()
        return shares, list(map(whole, spanned))
