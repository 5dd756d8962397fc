"""A notebook's cells, and their outputs, as HTML."""

import io
import re
from base64 import b64decode
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup
from jinja2 import Environment, PackageLoader
from nbconvert.filters import strip_ansi
from PIL import Image
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

import qlib.exercises  # noqa: F401 (this defines the course's exercises)
from qlib.panels.cell_widget import PASSAGE, PLOTS
from qlib.practice.checker import EXERCISES
from qlib.practice.checker.keeping import without_check
from qlib.tools.site.pictures import store
from qlib.tools.site.prose import from_markdown
from qlib.tools.site.running import LIVE, MAKES_A_PANEL, NOTE

TEMPLATES = Environment(loader=PackageLoader(__package__), autoescape=True, trim_blocks=True)
TEMPLATES.filters["strip_ansi"] = strip_ansi
PARTS: Any = TEMPLATES.get_template("parts.html.j2").module
QUOTED_PASSAGE = re.compile(r'<blockquote>(<div class="qlib-passage.*)</blockquote>')
# A lesson's first instruction, and the checker's, cannot be followed here.
RUN_ALL = re.compile(r" Start with \*\*Run ▸ Run All Cells\*\*\.|^> \*\*Start here: .*(\n>.*)*", re.MULTILINE)
NOT_ATTEMPTED = re.compile(r"<p><b>Not attempted\.</b>.*?</p>")
COLUMNS = re.compile(r"\S {2,}\S|^ {2,}", re.MULTILINE)
ONE_CALL = re.compile(r"(explore\.\w+|predict|course_map)\([^\n]*\)")
CHECKS = re.compile(r"""^check\(["'](?P<name>\w+)["'], *(?P<function>\w+)\)[ \t]*$""", re.MULTILINE)
PREDICTS = re.compile(r"""\bpredict\(["'](.+?)["']\)""")
DEFINES = re.compile(r"^@exercise\b.*?^def (\w+)", re.MULTILINE | re.DOTALL)
OUTPUTS = TEMPLATES.get_template(
    "outputs.html.j2",
    globals={
        "LIVE": LIVE,
        "PLOTS": PLOTS,
        "PASSAGE": PASSAGE,
        "NOT_ATTEMPTED": NOT_ATTEMPTED,
        "COLUMNS": COLUMNS,
    },
)
UNCHECKED = "{} cannot be checked in the page, unless you tag its @exercise cell public, solution and all."
LEFT_OUT = (
    "what you hid in {} of its cells is left out of its page and its download, which may not run without it."
)


class CellWriter:
    """Takes one notebook's cells in order, since a "Try it" cell belongs to the panel before it."""

    def __init__(self, site: Path, notebook: Path, hidden: list[str], live: bool, python: bool) -> None:
        self.site, self.notebook, self.live, self.python = site, notebook, live, python
        self.panel = None
        self.panels_written = 0
        self.notes = [LEFT_OUT.format(len(hidden))] if hidden else []
        # The code that defines each exercise: none for the kit's, and None for one that is hidden.
        self.definitions = dict.fromkeys(EXERCISES, "")
        self.definitions |= dict.fromkeys(DEFINES.findall("\n".join(hidden)))

    def cell(self, cell: Any) -> str:
        if cell.cell_type == "markdown":
            html = from_markdown(RUN_ALL.sub("", cell.source), self.notebook.parent, cell.get("attachments"))
            if self.live and "tries" in cell.metadata:
                html = self._mark_questions(html, cell.metadata.tries)
            return PARTS.prose(html, "needs-notebook" in cell.metadata.tags)
        if cell.cell_type == "code" and "colab" not in cell.metadata.tags:
            return self._code(cell)
        return ""

    def _mark_questions(self, html: str, tries: list) -> str:
        """A setting's button goes inside the answer, since finding the setting is often the question."""
        page = BeautifulSoup(html, "html.parser")
        for answer, settings in zip(page.select("details:not(details *)"), tries, strict=False):
            if settings == "notebook" or self.panel is None or len(self.panel["asked"]) < len(settings):
                answer.insert_before(BeautifulSoup(PARTS.needs_notebook("Trying this"), "html.parser"))
            elif settings:
                states = [self.panel["asked"].pop(0) for _ in settings]
                answer.append(BeautifulSoup(PARTS.see_it(self.panel, states), "html.parser"))
        return str(page)

    def _code(self, cell: Any) -> str:
        source = cell.source
        panel_names = MAKES_A_PANEL.findall(source)
        if panel_names:
            self.panel = None
        bundles: list[dict] = [output.get("data", {}) for output in cell.outputs]
        for data, following in pairwise([*bundles, {}]):
            self._prepare(data, following)
        outputs = OUTPUTS.render(
            outputs=cell.outputs,
            panels=panel_names,
            predictions=PREDICTS.findall(source),
            markdown=partial(from_markdown, folder=self.notebook.parent),
        )
        self.definitions |= dict.fromkeys(DEFINES.findall(source), source)
        is_folded = not source.strip() or cell.metadata.get("jupyter", {}).get("source_hidden")
        if is_folded or (cell.outputs and ONE_CALL.fullmatch(source)):
            return outputs  # a reader wants the panel, and not the line that summons it
        code = highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))
        checked = CHECKS.search(source)
        definition = self.definitions.get(checked["name"]) if checked and self.python else None
        if checked and definition is not None:
            exercise = checked.groupdict() | {"definition": definition}
            return PARTS.exercise(code, outputs, exercise, without_check(source))
        if checked and self.python:
            self.notes.append(UNCHECKED.format(checked["name"]))
        return str(PARTS.code(code, checked or "exercise" in cell.metadata.tags)) + outputs

    def _prepare(self, data: Any, following: Any) -> None:
        """Store an output's picture, and give its panel an id. outputs.html.j2 then shows it."""
        if data.get(NOTE):
            self.notes.append(data[NOTE])
        if encoded := data.get("image/png") or data.get("image/jpeg"):
            content = b64decode(encoded)
            width, height = Image.open(io.BytesIO(content)).size
            data["picture"] = {"address": store(self.site, content, "webp"), "width": width, "height": height}
        elif "image/svg+xml" in data:
            data["picture"] = {"address": store(self.site, data["image/svg+xml"].encode(), "svg")}
        # A stored lesson quotes a still's documents in the caption after it. Give them back to the still.
        if quoted := QUOTED_PASSAGE.search(following.get("text/markdown", "")):
            data[PASSAGE] = quoted[1]
        if LIVE in data:
            self.panels_written += 1
            self.panel = data[LIVE]
            data[LIVE]["id"] = f"panel-{quote(self.notebook.stem)}-{self.panels_written}"
