"""Call a learner's function once, keeping what it prints."""

import builtins
import dis
import inspect
import io
from collections.abc import Callable
from contextlib import redirect_stdout
from copy import deepcopy
from typing import Any, NamedTuple, NoReturn

MOST_PRINTED = 1500  # characters


class Trial(NamedTuple):
    inputs: tuple
    wanted: Any
    got: Any
    printed: str
    error: BaseException | None


class FirstWords(io.StringIO):
    def write(self, text: str) -> int:
        room = MOST_PRINTED - self.tell()
        if room > 0:
            super().write(text if len(text) < room else text[:room] + "…")
        return len(text)


def _refuse_input(*_: object) -> NoReturn:
    """`input` would wait for an answer at every one of the trials."""
    raise RuntimeError("check cannot type an answer. Use the function's own inputs in place of input().")


def run_trial(attempt: Callable, inputs: tuple, wanted: Any) -> Trial:
    printed = FirstWords()
    her_inputs = deepcopy(inputs)
    real_input = builtins.input
    builtins.input = _refuse_input
    try:
        with redirect_stdout(printed):
            got = attempt(*her_inputs)
    except (Exception, SystemExit, KeyboardInterrupt) as error:
        return Trial(inputs, wanted, None, printed.getvalue(), error)
    finally:
        builtins.input = real_input
    return Trial(inputs, wanted, got, printed.getvalue(), None)


def is_untouched(attempt: Callable) -> bool:
    """Of a function that returned None: whether its body uses no name, not even of its own inputs."""
    uses_a_name = {*dis.haslocal, *dis.hasname, *dis.hasfree}
    steps = dis.get_instructions(attempt) if inspect.isfunction(attempt) else None
    return steps is not None and uses_a_name.isdisjoint(step.opcode for step in steps)
