import subprocess
import sys
from html import unescape

import numpy as np
import pytest

from qlib import metrics, posterior, quantify
from qlib.exercises import check, predict
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS

MISTAKES = [(name, message) for name, task in EXERCISES.items() for message in task.mistakes]


def judged(name, attempt, seed=0):
    return check(name, attempt, np.random.default_rng(seed))


@pytest.mark.parametrize("name", EXERCISES)
def test_the_worked_solution_as_shown_passes(name):
    shown = judged(name, lambda *_: ...)._repr_html_().split("<pre>")[1].split("</pre>")[0]
    namespace = {"np": np}
    exec(unescape(shown), namespace)
    assert judged(name, namespace[name]).status == "right"


@pytest.mark.parametrize(("name", "message"), MISTAKES)
def test_each_named_mistake_gets_its_message(name, message):
    for seed in range(2):
        verdict = judged(name, EXERCISES[name].mistakes[message], seed)
        assert verdict.status == "wrong" and verdict.message.startswith(message)


@pytest.mark.parametrize("name", EXERCISES)
def test_a_constant_cannot_pass(name):
    first_answer = EXERCISES[name].solution(*EXERCISES[name].inputs(np.random.default_rng(0)))
    assert judged(name, lambda *_: first_answer).status == "wrong"


def test_untouched_unfinished_and_crashing_attempts_are_told_apart():
    def untouched(flagged, tpr, fpr): ...

    def no_return(flagged, tpr, fpr):
        abs(flagged - fpr)

    def exits(*_):
        raise SystemExit

    assert judged("bayes_rule", untouched).status == "not attempted"
    assert "return" in judged("bayes_rule", no_return).message
    assert "ZeroDivisionError" in judged("bayes_rule", lambda *_: 1 / 0).message
    assert {judged("bayes_rule", f).status for f in (exits, None, lambda: 0, lambda *_: "a")} == {"wrong"}


def test_a_beginners_ways_are_accepted_or_explained():
    def rectangles(x, y):
        return np.sum(abs(x - y)[1:] * np.diff(x))

    assert judged("pp_area", rectangles).status == "right"
    assert "np.where" in judged("bayes_rule", lambda a, b, prior: a if a < b else b).message
    assert "Loop over" in judged("cdf", lambda scores, at: np.mean(scores <= at)).message
    assert "one number" in judged("spam_count", lambda stated, on_spam, on_real: stated).message


PROBABILITIES = ["posterior", "chance_of_disease", "bayes_rule", "new_threshold", "risk_in_town", "tempered"]


@pytest.mark.parametrize("name", PROBABILITIES)
def test_the_odds_for_a_probability_are_named(name):
    def odds(*inputs):
        probability = EXERCISES[name].solution(*inputs)
        return probability / (1 - probability)

    assert check(name, odds).message.startswith("Those are the odds.")
    assert check(name, lambda *inputs: np.log(odds(*inputs))).message.startswith("Those are log-odds.")


@pytest.mark.parametrize("sign", [1, -1])
def test_leaving_out_abs_is_named_either_way_round_and_an_unknown_mistake_gets_no_advice(sign):
    for seed in range(5):
        verdict = judged("forecaster_ece", lambda q, n, wet: sign * np.sum(q * n - wet) / n.sum(), seed)
        assert "must not cancel" in verdict.message
        verdict = judged("forecaster_ece", lambda q, n, wet: sign * np.mean(q - wet / n), seed)
        assert "divide" not in verdict.message.lower()


def test_the_same_code_gets_the_same_verdict():
    assert len({repr(check("break_even", lambda tpr, fpr: tpr * fpr)) for _ in range(3)}) == 1


def test_the_checker_and_the_exercises_import_numpy_alone():
    code = """
import sys, numpy.random, numpy.typing, qlib
before = set(sys.modules)
from qlib.exercises import check
from qlib.practice.checker import EXERCISES
for name, task in EXERCISES.items():
    check(name, [*task.mistakes.values()][-1])._repr_html_()
print(*{name.split(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names - {"numpy"})
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True).split() == ["qlib"]


def test_an_answer_stays_text():
    html = judged("bayes_rule", lambda *_: "<script>")._repr_html_()
    assert "<script>" not in html and "&lt;script&gt;" in html


def test_hints_unfold_one_at_a_time_and_end_in_the_solution():
    html = judged("cdf", lambda *_: 0)._repr_html_()
    assert html.index("Hint 1") < html.index("Hint 2") < html.index("Worked") < html.index("</details>")


def test_solutions_agree_with_the_library():
    solve = {name: task.solution for name, task in EXERCISES.items()}
    assert solve["break_even"](0.8, 0.2) == pytest.approx(0.5)
    assert solve["posterior"](-1000, -1001) == pytest.approx(posterior(1))
    assert solve["cross_entropy"](0.2, 0, 50) == pytest.approx(metrics.normalized_cross_entropy(0.2, 0, 50))
    assert quantify.shift_prior([solve["new_threshold"](0.4, 0.1)], 0.4, 0.1) == pytest.approx(0.5)


@pytest.mark.parametrize("name", QUESTIONS)
def test_a_prediction_hides_its_reasons_until_a_choice_is_made(name):
    prediction, replies = predict(name), []
    assert prediction.choices.value is None and prediction.reply.value == ""
    for choice in prediction.choices.options:
        prediction.choices.value = choice
        replies.append(prediction.reply.value)
    assert sum("<b>Yes." in reply for reply in replies) == 1
    assert len(set(replies)) == len(replies) >= 2


def test_a_name_that_no_lesson_has_gets_a_plain_error():
    with pytest.raises(ValueError, match="Unknown exercise 'rates'. Choose from: break_even"):
        check("rates", abs)
    with pytest.raises(ValueError, match="Unknown prediction 'sure'"):
        predict("sure")
