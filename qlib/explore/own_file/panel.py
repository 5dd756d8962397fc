"""The panel of lesson 10: count a label in the learner's own files."""

from contextlib import suppress
from html import escape
from typing import Any

import ipywidgets as widgets
import numpy as np
from matplotlib.axes import Axes

from qlib._checks.arrays import warn
from qlib.data.drawing import marked_copy
from qlib.data.writing import StrPath
from qlib.experiments.busy import slow
from qlib.explore.own_file.choices import NONE, FileChoices
from qlib.explore.own_file.report import Row, in_her_words, report
from qlib.explore.own_file.results import as_csv, as_html, in_words
from qlib.explore.plots.groups import answers_side_by_side, estimates_by_group
from qlib.learners.verdicts import spelling
from qlib.panels.controls import ByControl, sized
from qlib.panels.panel import Panel

# What a chooser offers depends on those before it.
_STAGES = [("labelled", "unlabelled"), ("label", "group"), ("text",)]


class FilePanel(Panel):
    formats = {"csv": "text/csv", **Panel.formats}

    def __init__(self, labelled: StrPath, unlabelled: StrPath) -> None:
        self.choices = FileChoices(labelled, unlabelled)
        self.known = self.choices.known
        self.new = self.choices.new
        self.table = widgets.HTML()
        self.size = widgets.IntText(100, **sized("Rows to label (a group)", "220px"))
        self._report_on = slow(keep=1)(report)  # the panel's own, so that closing it frees the files
        self._report = None
        super().__init__("your-file", self._draw, (1.7, 1), ahead=False, **self.choices.controls)
        self.row.children = [
            widgets.Box(row, layout={"flex_flow": "row wrap"}) for row in self.choices.rows()
        ]
        picker = self.button("Let the kit pick", self._pick).add_class("qlib-save")  # so that it may download
        self.footer.children = [*self.footer.children[:-1], self.size, picker]  # its long note goes below
        self.widget.children += (self.note, self.table)
        self.offer(None)

    @property
    def rows(self) -> list[Row]:
        return self._report.rows if self._report else []

    def set(self, **values: Any) -> Panel:
        """One call may name a file and its columns, so the choosers are refilled on the way."""
        for name in values.keys() & {"positive", "no_label"}:  # one label, or several
            values[name] = [spelling(str(label)) for label in np.ravel(values[name])] or [NONE]
        for stage in _STAGES:
            if given := {name: values[name] for name in stage if name in values}:
                self.assign(given)
                with self.paused(), suppress(ValueError):  # the panel will show it
                    self.choices.question()
        return super().set(**values)

    def reset(self) -> Panel:
        self.choices.forget()
        return self.set(**{name: value for name, value in self._opening.items() if value not in (None, ())})

    def memento(self) -> ByControl:
        """Nothing is kept: an upload is gone with its kernel, and her other choices were about it."""
        return {}

    def _draw(self, shares: Axes, answers: Axes, **_: Any) -> str:
        self._report = None
        self.table.value = ""
        with self.paused():
            question = self.choices.question()
        try:
            self._report = found = self._report_on(question)
        except ValueError as refusal:
            raise ValueError(in_her_words(refusal)) from None
        for doubt in found.doubts:
            warn(doubt)
        estimates_by_group(shares, found)
        answers_side_by_side(answers, found)
        self.table.value = as_html(found)
        return in_words(found)

    def _pick(self) -> None:
        """Download the file to count, with the rows to label on top."""
        _, sheet = self.choices.sheets()
        group = None if self.values["group"] == NONE else self.values["group"]
        copy = marked_copy(sheet, self.size.value, group, self.values["period"])
        self.image.send({"kind": "file", "name": f"{copy.stem}.csv", "type": "text/csv"}, [copy.content])
        self.note.value = escape(
            f"{copy.advice} Then give it as the labelled file, with (same file) to count."
        )

    def _export(self, kind: str) -> bytes:
        if kind != "csv":
            return super()._export(kind)
        if self._report is None:
            raise ValueError(f"There are no results to save. {self.error}")
        return as_csv(self._report)
