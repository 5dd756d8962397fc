"""Loads the HTML templates of the course map, a prediction, the file panel's table and the lecture player."""

from functools import cache
from typing import Any


@cache
def template(path: str) -> Any:
    """`path` starts from qlib's own folder."""
    from jinja2 import Environment, PackageLoader  # here, since a web page's Python has only NumPy

    pages = Environment(
        loader=PackageLoader("qlib", "."), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return pages.get_template(f"{path}.html.j2")
