"""The predictions and exercises of lesson 09: Error bars."""

import numpy as np
from numpy.random import Generator

from qlib.exercises import exercise, prediction
from qlib.exercises.inputs import Array, adjust, some_count

prediction(
    "more-data",
    ask=(
        "With 20 labelled positives and a batch of 200, your error bar is 38 points wide. Unlabelled "
        "documents are free, so you take 16 times as many. About how wide is it now?"
    ),
    choices={
        "2 points": "Even in a plain survey, 16 times the people only cut the bar to a quarter.",
        "About 10 points": (
            "Only the batch's own noise falls to a quarter. What the 20 positives left unknown stays unknown."
        ),
        "Over 30 points": "The batch's noise fades, and the noise from the 20 labelled positives remains.",
    },
    right=3,
)


def _survey(rng: Generator) -> tuple:
    """Resamples of 3,000 townspeople, 100 known cases and 400 known non-cases."""
    flagged = rng.binomial(3000, rng.uniform(0.02, 0.04), 200) / 3000
    tpr = rng.binomial(100, 0.85, 200) / 100
    fpr = rng.binomial(400, 0.015, 200) / 400
    return flagged, tpr, fpr


def _middle(estimates: Array, share: float = 0.95) -> Array:
    return np.quantile(estimates.clip(0, 1), [(1 - share) / 2, (1 + share) / 2])


@exercise(
    _survey,
    [
        "Adjusted Count works on whole arrays at once, and gives an estimate for each resample.",
        "Clip the estimates with np.clip, and then use np.quantile.",
    ],
    {
        "That is the range of the raw count: correct each resample first.": lambda s, t, f: _middle(s),
        "The rates vary too: use each resample's.": lambda s, t, f: survey_interval(s, t.mean(), f.mean()),
        "Keep the negative estimates: they count, as 0.": lambda s, t, f: _middle(adjust(s, t, f)[s >= f]),
        "That is the middle 90%. Cut 2.5% off each end.": lambda s, t, f: _middle(adjust(s, t, f), 0.9),
        "Those are the extremes. Cut 2.5% off each end.": lambda s, t, f: _middle(adjust(s, t, f), 1),
    },
)
def survey_interval(flagged: Array, tpr: Array, fpr: Array) -> Array:
    estimates = np.clip((flagged - fpr) / (tpr - fpr), 0, 1)
    return np.quantile(estimates, [0.025, 0.975])


def _widths(rng: Generator) -> tuple:
    return some_count(rng, 4, 20), some_count(rng, 4, 20), int(rng.choice([4, 9, 25, 100]))


@exercise(
    _widths,
    [
        "Only the batch's part shrinks. It is divided by the square root of `times`.",
        "Square both parts, add them, and take the square root.",
    ],
    {
        "More documents do nothing for the labels' part.": lambda b, n, t: np.hypot(b, n) / np.sqrt(t),
        "The batch's part shrinks by the square root of `times`.": lambda b, n, t: np.hypot(b / t, n),
        "Independent errors add as squares.": lambda b, n, t: b / np.sqrt(t) + n,
    },
)
def width_with_more(from_batch: float, from_labels: float, times: float) -> float:
    return np.sqrt(from_batch**2 / times + from_labels**2)
