"""Logistic regression on targets between 0 and 1, such as Platt's, which scikit-learn's does not take."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_expit

from qlib._checks.arrays import Array


def logistic_loss(logits: Array, targets: Array) -> float:
    """The log loss of expit(logits), in a form that cannot overflow."""
    return np.mean(-log_expit(-logits) - targets * logits)


def logistic_fit(features: list[Array], targets: Array) -> tuple[Array, float]:
    """The slopes and the intercept with the least log loss."""
    raw = np.array(features)
    centre = raw.mean(axis=1)
    varies = np.ptp(raw, axis=1) > 0
    spread = np.where(varies, raw.std(axis=1), np.inf)  # a constant feature gets no slope
    standard = (raw - centre[:, None]) / spread[:, None]
    rows = np.vstack([standard, np.ones(len(targets))])

    def loss_and_gradient(weights: Array) -> tuple[float, Array]:
        logits = weights @ rows
        return logistic_loss(logits, targets), rows @ (expit(logits) - targets) / len(targets)

    weights = minimize(loss_and_gradient, np.zeros(len(rows)), jac=True, method="L-BFGS-B", tol=1e-14).x
    slopes = weights[:-1] / spread
    return slopes, float(weights[-1] - slopes @ centre)
