"""Bennett's experiment: naive Bayes log-odds, calibrated on leave-one-out scores, judged on test stories."""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng
from scipy.sparse import csr_matrix

from qlib import calibrate
from qlib._checks.arrays import Array, Pair, pick, quietly
from qlib._checks.sparse_counts import document_lengths
from qlib.data.corpora import Task, load_task, reuters_topics
from qlib.data.own import NumberTask
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Batch, fit_and_score, mixed
from qlib.learners import bi_normal_separation
from qlib.metrics import f1, log_loss, mse
from qlib.naive_bayes import NaiveBayes, posterior


class LogOdds(NamedTuple):
    train: Array  # leave-one-out
    train_labels: Array
    test: Array
    test_labels: Array
    train_lengths: Array  # words that naive Bayes read
    test_lengths: Array

    def batch_rows(self, prevalence: float) -> Array:
        """Places in `test`. Batches are nested, and as large as the smaller class can fill."""
        order = default_rng(0).permutation(len(self.test))
        pools = Batch(order, self.test_labels[order]).by_class()
        return mixed(*pools, prevalence, size=min(map(len, pools))).scores

    def batch(self, prevalence: float) -> Batch:
        """Test documents, mixed to order."""
        rows = self.batch_rows(prevalence)
        return Batch(self.test[rows], self.test_labels[rows])


@lru_cache(maxsize=2)
def fit_naive_bayes(task: Task) -> NaiveBayes:
    return NaiveBayes(task.counts[task.train], task.labels[task.train])


@slow(keep=16)
def log_odds(task: Task, best_words: int | None = None) -> LogOdds:
    """Score whole documents. `best_words` keeps that many, by Bi-Normal Separation on the training part.

    They are chosen once, so leave-one-out scores are then a little optimistic. Test scores are not.
    """
    test_labels = task.labels[~task.train]
    if isinstance(task, NumberTask) and best_words is None:
        train, every = fit_and_score(task, np.flatnonzero(task.train), "NB-unigram")
        new = every[~task.train]
        lengths = np.ones_like(train), np.ones_like(new)
        return LogOdds(train, task.labels[task.train], new, test_labels, *lengths)
    model = fit_naive_bayes(task)
    test = task.counts[~task.train]
    if best_words is not None:
        separation = bi_normal_separation(model.counts, model.labels)
        kept = np.argsort(-separation, kind="stable")[:best_words]
        model = NaiveBayes(model.counts[:, kept], model.labels)
        test = test[:, kept]
    lengths = document_lengths(model.counts), document_lengths(test)
    return LogOdds(model.leave_one_out(), model.labels, model.log_odds(test), test_labels, *lengths)


class _Shuffled(NamedTuple):
    """Documents laid end to end, so that the weights of any opening words are one subtraction."""

    priors: Array | float
    totals: Array  # the sum of all weights before each word
    lengths: Array

    def after(self, words: int) -> Pair:
        """Each document's log-odds, and how many of its words were read."""
        starts = self.lengths.cumsum() - self.lengths
        read = np.minimum(self.lengths, words)
        return self.priors + self.totals[starts + read] - self.totals[starts], read


@slow(keep=3)
def _shuffled(task: Task) -> tuple[_Shuffled, _Shuffled]:
    model = fit_naive_bayes(task)
    test = task.counts[~task.train]
    rng = default_rng(0)

    def lay_end_to_end(counts: csr_matrix, priors: Array | float, weights: Array) -> _Shuffled:
        lengths = document_lengths(counts).astype(int)
        turns = np.repeat(np.arange(len(lengths)), lengths) + rng.random(lengths.sum())  # luck breaks ties
        as_read = np.repeat(weights, counts.data.astype(int))[turns.argsort()]
        return _Shuffled(priors, np.r_[0, as_read.cumsum()], lengths)

    training = lay_end_to_end(model.counts, *model.held_out_terms())
    return training, lay_end_to_end(test, model.prior, model.evidence[test.indices])


def log_odds_after(task: Task, words: int) -> LogOdds:
    """Score each document on at most `words` of it. Counts keep no order, so it is shuffled once."""
    (train, train_read), (test, test_read) = (part.after(words) for part in _shuffled(task))
    return LogOdds(train, task.labels[task.train], test, task.labels[~task.train], train_read, test_read)


def per_root_length(odds: LogOdds) -> LogOdds:
    """Slow the growth by hand: divide the log-odds by the square root of the length."""
    return odds._replace(
        train=odds.train / np.sqrt(np.maximum(odds.train_lengths, 1)),
        test=odds.test / np.sqrt(np.maximum(odds.test_lengths, 1)),
    )


TREATMENTS = ("raw", *calibrate.METHODS, "root-length")


def probabilities(odds: LogOdds, method: str) -> Array:
    """The test documents' probabilities under one of the `TREATMENTS`, or the baseline "constant"."""
    if method == "constant":
        return np.full(len(odds.test), odds.train_labels.mean())
    pick(dict.fromkeys(TREATMENTS), method, "method")
    if method == "raw":
        return posterior(odds.test)
    if method == "root-length":
        return probabilities(per_root_length(odds), "sigmoid")
    with quietly():  # a topic with two or three training positives may rank them backwards
        return calibrate.METHODS[method](odds.train, odds.train_labels)(odds.test)


class TopicScores(NamedTuple):
    """One method's results on the test stories. Arrays follow the order of `reuters_topics()`."""

    training_positives: Array
    mse: Array
    log_loss: Array
    f1: Array  # flagging above probability 0.5; its mean is the macro F1
    flagged: Array
    micro_f1: float  # all topics' decisions pooled


def topic_table(methods: Iterable[str] = TREATMENTS) -> dict[str, TopicScores]:
    """Section 5.2: one two-class model for each of the 90 topics."""
    return dict(_topic_table(tuple(methods)))


@lru_cache(maxsize=4)
def _topic_table(methods: tuple[str, ...]) -> dict[str, TopicScores]:
    # A topic at a time, since the log-odds and probabilities of all 90 would take 30 MB.
    rows: dict[str, list[tuple]] = {method: [] for method in methods}
    for topic in reuters_topics():
        odds = log_odds(load_task(topic))
        for method in methods:
            p = probabilities(odds, method)
            y = odds.test_labels
            rows[method].append((odds.train_labels.sum(), mse(p, y), log_loss(p, y), p > 0.5, y))
    return {method: _gather(found) for method, found in rows.items()}


def _gather(rows: list[tuple]) -> TopicScores:
    positives, mses, losses, flags, labels = map(np.array, zip(*rows, strict=True))
    f1s = np.array(list(map(f1, flags, labels)))
    return TopicScores(positives, mses, losses, f1s, flags.sum(axis=1), f1(flags.ravel(), labels.ravel()))


class RareTopics(NamedTuple):
    """The test stories of the topics with 10 to 99 training positives: a row a topic, a column a story."""

    names: list[str]
    stated: Array  # probabilities
    labels: Array
    lengths: Array


def rare_tasks() -> list[Task]:
    """The Reuters topics with 10 to 99 training positives."""
    tasks = map(load_task, reuters_topics())
    return [task for task in tasks if 10 <= task.labels[task.train].sum() < 100]


@slow(keep=3)
def _rare_log_odds(shuffle: int | None, best_words: int | None) -> list[LogOdds]:
    tasks = rare_tasks()
    if shuffle is not None:
        train = default_rng(shuffle).permutation(tasks[0].train)
        tasks = [replace(task, train=train) for task in tasks]
    return [log_odds(task, best_words) for task in tasks]


@slow(keep=10)
def rare_topics(method: str, shuffle: int | None = None, best_words: int | None = None) -> RareTopics:
    """Calibrate each rare topic by one of the `TREATMENTS`.

    The test stories were written after the training stories. A seed for `shuffle` deals them out afresh.
    """
    topics = _rare_log_odds(shuffle, best_words)
    return RareTopics(
        names=[task.name for task in rare_tasks()],
        stated=np.array([probabilities(odds, method) for odds in topics]),
        labels=np.array([odds.test_labels for odds in topics]),
        lengths=np.array([odds.test_lengths for odds in topics]),
    )
