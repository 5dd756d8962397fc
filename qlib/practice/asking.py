"""A prediction as a notebook shows it: choices to click, and then the reason."""

from html import escape
from typing import Any

import ipywidgets as widgets

from qlib._checks.arrays import pick
from qlib.panels.cell_widget import CellWidget
from qlib.practice.predictions import QUESTIONS, answers_that_count
from qlib.practice.progress import learner


class Prediction(CellWidget):
    def __init__(self, name: str) -> None:
        question = pick(QUESTIONS, name, "prediction")
        self.ask = question["ask"]
        self.heading = f"<b>Predict.</b> {escape(self.ask)}"
        self.replies = {
            choice: f"<b>{'Yes.' if number == question['right'] else 'No.'}</b> {escape(reason)}"
            for number, (choice, reason) in enumerate(question["choices"], 1)
        }
        self.choices = widgets.RadioButtons(options=list(self.replies), value=None, layout={"width": "auto"})
        self.reply = widgets.HTML().add_class("qlib-says")
        self.choices.add_class("qlib-choices").observe(self._answer, "value")
        heading = widgets.HTML(self.heading).add_class("qlib-says")
        super().__init__(name, heading, self.choices, self.reply)

    def _answer(self, change: Any) -> None:
        progress = learner()
        progress.put("predictions", self.name, change.new)
        note = f"<br><small>{escape(progress.note)}</small>" if progress.note else ""
        self.reply.value = f'<div role="status">{self.replies.get(change.new, "")}{note}</div>'
        self.send_still()

    def still(self) -> dict[str, Any]:
        """Each reason is folded under its answer, but for the answer that she gave."""
        parts = [f"<p>{self.heading}</p>"]
        for choice, reply in self.replies.items():
            if choice == self.choices.value:
                parts.append(f"<p><b>Your answer:</b> {escape(choice)}<br>{reply}</p>")
            else:
                parts.append(f"<details><summary>{escape(choice)}</summary><p>{reply}</p></details>")
        return {"text/plain": self.ask, "text/html": "".join(parts)}

    def _repr_mimebundle_(self, **options: Any) -> Any:
        earlier_answer = answers_that_count(learner().read()).get(self.name)
        if earlier_answer is not None:
            self.choices.value = earlier_answer
        return super()._repr_mimebundle_(**options)
