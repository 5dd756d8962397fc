"""Scored batches, counted group by group, and then added up or compared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from qlib._checks.arrays import Array, quietly
from qlib._checks.scores import check_level
from qlib.quantifier import default, sums, wording
from qlib.quantifier.default import SAMPLINGS, Count
from qlib.quantifier.inputs import rows_of_each
from qlib.quantifier.items import Batch, Labelled
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.assumptions import could_be_anything
from qlib.quantify.estimate import Range
from qlib.quantify.methods import UNCORRECTED

WHOLE = None  # the name of the only group, where there are no groups


class Group(NamedTuple):
    batch: Batch
    labelled: Labelled  # its own
    borrows: bool  # is it counted by everyone's labels?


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

    def __post_init__(self) -> None:
        self._counted: dict[tuple[Any, float], Count] = {}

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
            is_named = shared.method not in ("auto", "PPI")
            borrows = is_named or default.must_borrow(labelled, self.sampling, shared)
            groups[name] = Group(self.batches.get(name, shared.no_batch()), labelled, borrows)
        return groups

    @property
    def sizes(self) -> dict[Any, int]:
        return {name: self._size(group) for name, group in self.groups.items()}

    def scores_of(self, name: Any) -> Array:
        """Of the group's counted rows. A score above 0 is flagged, and one of NaN could be anything."""
        batch, labelled, _ = self.groups[name]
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
        for name, (batch, labelled, borrows) in self.groups.items():
            scores = batch.scored().scores
            rests_on_it = len(scores) > 0 and (borrows or self.sampling == "by class")
            if rests_on_it and (self.shared.labelled if borrows else labelled).check_fit(scores).rings:
                unlike.append(name)
        return unlike

    def by_group(self, level: float = 0.95) -> dict[Any, Range]:
        return {name: self.weighted({name: 1}, level) for name in self.groups}

    def weighted(self, weights: dict[Any, float], level: float = 0.95) -> Range:
        """Any weighted sum of the groups' shares, such as a trend."""
        counts = [self._count_of(name, level) for name in weights]
        return _weighted_sum(counts, np.array(list(weights.values()), dtype=float))

    def difference(self, before: Any, after: Any, level: float = 0.95) -> Range:
        both = [self.groups[name].batch for name in (before, after)]
        ids = np.concatenate(
            [self.shared.labelled.without_copies().clusters, *(one.clusters for one in both)]
        )
        stand_alone = len(np.unique(ids)) == len(ids) and not any(np.isnan(one.scores).any() for one in both)
        has_a_bootstrap = self.shared.method not in ("auto", "PPI", "PCC") and not self.shared.unlearnt
        if has_a_bootstrap and stand_alone and not self.with_labelled:
            return _plain(self.shared.counting.difference(both[0].scores, both[1].scores, level))
        return self.weighted({before: -1, after: 1}, level)

    def total(self, level: float = 0.95) -> Range:
        """The groups, weighted by their sizes. Those that borrow the same labels are counted as one."""
        if self.lacks_its_groups:
            return self._whatever_the_groups(level)
        borrowing = self.borrowing if len(self.borrowing) > 1 and not self._has_no_estimate(None) else []
        alone = [name for name in self.groups if name not in borrowing]
        counts = [self._count_of(name, level) for name in alone]
        sizes = [self._size(self.groups[name]) for name in alone]
        if borrowing:
            batches, labels, _ = zip(*(self.groups[name] for name in borrowing), strict=True)
            pooled = Group(Batch(*_joined(batches)), Labelled(*_joined(labels)), borrows=True)
            counts.append(self._count(pooled, level))
            sizes.append(self._size(pooled))

        # A group with no estimate widens the interval, and the others' estimate stands for it.
        weights = np.array(sizes) / sum(sizes)
        estimates = np.ma.masked_invalid([count.estimates for count in counts])
        typical = np.ma.average(estimates, axis=0, weights=weights).filled(np.nan)
        filled = np.where(estimates.mask, typical, estimates.data)
        return _weighted_sum([c._replace(estimates=e) for c, e in zip(counts, filled, strict=True)], weights)

    def _whatever_the_groups(self, level: float) -> Range:
        """Any one group may make up most of the batch, so the interval spans what each one's labels say."""
        estimate, low, high = self.weighted({WHOLE: 1}, level)
        sampling = "by score" if self.sampling == "random" else self.sampling  # random for that group alone
        for rows in self.shared.own_rows.values():
            labelled = self.shared.labelled.take(rows)
            if not default.must_borrow(labelled, sampling, self.shared):
                count = self.picked(sampling)._count(Group(self.batches[WHOLE], labelled, False), level)
                _, its_low, its_high = _weighted_sum([count], np.ones(1))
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
        has_a_choice = len(self.borrowing) < len(self.groups) or (
            WHOLE in self.groups and not shared.own_rows
        )
        if compare and shared.method == "auto" and self.sampling is None and has_a_choice:
            with quietly():
                answers = {sampling: self.picked(sampling).total() for sampling in SAMPLINGS}
            sentences.append(wording.side_by_side(answers, shared.names))
        return " ".join(sentences)

    def _size(self, group: Group) -> int:
        return len(group.batch.scores) + self.with_labelled * len(group.labelled.codes)

    def _has_no_estimate(self, group: Group | None) -> bool:
        """PPI borrows no labels for a group, though it must for a batch whose groups were not given."""
        return self.shared.method == "PPI" and WHOLE not in self.groups and (group is None or group.borrows)

    def _count_of(self, name: Any, level: float) -> Count:
        if (name, level) not in self._counted:
            self._counted[name, level] = self._count(self.groups[name], level)
        return self._counted[name, level]

    def _count(self, group: Group, level: float) -> Count:
        check_level(level)
        batch, labelled = group.batch.scored(), group.labelled
        if len(batch.scores) == 0 or self._has_no_estimate(group):
            anything = [could_be_anything(0.5, (batch.clusters[:0], batch.clusters))] * len(self.shared.names)
            count = Count(np.full(len(anything), np.nan), anything, anything)
        else:
            if group.borrows:
                count = default.by_shared_labels(batch, self.shared, level)
            else:
                with quietly():
                    count = default.by_own_labels(labelled, batch, self.sampling, self.shared, level)
            unknown = 1 - len(batch.scores) / len(group.batch.scores)
            shifts = [[sums.with_unknown_rows(answer, unknown) for answer in shift] for shift in count[1:]]
            count = Count(count.estimates, *shifts)
            if self.sampling == "random" and not group.borrows:  # PPI's answer already speaks for both
                return count
        if not self.with_labelled or len(labelled.codes) == 0:
            return count
        return _with_read_rows(count, labelled, len(group.batch.scores) / self._size(group), level)


def _joined(parts: tuple[tuple[Array, ...], ...]) -> list[Array]:
    return [np.concatenate(field) for field in zip(*parts, strict=True)]


def _with_read_rows(count: Count, labelled: Labelled, unread: float, level: float) -> Count:
    memberships = [its for _, its in labelled.each_class()]
    read_shares = np.mean(memberships, axis=1)
    unread_shares = np.where(np.isnan(count.estimates), read_shares, count.estimates)
    shifts = [
        [
            sums.with_read_rows(one, unread, its, labelled.clusters, level)
            for one, its in zip(shift, memberships, strict=True)
        ]
        for shift in (count.if_label_shift, count.if_covariate_shift)
    ]
    return Count(unread * unread_shares + (1 - unread) * read_shares, *shifts)
