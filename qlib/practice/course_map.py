"""The course at a glance: each lesson, how far the learner has got in it, and where to go on."""

import json
import re
from contextlib import suppress
from html import escape
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from qlib.practice.checker.keeping import kept_code
from qlib.practice.checker.verdict import folded_code
from qlib.practice.predictions import answers_that_count, current_name
from qlib.practice.progress import Progress, learner

CORE = ("00", "01", "02", "03", "05", "06", "08")  # the other lessons are electives
AGE = "This map does not follow your work by itself. Run its cell to bring it up to date."


class Lesson(NamedTuple):
    file_name: str
    title: str
    predictions: list[str]
    exercises: list[str]

    @property
    def is_core(self) -> bool:
        return self.file_name.startswith(CORE)

    @property
    def link(self) -> str:
        return f'<a href="{quote(self.file_name)}">{escape(self.title)}</a>'


def _names_given_to(function: str, code: str) -> list[str]:
    call = rf"""^[^#\n]*?(?<![\w.]){function}\(\s*["']([^"'\n]+)["']"""
    return list(dict.fromkeys(re.findall(call, code, re.MULTILINE)))


def read_lesson(path: Path) -> Lesson:
    cells = json.loads(path.read_bytes())["cells"]
    prose = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "markdown")
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    heading = re.search(r"^# (.+)", prose, re.MULTILINE)
    title = heading[1] if heading else path.stem
    predictions = list(map(current_name, _names_given_to("predict", code)))
    return Lesson(path.name, title, predictions, _names_given_to("check", code))


def _her_lesson(lesson: Path, folder: Path) -> Lesson:
    """The copy that she saved last says what she is asked, since it may be of an older edition."""
    copies = [*folder.glob(lesson.name), *folder.glob(f"{lesson.stem}.new-edition*.ipynb")]
    with suppress(OSError, ValueError, KeyError, TypeError):  # it is missing or damaged
        return read_lesson(max(copies, key=lambda copy: copy.stat().st_mtime))
    return read_lesson(lesson)


def _row(tag: str, *cells: str) -> str:
    written = [f'<{tag} style="text-align: left; padding: 0.2em 0.8em">{cell}</{tag}>' for cell in cells]
    return f"<tr>{''.join(written)}</tr>"


class CourseMap:
    def __init__(self, progress: Progress) -> None:
        from qlib.data.bundled import NOTEBOOKS  # here, since a web page has no lessons' files

        numbered = sorted(NOTEBOOKS.glob("[0-9][0-9]-*.ipynb"))
        self.lessons = [_her_lesson(path, progress.folder or NOTEBOOKS) for path in numbered]
        self.record = progress.read()
        self.record["predictions"] = answers_that_count(self.record)
        self.note = progress.note
        self.has_begun = bool(
            self.record["predictions"] or self.record["exercises"] or self.record["attempts"]
        )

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

    def _tally(self, names: list[str], section: str) -> str:
        """A stored lesson holds the map of someone who has not begun, so that one claims no score."""
        count = sum(name in self.record[section] for name in names)
        dots = "●" * count + "○" * (len(names) - count)
        return f"{dots} {count} of {len(names)}" if self.has_begun and names else str(len(names) or "")

    def _her_code(self, lesson: Lesson) -> str:
        """So that she can have it back, whatever became of her notebook."""
        kept = [pair for name in lesson.exercises for pair in kept_code(self.record, name).items()]
        return folded_code("Your code", "\n\n".join(f"# {title}\n{code}" for code, title in kept))

    def __repr__(self) -> str:
        words, lesson = self._advice()
        return f"{words} {lesson.title}" if lesson else words

    def _repr_html_(self) -> str:
        rows = {True: _row("th", "The core", "Predictions", "Exercises", "")}
        rows[False] = _row("th", "Electives", "", "", "")
        for lesson in self.lessons:
            tallies = (
                self._tally(lesson.predictions, "predictions"),
                self._tally(lesson.exercises, "exercises"),
            )
            done = "✓ done" if self.is_done(lesson) else ""
            rows[lesson.is_core] += _row("td", lesson.link, *tallies, done + self._her_code(lesson))
        table = f'<table style="font-size: inherit; margin-left: 0">{"".join(rows.values())}</table>'
        words, next_lesson = self._advice()
        advice = f"<p><b>{words}</b> {next_lesson.link if next_lesson else ''}</p>"
        note = f'<p role="alert">{escape(self.note)}</p>' if self.note else ""
        return f'<div class="qlib-map"><p><i>{AGE}</i></p>{table}{advice}{note}</div>'


def course_map() -> CourseMap:
    """Show every lesson with the predictions made and exercises solved so far, and where to go on."""
    return CourseMap(learner())
