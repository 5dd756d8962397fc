"""A lesson's parts in Notebook 7, and in a stand-in for Colab: its packages, under the classic notebook."""

import os
import secrets
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from harness import KERNEL_IDLE, drag, eventually, picture, serve, slider, write_notebook
from playwright.sync_api import expect

from qlib.tools.lab import LAB_EXTENSIONS
from qlib.tools.links import write_address

pytestmark = pytest.mark.rehearsal

ROOT = Path(__file__).parents[2]
COLAB_CELL = (ROOT / ".ci/colab-cell.txt").read_text(encoding="utf-8")
LESSON = [
    "from qlib import explore\nfrom qlib.exercises import check, exercise, predict, prediction",
    'prediction("coin", "Is tails due?", ["It is", "It is not"], right="It is not")\npredict("coin")',
    "@exercise(lambda rng: rng.random())\ndef double(x):\n    return 2 * x\n\ncheck('double', double)",
    "explore.drift()",
    "explore.your_file()",
]


@contextmanager
def notebook_server(python, front_end, scratch, *flags, **variables):
    token = secrets.token_hex(16)
    command = [python, "-m", front_end, "--allow-root", *flags]
    with serve(command, scratch, JUPYTER_TOKEN=token, **variables) as address:
        yield f"{address}/notebooks/lesson.ipynb?token={token}"


def study(page):
    """She answers by keyboard, drags a slider, types a value, saves the picture, resets, and uploads."""
    expect(page.get_by_text("Right.", exact=True)).to_be_visible(timeout=120_000)
    page.get_by_role("radio").first.press("ArrowDown")
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)
    page.keyboard.press("Enter")
    expect(page.locator(".qlib").first.get_by_role("status")).to_contain_text("Yes.")

    panel, files = page.locator(".qlib-panel").nth(0), page.locator(".qlib-panel").nth(1)
    opening, prevalence = picture(panel), slider(panel, "Test prevalence")
    drag(page, prevalence, 0.3, 1.1)
    expect(panel.get_by_role("status")).to_contain_text("100%")
    assert picture(panel) != opening
    prevalence.locator(".widget-readout").click()
    page.keyboard.type("37%\n")
    expect(panel.get_by_role("status")).to_contain_text("37%")
    with page.expect_download() as started:
        panel.get_by_role("button", name="Save SVG").click()
    assert "Test prevalence: 37%" in started.value.path().read_text(encoding="utf-8")
    panel.get_by_role("button", name="Reset").click()
    assert eventually(page, lambda: picture(panel) == opening)

    for which, name in enumerate(["labelled", "unlabelled"]):
        rows = (ROOT / f"data/example-{name}.csv").read_bytes().splitlines()[:101]
        with page.expect_file_chooser() as chooser:
            files.get_by_role("button", name="Upload").nth(which).click()
        chooser.value.set_files({"name": f"{name}.csv", "mimeType": "text/csv", "buffer": b"\n".join(rows)})
    expect(files.get_by_role("status").first).to_contain_text("of the 100 texts")
    assert page.outside == []


def test_notebook_7(page, tmp_path):
    write_notebook(tmp_path / "lesson.ipynb", COLAB_CELL, *LESSON)  # with no address, so it must do nothing
    # An editable install's copy of our extension may be old. Notebook names its files, and Lab serves them.
    flags = [f"--{app}.extra_labextensions_path={LAB_EXTENSIONS}" for app in ("JupyterNotebookApp", "LabApp")]
    with notebook_server(sys.executable, "notebook", tmp_path, "--expose-app-in-browser", *flags) as url:
        page.goto(url)
        page.wait_for_function(KERNEL_IDLE)
        page.get_by_role("button", name="Wake the lesson").click()
        study(page)


def test_colabs_packages(page, tmp_path):
    def uv(*arguments):
        return subprocess.check_output([sys.executable, "-m", "uv", "--quiet", *arguments], text=True)

    scripts = tmp_path / "colab/bin"
    uv("venv", "--python", sys.executable, scripts.parent)
    uv("pip", "install", "--python", scripts.parent, "-r", Path(__file__).with_name("colab-versions.txt"))
    before = set(uv("pip", "freeze", "--python", scripts.parent).splitlines())
    as_on_colab = "import sys, types\nsys.modules['google.colab'] = types.ModuleType('google.colab')"
    write_notebook(tmp_path / "lesson.ipynb", as_on_colab, COLAB_CELL, *LESSON)
    write_address(tmp_path, str(ROOT))

    variables = {"PATH": f"{scripts}{os.pathsep}{os.environ['PATH']}", "PYTHONPATH": ""}
    with notebook_server(scripts / "python", "nbclassic", tmp_path, **variables) as url:
        # ipywidgets 7 spends its first seconds looking for old widgets, and then wipes any that are new.
        with page.expect_console_message(lambda message: "jupyter.widget.control" in message.text):
            page.goto(url)
        page.evaluate("Jupyter.notebook.execute_all_cells()")
        study(page)
    (changed,) = before ^ set(uv("pip", "freeze", "--python", scripts.parent).splitlines())
    assert changed.startswith("count-and-calibrate")
