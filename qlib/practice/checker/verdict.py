"""What the checker found, and how a notebook shows it."""

import re
from collections.abc import Mapping
from html import escape
from typing import Any, NamedTuple

from qlib.practice.checker.defining import Exercise, worked_solution
from qlib.practice.progress import notebook_shell

LOOKS = {
    "not attempted": ("Not attempted.", "#888"),
    "wrong": ("Not yet.", "#d97a00"),
    "stopped": ("Stopped.", "#d97a00"),
    "right": ("Right.", "#2e9e4f"),
}


def _prose(text: str) -> str:
    return re.sub(r"`([^`]+)`", r"<code>\1</code>", escape(text))


def _folded(title: str, content: str) -> str:
    return f"<details><summary>{title}</summary>{content}</details>"


def _folded_code(title: str, code: str) -> str:
    return _folded(title, f"<pre>{escape(code)}</pre>") if code else ""


class Verdict(NamedTuple):
    status: str  # one of LOOKS
    message: str
    exercise: Exercise
    printed: str = ""  # by her function, in the trial that the message is about
    note: str = ""
    kept: Mapping[str, str] = {}  # other code of hers for this exercise, and what to call each piece

    def __repr__(self) -> str:
        return "\n".join(filter(None, [f"{self.status}: {self.message}", self.printed, self.note]))

    def _help(self) -> str:
        """Each hint holds the next, and the last holds the worked solution."""
        inside = _folded_code("Worked solution", worked_solution(self.exercise.solution))
        if self.status == "right":
            return inside
        for number, hint in reversed(list(enumerate(self.exercise.hints, 1))):
            inside = _folded(f"Hint {number}", f"<p>{_prose(hint)}</p>{inside}")
        return inside

    def _repr_html_(self) -> str:
        _unshown[:] = [verdict for verdict in _unshown if verdict is not self]
        title, colour = LOOKS[self.status]
        parts = [f"<p><b>{title}</b> {_prose(self.message)}</p>"]
        if self.printed:
            parts.append(f"<pre>{escape(self.printed)}</pre>")
        parts += [_folded_code(title, code) for code, title in self.kept.items()]
        parts.append(self._help())
        if self.note:
            parts.append(f"<p><small>{escape(self.note)}</small></p>")
        return f'<div style="border-left: 4px solid {colour}; padding-left: 0.8em">{"".join(parts)}</div>'


_unshown: list[Verdict] = []


def _show_the_rest(_result: Any) -> None:
    from IPython.display import display

    for verdict in list(_unshown):
        display(verdict)
    _unshown.clear()


def see_that_it_shows(verdict: Verdict) -> None:
    """A notebook shows only the value of a cell's last line, and she may have added lines below `check`."""
    if shell := notebook_shell():
        _unshown.append(verdict)
        shell.events.register("post_run_cell", _show_the_rest)  # IPython registers a function only once
