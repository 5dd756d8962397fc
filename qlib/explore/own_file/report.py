"""From the panel's question to a row of results for each group."""

import re
import warnings
from math import nan
from typing import NamedTuple

import numpy as np

from qlib._checks.arrays import Array, EstimateWarning, quietly
from qlib.data.tables.names import Notes
from qlib.data.tables.periods import are_periods, in_order
from qlib.explore.own_file.changes import ALL, Change, find_changes
from qlib.explore.own_file.reading import Inputs, Question, read
from qlib.quantifier import Quantifier
from qlib.quantifier.tally import Tally
from qlib.quantify.estimate import Range, Ranges

MAX_GROUPS = 400


class Row(NamedTuple):
    """The fields are the saved CSV's columns."""

    group: str
    documents: int
    estimate: float
    low: float
    high: float
    raw_count: float
    poor_fit: bool
    labelled: int
    labels_alone: float  # the counted label's share among them
    change: float = nan  # from the group that it is compared with; for the whole file, the trend
    change_low: float = nan
    change_high: float = nan

    @property
    def has_changed(self) -> bool:
        return self.change_low > 0 or self.change_high < 0


class Report(NamedTuple):
    question: Question
    inputs: Inputs
    rows: list[Row]  # the whole file, and then each group
    changes: dict[str, Change]
    are_periods: bool
    each_way: Ranges  # the whole file's share, under each way of picking the labels
    how: str  # what was done, and why
    doubts: Notes


class _WithGaps(Quantifier):
    """A row that lacks a measurement gets no score, and the interval allows for any share among such rows."""

    def decision_function(self, X: Array) -> Array:
        scores = super().decision_function(np.nan_to_num(X))
        return np.where(np.isnan(X).any(axis=1), nan, scores)


def in_her_words(said: object) -> str:
    """The library's advice names its arguments, and the panel has controls in their place."""
    message = re.sub(r": sampling='[^.]*'", "", str(said))
    message = message.replace("Negate them, or check positive=", "Change “Low scores count”, or check Count")
    message = message.replace("Pass the same groups= here and to fit", "Choose “Their groups”")
    return re.sub(r"sampling=('[^']*')?", "the question above", message)


def _fit(question: Question, inputs: Inputs) -> Quantifier:
    known = inputs.known
    groups = len(set(inputs.new.groups or []))
    if groups > MAX_GROUPS:
        raise ValueError(
            f"That makes {groups:,} groups, and the limit is {MAX_GROUPS}. "
            "Choose a longer period or another column."
        )
    estimator = "precomputed" if inputs.kind in ("verdicts", "scores") else None
    make = _WithGaps if inputs.kind == "measurements" else Quantifier
    quantifier = make(estimator, positive=question.counted)
    return quantifier.fit(known.values, inputs.labels, known.groups, known.clusters, question.sampling)


def _row(tally: Tally, name: str, share: Range, change: Change | None) -> Row:
    members = list(tally.groups) if name == ALL else [name]
    is_flagged = np.concatenate([tally.scores_of(member) for member in members]) > 0
    labels = (tally.shared if name == ALL else tally.groups[name]).labelled.codes
    alone = labels.mean() if len(labels) else nan
    poor_fit = any(member in tally.poor_fit for member in members)
    difference = change[:3] if change else ()
    return Row(name, len(is_flagged), *share, is_flagged.mean(), poor_fit, len(labels), alone, *difference)


def report(question: Question) -> Report:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", EstimateWarning)
        inputs = read(question)
        quantifier = _fit(question, inputs)
        tally = quantifier.tally(*inputs.new, with_labelled=question.is_one_file)
        found = tally.by_group() if question.new.group else {}
        shares = {name: found[name] for name in in_order(found)}
        in_time = are_periods(shares, question.new.group or "")
        total = tally.total()
    doubts = [in_her_words(one.message) for one in caught if one.category is EstimateWarning]

    with quietly():
        changes = find_changes(tally, shares, in_time)

    rows = [_row(tally, name, share, changes.get(name)) for name, share in {ALL: total, **shares}.items()]
    how = in_her_words(tally.explain())
    return Report(question, inputs, rows, changes, in_time, tally.each_way, how, doubts)
