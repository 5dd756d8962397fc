"""The marks by which a file shows that the kit drew its rows to label. docs/file-formats.md has the format.

Each mark says how many rows were drawn from how many, so the marks outlive sorting, but not a lost row.
"""

import re
from collections import Counter
from itertools import compress
from typing import Any

from qlib.data.tables.names import Cells, Column, Names

VERSION = "1"
OWN_LABELS = "your label"  # the column that is added for her, unless she has an empty one
_HEADING = re.compile(r"drawn by chance v(\d+)(?: within (.+))?", re.IGNORECASE)


def heading(group: Column) -> str:
    return f"drawn by chance v{VERSION}" + (f" within {group}" if group else "")


def find_marks(columns: Names) -> tuple[Column, Column]:
    """The column of marks, and the column of the groups that were drawn from. Either may be None."""
    for found in filter(None, map(_HEADING.fullmatch, columns)):
        if found[1] != VERSION:
            raise ValueError(f"The column {found[0]!r} was written by a later release. Upgrade the kit.")
        return found[0], found[2]
    return None, None


def marks_for(is_drawn: Any, groups: Cells | None) -> Cells:
    groups = groups or [""] * len(is_drawn)
    drawn = Counter(compress(groups, is_drawn))
    sizes = Counter(groups)
    mark = {group: f"one of {drawn[group]} from {sizes[group]} rows" for group in sizes}
    return [mark[group] if chosen else "" for group, chosen in zip(groups, is_drawn, strict=True)]


def are_whole(marks: Cells, groups: Cells | None) -> bool:
    """Whether the marked rows are still a random sample of the whole file, or of each of these groups."""
    is_drawn = list(map(bool, marks))
    return any(is_drawn) and marks in (marks_for(is_drawn, None), marks_for(is_drawn, groups))
