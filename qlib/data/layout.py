"""Find the table among a file's rows: its separator, its header, and what is not data."""

import re
import unicodedata
from collections import Counter
from itertools import islice
from statistics import mode

from qlib.data.sheets import Row, csv_rows

# Customary headers. The first of each kind wins over the others.
NAMES = {
    "text": "text|message|review|comment|body|content|document|sentence|tweet|sms|feedback|description",
    "label": "label|class|category|sentiment|target|topic|tag|spam|polarity",
    "group": "date|day|week|month|quarter|year|period|time|timestamp|datetime|created at|group|batch|region",
}
_ONE_COLUMN = "\x1f"  # a separator that no text holds


def fold(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value.replace("\u200b", "")).casefold().split())


def plain_name(name: str) -> str:
    """A header in plain words: "reviewText", "Review_text" and "review text (2)" give "review text"."""
    return fold(re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)|[^\w,;|\t]|_", " ", name[:60]))


def role_of(name: str) -> str | None:
    return next(
        (role for role in NAMES if re.fullmatch(rf"(\w+ )?({NAMES[role]})s?", plain_name(name))), None
    )


def note_on(what: str, lines: list[int]) -> list[str]:
    """One sentence on the given lines, or none if there are none."""
    s, shown = "s" * (len(lines) > 1), ", ".join(map(str, lines[:5])) + ", ..." * (len(lines) > 5)
    return [f"{len(lines):,} row{s} {what} (line{s} {shown})."] if lines else []


def find_separator(head: bytes, encoding: str) -> str:
    """The separator that reveals the most telling header, and then the most rows of its width."""
    head = head.decode(encoding, "ignore").encode()

    def merit(separator: str) -> tuple[int, float]:
        try:
            rows = list(islice(csv_rows(head, "utf-8", separator), 200))
        except ValueError:  # too large when split this way; the full reading will say so if it matters
            return 0, 0.6
        if not rows:
            return 9, 0  # nothing but this separator: an empty file
        score, at = find_header(rows)
        header = rows[at][1]
        if separator == _ONE_COLUMN:  # "Customer reviews" may be a title, so it yields to a regular table
            exact = re.fullmatch(NAMES["text"], plain_name(header[0]))
            return (score, 0.5) if exact else (0, 0.9 if score else 0.5)
        regular = sum(len(row) == len(header) for _, row in rows[at:]) / len(rows[at:])
        return (score, regular) if len(header) > 1 else (0, 0)

    return max(["\t", ";", ",", "|", _ONE_COLUMN], key=merit)


def find_header(rows: list[Row]) -> tuple[int, int]:
    """How customary the header's names are, and its place among the rows. Above it are titles."""
    filled = [sum(map(bool, row)) for _, row in rows[:200]]
    usual = mode(filled[::-1] or [0])
    best = 0, next((i for i, count in enumerate(filled) if count >= min(usual, usual // 2 + 1)), 0)
    for i, (_, row) in enumerate(rows[:30]):
        roles = {role_of(cell) for cell in row} - {None}
        # Below a full row, a lone "spam" or "nice review" is data. A header needs more to show for it.
        exact = any(re.fullmatch(NAMES["text"], plain_name(cell)) for cell in row)
        if i > best[1] and not (exact and (len(roles) > 1 or filled[i] > max(filled[:i]) or usual == 1)):
            continue
        score = len(roles) + ("text" in roles)
        if score > best[0] and len(row) >= min(usual, 2) and not _is_data(rows, i):
            best = score, i
    return best


def _is_data(rows: list[Row], at: int) -> bool:
    """Whether a would-be header is data: a cell of it comes again below, like a label, or is a sentence."""
    header = [fold(cell) for cell in rows[at][1]]
    if any(re.fullmatch(NAMES["text"], cell) for cell in header):
        return False
    below = ([fold(cell[:100]) for cell in row] for _, row in rows[at + 1 : at + 200])
    again = any(a and a == b for row in below if row != header for a, b in zip(header, row, strict=False))
    return again or (len(header) == 1 and len(header[0]) > 30)


def columns_and_body(rows: list[Row], separator: str) -> tuple[list[str], list[Row], list[str]]:
    """Split the rows into header and body, and check that they agree. Also gives notes on what is odd."""
    if not rows:
        raise ValueError("it is empty. Give a file with a header row and one document a row.")
    score, at = find_header(rows)
    header, body, notes = rows[at][1], rows[at + 1 :], []
    if not score or len(header) == 1:  # not sure enough that they are titles
        notes += note_on("left out above the table", [line for line, _ in rows[:at]])
    if not score:
        if _is_data(rows, at):
            notes.append("The file seems to have no header row, so its first row was read as data.")
            header, body = [f"column {i + 1}" for i in range(len(header))], rows[at:]
        elif len(header) == 1:
            notes.append(f"The first row, {header[0]!r}, was taken as the header.")
    notes += note_on("left out for repeating the header", [line for line, row in body if row == header])
    body = [(line, row) for line, row in body if row != header]
    if body and re.fullmatch("(grand )?totals?:?", fold(next(filter(None, body[-1][1])))):
        notes += note_on("left out as a total", [body.pop()[0]])
    if not body:
        raise ValueError("it has a header but no rows. Add one document a row.")

    if separator:
        usual, named = mode(len(row) for _, row in body), max(i for i, cell in enumerate(header, 1) if cell)
        for line, row in body:
            if any(row[len(header) :]):
                raise ValueError(
                    f"line {line} has {len(row)} cells but the header has {len(header)}. "
                    f"Put quotes around any text that holds {separator!r}, and name every column."
                )
        odd = [
            n for n, row in body if len(row) < named or len(row) > max(usual, len(header)) or any(row[named:])
        ]
        notes += note_on("with more or fewer cells than the header names, so cells may have shifted", odd)
    header = header + [""] * (max(len(row) for _, row in body) - len(header))
    used = {i for _, row in body for i, cell in enumerate(row) if cell}
    seen, columns = Counter(map(fold, header)), []
    keep = [i for i, cell in enumerate(header) if cell or i in used]
    for i in keep:
        cell = " ".join(header[i].split())
        columns.append(
            f"column {i + 1}" if not cell else cell if seen[fold(cell)] == 1 else f"{cell} ({i + 1})"
        )
    if len(keep) < len(header):
        body = [(line, [row[i] for i in keep if i < len(row)]) for line, row in body]
    return columns, body, notes
