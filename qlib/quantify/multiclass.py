"""Counting more than two classes. A row holds one item's probabilities; labels are column numbers."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import nnls

from qlib._checks.arrays import Array, warn


class Shares(NamedTuple):
    prevalence: Array  # a share for each class
    fell_back: bool = False  # True if the probabilities said too little to go by


def _votes(probabilities: Array) -> Array:
    return np.eye(probabilities.shape[1])[probabilities.argmax(axis=1)]


def nearest_mixture(ingredients: Array, observed: Array) -> Array:
    """The shares, none negative and adding up to 1, that bring `ingredients @ shares` nearest `observed`."""
    weight = 1e3  # on one more equation, which says that the shares add up to 1
    equations = np.vstack([ingredients, np.full(ingredients.shape[1], weight)])
    shares, _ = nnls(equations, np.append(observed, weight))
    return shares / shares.sum()


def pcc(batch: Array, training: Array, labels: Array) -> Shares:
    """PCC (Bella et al. 2010): each class's mean probability."""
    return Shares(batch.mean(axis=0))


def pacc(batch: Array, training: Array, labels: Array) -> Shares:
    """PACC (Bella et al. 2010): solve `rates @ shares = observed`, by least squares over valid shares."""
    rates = np.column_stack([training[labels == k].mean(axis=0) for k in range(batch.shape[1])])
    if np.linalg.matrix_rank(rates, tol=1e-9) < len(rates):
        warn("The scores carry no information on some class, so the raw count is returned uncorrected.")
        return Shares(batch.mean(axis=0), fell_back=True)
    return Shares(nearest_mixture(rates, batch.mean(axis=0)))


def classify_and_count(batch: Array, training: Array, labels: Array) -> Shares:
    """CC (Forman 2005): each class's share of the votes."""
    return pcc(_votes(batch), training, labels)


def adjusted_count(batch: Array, training: Array, labels: Array) -> Shares:
    """AC (Forman 2008): equation 2 with a whole confusion matrix in place of two rates."""
    return pacc(_votes(batch), _votes(training), labels)


def em(batch: Array, training: Array, labels: Array, max_steps: int = 1000) -> Shares:
    """EM (Saerens et al. 2002), starting from the mean probabilities of the training items."""
    old = training.mean(axis=0)
    if np.ptp(training, axis=0).max() < 1e-9:
        warn("The scores carry no information, so EM stays at the training shares.")
        return Shares(old, fell_back=True)
    shares = old
    for _ in range(max_steps):
        previous = shares
        ratios = shares / old
        # The mean of the shifted probabilities
        shares = ratios * ((1 / (batch @ ratios)) @ batch) / len(batch)
        if np.abs(shares - previous).max() < 1e-6:
            return Shares(shares)
    warn(f"EM did not converge in {max_steps} steps: the probabilities say little about the class.")
    return Shares(shares, fell_back=True)


METHODS = {
    "CC": classify_and_count,
    "AC": adjusted_count,
    "PCC": pcc,
    "PACC": pacc,
    "EM": em,
}
