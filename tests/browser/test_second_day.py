"""A learner's first minutes and her second day, with JupyterLab's default settings (windowing is on)."""

import json
import os
import secrets
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import nbformat
import nbformat.sign
import pytest
from harness import (
    KERNEL_IDLE,
    LEARNERS_SETTINGS,
    drag,
    eventually,
    jupyter_lab,
    lab_command,
    serve,
    slider,
    write_notebook,
)
from playwright.sync_api import expect
from releases import FIRST, released
from test_install import ROOT, Environment

from qlib.tools.editions import edition_of

VIEW = "application/vnd.jupyter.widget-view+json"
LESSON = "02-adjusted-count.ipynb"
SOLVED = """def ac_error(p, tpr, fpr, measured_tpr):
    return p * (tpr - fpr) / (measured_tpr - fpr) - p

check("ac_error", ac_error)
print("and a line of her own")"""
AS_A_LEARNER = {"settings": LEARNERS_SETTINGS, "QLIB_PROGRESS": ""}
CELLS = "jupyterapp.shell.currentWidget.content.widgets"
ALL_RUN = f"() => {CELLS}.every(cell => cell.model.executionState !== 'running')"


class Learner:
    def __init__(self, page):
        self.page = page
        self.wake_button = page.get_by_role("button", name="Wake the lesson")

    def open(self, url):
        self.page.goto(url)
        self.page.wait_for_function(KERNEL_IDLE)

    def place_of(self, code):
        find = f"""code => {CELLS}.findIndex(
          ({{model}}) => model.type === 'code' && model.sharedModel.getSource().includes(code))"""
        place = self.page.evaluate(find, code)
        assert place >= 0, code
        return place

    def go_to(self, code):
        """Scroll to the cell with this code, and select it."""
        select = """async place => {
          const notebook = jupyterapp.shell.currentWidget.content;
          notebook.activeCellIndex = place;
          await notebook.scrollToItem(place, 'start');
          notebook.widgets[place].node.dataset.place = place;
        }"""
        place = self.place_of(code)
        self.page.evaluate(select, place)
        return self.page.locator(f'.jp-Cell[data-place="{place}"]:visible')

    def run(self, code):
        cell = self.go_to(code)
        cell.locator(".cm-content").click()
        self.page.keyboard.press("Shift+Enter")
        self.wait()
        return cell

    def rewrite(self, code, new_code):
        write = f"([place, code]) => {CELLS}[place].model.sharedModel.setSource(code)"
        self.page.evaluate(write, [self.place_of(code), new_code])

    def wake(self):
        self.wake_button.click()
        self.wait()

    def wait(self):
        self.page.wait_for_timeout(300)
        self.page.wait_for_function(ALL_RUN)

    def outputs(self):
        return self.page.evaluate(f"() => {CELLS}.flatMap(cell => cell.model.outputs?.toJSON() ?? [])")

    def errors(self):
        return [output["ename"] for output in self.outputs() if output["output_type"] == "error"]

    def live_widgets(self):
        return sum(VIEW in output.get("data", {}) for output in self.outputs())

    def save(self):
        self.page.evaluate("() => jupyterapp.shell.currentWidget.context.save()")

    def sees_whole(self, element):
        window = self.page.locator(".jp-WindowedPanel-outer:visible").bounding_box()
        box = element.bounding_box()
        return box and window["y"] <= box["y"] and box["y"] + box["height"] <= window["y"] + window["height"]


def sentence_of(cell):
    return cell.locator(".qlib-says [role=status]").first.inner_text().strip()


def first_day(learner, url, folder):
    """She answers, moves a slider, solves an exercise and saves. Gives what the panel then said."""
    learner.open(url)
    learner.wake()
    asked = learner.go_to('predict("undo")')
    asked.get_by_role("radio").nth(1).click()
    expect(asked).to_contain_text("Yes.")
    panel = learner.go_to("explore.wobble(")
    opening = sentence_of(panel)
    drag(learner.page, slider(panel, "True TPR"), 0.6)
    assert eventually(
        learner.page, lambda: json.loads((folder / "qlib-progress.json").read_bytes())["panels"]
    )
    moved = sentence_of(panel)
    assert moved != opening
    learner.rewrite('check("ac_error"', SOLVED)
    expect(learner.run('check("ac_error"').get_by_text("Right.", exact=True)).to_have_count(1)

    # Running a cell again loses neither her answer nor her settings.
    expect(learner.run('predict("undo")').get_by_role("radio").nth(1)).to_be_checked()
    expect(learner.run("explore.wobble(")).to_contain_text(moved)
    drag(learner.page, slider(panel, "True TPR"), 0.7)
    assert eventually(learner.page, lambda: sentence_of(panel) != moved)
    to_be_saved = "() => JSON.stringify(jupyterapp.shell.currentWidget.model.toJSON())"
    assert eventually(learner.page, lambda: sentence_of(panel) in learner.page.evaluate(to_be_saved))
    learner.save()
    return opening, sentence_of(panel)


def second_day(learner, url, opening, left_off):
    learner.open(url)
    expect(learner.wake_button).to_be_visible()
    assert learner.live_widgets() == 0
    expect(learner.go_to('predict("undo")')).to_contain_text("Your answer:")
    expect(learner.go_to('check("ac_error"')).to_contain_text("Right.")
    panel = learner.go_to("explore.wobble(")
    expect(panel).to_contain_text(left_off)
    expect(panel.locator("img")).to_be_visible()
    assert not learner.page.evaluate("() => jupyterapp.shell.currentWidget.model.dirty")

    learner.wake()
    expect(learner.wake_button).to_be_hidden()
    expect(slider(panel, "True TPR")).to_be_in_viewport()  # she has not lost her place
    assert sentence_of(panel) == left_off and learner.errors() == []
    panel.get_by_role("button", name="Reset").click()
    expect(panel).to_contain_text(opening)
    expect(learner.go_to('predict("undo")').get_by_role("radio").nth(1)).to_be_checked()


@pytest.mark.rehearsal
def test_she_comes_back(page, tmp_path):
    learner = Learner(page)
    with jupyter_lab(tmp_path, **AS_A_LEARNER) as url_of:
        said = first_day(learner, url_of(LESSON), tmp_path / "qlib-lessons")
        page.goto("about:blank")
    with jupyter_lab(tmp_path, **AS_A_LEARNER) as url_of:
        second_day(learner, url_of(LESSON), *said)

        # A restart puts it to sleep again, and Shift+Enter then runs what the cell needs.
        page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(learner.wake_button).to_be_visible()
        assert learner.live_widgets() == 0
        expect(learner.run('check("ac_error"')).to_contain_text("Right.")
        assert learner.errors() == []

        # So does the end of its kernel, as when Binder finds it idle.
        page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        learner.wake()
        assert eventually(page, learner.live_widgets) and learner.errors() == []


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    scratch = tmp_path_factory.mktemp("course")
    with jupyter_lab(scratch, **AS_A_LEARNER) as url_of:
        yield scratch / "qlib-lessons", url_of


@pytest.mark.rehearsal
def test_the_first_five_minutes(page, course):
    folder, url_of = course
    learner = Learner(page)
    learner.open(url_of("00-start-here.ipynb"))
    assert not any(output.get("text", "").startswith("Ready") for output in learner.outputs())
    learner.save()  # as autosave would: her copy still counts as untouched
    assert edition_of(folder / "00-start-here.ipynb") == edition_of(ROOT / "notebooks/00-start-here.ipynb")
    panel = learner.run("explore.first_look(")  # straight from its still picture
    expect(panel.locator(".widget-slider").first).to_be_visible()
    assert eventually(page, lambda: learner.sees_whole(panel.locator(".qlib-panel")))
    page.wait_for_timeout(2500)
    assert learner.sees_whole(panel.locator(".qlib-panel")) and learner.errors() == []
    assert any(output.get("text", "").startswith("Ready") for output in learner.outputs())
    assert not (folder / "qlib-progress.json").exists()

    # Reloading a half-run lesson offers to wake it. Once it has all run, it stays awake.
    learner.save()
    learner.open(url_of("00-start-here.ipynb"))
    learner.wake()
    learner.save()
    learner.open(url_of("00-start-here.ipynb"))
    expect(learner.go_to("explore.first_look(").locator(".widget-slider").first).to_be_visible()
    expect(learner.wake_button).to_be_hidden()


@pytest.mark.rehearsal
def test_run_all_leaves_her_where_she_was(page, course):
    folder, url_of = course
    shutil.copy(ROOT / "notebooks/00-start-here.ipynb", folder / "run-all.ipynb")
    learner = Learner(page)
    learner.open(url_of("run-all.ipynb"))
    expect(learner.wake_button).to_be_visible()
    page.get_by_role("menuitem", name="Run", exact=True).click()
    page.locator('.lm-Menu [data-command="runmenu:run-all"]').click()
    learner.wait()
    page.wait_for_timeout(2500)  # the extension has let go by then
    expect(page.locator(".jp-Notebook h1")).to_be_in_viewport()

    page.evaluate("() => jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
    expect(learner.wake_button).to_be_visible()
    assert json.dumps(learner.outputs()).count("A still picture") == 1


@pytest.mark.slow
def test_her_saved_pictures_need_the_token(page, course):
    folder, url_of = course
    (folder / "mine.svg").write_text("<svg/>")
    assert page.request.get(url_of().split("?")[0] + "voila/files/mine.svg").status == 403
    assert page.request.get(url_of().replace("?", "files/mine.svg?")).ok


@pytest.mark.slow
def test_a_half_run_lesson_saved_by_the_released_kit(page, course):
    folder, url_of = course
    notebook = nbformat.reads(released(f"notebooks/{LESSON}", FIRST).decode(), 4)
    stored = nbformat.read(folder / LESSON, 4)
    outputs = [output for cell in stored.cells for output in cell.get("outputs", [])]
    picture = next(output.data["image/png"] for output in outputs if "image/png" in output.get("data", {}))
    view = {"version_major": 2, "version_minor": 0, "model_id": "0" * 32}
    saved = {VIEW: view, "image/png": picture, "text/plain": "CC said <b>62%."}
    for cell in notebook.cells:
        if cell.source == "explore.correction()":
            cell.outputs = [nbformat.v4.new_output("execute_result", saved, execution_count=5)]
        if 'check("adjusted_count"' in cell.source:
            cell.source = "def adjusted_count(flagged, tpr, fpr):\n    return (flagged -"
    nbformat.write(notebook, folder / "released.ipynb")
    nbformat.sign.NotebookNotary(data_dir=str(folder.parent / "jupyter_data")).sign(notebook)

    learner = Learner(page)
    learner.open(url_of("released.ipynb"))
    panel = learner.go_to("explore.correction()")
    expect(panel).to_contain_text("CC said <b>62%.")
    expect(panel.locator("img")).to_be_visible()
    # Her half-written exercise stops nothing below it.
    expect(learner.run('check("ac_error"')).to_contain_text("Not attempted.")
    assert learner.errors() == ["SyntaxError"] and learner.live_widgets() == 5

    # A notebook that is no lesson runs only what she runs.
    write_notebook(folder / "work.ipynb", "import qlib; costly = 1", "print('costly' in dir())")
    lab_command(page, "docmanager:open", path="work.ipynb")
    page.wait_for_function("() => jupyterapp.shell.currentWidget.context.path === 'work.ipynb'")
    page.wait_for_function(KERNEL_IDLE)
    expect(learner.run("print(").locator(".jp-OutputArea")).to_contain_text("False")
    expect(learner.wake_button).to_be_hidden()


@pytest.fixture
def binder(tmp_path):
    """Plain JupyterLab over a copy of the repository, in an environment that postBuild has set up."""
    home = tmp_path / "home"
    for name in ("qlib", "notebooks", "data"):
        shutil.copytree(ROOT / name, home / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "postBuild"):
        shutil.copy(ROOT / name, home)
    built = Environment(tmp_path)
    path = f"{built.scripts}{os.pathsep}{os.environ['PATH']}"
    variables = {"PATH": path, "PIP_IGNORE_INSTALLED": "1"}
    subprocess.run([home / "postBuild"], cwd=home, env=os.environ | variables, check=True)
    # It borrows JupyterLab and the widgets' extensions from the tests' own environment.
    for name in ("@jupyter-widgets", "anywidget"):
        borrowed = Path(sys.prefix, "share/jupyter/labextensions", name)
        shutil.copytree(borrowed, built.scripts.parent / borrowed.relative_to(sys.prefix))
    variables |= {"JUPYTERLAB_DIR": str(Path(sys.prefix, "share/jupyter/lab")), **AS_A_LEARNER}

    @contextmanager
    def start():
        token = secrets.token_hex(16)
        flags = [f"--ServerApp.root_dir={home}", "--allow-root", "--expose-app-in-browser"]
        command = [built.python, "-m", "jupyterlab", *flags, "--LabApp.extension_manager=readonly"]
        with serve(command, tmp_path, JUPYTER_TOKEN=token, **variables) as address:
            yield f"{address}/lab/tree/notebooks/{LESSON}?token={token}&reset"

    return home / "notebooks", start


@pytest.mark.rehearsal
def test_she_comes_back_on_binders_configuration(page, binder):
    folder, start = binder
    learner = Learner(page)
    with start() as url:
        said = first_day(learner, url, folder)
        page.goto("about:blank")
    with start() as url:
        second_day(learner, url, *said)
