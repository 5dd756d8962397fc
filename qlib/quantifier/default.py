"""How one group is counted. The user says how her labels were picked, since no test of them can tell.

| picked | so this stays the same | the count, from the group's own labels |
|---|---|---|
| "random" | everything | PPI |
| "by class" | how each class scores: label shift | by its error rates, with Fieller's interval |
| "by score" | what a score means: covariate shift | calibrate on those labels, and average |
| she does not say | one of those two, and a random sample keeps both | an interval that spans both |

A group with too few labels of its own borrows everyone's, and spans the two shifts.
"""

from typing import NamedTuple

import numpy as np

from qlib._checks.arrays import Array
from qlib.quantifier import own
from qlib.quantifier.items import Batch, Labelled
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.assumptions import Answer

SAMPLINGS = {
    "random": "at random",
    "by class": "by class (so many of each true label)",
    "by score": "by score (the flagged, the hardest, or so many of each verdict)",
}
FEWEST_LABELS = {"random": 1, "by class": 10, "by score": 10, None: 10}
FEWEST_OF_A_CLASS = 5  # to measure a group's own error rates


class Count(NamedTuple):
    """Each field has an entry for each counted class. Where only one thing is assumed, the two agree."""

    estimates: Array
    if_label_shift: list[Answer]
    if_covariate_shift: list[Answer]


def _shares(answers: list[Answer]) -> Array:
    shares = np.clip([answer.share for answer in answers], 0, 1)
    return shares if len(shares) == 1 else shares / shares.sum()


def assuming(answers: list[Answer]) -> Count:
    return Count(_shares(answers), answers, answers)


def _has_error_rates(labelled: Labelled, shared: SharedLabels) -> bool:
    are_all = len(labelled.codes) == len(shared.labelled.codes)  # then there is nobody to borrow from
    return labelled.smallest_class() >= (2 if are_all else FEWEST_OF_A_CLASS)


def must_borrow(labelled: Labelled, sampling: str | None, shared: SharedLabels) -> bool:
    if shared.method not in ("auto", "PPI"):
        return True
    if sampling == "by class" and not _has_error_rates(labelled, shared):
        return True
    return len(labelled.scored().codes) < FEWEST_LABELS[sampling]


def by_own_labels(
    labelled: Labelled, batch: Batch, sampling: str | None, shared: SharedLabels, level: float
) -> Count:
    if sampling == "random":
        return assuming(own.at_random(labelled, batch, level, calibrated=shared.method == "auto"))
    if sampling == "by class":
        return assuming(own.by_class(labelled, batch, level, shared.seed))
    by_score = own.by_score(labelled, batch, level)
    if sampling == "by score":
        return assuming(by_score)

    if _has_error_rates(labelled, shared):
        by_class = own.by_class(labelled, batch, level, shared.seed)
    else:
        by_class = shared.count(batch, level)
    midway = np.mean([_shares(by_class), _shares(by_score)], axis=0)
    return Count(midway, by_class, by_score)


def by_shared_labels(batch: Batch, shared: SharedLabels, level: float) -> Count:
    """A named method is taken at its word. PCC's curve may not fit, so its interval spans `by_score`'s."""
    answers = shared.count(batch, level)
    if shared.method not in ("auto", "PPI", "PCC"):
        return assuming(answers)
    return Count(_shares(answers), answers, own.by_score(shared.labelled, batch, level))
