"""Try a learner's function on random inputs, and name the likely mistake.

`judging` runs the steps: `running` calls her function, `errors` explains what it raised, `mistakes` explains
a wrong answer (with `kinds`), `verdict` shows the result, and `keeping` stores her code.
All of it imports NumPy alone, so that `in_page` can run it in a browser.
"""

from qlib.practice.checker.defining import EXERCISES, Exercise, exercise
from qlib.practice.checker.judging import check
from qlib.practice.checker.verdict import Verdict

__all__ = ["EXERCISES", "Exercise", "Verdict", "check", "exercise"]
