"""Training a `Quantifier`'s estimator, so that every labelled item has a truly held-out score."""

from collections.abc import Hashable
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.random import default_rng
from scipy.special import logsumexp
from sklearn.frozen import FrozenEstimator
from sklearn.model_selection import check_cv
from sklearn.utils import _safe_indexing as take_rows  # documented as public, despite its name
from sklearn.utils.metadata_routing import get_routing_for_object

from qlib._checks.arrays import Array, Transform, quietly
from qlib.learners.copies import first_rows, originals, text_keys
from qlib.learners.folds import Fitted, Scorer, cross_validate, deal_folds, decision_scores, in_folds
from qlib.learners.recipe import recipe
from qlib.learners.verdicts import meaning
from qlib.quantifier.inputs import count_of
from qlib.quantifier.items import columns
from qlib.quantifier.many_classes import softmax


def _folds_of_splitter(splitter: Any, X: Any, codes: Array, groups: list[Hashable] | None) -> Array:
    takes_groups = get_routing_for_object(splitter).consumes("split", ["groups"])
    numbered = first_rows(groups) if groups is not None and takes_groups else None
    dealt = np.full(len(codes), -1)
    for fold, (kept, held) in enumerate(check_cv(splitter).split(X, codes, numbered)):
        if np.any(dealt[held] >= 0) or len(kept) + len(held) != len(codes):
            dealt[:] = -1
            break
        dealt[held] = fold
    if dealt.min() < 0:
        raise ValueError("folds must hold out each item once and train on all the rest, as KFold does.")
    return dealt


def _folds_of_clusters(codes: Array, clusters: Array, folds: int) -> Array:
    """Like a copy, a row is not really held out while the rest of its cluster is trained on."""
    _, first, place = np.unique(clusters, return_index=True, return_inverse=True)
    turn = np.argsort(np.argsort(codes[first], kind="stable"))  # dealt like cards, class by class
    return (turn % folds)[place]


def _no_scores(shape: tuple[int, ...], X: Any) -> Array:
    return np.zeros((count_of(X), *shape))


def _score_then(score: Scorer, change: Transform, X: Any) -> Array:
    return change(score(X))


def _changed(fitted: Fitted, change: Transform) -> Fitted:
    return Fitted(change(fitted.held_out), partial(_score_then, fitted.score, change))


def without_backward_scores(fitted: Fitted, codes: Array) -> Fitted:
    """Holding an item out makes its class rarer, so a learner with nothing to learn ranks them backwards.

    A count would take that for information. Such scores are set to 0.
    """
    counted = [1] if fitted.held_out.ndim == 1 else range(fitted.held_out.shape[1])
    is_member = np.equal.outer(counted, codes)
    leaning = np.vecdot(columns(fitted.held_out), is_member - is_member.mean(axis=1, keepdims=True))
    return _changed(fitted, partial(np.multiply, leaning > 0))


def _counted_columns(places: list[int], scores: Array) -> Array:
    """Of a model's scores for its own classes: those of ours, or the log-odds of the only one."""
    each = np.column_stack([0 * scores, scores]) if scores.ndim == 1 else scores
    if len(places) > 1:
        return each[:, places]
    return each[:, places[0]] - logsumexp(np.delete(each, places, axis=1), axis=1)


def _in_our_order(fitted: Fitted, its_classes: list, counted: list) -> Fitted:
    """A frozen model keeps the classes that it was fitted on, and never sees our recoding."""
    its_meanings = [meaning(name) for name in its_classes]
    if all(meaning(name) in its_meanings for name in counted):
        places = [its_meanings.index(meaning(name)) for name in counted]
        return _changed(fitted, partial(_counted_columns, places))
    if its_classes != list(range(max(len(counted), 2))):
        raise ValueError(f"The frozen estimator knows {its_classes[:20]}, and not all of {counted[:20]}.")
    return fitted


def _as_if_never_seen(score: Scorer, held_out: dict[str, Array], X: Any) -> Array:
    scores = score(X)
    for row, key in enumerate(text_keys(X)):
        if key in held_out:
            scores[row] = held_out[key]
    return scores


def with_copies_held_out(fitted: Fitted, X: Any) -> Fitted:
    """Give a new copy of a labelled text its held-out score.

    The trained model would score it too well, and a true random sample of templated texts would then
    score unlike its own batch.
    """
    held_out = {key: score for key, score in zip(text_keys(X), fitted.held_out, strict=False) if key}
    return Fitted(fitted.held_out, partial(_as_if_never_seen, fitted.score, held_out))


def learn(
    model: Any,
    X: Any,
    codes: Array,
    counted: list,
    clusters: Array,
    groups: list | None,
    may_lack_a_class: bool,
) -> tuple[Fitted, Array]:
    """Train the model's estimator on one copy of each item.

    Gives every row's held-out score, which copies share, and the row of each one's first copy.
    """
    estimator = model.estimator
    gives_scores = hasattr(estimator, "decision_function") or hasattr(estimator, "predict_proba")
    if estimator is not None and not gives_scores:
        raise ValueError(f"{estimator=} has no decision_function or predict_proba, nor is it 'precomputed'.")
    original = originals(X)
    rows, place = np.unique(original, return_inverse=True)
    distinct = X if len(rows) == len(codes) else take_rows(X, rows)
    labels = codes[rows]
    if isinstance(estimator, FrozenEstimator):  # it was trained elsewhere, so every score is held out
        score = partial(decision_scores, estimator)
        return _in_our_order(Fitted(score(X), score), estimator.classes_.tolist(), counted), original
    if np.bincount(labels, minlength=max(len(counted), 2)).min() < 2:
        if may_lack_a_class:  # too few to learn from, so the labels stand alone
            no_scores = partial(_no_scores, () if len(counted) == 1 else (len(counted),))
            return Fitted(no_scores(X), no_scores), original
        raise ValueError("Each class needs at least 2 items that are not copies of another. Label more.")

    is_clustered = len(np.unique(clusters[rows])) < len(rows)
    has_a_splitter = not isinstance(model.folds, Integral)
    if has_a_splitter:
        dealt = _folds_of_splitter(model.folds, X, codes, groups)[rows]
    elif is_clustered:
        dealt = _folds_of_clusters(labels, clusters[rows], int(model.folds))
    else:
        dealt = deal_folds(labels, int(model.folds), default_rng(model.random_state))
    if any(np.ptp(dealt[labels == code]) == 0 for code in np.unique(labels)):
        raise ValueError("One fold holds a whole class. Shuffle the folds, or label more clusters.")
    if estimator is not None:
        fitted = cross_validate(estimator, distinct, labels, dealt)
    elif not (is_clustered or has_a_splitter):
        fitted = recipe(distinct, labels)
    else:
        with quietly():
            fitted = in_folds(lambda X, y: recipe(X, y).score, distinct, labels, dealt)
    if len(columns(fitted.held_out)) != len(counted):  # a score for each pair of classes
        fitted = _changed(fitted, softmax(fitted.held_out, labels))
    return Fitted(fitted.held_out[place], fitted.score), original


def are_original(original: Array, codes: Array, groups: list[Hashable]) -> Array:
    """False for each row that repeats an earlier one: the same item, with the same label and group."""
    keys = zip(original, codes, groups, strict=True)
    return first_rows(list(keys)) == np.arange(len(codes))
