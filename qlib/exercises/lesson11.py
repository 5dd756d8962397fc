"""The predictions and exercises of lesson 11: When more than the mix changes."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, adjust, some_count, some_number

prediction(
    "older-town",
    ask=(
        "A model gives each person's risk of an illness from age alone, and is well calibrated in your town. "
        "A seaside town has far more old people, who are as healthy as yours, age for age. So more of that "
        "town is ill. Which counts its ill people better?"
    ),
    choices={
        "EM, which corrects for the new prevalence": (
            "EM expects healthy people to have the same ages as at home. Here they are older too, so it "
            "counts many of them as ill."
        ),
        "PCC, the plain mean of the probabilities": (
            "A person of 80 has the same risk in either town. The probabilities need no repair, and their "
            "mean rises by itself."
        ),
        "They do equally well": "They assume different things, and only one assumption holds here.",
    },
    right=2,
)

prediction(
    "by-product",
    ask=(
        "We train one classifier on 1,000 random sentences about all 14 products. About 36% of them are "
        "complaints, but for Norton antivirus the truth is 71%. What will Median Sweep say for Norton?"
    ),
    choices={
        "About 50%": "That would be a timid count, pulled toward the training share. This one errs upward.",
        "About 70%": "It would, if Norton's praise and complaints looked like the rest. Let us see.",
        "Over 90%": "The correction overshoots badly. The next two panels look into it.",
    },
    right=3,
)


def _a_trial(rng: Generator) -> tuple:
    tp, tn = rng.integers(60, 95, 2).tolist()
    # Unequal errors keep TPR apart from precision, so that confusing them shows.
    fp = some_count(rng, 25, 40)
    fn = some_count(rng, 5, 15)
    return some_number(rng, 0.45, 0.75), tp, fp, fn, tn


def _forgetting_the_unflagged(flagged: float, tp: int, fp: int, fn: int, tn: int) -> tuple:
    label_shift, _ = two_answers(flagged, tp, fp, fn, tn)
    return label_shift, flagged * tp / (tp + fp)


def _rates_among_the_flagged(flagged: float, tp: int, fp: int, fn: int, tn: int) -> tuple:
    _, covariate_shift = two_answers(flagged, tp, fp, fn, tn)
    return adjust(flagged, tp / (tp + fp), fn / (fn + tn)), covariate_shift


def _rates_in_both(flagged: float, tp: int, fp: int, fn: int, tn: int) -> tuple:
    label_shift, _ = two_answers(flagged, tp, fp, fn, tn)
    return label_shift, flagged * tp / (tp + fn) + (1 - flagged) * fp / (fp + tn)


@exercise(
    _a_trial,
    [
        "Under label shift the rates stay: TPR = tp / (tp + fn) and FPR = fp / (fp + tn). Then use AC.",
        "Under covariate shift, tp / (tp + fp) of the flagged are ill, and fn / (fn + tn) of the others.",
    ],
    {
        "Some of the people who test negative are ill too.": _forgetting_the_unflagged,
        "Your second answer is right. TPR is a share of the ill, tp + fn, and FPR of the healthy, fp + tn.": (
            _rates_among_the_flagged
        ),
        "Your first answer is right. The second needs the share of the flagged who are ill, and not TPR.": (
            _rates_in_both
        ),
    },
)
def two_answers(flagged: float, tp: int, fp: int, fn: int, tn: int) -> tuple[float, float]:
    tpr = tp / (tp + fn)
    fpr = fp / (fp + tn)
    label_shift = (flagged - fpr) / (tpr - fpr)
    ill_if_flagged = tp / (tp + fp)
    ill_if_not = fn / (fn + tn)
    covariate_shift = flagged * ill_if_flagged + (1 - flagged) * ill_if_not
    return label_shift, covariate_shift


def _a_survey(rng: Generator) -> tuple:
    mapped = (rng.random(20) < 0.5).astype(int)
    visited = rng.choice(20, 8, replace=False)
    is_map_wrong = rng.random(8) < 0.35
    return mapped, visited, mapped[visited] ^ is_map_wrong


@exercise(
    _a_survey,
    [
        "mapped[visited] is what the map says about the squares that were visited.",
        "The map overcounts by mapped[visited].mean() - found.mean(). Take that from the whole map's share.",
    ],
    {
        "That is the map alone. Correct it by its error on the visited squares.": lambda m, v, f: m.mean(),
        "That is the visits alone, which wastes the map.": lambda m, v, f: f.mean(),
        "Take the overcount away: you have added it.": lambda m, v, f: m.mean() + m[v].mean() - f.mean(),
        "The map's misses cancel some of its false positives.": lambda m, v, f: m.mean() - np.mean(m[v] != f),
        "Divide the overcount by the number visited.": lambda m, v, f: m.mean() - (m[v].sum() - f.sum()),
    },
)
def forest_share(mapped: Array, visited: Array, found: Array) -> float:
    overcount = mapped[visited].mean() - found.mean()
    return mapped.mean() - overcount
