"""Lessons 05 to 08 run on other data after one edit, and their own lines still agree with qlib."""

from itertools import takewhile

import numpy as np
import pytest
from lesson_tools import cells
from pytest import approx

import qlib
from qlib.panels.panel import Panel


def some_reviews():
    reviews = qlib.load_task("reviews")
    rows = np.random.default_rng(0).permutation(len(reviews.labels))[:1500]
    return qlib.own_task(reviews.texts[rows], reviews.labels[rows], positive=True)


def some_scores():
    labels = np.arange(900) % 3 == 0
    return qlib.own_task(np.random.default_rng(0).normal(4 * labels - 2, 2), labels, positive=True)


def run(lesson, task, until=None):
    """Every cell, with `task` swapped in, and the names that they leave."""
    wanted = takewhile(lambda cell: cell.id != until, cells(lesson))
    sources = [cell.source for cell in wanted if cell.cell_type == "code" and cell.id != "colab"]
    assert sum("task = qlib.load_task(" in source for source in sources) == 1
    names = {"hers": task}
    for source in sources:
        if source.startswith("explore."):
            panel = eval(source, names)
            assert isinstance(panel, Panel) and not panel.error
        elif "check(" not in source and not source.startswith("predict("):
            exec(source.replace("task = qlib.load_task(", "task = hers  # "), names)
    return names


def test_lesson_05():
    names = run("05", some_reviews())
    assert names["x"] == approx(names["model"].log_odds(names["test"])) and len(names["x"]) < 500


@pytest.mark.parametrize("make_task", [some_reviews, some_scores])
def test_lesson_06(make_task):
    names = run("06", make_task())
    assert (names["A"], names["B"]) == approx((names["repair"].A, names["repair"].B), abs=0.04)


def test_lesson_07():
    names = run("07", some_reviews(), until="07-svm-code")
    exec(next(cell.source for cell in cells("07") if cell.source.startswith("train = ")), names)
    assert names["cured"] == approx(names["bennett"].probabilities(names["cocoa"], "root-length"))


@pytest.mark.parametrize("make_task", [some_reviews, some_scores])
def test_lesson_08(make_task):
    names = run("08", make_task())
    arrays = names["batch"].scores, names["positives"], names["negatives"]
    assert names["ours"] == approx(qlib.quantify.pacc(*arrays).prevalence)
    assert names["guess"] == approx(qlib.quantify.em(*arrays).prevalence, abs=0.002)
