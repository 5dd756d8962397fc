"""What a classifier is given for each row of a file: a text, a verdict, a score or a row of measurements."""

import numpy as np

from qlib._checks.arrays import Array
from qlib.data.tables import MEANS_MISSING, Sheet
from qlib.data.tables.names import Names, named
from qlib.learners.verdicts import is_free_text, is_number, meaning, numbers_in

ALL_NUMBERS = "(all numbers)"


def holds_numbers(sheet: Sheet, column: str) -> bool:
    """Most cells decide, so that one slip of the hand does not turn numbers into text."""
    present = [cell for cell in sheet.sample(column) if not MEANS_MISSING.fullmatch(cell)]
    return sum(map(is_number, present)) > len(present) / 2


def measurements(sheet: Sheet, label: str) -> Names:
    """The columns of numbers that describe an item: not its label, its group or its place in the file."""
    row_numbers = [[str(first + i) for i in range(len(sheet.lines))] for first in (0, 1)]
    taken = [label, *named("id", sheet.columns), *named("label date group", sheet.columns, exactly=True)]
    free = [name for name in sheet.columns if name not in taken and sheet.cells(name) not in row_numbers]
    if found := [name for name in free if holds_numbers(sheet, name)]:
        return found
    raise ValueError(f"{sheet.name} has no columns of measurements. Choose one column under Read.")


def kind_of(sheet: Sheet, column: str) -> str:
    """One of "measurements", "scores", "texts" and "verdicts"."""
    if column == ALL_NUMBERS:
        return "measurements"
    if holds_numbers(sheet, column):
        return "scores" if len(set(map(meaning, sheet.sample(column)))) > 2 else "verdicts"
    return "texts" if is_free_text(sheet.sample(column)) else "verdicts"


def read_measurements(sheet: Sheet, column: str) -> Array:
    """A number for every row, which is NaN where the cell is blank or says NA."""
    cells = sheet.cells(column)
    numbers = numbers_in(np.array(cells, dtype=object))
    for row in np.flatnonzero(~np.isfinite(numbers)):
        if cells[row] and not MEANS_MISSING.fullmatch(cells[row]):
            raise ValueError(
                f"{sheet.name}: the column {column!r} holds numbers, but line {sheet.lines[row]} has "
                f"{cells[row][:30]!r}. Mend or clear that cell."
            )
    return numbers
