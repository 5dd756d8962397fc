"""Run an exercise's cell as a notebook would, but in a page of the site. Its worker.js calls this."""

import json
import linecache
import traceback

from qlib.practice.checker import EXERCISES, Verdict, check
from qlib.practice.checker.running import captured
from qlib.practice.progress import learner

IMPORTS = "import numpy as np\nfrom qlib.exercises import check, exercise, prediction"
NEEDS_NOTEBOOK = '<p>This exercise uses more than NumPy, so it needs <a href="#run">the notebook</a>.</p>'


def _run(code: str, title: str, names: dict) -> None:
    """The checker finds the code by its title, to quote a line or to keep it."""
    linecache.cache[title] = len(code), None, code.splitlines(keepends=True), title
    exec(compile(code, title, "exec"), names)


def _verdict(name: str, function: str, code: str, definition: str) -> Verdict:
    names: dict = {"__name__": "__main__"}
    _run(f"{IMPORTS}\n{definition}", "the exercise", names)
    names.pop(function, None)  # the worked solution, if the exercise is a lecturer's own
    with captured() as printed:
        try:
            _run(code, "your code", names)
        except BaseException as error:
            her_frames = 0 if isinstance(error, SyntaxError) else -1  # a syntax error quotes its own line
            report = "".join(traceback.format_exception(error, limit=her_frames))
            return Verdict("wrong", "Your code did not run.", EXERCISES[name], printed.getvalue() + report)
    if function not in names:
        return Verdict("wrong", f"Your function must be called `{function}`.", EXERCISES[name])
    verdict = check(name, names[function])
    return verdict._replace(printed=printed.getvalue() + verdict.printed)


def check_in_page(request: str) -> str:
    """JSON in and out. `kept` has this exercise's entry in each section of her progress, before and after."""
    asked = json.loads(request)
    kept = asked.pop("kept")
    for section, entry in kept.items():
        learner().put(section, asked["name"], entry)
    try:
        html = _verdict(**asked)._repr_html_()
    except Exception:  # her own errors are in the verdict, so this is one of the exercise's definition
        html = NEEDS_NOTEBOOK
    kept = {section: learner().get(section, asked["name"]) for section in kept}
    return json.dumps({"html": html, "kept": kept})
