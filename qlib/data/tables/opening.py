"""Open a path or an upload, tell its format from its contents, and give its rows."""

import csv
import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

from charset_normalizer import from_bytes

from qlib.data.tables.layout import SAMPLE, find_header, is_customary
from qlib.data.tables.names import quoted
from qlib.data.tables.sheets import (
    MAX_BYTES,
    SAVE_AS,
    Row,
    TooLarge,
    check_size,
    csv_rows,
    json_rows,
    xlsx_sheets,
)

Found = tuple[list[Row], str, list[str]]  # the rows, the separator (only CSV and TSV have one), and notes
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]  # else French passes for Polish
ONE_COLUMN = "\x1f"  # a separator that no text holds
_MARKUP = re.compile(r"\s*(<(\?xml|!doctype|html|table)|\[\s*\{\s*\"|\{\\rtf)", re.IGNORECASE)
_JSON_LINES = re.compile(r'(\s*(#|//|```).*\n)?\s*\{\s*"')  # perhaps under a comment, which is then named
_OTHER_FORMATS = {
    b"%PDF": "a PDF",
    b"\xd0\xcf\x11\xe0": "an old .xls file, or is protected by a password",
    b"\x89PNG": "a picture",
    b"\xff\xd8\xff": "a picture",
    b"\x1f\x8b": "packed with gzip",
    b"PAR1\x15": "a Parquet file",
}


def decode(data: bytes) -> str:
    match = from_bytes(data, cp_isolation=ENCODINGS).best()
    if match is None:
        raise ValueError("it is binary, or not in UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return str(match)


def read_rows(source: str | Path | bytes, wanted: Sequence[str]) -> Found:
    data = _read_path(source) if isinstance(source, str | Path) else bytes(source)
    check_size(len(data), MAX_BYTES, "bytes")
    for signature, what in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise ValueError(f"it is {what}. Give the table itself. {SAVE_AS}")
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _best_sheet(xlsx_sheets(data), wanted)
    text = decode(data)
    del data  # a large file would be in memory three times
    if _JSON_LINES.match(text):
        return json_rows(text), "", []
    return _split_text(text, wanted)


def _read_path(source: str | Path) -> bytes:
    try:
        path = Path(source).expanduser()
        if not path.is_file():
            cause = "it is a folder" if path.is_dir() else "there is no such file"
            raise ValueError(f"{cause}. Give the path of a table, from {Path.cwd()}.")
        check_size(path.stat().st_size, MAX_BYTES, "bytes")
        return path.read_bytes()
    except (OSError, RuntimeError) as error:
        raise ValueError(f"it cannot be opened ({error}). Close it elsewhere and check the path.") from None


def _has_customary_header(rows: list[Row], wanted: Sequence[str]) -> bool:
    return is_customary(find_header(rows, wanted), wanted)


def _best_sheet(sheets: dict[str, list[Row]], wanted: Sequence[str]) -> Found:
    if not sheets:
        return [], "", []
    title = max(sheets, key=lambda name: (_has_customary_header(sheets[name], wanted), len(sheets[name]) > 3))
    notes = [f"Only the sheet {title!r} was read, of {quoted(sheets)}."] if len(sheets) > 1 else []
    return sheets[title], "", notes


def _merit(head: str, separator: str, wanted: Sequence[str]) -> tuple[bool, float]:
    """Does this separator reveal a customary header, and what share of the rows are as wide as that?

    Dialect sniffers will not do: they split a single column of sentences at its commas.
    """
    try:
        rows = list(islice(csv_rows(head, separator), SAMPLE))
    except TooLarge:  # the full reading will say so, unless another separator does better
        return False, 0.6
    if not rows:  # nothing but this separator: an empty file
        return True, 1
    widths = [len(row.cells) for row in rows[rows.index(find_header(rows, wanted)) :]]
    if separator == ONE_COLUMN:
        return _has_customary_header(rows, wanted), 0.5
    if widths[0] == 1:
        return False, 0
    return _has_customary_header(rows, wanted), widths.count(widths[0]) / len(widths)


def _split_text(text: str, wanted: Sequence[str]) -> Found:
    if _MARKUP.match(text):
        raise ValueError(f"it holds HTML, XML, a JSON list or RTF, not a table. {SAVE_AS}")
    stated = re.match(r'"?sep=([^"\r\n])"?[,;\t]*[\r\n]', text, re.IGNORECASE)
    separators = [stated[1]] if stated else ["\t", ";", ",", "|", ONE_COLUMN]
    separator = max(separators, key=lambda mark: _merit(text[:1_000_000], mark, wanted))
    notes = []
    try:
        rows = list(csv_rows(text, separator, strict=True))
    except ValueError:
        if separator != "\t":
            raise
        # Many programs write TSV with no quoting at all. Then every line is one whole row.
        rows = list(csv_rows(text, separator, quoting=csv.QUOTE_NONE))
        if len({len(cells) for _, cells in rows}) != 1:
            raise
        notes.append("The file's quotes do not pair up, so they were kept as part of the text.")
    return (rows[1:] if stated else rows), separator, notes
