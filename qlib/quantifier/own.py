"""Counting a batch from one set of labels, in each of the ways that they may have been picked.

Each function gives a list, with an answer for each counted class.
"""

from collections.abc import Iterator

import numpy as np

from qlib._checks.arrays import Array, Pair
from qlib.learners.verdicts import MOST_VERDICTS
from qlib.quantifier.items import Items, columns
from qlib.quantifier.many_classes import ManyClasses
from qlib.quantify import assumptions
from qlib.quantify.assumptions import Answer
from qlib.quantify.clusters import Clusters, widening
from qlib.quantify.estimate import Range
from qlib.quantify.probabilistic import calibrator

FEWEST_OF_A_CLASS = 5  # to measure its error rate

Answers = list[Answer]  # one for each counted class
Arguments = tuple[Array, Array, Array, Clusters, float]


def _arguments(labelled: Items, batch: Items, level: float, calibrated: bool = True) -> Iterator[Arguments]:
    """For each counted class, what the functions of `quantify.assumptions` take."""
    for new, (scores, labels) in zip(columns(batch.scores), labelled.each_class(), strict=True):
        curve = calibrator(scores, labels) if calibrated else np.asarray
        yield curve(new), curve(scores), labels, (labelled.clusters, batch.clusters), level


def _bands(labelled: Array, batch: Array) -> Pair:
    """A band for each verdict. Scores are cut where both sides are thick, more finely for more labels."""
    scores = np.concatenate([labelled, batch])
    if scores.ndim == 2:  # she may have picked by any class's score, so we go by the winner, and by its lead
        second, first = np.sort(scores)[:, -2:].T
        is_close = first - second < np.median(first - second)
        bands = 2 * scores.argmax(axis=1) + is_close
    elif len(cuts := np.unique(scores)) <= MOST_VERDICTS:
        bands = cuts.searchsorted(scores)
    else:
        count = round(min(len(labelled), len(batch)) ** (1 / 3))
        both_alike = [np.percentile(side, range(101)) for side in (labelled, batch)]
        cuts = np.quantile(both_alike, np.arange(1, count) / count)
        bands = cuts.searchsorted(scores)
    return bands[: len(labelled)], bands[len(labelled) :]


def at_random(labelled: Items, batch: Items, level: float, calibrated: bool) -> Answers:
    return [
        assumptions.random_sample(*one) for one in _arguments(labelled.scored(), batch, level, calibrated)
    ]


def by_score(labelled: Items, batch: Items, level: float) -> Answers:
    labelled = labelled.without_copies()
    bands = _bands(labelled.scores, batch.scores)
    return [assumptions.covariate_shift(*one, bands) for one in _arguments(labelled, batch, level)]


def against_the_rest(labelled: Items, batch: Items, level: float) -> Answers:
    return [assumptions.label_shift(*one) for one in _arguments(labelled.without_copies(), batch, level)]


def _whatever_the_mix(answer: Answer, labelled: Items, batch: Items, level: float) -> Answer:
    """The rest may be several classes. Their mix among the labels says nothing of their mix in the batch.

    So the interval also covers a batch whose negatives are all of one class, for each class in turn.
    """
    reach = answer.chance + answer.unknown
    sizes = np.bincount(labelled.kinds[labelled.codes == 0])
    for kind in np.flatnonzero((sizes >= FEWEST_OF_A_CLASS) & (sizes < sizes.sum())):
        two_classes = labelled.take((labelled.codes == 1) | (labelled.kinds == kind))
        (other,) = against_the_rest(two_classes, batch, level)
        down, up = other.chance + other.unknown
        reach = np.maximum(reach, assumptions.reach(answer.share, other.share - down, other.share + up))
    return answer._replace(unknown=reach - answer.chance)


def by_class(labelled: Items, batch: Items, level: float, many_classes: ManyClasses) -> Answers:
    """Where three or more classes are all counted, `many_classes` does so by their whole confusion matrix."""
    answers = against_the_rest(labelled, batch, level)
    if len(answers) == 1:
        return [_whatever_the_mix(answers[0], labelled, batch, level)]
    if labelled.smallest_class() == 0:
        return [assumptions.could_be_anything(answer.share, answer.clusters) for answer in answers]
    return with_ranges(answers, many_classes.ranges(batch.scores, level), level)


def with_ranges(twins: Answers, ranges: list[Range], level: float) -> Answers:
    """A bootstrap resamples rows, and knows no clusters. A twin with the same assumption lends its parts."""
    answers = []
    for twin, (share, low, high) in zip(twins, ranges, strict=True):
        if (low, high) == (0, 1):
            answers.append(assumptions.could_be_anything(share, twin.clusters))
        else:
            stretch = np.sqrt(widening(twin.parts, twin.clusters, level))
            answers.append(
                Answer(share, stretch * assumptions.reach(share, low, high), twin.parts, twin.clusters)
            )
    return answers
