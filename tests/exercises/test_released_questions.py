"""A learner's progress knows a question by its name, so a changed question must get a new one."""

import ast

import numpy as np
import pytest
from releases import released

from qlib.exercises import check
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS, current_name

RELEASES = {"0.2.0": "57c2f13", "0.3.0": "9d00f83"}
# Still the question of that release, in other words or with fresher figures. Other changes need a new name.
REWORDED = {
    "0.2.0": {"by-product", "corn", "drift", "independent", "more-data", "overlapping-intervals"}
    | {"rare-topics", "small-gap"},
    "0.3.0": {"more-data"},
}


def questions_of(release):
    """Its predictions, as (question, choices, right), and its functions, the solutions among them."""
    predictions, functions = {}, {"np": np, "Array": np.ndarray}
    files = released("qlib/exercises", RELEASES[release]).decode().split()
    for file in filter(lambda name: name.startswith("lesson"), files):
        for node in ast.parse(released(f"qlib/exercises/{file}", RELEASES[release])).body:
            if isinstance(node, ast.FunctionDef):
                node.decorator_list = []
                exec(ast.unparse(node), functions)
            elif isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                given = {word.arg: ast.literal_eval(word.value) for word in node.value.keywords}
                predictions[node.value.args[0].value] = given["ask"], list(given["choices"]), given["right"]
    return predictions, functions


def changed(then, now):
    return {name for name in then.keys() & now.keys() if then[name] != now[name]}


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_name_still_means_the_same_question(release):
    predictions, functions = questions_of(release)
    today = {name: (one["ask"], list(dict(one["choices"])), one["right"]) for name, one in QUESTIONS.items()}
    assert changed(predictions, today) <= REWORDED[release]
    old_solutions = functions.keys() & EXERCISES.keys()
    assert len(old_solutions) > 20
    assert [name for name in old_solutions if check(name, functions[name]).status != "right"] == []


def test_that_would_have_caught_the_question_that_changed_in_0_3_0():
    assert changed(questions_of("0.2.0")[0], questions_of("0.3.0")[0]) - REWORDED["0.2.0"] == {"hidden"}


def test_every_question_of_the_last_release_can_still_be_asked():
    predictions, functions = questions_of("0.3.0")
    assert set(map(current_name, predictions)) <= set(QUESTIONS)
    assert {name for name in functions if name[0].islower() and name != "np"} <= set(EXERCISES)
