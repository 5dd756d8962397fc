"""Try an attempt on random inputs, and reach a verdict."""

import warnings
from collections.abc import Callable
from copy import deepcopy
from typing import Any

from numpy.random import Generator, default_rng

from qlib.practice.checker.defining import EXERCISES, Exercise, takes
from qlib.practice.checker.errors import explain, is_unfinished
from qlib.practice.checker.keeping import her_code, keep
from qlib.practice.checker.mistakes import is_close, likely_mistakes
from qlib.practice.checker.running import Trial, Trials, is_untouched, run_trial
from qlib.practice.checker.values import brief, named, same
from qlib.practice.checker.verdict import Verdict, see_that_it_shows

TRIALS = 60
MORE_TRIALS = 240  # for an attempt that has passed those, since some mistakes seldom show
SEED = 0  # so that the same code always gets the same verdict
NOT_ATTEMPTED = "Replace the ... with your code, and check it again."
STOPPED = "Your function was still running. Does a loop in it never end? Change the code, and check it again."


def _draw_case(task: Exercise, rng: Generator) -> tuple[tuple, Any]:
    try:
        inputs = task.draw_inputs(rng)
        wanted = task.solution(*deepcopy(inputs))
    except Exception as error:
        name = task.solution.__name__
        raise ValueError(
            f"The exercise {name} is at fault, not the attempt: {error!r}. In its @exercise, inputs(rng) "
            f"must give a tuple of {', '.join(task.input_names)} on which the worked solution runs."
        ) from error
    if wanted is None:
        raise ValueError(f"The worked solution of {task.solution.__name__} needs a return line.")
    return inputs, wanted


def _run_trials(task: Exercise, attempt: Callable, rng: Generator, count: int) -> Trials:
    """They end at the first error."""
    trials = []
    for _ in range(count):
        trials.append(run_trial(attempt, *_draw_case(task, rng)))
        if trials[-1].error is not None:
            break
    return trials


def _has_a_gap(answer: Any) -> bool:
    parts = answer if isinstance(answer, tuple | list) else [answer]
    return any(part is ... for part in parts)


def _judge_trials(task: Exercise, attempt: Callable, trials: Trials) -> tuple[str, str, Trial]:
    """The status, the message, and the trial that it is about."""
    first = trials[0]
    last = trials[-1]
    if isinstance(last.error, KeyboardInterrupt):
        return "stopped", STOPPED, last
    if _has_a_gap(first.got) or (last.error is not None and is_unfinished(last.error)):
        return "not attempted", NOT_ATTEMPTED, last
    if last.error is not None:
        return "wrong", explain(last.error, attempt, named(task.input_names, last.inputs)), last
    if all(trial.got is None for trial in trials):
        if is_untouched(attempt):
            return "not attempted", NOT_ATTEMPTED, first
        if first.printed:
            return "wrong", "Your function prints, but gives nothing back. End it with a return line.", first
        return "wrong", "Your function gives nothing back. End it with a return line.", first
    misses = [trial for trial in trials if not same(trial.got, trial.wanted)]
    if not misses:
        return "right", f"It agrees with ours on {len(trials)} random inputs.", first
    miss = min(misses, key=is_close)  # a near miss makes a poor example, since it looks like rounding
    mistake = next(likely_mistakes(task, trials, miss), "")
    inputs = named(task.input_names, miss.inputs)
    example = f"With {inputs}, you return {brief(miss.got)}, and the answer is {brief(miss.wanted)}."
    return "wrong", f"{mistake} {example}".strip(), miss


def _judge(name: str, attempt: Callable, rng: Generator) -> Verdict:
    task = EXERCISES[name]
    if not callable(attempt):
        advice = f'Give check the function itself, with no brackets after it: `check("{name}", {name})`.'
        return Verdict("wrong", advice, task)
    if not takes(attempt, len(task.input_names)):
        advice = f"Your function's first line must be `def {name}({', '.join(task.input_names)}):`"
        return Verdict("wrong", advice, task)
    trials = _run_trials(task, attempt, rng, TRIALS)
    if all(same(trial.got, trial.wanted) for trial in trials):
        trials += _run_trials(task, attempt, rng, MORE_TRIALS)
    status, message, trial = _judge_trials(task, attempt, trials)
    if not trial.printed:
        return Verdict(status, message, task)
    printed = f"With {named(task.input_names, trial.inputs)}, your code printed:\n{trial.printed.rstrip()}"
    return Verdict(status, message, task, printed)


def check(name: str, attempt: Callable, rng: Generator | None = None) -> Verdict:
    """Judge `attempt` at the exercise `name`. Its errors go into the verdict, so that Run All carries on.

    There is no time limit: a loop that never ends is stopped with Jupyter's own ■ button.
    """
    if not isinstance(name, str):
        raise ValueError('The exercise\'s name comes first, in quotation marks: check("cdf", cdf).')
    if name not in EXERCISES:
        raise ValueError(f"Unknown exercise {name!r}. Choose from: {', '.join(EXERCISES)}.")
    with warnings.catch_warnings(action="ignore"):
        verdict = _judge(name, attempt, rng or default_rng(SEED))
    verdict = keep(name, her_code(attempt), verdict)
    see_that_it_shows(verdict)
    return verdict
