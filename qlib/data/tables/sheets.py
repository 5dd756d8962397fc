"""From the text of CSV, TSV or JSON Lines, or the bytes of a workbook, to numbered rows of text cells."""

import csv
import io
import json
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain
from typing import Any, NamedTuple

MAX_BYTES = 200_000_000  # of the file, and of a workbook once unpacked
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000  # empty ones too: they also take time
MAX_FIELD = 10_000_000  # characters
MAX_ELEMENTS = 3_000_000  # XML elements in a workbook, about two a cell

SAVE_AS = 'Save it from a spreadsheet as "CSV UTF-8" or as .xlsx.'
_FENCES = [["```"], ["```csv"], ["```tsv"]]  # around a table that was copied from a chat


class Row(NamedTuple):
    line: int  # on which it starts
    cells: list[str]


class TooLarge(ValueError):
    def __init__(self, limit: int, unit: str) -> None:
        super().__init__(f"it is over the limit of {limit:,} {unit}. Split it, or keep less of it.")


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise TooLarge(limit, unit)


def _tidy_cell(cell: str) -> str:
    stripped = cell.replace("\xa0", " ").strip().strip("\ufeff\x00")
    return unicodedata.normalize("NFC", stripped)


def _tidy(rows: Iterable[tuple[int, Sequence[str]]]) -> Iterator[Row]:
    """Strip the cells and skip blank rows, stopping as soon as a limit is passed."""
    kept = cells = characters = 0
    for line, row in rows:
        cells += len(row) or 1
        characters += sum(map(len, row))
        check_size(cells, MAX_CELLS, "cells")
        check_size(characters, MAX_BYTES, "characters")
        tidied = [_tidy_cell(cell) for cell in row]
        if any(tidied) and tidied not in _FENCES:
            check_size(kept, MAX_ROWS, "rows")
            check_size(len(row), MAX_COLUMNS, "columns")
            kept += 1
            yield Row(line, tidied)


def csv_rows(text: str, separator: str, **options: Any) -> Iterator[Row]:
    """The rows of a text file, split at the given separator. The options go to `csv.reader`."""
    csv.field_size_limit(MAX_FIELD)
    reader = csv.reader(_lines(text, separator), delimiter=separator, skipinitialspace=True, **options)
    return _tidy(_numbered(reader))


def _lines(text: str, separator: str) -> Iterator[str]:
    # Every kind of line end becomes \n. StringIO would do that too, but at four bytes a character.
    for line in io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8"):
        check_size(line.count(separator), MAX_CELLS, "cells")
        yield line.removesuffix("\x1a")  # the end-of-file mark of old Windows programs


def _numbered(reader: Any) -> Iterator[tuple[int, list[str]]]:
    line = 1
    try:
        for cells in reader:
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        if "field limit" in str(error):
            raise TooLarge(MAX_FIELD, f"characters in a cell (line {line}; an open quote?)") from None
        raise ValueError(
            f"the row at line {line} has a quote that is not closed at the end of its cell. "
            'Put the whole cell in quotes and double those inside it: "a ""big"" deal".'
        ) from None


def _flattened(record: dict, prefix: str = "") -> dict[str, str]:
    """An inner object's keys become columns, as "scores.judge". A list shares one cell."""
    cells: dict[str, str] = {}
    for key, value in record.items():
        if isinstance(value, dict):
            cells |= _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, list):
            cells[prefix + key] = ", ".join(map(str, value))
        else:
            cells[prefix + key] = "" if value is None else str(value)
    return cells


def json_rows(text: str) -> list[Row]:
    """JSON Lines: an object on each line. The header is made of all their keys."""
    records = {}
    for line, source in enumerate(_lines(text, ","), start=1):
        try:
            records[line] = _flattened(json.loads(source.strip() or "{}"))
        except (ValueError, AttributeError, RecursionError):
            raise ValueError(f"line {line} is not a whole JSON object, as JSON Lines needs.") from None
    header = list({key: None for record in records.values() for key in record})
    body = ((line, [record.get(key, "") for key in header]) for line, record in records.items())
    return list(_tidy(chain([(0, header)], body)))


def xlsx_sheets(data: bytes) -> dict[str, list[Row]]:
    """The rows of each visible worksheet that has any, by its title."""
    import openpyxl

    try:
        _check_unpacked_size(data)
        with (
            warnings.catch_warnings(action="ignore"),  # about styles and extensions, which we do not use
            closing(openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)) as book,
        ):
            return dict(_visible_sheets(book))
    except TooLarge:
        raise
    except Exception as error:  # a damaged workbook can raise almost anything
        raise ValueError(f"it is damaged, or a zip file that is not an xlsx workbook. {SAVE_AS}") from error


def _check_unpacked_size(data: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        check_size(sum(part.file_size for part in archive.infolist()), MAX_BYTES, "bytes once unpacked")
        elements = 0
        for part in archive.infolist():
            with archive.open(part) as stream:
                while chunk := stream.read(1 << 20):
                    elements += chunk.count(b"<") - chunk.count(b"</")
                    check_size(elements, MAX_ELEMENTS, "XML elements (about a million cells)")


def _visible_sheets(book: Any) -> Iterator[tuple[str, list[Row]]]:
    from openpyxl.utils.escape import unescape

    def as_text(value: object) -> str:
        return "" if value is None else unescape(str(value)).replace("\r\n", "\n")

    characters = 0
    for sheet in book.worksheets:
        if sheet.sheet_state != "visible":
            continue
        sheet.reset_dimensions()  # some programs declare a wrong size
        texts = ([as_text(value) for value in values] for values in sheet.values)
        rows = list(_tidy(enumerate(texts, start=1)))
        characters += sum(len(cell) + 1 for _, cells in rows for cell in cells)
        check_size(characters, MAX_BYTES, "characters")
        if rows:
            yield sheet.title, rows
