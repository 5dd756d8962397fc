"""Open a path or an upload, tell its format from its contents, and give its rows."""

import csv
import re
from itertools import islice
from pathlib import Path
from statistics import fmean

from charset_normalizer import from_bytes

from qlib.data.tables.layout import SAMPLE, Wanted, find_header, is_customary
from qlib.data.tables.names import Notes, quoted
from qlib.data.tables.sheets import (
    MAX_BYTES,
    SAVE_AS,
    Row,
    Rows,
    check_size,
    csv_rows,
    json_rows,
    tidy_rows,
    xlsx_sheets,
)

Found = tuple[list[Row], str, Notes]  # the rows, the separator (only CSV and TSV have one), and notes
ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]  # else French passes for Polish
ONE_COLUMN = "\x1f"  # a separator that no text holds
SEPARATORS = ["\t", ";", ",", "|", ONE_COLUMN]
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


def read_rows(source: str | Path | bytes, wanted: Wanted) -> Found:
    data = _read_path(source) if isinstance(source, str | Path) else bytes(source)
    check_size(len(data), MAX_BYTES, "bytes")
    for signature, what in _OTHER_FORMATS.items():
        if data.startswith(signature):
            raise ValueError(f"it is {what}. Give the table itself. {SAVE_AS}")
    if data.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _best_sheet(xlsx_sheets(data), wanted)
    text = decode(data).removesuffix("\x1a")  # the end-of-file mark of old Windows programs
    del data  # a large file would be in memory three times
    if _JSON_LINES.match(text):
        return json_rows(text), "", []
    return _split_text(text, wanted)


def _read_path(source: str | Path) -> bytes:
    path = Path(source).expanduser()
    if not path.is_file():
        raise ValueError(f"there is no such file, or it is a folder. Give a table's path, from {Path.cwd()}.")
    with path.open("rb") as file:
        return file.read(MAX_BYTES + 1)  # enough to tell that it is too large


def _best_sheet(sheets: dict[str, Rows], wanted: Wanted) -> Found:
    def merit(title: str) -> tuple[bool, bool]:
        return is_customary(find_header(sheets[title], wanted), wanted), len(sheets[title]) > 3

    best = max(sheets, key=merit, default="")
    notes = [f"Only the sheet {best!r} was read, of {quoted(sheets)}."] if len(sheets) > 1 else []
    return sheets.get(best, []), "", notes


def _merit(head: str, separator: str, wanted: Wanted) -> tuple[bool, float]:
    """Does this separator reveal a customary header, and what share of the rows are as wide as that?

    Dialect sniffers will not do: they split a single column of sentences at its commas.
    """
    try:
        rows = tidy_rows(islice(csv_rows(head, separator), SAMPLE))
    except ValueError:  # too wide: the full reading will say so, unless another separator does better
        return False, 0.6
    if not rows:  # nothing but this separator: an empty file
        return True, 1
    header = find_header(rows, wanted)
    if separator == ONE_COLUMN:
        return is_customary(header, wanted), 0.5
    if len(header.cells) == 1:
        return False, 0
    as_wide = [len(row.cells) == len(header.cells) for row in rows[rows.index(header) :]]
    return is_customary(header, wanted), fmean(as_wide)


def _split_text(text: str, wanted: Wanted) -> Found:
    if _MARKUP.match(text):
        raise ValueError(f"it holds HTML, XML, a JSON list or RTF, not a table. {SAVE_AS}")
    separator = max(SEPARATORS, key=lambda mark: _merit(text[:1_000_000], mark, wanted))
    notes = []
    try:
        rows = tidy_rows(csv_rows(text, separator, strict=True))
    except ValueError:
        if separator != "\t":
            raise
        # Many programs write TSV with no quoting at all. Then every line is one whole row.
        rows = tidy_rows(csv_rows(text, separator, quoting=csv.QUOTE_NONE))
        if len({len(cells) for _, cells in rows}) != 1:
            raise
        notes.append("The file's quotes do not pair up, so they were kept as part of the text.")
    return rows, separator, notes
