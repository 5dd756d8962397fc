"""Questions that the learner answers before the lesson shows the answer."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from qlib.practice.progress import Record

if TYPE_CHECKING:
    from qlib.practice.asking import Prediction

QUESTIONS: dict[str, dict] = {}
# A changed question gets a new name. This one was released under the name of the question that it replaced.
RENAMED = {"hidden": "training-share"}


def _with_reasons(choices: Mapping | Sequence) -> dict[str, str]:
    given = dict.fromkeys(choices, "") if isinstance(choices, list | tuple) else choices
    if not isinstance(given, Mapping):
        raise ValueError('Give choices as {"an answer": "why it is right or wrong", ...}, or as a list.')
    reasons = {str(answer): reason for answer, reason in given.items()}
    if not all(isinstance(reason, str) for reason in reasons.values()):
        raise ValueError("Each choice's reason must be text. Mark the right one with right=.")
    if not 2 <= len(reasons) == len(choices):
        raise ValueError("A prediction needs at least two choices, all different.")
    return reasons


def prediction(name: str, ask: str, choices: Mapping | Sequence, right: int | str) -> None:
    """Define a question, which `predict(name)` then shows.

    `choices` gives each answer with the reason that she sees on choosing it, or is just a list of answers.
    `right` is the right answer's text, or its place, counting from 1.

        prediction("coin", "Ten heads in a row. Is tails due?",
                   {"Yes": "The coin has no memory.", "No": "Each toss starts afresh."}, right="No")
    """
    if not all(isinstance(text, str) and text.strip() for text in (name, ask)):
        raise ValueError('A prediction starts with its name and its question: prediction("coin", "Is it…").')
    reasons = _with_reasons(choices)
    answers = list(reasons)
    if isinstance(right, str) and right in answers:
        right = answers.index(right) + 1
    if isinstance(right, bool) or right not in range(1, len(answers) + 1):
        raise ValueError(f"right={right!r} is no choice. Give one's text, or its place, 1 to {len(answers)}.")
    QUESTIONS[name] = {"ask": ask, "choices": list(reasons.items()), "right": right}


def current_name(name: str) -> str:
    return name if name in QUESTIONS else RENAMED.get(name, name)


def answers_that_count(record: Record) -> dict[str, str]:
    """Her answers by question, less any that the question of that name does not offer."""
    answers = {}
    for stored_name, answer in record["predictions"].items():
        name = current_name(stored_name)
        if name not in QUESTIONS or any(answer == choice for choice, _ in QUESTIONS[name]["choices"]):
            answers[name] = answer
    return answers


def predict(name: str) -> "Prediction":
    """Show the question of this name, with her answer if she has given one."""
    from qlib.practice.asking import Prediction  # here, since a web page has no widgets

    return Prediction(current_name(name))
