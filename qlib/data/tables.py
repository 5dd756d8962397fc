"""Read texts, labels and groups from CSV, TSV and xlsx files, as people really save them."""

import csv
import io
import re
import unicodedata
import warnings
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from statistics import mode

from .periods import periods, readings
from .sheets import MAX_BYTES, SAVE_AS, Row, check_size, csv_rows, find_encoding, xlsx_sheets

__all__ = ["Sheet", "Table", "csv_text", "periods", "read_sheet", "read_table"]

# Customary headers. The first of each kind wins over the others.
_NAMES = {
    "text": "text|message|review|comment|body|content|document|sentence|tweet|sms|feedback|description",
    "label": "label|class|category|sentiment|target|topic|tag|spam|polarity",
    "group": "date|day|week|month|quarter|year|period|time|timestamp|datetime|created at|group|batch|region",
}
_ONE_COLUMN = "\x1f"  # a separator that no text holds


@dataclass
class Table:
    """Aligned texts, labels and groups, with the texts that had no label and notes on what was left out."""

    texts: list[str] = field(repr=False)
    labels: list[str] | None = field(repr=False)
    groups: list[str] | None = field(repr=False)
    unlabelled: list[str] = field(repr=False)
    notes: list[str]


@dataclass
class Sheet:
    """A file's rows under its header, before anyone has said which column is which."""

    name: str
    columns: list[str]
    rows: list[Row] = field(repr=False)
    notes: list[str]
    separator: str = ""  # empty for a workbook

    def guess(self, role: str) -> str | None:
        """The column for "text", "label" or "group", or None unless exactly one suggests itself."""
        if role not in _NAMES:
            raise ValueError(f"Cannot guess {role!r}. Choose one of: {', '.join(_NAMES)}.")
        found = self._candidates(role)
        return found[0] if len(found) == 1 else None

    def table(self, text: str, label: str | None = None, group: str | None = None) -> Table:
        """Take the named columns. With no label column, every row that has a text is kept."""
        texts = self._values(text)
        labels = None if label is None else [_label(value) for value in self._values(label)]
        groups = None if group is None else self._values(group)
        if label is not None and self._index(label) == self._index(text):
            raise ValueError(f"{self.name}: {text!r} cannot be both text and label. Choose two columns.")
        kept = [i for i, value in enumerate(texts) if value and (labels is None or labels[i])]
        bare = [i for i, value in enumerate(texts) if value and labels and not labels[i]]
        if not kept and not bare:
            raise ValueError(f"{self.name}: the column {text!r} is empty. Choose the one with the texts.")
        notes = self.notes + _note("left out for having no label", [self.rows[i][0] for i in bare])
        empty = [line for (line, _), value in zip(self.rows, texts, strict=True) if not value]
        notes += _note("left out for having no text", empty)
        if labels and label is not None:
            classes = {labels[i] for i in kept}
            if len(classes) < 2:
                held = f"only one class, {min(classes)!r}" if classes else "no labels"
                raise ValueError(f"{self.name}: the column {label!r} has {held}. Label at least two classes.")
            for marker in sorted(c for c in classes if re.fullmatch(r"#?n/?a|nan|null|[?-]|#.+[!?]", c)):
                notes.append(f"The label {marker!r} counts as a class. Clear it if it means 'no label'.")
            merged = self._merged(self._index(text), self._index(label), classes)
            notes += _note("in which a stray quote seems to have swallowed the next rows", merged)
        return Table(
            texts=[texts[i] for i in kept],
            labels=labels and [labels[i] for i in kept],
            groups=groups and [groups[i] for i in kept],
            unlabelled=[texts[i] for i in bare],
            notes=notes,
        )

    def _index(self, column: str) -> int:
        found = [i for i, name in enumerate(self.columns) if _fold(name) == _fold(str(column))]
        if not found:
            raise ValueError(f"{self.name} has no column {column!r}. Choose one of {self.columns}.")
        return found[0]

    def _values(self, column: str) -> list[str]:
        i = self._index(column)
        return [row[i] if i < len(row) else "" for _, row in self.rows]

    def _candidates(self, role: str) -> list[str]:
        """The columns with a customary name or, failing that, with contents that fit the role."""
        for pattern in (_NAMES[role].split("|")[0], f"({_NAMES[role]})s?", f".* ({_NAMES[role]})"):
            if named := [name for name in self.columns if re.fullmatch(pattern, _words(name))]:
                return named
        found, text = [], self.guess("text") if role == "label" else None
        sample = self.rows[:: len(self.rows) // 500 + 1]
        for i, name in enumerate(self.columns):
            values = [_fold(row[i][:200]) for _, row in sample if i < len(row) and row[i]]
            if not values or name == text or _role(name) or re.search(r"\bid$", _words(name)):
                continue
            repeats = len(set(values)) <= min(50, max(2, len(values) * 0.75))
            wordy = any(" " in value or len(value) > 20 for value in values)
            fits = {
                "group": all(map(readings, values)),
                "label": repeats and (len(self.columns) == 2 or len(set(self._values(name)) - {""}) > 1),
                "text": (wordy or not repeats) and any(re.search(r"[^\W\d]", value) for value in values),
            }
            if fits[role] and (role == "group" or not fits["group"]):
                found.append(name)
        return self.columns if role == "text" and len(self.columns) == 1 else found

    def _merged(self, text: int, label: int, classes: set[str]) -> list[int]:
        """Lines whose text holds a label just where a row has one. Two stray quotes make valid CSV."""
        found = []
        for line, row in self.rows:
            if self.separator and text < len(row) and "\n" in row[text]:
                first, second = (part.split(self.separator) for part in row[text].split("\n", 2)[:2])
                cells, at = (first, label - len(row)) if label > text else (second, label)
                if len(cells) > abs(label - text) and any(_label(c) in classes for c in cells[at:][:1]):
                    found.append(line)
        return found


def read_table(
    path: str | Path, text: str | None = None, label: str | None = None, group: str | None = None
) -> Table:
    """Read a file, finding the text and label columns unless they are named. Warns of rows left out."""
    sheet = read_sheet(path)
    text = text or sheet.guess("text")
    if text is None:
        raise ValueError(f"{sheet.name}: cannot tell the text column. Pass text= one of {sheet.columns}.")
    if label is None:
        taken = [sheet.columns[sheet._index(name)] for name in (text, group) if name]
        found = [name for name in sheet._candidates("label") if name not in taken]
        if len(found) > 1:
            raise ValueError(
                f"{sheet.name}: cannot tell the label column. Pass label= one of {sheet.columns}, "
                "or use read_sheet(path).table(text) if there is none."
            )
        if found and any(sheet._values(found[0])):
            label = found[0]
        elif found:
            sheet.notes.append(f"The column {found[0]!r} is empty, so the file was read as unlabelled.")
    table = sheet.table(text, label, group)
    for note in table.notes:
        warnings.warn(note, UserWarning, stacklevel=2)
    return table


def read_sheet(source: str | Path | bytes, name: str = "") -> Sheet:
    """Read a path, or the bytes of an upload. Messages call it `name`; its contents set the format."""
    name = name or (str(source) if isinstance(source, str | Path) else "The file")
    try:
        data = _read_bytes(source)
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise ValueError(f"it is an old .xls file, or is protected by a password. {SAVE_AS}")
        if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            sheets = xlsx_sheets(data) or {"": []}
            title = max(sheets, key=lambda title: (_header(sheets[title])[0], len(sheets[title]) > 3))
            notes = [f"Only the sheet {title!r} was read, of {list(sheets)}."] if len(sheets) > 1 else []
            return _sheet(name, sheets[title], notes, "")
        encoding = find_encoding(data)
        start = data[:100].decode(encoding, "ignore")
        stated = re.match(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]', start, re.IGNORECASE)
        separator = stated[1] if stated else _separator(data[:1_000_000], encoding)
        try:
            rows, notes = list(csv_rows(data, encoding, separator, strict=True)), []
        except ValueError:
            # Many programs write TSV with no quoting at all. Then every line is one whole row.
            rows = list(csv_rows(data, encoding, "\t", quoting=csv.QUOTE_NONE)) if separator == "\t" else []
            if len({len(row) for _, row in rows}) != 1:
                raise
            notes = ["The file's quotes do not pair up, so they were kept as part of the text."]
        return _sheet(name, rows[bool(stated) :], notes, separator)
    except ValueError as error:
        raise ValueError(f"{name}: {error}") from None


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Rows as CSV. A string that a spreadsheet would run as a formula gets a leading apostrophe."""
    formula, out = re.compile(r"(?!-\d+(\.\d+)?\Z)(\s*[=+@-]|[\t\r])"), io.StringIO()
    csv.writer(out).writerows(
        [f"'{cell}" if isinstance(cell, str) and formula.match(cell) else cell for cell in row]
        for row in rows
    )
    return out.getvalue()


def _read_bytes(source: str | Path | bytes) -> bytes:
    if not isinstance(source, str | Path):
        check_size(len(source), MAX_BYTES, "bytes")
        return bytes(source)  # an upload widget gives a memoryview
    try:
        path = Path(source).expanduser()
        if not path.is_file():
            cause = "it is a folder" if path.is_dir() else "there is no such file"
            raise ValueError(f"{cause}. Give the path of a CSV, TSV or xlsx file, from {Path.cwd()}.")
        check_size(path.stat().st_size, MAX_BYTES, "bytes")
        return path.read_bytes()
    except (OSError, RuntimeError) as error:
        raise ValueError(f"it cannot be opened ({error}). Close it elsewhere and check the path.") from None


def _separator(head: bytes, encoding: str) -> str:
    """The separator that reveals the most telling header, and then the most rows of its width."""
    head = head.decode(encoding, "ignore").encode()

    def merit(separator: str) -> tuple[int, float]:
        try:
            rows = list(islice(csv_rows(head, "utf-8", separator), 200))
        except ValueError:  # too large when split this way; the full reading will say so if it matters
            return 0, 0.6
        if not rows:
            return 9, 0  # nothing but this separator: an empty file
        score, at = _header(rows)
        header = rows[at][1]
        if separator == _ONE_COLUMN:  # "Customer reviews" may be a title, so it yields to a regular table
            exact = re.fullmatch(_NAMES["text"], _words(header[0]))
            return (score, 0.5) if exact else (0, 0.9 if score else 0.5)
        regular = sum(len(row) == len(header) for _, row in rows[at:]) / len(rows[at:])
        return (score, regular) if len(header) > 1 else (0, 0)

    return max(["\t", ";", ",", "|", _ONE_COLUMN], key=merit)


def _header(rows: list[Row]) -> tuple[int, int]:
    """How customary the header's names are, and its place among the rows. Above it are titles."""
    filled = [sum(map(bool, row)) for _, row in rows[:200]]
    usual = mode(filled[::-1] or [0])
    best = 0, next((i for i, count in enumerate(filled) if count >= min(usual, usual // 2 + 1)), 0)
    for i, (_, row) in enumerate(rows[:30]):
        roles = {_role(cell) for cell in row} - {None}
        # Below a full row, a lone "spam" or "nice review" is data. A header needs more to show for it.
        exact = any(re.fullmatch(_NAMES["text"], _words(cell)) for cell in row)
        if i > best[1] and not (exact and (len(roles) > 1 or filled[i] > max(filled[:i]) or usual == 1)):
            continue
        score = len(roles) + ("text" in roles)
        if score > best[0] and len(row) >= min(usual, 2) and not _is_data(rows, i):
            best = score, i
    return best


def _is_data(rows: list[Row], at: int) -> bool:
    """Whether a would-be header is data: a cell of it comes again below, like a label, or is a sentence."""
    header = [_fold(cell) for cell in rows[at][1]]
    if any(re.fullmatch(_NAMES["text"], cell) for cell in header):
        return False
    below = ([_fold(cell[:100]) for cell in row] for _, row in rows[at + 1 : at + 200])
    again = any(a and a == b for row in below if row != header for a, b in zip(header, row, strict=False))
    return again or (len(header) == 1 and len(header[0]) > 30)


def _sheet(name: str, rows: list[Row], notes: list[str], separator: str) -> Sheet:
    """Split the rows into header and body, and check that they agree."""
    if not rows:
        raise ValueError("it is empty. Give a file with a header row and one document a row.")
    score, at = _header(rows)
    header, body = rows[at][1], rows[at + 1 :]
    if not score or len(header) == 1:  # not sure enough that they are titles
        notes += _note("left out above the table", [line for line, _ in rows[:at]])
    if not score:
        if _is_data(rows, at):
            notes.append("The file seems to have no header row, so its first row was read as data.")
            header, body = [f"column {i + 1}" for i in range(len(header))], rows[at:]
        elif len(header) == 1:
            notes.append(f"The first row, {header[0]!r}, was taken as the header.")
    notes += _note("left out for repeating the header", [line for line, row in body if row == header])
    body = [(line, row) for line, row in body if row != header]
    if body and re.fullmatch("(grand )?totals?:?", _fold(next(filter(None, body[-1][1])))):
        notes += _note("left out as a total", [body.pop()[0]])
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
        notes += _note("with more or fewer cells than the header names, so cells may have shifted", odd)
    header = header + [""] * (max(len(row) for _, row in body) - len(header))
    used = {i for _, row in body for i, cell in enumerate(row) if cell}
    seen, columns = Counter(map(_fold, header)), []
    keep = [i for i, cell in enumerate(header) if cell or i in used]
    for i in keep:
        cell = " ".join(header[i].split())
        columns.append(
            f"column {i + 1}" if not cell else cell if seen[_fold(cell)] == 1 else f"{cell} ({i + 1})"
        )
    if len(keep) < len(header):
        body = [(line, [row[i] for i in keep if i < len(row)]) for line, row in body]
    return Sheet(name, columns, body, notes, separator)


def _fold(value: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", value.replace("\u200b", "")).casefold().split())


def _label(value: str) -> str:
    return re.sub(r"^(-?\d+)([.,]0+)?(e\+00)?$", r"\1", _fold(value))  # 1.0 and 1 are one class


def _words(name: str) -> str:
    """A header in plain words: "reviewText", "Review_text" and "review text (2)" give "review text"."""
    return _fold(re.sub(r"(?<=[a-z])(?=[A-Z])|\(.*\)|[^\w,;|\t]|_", " ", name[:60]))


def _role(name: str) -> str | None:
    return next((role for role in _NAMES if re.fullmatch(rf"(\w+ )?({_NAMES[role]})s?", _words(name))), None)


def _note(what: str, lines: list[int]) -> list[str]:
    """One sentence on the given lines, or none if there are none."""
    s, shown = "s" * (len(lines) > 1), ", ".join(map(str, lines[:5])) + ", ..." * (len(lines) > 5)
    return [f"{len(lines):,} row{s} {what} (line{s} {shown})."] if lines else []
