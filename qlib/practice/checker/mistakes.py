"""Name the mistake behind wrong answers. A mistake is named only if it accounts for every trial."""

from collections.abc import Callable, Iterator
from copy import deepcopy
from functools import partial
from typing import Any

import numpy as np

from qlib.practice.checker.defining import Exercise
from qlib.practice.checker.kinds import wrong_kind
from qlib.practice.checker.running import Trial, Trials
from qlib.practice.checker.values import as_numbers, same

PERCENTAGE = "Your answer is 100 times too large. Return a fraction, not a percentage."
ROUNDED = "Your answer is rounded. Return the number as it is."
WRONG_LOG = "That is a logarithm to another base: np.log is the natural one, and np.log2 gives bits."

# What to say, and what the mistake does to a right answer.
SLIPS: list[tuple[str, Callable]] = [
    (PERCENTAGE, lambda right: right * 100),
    ("Your answer is 100 times too small. Is there a / 100 too many?", lambda right: right / 100),
    ("The sign is reversed. Is a subtraction the wrong way round?", np.negative),
    ("You return 1 minus the answer. Is a sign or a comparison reversed?", lambda right: 1 - right),
    ("You return 1 divided by the answer. Is a fraction upside down?", np.reciprocal),
    ("Those are the odds. A probability is odds / (1 + odds).", lambda right: right / (1 - right)),
    ("Those are the odds against. A probability is then 1 / (1 + odds).", lambda right: (1 - right) / right),
    ("Those are log-odds. A probability is 1 / (1 + np.exp(-x)).", lambda right: np.log(right / (1 - right))),
    ("The sign matters here, and yours is lost. Leave out the abs.", np.abs),
    ("You have the right values, in the opposite order.", np.flip),
    (WRONG_LOG, lambda right: right * np.log(2)),
    (WRONG_LOG, lambda right: right / np.log(2)),
    (WRONG_LOG, lambda right: right / np.log(10)),
    (WRONG_LOG, lambda right: right * np.log10(2)),
    ("A square root is missing.", np.square),
    ("Your answer has lost its decimals, as happens with // or int.", np.floor),
    *[(ROUNDED, partial(np.round, decimals=decimals)) for decimals in range(4)],
    *[(PERCENTAGE, lambda right, places=places: np.round(100 * right, places)) for places in range(3)],
    ("You clip the answer to 0 to 1, but only a share has those limits.", lambda right: np.clip(right, 0, 1)),
]


def _always(trials: Trials, test: Callable[[Trial], Any]) -> bool:
    try:
        return all(test(trial) for trial in trials)
    except Exception:  # a mistake that cannot be made on these inputs is not hers
        return False


def is_close(trial: Trial) -> bool:
    return _always([trial], lambda one: np.allclose(one.got, one.wanted, rtol=0.05, atol=0.01))


def _acts_like(wrong: Callable, trial: Trial) -> bool:
    return same(trial.got, wrong(*deepcopy(trial.inputs)))


def _slips(trials: Trials) -> Iterator[str]:
    def follows(slip: Callable, trial: Trial) -> bool:
        return same(trial.got, slip(np.asarray(trial.wanted, float)))

    def is_total(trial: Trial) -> bool:
        lengths = [len(value) for value in trial.inputs if isinstance(value, np.ndarray | list)]
        hers = np.atleast_1d(trial.got)
        parts = zip(hers, np.atleast_1d(trial.wanted), strict=True)
        return all(any(same(got, wanted * length) for length in lengths) for got, wanted in parts)

    for message, slip in SLIPS:
        if _always(trials, partial(follows, slip)):
            yield message
    if _always(trials, is_total):
        yield "That is a count or a total. Divide by the number of items, or use np.mean."


def _not_finite(miss: Trial) -> Iterator[str]:
    hers = as_numbers(miss.got)
    if hers is not None and not np.isfinite(hers).all():
        yield (
            "nan and inf come of dividing by 0, of the log of 0 or less, of exp of a very large number, "
            "or of the mean of no items."
        )


def _clues(trials: Trials, miss: Trial) -> Iterator[str]:
    """What can still be said when the mistake itself is unknown: facts, and no guess at their cause."""

    def lies_in_0_to_1(value: Any) -> bool:
        return same(np.clip(value, 0, 1), value)

    def part_is_right(place: int, trial: Trial) -> bool:
        return same(trial.got[place], trial.wanted[place])

    yield from _not_finite(miss)
    if isinstance(miss.wanted, tuple):
        places = range(len(miss.wanted))
        wrong = [str(place + 1) for place in places if not _always(trials, partial(part_is_right, place))]
        if 0 < len(wrong) < len(places):
            yield f"Of your {len(places)} values, all are right but number {' and '.join(wrong)}."
    if all(map(is_close, trials)):
        yield "You are close every time, but not exact."
    hers = as_numbers(miss.got)
    is_a_share = _always(trials, lambda trial: lies_in_0_to_1(trial.wanted))
    if is_a_share and hers is not None and not lies_in_0_to_1(hers):
        yield "The answer lies between 0 and 1, and yours does not."


def likely_mistakes(task: Exercise, trials: Trials, miss: Trial) -> Iterator[str]:
    """What fits her answers, the most particular first."""
    if _always(trials, lambda trial: same(trial.got, trials[0].got)):
        # Many mistakes end in the same constant, so none can be singled out.
        yield from wrong_kind(miss)
        yield from _not_finite(miss)
        yield "Your function gives the same answer whatever its inputs are."
    for message, mistake in task.mistakes.items():
        if _always(trials, partial(_acts_like, mistake)):
            yield message
    yield from wrong_kind(miss)
    if _always(trials, lambda trial: same(np.clip(trial.got, 0, 1), trial.wanted)):
        yield "Your answer can go below 0 or above 1. Clip it at both ends: np.clip(x, 0, 1)."
    yield from _slips(trials)
    yield from _clues(trials, miss)
