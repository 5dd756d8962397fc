"""What every calibrator checks, when it is fitted and when it is used."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import wraps
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from qlib._checks.arrays import Array, as_labels, as_plain_array, as_scores, beats_chance, warn
from qlib._checks.outliers import pulled_in
from qlib._checks.scores import widest_gap

ENOUGH_TO_TELL = 20  # fewer new scores could all fall between 0 and 1, or outside, by chance

NO_INFORMATION = "The scores carry no information: the classes score alike, so every item gets the base rate."
BACKWARDS = (
    "The scores run backwards: positives score lower than negatives. Check that the labels are not swapped, "
    "and that these are the positive class's scores. If both are right, the classifier has learnt nothing."
)
PROBABILITIES = (
    "These scores all lie between 0 and 1, like probabilities, but this calibrator wants log-odds. "
    "Pass the classifier's log-odds or decision function, or else use `isotonic`."
)
WILD = (
    "The score at position {}, {:.3g}, is far from all the rest, and would flatten the curve. "
    "It was fitted as {:.3g}. If it stands for a failure, remove it."
)
OTHER_SCALE = "This calibrator was fitted on {}, but these look like {}. Pass the kind that it was fitted on."


def _kind_of(scores: Array) -> str | None:
    """Two values, such as 0/1 verdicts, are no probabilities: any curve can pass through two points."""
    from_0_to_1 = (scores >= 0) & (scores <= 1)
    if from_0_to_1.all() and len(np.unique(scores)) > 2:
        return "probabilities"
    return "log-odds or other scores" if from_0_to_1.mean() < 0.5 else None


@dataclass(frozen=True)
class Curve:
    """A fitted calibrator. Call it on scores, to get their probabilities."""

    fitted_on: str | None = field(default=None, kw_only=True, repr=False, compare=False)

    def probability(self, x: Array) -> Array:
        raise NotImplementedError

    def __call__(self, scores: ArrayLike) -> Array:
        x = as_scores(scores)
        if self.fitted_on and len(x) >= ENOUGH_TO_TELL:
            kind = _kind_of(x)
            if kind and kind != self.fitted_on:
                warn(OTHER_SCALE.format(self.fitted_on, kind))
        return self.probability(x)


Fitted = TypeVar("Fitted", bound=Curve)


def checked(fit: Callable[..., Fitted], wants_log_odds: bool = True) -> Callable[..., Fitted]:
    """Hand a calibrator clean arrays, and warn of scores that it would fit badly."""

    @wraps(fit)
    def check_and_fit(scores: ArrayLike, labels: ArrayLike) -> Fitted:
        x = as_scores(scores)
        y = as_labels(labels, len(x), both=True)
        usual = pulled_in(x, y) if wants_log_odds else x
        for position in np.flatnonzero(usual != x)[:1]:
            warn(WILD.format(position, x[position], usual[position]))
        positives = np.sort(x[y])
        negatives = np.sort(x[~y])
        may_be_backwards = np.median(positives) <= np.median(negatives)  # others are spared the slower test
        if widest_gap(positives, negatives) == 0:
            warn(NO_INFORMATION)
        elif may_be_backwards and (positives.max() < negatives.min() or beats_chance(negatives, positives)):
            warn(BACKWARDS)
        kind = _kind_of(x)
        if wants_log_odds and kind == "probabilities":
            warn(PROBABILITIES)
        return replace(fit(usual, y), fitted_on=kind)

    return check_and_fit


def as_logits(values: ArrayLike) -> Array:
    logits = np.asarray(values)
    if logits.ndim != 2 or logits.shape[1] < 2:
        raise ValueError(
            f"logits needs a row for each item and a column for each class, but has shape {logits.shape}. "
            "For one column of log-odds, use `sigmoid`."
        )
    logits = np.column_stack([as_scores(column, "logits") for column in logits.T])
    # They may have been rounded, or written as percentages.
    for whole in (1, 100):
        if logits.min() >= 0 and np.mean(np.isclose(logits.sum(axis=1), whole, rtol=0.11)) > 0.9:
            raise ValueError(
                f"Each row adds up to {whole}, like probabilities. Pass the logits, or np.log of these."
            )
    return logits


def check_no_wild_row(logits: Array, labels: Array) -> None:
    """One enormous mistake would decide the temperature by itself."""
    mistakes = logits.max(axis=1) - logits[np.arange(len(labels)), labels]
    usual_range = np.quantile(np.ptp(logits, axis=1), 0.9, method="lower")
    if 0 < 30 * usual_range < mistakes.max():
        raise ValueError(
            f"The logits in row {mistakes.argmax()} are far from all the rest: mend or remove it."
        )


def as_columns(values: ArrayLike, shape: tuple[int, ...]) -> Array:
    labels, (items, classes) = as_plain_array(values), shape
    if labels.shape != (items,):
        raise ValueError(f"Expected {items} labels, one for each row of logits, not shape {labels.shape}.")
    strays = [label for label in labels.tolist() if label not in range(classes)]
    if strays:
        raise ValueError(f"Labels are column numbers, from 0 to {classes - 1}, but one is {strays[0]!r}.")
    return labels.astype(int)
