"""From the text of CSV, TSV or JSON Lines, or the bytes of a workbook, to numbered rows of text cells."""

import csv
import io
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import Any, NamedTuple

from qlib.data.tables.names import Cells

MAX_BYTES = 200_000_000  # of the file, and of a workbook once unpacked
MAX_ROWS = 500_000
MAX_COLUMNS = 1_000
MAX_CELLS = 10_000_000  # empty ones too: they also take time
MAX_ELEMENTS = 3_000_000  # XML elements in a workbook, about two a cell

SAVE_AS = 'Save it from a spreadsheet as "CSV UTF-8" or as .xlsx.'
_NO_ROW = re.compile(
    r"```(csv|tsv)?|sep=.?", re.IGNORECASE
)  # a chat's fence around a table, or a hint for Excel


class Row(NamedTuple):
    line: int  # on which it starts
    cells: Cells


Rows = list[Row]


class TooLarge(ValueError):
    """Not to be taken for damage."""


def check_size(size: int, limit: int, unit: str) -> None:
    if size > limit:
        raise TooLarge(f"it is over the limit of {limit:,} {unit}. Split it, or keep less of it.")


def _tidy(cell: str) -> str:
    stripped = cell.replace("\xa0", " ").strip().strip("\ufeff\x00")
    return unicodedata.normalize("NFC", stripped)


def tidy_rows(rows: Iterable[tuple[int, Sequence[str]]]) -> Rows:
    """Strip the cells and skip blank rows, stopping as soon as a limit is passed."""
    kept: Rows = []
    size = 0
    for line, cells in rows:
        size += len(cells) or 1
        check_size(size, MAX_CELLS, "cells")
        tidied = list(map(_tidy, cells))
        if any(tidied) and not _NO_ROW.fullmatch("".join(tidied)):
            check_size(len(kept), MAX_ROWS, "rows")
            check_size(len(cells), MAX_COLUMNS, "columns")
            kept.append(Row(line, tidied))
    return kept


def _lines(text: str) -> Iterator[str]:
    # Every kind of line end becomes \n. StringIO would do that too, but at four bytes a character.
    return io.TextIOWrapper(io.BytesIO(text.encode()), "utf-8")


def csv_rows(text: str, separator: str, **options: Any) -> Iterator[Row]:
    """The rows of a text file, split at the given separator. The options go to `csv.reader`."""
    csv.field_size_limit(MAX_BYTES)
    reader = csv.reader(_lines(text), delimiter=separator, skipinitialspace=True, **options)
    line = 1
    try:
        for cells in reader:
            yield Row(line, cells)
            line = reader.line_num + 1
    except csv.Error:
        raise ValueError(
            f"the row at line {line} has a quote that is not closed at the end of its cell. "
            'Put the whole cell in quotes and double those inside it: "a ""big"" deal".'
        ) from None


def _flattened(record: dict, prefix: str = "") -> Iterator[tuple[str, str]]:
    """An inner object's keys become columns, as "scores.judge". A list shares one cell."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value and isinstance(value, list):  # [] may mean "none applies", so it is not made a blank
            yield prefix + key, ", ".join(map(str, value))
        else:
            yield prefix + key, _as_text(value)


def _as_text(value: object) -> str:
    return "" if value is None else str(value)


def json_rows(text: str) -> Rows:
    """JSON Lines: an object on each line. The header is made of all their keys."""
    records = {}
    for line, source in enumerate(_lines(text), start=1):
        try:
            records[line] = dict(_flattened(json.loads(source.strip() or "{}")))
        except (ValueError, AttributeError, RecursionError):
            raise ValueError(f"line {line} is not a whole JSON object, as JSON Lines needs.") from None
    header = list(dict.fromkeys(chain(*records.values())))
    body = ((line, [record.get(key, "") for key in header]) for line, record in records.items())
    return tidy_rows(chain([(0, header)], body))


def xlsx_sheets(data: bytes) -> dict[str, Rows]:
    """The rows of each visible worksheet that has any, by its title."""
    import openpyxl

    try:
        _check_unpacked_size(zipfile.ZipFile(io.BytesIO(data)))
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which we do not use
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            return {sheet.title: rows for sheet in visible if (rows := tidy_rows(_sheet_rows(sheet)))}
    except TooLarge:
        raise
    except Exception as error:  # a damaged workbook can raise almost anything
        raise ValueError(f"it is damaged, or a zip file that is not an xlsx workbook. {SAVE_AS}") from error


def _check_unpacked_size(archive: zipfile.ZipFile) -> None:
    parts = archive.infolist()
    check_size(sum(part.file_size for part in parts), MAX_BYTES, "bytes once unpacked")
    elements = sum(xml.count(b"<") - xml.count(b"</") for xml in map(archive.read, parts))
    check_size(elements, MAX_ELEMENTS, "XML elements (about a million cells)")


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # some programs declare a wrong size
    for line, values in enumerate(sheet.values, start=1):
        yield Row(line, [unescape(_as_text(value)).replace("\r\n", "\n") for value in values])
