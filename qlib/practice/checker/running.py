"""Call a learner's function once, keeping what it prints."""

import builtins
import dis
import inspect
import io
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from copy import deepcopy
from typing import Any, NamedTuple, NoReturn

import numpy as np

MOST_PRINTED = 1500  # characters


class Trial(NamedTuple):
    inputs: tuple
    wanted: Any
    got: Any
    printed: str
    error: BaseException | None


Trials = list[Trial]


class _FirstWords(io.StringIO):
    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "…")
        return len(text)


def _refuse_input(*_: object) -> NoReturn:
    """`input` would wait for an answer at every one of the trials."""
    raise RuntimeError("check cannot type an answer. Use the function's own inputs in place of input().")


@contextmanager
def captured() -> Iterator[io.StringIO]:
    """For running her code: it cannot wait for input, and the start of what it prints is kept."""
    real_input = builtins.input
    real_numpy = vars(np).copy()  # a slip such as `np.mean = ...` would break the worked solution too
    builtins.input = _refuse_input
    try:
        with redirect_stdout(_FirstWords()) as printed:
            yield printed
    finally:
        builtins.input = real_input
        vars(np).update(real_numpy)


def run_trial(attempt: Callable, inputs: tuple, wanted: Any) -> Trial:
    her_inputs = deepcopy(inputs)
    with captured() as printed:
        try:
            got = attempt(*her_inputs)
        except (Exception, SystemExit, KeyboardInterrupt) as error:
            return Trial(inputs, wanted, None, printed.getvalue(), error)
    return Trial(inputs, wanted, got, printed.getvalue(), None)


def is_untouched(attempt: Callable) -> bool:
    """Of a function that returned None: whether its body uses no name, not even of its own inputs."""
    uses_a_name = {*dis.haslocal, *dis.hasname, *dis.hasfree}
    steps = dis.get_instructions(attempt) if inspect.isfunction(attempt) else None
    return steps is not None and uses_a_name.isdisjoint(step.opcode for step in steps)
