"""Follow a topic through the Reuters stories in order, with a classifier trained on early ones."""

from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from qlib._checks.arrays import Array
from qlib.data.corpora import Task
from qlib.experiments.busy import slow
from qlib.learners.ridge import tfidf_ridge
from qlib.quantify import interval_each

EARLY = 2000  # stories that may be labelled
WINDOWS = (200, 400, 800, 1600)


class Track(NamedTuple):
    """One value for each window of stories."""

    middle: Array
    truth: Array
    counted: Array
    estimate: Array
    low: Array
    high: Array


def labelled_rows(labels: int, seed: int) -> Array:
    """A random few of the early stories. A larger sample holds each smaller one."""
    return default_rng(seed).permutation(EARLY)[:labels]


@slow(keep=32)
def train_early(task: Task, labels: int, seed: int) -> tuple[Array, Array, Array]:
    """The labelled positives' and negatives' held-out scores, and the scores of all later stories."""
    rows = labelled_rows(labels, seed)
    y = task.labels[rows]
    fitted = tfidf_ridge(task.counts[rows], y)
    return fitted.held_out[y], fitted.held_out[~y], fitted.score(task.counts[EARLY:])


def track_stream(task: Task, labels: int, window: int, seed: int = 0) -> Track:
    """Narrow Sweep, on each whole window of the later stories."""
    positives, negatives, later = train_early(task, labels, seed)
    windows = np.arange(len(later) // window * window).reshape(-1, window)
    batches = later[windows]
    counted = np.mean(batches > 0, axis=1)
    estimate, low, high = interval_each("NS", list(batches), positives, negatives, seed).T
    truth = task.labels[EARLY + windows].mean(axis=1)
    return Track(EARLY + windows.mean(axis=1), truth, counted, estimate, low, high)
