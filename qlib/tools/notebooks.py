"""Read a notebook that a user names, and find its headings."""

import re
from difflib import get_close_matches
from pathlib import Path
from typing import Any

Json = dict[str, Any]  # a notebook, a cell, its metadata, or anything else that is stored or sent as JSON

HEADING = re.compile(r"^#{1,6} +(.+?)[ #]*$", re.MULTILINE)
FENCED_CODE = re.compile(r"^```.*?^```", re.MULTILINE | re.DOTALL)
EMPHASIS = re.compile(r"[*`$]")


def no_such_file(path: Path, cure: str) -> ValueError:
    """An error that names the file that was probably meant, or else gives `cure`."""
    beside = [file.name for kind in ("*.ipynb", "*.toml") for file in path.parent.glob(kind)]
    if close := get_close_matches(path.name, beside, n=1, cutoff=0.7):
        cure = f"Did you mean {close[0]}?"
    return ValueError(f"There is no file {path}. {cure}")


def read_notebook(path: Path) -> Any:
    import nbformat

    try:
        notebook = nbformat.read(path, 4)
        for cell in notebook.cells:
            cell.metadata.setdefault("tags", [])
    except (ValueError, AttributeError, TypeError, nbformat.ValidationError):
        raise ValueError(f"{path} is not a Jupyter notebook.") from None
    return notebook


def first_heading(cells: list) -> str:
    """As plain text, or "" if these cells have none."""
    prose = "\n".join(FENCED_CODE.sub("", cell.source) for cell in cells if cell.cell_type == "markdown")
    found = HEADING.search(prose)
    return EMPHASIS.sub("", found[1]) if found else ""


def add_setup_cell(notebook: Any, index: int, code: str) -> None:
    """Insert code of ours, tagged "qlib-setup", into a notebook that is about to be run."""
    import nbformat

    cell = nbformat.v4.new_code_cell(code, metadata={"tags": ["qlib-setup"]})
    if notebook.nbformat_minor < 5:  # cells had no ids then
        del cell["id"]
    notebook.cells.insert(index, cell)
