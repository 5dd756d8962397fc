"""The progress file, the course map, and what a real kernel does with them."""

import json
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest
from bs4 import BeautifulSoup
from nbclient import NotebookClient

from qlib import exercises
from qlib.data.bundled import NOTEBOOKS
from qlib.practice import progress
from qlib.practice.checker import EXERCISES
from qlib.practice.course_map import CourseMap
from qlib.practice.predictions import QUESTIONS
from qlib.practice.progress import FILE_NAME, Progress

NEW_IN_2 = {"version": 2, "attempts": {}, "solutions": {}}


def test_the_file_has_its_version_and_outlives_the_kernel(tmp_path):
    Progress(tmp_path).put("predictions", "undo", "30%")
    assert Progress(tmp_path).get("predictions", "undo") == "30%"
    expected = {"latest": "undo", "predictions": {"undo": "30%"}, "exercises": {}, "panels": {}}
    assert json.loads((tmp_path / FILE_NAME).read_text()) == expected | NEW_IN_2


def test_a_file_of_format_1_opens_whole(tmp_path):
    """`rates` and `sure` are in no lesson now, and stay in her file."""
    stored = {
        "version": 1,
        "latest": "rates",
        "predictions": {"sure": "About half", "undo": "30%"},
        "exercises": {"rates": "solved"},
        "panels": {"0123456789ab": {"P": 50}},
    }
    (tmp_path / FILE_NAME).write_text(json.dumps(stored))
    hers = Progress(tmp_path)
    assert hers.read() == stored | NEW_IN_2 and repr(CourseMap(hers)).startswith("Go on with 00")
    hers.put("exercises", "cdf", "solved")
    solved = {"rates": "solved", "cdf": "solved"}
    assert Progress(tmp_path).read() == stored | NEW_IN_2 | {"latest": "cdf", "exercises": solved}


def test_open_lessons_keep_each_others_entries(tmp_path):
    def work(lesson):
        own = Progress(tmp_path)
        for number in range(15):
            own.put("exercises", f"{lesson}{number}", "solved")

    with ThreadPoolExecutor(3) as lessons:
        list(lessons.map(work, "abc"))
    assert len(Progress(tmp_path).read()["exercises"]) == 45


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "damaged"),
        (b"\xff\x00{", "damaged"),
        (b"[1]", "damaged"),
        (b'{"version": 1, "predictions": [], "exercises": {}, "panels": {}}', "damaged"),
        (b'{"version": 3}', "newer kit"),
    ],
)
def test_a_file_that_cannot_be_read_is_left_alone_and_costs_a_note(content, cause, tmp_path):
    (tmp_path / FILE_NAME).write_bytes(content)
    hers = Progress(tmp_path)
    hers.put("exercises", "cdf", "solved")
    assert hers.get("exercises", "cdf") == "solved"
    assert cause in hers.note and cause in CourseMap(hers)._repr_html_()
    assert (tmp_path / FILE_NAME).read_bytes() == content

    (tmp_path / FILE_NAME).unlink()
    hers.put("exercises", "rates", "solved")
    assert hers.note == "" and list(Progress(tmp_path).read()["exercises"]) == ["cdf", "rates"]


def test_a_read_only_file_is_read_but_not_replaced(tmp_path):
    Progress(tmp_path).put("exercises", "cdf", "solved")
    (tmp_path / FILE_NAME).chmod(0o444)
    hers = Progress(tmp_path)
    hers.put("exercises", "rates", "solved")
    assert "read-only" in hers.note and list(hers.read()["exercises"]) == ["cdf", "rates"]
    assert list(Progress(tmp_path).read()["exercises"]) == ["cdf"]


def test_a_folder_in_the_files_place_costs_a_note(tmp_path):
    (tmp_path / FILE_NAME).mkdir()
    hers = Progress(tmp_path)
    hers.put("exercises", "cdf", "solved")
    assert "cannot be used" in hers.note


def test_only_the_newest_panels_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(progress, "MOST_PANELS", 2)
    hers = Progress(tmp_path)
    for number, key in enumerate("abac"):
        hers.put("panels", key, {"P": number})
    assert hers.read()["panels"] == {"a": {"P": 2}, "c": {"P": 3}}


def finish(hers, lesson):
    for name in lesson.predictions:
        hers.put("predictions", name, QUESTIONS[name]["choices"][0][0])
    for name in lesson.exercises:
        hers.put("exercises", name, "solved")


def test_the_map_finds_every_lessons_questions():
    lessons = exercises.course_map().lessons
    assert [int(lesson.file_name[:2]) for lesson in lessons] == list(range(14))  # and not papers.ipynb
    for lesson in lessons:
        assert lesson.is_core == ("**Core.**" in (NOTEBOOKS / lesson.file_name).read_text(encoding="utf-8"))
        assert lesson.predictions and set(lesson.predictions) <= set(QUESTIONS)
        assert set(lesson.exercises) <= set(EXERCISES)
    assert "ac_error" in lessons[2].exercises and "undo" in lessons[2].predictions


def test_the_map_says_where_to_go_on():
    hers = Progress(None)
    lessons = CourseMap(hers).lessons
    assert repr(CourseMap(hers)).startswith("Start with 00")
    hers.put("exercises", "ac_error", "solved")
    assert repr(CourseMap(hers)).startswith("Go on with 02")
    row = BeautifulSoup(CourseMap(hers)._repr_html_(), "html.parser").select("tr")[3]
    assert row.a["href"] == "02-adjusted-count.ipynb"
    assert f"1 of {len(lessons[2].exercises)}" in row.select("td")[2].text and "done" not in row.text
    finish(hers, lessons[2])
    assert repr(CourseMap(hers)).startswith("Go on with 03")
    finish(hers, lessons[3])
    assert repr(CourseMap(hers)).startswith("Go on with 05")  # past an elective
    assert "Run its cell" in CourseMap(hers)._repr_html_()
    for lesson in lessons[4:]:
        finish(hers, lesson)
    assert repr(CourseMap(hers)).startswith("Go on with 00")
    finish(hers, lessons[0])
    finish(hers, lessons[1])
    assert "finished" in repr(CourseMap(hers))


def test_the_map_reads_her_own_copy_and_survives_a_damaged_one(tmp_path):
    cells = [
        nbformat.v4.new_markdown_cell("# <b>Mine"),
        nbformat.v4.new_code_cell("# check('no')\ncheck('cdf', f)"),
    ]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "00-start-here.ipynb")
    (tmp_path / "01-classify-and-count.ipynb").write_text("{")
    shown = CourseMap(Progress(tmp_path))
    assert shown.lessons[0].exercises == ["cdf"] and "&lt;b&gt;Mine" in shown._repr_html_()
    assert shown.lessons[1].title.startswith("01")


@pytest.mark.parametrize(
    ("answer", "counts"), [("It counts well at the training prevalence", False), ("About 25 points", True)]
)
def test_an_old_answer_counts_only_for_the_question_that_offered_it(answer, counts, monkeypatch):
    hers = Progress(None)
    hers.put("predictions", "hidden", answer)
    assert ("training-share" in CourseMap(hers).record["predictions"]) == counts
    monkeypatch.setattr("qlib.practice.asking.learner", lambda: hers)
    for name in ("hidden", "training-share"):
        assert ("Your answer:" in exercises.predict(name)._repr_mimebundle_()[0]["text/html"]) == counts


def test_her_code_can_be_had_back_and_a_mended_helper_ends_a_stop(tmp_path, monkeypatch):
    def cell(body):
        return f'def break_even(tpr, fpr):\n    {body}\n\n\ncheck("break_even", break_even)'

    right = "return fpr / (1 - tpr + fpr)  # <mine>"
    loop = "def helper(*_):\n    os.kill(os.getpid(), signal.SIGINT)\n    while True: pass"
    mended, uses_it = "def helper(tpr, fpr): return tpr", cell("return helper(tpr, fpr)")
    cells = [
        "import os, signal\nfrom qlib.exercises import check, course_map",
        cell(right),
        cell("return tpr"),
    ]
    cells += [cell("..."), "course_map()", loop, uses_it, mended, uses_it]
    monkeypatch.setenv("QLIB_PROGRESS", "")
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [one.outputs[0].data["text/html"] for one in notebook.cells if one.outputs]
    solved, wrong, blank, shown_map, *stops = [BeautifulSoup(one, "html.parser").text for one in shown]
    assert "Your code" not in solved and right in wrong and "last checked" not in wrong
    assert all(right in text and "return tpr" in text for text in (blank, shown_map))
    assert stops[0].startswith("Stopped.") and stops[1].startswith("Not yet.")
    assert Progress(tmp_path).get("solutions", "break_even") == f"def break_even(tpr, fpr):\n    {right}"


PANEL = "panel = explore.live(lambda ax, n: f'n is {n}', n=(0, 10, 1)).set(n=2); panel"
A_LECTURERS_NOTEBOOK = [
    """from qlib import explore
from qlib.exercises import check, exercise, predict, prediction

prediction("coin", "Is tails due?", ["Yes", "No"], right="No")

@exercise(lambda rng: rng.random())
def double(x):
    return 2 * x""",
    "def double(x):\n    return x + x\n\ncheck('double', double)\ndouble(21)",
    "check('double', double)",
    "predict('coin').choices.value = 'No'",
    PANEL,
    "panel.set(n=7);",
    PANEL,
    "panel.reset().sentence",
    "check('double', lambda x: 2 * float(input()))",
]


@pytest.mark.parametrize("setting", ["", "off"])
def test_in_a_kernel(setting, tmp_path, monkeypatch):
    monkeypatch.setenv("QLIB_PROGRESS", setting)
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, A_LECTURERS_NOTEBOOK)))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    shown = [[output.data for output in cell.outputs] for cell in notebook.cells]

    # The verdict shows once, wherever check stands.
    assert [data["text/plain"][:5] for data in shown[1]] == ["42", "right"]
    (verdict,) = shown[2]
    assert "def double(x):\n    return 2 * x" in verdict["text/html"]
    # The unchanged cell keeps its settings, and Reset goes back to what the cell says.
    assert [shown[place][0]["text/plain"] for place in (4, 6, 7)] == ["n is 2", "n is 7", "'n is 2'"]
    assert "in place of input()" in shown[8][0]["text/plain"]
    if setting == "off":
        assert list(tmp_path.iterdir()) == []
    else:
        record = Progress(tmp_path).read()
        assert record["predictions"] == {"coin": "No"} and record["exercises"] == {"double": "solved"}
