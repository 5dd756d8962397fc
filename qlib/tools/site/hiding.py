"""Leave out of a notebook whatever its author hid, before it becomes a page or a download."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from qlib.tools.notebooks import read_notebook

# Tags and metadata, as JupyterLab, classic Notebook, Colab, nbconvert and Jupyter Book spell them.
HIDES_CELL = {"remove-cell", "hide-cell", "hidden"}  # each - may also be a _
HIDES_SOURCE = {*HIDES_CELL, "remove-input", "hide-input", "source-hidden", "form"}
HIDES_OUTPUTS = {*HIDES_CELL, "remove-output", "hide-output", "outputs-hidden", "collapsed"}
IS_ONLY_TIDIED_AWAY = {"public", "colab"}
# One of nbgrader's blocks. If it is never closed, it runs to the end of the cell.
SECRET_BLOCK = re.compile(
    r"^([ \t]*)[^\n]*BEGIN (SOLUTION|HIDDEN TESTS|MARK SCHEME).*?(END \2[^\n]*|\Z)", re.MULTILINE | re.DOTALL
)
COMMENT = re.compile(
    r"""(?P<code>^```.*?^```|`[^`\n]+`)  # matched only so that it is passed over
    | <!--.*?(-->|\Z)
    | ^[ \t>*+.\d-]* \[[^\]\n]*\]:\s* (\#|<>)(?=[\s(])  # a link to nowhere, even in a list or a quotation
      (\s*[("'] ((?!\n\s*\n)[^()"])*? [)"'][ \t]*$ | [^\n]*)  # and its title, maybe of several lines
    """,
    re.MULTILINE | re.DOTALL | re.VERBOSE,
)
QUOTES_CODE = re.compile(r":\d+: \w+: |Traceback \(most recent")  # a warning, or a printed traceback
INDENTED_LINE = re.compile(r"^  .*\n?", re.MULTILINE)
# In maths, a line of = underlines no heading.
MATHS = re.compile(r"\$\$.*?\$\$|\$.*?\$|\\begin\{.*\\end\{|\\\[.*?\\\]|\\\(.*?\\\)", re.DOTALL)
ANY_HEADING = "h1, h2, h3, h4, h5, h6"
SURE_HEADING = f":is({ANY_HEADING}):not(* *)"  # one that is not inside a box, a list or a quotation
# A verdict or the map may offer code from the author's own progress, which is her solution.
HER_CODE = re.compile(r"<details><summary>Your [a-z ]*code[a-z ]*</summary>.*?</details>", re.DOTALL)
WORKED_SOLUTION = re.compile(r"<details><summary>Worked solution</summary>.*?</details>", re.DOTALL)


def _heading_level(prose: str, headings: str) -> int:
    """That of its highest heading, by which JupyterLab folds; or 7, which is below them all."""
    import mistune
    from bs4 import BeautifulSoup

    page = BeautifulSoup(str(mistune.html(prose)), "html.parser")
    return min((int(heading.name[1]) for heading in page.select(headings)), default=7)


def _marks(cells: list) -> Iterator[set[str]]:
    """Each cell's tags, and the metadata that is switched on. A folded heading hides its section."""
    folded_at = 0
    for cell in cells:
        switches = cell.metadata | cell.metadata.get("jupyter", {})
        names = [*cell.metadata.tags, *filter(switches.get, switches), switches.get("cellView", "")]
        marks = {name.replace("_", "-") for name in names}
        if marks & IS_ONLY_TIDIED_AWAY:
            marks = set()
        # JupyterLab's versions differ on what a heading is. Any may start a fold; only a sure one ends it.
        prose = cell.source if cell.cell_type == "markdown" else ""
        if folded_at and _heading_level(MATHS.sub("x", prose), SURE_HEADING) > folded_at:
            marks = HIDES_CELL
        else:
            folded_at = _heading_level(prose, ANY_HEADING) if "jp-MarkdownHeadingCollapsed" in marks else 0
        yield marks


def shown_parts(cells: list) -> Iterator[tuple[str, bool]]:
    """For each cell, the source that may be published, and whether its outputs may."""
    for cell, marks in zip(cells, _marks(cells), strict=True):
        source, blocks = SECRET_BLOCK.subn(r"\1...", cell.source)
        if cell.metadata.get("nbgrader", {}).get("solution") and not blocks:  # all of it is the solution
            marks = HIDES_CELL
        if cell.cell_type == "markdown":
            source = COMMENT.sub(r"\g<code>", source)
        yield "" if marks & HIDES_SOURCE else source, not (blocks or marks & HIDES_OUTPUTS)


def _clean_output(output: Any, hides_an_exercise: bool) -> None:
    if "traceback" in output:  # it quotes the code of any cell that was called
        output.traceback = [f"{output.ename}: {output.evalue}"]
    if QUOTES_CODE.search(output.get("text", "")):
        output.text = INDENTED_LINE.sub("", output.text)
    if html := output.get("data", {}).get("text/html"):
        html = HER_CODE.sub("", html)
        output.data["text/html"] = WORKED_SOLUTION.sub("", html) if hides_an_exercise else html


def leave_out_hidden(notebook: Any) -> list[str]:
    """Change it in place, and give the former source of each cell that lost anything."""
    hidden = []
    for cell, (source, shows_outputs) in zip(notebook.cells, list(shown_parts(notebook.cells)), strict=True):
        if source != cell.source or (cell.get("outputs") and not shows_outputs):
            hidden.append(cell.source)
        cell.source = source
        if not shows_outputs:
            cell.get("outputs", []).clear()
        for output in cell.get("outputs", []):
            _clean_output(output, "@exercise" in "".join(hidden))
        for name in list(cell.get("attachments", {})):
            if name not in unquote(source):
                del cell.attachments[name]
    notebook.cells = [cell for cell in notebook.cells if cell.source or cell.get("outputs")]
    notebook.metadata.pop("widgets", None)  # their saved state, which holds hidden outputs too
    return hidden


def write_download(path: Path, folder: Path) -> None:
    """The notebook as it was saved, less what is hidden."""
    import nbformat

    notebook = read_notebook(path)
    leave_out_hidden(notebook)
    nbformat.write(notebook, folder / path.name)
