"""The site's pages: a front page, a page for each notebook, the formulas, the glossary and the search."""

import json
import re
import shutil
from pathlib import Path
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from bs4 import BeautifulSoup

from qlib.data.bundled import NOTEBOOKS
from qlib.panels.cell_widget import STYLES
from qlib.practice.course_map import CORE
from qlib.tools.lessons import is_numbered
from qlib.tools.site.cells import TEMPLATES, CellWriter
from qlib.tools.site.hiding import leave_out_hidden, write_download
from qlib.tools.site.pages import Page, parsed
from qlib.tools.site.prose import from_markdown
from qlib.tools.site.wheel import write_wheel

STATIC = Path(__file__).with_name("static")


def _link_up(body: BeautifulSoup, addresses: list[str]) -> None:
    """A link to a notebook goes to its page. A link to a file that the site lacks becomes plain text."""
    for link in body.select("a[href]"):
        target = urlsplit(str(link["href"]))
        if target.scheme or target.netloc or not target.path:
            continue
        address = quote(re.sub(r"\.(ipynb|md)$", ".html", unquote(target.path).split("/")[-1]))
        if address in addresses:
            link["href"] = target._replace(path=address).geturl()
        else:
            link.unwrap()


def _passages(page: Page) -> list[dict[str, str]]:
    """What a search can find: each section, formula and term of the glossary. Folded answers stay secret."""
    found = [{"title": page.title, "page": "", "address": page.address, "text": ""}]
    for part in page.body.select(".prose :is(h2, p, li, td):not(details *)"):
        head = part if part.get("id") else part.select_one(".formulas p > strong")
        if head:
            address = f"{page.address}#{quote(str(head['id']))}"
            found.append({"title": head.get_text(), "page": page.title, "address": address, "text": ""})
        if part is not head:
            words = [one for one in part.find_all(string=True) if not one.find_parent(class_="formula")]
            found[-1]["text"] += "".join(words) + " "
    return found


def _part_of_course(path: Path) -> str:
    if path.name.startswith(CORE):
        return "The core"
    return "Electives" if is_numbered(path) else "Reference"


def _reference_page(name: str) -> Page:
    source = NOTEBOOKS.with_name("docs") / f"{name}.md"
    html = from_markdown(source.read_text("utf-8"), source.parent)
    return Page(source, parsed(f'<div class="prose {name}">{html}</div>'), "Reference")


def write_book(notebooks: dict[Path, Any], site: Path, is_course: bool, **options: Any) -> list[str]:
    """Give what the author should know of each notebook. `options` are for the templates."""
    pages, notes = [], []
    for path, notebook in notebooks.items():
        writer = CellWriter(site, path, leave_out_hidden(notebook), options["live"], bool(options["python"]))
        body = parsed("\n".join(map(writer.cell, notebook.cells)))
        pages.append(Page(path, body, _part_of_course(path) if is_course else "Contents"))
        notes += [f"{path.name}: {note}" for note in writer.notes]
        write_download(path, site)
    if is_course:
        pages.sort(key=lambda page: page.part != "The core")  # so that Next keeps to the core
        pages += map(_reference_page, ["formulas", "glossary"])
    for page in pages:
        _link_up(page.body, [one.address for one in pages])

    book = {"pages": pages, "is_course": is_course, "wheel": write_wheel(site), **options}
    for name in ("index", "search"):
        TEMPLATES.get_template(f"{name}.html.j2").stream(book).dump(str(site / f"{name}.html"), "utf-8")
    for number, page in enumerate(pages):
        html = TEMPLATES.get_template("page.html.j2").render(book, page=page, number=number)
        (site / f"{page.source.stem}.html").write_text(html, encoding="utf-8")
    passages = [passage for page in pages for passage in _passages(page)]
    (site / "passages.js").write_text(f"const passages = {json.dumps(passages)};")
    for path in [*STATIC.iterdir(), STYLES]:
        shutil.copyfile(path, site / path.name)
    (site / ".nojekyll").touch()  # or GitHub Pages would run every picture through Jekyll
    return notes
