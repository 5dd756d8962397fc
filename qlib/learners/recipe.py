"""The recommended learner for whatever a user brings: texts, word counts or measurements."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix, issparse
from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_array

from qlib._checks.arrays import Array, warn
from qlib.learners.folds import Fitted
from qlib.learners.ridge import documents_with_each_word, ridge, tfidf_ridge
from qlib.learners.words import words

# Hashing needs no vocabulary, so memory does not grow with the number of distinct words.
_WORD_COUNTER = HashingVectorizer(analyzer=words, n_features=2**19, alternate_sign=False, norm=None)


def _features(X: Any) -> tuple[str, Any]:
    """What kind of input this is, and its matrix."""
    if issparse(X):
        return f"a sparse matrix of {X.shape[1]} columns", csr_matrix(check_array(X, "csr", dtype=float))
    cells = np.asarray(X, dtype=object if isinstance(X, list) else None)
    may_hold_text = cells.dtype.kind in "OUT"
    is_text = [isinstance(cell, str) for cell in cells.ravel()] if may_hold_text else []
    if not any(is_text):
        if cells.ndim == 1:
            raise ValueError(
                "X is one column of numbers. If they are scores, use Quantifier('precomputed'). "
                "Reshape your data with X.reshape(-1, 1) if they are measurements."
            )
        matrix = check_array(X, dtype=float)
        return f"a table of {matrix.shape[1]} columns", matrix
    if cells.size != len(cells):
        raise ValueError("X has text among other columns. Pass the text alone, or a Pipeline as estimator.")
    if not all(is_text):
        raise ValueError(f"Item {is_text.index(False)} of X is not text: fill it in or leave it out.")
    return "texts", _WORD_COUNTER.transform(cells.ravel())


def _are_counts(matrix: Any) -> bool:
    return issparse(matrix) and bool(np.all((matrix.data >= 1) | (matrix.data == 0)))


def _with_known_words(known: Array, counts: csr_matrix) -> csr_matrix:
    if not _are_counts(counts):
        raise ValueError("The quantifier was fitted on word counts, but X holds values that are not counts.")
    blind = np.mean(counts @ known == 0)
    if blind > 0.1:
        warn(f"{blind:.0%} of the items share no word with the labelled ones. Label some like them.")
    return counts


def _score(kind: str, prepare: Callable | None, parts: list[Fitted], X: Any) -> Array:
    found, matrix = _features(X)
    if found != kind:
        raise ValueError(f"The quantifier was fitted on {kind}, but was given {found}.")
    matrix = prepare(matrix) if prepare else matrix
    return _side_by_side([part.score(matrix) for part in parts])


def _side_by_side(columns: list[Array]) -> Array:
    return columns[0] if len(columns) == 1 else np.column_stack(columns)


def recipe(X: Any, labels: Array) -> Fitted:
    """Ridge on tf-idf for texts and sparse counts, else on standardized columns. Labels are 0, 1, ..."""
    kind, matrix = _features(X)
    learn: Callable[[Any, Array], Fitted] = ridge
    prepare = None
    if _are_counts(matrix):
        learn = tfidf_ridge
        prepare = partial(_with_known_words, documents_with_each_word(matrix) > 0)
    elif not issparse(matrix):
        prepare = StandardScaler().fit(matrix).transform
        matrix = prepare(matrix)
    counted = [1] if labels.max() == 1 else np.unique(labels)  # more classes: each against the rest
    parts = [learn(matrix, labels == code) for code in counted]
    held_out = _side_by_side([part.held_out for part in parts])
    return Fitted(held_out, partial(_score, kind, prepare, parts))
