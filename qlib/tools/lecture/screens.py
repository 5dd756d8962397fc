"""A notebook's screens: a cell tagged "slide" starts one, and those tagged "show" join it."""

import re
from collections.abc import Container
from dataclasses import dataclass
from itertools import chain, count
from typing import Any

from qlib.tools.notebooks import first_heading

ONLY_A_WIDGET = re.compile(r"(explore\.\w+|predict)\([^\n;]*\)")


@dataclass(frozen=True)
class Screen:
    name: str
    cells: list[int]  # their places in the notebook


def _shown_cells(notebook: Any) -> list[list[int]]:
    groups: list[list[int]] = []
    for index, cell in enumerate(notebook.cells):
        tags = cell.metadata.get("tags", [])
        if "exercise" in tags:
            continue
        if "slide" in tags or ("show" in tags and not groups):
            groups.append([index])
        elif "show" in tags:
            groups[-1].append(index)
    return groups


def _unused(name: str, taken: Container) -> str:
    numbered = (f"{name} ({number})" for number in count(2))
    return next(one for one in chain([name], numbered) if one not in taken)


def screens_of(notebook: Any) -> dict[str, Screen]:
    """By name. That is a screen's heading; "Try it", or no heading, takes the name of the one before too."""
    screens: dict[str, Screen] = {}
    subject = "Opening"
    for cells in _shown_cells(notebook):
        heading = first_heading([notebook.cells[index] for index in cells])
        if heading in ("", "Try it"):
            name = _unused(f"{subject}: {heading or 'continued'}", screens)
        else:
            subject = name = _unused(heading, screens)
        screens[name] = Screen(name, cells)
    return screens


def keep_only(notebook: Any, wanted: list[Screen]) -> None:
    """Hide every other screen. Its code still runs if a wanted screen comes later, since that may need it."""
    shown = {index for screen in wanted for index in screen.cells}
    kept = []
    for index, cell in enumerate(notebook.cells[: max(shown) + 1]):
        if index in shown:
            kept.append(cell)
        elif cell.cell_type == "code" and not ONLY_A_WIDGET.fullmatch(cell.source):
            tags = cell.metadata.get("tags", [])
            cell.metadata.tags = [tag for tag in tags if tag not in ("slide", "show")]
            kept.append(cell)
    notebook.cells = kept
