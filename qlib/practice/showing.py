"""The HTML of the course map and of a prediction, which is in `templates`."""

from functools import cache
from typing import Any


@cache
def template(name: str) -> Any:
    from jinja2 import Environment, PackageLoader  # here, since a web page's Python has only NumPy

    pages = Environment(
        loader=PackageLoader(__package__), autoescape=True, trim_blocks=True, lstrip_blocks=True
    )
    return pages.get_template(f"{name}.html.j2")
