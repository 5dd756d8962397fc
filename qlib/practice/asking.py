"""A prediction as a notebook shows it: choices to click, and then the reason."""

from typing import Any

import ipywidgets as widgets

from qlib._checks.arrays import pick
from qlib.panels.cell_widget import CellWidget, Still
from qlib.practice.predictions import QUESTIONS, answers_that_count
from qlib.practice.progress import learner
from qlib.practice.showing import template

HTML = template("practice/templates/prediction").module


class Prediction(CellWidget):
    def __init__(self, name: str) -> None:
        self.question = question = pick(QUESTIONS, name, "prediction")
        choices = list(dict(question["choices"]))
        self.choices = widgets.RadioButtons(options=choices, value=None, layout={"width": "auto"})
        self.reply = widgets.HTML().add_class("qlib-says")
        self.choices.add_class("qlib-choices").observe(self._answer, "value")
        self.choices.add_class(f"qlib-right-{question['right']}")  # for present mode's clicker
        heading = widgets.HTML(HTML.heading(question)).add_class("qlib-says")
        super().__init__(name, heading, self.choices, self.reply)

    def _answer(self, change: Any) -> None:
        learner().put("predictions", self.name, change.new)
        self.reply.value = HTML.status(self.question, change.new, learner().note)
        self.send_still()

    def still(self) -> Still:
        html = HTML.still(self.question, self.choices.value)
        return {"text/plain": self.question["ask"], "text/html": str(html)}

    def _repr_mimebundle_(self, **options: Any) -> Any:
        earlier_answer = answers_that_count(learner().read()).get(self.name)
        if earlier_answer is not None:
            self.choices.value = earlier_answer
        return super()._repr_mimebundle_(**options)
