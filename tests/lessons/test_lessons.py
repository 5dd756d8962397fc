"""Every lesson runs cleanly, is stored as it runs, and has the shape of a lesson."""

import io
import re
from base64 import b64decode

import nbformat
import pytest
from nbclient import NotebookClient
from PIL import Image

from qlib.data.bundled import NOTEBOOKS
from qlib.panels.cell_widget import PLOTS
from qlib.panels.style import SMALL
from qlib.practice.checker import EXERCISES
from qlib.practice.predictions import QUESTIONS

EVERY_NOTEBOOK = sorted(NOTEBOOKS.glob("*.ipynb"))
LESSONS = [path for path in EVERY_NOTEBOOK if path.stem[:2].isdigit()]
CORE = [path for path in LESSONS if "**Core.**" in path.read_text(encoding="utf-8")]
each_notebook = pytest.mark.parametrize("path", EVERY_NOTEBOOK, ids=lambda path: path.stem)
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)
# A panel catches its own exceptions, so a notebook with a dead one would still run to the end.
PANELS_ARE_WELL = """
import gc, qlib.panels.panel
panels = [thing for thing in gc.get_objects() if issubclass(type(thing), qlib.panels.panel.Panel)]
assert panels and not [(p.name, p.error, p.cautions) for p in panels if p.error or p.cautions]
"""


def sources(path, kind):
    return [cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == kind]


def words_shown(cell):
    shown = [
        o.get("text") or o.data.get("text/plain") for o in cell.outputs if o.output_type != "display_data"
    ]
    return "".join(text for text in shown if not text.startswith("Ready"))  # which only her own run may say


def test_the_course_is_fourteen_lessons():
    assert [path.name[:2] for path in LESSONS] == [f"{number:02}" for number in range(14)]


@each_notebook
def test_it_runs_without_warnings_and_says_what_is_stored(path, tmp_path):
    stored, notebook = nbformat.read(path, 4), nbformat.read(path, 4)
    notebook.cells.append(nbformat.v4.new_code_cell("" if path.stem == "recipe" else PANELS_ARE_WELL))
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    for old, new in zip(stored.cells, notebook.cells[:-1], strict=True):
        if old.cell_type == "code":
            assert not [output.text for output in new.outputs if output.get("name") == "stderr"]
            assert words_shown(new) == words_shown(old), "Run .ci/refresh.py, and check the prose."
            assert "check(" not in old.source or words_shown(new).startswith("not attempted")
    assert not list(tmp_path.iterdir())


@each_notebook
def test_it_is_stored_to_read_well_without_a_kernel(path):
    text, notebook = path.read_text(encoding="utf-8"), nbformat.read(path, 4)
    assert path.stat().st_size < 500_000
    assert text.count("A still picture") == (path.stem != "recipe")
    assert "widget-view" not in text and "widgets" not in notebook.metadata and "iopub" not in text
    for cell in notebook.cells:
        if cell.source.startswith("explore."):
            assert "image/png" in cell.outputs[0].data and cell.outputs[1].data["text/markdown"]
    for link in re.findall(r"\]\((.*?)\)", "\n".join(sources(path, "markdown"))):
        if not link.startswith(("https://", "http://")):
            name, _, heading = link.partition("#")
            target = NOTEBOOKS / name if name else path
            assert f"# {heading.replace('-', ' ')}" in "".join(sources(target, "markdown")), link


@each_lesson
def test_it_has_the_shape_of_a_lesson(path):
    code, prose = sources(path, "code"), "\n".join(sources(path, "markdown"))
    assert max(len(cell.splitlines()) for cell in code) <= 12
    assert any(cell.startswith("predict(") for cell in code)
    assert "Three things to keep" in prose and "<summary>Answer</summary>" in prose
    assert "you will be able to" in prose and "Where to read on" in prose
    exercises = [cell for cell in nbformat.read(path, 4).cells if 'check("' in cell.source]
    assert len(exercises) in ((0,) if path == LESSONS[0] else (2, 3))
    assert all(cell.metadata.tags == ["exercise"] for cell in exercises)


@each_notebook
def test_each_question_names_the_settings_that_it_leads_to(path):
    for cell in nbformat.read(path, 4).cells:
        if cell.source.startswith("### Try it"):
            assert len(cell.metadata.tries) == cell.source.count("<summary>Answer</summary>")


@pytest.mark.parametrize("path", CORE, ids=lambda path: path.stem)
def test_a_core_lesson_has_two_problems_on_paper(path):
    (problems,) = [cell for cell in sources(path, "markdown") if cell.startswith("## On paper")]
    assert problems.count("<summary>Worked answer</summary>") == 2


@pytest.mark.parametrize("path", CORE, ids=lambda path: path.stem)
def test_a_core_lessons_plots_are_narrow_enough_for_a_phone(path):
    """A phone of 390 pixels shows one plot to a row, and must keep its smallest label 11 pixels high."""
    widest = 390 * (SMALL * 125 / 72) / 11
    for cell in nbformat.read(path, 4).cells:
        for output in cell.get("outputs", []):
            if "image/png" in output.get("data", {}):
                width = Image.open(io.BytesIO(b64decode(output.data["image/png"]))).width
                assert all((right - left) * width <= widest for left, right in output.data[PLOTS]["plots"])


def test_every_exercise_and_prediction_is_used_once():
    code = "\n".join(cell for path in EVERY_NOTEBOOK for cell in sources(path, "code"))
    for call, defined in [("check", EXERCISES), ("predict", QUESTIONS)]:
        assert sorted(re.findall(rf'^{call}\("([\w-]+)"', code, re.M)) == sorted(defined)


def test_lesson_00_carries_the_glossary():
    """A learner's working folder has the lessons, but not the docs."""
    glossary = (NOTEBOOKS.parent / "docs" / "glossary.md").read_text(encoding="utf-8")
    glossary = re.sub(r"\[(\d\d)\]\(.*?\)", r"\1", glossary)  # without its links
    assert glossary.split("\n", 2)[2].strip() in sources(LESSONS[0], "markdown")[-1]
