"""Scored batches, counted group by group, and then added up or compared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from qlib._checks.arrays import Array, quietly
from qlib.quantifier import default, sums, wording
from qlib.quantifier.default import SAMPLINGS, Count
from qlib.quantifier.group import Group
from qlib.quantifier.inputs import rows_of_each
from qlib.quantifier.items import Batch
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.estimate import Range
from qlib.quantify.methods import UNCORRECTED

WHOLE = None  # the name of the only group, where there are no groups


def _plain(each_class: Any) -> Range:
    """Floats for one counted class, and arrays for more."""
    columns = np.array(each_class, dtype=float).T
    return tuple(columns.ravel().tolist() if len(each_class) == 1 else columns)


def _weighted_sum(counts: list[Count], weights: Array) -> Range:
    """Her answer on picking holds for every group, so we add up under each shift, and then span the two."""
    estimates = weights @ [count.estimates for count in counts]
    lowest, highest = weights[weights < 0].sum(), weights[weights > 0].sum()
    each_class = []
    for place, estimate in enumerate(estimates):
        label_shift = sums.ends_of_sum([count.if_label_shift[place] for count in counts], weights)
        covariate_shift = sums.ends_of_sum([count.if_covariate_shift[place] for count in counts], weights)
        ends = np.clip([estimate, *label_shift, *covariate_shift], lowest, highest)
        each_class.append((estimate, np.nanmin(ends), np.nanmax(ends)))
    return _plain(each_class)


@dataclass
class Tally:
    """Every range is (estimate, low, high), for the source that the rows came from."""

    shared: SharedLabels
    batches: dict[Any, Batch]
    sampling: str | None
    with_labelled: bool = False  # are the labelled rows counted too, as part of one file?

    def picked(self, sampling: str | None) -> "Tally":
        """The same rows, had she said this."""
        return replace(self, sampling=sampling)

    @cached_property
    def groups(self) -> dict[Any, Group]:
        shared, own_rows = self.shared, self.shared.own_rows
        if WHOLE in self.batches:
            # Without groups, only her word or her file says that the labels came from these very items.
            are_its_own = len(own_rows) == 1 or self.with_labelled or (self.sampling and not own_rows)
            own_rows = {WHOLE: list(range(len(shared.labelled.codes)))} if are_its_own else {}
        groups = {}
        for name in rows_of_each([*self.batches, *(own_rows if self.with_labelled else [])]):
            labelled = shared.labelled.take(own_rows.get(name, []))
            batch = self.batches.get(name, shared.no_batch())
            borrows = default.must_borrow(labelled, self.sampling, shared)
            is_countable = not (shared.method == "PPI" and borrows) or name is WHOLE
            groups[name] = Group(
                batch, labelled, shared, self.sampling, self.with_labelled, borrows, is_countable
            )
        return groups

    @property
    def sizes(self) -> dict[Any, int]:
        return {name: group.size for name, group in self.groups.items()}

    def scores_of(self, name: Any) -> Array:
        """Of the group's counted rows. A score above 0 is flagged, and one of NaN could be anything."""
        batch, labelled = self.groups[name].batch, self.groups[name].labelled
        scores = np.concatenate([batch.scores, labelled.scores]) if self.with_labelled else batch.scores
        return scores - self.shared.offset

    @property
    def borrowing(self) -> list[Any]:
        return [name for name, group in self.groups.items() if group.borrows and len(group.batch.scores)]

    @property
    def lacks_its_groups(self) -> bool:
        """The labels have groups that would matter, and the batch was given none."""
        shared = self.shared
        return self.borrowing == [WHOLE] and len(shared.own_rows) > 1 and shared.method in ("auto", "PPI")

    @cached_property
    def poor_fit(self) -> list[Any]:
        """The groups whose count rests on label shift, and which no mixture of the classes looks like."""
        if self.shared.method in (*UNCORRECTED, "PPI") or self.shared.unlearnt:
            return []
        unlike = []
        for name, group in self.groups.items():
            scores = group.batch.scored().scores
            labelled = self.shared.labelled if group.borrows else group.labelled
            rests_on_it = len(scores) > 0 and (group.borrows or self.sampling == "by class")
            if rests_on_it and labelled.check_fit(scores).rings:
                unlike.append(name)
        return unlike

    def by_group(self, level: float = 0.95) -> dict[Any, Range]:
        return {name: self.weighted({name: 1}, level) for name in self.groups}

    def weighted(self, weights: dict[Any, float], level: float = 0.95) -> Range:
        """Any weighted sum of the groups' shares, such as a trend."""
        counts = [self.groups[name].count(level) for name in weights]
        return _weighted_sum(counts, np.array(list(weights.values()), dtype=float))

    def difference(self, before: Any, after: Any, level: float = 0.95) -> Range:
        """A named method keeps its own bootstrap of the change, where every row is a draw of its own."""
        shared, first, second = self.shared, self.groups[before].batch, self.groups[after].batch
        ids = np.concatenate([shared.labelled.without_copies().clusters, first.clusters, second.clusters])
        stand_alone = len(np.unique(ids)) == len(ids)
        are_all_counted = not (self.with_labelled or np.isnan(np.r_[first.scores, second.scores]).any())
        has_a_bootstrap = shared.method not in ("auto", "PPI", "PCC") and not shared.unlearnt
        if has_a_bootstrap and stand_alone and are_all_counted:
            return _plain(shared.counting.difference(first.scores, second.scores, level))
        return self.weighted({before: -1, after: 1}, level)

    def total(self, level: float = 0.95) -> Range:
        """The groups, weighted by their sizes. Those that borrow the same labels are counted as one."""
        if self.lacks_its_groups:
            return self._whatever_the_groups(level)
        pooled = [name for name in self.borrowing if self.groups[name].is_countable]
        groups = [group for name, group in self.groups.items() if name not in pooled]
        if pooled:
            first, *others = (self.groups[name] for name in pooled)
            groups.append(first.joined_with(others) if others else first)
        counts = [group.count(level) for group in groups]
        weights = np.array([group.size for group in groups]) / sum(self.sizes.values())

        # A group with no estimate widens the interval, and the others' estimate stands for it.
        estimates = np.ma.masked_invalid([count.estimates for count in counts])
        typical = np.ma.filled(np.ma.average(estimates, axis=0, weights=weights), np.nan)
        filled = np.where(estimates.mask, typical, estimates.data)
        return _weighted_sum([c._replace(estimates=e) for c, e in zip(counts, filled, strict=True)], weights)

    def _whatever_the_groups(self, level: float) -> Range:
        """Any one group may make up most of the batch, so the interval spans what each one's labels say."""
        estimate, low, high = self.weighted({WHOLE: 1}, level)
        sampling = "by score" if self.sampling == "random" else self.sampling  # random for that group alone
        for rows in self.shared.own_rows.values():
            labelled = self.shared.labelled.take(rows)
            if not default.must_borrow(labelled, sampling, self.shared):
                group = replace(self.groups[WHOLE], labelled=labelled, sampling=sampling, borrows=False)
                _, its_low, its_high = _weighted_sum([group.count(level)], np.ones(1))
                low, high = np.minimum(low, its_low), np.maximum(high, its_high)
        return _plain(np.column_stack([estimate, low, high]))

    def estimate(self) -> Any:
        """The total's estimate. Where it needs no bootstrap, it is spared one."""
        if self.borrowing != [WHOLE] or self.with_labelled:
            return self.total()[0]
        shares = self.shared.estimate(self.batches[WHOLE].scored())
        return float(shares[0]) if len(shares) == 1 else np.array(shares)

    def explain(self, compare: bool = True) -> str:
        shared = self.shared
        sentences = wording.how(shared.method, self.sampling, self.borrowing, len(self.groups))
        if any(np.isnan(group.batch.scores).any() for group in self.groups.values()):
            sentences.append("Rows with a verdict that too few labelled rows have could be anything.")
        could_be_its_own = WHOLE in self.groups and not shared.own_rows
        has_a_choice = could_be_its_own or len(self.borrowing) < len(self.groups)
        if compare and shared.method == "auto" and self.sampling is None and has_a_choice:
            with quietly():
                answers = {sampling: self.picked(sampling).total() for sampling in SAMPLINGS}
            sentences.append(wording.side_by_side(answers, shared.names))
        return " ".join(sentences)
