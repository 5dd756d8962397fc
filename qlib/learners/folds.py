"""Stratified cross-validation of any scikit-learn classifier (Forman's design choice 1)."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator
from sklearn.base import clone
from sklearn.utils import _safe_indexing as take_rows  # documented as public, despite its name

from qlib._checks.arrays import Array

Scorer = Callable[[Any], Array]  # from items, of any kind, to their scores


class Fitted(NamedTuple):
    held_out: Array  # each training item's score, from a model that did not see it
    score: Scorer  # scores new items with the model trained on everything


def deal_folds(labels: Array, folds: int, rng: Generator | None = None) -> Array:
    """Deal each class round the folds like cards. With fewer positives than folds, some get none."""
    if folds < 2:
        raise ValueError("Cross-validation needs at least 2 folds.")
    dealt = np.empty(len(labels), dtype=int)
    for label in np.unique(labels):
        rows = np.flatnonzero(labels == label)
        if len(rows) < 2:
            raise ValueError("Cross-validation needs at least 2 items of each class: label more.")
        if rng is not None:
            rows = rng.permutation(rows)
        dealt[rows] = np.arange(len(rows)) % folds
    return dealt


def decision_scores(model: Any, X: Any) -> Array:
    """For two classes, a score an item: the margin, or else the log-odds. For more, a column a class."""
    if hasattr(model, "decision_function"):
        return model.decision_function(X)
    # Only naive Bayes works in logs throughout. Other models take the log of a probability that may be 0.
    parts = [model, *model.get_params().values()]
    is_naive_bayes = any(hasattr(part, "predict_joint_log_proba") for part in parts)
    if is_naive_bayes and hasattr(model, "predict_log_proba"):
        logs = model.predict_log_proba(X)
    else:
        logs = np.log(np.maximum(model.predict_proba(X), 1e-6))
    return logs[:, 1] - logs[:, 0] if logs.shape[1] == 2 else logs


def in_folds(train: Callable[[Any, Array], Callable], X: Any, labels: Array, dealt: Array) -> Fitted:
    """`train(X, labels)` gives a way to score items. It is run without each fold in turn, and then on all."""
    parts = []
    for fold in np.unique(dealt):
        kept = np.flatnonzero(dealt != fold)
        held = np.flatnonzero(dealt == fold)
        parts.append(train(take_rows(X, kept), labels[kept])(take_rows(X, held)))
    in_fold_order = np.argsort(dealt, kind="stable")
    return Fitted(np.concatenate(parts)[np.argsort(in_fold_order)], train(X, labels))


def cross_validate(estimator: Any, X: Any, labels: Array, dealt: Array) -> Fitted:
    """The whole estimator is refitted in each fold, preprocessing included."""
    return in_folds(lambda X, y: partial(decision_scores, clone(estimator).fit(X, y)), X, labels, dealt)
