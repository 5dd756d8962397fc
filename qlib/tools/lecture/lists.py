"""A lecture is a list of screens across notebooks. docs/teaching.md describes its file."""

import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path
from typing import Any

import tomli_w

from qlib.tools.lecture.screens import Screen, screens_of
from qlib.tools.lessons import find_lesson, is_numbered
from qlib.tools.notebooks import Json, first_heading, no_such_file, read_notebook

FORMAT = 1
PLANS = {path.stem: path for path in sorted(Path(__file__).with_name("plans").glob("*.toml"))}
FORMER_SCREENS = tomllib.loads(Path(__file__).with_name("former-screens.toml").read_text(encoding="utf-8"))
LECTURE_KEYS = {"format": int, "title": str, "part": list}
PART_KEYS = {"lesson": str, "notebook": str, "screens": list, "minutes": int, "note": str}
KINDS = {int: "a whole number", str: "text in quotes", list: "a list"}
Names = list[str]  # of screens


@dataclass(frozen=True)
class Part:
    """Screens of one notebook, in the order in which they are shown."""

    path: Path
    title: str
    screens: list[Screen]
    whole: bool  # no screens were named
    minutes: int = 0
    note: str = ""


@dataclass(frozen=True)
class Lecture:
    title: str
    parts: list[Part]
    opening: int = 0  # the part at which it opens
    skipped: Sequence[str] = ()  # listed screens that the course no longer has


def read_part(path: Path, names: Names | None = None) -> Part:
    notebook = read_notebook(path)
    screens = screens_of(notebook)
    if not screens:
        raise ValueError(f'{path} has nothing to show. Tag the cell that starts each screen "slide".')
    if unknown := [name for name in names or [] if name not in screens]:
        wrong = " or ".join(map(repr, unknown))
        known = "\n  ".join(screens)
        raise ValueError(f"{path.name} has no screen called {wrong}. Its screens are:\n  {known}")
    title = first_heading(notebook.cells) or path.stem
    chosen = [screens[name] for name in names or screens]
    return Part(path, title, chosen, whole=names is None)


def course_from(opening: Path, lessons: list[Path]) -> Lecture:
    """One of the numbered lessons leads on to the others. Any other notebook stands alone."""
    course = list(filter(is_numbered, lessons))
    if opening in course:
        return Lecture("Count and Calibrate", list(map(read_part, course)), course.index(opening))
    part = read_part(opening)
    return Lecture(part.title, [part])


def _check_keys(table: Json, kinds: dict[str, type]) -> None:
    for key, value in table.items():
        if key not in kinds:
            raise ValueError(f"{key!r} means nothing here. Use {', '.join(kinds)}.")
        if type(value) is not kinds[key]:
            raise ValueError(f"{key} must be {KINDS[kinds[key]]}, not {value!r}.")


def _notebook_of(table: Json, folder: Path) -> Path:
    if ("lesson" in table) == ("notebook" in table):
        raise ValueError('Give either lesson = "03" or notebook = "mine.ipynb".')
    if "lesson" in table:
        return find_lesson(table["lesson"])
    path = (folder / Path(table["notebook"]).expanduser()).resolve()
    if not path.is_file():
        raise no_such_file(path, "Check its spelling. A notebook's path starts from the list's own folder.")
    return path


def _runs_today(path: Path, names: Names, skipped: Names) -> Iterator[tuple]:
    """Where these screens are now, by their present names. Neighbours in one notebook make a run."""
    present = screens_of(read_notebook(path))
    former = FORMER_SCREENS.get(path.stem, {})
    moves = []
    for name in names:
        if name in present or name not in former:
            moves.append({"screen": name})
        elif former[name]:
            moves.append(former[name])
        else:
            skipped.append(f"{path.name}, {name!r}")
    for lesson, run in groupby(moves, key=lambda move: move.get("lesson")):
        yield find_lesson(lesson) if lesson else path, [move["screen"] for move in run]


def _listed_parts(table: Any, folder: Path, skipped: Names) -> list[Part]:
    """One [[part]] of a list. It becomes several if some of its screens have moved."""
    if not isinstance(table, dict):
        raise ValueError("Start each part with the line [[part]].")
    _check_keys(table, PART_KEYS)
    names = table.get("screens")
    if names is not None and not (names and all(isinstance(name, str) for name in names)):
        raise ValueError("screens must list one name or more, in quotes. Leave it out to show them all.")
    path = _notebook_of(table, folder)
    runs = _runs_today(path, names, skipped) if names else [(path, names)]
    parts = [read_part(*run) for run in runs]
    if parts:
        parts[0] = replace(parts[0], minutes=table.get("minutes", 0), note=table.get("note", ""))
    return parts


def _read_table(path: Path) -> Json:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        cure = 'Names and lesson numbers go in quotes, as in lesson = "01".'
        raise ValueError(f"It is not TOML in UTF-8: {error}. {cure}") from None
    if "format" not in table:
        raise ValueError(f"It must start with the line: format = {FORMAT}")
    if table["format"] != FORMAT:
        raise ValueError(f"It has format {table['format']!r}, and this kit reads {FORMAT}. Upgrade the kit.")
    if not isinstance(table.get("part"), list) or not table["part"]:
        raise ValueError("It has no parts. Start each with the line [[part]].")
    _check_keys(table, LECTURE_KEYS)
    return table


def read_lecture(path: Path) -> Lecture:
    try:
        table = _read_table(path)
    except ValueError as error:
        raise ValueError(f"{path.name}: {error}") from None
    parts = []
    skipped: Names = []
    faults = []
    for number, listed in enumerate(table["part"], 1):
        try:
            parts += _listed_parts(listed, path.parent, skipped)
        except ValueError as error:
            faults.append(f"{path.name}, part {number}: {error}")
    if faults or not parts:
        raise ValueError("\n".join(faults) or f"Every screen of {path.name} is gone: {'; '.join(skipped)}.")
    return Lecture(table.get("title", path.stem), parts, skipped=skipped)


def as_toml(lecture: Lecture, lessons: list[Path]) -> str:
    """A list that names every screen, from the opening part on. `lessons` are named by their numbers."""
    parts = []
    for part in lecture.parts[lecture.opening :]:
        home = {"notebook": part.path.as_posix()}
        if part.path in lessons:
            home = {"lesson": part.path.stem.split("-")[0]}
        screens = [screen.name for screen in part.screens]
        parts.append({**home, "minutes": part.minutes, "note": part.note, "screens": screens})
    return tomli_w.dumps({"format": FORMAT, "title": lecture.title, "part": parts})
