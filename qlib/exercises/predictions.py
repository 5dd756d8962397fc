"""Questions that the learner answers before the lesson shows the answer."""

import tomllib
from html import escape
from pathlib import Path
from typing import Any

import ipywidgets as widgets

from qlib.checks import pick
from qlib.panel.live import Live


def questions() -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name("predictions.toml").read_text(encoding="utf-8"))


class Prediction(Live):
    def __init__(self, name: str) -> None:
        question = pick(questions(), name, "prediction")
        self.heading = f"<b>Predict.</b> {escape(question['ask'])}"
        self.replies = {
            choice: f"<b>{'Yes.' if number == question['right'] else 'No.'}</b> {escape(reason)}"
            for number, (choice, reason) in enumerate(question["choices"], 1)
        }
        self.choices = widgets.RadioButtons(options=list(self.replies), value=None, layout={"width": "auto"})
        self.reply = widgets.HTML().add_class("qlib-says")
        self.choices.observe(self._answer, "value")
        super().__init__(
            question["ask"], widgets.HTML(self.heading).add_class("qlib-says"), self.choices, self.reply
        )

    def _answer(self, change: Any) -> None:
        self.reply.value = f'<div role="status">{self.replies.get(change.new, "")}</div>'

    def still(self) -> dict[str, Any]:
        folded = (
            f"<details><summary>{escape(c)}</summary><p>{r}</p></details>" for c, r in self.replies.items()
        )
        return {"text/html": f"<p>{self.heading}</p>{''.join(folded)}"}


def predict(name: str) -> Prediction:
    """Show the question of this name from predictions.toml."""
    return Prediction(name)
