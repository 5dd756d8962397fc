"""Keep a learner's copies of the lessons up to date, without ever replacing her work.

A record in her folder says which edition each copy was made from, so an untouched one can be told.
"""

import hashlib
import json
from collections import defaultdict
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from qlib.data.writing import whole_or_nothing
from qlib.tools.notebooks import Json

RECORD_NAME = ".qlib-editions.json"
VERSION = 2


# Metadata that Jupyter writes by itself, when a notebook is only opened and saved.
SET_BY_JUPYTER = {"kernelspec", "language_info", "widgets", "trusted"}
JUPYTERS_DEFAULTS = {"editable": True, "slideshow": {"slide_type": ""}, "tags": [], "attachments": {}}
# Version 1 of the record has no `extras`. The lessons that it was written for had only these.
EXTRAS_OF_VERSION_1 = {"tags", "tries", "jp-MarkdownHeadingCollapsed"}


class Edition(NamedTuple):
    text: str  # a fingerprint of the prose and the code
    whole: str  # and of their outputs and tags too
    extras: str | None = None  # and one of the metadata and attachments


def _joined(value: Any) -> Any:
    """A notebook may store any text either whole or as a list of lines."""
    if isinstance(value, dict):
        return {key: _joined(item) for key, item in value.items()}
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return "".join(value)
    return value


def _read(path: Path) -> Any:
    return json.loads(path.read_bytes(), parse_int=float)  # a browser saves 1.0 as 1


def _content(cell: Json) -> Json:
    return {
        "cell_type": cell["cell_type"],
        "source": "".join(cell["source"]),
        "tags": cell["metadata"].get("tags", []),
        "outputs": [_joined(out.get("data", out.get("text"))) for out in cell.get("outputs", [])],
    }


def _chosen(metadata: Json) -> Json:
    """The part of some metadata that a person set."""
    return {
        key: value
        for key, value in metadata.items()
        if key not in SET_BY_JUPYTER and (key, value) not in JUPYTERS_DEFAULTS.items()
    }


def _extras(notebook: Json) -> list[Json]:
    extras = [_chosen(notebook["metadata"])]
    for cell in notebook["cells"]:
        extras.append(_chosen(cell["metadata"] | {"attachments": _joined(cell.get("attachments", {}))}))
    return extras


def _fingerprint(content: Any) -> str:
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()[:16]


def edition_of(path: Path) -> Edition | None:
    """Merely opening and saving a notebook does not change its edition. What is no notebook has none."""
    try:
        notebook = _read(path)
        cells = [_content(cell) for cell in notebook["cells"]]
        sources = [cell["source"] for cell in cells]
        return Edition(_fingerprint(sources), _fingerprint(cells), _fingerprint(_extras(notebook)))
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return None


class CourseFolder:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.given = self._read_record()  # for each file that we wrote: its edition
        self.news: dict[str, list] = defaultdict(list)  # what to tell her, and of which files

    def _read_record(self) -> dict[str, Edition]:
        """Without a usable record, more copies count as touched, and nothing is lost."""
        with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
            record = json.loads((self.folder / RECORD_NAME).read_bytes())
            if record["version"] in (1, VERSION):
                return {name: Edition(**edition) for name, edition in record["given"].items()}
        return {}

    def bring_up_to_date(self, lessons: list[Path]) -> None:
        before = dict(self.given)
        for lesson in lessons:
            self._bring(lesson)
        if self.given != before:
            given = {name: edition._asdict() for name, edition in self.given.items()}
            with whole_or_nothing(self.folder / RECORD_NAME) as scratch:
                scratch.write_text(json.dumps({"version": VERSION, "given": given}, indent=1), "utf-8")

    def _bring(self, lesson: Path) -> None:
        copy = self.folder / lesson.name
        current = edition_of(lesson)
        hers = edition_of(copy)
        if current is None:
            raise ValueError(f"{lesson} is not a Jupyter notebook. Install the kit again.")
        if not copy.exists():
            self._give(lesson, copy, current)
        elif hers == current:
            self.given[copy.name] = current
        elif self._is_untouched(copy):
            self._give(lesson, copy, current)
            self.news["Brought up to date, since you had not changed them:"].append(copy.name)
        else:
            self.news["Kept your own version of"].append(copy.name)
            if hers is not None and hers.text == current.text:
                self.given[copy.name] = current
            self._offer(lesson, current)

    def _offer(self, lesson: Path, current: Edition) -> None:
        """Put a new edition beside her copy. Each is offered once, so that she may delete it."""
        had = [edition for name, edition in self.given.items() if name.startswith(lesson.stem)]
        if any(edition.text == current.text for edition in had):
            return
        for number in count(1):
            ending = "" if number == 1 else f"-{number}"
            beside = self.folder / f"{lesson.stem}.new-edition{ending}.ipynb"
            if not beside.exists() or edition_of(beside) == current or self._is_untouched(beside):
                break
        self._give(lesson, beside, current)
        self.news["A new edition is now beside yours:"].append(beside.name)

    def _is_untouched(self, copy: Path) -> bool:
        hers = edition_of(copy)
        given = self.given.get(copy.name)
        if hers is None or given is None:
            return False
        if given.extras is None and hers.whole == given.whole:
            return all(extras.keys() <= EXTRAS_OF_VERSION_1 for extras in _extras(_read(copy)))
        return hers == given

    def _give(self, lesson: Path, copy: Path, current: Edition) -> None:
        with whole_or_nothing(copy) as scratch:
            # Only the bytes: the installed file may be read-only, and its copy must not be.
            scratch.write_bytes(lesson.read_bytes())
        self.given[copy.name] = current
