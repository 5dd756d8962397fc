"""Quick arithmetic on a sparse table of word counts, kept out of naive Bayes's formulas.

Such a table stores only its non-zero *entries*, document by document: their counts in `data`, their
words in `indices`, and where each document starts in `indptr`.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import csr_matrix

from qlib._checks.arrays import Array, as_scores


def as_counts(counts: ArrayLike) -> csr_matrix:
    matrix = csr_matrix(counts, dtype=float)
    if matrix.nnz and as_scores(matrix.data, "counts").min() < 0:
        raise ValueError("Word counts cannot be negative.")
    matrix.sum_duplicates()
    return matrix


def document_lengths(counts: csr_matrix) -> Array:
    return counts @ np.ones(counts.shape[1])


def for_each_entry(counts: csr_matrix, of_documents: Array) -> Array:
    """Give each entry its document's value."""
    return of_documents.repeat(np.diff(counts.indptr))


def sum_over_words(counts: csr_matrix, of_entries: Array) -> Array:
    """Add up a value for each word of each document, once for each time that the word occurs."""
    weighted = csr_matrix((counts.data * of_entries, counts.indices, counts.indptr), counts.shape)
    return document_lengths(weighted)
