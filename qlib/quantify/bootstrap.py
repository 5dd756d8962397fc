"""The bootstrap: draw the labelled items and the batch again, with replacement, and see the answer move."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.random import Generator, default_rng
from scipy.special import ndtr, ndtri, stdtrit

from qlib._checks.arrays import Array, quietly
from qlib._checks.scores import check_level
from qlib.metrics import wilson_interval
from qlib.quantify import _fast_sweep
from qlib.quantify.estimate import Interval, Method, Range, clipped

Seed = int | np.random.Generator | None


def resample(items: Array, rng: Generator) -> Array:
    return items[rng.integers(len(items), size=len(items))]


def resampler(
    method: Method, positives: Array, negatives: Array, seed: int, resamples: int
) -> Callable[[Array, Generator], Array]:
    """A function from a batch to its draws: the method's answer, before clipping, on each resample.

    Every batch meets the same resamples of the labelled items. A draw of NaN means "could be anything".
    """
    if resamples < 2:
        raise ValueError("resamples must be at least 2; 200 is usual.")
    if method in _fast_sweep.SWEEPS:
        return _fast_sweep.resampler(method, positives, negatives, default_rng(seed), resamples)

    def redraw(batch: Array, batch_rng: Generator) -> Array:
        training_rng = default_rng(seed)
        draws = []
        for _ in range(resamples):
            training = resample(positives, training_rng), resample(negatives, training_rng)
            with quietly():
                fit = method(resample(batch, batch_rng), *training)
            draws.append(np.nan if fit.fell_back else getattr(fit, "unclipped", fit.prevalence))
        return np.array(draws)

    return redraw


def middle_of(draws: Array, fewest: int, level: float, lowest: float = 0) -> Interval:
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


def if_errors_were_unseen(estimate: float, P: float, N: float, level: float) -> Interval:
    """30 negatives may show no false positive, yet FPR may well be 10%. Equation 2 says what would follow."""
    misses, false_positives = unseen_share(P, level), unseen_share(N, level)
    return (estimate - false_positives) / (1 - false_positives), estimate / (1 - misses)


def bootstrap_range(
    estimate: float, draws: Array, size: int, P: int, N: int, level: float, corrects: bool
) -> Range:
    """The middle of the draws, widened for three things that resampling gets wrong."""
    draws = draws.clip(0, 1)
    low, high = middle_of(draws, min(P, N), level)

    # If the draws lean away from the estimate, it leans as far from the truth: the other end moves out.
    lean = np.where(np.isnan(draws), estimate, draws).mean() - estimate
    ends = [estimate, low - 2 * max(lean, 0), high - 2 * min(lean, 0)]

    # A batch with nothing flagged resamples to itself, yet it is no more than a sample of `size` items.
    ends += wilson_range(estimate, size, level)

    # Nor do resamples show a kind of error that the labelled items happened to lack.
    if corrects:
        ends += if_errors_were_unseen(estimate, P, N, level)
    return estimate, clipped(min(ends)), clipped(max(ends))


def change_range(
    before: float, after: float, draws: Array, sizes: list[int], fewest: int, level: float
) -> Range:
    """The same for a change. Each batch is only a sample, and unseen errors would hide some of the change."""
    low, high = middle_of(draws, fewest, level, lowest=-1)
    change, *as_samples = difference_of(
        (before, *wilson_range(before, sizes[0], level)), (after, *wilson_range(after, sizes[1], level))
    )
    stretched = change / (1 - unseen_share(fewest, level))
    ends = np.clip([low, high, *as_samples, stretched], -1, 1)
    return float(change), float(ends.min()), float(ends.max())


def difference_of(before: Range, after: Range) -> Range:
    """After minus before, for independent estimates. Their errors add as squares (Newcombe 1998)."""
    first, first_low, first_high = before
    second, second_low, second_high = after
    change = second - first
    reach_down = np.hypot(second - second_low, first_high - first)
    reach_up = np.hypot(second_high - second, first - first_low)
    return change, change - reach_down, change + reach_up
