"""One colour and marker for each method, in every lesson, and the lines and names drawn in them."""

from collections.abc import Iterable
from typing import Any

from matplotlib.axes import Axes

from qlib.explore import corner, label, marks
from qlib.panels import style
from qlib.panels.style import BLUE, GREEN, GREY, INDIGO, OLIVE, PURPLE, RED, ROSE, TEAL, WINE, look

style.LOOKS |= {
    "CC": (RED, "o"),
    "AC": (INDIGO, "s"),
    "MM": (GREEN, "^"),
    "PCC": (BLUE, "v"),
    "PACC": (OLIVE, "D"),
    "EM": (WINE, "P"),
    "X": (INDIGO, "X"),  # these three are AC at another threshold
    "MAX": (INDIGO, "p"),
    "T50": (INDIGO, "h"),
    "MS": (TEAL, ">"),
    "DyS": (GREY, "d"),
    "NS": (PURPLE, "<"),
    "PPI": (TEAL, "D"),
    "labels": (GREY, "X"),  # they run close to Adjusted Count, and black is for the truth
    "auto": (PURPLE, "<"),
    "raw": (RED, "o"),
    "sigmoid": (GREEN, "s"),
    "asymmetric-sigmoid": (TEAL, "^"),
    "gaussian": (ROSE, "v"),
    "asymmetric-laplace": (INDIGO, "D"),
    "isotonic": (OLIVE, "P"),
    "beta": (WINE, "X"),
    "root-length": (PURPLE, "<"),
}
_SYMBOLS = dict(zip("<>Xdphos^vDP", "◀▶✖◆●●●■▲▼◆✚", strict=True))  # each marker as a character


def curve(ax: Axes, x: Any, y: Any, method: str, every: int = 1) -> Any:
    """A method's line, in its own colour and marker."""
    colour, marker = look(method)
    return marks.line(ax, x, y, colour, marker=marker, markersize=5.5, markevery=every, gid=method)


def name_ends(ax: Axes, x: float, heights: dict, at: str = "left center") -> None:
    """Name lines in a margin beside their ends, where no data can be hidden, and in their order."""
    for name in sorted(heights, key=heights.__getitem__, reverse=True):
        label(ax, x, heights[name], name, look(name)[0], at)


def key(ax: Axes, methods: Iterable[str]) -> None:
    """Names in a corner, for lines too close together to name one by one."""
    for method in methods:
        colour, marker = look(method)
        corner(ax, "left top", f"{_SYMBOLS[marker]} {method}", colour)
