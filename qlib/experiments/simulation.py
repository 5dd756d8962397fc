"""Experiments that need no classifier: chance alone, at given rates."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.stats import binom

from qlib._checks.arrays import Array
from qlib.experiments.sampling import ByMethod
from qlib.quantify.counting import adjust, expected_flagged


def redraw_counts(shares: Sequence[float], sizes: Sequence[int], rng: Generator, times: int) -> ByMethod:
    """CC and AC, when the share flagged, TPR and FPR are each measured afresh on samples of these sizes.

    Given the shares that one study measured, this is its bootstrap: resampled flags are binomial.
    """
    flagged, tpr, fpr = (rng.binomial(n, share, times) / n for share, n in zip(shares, sizes, strict=True))
    usable = tpr != fpr  # the other studies keep their raw count, as `adjusted_count` does
    adjusted = flagged.copy()
    adjusted[usable] = adjust(flagged[usable], tpr[usable], fpr[usable]).clip(0, 1)
    return {"CC": flagged, "AC": adjusted}


def repeat_study(
    tpr: float, fpr: float, labels: int, prevalence: float, rng: Generator, size: int = 400
) -> ByMethod:
    """CC and AC in many studies, each measuring its rates on `labels` items a class and counting `size`."""
    chance_of_a_flag = np.clip(expected_flagged(prevalence, tpr, fpr), 0, 1)
    return redraw_counts([chance_of_a_flag, tpr, fpr], [size, labels, labels], rng, times=2000)


def hand_count_error(labels: int | Array, prevalence: float) -> Array:
    """Mean absolute error of the share in a labelled random sample (de Moivre's closed form)."""
    k = np.floor(labels * prevalence) + 1  # the first count above the one expected
    return 2 * k * (1 - prevalence) * binom.pmf(k, labels, prevalence) / labels
