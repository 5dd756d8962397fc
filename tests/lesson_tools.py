"""For tests/lessons: tie a lesson's words, and its panels' marks, to the maths."""

import re

import nbformat
import numpy as np
from every_panel import open_panel
from matplotlib.text import Text

from qlib.data.bundled import NOTEBOOKS
from qlib.panels.labels import Label
from qlib.panels.screen import marks_on

NUMBER = re.compile(r"\d+(?:[.,]\d+)*")


def cells(lesson):
    return nbformat.read(next(NOTEBOOKS.glob(f"{lesson}*.ipynb")), 4).cells


def _one_line(text):
    return " ".join(text.split())


def prose(lesson):
    return _one_line(" ".join(cell.source for cell in cells(lesson) if cell.cell_type == "markdown"))


class TryIt:
    """A lesson's "Try it" block and the panel above it, by its number from 1 or by the panel's name.

    The cell's metadata lists, under "tries", the settings that each question leads to.
    """

    def __init__(self, lesson, number):
        blocks, call = [], None
        for cell in cells(lesson):
            if cell.cell_type == "code" and cell.source.startswith("explore."):
                call = cell.source.removeprefix("explore.").replace("(task)", "()")
            elif "tries" in cell.metadata:
                blocks.append((call, cell))
        names = [(call or "").partition("(")[0] for call, _ in blocks]
        self.call, cell = blocks[names.index(number) if isinstance(number, str) else number - 1]
        self.tries = cell.metadata.tries
        self.answers = [_one_line(one) for one in re.findall("</summary>(.*?)</details>", cell.source, re.S)]

    def panels(self, question):
        """A panel for each setting that this question leads to."""
        return [open_panel(self.call).set(**setting) for setting in self.tries[question - 1]]

    def says(self, question, *phrases):
        """The answer holds each phrase, and no number outside them. Build the phrases from the maths."""
        rest = self.answers[question - 1]
        for phrase in phrases:
            assert phrase in rest, (phrase, self.answers[question - 1])
            rest = rest.replace(phrase, "…", 1)
        assert NUMBER.findall(re.sub(r"[Ll]essons? \d\d|\bF1\b|T50", "", rest)) == [], rest


def drawn(panel, gid, axes=None):
    """The points of the one line, set of dots or bars that was drawn with this `gid=`, as (x, y)."""
    chosen = panel.screen.axes if axes is None else [panel.screen.axes[axes]]
    (mark,) = [mark for ax in chosen for mark in marks_on(ax) if mark.get_gid() == gid]
    path = mark.get_path() if hasattr(mark, "get_path") else mark.get_paths()[0]
    return np.asarray(mark.get_xydata() if hasattr(mark, "get_xydata") else path.vertices, dtype=float).T


def written(panel, axes=None):
    """The colour of each text on the picture."""
    chosen = panel.screen.axes if axes is None else [panel.screen.axes[axes]]
    marks = [mark for ax in chosen for mark in marks_on(ax)]
    labels = {mark.text: mark.colour for mark in marks if isinstance(mark, Label)}
    return labels | {mark.get_text(): mark.get_color() for mark in marks if isinstance(mark, Text)}
