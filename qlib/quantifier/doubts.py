"""Tests that may raise a warning. None of them chooses a method, an estimate or an interval."""

from typing import Any

import numpy as np
from scipy.special import ndtri

from qlib._checks.arrays import Array, beats_chance, first_few, warn
from qlib._checks.scores import warn_of_another_scale
from qlib.quantifier.items import Items, columns
from qlib.quantifier.tally import WHOLE, Tally
from qlib.quantify._shortcuts import MOST_SCORES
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
NO_GROUPS = (
    "The labels have groups, but these items were given none, so everyone's labels stand in. "
    "Pass groups= here too, to have each counted by its own labels, as by_group does."
)
NOT_USED = (
    "No group has labels of its own, so your answer on how they were picked is not used. "
    "Pass the same groups= here and to fit, or count without groups."
)
NO_LABELS = "There are no labels{where}, so PPI has no estimate there. Label a random sample of each."


def _warn_about(groups: list, message: str) -> None:
    """The message has {where} for the groups' names, which stays empty if there are no groups."""
    named = [group for group in groups if group is not WHOLE]
    if groups:
        warn(message.format(where=f" in {first_few(named)}" if named else ""), named)


def warn_of_given_scores(scores: Array, codes: Array, positive: Any, threshold: float, method: str) -> None:
    """The threshold has been subtracted from the scores."""
    ranked = np.nan_to_num(scores)  # an unread verdict leans neither way
    if positive is not None and beats_chance(ranked[codes == 0], ranked[codes == 1]):
        warn(f"The scores run backwards: {positive!r} has the lower ones. Negate them, or check positive=.")
    if method in ("CC", "AC") and (np.nanmax(scores) <= 0 or np.nanmin(scores) > 0):
        warn(
            f"Every labelled score lies on one side of the threshold, {threshold:g}, so flags say nothing. "
            "Leave threshold= out to have one chosen."
        )


def _score_unlike(labelled: Items, others: Items, chance: float) -> bool:
    """Items picked class by class have another mean. The hardest or easiest have another spread."""
    if labelled.size == 0 or others.size == 0:
        return False
    scores = columns(np.concatenate([labelled.scores, others.scores]))
    measures = np.vstack([scores, abs(scores - scores.mean(axis=1, keepdims=True))])
    ours, theirs = np.hsplit(measures, [labelled.size])
    # Held-out scores never match new ones perfectly, so the evidence stops growing at so many labels.
    draws = min(len(np.unique(labelled.clusters)), MOST_SCORES)
    variance = measures.var(axis=1) * (1 / draws + 1 / len(np.unique(others.clusters)))
    limit = ndtri(1 - chance / 2 / len(measures)) * np.sqrt(variance)
    return any(abs(ours.mean(axis=1) - theirs.mean(axis=1)) > limit + 1e-9)


def _contradict(own: Items, everyone: Items, chance: float) -> bool:
    """Do one group's labelled items score unlike others of the same class?"""
    codes = np.unique(own.codes)
    pairs = [(own.take(own.codes == code), everyone.take(everyone.codes == code)) for code in codes]
    return any(_score_unlike(ours, theirs, chance / len(codes)) for ours, theirs in pairs)


def warn_of(tally: Tally) -> None:
    shared = tally.shared
    everyone = shared.labelled.scored()
    needs_error_rates = tally.sampling in (None, "by class") or (tally.borrowing and shared.method != "PPI")
    if needs_error_rates and shared.unlearnt:
        warn(
            f"The scores find {first_few(shared.unlearnt)} no better than chance, so the interval may be "
            "very wide. Label more of the items that you count and, if they are a random sample, say so "
            "with sampling='random'."
        )
    if tally.lacks_its_groups:
        warn(NO_GROUPS)
    elif shared.method == "PPI":
        _warn_about(tally.borrowing, NO_LABELS)
    elif (
        tally.sampling
        and shared.uses_own_labels
        and not any(group.labelled.size for group in tally.groups.values())
    ):
        warn(NOT_USED)

    chance = 0.01 / len(tally.groups)  # shared out, so that many groups do not mean many false warnings
    assumes_one_look = shared.method not in ("auto", "PPI", *UNCORRECTED) and not shared.unlearnt
    not_random = []
    contradicted = []
    for name, group in tally.groups.items():
        labelled = group.labelled.scored()
        batch = group.batch.scored()
        if not group.borrows and batch.size and len(shared.names) == 1:
            warn_of_another_scale(batch.scores, everyone.scores)
        if not group.borrows and tally.sampling == "random" and _score_unlike(labelled, batch, chance):
            not_random.append(name)
        if assumes_one_look and _contradict(labelled, everyone, 3 * chance):
            contradicted.append(name)
    _warn_about(tally.poor_fit, POOR_FIT)
    _warn_about(not_random, NOT_RANDOM)
    _warn_about(contradicted, CONTRADICTED)
