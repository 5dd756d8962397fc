"""Find the kit's lessons."""

from pathlib import Path

from qlib.data.bundled import NOTEBOOKS


def all_lessons() -> list[Path]:
    """The numbered lessons, and last the references, papers.ipynb and recipe.ipynb."""
    if lessons := sorted(NOTEBOOKS.glob("*.ipynb")):
        return lessons
    raise ValueError(f"There are no lessons in {NOTEBOOKS}. Install the kit again.")


def is_numbered(lesson: Path) -> bool:
    return lesson.name[:2].isdecimal()


def find_lesson(name: str) -> Path:
    """The lesson called "3", "03", "03-mixture-model" or "03-mixture-model.ipynb"."""
    for lesson in all_lessons():
        if name.zfill(2) in (lesson.stem.split("-")[0], lesson.stem, lesson.name):
            return lesson
    names = ", ".join(lesson.stem for lesson in all_lessons())
    raise ValueError(f"There is no lesson {name!r}. Give the number of one of these: {names}.")
