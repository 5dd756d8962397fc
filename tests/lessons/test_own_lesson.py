"""The small lesson in docs/editing.md works as it is printed."""

import io
import re
from pathlib import Path

import nbformat
import numpy as np
import pytest
from harness import write_notebook
from IPython import InteractiveShell
from nbclient import NotebookClient
from PIL import Image
from traitlets.config import Config

from qlib import explore
from qlib.tools import main

PAGE = Path(__file__).parents[2] / "docs" / "editing.md"
CELLS = re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.S)
ANSWERS = """
print(check("positive_share", lambda ill, alarms: 0.9 * ill + alarms * (1 - ill)))
print(check("positive_share", lambda ill, alarms: 0.9 * ill + alarms))
"""


def test_it_asks_draws_and_checks(tmp_path):
    notebook = nbformat.read(write_notebook(tmp_path / "screening.ipynb", *CELLS, ANSWERS), 4)
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    _, asked, drawn, _, untouched, answered = (str(cell.outputs) for cell in notebook.cells)
    assert "How many test positive?" in asked
    assert "image/png" in drawn and "With nobody ill, 5% still test positive." in drawn
    assert "Not attempted" in untouched and "return 0.9 * ill" in untouched
    assert "right:" in answered and "Only the well can give a false alarm." in answered


@pytest.mark.slow
def test_it_becomes_a_site_with_a_slider(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_notebook(tmp_path / "screening.ipynb", *CELLS)
    assert main(["export", "screening.ipynb", "--live"]) == 0
    texts = [
        path.read_text(encoding="utf-8")
        for path in tmp_path.glob("*/**/*")
        if path.suffix in (".js", ".html")
    ]
    assert "With nobody ill, 17% still test positive." in "".join(texts)


def test_a_course_panel_is_copied_into_a_cell_and_changed():
    shell = InteractiveShell(user_ns={"explore": explore}, config=Config(HistoryManager={"enabled": False}))
    pasted = []
    shell.set_next_input = lambda text, replace: pasted.append(text)
    shell.run_line_magic("load", re.search(r"`%load (.*?)`", PAGE.read_text(encoding="utf-8"))[1])
    (cell,) = pasted

    def wobble_from(source):
        namespace = {}
        exec(source, namespace)
        return namespace["wobble"]()

    assert wobble_from(cell).image.value == explore.wobble().image.value
    cell = cell.replace('"True TPR"', '"Sensitivity"')
    cell = cell.replace(
        "plots.truth_line(", 'ax.axvline(0.3, color="magenta", linewidth=4); plots.truth_line('
    )
    changed = wobble_from(cell)
    assert changed.controls["tpr"].description == "Sensitivity"
    assert changed.sentence == explore.wobble().sentence
    picture = np.asarray(Image.open(io.BytesIO(changed.image.value)).convert("RGB"))
    assert (picture == (255, 0, 255)).all(axis=2).any()
