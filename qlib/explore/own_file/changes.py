"""Is it getting worse, and which group is ahead? All the comparisons share one 5% chance of a false alarm."""

from itertools import pairwise
from math import comb, isnan
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from qlib.data.tables.periods import BLANK, times_of
from qlib.quantifier.tally import Tally
from qlib.quantify.estimate import Ranges

ALL = "(all)"
FALSE_ALARMS = 0.05
TREND_LEVEL = 1 - FALSE_ALARMS / 2  # the other half is for comparing each period with the one before
POWER = 0.8


class Change(NamedTuple):
    size: float
    low: float
    high: float
    since: str  # the group that it is measured from


def trend(tally: Tally, periods: Ranges) -> Change:
    """How far a least-squares line rises from the first period to the last. Surer periods weigh more."""
    _, lows, highs = np.transpose(list(periods.values()))
    precision = 1 / (highs - lows) ** 2
    days = times_of(periods)
    time = (days - np.average(days, weights=precision)) / np.ptp(days)
    weights = precision * time / np.sum(precision * time**2)  # the slope is a weighted sum of the shares
    rise = tally.weighted(dict(zip(periods, weights, strict=True)), TREND_LEVEL)
    return Change(*rise, since=next(iter(periods)))


def smallest_visible(trend: Change) -> float:
    """The trend whose interval would leave out 0 four times in five."""
    reach = ndtri((1 + TREND_LEVEL) / 2)
    standard_error = (trend.high - trend.low) / (2 * reach)
    return (reach + ndtri(POWER)) * standard_error


def find_changes(tally: Tally, groups: Ranges, in_time: bool) -> dict[str, Change]:
    """Each period against the one before, with the trend under ALL; other groups against the highest."""
    groups = {name: share for name, share in groups.items() if name != BLANK and not isnan(share[0])}
    if len(groups) < 2:
        return {}
    changes = {}
    false_alarms = FALSE_ALARMS
    if in_time and len(groups) > 2:
        changes[ALL] = trend(tally, groups)
        false_alarms /= 2
    if in_time:
        pairs = list(pairwise(groups))
        chances = len(pairs)
    else:
        highest = max(groups, key=lambda name: groups[name])
        pairs = [(highest, name) for name in groups if name != highest]
        chances = comb(len(groups), 2)  # any of them could have led
    level = 1 - false_alarms / chances  # Bonferroni's correction
    for before, after in pairs:
        changes[after] = Change(*tally.difference(before, after, level), since=before)
    return changes
