"""Scored batches, counted group by group, and then added up or compared."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from qlib import quantify
from qlib._checks.arrays import Array, quietly
from qlib.quantifier import default, sums, wording
from qlib.quantifier.default import Sampling
from qlib.quantifier.group import Group
from qlib.quantifier.items import ByGroup, joined
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.estimate import Range, Ranges
from qlib.quantify.methods import UNCORRECTED

WHOLE = None  # the name of the only group, where there are no groups


def _plain(each_class: Array) -> Any:
    """A float for one counted class, and an array for more."""
    return each_class.item() if len(each_class) == 1 else each_class


def _weighted_sum(estimates: Array, groups: list[Group], weights: Array, level: float) -> Range:
    """Her answer on picking holds for every group, so we add up under each shift, and then span those."""
    ends = [estimates]
    for each_group in zip(*(group.count(level)[1] for group in groups), strict=False):
        each_class = [sums.ends_of_sum(answers, weights) for answers in zip(*each_group, strict=True)]
        ends.extend(np.transpose(each_class))
    possible = np.clip(ends, weights[weights < 0].sum(), weights[weights > 0].sum())
    return _plain(estimates), _plain(np.nanmin(possible, axis=0)), _plain(np.nanmax(possible, axis=0))


@dataclass
class Tally:
    """Every range is (estimate, low, high), for the source that the rows came from."""

    shared: SharedLabels
    batches: ByGroup
    sampling: Sampling
    with_labelled: bool  # are the labelled rows counted too, as part of one file?
    lacks_its_groups: bool  # do the labels have groups that would matter, while the batches were given none?

    @cached_property
    def each_way(self) -> Ranges:
        """The total of the same rows, under each answer that she could give on how they were picked."""
        with quietly():
            return {sampling: replace(self, sampling=sampling).total() for sampling in default.SAMPLINGS}

    @cached_property
    def groups(self) -> dict[Any, Group]:
        shared = self.shared
        own = shared.of_groups
        if WHOLE in self.batches:
            # Without groups, only her word or her file says that the labels came from these very items.
            are_its_own = len(own) == 1 or self.with_labelled or (self.sampling and not own)
            own = {WHOLE: shared.labelled} if are_its_own else {}
        nothing = shared.labelled.take([])
        groups = {}
        names = self.batches | own if self.with_labelled else self.batches
        for name in sorted(names, key=lambda name: (isinstance(name, str), name)):
            batch = self.batches.get(name, nothing)
            labelled = own.get(name, nothing)
            borrows = default.must_borrow(labelled, self.sampling, shared)
            groups[name] = Group(
                batch, labelled, shared, self.sampling, self.with_labelled, borrows, self.lacks_its_groups
            )
        return groups

    def scores_of(self, name: Any) -> Array:
        """Of the group's counted rows. A score above 0 is flagged, and one of NaN could be anything."""
        group = self.groups[name]
        counted = joined([group.batch, group.labelled]) if self.with_labelled else group.batch
        return counted.scores - self.shared.offset

    @property
    def borrowing(self) -> list:
        return [name for name, group in self.groups.items() if group.borrows and group.batch.size]

    @cached_property
    def poor_fit(self) -> list:
        """The groups whose count rests on label shift, and which no mixture of the classes looks like."""
        if self.shared.method in (*UNCORRECTED, "PPI") or self.shared.unlearnt:
            return []
        unlike = []
        for name, group in self.groups.items():
            labelled = self.shared.labelled if group.borrows else group.labelled
            rests_on_it = group.batch.scored().size and (group.borrows or self.sampling == "by class")
            if rests_on_it and labelled.check_fit(group.batch).rings:
                unlike.append(name)
        return unlike

    def by_group(self, level: float = 0.95) -> Ranges:
        return {name: self.weighted({name: 1}, level) for name in self.groups}

    def difference(self, before: Any, after: Any, level: float = 0.95) -> Range:
        """A named method resamples the change itself, which is narrower, if each row is its own draw."""
        shared = self.shared
        first = self.groups[before].batch
        second = self.groups[after].batch
        labelled = shared.labelled.without_copies()
        rows = joined([labelled, first, second])
        stand_alone = len(np.unique(rows.scored().clusters)) == rows.size
        can_resample = shared.method not in ("auto", "PPI", "PCC") and len(shared.names) == 1
        if stand_alone and can_resample and not shared.unlearnt:
            positives, negatives = labelled.by_class()
            samples = first.scores, second.scores, positives, negatives
            return quantify.difference(shared.method, *samples, shared.seed, level)
        return self.weighted({before: -1, after: 1}, level)

    def weighted(self, weights: dict[Any, float], level: float = 0.95) -> Range:
        """Any weighted sum of the groups' shares, such as a trend."""
        groups = [self.groups[name] for name in weights]
        factors = np.array(list(weights.values()))
        return _weighted_sum(factors @ [group.count(level)[0] for group in groups], groups, factors, level)

    def total(self, level: float = 0.95) -> Range:
        """The groups, weighted by their sizes. Those that borrow the same labels are counted as one."""
        groups = dict(self.groups)
        pooled = [groups.pop(name) for name in self.borrowing]
        if len(pooled) > 1:
            batch = joined([group.batch for group in pooled])
            labelled = joined([group.labelled for group in pooled])
            pooled = [replace(pooled[0], batch=batch, labelled=labelled)]
        parts = [*groups.values(), *pooled]
        sizes = np.array([part.size for part in parts])
        weights = sizes / sizes.sum()

        # A group with no estimate widens the interval, and the others' estimate stands for it.
        known = np.ma.masked_invalid([part.count(level)[0] for part in parts])
        estimates = np.ma.filled(np.ma.average(known, axis=0, weights=weights), np.nan)
        return _weighted_sum(estimates, parts, weights, level)

    def estimate(self) -> Any:
        """The total's estimate. Where it needs no bootstrap, it is spared one."""
        if self.borrowing == [WHOLE]:
            return _plain(self.shared.estimates(self.batches[WHOLE].scored()))
        return self.total()[0]

    def explain(self) -> str:
        shared = self.shared
        sentences = [wording.how(shared.method, self.sampling, self.borrowing, len(self.groups))]
        if any(np.isnan(batch.scores).any() for batch in self.batches.values()):
            sentences.append("Rows with a verdict that too few labelled rows have could be anything.")
        if len(self.borrowing) > 1:
            sentences.append("In the total, groups that lack labels of their own are counted as one batch.")
        could_be_its_own = WHOLE in self.groups and not shared.of_groups
        has_a_choice = could_be_its_own or len(self.borrowing) < len(self.groups)
        if shared.method == "auto" and self.sampling is None and has_a_choice:
            sentences.append(wording.side_by_side(self.each_way, shared.names))
        return " ".join(sentences)
