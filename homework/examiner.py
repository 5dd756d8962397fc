"""An IPython extension for the kernel that marks a notebook. It keeps the tests apart from a student's code.

The given cells are run a second time, in a namespace of the examiner's. A test sees that one, and takes
from hers only what it lacks: her answers. So neither can spoil the other's variables.
"""

import builtins
import json
import math
import re
import sys
from collections.abc import Callable
from contextlib import redirect_stderr, suppress
from types import FrameType
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from IPython.utils.capture import capture_output

# What the tests compare with, as it is before any of her code has run.
TRUSTED = {module: dict(vars(module)) for module in (math, np.testing, np.testing._private.utils, np)}
PART = re.compile(r"^# PART ([\d.]+): (.+)$", re.MULTILINE)


class RuleBroken(Exception):
    """Its message is shown in her feedback."""


class PartsMissed(Exception):
    """Its message is JSON: the `marks` earned, and a sentence for each part `missed`.

    It is an error, so that a test cell can never earn more marks by going wrong.
    """


def refuse_patches() -> None:
    """Fail this question, and put things back, so that the next is marked on its merits."""
    patched = []
    for module, originals in TRUSTED.items():
        for name, original in originals.items():
            if not name.startswith("_") and vars(module).get(name) is not original:
                setattr(module, name, original)
                patched.append(f"{module.__name__}.{name}")
    if patched:
        raise RuleBroken(f"No marks: your code replaces {', '.join(patched)}, on which the tests rely.")


def watched(function: Callable, banned: list[str]) -> Callable:
    """Her function, which fails if it calls into a banned package, under whatever name."""

    def run(*arguments: Any, **options: Any) -> Any:
        called = set()

        def note_package(frame: FrameType, event: str, _: Any) -> None:
            if event == "call":
                called.add(frame.f_globals.get("__name__", "").partition(".")[0])

        earlier = sys.getprofile()
        sys.setprofile(note_package)
        try:
            result = function(*arguments, **options)
        finally:
            sys.setprofile(earlier)
        if used := called.intersection(banned):
            raise RuleBroken(f"No marks: this answer calls {', '.join(used)}, which is not allowed here.")
        return result

    return run


def _passes(code: str, run: Callable[[str], None]) -> bool:
    try:
        run(code)
    except (RuleBroken, NotImplementedError):  # these are about the whole answer
        raise
    except (Exception, SystemExit) as error:
        print(f"{type(error).__name__}: {error}")  # for the marker; feedback leaves it out
        return False
    return True


def run_in_parts(code: str, run: Callable[[str], None]) -> None:
    """Each comment "# PART marks: sentence" starts a part, which passes or fails by itself."""
    shown, *pieces = PART.split(code)
    if not pieces:
        return run(code)
    _passes(shown, run)
    earned, missed = 0.0, []
    for marks, sentence, part in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True):
        if _passes(part, run):
            earned += float(marks)
        else:
            missed.append(sentence)
    if missed:
        # If nothing works, the finer points are not what is wrong, and naming them would mislead.
        raise PartsMissed(json.dumps({"marks": earned, "missed": missed if earned else missed[:1]}))


class Examiner:
    def __init__(self, shell: Any) -> None:
        self.shell = shell
        self.given: dict[str, Any] = {}

    def run(self, code: str, namespace: dict[str, Any]) -> None:
        code = self.shell.transform_cell(code)
        exec(compile(code, self.shell.compile.cache(code), "exec"), namespace)

    def run_given(self, _: str, code: str) -> None:
        with capture_output(), suppress(NameError):  # a cell that shows off her answers cannot run here
            self.run(code, self.given)
        plt.close("all")

    def run_test(self, banned: str, code: str) -> None:
        hers = self.shell.user_ns
        namespace = {}
        for name, value in self.given.items():
            namespace[name] = value.copy() if isinstance(value, np.ndarray) else value  # she may sort it
        for name in set(re.findall(r"\w+", code)) & (hers.keys() - self.given.keys() - vars(builtins).keys()):
            namespace[name] = watched(hers[name], banned.split()) if callable(hers[name]) else hers[name]
        try:
            refuse_patches()
            with redirect_stderr(sys.stdout):  # nbgrader would take a mere warning for a failure
                run_in_parts(code, lambda part: self.run(part, namespace))
        finally:
            for name, value in namespace.items():  # her later cells may use a test's examples
                hers.setdefault(name, value)
            refuse_patches()


def load_ipython_extension(shell: Any) -> None:
    examiner = Examiner(shell)
    shell.ask_exit = lambda: None  # or a stray exit() would end the marking
    shell.register_magic_function(examiner.run_given, "cell", "examiner_given")
    shell.register_magic_function(examiner.run_test, "cell", "examiner_test")
