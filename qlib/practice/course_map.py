"""The course at a glance: each lesson, how far the learner has got in it, and where to go on."""

import json
import re
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from qlib.practice.checker.keeping import kept_code
from qlib.practice.predictions import answers_that_count, current_name
from qlib.practice.progress import Progress, learner
from qlib.practice.showing import template

CORE = ("00", "01", "02", "03", "05", "06", "08")  # the other lessons are electives


class Lesson(NamedTuple):
    file_name: str
    title: str
    predictions: list[str]
    exercises: list[str]

    @property
    def is_core(self) -> bool:
        return self.file_name.startswith(CORE)


def _names_given_to(function: str, code: str) -> list[str]:
    call = rf"""^[^#\n]*?(?<![\w.]){function}\(\s*["']([^"'\n]+)["']"""
    return list(dict.fromkeys(re.findall(call, code, re.MULTILINE)))


def read_lesson(path: Path) -> Lesson:
    sources: dict[str, str] = defaultdict(str)
    for cell in json.loads(path.read_bytes())["cells"]:
        sources[cell["cell_type"]] += "".join(cell["source"]) + "\n"
    heading = re.search(r"^# (.+)", sources["markdown"], re.MULTILINE)
    title = heading[1] if heading else path.stem
    predictions = list(map(current_name, _names_given_to("predict", sources["code"])))
    return Lesson(path.name, title, predictions, _names_given_to("check", sources["code"]))


def _her_lesson(lesson: Path, folder: Path) -> Lesson:
    """The copy that she saved last says what she is asked, since it may be of an older edition."""
    copies = [*folder.glob(lesson.name), *folder.glob(f"{lesson.stem}.new-edition*.ipynb")]
    with suppress(OSError, ValueError, KeyError, TypeError):  # it is missing or damaged
        return read_lesson(max(copies, key=lambda copy: copy.stat().st_mtime))
    return read_lesson(lesson)


class CourseMap:
    def __init__(self, progress: Progress) -> None:
        from qlib.data.bundled import NOTEBOOKS  # here, since a web page has no lessons' files

        numbered = sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))
        self.lessons = [_her_lesson(path, progress.folder or NOTEBOOKS) for path in numbered]
        self.record = progress.read()
        self.record["predictions"] = answers_that_count(self.record)
        self.note = progress.note
        self.has_begun = any(map(self.record.get, ("predictions", "exercises", "attempts")))
        self.advice, self.next_lesson = self._advice()

    def is_done(self, lesson: Lesson) -> bool:
        answered = all(name in self.record["predictions"] for name in lesson.predictions)
        return answered and all(name in self.record["exercises"] for name in lesson.exercises)

    def _advice(self) -> tuple[str, Lesson | None]:
        """The lesson that she last worked in, or else the rest of the core from there, or an elective."""
        latest = self.record.get("latest")
        last = next((one for one in self.lessons if latest in one.predictions + one.exercises), None)
        unfinished = [lesson for lesson in self.lessons if not self.is_done(lesson)]
        core = [lesson for lesson in unfinished if lesson.is_core or lesson is last]
        onward = [lesson for lesson in core if last and lesson.file_name >= last.file_name]
        if core:
            return "Go on with" if self.has_begun else "Start with", (onward or core)[0]
        if unfinished:
            return "You have finished the core. Choose any elective, such as", unfinished[0]
        return "You have finished the course.", None

    def __repr__(self) -> str:
        return f"{self.advice} {self.next_lesson.title}" if self.next_lesson else self.advice

    def _repr_html_(self) -> str:
        return template("practice/templates/map").render(map=self, kept_code=kept_code)


def course_map() -> CourseMap:
    """Show every lesson with the predictions made and exercises solved so far, and where to go on."""
    return CourseMap(learner())
