"""Speed tricks for the Mixture Model and its alarm. Nothing here is needed to understand either."""

import numpy as np

from qlib._checks.arrays import Array, Transform

_CACHED_NUMBERS = 24_000  # about as many as a processor's cache holds, with their intermediate results
MOST_SCORES = 500


def either_side_of(steps: Array) -> Array:
    """Thresholds just below and at each step, and at both infinities.

    A mixture's CDF rises only at training scores. Reading the CDFs here is therefore as exact as
    reading them at every score in the batch, however large that is.
    """
    just_below = np.nextafter(steps, -np.inf)
    in_turn = np.column_stack([just_below, steps]).ravel()
    return np.concatenate([[-np.inf], in_turn, [np.inf]])


def in_blocks(function: Transform, values: Array, width: int) -> Array:
    """`function(values)`, a few values at a time, where each value needs a row of `width` numbers."""
    count = min(1 + len(values) * width // _CACHED_NUMBERS, len(values))
    return np.concatenate([function(block) for block in np.array_split(values, count)])


def thinned(scores: Array) -> Array:
    """At most 500 evenly ranked scores: the same CDF to within 0.1%, at a cost that does not grow."""
    if len(scores) <= MOST_SCORES:
        return scores
    ranks = (np.arange(MOST_SCORES) + 0.5) / MOST_SCORES
    return np.sort(scores)[np.round(ranks * (len(scores) - 1)).astype(int)]
