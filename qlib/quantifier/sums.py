"""Adding answers up: a total of groups, the difference of two, or a file's read and unread rows."""

from collections.abc import Sequence

import numpy as np

from qlib._checks.arrays import Array
from qlib.quantify.assumptions import Answer, parts_of_mean, reach
from qlib.quantify.clusters import widening
from qlib.quantify.estimate import Interval, clipped
from qlib.quantify.random_sample import sample_interval

# Rows that have agreed so far may yet disagree, so we imagine this many clusters that are not paired at all.
IMAGINED_CLUSTERS = 10


def _covariance(answers: Sequence[Answer], signed_reaches: Array) -> float:
    """What shared labels, or shared clusters, add to the square of a sum's reach. It may be negative."""
    errors = []
    clusters = []
    each_with_itself = 0.0
    for answer, signed_reach in zip(answers, signed_reaches, strict=True):
        ids, place = np.unique(np.concatenate(answer.clusters), return_inverse=True)
        by_cluster = np.bincount(place, answer.parts)
        size = np.linalg.norm(by_cluster)
        errors.append(by_cluster * (signed_reach / size if size > 1e-12 else 0))
        clusters.append(ids)
        each_with_itself += errors[-1] @ errors[-1]
    together = np.bincount(np.concatenate(clusters), np.concatenate(errors))
    covariance = float(together @ together - each_with_itself)
    if covariance >= 0:
        return covariance
    labelled = np.concatenate([np.unique(answer.clusters[0]) for answer in answers])
    pairs = np.sum(np.bincount(labelled) > 1)
    return covariance * pairs / (pairs + IMAGINED_CLUSTERS)


def ends_of_sum(answers: Sequence[Answer], weights: Array) -> Interval:
    """The interval of a weighted sum. Chance errors add as squares, as in Newcombe (1998)."""
    centre = weights @ [answer.share for answer in answers]
    ends = []
    for direction in (-1, 1):
        sides = (direction * weights > 0).astype(int)  # a negative weight turns an answer's up into down
        chance = weights * [answer.chance[side] for answer, side in zip(answers, sides, strict=True)]
        unknown = abs(weights) @ [answer.unknown[side] for answer, side in zip(answers, sides, strict=True)]
        shared = _covariance(answers, chance) if len(answers) > 1 else 0
        ends.append(centre + direction * (np.sqrt(chance @ chance + shared) + unknown))
    return ends[0], ends[1]


def with_unknown_rows(answer: Answer, unknown: float) -> Answer:
    """A share of the rows was set aside. They may all be negative, or all positive."""
    either_way = unknown * reach(answer.share, 0, 1)
    known = 1 - unknown
    return answer._replace(chance=known * answer.chance, unknown=known * answer.unknown + either_way)


def with_read_rows(answer: Answer, labels: Array, unread: float, clusters: Array, level: float) -> Answer:
    """From the share of a file that is `unread`, and the `labels` of the rest, to the file's source."""
    share = unread * answer.share + (1 - unread) * labels.mean()
    read_parts = (1 - unread) * parts_of_mean(labels)
    # The file is itself a sample of its source, and its unread rows are a sample once more.
    rows = len(labels) / (1 - unread)
    worth = rows / (1 + unread) / widening(read_parts, (clusters, clusters[:0]), level)
    of_file = reach(clipped(share), *sample_interval(clipped(share), worth, level))

    labelled_clusters, batch_clusters = answer.clusters
    parts = np.concatenate([read_parts, unread * answer.parts])
    all_clusters = np.concatenate([clusters, labelled_clusters]), batch_clusters
    return Answer(
        share, np.hypot(unread * answer.chance, of_file), parts, all_clusters, unread * answer.unknown
    )
