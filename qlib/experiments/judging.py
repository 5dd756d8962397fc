"""Studies with a language model as the judge: batches dealt from its stored verdicts, and ways to count them.

Sentences are dealt at random with replacement, so a source's true prevalence is exactly the one asked for.
"""

from functools import cache, lru_cache

import numpy as np
from numpy.random import default_rng

from qlib import quantify
from qlib._checks.arrays import Array, quietly
from qlib.data.judge import load_judge
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Batch
from qlib.metrics import wilson_interval
from qlib.quantify.bootstrap import difference_of
from qlib.quantify.estimate import Range, Ranges

SIZE = 3000  # verdicts in a batch
TODAY = 0.3  # the true share of opinions
LAST_MONTH = 0.6
REPEATS = 200
METHODS = ("CC", "labels", "AC", "PPI")


@cache
def says_film() -> Array:
    return np.array(["film" in text or "movie" in text for text in load_judge().texts])


def deal(wording: str, prevalence: float, size: int, seed: list[int], among: Array | None = None) -> Batch:
    """The judge's 0/1 verdicts, and the truth. More sentences, or more opinions, never reshuffle the rest."""
    judge = load_judge()
    allowed = np.ones_like(judge.labels) if among is None else among
    opinions = np.flatnonzero(allowed & judge.labels)
    plots = np.flatnonzero(allowed & ~judge.labels)
    which_class, which_sentence = default_rng(seed).random((size, 2)).T
    is_opinion = which_class < prevalence
    an_opinion = opinions[(which_sentence * len(opinions)).astype(int)]
    a_plot = plots[(which_sentence * len(plots)).astype(int)]
    rows = np.where(is_opinion, an_opinion, a_plot)
    return Batch((judge.log_odds[wording][rows] > 0).astype(float), is_opinion)


def estimate(method: str, batch: Batch, read: Batch) -> float:
    if method == "CC":
        return batch.scores.mean()
    if method == "labels":
        return read.prevalence
    count = quantify.prediction_powered if method == "PPI" else quantify.adjusted_count
    with quietly():
        return count(batch.scores, *read.by_class()).prevalence


def with_interval(method: str, batch: Batch, read: Batch) -> Range:
    if method in ("CC", "labels"):
        marks = batch.scores if method == "CC" else read.labels
        return marks.mean(), *wilson_interval(marks.sum(), len(marks))
    with quietly():
        return quantify.interval_each(method, [batch.scores], *read.by_class())[0]


def one_study(wording: str, prevalence: float, labels: int, old: bool, seed: int) -> tuple[Batch, Batch]:
    """A batch of verdicts, and random labels from its own source or, if `old`, from last month's."""
    batch = deal(wording, prevalence, SIZE, [seed, 0])
    read = deal(wording, LAST_MONTH if old else prevalence, labels, [seed, 1])
    return batch, read


@slow(keep=32)
def mean_errors(wording: str, labels: int, old: bool) -> dict[str, np.floating]:
    """Each method's mean absolute error over many studies."""
    studies = [one_study(wording, TODAY, labels, old, seed) for seed in range(REPEATS)]
    return {method: np.mean([abs(estimate(method, *one) - TODAY) for one in studies]) for method in METHODS}


@lru_cache(maxsize=256)
def b_minus_a(share_of_b: float, labels: int, b_says_film: bool, seed: int) -> Ranges:
    """System A never says "film" or "movie", and system B never does or always does.

    Every method has 2 x `labels` labels: AC spends them all on A, and PPI half on each system.
    """
    wording = "review or plot"
    style_of_a = ~says_film()
    style_of_b = says_film() if b_says_film else style_of_a
    a = deal(wording, TODAY, SIZE, [seed, 0], style_of_a)
    b = deal(wording, share_of_b, SIZE, [seed, 2], style_of_b)
    read_a = deal(wording, TODAY, labels, [seed, 1], style_of_a)
    read_b = deal(wording, share_of_b, labels, [seed, 3], style_of_b)
    read_only_a = deal(wording, TODAY, 2 * labels, [seed, 1], style_of_a)

    def difference(method: str) -> Range:
        if method == "AC":
            return quantify.difference("AC", a.scores, b.scores, *read_only_a.by_class())
        return difference_of(with_interval(method, a, read_a), with_interval(method, b, read_b))

    return {method: difference(method) for method in METHODS}
