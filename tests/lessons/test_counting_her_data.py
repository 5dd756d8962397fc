"""Lessons 00 to 03 on other data, swapped in by the one line that sets `task`."""

import ast
import re

import numpy as np
import pytest
from lesson_tools import cells
from sklearn.datasets import load_breast_cancer

import qlib
from qlib import explore
from qlib.data.bundled import DATA

pytestmark = pytest.mark.filterwarnings("ignore::qlib.EstimateWarning")
SETS_THE_TASK = re.compile(r"^task = qlib\.load_task\(.*$", re.MULTILINE)


def her_task(kind):
    rng = np.random.default_rng(0)
    if kind == "texts":
        table = qlib.read_table(DATA / "example-labelled.csv")
        return qlib.own_task(table.texts, table.labels, positive="late")
    if kind == "measurements":
        return qlib.own_task(*load_breast_cancer(return_X_y=True), positive=0)
    if kind == "the fewest scores allowed":
        labels = np.arange(40) < 20
        return qlib.own_task(rng.normal(2 * labels), labels)
    labels = np.arange(600) < 250
    return qlib.own_task((labels ^ (rng.random(600) < 0.15)).astype(int), labels)


@pytest.fixture(scope="module", params=["texts", "measurements", "the fewest scores allowed", "verdicts"])
def task(request):
    return her_task(request.param)


def run(lesson, task):
    """The names that the lesson's cells leave behind. Each panel must draw."""
    sources = [cell.source for cell in cells(lesson) if cell.cell_type == "code"]
    assert len(SETS_THE_TASK.findall("\n".join(sources))) == 1
    names = {"hers": task}
    for source in sources:
        if "google.colab" in source:
            continue
        source = SETS_THE_TASK.sub("task = hers", source)
        assert "load_task" not in source or "for one in (task, " in source  # hers, beside one of ours
        *statements, last = ast.parse(source).body
        if isinstance(last, ast.Expr):
            last = ast.parse(f"shown = {ast.unparse(last)}").body[0]
        exec(ast.unparse(ast.Module([*statements, last], [])), names)
        shown = names.pop("shown", None)
        if isinstance(shown, explore.Panel):
            assert shown.error == "" and "nan" not in shown.sentence, source
            assert "task" not in shown.values or shown.values["task"] is task
    return names


def test_lesson_00(task, capsys):
    run("00", task)
    assert f"{len(task.labels):,} documents" in capsys.readouterr().out
    assert "takeover" not in explore.first_look(task).sentence


def test_lesson_01s_line_forecasts_her_count(task):
    names = run("01", task)
    size = len(names["scores"])
    assert names["forecast"] == pytest.approx(names["cc"].prevalence, abs=1 / np.sqrt(size))


def test_lesson_02s_five_lines_agree_with_qlib(task):
    names = run("02", task)
    assert names["estimate"] == pytest.approx(names["theirs"])


def test_lesson_03s_five_lines_agree_with_qlib(task):
    names = run("03", task)
    assert names["ours"] == pytest.approx(names["theirs"])
