"""Batches that differ from the training data in more than the mix: chosen by score, or with look-alikes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from qlib._checks.arrays import Array
from qlib.calibrate import Sigmoid, sigmoid
from qlib.data.corpora import load_task
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Batch, Scores, split, train
from qlib.learners.ridge import tfidf_ridge

EACH_CLASS = 500  # training sentences
SIZE = 2000  # of a batch
PULLS = np.linspace(-6, 6, 241)  # how strongly a sentence's score draws it into the batch
LOOK_ALIKES = {
    "grain": ["oilseed", "veg-oil", "sugar", "coffee"],
    "money-fx": ["interest", "trade"],
    "interest": ["money-fx"],
}


class Trained(NamedTuple):
    positives: Array  # held-out scores of the training sentences
    negatives: Array
    pool: Batch  # every other sentence, in random order
    calibrator: Sigmoid


@slow(keep=8)
def train_on_half_and_half(seed: int) -> Trained:
    task = load_task("subjectivity")
    rng = default_rng(seed)
    shuffled = rng.permutation(len(task.labels))
    opinions, plots = Batch(shuffled, task.labels[shuffled]).by_class()
    training = np.concatenate([opinions[:EACH_CLASS], plots[:EACH_CLASS]])
    rest = rng.permutation(np.setdiff1d(shuffled, training))
    fitted = tfidf_ridge(task.counts[training], task.labels[training])
    pool = Batch(fitted.score(task.counts[rest]), task.labels[rest])
    known = Batch(fitted.held_out, task.labels[training])
    return Trained(*known.by_class(), pool, sigmoid(*known))


@lru_cache(maxsize=32)
def chosen_by_score(seed: int, prevalence: float) -> Batch:
    """Covariate shift: a sentence gets in by its score and by luck, and its label has no say.

    The labels serve only to find the pull on the score that comes nearest to the prevalence wanted.
    """
    pool = train_on_half_and_half(seed).pool
    luck = default_rng([seed, 1]).gumbel(size=len(pool.scores))
    candidates = [np.argpartition(pull * pool.scores + luck, -SIZE)[-SIZE:] for pull in PULLS]
    nearest = min(candidates, key=lambda rows: abs(pool.labels[rows].mean() - prevalence))
    rows = np.sort(nearest)  # back into the pool's random order
    return Batch(pool.scores[rows], pool.labels[rows])


def blended(seed: int, prevalence: float, by_score: float) -> Batch:
    """A share `by_score` of each class is chosen by score. The rest is chosen by label alone."""
    pool = train_on_half_and_half(seed).pool
    covariate = chosen_by_score(seed, prevalence)
    classes = []
    for scores, others in zip(covariate.by_class(), pool.by_class(), strict=True):
        kept = round(by_score * len(scores))
        at_random = others[::-1][: len(scores) - kept]
        classes.append(np.concatenate([scores[:kept], at_random]))
    return Batch(np.concatenate(classes), np.arange(SIZE) < len(classes[0]))


@lru_cache(maxsize=8)
def with_look_alikes(topic: str) -> tuple[Scores, Array, Array, Array]:
    """The scores, the rows of the test positives and negatives, and which of the latter are look-alikes."""
    task = load_task(topic)
    _, positives, negatives = split(task, 200, 1000, seed=0)
    alike = np.any([load_task(name).labels[negatives] for name in LOOK_ALIKES[topic]], axis=0)
    return train(task, 200, 1000), positives, negatives, alike


def changed_batch(topic: str, prevalence: float, changed: float) -> tuple[Scores, Batch]:
    """A batch in which the share `changed` of the negatives is swapped for stories on related topics."""
    scores, _, _, alike = with_look_alikes(topic)
    batch = scores.batch(prevalence, min(380, len(scores.test_positives)))
    swapped = round(changed * np.sum(~batch.labels))
    unchanged = batch.scores[: len(batch.scores) - swapped]
    return scores, Batch(np.concatenate([unchanged, scores.test_negatives[alike][:swapped]]), batch.labels)
