"""How one group is counted. The user says how her labels were picked, since no test of them can tell.

| picked | so this stays the same | the count, from the group's own labels |
|---|---|---|
| "random" | everything | PPI |
| "by class" | how each class scores: label shift | by its error rates, with Fieller's interval |
| "by score" | what a score means: covariate shift | calibrate on those labels, and average |
| she does not say | one of those two, and a random sample keeps both | an interval that spans both |

A group with too few labels of its own borrows everyone's, and spans the two shifts.
"""

from qlib._checks.arrays import quietly
from qlib.quantifier import own
from qlib.quantifier.items import Items
from qlib.quantifier.many_classes import ManyClasses
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.assumptions import Answer

Sampling = str | None  # one of the SAMPLINGS, or None if she has not said
SAMPLINGS = {
    "random": "at random",
    "by class": "by class (so many of each true label)",
    "by score": "by score (the flagged, the hardest, or so many of each verdict)",
}
FEWEST_LABELS = {"random": 1, "by class": 10, "by score": 10, None: 10}

# Each counted class's answer under label shift, and then under covariate shift. An interval spans them all.
# Where she has said what to assume, the two are the same.
Spanned = list[list[Answer]]


def must_borrow(labelled: Items, sampling: Sampling, shared: SharedLabels) -> bool:
    if sampling == "by class" and labelled.smallest_class() < own.FEWEST_OF_A_CLASS:
        return True
    return not shared.uses_own_labels or labelled.scored().size < FEWEST_LABELS[sampling]


def by_own_labels(
    labelled: Items, batch: Items, sampling: Sampling, shared: SharedLabels, level: float
) -> Spanned:
    with quietly():
        if sampling == "random":
            return [own.at_random(labelled, batch, level, calibrated=shared.method == "auto")] * 2
        if sampling == "by score":
            return [own.by_score(labelled, batch, level)] * 2
        if labelled.smallest_class() < own.FEWEST_OF_A_CLASS:  # too few to measure its own error rates
            by_class = own.by_class(shared.labelled, batch, level, shared.many_classes)
        else:
            by_votes = ManyClasses("AC", labelled.without_copies(), shared.seed, learns=False)
            by_class = own.by_class(labelled, batch, level, by_votes)
        if sampling == "by class":
            return [by_class] * 2
        return [by_class, own.by_score(labelled, batch, level)]


def by_shared_labels(batch: Items, shared: SharedLabels, level: float, is_mixed: bool) -> Spanned:
    by_class = own.by_class(shared.labelled, batch, level, shared.many_classes)
    spanned = [by_class, own.by_score(shared.labelled, batch, level)]
    if is_mixed:  # the items came without their groups, so any one group may make up most of them
        for labelled in shared.of_groups.values():
            if not must_borrow(labelled, None, shared):
                spanned += by_own_labels(labelled, batch, None, shared, level)
    return spanned
