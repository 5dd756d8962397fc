"""Counting by a method that the user named. It is taken at its word, and uses everyone's labels."""

from typing import Any

import numpy as np

from qlib import quantify
from qlib._checks.arrays import Array
from qlib.quantifier import own
from qlib.quantifier.items import Items
from qlib.quantifier.shared import SharedLabels
from qlib.quantify.methods import UNCORRECTED


def count(batch: Items, shared: SharedLabels, estimates: Array, level: float) -> list[own.Answers]:
    """What the interval spans. PCC's curve may not fit, so it spans the count by score too."""
    labelled = shared.labelled.without_copies()
    if shared.unlearnt:  # the method's bootstrap would take the scores' noise for information
        ranges: Any = [(share, 0, 1) for share in estimates]
    elif len(shared.names) > 1:
        ranges = shared.many_classes.ranges(batch.scores, level)
    else:
        positives, negatives = labelled.by_class()
        ranges = quantify.interval_each(
            shared.method, [batch.scores], positives, negatives, shared.seed, level
        )
    twin = own.by_score if shared.method in UNCORRECTED else own.against_the_rest
    twins = twin(labelled, batch, level)
    if shared.method == "CC":  # it owes none of its error to the labels, so none cancels between batches
        is_in_batch = np.repeat([False, True], [labelled.size, batch.size])
        twins = [answer._replace(parts=answer.parts * is_in_batch) for answer in twins]
    answers = own.with_ranges(twins, ranges, level)
    return [answers, twins if shared.method == "PCC" else answers]
