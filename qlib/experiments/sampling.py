"""Train once on P positives and N negatives, then draw batches at any prevalence from what is left."""

from collections.abc import Callable
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy.random import default_rng

from qlib._checks.arrays import Array, Pair, as_fractions, pick
from qlib.data.corpora import Task
from qlib.data.own import ScoreTask, TableTask
from qlib.experiments.busy import slow
from qlib.learners import LEARNERS, TABLE_LEARNERS

Seed = int | tuple[int, ...]
ByClass = Pair  # the positives' values, then the negatives'
ByMethod = dict[str, Array]


class Batch(NamedTuple):
    scores: Array
    labels: Array  # the truth, which no method may see

    @property
    def prevalence(self) -> float:
        return float(self.labels.mean())

    def by_class(self) -> ByClass:
        return self.scores[self.labels], self.scores[~self.labels]


def mixed(positives: Array, negatives: Array, prevalence: float, size: int) -> Batch:
    """Batches are nested: a higher prevalence adds positives and drops negatives, and never reshuffles."""
    wanted = round(size * float(as_fractions(prevalence, "prevalence")))
    return Batch(np.concatenate([positives[:wanted], negatives[: size - wanted]]), np.arange(size) < wanted)


class Scores(NamedTuple):
    positives: Array  # cross-validated scores of the training items
    negatives: Array
    test_positives: Array  # scores of items that the classifier never saw, in a fixed random order
    test_negatives: Array

    def batch(self, prevalence: float, size: int | None = None) -> Batch:
        """The size is 400, or less where the task has too few items to fill that at every prevalence."""
        if size is None:
            size = min(400, len(self.test_positives), len(self.test_negatives))
        batch = mixed(self.test_positives, self.test_negatives, prevalence, size)
        if not 0 < size == len(batch.scores):
            raise ValueError(f"At this prevalence the size must be 1 to {self.largest_size(prevalence)}.")
        return batch

    def largest_size(self, prevalence: float) -> int:
        pools = [(self.test_positives, prevalence), (self.test_negatives, 1 - prevalence)]
        return int(min(len(pool) / share for pool, share in pools if share > 0) + 1e-9)


def set_aside(task: Task) -> tuple[int, int]:
    """Forman's 200 positives and 1,000 negatives for training; from a small class, at most 60%."""
    return min(200, int(task.labels.sum() * 0.6)), min(1000, int((~task.labels).sum() * 0.6))


def split(task: Task, P: int, N: int, seed: Seed) -> tuple[Array, Array, Array]:
    """Rows for training, of test positives and of test negatives. One more P adds one document."""
    most_P, most_N = set_aside(task)
    if not (2 <= P <= most_P and 2 <= N <= most_N):
        raise ValueError(f"For {task.name}, P must be 2 to {most_P} and N must be 2 to {most_N}.")
    rng = default_rng([crc32(task.name.encode()), *np.atleast_1d(seed)])
    positives = rng.permutation(np.flatnonzero(task.labels))
    negatives = rng.permutation(np.flatnonzero(~task.labels))
    return np.concatenate([positives[:P], negatives[:N]]), positives[most_P:], negatives[most_N:]


def batch_rows(task: Task, prevalence: float, size: int) -> Array:
    """The task's row for each item of `train(task, P, N).batch(prevalence, size)`, at any P and N."""
    _, test_positives, test_negatives = split(task, 2, 2, 0)
    return mixed(test_positives, test_negatives, prevalence, size).scores


def fit_and_score(task: Task, rows: Array, learner: str | Callable) -> Pair:
    """Held-out scores of the training `rows`, and scores of all the task's items."""
    if isinstance(task, ScoreTask):
        given = task.log_odds if learner == "NB-unigram" else task.margins
        return given[rows], given
    if isinstance(task, TableTask):
        features, learners = task.table, TABLE_LEARNERS
    else:
        features, learners = task.counts, LEARNERS
    learn = pick(learners, learner, "learner") if isinstance(learner, str) else learner
    fitted = learn(features[rows], task.labels[rows])
    return fitted.held_out, fitted.score(features)


@slow(keep=64)
def _train(task: Task, P: int, N: int, seed: Seed, learner: str | Callable) -> Scores:
    rows, test_positives, test_negatives = split(task, P, N, seed)
    held_out, new = fit_and_score(task, rows, learner)
    scores = Scores(held_out[:P], held_out[P:], new[test_positives], new[test_negatives])
    for array in scores:
        array.flags.writeable = False  # they are cached, and so shared
    return scores


def train(task: Task, P: int, N: int, seed: Seed = 0, learner: str | Callable = "SVM") -> Scores:
    """Train a classifier on a random P positives and N negatives, and score everything.

    A task made of your own scores keeps them: P and N then say how many of its labels the methods may see.
    """
    return _train(task, P, N, seed, learner)
