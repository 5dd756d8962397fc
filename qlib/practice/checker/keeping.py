"""Keep the code that she checks with her progress, and offer it back when her notebook has lost it."""

import linecache
import re
from collections.abc import Callable

from qlib.practice.checker.verdict import Verdict
from qlib.practice.progress import Record, learner

CHECK_LINE = re.compile(r"^check\(.*\)[ \t]*$", re.MULTILINE)
# The sections of her progress that take her code, after each verdict.
KEPT_IN = {
    "not attempted": [],
    "wrong": ["attempts"],
    "right": ["attempts", "solutions"],
    "stopped": ["attempts"],
}


def without_check(cell: str) -> str:
    return CHECK_LINE.sub("", cell).strip()


def her_code(attempt: Callable) -> str:
    """The cell that defines it, with any helpers there. Empty if it comes from a library."""
    if getattr(attempt, "__module__", "") != "__main__" or not hasattr(attempt, "__code__"):
        return ""
    return without_check("".join(linecache.getlines(attempt.__code__.co_filename)))


def kept_code(record: Record, name: str) -> dict[str, str]:
    """Each piece of code, with what to call it."""
    kept = {record["attempts"].get(name): "Your last checked code"}
    kept[record["solutions"].get(name)] = "Your code that passed"
    return {code: title for code, title in kept.items() if isinstance(code, str)}


def keep(name: str, code: str, verdict: Verdict) -> Verdict:
    """A blank exercise replaces nothing, and a wrong answer does not replace one that passed."""
    progress = learner()
    if verdict.status == "right":
        progress.put("exercises", name, "solved")
    for section in KEPT_IN[verdict.status] if code else []:
        progress.put(section, name, code)
    kept = kept_code(progress.read(), name)
    kept.pop(code, None)
    return verdict._replace(kept=kept, note=progress.note)
