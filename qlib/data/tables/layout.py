"""Split a file's rows into column names and body, with a note on all that is odd or left out."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import mode

from qlib.data.tables.names import NAMES, named, note_on, plain_name
from qlib.data.tables.sheets import Row
from qlib.learners.verdicts import fold, is_number

MOST_TITLES = 30
SAMPLE = 200  # rows that are looked at
_TOTAL = re.compile("(grand )?totals?:?", re.IGNORECASE)
_SURVEY_CODE = re.compile(r"\{\W*ImportId|Open-Ended Response$")


def _filled(row: Row) -> int:
    return sum(map(bool, row.cells))


def is_customary(row: Row, wanted: Sequence[str]) -> bool:
    """Whether the row has the `wanted` names or, if none are wanted, a customary one."""
    if wanted:
        return set(map(fold, wanted)) <= set(map(fold, row.cells))
    return bool(named(" ".join(NAMES), row.cells, exactly=True))


def _may_start_a_table(above: Row, row: Row) -> bool:
    lines_above = 1 + "".join(above.cells).count("\n")
    follows_a_blank_line = row.line > above.line + lines_above
    return follows_a_blank_line or "text" in map(fold, row.cells)


def find_header(rows: list[Row], wanted: Sequence[str]) -> Row:
    """The row with the `wanted` names. Else the first full row, unless a customary one starts a table."""
    top = rows[:MOST_TITLES]
    if asked_for := [row for row in top if wanted and is_customary(row, wanted)]:
        return max(asked_for, key=_filled)
    usual_width = mode(map(_filled, reversed(rows[:SAMPLE])))  # a tie goes to the lower rows
    first_full = next((row for row in top if _filled(row) > usual_width / 2), top[0])
    starters = [row for above, row in pairwise(top) if _may_start_a_table(above, row)]
    customary = [row for row in [first_full, *starters] if is_customary(row, ())]
    # Of two as wide, the upper is the header, unless it is a title such as "Date:, 2024-03-04".
    return max(customary, key=lambda row: (_filled(row), _names_text(row)), default=first_full)


def _names_text(row: Row) -> bool:
    return bool(named("text", row.cells, exactly=True))


def _is_data(first: Row, body: list[Row]) -> bool:
    """Whether a would-be header is rather a sentence alone, or has a cell that recurs as a label would."""
    if len(first.cells) == 1:
        return len(first.cells[0]) > 30
    below = [row.cells for row in body[:SAMPLE] if row.cells != first.cells]
    recurs = False
    for top, *column in zip(first.cells, *below, strict=False):
        values = set(column) - {""}
        if top in values:
            recurs = True
        elif top and values and all(map(is_number, values)) and (values <= {"0", "1"} or not is_number(top)):
            return False  # a word above numbers is a name, and so is a 2 above zeros and ones
    return recurs


def columns_and_body(
    rows: list[Row], separator: str, wanted: Sequence[str]
) -> tuple[list[str], list[Row], list[str]]:
    if not rows:
        raise ValueError("it is empty. Give a file with a header row and one document a row.")
    first = find_header(rows, wanted)
    place = rows.index(first)
    header, body = first.cells, rows[place + 1 :]
    could_be_data = [row.line for row in rows[:place] if _filled(row) >= _filled(first)]
    notes = note_on("left out above the table", could_be_data)
    is_certain = is_customary(first, wanted) if wanted else _names_text(first)
    if not is_certain and _is_data(first, body):
        notes.append("The file seems to have no header row, so its first row was read as data.")
        header, body = [f"column {i + 1}" for i in range(len(header))], rows[place:]
    body, left_out = _data_rows(header, body)
    notes += left_out
    if separator:
        notes += _check_widths(header, body, separator)
    return *_named_columns(header, body), notes


def _describes_columns(header: list[str], cells: list[str]) -> bool:
    """A survey tool writes its questions and its own codes under the header."""
    names_again = set(map(plain_name, header)) & set(map(plain_name, cells)) - {""}
    asks = any(cell.endswith("?") for cell in cells)
    return bool(names_again and asks) or any(map(_SURVEY_CODE.match, cells))


def _data_rows(header: list[str], body: list[Row]) -> tuple[list[Row], list[str]]:
    """The body without a survey's extra headers, repeats of the header, or a closing total."""
    repeats = [line for line, cells in body if cells == header]
    extra = [line for line, cells in body[:2] if cells != header and _describes_columns(header, cells)]
    total = [line for line, cells in body[-1:] if _TOTAL.fullmatch(next(filter(None, cells)))]
    notes = note_on("left out for describing the columns, as a survey's export does", extra)
    notes += note_on("left out for repeating the header", repeats)
    notes += note_on("left out as a total", total)
    left_out = {*repeats, *extra, *total}
    body = [row for row in body if row.line not in left_out]
    if not body:
        raise ValueError("it has a header but no rows. Add one document a row.")
    return body, notes


def _check_widths(header: list[str], body: list[Row], separator: str) -> list[str]:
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


def _named_columns(header: list[str], body: list[Row]) -> tuple[list[str], list[Row]]:
    """Give each column a name of its own, and drop those with neither a name nor a value."""
    names = dict(enumerate(header))
    used = {i for _, cells in [Row(0, header), *body] for i, cell in enumerate(cells) if cell}
    kept = sorted(used)
    copies = Counter(map(fold, header))
    columns = []
    for i in kept:
        name = " ".join(names.get(i, "").split()) or f"column {i + 1}"
        columns.append(f"{name} ({i + 1})" if copies[fold(name)] > 1 else name)
    return columns, [Row(line, [cells[i] if i < len(cells) else "" for i in kept]) for line, cells in body]
