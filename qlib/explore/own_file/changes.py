"""Is it getting worse, and which group is ahead? All the comparisons share one 5% chance of a false alarm."""

from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from qlib.quantifier.tally import Tally
from qlib.quantify.estimate import Range

FALSE_ALARMS = 0.05
TREND_LEVEL = 1 - FALSE_ALARMS / 2  # the other half is for comparing each period with the one before
POWER = 0.8


class Change(NamedTuple):
    size: float
    low: float
    high: float
    since: str  # the group that it is measured from


def trend(tally: Tally, periods: dict[str, Range]) -> Change:
    """How far a least-squares line rises from the first period to the last. Surer periods weigh more."""
    _, lows, highs = np.transpose(list(periods.values()))
    precision = 1 / (highs - lows) ** 2
    time = np.linspace(0, 1, len(periods))
    time -= np.average(time, weights=precision)
    weights = precision * time / np.sum(precision * time**2)  # the slope is a weighted sum of the shares
    rise = tally.weighted(dict(zip(periods, weights, strict=True)), TREND_LEVEL)
    return Change(*rise, since=next(iter(periods)))


def smallest_visible(trend: Change) -> float:
    """The trend whose interval would leave out 0 four times in five."""
    reach = ndtri((1 + TREND_LEVEL) / 2)
    standard_error = (trend.high - trend.low) / (2 * reach)
    return (reach + ndtri(POWER)) * standard_error


def _compare(tally: Tally, pairs: list[tuple[str, str]], false_alarms: float) -> dict[str, Change]:
    return {
        after: Change(*tally.difference(before, after, 1 - false_alarms), before) for before, after in pairs
    }


def with_the_one_before(tally: Tally, periods: dict[str, Range]) -> dict[str, Change]:
    left_over = FALSE_ALARMS / 2 if len(periods) > 2 else FALSE_ALARMS  # two periods have no trend
    return _compare(tally, list(pairwise(periods)), left_over / (len(periods) - 1))  # Bonferroni's correction


def with_the_highest(tally: Tally, groups: dict[str, Range]) -> dict[str, Change]:
    highest = max(groups, key=groups.__getitem__)
    pairs = [(highest, name) for name in groups if name != highest]
    return _compare(tally, pairs, FALSE_ALARMS / comb(len(groups), 2))  # any of them could have led
