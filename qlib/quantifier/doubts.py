"""Tests that may raise a warning. None of them chooses a method, an estimate or an interval."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from qlib._checks.arrays import Array, beats_chance, warn
from qlib._checks.scores import warn_of_another_scale
from qlib.quantifier.group import Group
from qlib.quantifier.items import columns
from qlib.quantifier.shared import SharedLabels
from qlib.quantifier.tally import WHOLE, Tally
from qlib.quantifier.wording import listed
from qlib.quantify._shortcuts import MOST_SCORES
from qlib.quantify.clusters import Clusters, widening
from qlib.quantify.methods import UNCORRECTED

POOR_FIT = (
    "Poor fit{where}: these items score unlike any mixture of your labelled ones, so more than "
    "the prevalence has changed. Distrust the estimate, and label a random sample of them."
)
NOT_RANDOM = (
    "The labelled items{where} score unlike a random sample of those being counted. If chance did not "
    "pick them, distrust the estimate, and do not say that they are random."
)
CONTRADICTED = (
    "The labels{where} contradict the estimate there: the classes do not seem to look alike in "
    "every group. Leave out method=, to have each corrected by its own labels."
)
NO_LABELS = "There are no labels{where}, so PPI has no estimate there. Label a random sample of each."


def _warn_about(groups: list[Any], message: str) -> None:
    """The message has {where} for the groups' names, which stays empty if there are no groups."""
    named = [group for group in groups if group is not WHOLE]
    if groups:
        warn(message.format(where=f" in {listed(named)}" if named else ""), named)


def warn_of_given_scores(scores: Array, codes: Array, positive: Any, threshold: float, method: str) -> None:
    """The threshold has been subtracted from the scores."""
    if positive is not None:
        known = ~np.isnan(scores)
        if beats_chance(scores[known & (codes == 0)], scores[known & (codes == 1)]):
            warn(
                f"The scores run backwards: {positive!r} has the lower ones. Negate them, or check positive=."
            )
    if method in ("CC", "AC") and (np.nanmax(scores) <= 0 or np.nanmin(scores) > 0):
        warn(
            f"Every labelled score lies on one side of the threshold, {threshold:g}, so flags say nothing. "
            "Leave threshold= out to have one chosen."
        )


def warn_of_unused_groups(shared: SharedLabels) -> None:
    if len(shared.own_rows) > 1:
        warn(
            "The labels have groups, but these items were given none, so everyone's labels stand in. "
            "Pass groups= here too, to have each counted by its own labels, as by_group does."
        )


def _differ_in_mean(labelled: Array, batch: Array, clusters: Clusters, chance: float) -> bool:
    both = np.concatenate([labelled, batch])
    parts = np.concatenate([(labelled - both.mean()) / len(labelled), (both.mean() - batch) / len(batch)])
    # Held-out scores never match new ones perfectly, so the evidence stops growing at so many labels.
    variance = both.var() * (1 / min(len(labelled), MOST_SCORES) + 1 / len(batch))
    limit = ndtri(1 - chance / 2) * np.sqrt(variance * widening(parts, clusters, 0.95))
    return abs(labelled.mean() - batch.mean()) > limit + 1e-9


def _is_unlike_a_random_sample(group: Group, chance: float) -> bool:
    """Labels picked class by class have another mean. The hardest or easiest have another spread."""
    labelled, batch = group.labelled.scored(), group.batch.scored()
    if len(batch.scores) == 0:
        return False
    clusters = labelled.clusters, batch.clusters
    scores = columns(np.concatenate([labelled.scores, batch.scores]))
    measures = [*scores, *abs(scores - scores.mean(axis=1, keepdims=True))]
    sides = [np.split(measure, [len(labelled.codes)]) for measure in measures]
    return any(_differ_in_mean(one, other, clusters, chance / len(sides)) for one, other in sides)


def _scores_unlike_the_rest(shared: SharedLabels, name: Any, chance: float) -> bool:
    """Do one group's labelled items score higher, or lower, than others of the same class?"""
    everyone = shared.labelled
    is_member = np.isin(np.arange(len(everyone.codes)), shared.own_rows[name])
    ours, theirs = everyone.take(is_member).scored(), everyone.take(~is_member).scored()
    codes = np.intersect1d(ours.codes, theirs.codes)
    for code in codes:
        one, other = ours.take(ours.codes == code), theirs.take(theirs.codes == code)
        column = 0 if everyone.scores.ndim == 1 else code
        scores = columns(one.scores)[column], columns(other.scores)[column]
        if _differ_in_mean(*scores, (one.clusters, other.clusters), chance / len(codes)):
            return True
    return False


def warn_of(tally: Tally) -> None:
    shared, groups = tally.shared, tally.groups
    chance = 0.01 / len(groups)  # shared out, so that many groups do not mean many false warnings
    with_own = [name for name, group in groups.items() if not group.borrows]
    needs_error_rates = tally.sampling in (None, "by class") or (tally.borrowing and shared.method != "PPI")
    if needs_error_rates and shared.unlearnt:
        warn(
            f"The scores find {listed(shared.unlearnt)} no better than chance, so the interval is very wide. "
            "Label more or, if your labels are a random sample, say so with sampling='random'."
        )
    for name in with_own if len(shared.names) == 1 else []:
        if len(scores := groups[name].batch.scored().scores):
            warn_of_another_scale(scores, shared.labelled.scored().scores)
    if tally.lacks_its_groups:
        warn_of_unused_groups(shared)
    elif shared.method == "PPI":
        _warn_about(tally.borrowing, NO_LABELS)
    _warn_about(tally.poor_fit, POOR_FIT)
    if tally.sampling == "random":
        _warn_about(
            [name for name in with_own if _is_unlike_a_random_sample(groups[name], chance)], NOT_RANDOM
        )
    if shared.method not in ("auto", "PPI", *UNCORRECTED) and not shared.unlearnt:
        checked = [name for name in groups if name in shared.own_rows]
        _warn_about(
            [name for name in checked if _scores_unlike_the_rest(shared, name, 3 * chance)], CONTRADICTED
        )
