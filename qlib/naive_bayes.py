"""Unigram naive Bayes in log space (Bennett 2000, section 4.1), with add-one smoothing."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix
from scipy.special import expit

from qlib.checks import Array, as_labels, as_scores


def posterior(log_odds: ArrayLike) -> Array:
    """Equation 3 for two classes: odds / (1 + odds). It rounds to 1 near log-odds 37."""
    return expit(np.asarray(log_odds, dtype=float))


def _as_counts(counts: ArrayLike) -> csr_matrix:
    matrix = csr_matrix(counts, dtype=float)
    if matrix.nnz and as_scores(matrix.data, "counts").min() < 0:
        raise ValueError("Word counts cannot be negative.")
    matrix.sum_duplicates()
    return matrix


class NaiveBayes:
    """Learns from `counts` (a row a document, a column a word) and their true or false `labels`."""

    def __init__(self, counts: ArrayLike, labels: ArrayLike) -> None:
        self.counts = _as_counts(counts)
        self.labels = as_labels(labels, self.counts.shape[0], both=True)
        # Row 0 is the negative class, row 1 the positive.
        self.documents = np.bincount(self.labels)
        self.words = np.array([~self.labels @ self.counts, self.labels @ self.counts]) + 1
        log_p = np.log(self.words / self.words.sum(axis=1, keepdims=True))
        self.prior = float(np.log(self.documents[1] / self.documents[0]))
        self.evidence = log_p[1] - log_p[0]  # each word's push: the log of equation 5's ratio

    def log_odds(self, counts: ArrayLike) -> Array:
        """The log of equation 6: the prior, plus one push for each word."""
        matrix = _as_counts(counts)
        if matrix.shape[1] != len(self.evidence):
            raise ValueError(f"Expected counts of {len(self.evidence)} words, but got {matrix.shape[1]}.")
        return self.prior + matrix @ self.evidence

    def held_out_terms(self) -> tuple[Array, Array]:
        """Each training document's prior and pushes, under the model trained on all the others.

        No refit is needed: subtract the document's counts from its own class. There is a push for each
        entry of `counts.data`. A class's only document would leave a prior of zero, so half of it stays.
        """
        own, sign = self.labels.astype(int), np.where(self.labels, 1, -1)
        rows, columns = self.counts.tocoo().coords
        prior_loss = np.log(np.maximum(self.documents - 1, 0.5) / self.documents)[own]
        word_loss = np.log1p(-self.counts.data / self.words[own[rows], columns])
        total_loss = np.log1p(-self.counts.sum(axis=1).A1 / self.words.sum(axis=1)[own])
        pushes = self.evidence[columns] + sign[rows] * (word_loss - total_loss[rows])
        return self.prior + sign * prior_loss, pushes

    def leave_one_out(self) -> Array:
        """Each training document's log-odds, had it been held out (section 5.1)."""
        priors, pushes = self.held_out_terms()
        return priors + np.bincount(self.counts.tocoo().row, self.counts.data * pushes, len(priors))
