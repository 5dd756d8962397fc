"""The bootstrap: draw the labelled items and the batch again, with replacement, and see the answer move."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.special import ndtr, ndtri, stdtrit

from qlib._checks.arrays import Array, quietly
from qlib._checks.scores import check_level
from qlib.metrics import wilson_interval
from qlib.quantify import _fast_sweep
from qlib.quantify.estimate import Method, Range

Seed = int | np.random.Generator | None


def resample(items: Array, rng: np.random.Generator) -> Array:
    return items[rng.integers(len(items), size=len(items))]


def resampler(
    method: Method, positives: Array, negatives: Array, seed: int, resamples: int
) -> Callable[[Array, np.random.Generator], Array]:
    """A function from a batch to its draws: the method's answer, before clipping, on each resample.

    Every batch meets the same resamples of the labelled items. A draw of NaN means "could be anything".
    """
    if resamples < 2:
        raise ValueError("resamples must be at least 2; 200 is usual.")
    if method in _fast_sweep.SWEEPS:
        return _fast_sweep.resampler(method, positives, negatives, np.random.default_rng(seed), resamples)

    def redraw(batch: Array, batch_rng: np.random.Generator) -> Array:
        training_rng = np.random.default_rng(seed)
        draws = []
        for _ in range(resamples):
            training = resample(positives, training_rng), resample(negatives, training_rng)
            with quietly():
                fit = method(resample(batch, batch_rng), *training)
            draws.append(np.nan if fit.fell_back else getattr(fit, "unclipped", fit.prevalence))
        return np.array(draws)

    return redraw


def middle_of(draws: Array, fewest: int, level: float, lowest: float = 0) -> tuple[float, float]:
    """The range that holds the middle `level` of the draws, for answers from `lowest` to 1.

    With only `fewest` items in a class, resamples vary less than new samples would, so the tails are
    widened by Student's t (Hesterberg 2015). And no resample reaches beyond the items in hand: if they
    could too easily all fall on one side of their median (five or fewer, at 95%), anything is possible.
    """
    check_level(level)
    if 2.0 ** (1 - fewest) > 1 - level:
        return lowest, 1
    t = stdtrit(fewest - 1, (1 - level) / 2)
    tail = ndtr(t * np.sqrt(fewest / (fewest - 1)))
    low = np.quantile(np.nan_to_num(draws, nan=lowest), tail)
    high = np.quantile(np.nan_to_num(draws, nan=1), 1 - tail)
    return low, high


def wilson_range(share: Any, size: Any, level: float) -> tuple[Any, Any]:
    """Wilson's interval round a share of `size` items."""
    check_level(level)
    return wilson_interval(share * size, size, z=ndtri((1 + level) / 2))


def unseen_share(size: Any, level: float) -> float:
    """How common could a kind of item be, and yet be missing from a sample of this size?"""
    return wilson_range(0, size, level)[1]


def bootstrap_range(
    estimate: float, draws: Array, size: int, P: int, N: int, level: float, corrects: bool
) -> Range:
    """The middle of the draws, widened for three things that resampling gets wrong."""
    draws = draws.clip(0, 1)
    low, high = middle_of(draws, min(P, N), level)

    # If the draws lean away from the estimate, it leans as far from the truth: the other end moves out.
    lean = np.where(np.isnan(draws), estimate, draws).mean() - estimate
    low = low - 2 * max(lean, 0)
    high = high - 2 * min(lean, 0)

    # A batch with nothing flagged resamples to itself, yet it is no more than a sample of `size` items.
    batch_low, batch_high = wilson_range(estimate, size, level)
    low, high = min(low, batch_low), max(high, batch_high)

    # So do 30 negatives with no false positive, yet FPR may well be 10%. Equation 2 says what would follow.
    if corrects:
        unseen_misses = unseen_share(P, level)
        unseen_false_positives = unseen_share(N, level)
        low = min(low, (estimate - unseen_false_positives) / (1 - unseen_false_positives))
        high = max(high, estimate / (1 - unseen_misses))

    return estimate, np.clip(low, 0, estimate), np.clip(high, estimate, 1)


def change_range(
    before: float, after: float, draws: Array, sizes: list[int], fewest: int, level: float
) -> Range:
    """The same for a change. Each batch is only a sample, and unseen errors would hide some of the change."""
    low, high = middle_of(draws, fewest, level, lowest=-1)
    change, batch_low, batch_high = difference_of(
        (before, *wilson_range(before, sizes[0], level)), (after, *wilson_range(after, sizes[1], level))
    )
    stretched = change / (1 - unseen_share(fewest, level))
    low, high = min(low, batch_low, stretched), max(high, batch_high, stretched)
    return change, max(low, -1), min(high, 1)


def difference_of(before: Range, after: Range) -> Range:
    """After minus before, for independent estimates. Their errors add as squares (Newcombe 1998)."""
    first, first_low, first_high = before
    second, second_low, second_high = after
    change = second - first
    reach_down = np.hypot(second - second_low, first_high - first)
    reach_up = np.hypot(second_high - second, first - first_low)
    return change, change - reach_down, change + reach_up
