"""Write results safely."""

import csv
import io
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

StrPath = str | Path  # a path, as a user may give it

_FORMULA = re.compile(
    r"""(?! [+-]? [\d.,]* (\d[eE][+-]?\d+)? \ ?%? \Z)  # a number or a lone sign is none
    (\s*[=+@-] | [\t\r])""",
    re.VERBOSE,
)


def scratch_beside(path: Path) -> Path:
    return path.with_name(f".{os.getpid()}-{path.name}")


@contextmanager
def whole_or_nothing(path: Path) -> Iterator[Path]:
    """Yield a scratch path, which takes the place of `path` only if the block succeeds."""
    scratch = scratch_beside(path)
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def csv_bytes(rows: Iterable[Iterable[object]], separator: str = ",") -> bytes:
    """Rows as CSV. A string that a spreadsheet would run as a formula gets a leading apostrophe."""
    out = io.StringIO()
    csv.writer(out, delimiter=separator).writerows(map(_as_text, row) for row in rows)
    return out.getvalue().encode("utf-8-sig", "replace")  # Excel needs the byte-order mark
