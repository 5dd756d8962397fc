"""Unigram naive Bayes in log space (Bennett 2000, section 4.1)."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import expit

from qlib._checks.arrays import Array, Pair, as_labels
from qlib._checks.sparse_counts import (
    as_counts,
    document_lengths,
    for_each_entry,
    sum_over_words,
)


def posterior(log_odds: ArrayLike) -> Array:
    """Equation 3 for two classes: odds / (1 + odds). It rounds to 1 near log-odds 37."""
    return expit(np.asarray(log_odds, dtype=float))


class NaiveBayes:
    """Learns from `counts` (a row a document, a column a word) and their true or false `labels`.

    `smoothing` is added to each word's total in each class, so that no word's weight is infinite.
    """

    documents: Array  # in each class: the negative first, then the positive
    words: Array  # each word's smoothed total, a row for each class
    prior: float  # the log-odds before any word is read
    evidence: Array  # each word's weight: the log of equation 5's ratio

    def __init__(self, counts: ArrayLike, labels: ArrayLike, smoothing: float = 1) -> None:
        if not 0 < smoothing < np.inf:
            raise ValueError("smoothing must be a number above 0, such as 1 or 0.1.")
        self.counts = as_counts(counts)
        self.labels = as_labels(labels, self.counts.shape[0], both=True)

        self.documents = np.bincount(self.labels)
        self.prior = float(np.log(self.documents[1] / self.documents[0]))

        self.words = np.array([~self.labels @ self.counts, self.labels @ self.counts]) + smoothing
        word_given_class = self.words / self.words.sum(axis=1, keepdims=True)
        self.evidence = np.log(word_given_class[1] / word_given_class[0])

    def log_odds(self, counts: ArrayLike) -> Array:
        """The log of equation 6: the prior, plus one weight for each word."""
        matrix = as_counts(counts)
        if matrix.shape[1] != len(self.evidence):
            raise ValueError(f"Expected counts of {len(self.evidence)} words, but got {matrix.shape[1]}.")
        return self.prior + matrix @ self.evidence

    def leave_one_out(self) -> Array:
        """Each training document's log-odds, had it been held out (section 5.1)."""
        priors, weights = self.held_out_terms()
        return priors + sum_over_words(self.counts, weights)

    def held_out_terms(self) -> Pair:
        """The terms of `leave_one_out`: a prior for each document, a weight for each of `counts.data`.

        No refit is needed. Taking a document out shrinks three totals of its own class, and so changes
        that class's side of equation 6: P(class), and the top and the bottom of each P(word | class).
        """
        own = self.labels.astype(int)
        # A class's only document would leave a prior of zero, so half of it stays.
        documents_left = np.maximum(self.documents[own] - 1, 0.5) / self.documents[own]
        in_own_class = self.words[for_each_entry(self.counts, own), self.counts.indices]
        word_left = 1 - self.counts.data / in_own_class
        all_words_left = 1 - document_lengths(self.counts) / self.words.sum(axis=1)[own]

        side = np.where(self.labels, 1, -1)
        priors = self.prior + side * np.log(documents_left)
        change = np.log(word_left / for_each_entry(self.counts, all_words_left))
        return priors, self.evidence[self.counts.indices] + for_each_entry(self.counts, side) * change
