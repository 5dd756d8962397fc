"""Let chance pick the rows to label: a copy of the user's file, with those rows marked and on top."""

from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.random import default_rng

from qlib.data.tables import Sheet, read_sheet
from qlib.data.tables.marks import OWN_LABELS, are_whole, find_marks, heading, marks_for
from qlib.data.tables.names import Cells, Column
from qlib.data.tables.periods import periods
from qlib.data.writing import StrPath, csv_bytes
from qlib.quantify.random_sample import sample_interval


class Copy(NamedTuple):
    stem: str  # of its file's name
    content: bytes
    advice: str


def draw_sample(path: StrPath, size: int, group: Column = None, seed: int | None = None) -> Path:
    """Write a CSV copy beside your file, with `size` rows to label on top, and return its path.

    With `group`, a column's name, that many are drawn from each group. Dates are grouped by month.
    Give it the copy to draw `size` more. No file is ever overwritten.
    """
    path = Path(path).expanduser()
    sheet = read_sheet(path)
    copy = marked_copy(sheet, size, group or sheet.drawn_within, "month", seed)
    for attempt in count(1):
        target = path.with_name(f"{copy.stem}-{attempt}.csv")
        with suppress(FileExistsError), target.open("xb") as file:
            file.write(copy.content)
            break
    print(f"Wrote {target}.", copy.advice, *sheet.notes)
    return target


def _draw(marks: Cells, groups: Cells, size: int, seed: int | None) -> list[int]:
    """The rows that are newly drawn, in a random order."""
    wanted = dict.fromkeys(groups, size)
    drawn = []
    for row in default_rng(seed).permutation(len(marks)):
        if wanted[groups[row]] and not marks[row]:
            wanted[groups[row]] -= 1
            drawn.append(row)
    return drawn


def marked_copy(sheet: Sheet, size: int, group: Column, period: str, seed: int | None = None) -> Copy:
    if not isinstance(size, int | np.integer) or size < 1:
        raise ValueError(f"The number of rows to label must be a whole number, 1 or more, and not {size!r}.")
    blank = [""] * len(sheet.lines)
    groups = periods(sheet.cells(group), period, str(group)) if group else blank
    columns = dict(sheet.by_column)
    marks = columns.pop(find_marks(sheet.columns)[0] or "", blank)
    if any(marks) and not are_whole(marks, groups):
        raise ValueError(
            f"{sheet.name} has other rows or groups than at its last draw. Restore them, or start afresh "
            "from your original file."
        )
    new_rows = _draw(marks, groups, size, seed)
    if not new_rows:
        raise ValueError(f"Every row of {sheet.name} has been drawn already.")

    label = sheet.guess("label")
    if label is None or (any(columns[label]) and not any(marks)):  # labels that chance did not pick
        label = OWN_LABELS
    is_drawn = np.array(marks, dtype=bool)
    is_drawn[new_rows] = True
    columns = {heading(group): marks_for(is_drawn, groups), label: blank} | columns
    rows = list(zip(*columns.values(), strict=True))
    order = dict.fromkeys([*new_rows, *np.flatnonzero(marks), *range(len(rows))])
    content = csv_bytes([columns, *(rows[row] for row in order)], ";" if sheet.separator == ";" else ",")

    each = is_drawn.sum() / len(set(groups))
    low, high = sample_interval(0.5, each, 0.95)
    advice = (
        f"Fill in {label!r} for the top {len(new_rows):,} rows: skip none, and label no others. "
        f"With {each:.0f} labels{' in a group' if group else ''}, the 95% interval will be up to about "
        f"{100 * (high - low):.0f} points wide. A good classifier, or a share far from 50%, narrows it."
    )
    return Copy(Path(sheet.name).stem.partition("-to-label")[0] + "-to-label", content, advice)
