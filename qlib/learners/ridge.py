"""The recommended learner: ridge regression on labels of -1 and +1, scored by leave-one-out."""

from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_matrix
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import safe_sparse_dot

from qlib._checks.arrays import Array
from qlib.learners.folds import Fitted, cross_validate, deal_folds

MAX_GRAM = 1500  # beyond this many items, ten ordinary folds keep time and memory in step with the input


def _linear_score(weights: csr_matrix, b: float, X: Any) -> Array:
    """The weights are a sparse row, since hashed words leave most columns empty."""
    return X @ weights.toarray().ravel() + b


def _leave_one_out(X: Any, labels: Array, alpha: float) -> tuple[Array, Array, float]:
    """Held-out scores, weights and intercept, all from one matrix inverse.

    A held-out positive is scored by a model with one positive fewer, which shows when there are ten.
    So that every score is on that footing, the model returned is the mean of those that lack one item
    of the rarer class, and the other class is held out from those models too.
    """
    n = len(labels)
    targets = np.where(labels, 1.0, -1.0)
    gram = safe_sparse_dot(X, X.T, dense_output=True)
    system = np.pad(gram + alpha * np.eye(n), (0, 1), constant_values=1)  # the last row is the intercept's
    system[n, n] = 0
    inverse = np.linalg.inv(system)
    dual = inverse[:, :n] @ targets
    diagonal = inverse.diagonal()
    held_out = targets - dual[:n] / diagonal[:n]

    rare, common = sorted([np.flatnonzero(labels), np.flatnonzero(~labels)], key=len)
    duals = dual[:, None] - inverse[:, rare] * dual[rare] / diagonal[rare]  # a column for each item left out
    diagonals = diagonal[common, None] - inverse[np.ix_(common, rare)] ** 2 / diagonal[rare]
    held_out[common] = targets[common] - (duals[common] / diagonals).mean(axis=1)
    weights = duals[:n].mean(axis=1) @ X
    intercept = duals[n].mean()
    return held_out, weights, intercept


def ridge(X: Any, labels: Array, alpha: float = 3) -> Fitted:
    """Scores are shifted so that 0 lies midway between the two classes' means."""
    dealt = deal_folds(labels, 10)
    if len(labels) <= MAX_GRAM:
        held_out, weights, b = _leave_one_out(X, labels, alpha)
    else:
        model = RidgeClassifier(alpha).fit(X, labels)
        held_out = cross_validate(model, X, labels, dealt).held_out
        weights = model.coef_.ravel()
        b = np.ravel(model.intercept_)[0]
    middle = (held_out[labels].mean() + held_out[~labels].mean()) / 2
    # Rounded, so that duplicates tie whatever order the arithmetic ran in.
    return Fitted((held_out - middle).round(9), partial(_linear_score, csr_matrix(weights), b - middle))


def documents_with_each_word(counts: csr_matrix) -> Array:
    return np.bincount((counts > 0).indices, minlength=counts.shape[1])


def _tfidf(counts: csr_matrix, documents_with: Array, documents: int) -> csr_matrix:
    X = counts.astype(float)
    X.eliminate_zeros()
    rarity = 1 + np.log((1 + documents) / (1 + documents_with))
    X.data = (1 + np.log(X.data)) * rarity[X.indices]
    return normalize(X, copy=False)


def _score_counts(fitted: Fitted, documents_with: csr_matrix, counts: csr_matrix) -> Array:
    # A training document counts towards its own words' frequencies, so a new one must too.
    with_this_one = np.ravel(documents_with + np.ones(counts.shape[1]))
    return fitted.score(_tfidf(counts, with_this_one, len(fitted.held_out)))


def tfidf_ridge(counts: csr_matrix, labels: Array, alpha: float = 3) -> Fitted:
    """Ridge on sublinear tf-idf. The weighting uses no labels, so it is fitted once, outside the folds."""
    documents_with = documents_with_each_word(counts)
    fitted = ridge(_tfidf(counts, documents_with, len(labels)), labels, alpha)
    kept = csr_matrix(documents_with)  # hashed words leave most columns empty
    return Fitted(fitted.held_out, partial(_score_counts, fitted, kept))
