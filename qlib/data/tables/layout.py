"""Split a file's rows into column names and body, with a note on all that is odd or left out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from statistics import mode

from qlib.data.tables.names import NAMES, Cells, Notes, named, note_on, plain_name
from qlib.data.tables.sheets import Row, Rows
from qlib.learners.verdicts import fold

MOST_TITLES = 30
SAMPLE = 200  # rows that are looked at
_TOTAL = re.compile("(grand )?totals?:?", re.IGNORECASE)
_SURVEY_CODE = re.compile(r"\{\W*ImportId|Open-Ended Response$")


Wanted = Sequence[str]  # the columns that she named, which mark the header


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def is_customary(row: Row, wanted: Wanted) -> bool:
    """Whether the row has the `wanted` names or, if none are wanted, a customary one."""
    if wanted:
        return set(map(fold, wanted)) <= set(map(fold, row.cells))
    return bool(named(" ".join(NAMES), row.cells, exactly=True))


def _may_start_a_table(above: Row, row: Row) -> bool:
    lines_above = 1 + "".join(above.cells).count("\n")
    follows_a_blank_line = row.line > above.line + lines_above
    return follows_a_blank_line or "text" in map(fold, row.cells)


def find_header(rows: Rows, wanted: Wanted) -> Row:
    """The row with the `wanted` names. Else the first full row, unless a customary one starts a table."""
    top = rows[:MOST_TITLES]
    if asked_for := [row for row in top if wanted and is_customary(row, wanted)]:
        return max(asked_for, key=_filled)
    usual_width = mode(map(_filled, reversed(rows[:SAMPLE])))  # a tie goes to the lower rows
    first_full = next((row for row in top if _filled(row) > usual_width / 2), top[0])
    starters = [row for above, row in pairwise(top) if _may_start_a_table(above, row)]
    customary = [row for row in [first_full, *starters] if is_customary(row, ())]
    # Of two as wide, the upper is the header, unless it is a title such as "Date:, 2024-03-04".
    return max(customary, key=lambda row: (_filled(row), named("text", row.cells) != []), default=first_full)


def columns_and_lines(
    rows: Rows, separator: str, wanted: Wanted
) -> tuple[dict[str, Cells], list[int], Notes]:
    """Each column's cells by its name, the line on which each row starts, and notes."""
    if not rows:
        raise ValueError("it is empty. Give a file with a header row and one document a row.")
    header = find_header(rows, wanted)
    could_be_data = [row.line for row in rows if row.line < header.line and _filled(row) >= _filled(header)]
    body = [row for row in rows if row.line > header.line]
    notes = note_on("left out above the table", could_be_data)
    for reason, lines in _not_data(header.cells, body).items():
        notes += note_on(f"left out {reason}", sorted(lines))
        body = [row for row in body if row.line not in lines]
    if not body:
        raise ValueError("it has a header but no rows. Add one document a row.")
    if separator:
        notes += _check_widths(header.cells, body, separator)
    return _named_columns(header.cells, body), [row.line for row in body], notes


def _describes_columns(header: Cells, cells: Cells) -> bool:
    """A survey tool writes its questions and its own codes under the header."""
    names_again = set(map(plain_name, header)) & set(map(plain_name, cells)) - {""}
    asks = any(cell.endswith("?") for cell in cells)
    return bool(names_again and asks) or any(map(_SURVEY_CODE.match, cells))


def _not_data(header: Cells, body: Rows) -> dict[str, set[int]]:
    """The lines that hold no document, under the reason why."""
    return {
        "for describing the columns, as a survey's export does": {
            line for line, cells in body[:2] if cells != header and _describes_columns(header, cells)
        },
        "for repeating the header": {line for line, cells in body if cells == header},
        "as a total": {line for line, cells in body[-1:] if _TOTAL.fullmatch(next(filter(None, cells)))},
    }


def _check_widths(header: Cells, body: Rows, separator: str) -> Notes:
    """An unquoted separator moves every cell after it, so rows of another width are suspect."""
    widest = max(len(header), mode(len(row.cells) for row in body))
    last_named = max(i + 1 for i, name in enumerate(header) if name)
    odd = []
    for line, cells in body:
        if any(cells[len(header) :]):
            raise ValueError(
                f"line {line} has {len(cells)} cells but the header has {len(header)}. "
                f"Put quotes around any text that holds {separator!r}, and name every column."
            )
        if not last_named <= len(cells) <= widest or any(cells[last_named:]):
            odd.append(line)
    return note_on("with more or fewer cells than the header names, so cells may have shifted", odd)


def _named_columns(header: Cells, body: Rows) -> dict[str, Cells]:
    """Give each column a name of its own, and drop those with neither a name nor a value."""
    copies = Counter(map(fold, header))
    columns = {}
    by_column = zip_longest(header, *(row.cells for row in body), fillvalue="")
    for number, (name, *cells) in enumerate(by_column, start=1):
        if name or any(cells):
            name = " ".join(name.split()) or f"column {number}"
            columns[f"{name} ({number})" if copies[fold(name)] > 1 else name] = cells
    return columns
