"""Label some of the product reviews at random, then count each product's complaints among the rest."""

from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import CountVectorizer

from qlib import quantify
from qlib._checks.arrays import Array, quietly
from qlib.data.corpora import load_task
from qlib.experiments.busy import slow
from qlib.experiments.sampling import Batch, ByClass
from qlib.learners.ridge import tfidf_ridge
from qlib.learners.words import words
from qlib.metrics import wilson_interval
from qlib.quantifier import Quantifier


class Sentences(NamedTuple):
    texts: Array
    scores: Array  # held-out ones, for the sentences that were read
    labels: Array
    products: Array

    def take(self, rows: Array) -> "Sentences":
        return Sentences(*(column[rows] for column in self))

    def about(self, product: str) -> "Sentences":
        return self.take(self.products == product)

    def by_class(self) -> ByClass:
        return Batch(self.scores, self.labels).by_class()


@cache
def product_names() -> list[str]:
    """From the largest share of complaints to the smallest."""
    task = load_task("reviews")
    names = np.unique(np.asarray(task.groups)).tolist()
    return sorted(names, key=lambda name: -task.labels[task.groups == name].mean())


@cache
def _word_counts() -> csr_matrix:
    """Counted once, as `Quantifier` counts them, so that a move of the slider only trains."""
    return CountVectorizer(analyzer=words).fit_transform(load_task("reviews").texts)


@slow(keep=12)
def study(labels: int, seed: int) -> tuple[Sentences, Sentences]:
    """The sentences that were read, and the rest, whose labels no method may see."""
    task = load_task("reviews")
    counts = _word_counts()
    read = default_rng(seed).permutation(len(task.labels)) < labels
    fitted = tfidf_ridge(counts[read], task.labels[read])
    scores = fitted.score(counts)
    scores[read] = fitted.held_out
    every = Sentences(np.asarray(task.texts), scores, task.labels, np.asarray(task.groups))
    return every.take(read), every.take(~read)


def _count(method: str, read: Sentences, unread: Sentences) -> Array:
    names = product_names()
    batches = [unread.about(name).scores for name in names]
    if method == "labels":
        own = [read.about(name).labels for name in names]
        return np.array([(y.sum() / max(len(y), 1), *wilson_interval(y.sum(), len(y))) for y in own])
    if method in ("auto", "PPI"):
        sampling = "random" if method == "PPI" else None
        counter = Quantifier("precomputed").fit(read.scores, read.labels, read.products, sampling=sampling)
        found = counter.by_group(unread.scores, unread.products)
        return np.array([found[name] for name in names])
    if method in ("CC", "PCC"):
        count = quantify.METHODS[method]
        return np.array([(count(batch, *read.by_class()).prevalence, np.nan, np.nan) for batch in batches])
    return quantify.interval_each(method, batches, *read.by_class())


@lru_cache(maxsize=64)
def counts(method: str, labels: int, seed: int) -> Array:
    """A row (estimate, low, high) for each product. CC and PCC are given no interval."""
    with quietly():
        return _count(method, *study(labels, seed))


def truths(labels: int, seed: int) -> Array:
    _, unread = study(labels, seed)
    return np.array([unread.about(name).labels.mean() for name in product_names()])
