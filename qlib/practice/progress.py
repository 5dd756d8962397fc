"""A learner's answers, exercises, code and panel settings, kept in one file beside her notebooks.

The file is a JSON object. It has its `version`, the name of her `latest` prediction or exercise, and a table
for each of the `SECTIONS`: the choice that she made, "solved", a panel's changed settings, or her cell
without its `check` line. Version 1 lacks the `CODE_SECTIONS`.

Trouble with the file is never an error: it becomes `Progress.note`.
"""

import json
import os
import stat
import sys
from functools import cache
from pathlib import Path
from typing import Any

FILE_NAME = "qlib-progress.json"
VERSION = 2
CODE_SECTIONS = ("attempts", "solutions")  # her code: last checked, and last right
SECTIONS = ("predictions", "exercises", "panels", *CODE_SECTIONS)
MOST_PANELS = 200  # each edit of a panel's cell leaves an entry behind
LOCK_SECONDS = 3


Record = dict[str, Any]  # the whole file


def _blank() -> Record:
    return {"version": VERSION, "latest": None, **{section: {} for section in SECTIONS}}


def _parse(content: bytes) -> Record:
    damaged = ValueError(f"{FILE_NAME} is damaged. Rename or delete it to start a new one.")
    try:
        record = json.loads(content)
    except ValueError:
        raise damaged from None
    if not isinstance(record, dict) or not isinstance(record.get("version"), int):
        raise damaged
    if record["version"] > VERSION:
        raise ValueError(f"{FILE_NAME} was written by a newer kit. Upgrade this one.")
    if record["version"] == 1:
        record = _blank() | record | {"version": VERSION}
    if not all(isinstance(record.get(section), dict) for section in SECTIONS):
        raise damaged
    return record


def _enter(record: Record, section: str, name: str, value: Any) -> None:
    entries = record[section]
    entries.pop(name, None)  # so that the newest entry comes last
    if value is not None:
        entries[name] = value
    if section != "panels":
        record["latest"] = name
    record["panels"] = dict(list(record["panels"].items())[-MOST_PANELS:])


class Progress:
    """What she has done. With no folder, it lasts only as long as this process."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.note = ""
        self._unwritten: dict[tuple[str, str], Any] = {}

    def read(self) -> Record:
        """The file as it is now, since another lesson may have added to it."""
        try:
            record = self._load()
        except (OSError, ValueError) as error:
            self._note(error)
            record = _blank()
        return self._with_unwritten(record)

    def get(self, section: str, name: str) -> Any:
        return self.read()[section].get(name)

    def put(self, section: str, name: str, value: Any) -> None:
        """Set one entry, or remove it with None, and leave the others as the file has them."""
        if self.get(section, name) == value:
            return
        self._unwritten[section, name] = value
        if self.folder is None:
            return
        try:
            self._write(self.folder / FILE_NAME)
        except (OSError, ValueError) as error:
            self._note(error)
        else:
            self._unwritten.clear()
            self.note = ""

    def _load(self) -> Record:
        if self.folder is None or not (self.folder / FILE_NAME).exists():
            return _blank()
        return _parse((self.folder / FILE_NAME).read_bytes())

    def _with_unwritten(self, record: Record) -> Record:
        for (section, name), value in self._unwritten.items():
            _enter(record, section, name, value)
        return record

    def _write(self, path: Path) -> None:
        # Imported here, since a web page has no file to write, and only NumPy.
        from filelock import FileLock

        from qlib.data.writing import whole_or_nothing

        # Replacing a file would succeed even if it is read-only.
        if path.exists() and not path.stat().st_mode & stat.S_IWUSR:
            raise ValueError(f"{FILE_NAME} is read-only.")
        with FileLock(path.with_name(f".{FILE_NAME}.lock"), timeout=LOCK_SECONDS):
            record = self._with_unwritten(self._load())
            with whole_or_nothing(path) as scratch:
                scratch.write_text(json.dumps(record, indent=1), encoding="utf-8")

    def _note(self, error: Exception) -> None:
        cause = str(error)
        if isinstance(error, OSError):
            cause = f"{FILE_NAME} cannot be used ({error.strerror or 'it stays locked'})."
        self.note = f"Your progress is not being kept: {cause}"


def notebook_shell() -> Any:
    """IPython's shell if this is a notebook's kernel, and otherwise None."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return shell if hasattr(shell, "kernel") else None


@cache
def learner() -> Progress:
    """This process's progress. It has a file only in a notebook, and only unless QLIB_PROGRESS=off."""
    if not notebook_shell() or os.environ.get("QLIB_PROGRESS") == "off":
        return Progress(None)
    return Progress(Path.cwd())
