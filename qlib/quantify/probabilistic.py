"""Methods that add up probabilities. Each first fits Bennett's sigmoid to the training scores."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, Transform, as_fractions, as_scores, warn
from qlib._checks.outliers import pulled_in
from qlib._checks.scores import undoing_probabilities, with_labels
from qlib.calibrate.curves import platt_scaling
from qlib.quantify.counting import AdjustedCount, adjusted
from qlib.quantify.estimate import Estimate, guarded, raw_count, result


@result
class Steps(Estimate):
    path: Array  # the estimate after each step


def calibrator(scores: Array, labels: Array) -> Transform:
    """The sigmoid. It wants log-odds, so scores that are already probabilities are turned back first."""
    log_odds = undoing_probabilities(scores)
    curve = platt_scaling(pulled_in(log_odds(scores), labels), labels)
    return lambda new: curve.probability(log_odds(new))


@guarded
def pcc(batch: Array, positives: Array, negatives: Array) -> Estimate:
    """PCC (Bella et al. 2010): the mean calibrated probability. Forman's section 3.4 rejects it."""
    probability = calibrator(*with_labels(positives, negatives))
    return Estimate(prevalence=float(probability(batch).mean()))


@guarded
def pacc(batch: Array, positives: Array, negatives: Array) -> AdjustedCount:
    """PACC (Bella et al. 2010): equation 2, clipped, with mean probabilities in place of shares flagged."""
    probability = calibrator(*with_labels(positives, negatives))
    flagged = probability(batch).mean()
    tpr = probability(positives).mean()
    fpr = probability(negatives).mean()
    return adjusted(batch, flagged, tpr, fpr)


def shift_prior(probabilities: ArrayLike, old: float, new: float) -> Array:
    """Bayes' rule again: probabilities made for prevalence `old`, adjusted to prevalence `new`."""
    p = as_fractions(probabilities, "probabilities")
    if not (0 < old < 1 and 0 <= new <= 1):
        raise ValueError("Prevalences are fractions, and the old one must lie strictly between 0 and 1.")
    positive = p * new / old
    negative = (1 - p) * (1 - new) / (1 - old)
    total = positive + negative
    return np.divide(positive, total, out=p.copy(), where=total > 0)


def expectation_maximization(probabilities: ArrayLike, old: float, max_steps: int = 1000) -> Steps:
    """Saerens, Latinne and Decaestecker (2002): shift the prior, average, and repeat.

    Starts at the training prevalence `old`, and stops at a step under 1e-6.
    """
    p = as_scores(probabilities, "probabilities")
    path = [old]
    for _ in range(max_steps):
        shifted = shift_prior(p, old, new=path[-1])
        path.append(float(shifted.mean()))
        if abs(path[-1] - path[-2]) < 1e-6:
            break
    else:
        warn(f"EM did not converge in {max_steps} steps: the probabilities say little about the class.")
    return Steps(prevalence=path[-1], path=np.array(path))


@guarded
def em(batch: Array, positives: Array, negatives: Array, max_steps: int = 1000) -> Estimate:
    """EM (Saerens et al. 2002) on sigmoid-calibrated scores.

    It starts from their mean on the training items: the prevalence that they were really made for.
    """
    scores, labels = with_labels(positives, negatives)
    probability = calibrator(scores, labels)
    training = probability(scores)
    if np.ptp(training) < 1e-9:
        return raw_count(batch, "The fitted sigmoid is flat, so its probabilities carry no information.")
    return expectation_maximization(probability(batch), float(training.mean()), max_steps)
