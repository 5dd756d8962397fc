"""One page of the site: its HTML, with the names that links lead to."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import quote

from bs4 import BeautifulSoup

# What a link can lead to: a heading, a term in bold, or a term of the glossary.
PLACES = ".prose :is(h1, h2, h3, h4, strong:not(details *)), .glossary td:first-child"
QUESTION_KEYS = ("data-prediction", "data-exercise")


@dataclass
class Page:
    source: Path
    body: BeautifulSoup
    part: str  # of the contents

    @cached_property
    def questions(self) -> list[list]:
        """The names of its predictions, and of the exercises that it can check."""
        return [[tag[key] for tag in self.body.select(f"[{key}]")] for key in QUESTION_KEYS]

    @cached_property
    def title(self) -> str:
        heading = self.body.select_one(".prose :is(h1, h2, h3, h4)")
        return heading.get_text() if heading else self.source.stem

    @property
    def address(self) -> str:
        return quote(f"{self.source.stem}.html")


def parsed(html: str) -> BeautifulSoup:
    body = BeautifulSoup(html, "html.parser")
    for fetcher in body.select("script:not([type='application/json']), link, iframe"):
        fetcher.decompose()
    for table in body.select(".prose table, .html table"):
        table.wrap(body.new_tag("div", attrs={"class": "scrolls", "tabindex": "0"}))
    taken = {tag["id"] for tag in body.find_all(id=True)}
    for heading in body.select(PLACES):
        name = heading.get_text().replace(" ", "-")  # as in Jupyter, so that a link to a section finds it
        while name in taken:
            name += "_"
        taken.add(name)
        heading["id"] = name
    return body
