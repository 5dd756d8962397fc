"""Define an exercise: its worked solution, its random inputs, and any hints and known mistakes."""

import inspect
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.random import Generator


class Exercise(NamedTuple):
    solution: Callable
    inputs: Callable[[Generator], Any]
    hints: list[str]
    mistakes: dict[str, Callable]  # what to say, and a function that makes that mistake

    @property
    def input_names(self) -> list[str]:
        return list(inspect.signature(self.solution).parameters)

    def draw_inputs(self, rng: Generator) -> tuple:
        drawn = self.inputs(rng)
        return drawn if isinstance(drawn, tuple) else (drawn,)


EXERCISES: dict[str, Exercise] = {}


def takes(function: Callable, count: int) -> bool:
    """Whether `function` can be called with this many arguments."""
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions do not say
        return True
    return True


def exercise(
    inputs: Callable, hints: str | Sequence[str] = (), mistakes: Mapping[str, Callable] | None = None
) -> Callable:
    """Make the decorated function the worked solution of an exercise, for `check("its_name", attempt)`.

    `inputs(rng)` draws the arguments of one trial: a tuple, or a single value. `hints` unfold in turn.
    `mistakes` gives a message for each wrong function that you expect, beyond those that the checker knows.

        @exercise(lambda rng: (rng.integers(1, 50), rng.integers(1, 50)), hints="Divide by all the flags.")
        def precision(hits, false_alarms):
            return hits / (hits + false_alarms)
    """
    if not takes(inputs, 1):
        raise ValueError("An exercise needs random inputs, as in @exercise(lambda rng: (rng.random(), 3)).")
    hints = [hints] if isinstance(hints, str) else hints
    if not isinstance(hints, Sequence) or not all(isinstance(hint, str) for hint in hints):
        raise ValueError("Give hints as one string, or as a list of strings.")
    mistakes = {} if mistakes is None else mistakes
    if not isinstance(mistakes, Mapping) or not all(isinstance(message, str) for message in mistakes):
        raise ValueError('Give mistakes as {"what to say": a function that makes the mistake}.')

    def register(solution: Callable) -> Callable:
        if not inspect.isfunction(solution) or solution.__name__ == "<lambda>":
            raise ValueError("Put @exercise(lambda rng: ...) above a def, whose name becomes the exercise's.")
        task = Exercise(solution, inputs, list(hints), dict(mistakes))
        for message, mistake in task.mistakes.items():
            if not takes(mistake, len(task.input_names)):
                raise ValueError(
                    f"The mistake {message!r} needs a function of {', '.join(task.input_names)}."
                )
        EXERCISES[solution.__name__] = task
        return solution

    return register


def plain_source(function: Callable) -> str:
    """Its def without decorators or annotations, so that it runs when pasted. Empty if there is no source."""
    try:
        source = textwrap.dedent(inspect.getsource(function))
    except OSError:
        return ""
    found = re.search(rf"^def {function.__name__}\(.*?\)( *->[^:]+)?:(?P<body>.*)", source, re.M | re.S)
    parameters = [
        one.replace(annotation=one.empty) for one in inspect.signature(function).parameters.values()
    ]
    return f"def {function.__name__}{inspect.Signature(parameters)}:{found['body'].rstrip()}" if found else ""


def worked_solution(solution: Callable) -> str:
    """Its source, after that of any helper that it calls from the same file or notebook."""
    called = [solution.__globals__.get(name) for name in solution.__code__.co_names]
    helpers: list[Callable] = [
        function
        for function in called
        if inspect.isfunction(function)
        and function.__module__ == solution.__module__
        and function.__name__ != solution.__name__
    ]
    sources = [plain_source(function) for function in [*helpers, solution]]
    return "\n\n".join(sources).strip()
