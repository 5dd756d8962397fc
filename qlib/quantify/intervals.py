"""Error bars for any method: on one batch, on many, and on the change between two.

A `method` is a function, a name in `METHODS`, or "PPI". `rng` is a random generator or a seed.
An interval is for the prevalence in the source that the batch was drawn from.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.random import default_rng
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, as_scores, pick
from qlib.quantify.bootstrap import Seed, bootstrap_range, change_range, resampler
from qlib.quantify.estimate import Interval, Method, Range
from qlib.quantify.methods import METHODS, UNCORRECTED
from qlib.quantify.random_sample import prediction_powered, sample_interval


def find_method(method: str | Method) -> Method:
    if callable(method):
        return method
    return pick(METHODS | {"PPI": prediction_powered}, method, "method")


def interval(
    method: str | Method,
    batch: ArrayLike,
    positives: ArrayLike,
    negatives: ArrayLike,
    rng: Seed = 0,
    level: float = 0.95,
    resamples: int = 200,
) -> Interval:
    """(low, high) for a method's estimate: from the bootstrap, or for PPI from a formula.

    It cannot see a bias that every resample shares: CC's interval sits snugly round a wrong number.
    """
    _, low, high = interval_each(method, [batch], positives, negatives, rng, level, resamples)[0]
    return float(low), float(high)


def interval_each(
    method: str | Method,
    batches: Sequence[ArrayLike],
    positives: ArrayLike,
    negatives: ArrayLike,
    rng: Seed = 0,
    level: float = 0.95,
    resamples: int = 200,
) -> Array:
    """A row of (estimate, low, high) for each batch. It is what `interval` gives with the same seed."""
    method = find_method(method)
    if method is prediction_powered:
        fits = [prediction_powered(batch, positives, negatives) for batch in batches]
        ends = [sample_interval(fit.prevalence, fit.effective_labels, level) for fit in fits]
        return np.column_stack([[fit.prevalence for fit in fits], ends])

    training = as_scores(positives, "positives"), as_scores(negatives, "negatives")
    P, N = map(len, training)
    corrects = method not in [METHODS[name] for name in UNCORRECTED]
    training_seed, batch_seed = default_rng(rng).integers(2**63, size=2)
    redraw = resampler(method, *training, training_seed, resamples)
    rows = []
    for batch in [as_scores(batch, "batch") for batch in batches]:
        fit = method(batch, *training)
        draws = redraw(batch, default_rng(batch_seed))
        if fit.fell_back:
            draws[:] = np.nan
        rows.append(bootstrap_range(fit.prevalence, draws, len(batch), P, N, level, corrects))
    return np.array(rows)


def difference(
    method: str | Method,
    before: ArrayLike,
    after: ArrayLike,
    positives: ArrayLike,
    negatives: ArrayLike,
    rng: Seed = 0,
    level: float = 0.95,
    resamples: int = 200,
) -> Range:
    """(after minus before, low, high). The change is more than chance if the interval leaves out 0.

    One classifier counted both batches, so its error pushes both the same way, and mostly cancels.
    Two intervals can therefore overlap widely while the change between them is certain.
    """
    method = find_method(method)
    if method is prediction_powered:
        raise ValueError(
            "One random sample cannot stand for two different batches. Use 'NS', or label a sample of each "
            "and call Quantifier(method='PPI').difference with groups=."
        )
    training = as_scores(positives, "positives"), as_scores(negatives, "negatives")
    before, after = as_scores(before, "before"), as_scores(after, "after")
    rng = default_rng(rng)
    redraw = resampler(method, *training, int(rng.integers(2**63)), resamples)
    first, second = method(before, *training), method(after, *training)
    draws = redraw(after, rng) - redraw(before, rng)
    if first.fell_back or second.fell_back:
        draws[:] = np.nan
    sizes, fewest = [len(before), len(after)], min(map(len, training))
    return change_range(first.prevalence, second.prevalence, draws, sizes, fewest, level)
