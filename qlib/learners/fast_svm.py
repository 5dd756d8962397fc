"""Cross-validated scores of a linear SVM (hinge loss, C = 1), quick enough to follow a slider.

This file is only a speed trick: it gives the scores of `cross_val_predict` with a linear `SVC`.
Removing a fold changes the role of only a few points, so each fold starts from the full solution
and solves a small linear system for the points that change (block principal pivoting).

Notation: scores are K @ beta + b. Each beta lies between 0 and its label (-1 or +1), and they sum
to 0. A point is "free" if it sits on the margin; any other has its beta at one of the two bounds.
"""

from contextlib import suppress

import numpy as np
from sklearn.svm import SVC

from qlib._checks.arrays import Array, Pair

_JITTER = 1e-6  # on K's diagonal, so that duplicate documents leave the systems solvable
_SLACK = 1e-6


def fit(gram: Array, labels: Array) -> tuple[Array, float]:
    svm = SVC(kernel="precomputed").fit(gram, labels)
    beta = np.zeros(len(labels))
    beta[svm.support_] = svm.dual_coef_[0]
    return beta, svm.intercept_[0]


class _Pivoted:
    """The SVM's equations, solved once for the full model's free points and for b (the last index).

    A free point takes its residual (score minus label) as input and gives its beta as output; a bound
    point does the reverse. Then `outputs = inputs @ effect + offset`.
    """

    def __init__(self, gram: Array, labels: Array, beta: Array) -> None:
        n = len(labels)
        target = np.r_[np.where(labels, 1.0, -1.0), 0]
        self.low = np.r_[labels - 1.0, -np.inf]
        self.high = np.r_[labels * 1.0, np.inf]
        self.beta = np.r_[beta, 0]
        free = (self.beta > self.low) & (self.beta < self.high)
        system = np.pad(gram, (0, 1), constant_values=1)
        system[np.diag_indices(n)] += _JITTER
        system[n, n] = 0
        rows = system[free]
        inverse = np.linalg.inv(rows[:, free])
        solved = inverse @ rows
        system -= rows.T @ solved
        system[free] = solved
        system[:, free] = -solved.T
        system[np.ix_(free, free)] = inverse
        self.free = free
        self.effect = system
        self.target = target
        self.offset = target[free] @ system[free] - np.where(free, 0, target)

    def _solve(self, beta: Array, free: Array) -> Pair:
        """Every beta and residual, if these points are free and the others' betas stay as they are."""
        changed = np.flatnonzero(free != self.free)
        fixed = np.where(free, 0, beta)
        inputs = np.where(self.free, 0, fixed)
        loaded = np.flatnonzero(inputs)
        outputs = inputs[loaded] @ self.effect[loaded] + self.offset
        effect = self.effect[changed]
        inputs[changed] = np.linalg.solve(effect[:, changed].T, (fixed - outputs)[changed])
        outputs += inputs[changed] @ effect
        solved_beta = np.where(self.free, outputs, inputs)
        residual = np.where(self.free, inputs, outputs)
        return np.where(free, solved_beta, fixed), residual

    def scores_without(self, held: Array) -> Array:
        low, high, beta, free = self.low.copy(), self.high.copy(), self.beta.copy(), self.free.copy()
        for values in (low, high, beta, free):
            values[held] = 0
        for _ in range(40):
            beta, residual = self._solve(beta, free)
            out_of_bounds = (beta < low - _SLACK) | (beta > high + _SLACK)
            should_rise = (residual < -_SLACK) & (beta < high)
            should_fall = (residual > _SLACK) & (beta > low)
            changes_role = np.where(free, out_of_bounds, should_rise | should_fall)
            if not changes_role.any():
                on_margin = (beta > low + _SLACK) & (beta < high - _SLACK)
                if on_margin[:-1].any():
                    return (residual + self.target)[held]
                break  # with no point on the margin, b is not unique
            beta = beta.clip(low, high)
            free = free ^ changes_role
        raise np.linalg.LinAlgError("pivoting did not settle")


def cross_validated_scores(gram: Array, labels: Array, folds: Array, beta: Array) -> Array:
    """Each point's score from the SVM trained without its fold. `beta` is the full model's."""
    scores = np.full(len(labels), np.nan)
    with suppress(np.linalg.LinAlgError):
        pivoted = _Pivoted(gram, labels, beta)
        failed = 0
        for tried, fold in enumerate(np.unique(folds), 1):
            try:
                scores[folds == fold] = pivoted.scores_without(np.flatnonzero(folds == fold))
            except np.linalg.LinAlgError:
                failed += 1
                if failed > 1 + tried / 4:
                    break  # as with fewer words than documents, where it seldom settles
    for fold in np.unique(folds[np.isnan(scores)]):  # the folds left over get the ordinary solver
        held, kept = folds == fold, folds != fold
        fold_beta, b = fit(gram[np.ix_(kept, kept)], labels[kept])
        scores[held] = gram[np.ix_(held, kept)] @ fold_beta + b
    return scores
