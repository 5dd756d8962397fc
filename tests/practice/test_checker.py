"""What the checker says to a beginner's attempts, on exercises defined as a lecturer would define them."""

import math
import sys
from html import unescape

import numpy as np
import pytest

from qlib.exercises import check, exercise, predict, prediction
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS


@pytest.fixture(autouse=True)
def own_exercises():
    before = dict(EXERCISES), dict(QUESTIONS)

    @exercise(lambda rng: (round(rng.random(), 2), rng.uniform(0.55, 0.9), rng.uniform(0.1, 0.35)))
    def undo(flagged, tpr, fpr):
        # Take away the floor.
        return np.clip((flagged - fpr) / (tpr - fpr), 0, 1)

    @exercise(lambda rng: rng.normal(size=7), hints="Compare with `0`.")
    def share(
        scores: np.ndarray,
    ) -> float:
        return np.mean(scores > 0)

    @exercise(lambda rng: rng.uniform(0.05, 0.95, 4))
    def logit(q):
        return np.log(q / (1 - q))

    @exercise(lambda rng: (rng.integers(1, 50), rng.integers(1, 50)))
    def both(a, b):
        return a / (a + b), a * b

    @exercise(lambda rng: rng.normal())
    def side(x):
        return "high" if x > 0 else "low"

    yield
    for table, old in zip((EXERCISES, QUESTIONS), before, strict=True):
        table.clear()
        table.update(old)


def judged(name, attempt):
    return check(name, attempt, np.random.default_rng(0))


def right(s, t, f):
    return min(max((s - f) / (t - f), 0), 1)


@pytest.mark.parametrize(
    ("name", "attempt", "says"),
    [
        ("undo", lambda *x: 100 * right(*x), "not a percentage"),
        ("undo", lambda *x: round(100 * right(*x), 1), "not a percentage"),
        ("undo", lambda s, t, f: max((s - f) / (t - f), 0), "or above 1"),
        ("undo", lambda s, t, f: min((s - f) / (t - f), 1), "can go below 0"),
        ("undo", lambda s, t, f: (s - f) / (t - f), "below 0 or above 1"),
        ("undo", lambda *x: round(right(*x), 2), "rounded"),
        ("undo", lambda *x: str(right(*x)), "You return text"),
        ("undo", lambda *x: f"{right(*x):.0%}", "You return text"),
        ("undo", lambda *x: [right(*x)], "holds one number"),
        ("undo", lambda *x: (right(*x), 1), "stray comma"),
        ("undo", lambda s, t, f: right(s, t, f) if s > f else None, "every branch"),
        ("undo", lambda s, t: s, "def undo(flagged, tpr, fpr):"),
        ("undo", 0.3, "the function itself"),
        ("undo", lambda s, t, f: s ^ 2, "written with **"),
        ("undo", lambda s, t, f: s(1 - f), "write the *"),
        ("undo", lambda s, t, f: clip(s, 0, 1), "write np.clip"),  # noqa: F821
        ("undo", lambda s, t, f: TPR, "name 'TPR' is not defined"),  # noqa: F821
        ("share", lambda scores: np.sum(scores > 0), "a count or a total"),
        ("share", lambda scores: np.mean(scores < 0), "1 minus the answer"),
        ("share", lambda scores: (scores > 0).mean, "Add the brackets"),
        ("share", lambda scores: scores > 0, "one number is wanted"),
        ("share", lambda scores: 1 if scores > 0 else 0, "np.where"),
        ("logit", lambda q: np.log2(q / (1 - q)), "another base"),
        ("logit", lambda q: np.log((1 - q) / q), "sign is reversed"),
        ("logit", lambda q: math.log(q / (1 - q)), "use np.exp or np.log"),
        ("logit", lambda q: np.log(q[0] / (1 - q[0])), "inside a loop"),
        ("logit", lambda q: np.log(-q), "nan and inf"),
        ("both", lambda a, b: (a * b, a / (a + b)), "opposite order"),
        ("undo", lambda *_: 0, "same answer whatever"),
        ("both", lambda a, b: (a / (a + b), a + b), "all are right but number 2"),
        ("share", lambda scores: np.sum(scores > 0) / 2, "between 0 and 1"),
        ("both", lambda a, b: a * b, "return a, b"),
        ("logit", lambda q: np.sum(q), "We want 4 numbers, and you return 1. With"),
    ],
)
def test_a_common_mistake_is_named(name, attempt, says):
    verdict = judged(name, attempt)
    assert verdict.status == "wrong" and says in verdict.message


def test_a_mistake_that_seldom_shows_is_caught():
    calls = iter(range(1000))
    assert judged("undo", lambda *x: right(*x) + (next(calls) == 200)).status == "wrong"


def test_an_unknown_mistake_gets_only_an_example_with_named_inputs():
    message = judged("undo", lambda s, t, f: s * t + f).message
    assert message.startswith("With flagged = 0.64, tpr = 0.644425, fpr = 0.110243, you return 0.522676, and")


def test_text_is_shown_in_quotation_marks():
    assert "you return '1', and" in judged("undo", lambda *_: "1").message


def test_answers_need_not_be_numbers():
    assert judged("side", lambda x: "low" if x <= 0 else "high").status == "right"
    for wrong in ("low", 1, np.zeros(3), ["high"]):
        assert judged("side", lambda x, wrong=wrong: wrong).status == "wrong"


@pytest.mark.parametrize(
    "body",
    [
        " ...",
        "\n    ...  # your code here",
        "\n    # a thought\n    pass",
        '\n    """Say."""\n    ...',
        "\n    return ...",
        "\n    gap = ...\n    return s / gap",
        "\n    raise NotImplementedError",
    ],
)
def test_an_untouched_exercise_is_not_attempted(body):
    namespace = {}
    exec(f"def attempt(s, t, f):{body}", namespace)
    assert judged("undo", namespace["attempt"]).status == "not attempted"


def test_a_formula_with_no_return_is_an_attempt():
    def attempt(s, t, f):
        (s - f) / (t - f)

    assert "gives nothing back" in judged("undo", attempt).message


def test_her_print_shows_once_for_the_inputs_of_the_example(capsys):
    def attempt(s, t, f):
        print("<s> is", s)
        return max((s - f) / (t - f), 0)

    verdict = judged("undo", attempt)
    flagged = verdict.message.split("flagged = ")[1].split(",")[0]
    assert verdict.printed.endswith(f"your code printed:\n<s> is {flagged}")
    assert "&lt;s&gt; is" in verdict._repr_html_() and capsys.readouterr().out == ""
    assert "prints, but" in judged("undo", lambda *x: print(right(*x))).message


def test_her_function_runs_untraced():
    tracers = set()
    assert judged("undo", lambda *x: tracers.add(sys.gettrace()) or right(*x)).status == "right"
    assert tracers == {sys.gettrace()}


def test_the_stop_button_gets_a_short_verdict_with_a_word_on_loops():
    def stopped(s, t, f):
        raise KeyboardInterrupt

    assert repr(judged("undo", stopped)).startswith("stopped: Your function was still running. Does a loop")


def test_a_slip_that_overwrites_numpy_spoils_no_later_check():
    mean = np.mean

    def slip(s, t, f):
        np.mean = s

    assert judged("undo", slip).status == "wrong" and np.mean is mean


def test_only_the_start_of_much_printing_is_kept():
    assert len(judged("undo", lambda *x: print("many " * 1000)).printed) < 2000


def test_an_error_quotes_her_line():
    def attempt(s, t, f):
        gap = t - t
        return s / gap

    assert "your line `return s / gap` raised ZeroDivisionError" in judged("undo", attempt).message


def test_the_worked_solution_is_shown_plain_with_its_comments():
    def worked(name):
        return unescape(judged(name, lambda *_: ...)._repr_html_().split("<pre>")[1].split("</pre>")[0])

    assert worked("undo").startswith("def undo(flagged, tpr, fpr):\n    # Take away the floor.\n    return")
    assert worked("share") == "def share(scores):\n    return np.mean(scores > 0)"


@pytest.mark.parametrize(
    ("define", "cure"),
    [
        (lambda: exercise([1, 2]), "random inputs"),
        (lambda: exercise(right), "random inputs"),
        (lambda: exercise(lambda rng: 1, hints=[1]), "hints"),
        (lambda: exercise(lambda rng: 1, mistakes=["No."]), "what to say"),
        (lambda: exercise(lambda rng: 1, mistakes={"No.": lambda s: s})(right), "function of s, t, f"),
        (lambda: exercise(lambda rng: 1)(lambda x: x), "above a def"),
        (lambda: check("right", exercise(lambda rng: (1, 2))(right)), "at fault, not the attempt"),
        (lambda: check(right, right), "name comes first"),
        (lambda: prediction("p", "Which?", ["a", "b"], right=0), "1 to 2"),
        (lambda: prediction("p", "Which?", ["a", "b"], right="c"), "is no choice"),
        (lambda: prediction("p", "Which?", ["a", "a"], right=1), "all different"),
        (lambda: prediction("p", "Which?", "ab", right=1), "as a list"),
        (lambda: prediction("p", "Which?", {"a": True, "b": False}, right=1), "must be text"),
        (lambda: prediction("p", "", ["a", "b"], right=1), "its question"),
    ],
)
def test_a_faulty_definition_is_refused_with_its_cure(define, cure):
    with pytest.raises(ValueError, match=cure):
        define()


def test_a_prediction_may_be_a_list_with_its_right_answer_named():
    prediction("mine", "Is <b> bold?", ["<i>", "Yes"], right="Yes")
    asked = predict("mine")
    asked.choices.value = "<i>"
    assert "<b>No.</b>" in asked.reply.value
    assert "Your answer:</b> &lt;i&gt;" in asked.still()["text/html"]
    assert "Is &lt;b&gt; bold?" in asked.still()["text/html"]
