"""The glossary and the formulas, with each lesson's number linked to where that lesson has the term."""

import re
from functools import partial
from html import escape
from typing import Any
from urllib.parse import quote

from bs4 import BeautifulSoup

from qlib.data.bundled import NOTEBOOKS
from qlib.tools.site.pages import Page, parsed
from qlib.tools.site.prose import from_markdown

DOCS = NOTEBOOKS.parent / "docs"
# One of a list of lessons, which fills a cell of the glossary or stands in brackets.
LESSON_NUMBER = re.compile(r"(?:^|(?<=\()|(?<=\d\d, ))\d\d(?=(, \d\d)*(\)|$))")
NAME = re.compile(r"(?:The |An? |Its )?(\w[^(),]*[^(), ]|\w)")  # "The Mixture Model (MM)" has two


def _link(term: Any, lessons: dict[str, Page], number: re.Match) -> str:
    if number[0] not in lessons:
        return number[0]
    lesson = lessons[number[0]]
    names = NAME.findall("".join(term.find_all(string=True, recursive=False)))
    says_it = re.compile(rf"\b({'|'.join(map(re.escape, names))})s?\b", re.IGNORECASE)
    for rank, (part, words) in enumerate(lesson.places):
        if says_it.search(words):
            place = part.attrs.setdefault("id", f"term-{rank}")
            return f'<a href="{lesson.address}#{quote(place)}">{number[0]}</a>'
    return f'<a href="{lesson.address}">{number[0]}</a>'


def reference_page(name: str, pages: list[Page]) -> Page:
    source = DOCS / f"{name}.md"
    body = parsed(f'<div class="prose {name}">{from_markdown(source.read_text("utf-8"), DOCS)}</div>')
    lessons = {page.source.name[:2]: page for page in pages}
    for text in body.find_all(string=LESSON_NUMBER):
        if text.parent and text.parent.name in ("p", "td"):
            link = partial(_link, text.find_previous(id=True), lessons)
            text.replace_with(BeautifulSoup(LESSON_NUMBER.sub(link, escape(text)), "html.parser"))
    return Page(source, body, "Reference")
